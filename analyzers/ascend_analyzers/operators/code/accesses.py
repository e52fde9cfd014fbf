"""Where host code reads an input, an output or an attribute by its index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.flow.counters import counted_values
from ascend_analyzers.cpp.flow.pointers import is_tested
from ascend_analyzers.cpp.index.nodes import Node, type_name
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.programs import program_of

_PARTS = "ShapeRange TensorRange Shape Desc ViewTensor Tensor DataType Stride Offset InstanceInfo"
ATTRIBUTE_GETTERS = (
    "GetAttrPointer",
    "GetBool",
    "GetStr",
    *(f"Get{'List' * n}{t}" for n in range(3) for t in ("Int", "Float")),
)
# With the side, and the word that makes an accessor count as the definition does.
ACCESSORS: dict[str, tuple[Side, str]] = dict.fromkeys(ATTRIBUTE_GETTERS, (Side.ATTRIBUTE, "")) | {
    f"{verb}{form}{side.value.title()}{part}": (side, form)
    for verb in ("Get", "Set")
    for form in ("", "Optional", "Required", "Dynamic", "Ir")
    for side in (Side.INPUT, Side.OUTPUT)
    for part in _PARTS.split()
}
_CONTEXT = re.compile(r"(?i)context|ctx|nodeinfo|node_info")
_READS: tuple[tuple[str, set[str]], ...] = (
    (r"GetListListInt|ContinuousVectorVector", {"ListListInt"}),
    (r"GetListInt|TypedContinuousVector ?< ?u?int\w* ?>", {"ListInt"}),
    (r"GetListFloat|TypedContinuousVector ?< ?float ?>", {"ListFloat"}),
    (r"TypedContinuousVector ?< ?bool ?>", {"ListBool"}),
    (r"ContinuousVector", {"ListInt", "ListFloat", "ListBool", "ListListInt"}),
    (r"GetInt|u?int(16|32|64)_t|int|unsigned( int)?|long( long)?|size_t|DataType", {"Int"}),
    (r"u?int8_t", {"Int", "Bool", "String"}),
    (r"GetFloat|float", {"Float"}),
    (r"GetBool|bool", {"Bool"}),
    (r"GetStr|char", {"String"}),
    (r"double|string", set()),
)


class Constant(NamedTuple):
    name: str
    span: Span
    # Where its value is written, if that is one number.
    literal: Span | None


class Use(NamedTuple):
    """A call such as `GetInputShape(2)`, whose index is known."""

    scope: Scope
    call: Node
    given: Node
    value: int
    side: Side
    # `Optional`, `Required`, `Dynamic` or `Ir` for the forms that take the declared position; else empty.
    form: str

    @property
    def argument(self) -> Span:
        return self.scope.span(self.given)

    @property
    def method(self) -> Span:
        word = self.scope.word_span(self.call)
        return word._replace(end=max(word.end, self.scope.span(self.call.parts[0]).end))

    @property
    def read_as(self) -> str:
        """The C++ type or the getter that an attribute is read with."""
        return self.call.type or self.call.text

    @property
    def is_only_tested(self) -> bool:
        """For null, so that its type does not matter."""
        if not self.scope.function:
            return False
        body = self.scope.body
        uses = body.uses.get(body.taker(self.call)) or [self.call]
        return all(is_tested(body, use) for use in uses)

    @property
    def constant(self) -> Constant | None:
        """If the index is one named constant, give or take a cast."""
        name, scope = self.given.bare, self.scope
        if local := name.declared:
            span, value = scope.word_span(local), next(iter(local.parts), None)
            is_literal = value and value.kind == "number" and scope.is_written(value)
            return (
                Constant(name.text, span, scope.span(value) if value and is_literal else None)
                if local.scope == "const"
                else None
            )
        for variable in scope.variables(name)[:1]:
            return Constant(name.text, variable.name.span, scope.program.literal_of(variable))
        return None

    def fits(self, attribute_type: str) -> bool:
        """A type that we do not know, such as a template parameter, is given the benefit of the doubt."""
        bare = re.sub(r"\b(const|gert::|std::|ge::) ?", "", self.read_as).strip()
        return next((attribute_type in types for pattern, types in _READS if re.fullmatch(pattern, bare)), True)

    def retyped(self, wanted: str) -> list[Edit] | None:
        """A pointer that the call initialises changes with it. One declared elsewhere would no longer compile."""
        scope, edit = self.scope, Edit(self.method, f"GetAttrPointer<{wanted}>")
        taker = scope.function.body.parents.get(self.call) if scope.function else None
        if not scope.is_written(self.call) or (taker and taker.kind == "assign"):
            return None
        if not taker or taker.kind != "declare" or type_name(taker.type) == "auto":
            return [edit]
        return [Edit(scope.type_span(taker), wanted), edit]


@cached(keep=3)
def uses_in(project: Project, paths: tuple[str, ...]) -> list[Use]:
    program, found = program_of(project, paths), list[Use]()
    for scope, body in program.code_with(ACCESSORS.keys(), paths):
        counts: dict[Node, dict[Node, int]] = {}
        for call in sorted((c for c in body.all("call") if is_access(scope, c)), key=lambda call: call.parts[0].end):
            index = call.arguments[0]
            value = scope.constant(index)
            local = (index.bare.parts[0] if index.bare.kind == "update" else index.bare).declared
            if (
                value is None
                and local
                and scope.writes(local)
                and not scope.is_lent(local)
                and scope.function
                and scope.function.is_sound
            ):
                value = (counts.get(local) or counts.setdefault(local, counted_values(scope, local))).get(index.bare)
            if value is not None:
                found.append(Use(scope, call, index, value, *ACCESSORS[call.text]))
    return found


def is_access(scope: Scope, call: Node) -> bool:
    """Graph passes have methods of the same names, which are about other nodes. A type may lie in CANN's headers."""
    if call.text not in ACCESSORS or not call.receiver or not call.arguments:
        return False
    if call.text == "GetAttrPointer":
        return True
    words = " ".join(_words_of(scope, call.receiver))
    return "attr" in words.lower() if call.text in ATTRIBUTE_GETTERS else _CONTEXT.search(words) is not None


def _words_of(scope: Scope, receiver: Node) -> Iterator[str]:
    receiver = receiver.parts[0] if receiver.kind == "unary" else receiver
    yield from (receiver.text, type_name(scope.type_of(receiver)))
    if (origin := scope.value(receiver)).kind in ("name", "member"):
        yield origin.text
