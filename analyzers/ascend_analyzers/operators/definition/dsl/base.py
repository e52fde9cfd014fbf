"""What all builders share: the record of one evaluation, and reading a call's arguments."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, nearest
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.evaluate.machine import Call
from ascend_analyzers.cpp.evaluate.values import NULL, Enum, Native, Operand, Text, Unknown, Value, integer_of
from ascend_analyzers.cpp.types import STRING, UINT, EnumType, Type
from ascend_analyzers.operators.definition.methods import METHODS, Builder
from ascend_analyzers.operators.definition.model import Gap, IgnoredCall, Site

_STEPS_PER_CALL = 30


class Record:
    """What the builders notice while one file is evaluated."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._used: set[Span] = set()
        # The places that were used more than once.
        self.shared: set[Span] = set()
        self.anchors: dict[Span, Span] = {}
        self.unknown_enumerators: dict[Name, None] = {}
        self.misplaced_methods: dict[Name, Builder] = {}
        self.start_operator()

    def start_operator(self) -> None:
        self.gaps: list[Gap] = []
        self.ignored_calls: list[IgnoredCall] = []
        # Of the builders, which lie above this module: `Repeat`s and `ConfigBuilder`s.
        self.repeats: list[Any] = []
        self.config_variables: list[Any] = []

    def forget_uses(self, within: list[Span]) -> None:
        gone = {span for span in self._used if any(outer.contains(span) for outer in within)}
        self._used, self.shared = self._used - gone, self.shared - gone

    def site(self, call: Call) -> Site:
        site = Site(call.name, *call.spans())
        self.use(site.span, call)
        return site

    def use(self, span: Span, call: Call) -> None:
        (self.shared if span in self._used else self._used).add(span)
        if span.path != self.path and (anchor := call.machine.anchor(call.name_node or call.node)):
            self.anchors.setdefault(span, anchor)

    def gap(self, cause: Unknown, fallback: Span) -> None:
        self.gaps.append(Gap(cause.span or fallback, cause.reason))

    def argument(self, call: Call, index: int, wanted: Type) -> Value | None:
        """The converted argument, or None after noting why it is unknown."""
        value = call.argument(index, wanted)
        if isinstance(value, Unknown):
            self.gap(value, call.argument_span(index))
            return None
        return value

    def string(self, call: Call, index: int = 0) -> Name | None:
        value = self.argument(call, index, STRING)
        if value is NULL:
            value = Text("")
        if not isinstance(value, Text):
            return None
        name = Name(value.value, value.span or call.argument_span(index))
        self.use(name.span, call)
        return name

    def version(self, call: Call) -> int:
        value = self.argument(call, 0, UINT)
        return (integer_of(value) if value else None) or 0

    def enumerator(self, call: Call, index: int, kind: EnumType) -> Name | None:
        value = self.argument(call, index, kind)
        return names_of([value], value.span or call.argument_span(index))[0] if isinstance(value, Enum) else None


def names_of(values: Sequence[Value], fallback: Span) -> list[Name]:
    """Of those that are enumerators."""
    # A large definition has thousands, and `Name(...)` takes twice as long.
    new = tuple.__new__
    return [new(Name, (v.name or str(v.value), v.span or fallback)) for v in values if isinstance(v, Enum)]


def running_function(call: Call) -> int:
    """Identifies the function whose body makes a call."""
    calls = call.machine.calls
    return calls[-1][0].node.start_byte if calls else 0


class DslObject(Native):
    builder: ClassVar[Builder]

    def __init__(self, record: Record) -> None:
        self.record = record

    def has_method(self, name: str) -> bool:
        return name in METHODS[self.builder]

    def call(self, call: Call) -> Operand:
        call.machine.steps += _STEPS_PER_CALL
        if call.name not in METHODS[self.builder]:
            if any(call.name in methods for methods in METHODS.values()):
                self.record.misplaced_methods[Name(call.name, call.name_span())] = self.builder
            hint = did_you_mean(nearest(call.name, METHODS[self.builder]))
            self.escape(
                call.give_up(tr("`{}` has no method `{}` that we know of{}", self.builder.value, call.name, hint))
            )
            return self
        return self.run(call) or self

    @abstractmethod
    def run(self, call: Call) -> Value | None:
        """Apply a method that the class has. None stands for the builder itself."""

    def note(self, cause: Unknown) -> None:
        self.record.gap(cause, Span(self.record.path, 0, 0))
