"""`OpAICoreConfig`, and the tensors and keys that it has in common with other builders."""

from __future__ import annotations

from collections.abc import Callable

from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.evaluate.machine import Call
from ascend_analyzers.cpp.evaluate.scopes import Instance
from ascend_analyzers.cpp.evaluate.values import Native, Unknown, Value, truth_of
from ascend_analyzers.cpp.types import BOOL
from ascend_analyzers.operators.definition.dsl.base import DslObject, Record, running_function
from ascend_analyzers.operators.definition.dsl.members import Members, Slot
from ascend_analyzers.operators.definition.dsl.tensors import TensorBuilder
from ascend_analyzers.operators.definition.methods import FLAG_KEYS, Builder
from ascend_analyzers.operators.definition.model import Config, Direction, Option, Site, Tensor, UnusedConfig

PRESET = {key: Option("false" if key == "needCheckSupport.flag" else "true") for key in FLAG_KEYS.values()}
_MEMBER_WEIGHT = 4


class TensorOwner(DslObject):
    """An operator or a config."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.inputs: Members[Tensor] = Members()
        self.outputs: Members[Tensor] = Members()
        self.certain = True

    @property
    def weight(self) -> int:
        return _MEMBER_WEIGHT * (1 + len(self.inputs.slots) + len(self.outputs.slots))

    def escape(self, cause: Unknown) -> None:
        self.note(cause)
        self.certain = False

    def member_name(self, call: Call) -> Name | None:
        name = self.record.string(call)
        if call.machine.doubt:
            self.escape(call.machine.doubt)
        self.certain &= name is not None
        return name

    def open_tensor(self, call: Call, on_change: Callable[[Site], None] | None = None) -> TensorBuilder:
        site, name = self.record.site(call), self.member_name(call)
        members, direction = (
            (self.inputs, Direction.INPUT) if call.name == "Input" else (self.outputs, Direction.OUTPUT)
        )
        fresh = Tensor(name or Name("?", site.argument), direction, (site,), certain=name is not None)
        if on_change:
            on_change(site)
        return TensorBuilder(
            self.record, members.open(self.record, call, fresh) if name else Slot(fresh, None), on_change
        )


def flag_value(record: Record, call: Call) -> bool | None:
    value = record.argument(call, 0, BOOL)
    return truth_of(value) if value else None


class ConfigBuilder(TensorOwner):
    builder = Builder.CONFIG

    def __init__(self, record: Record, *, preset: bool, function: int = 0) -> None:
        super().__init__(record)
        self._preset = preset
        self._options = dict(PRESET) if preset else {}
        self._variable: Name | None = None
        self._function = function
        self._was_passed_on = False
        self._is_copy = False
        self._pending: list[Site] = []

    @classmethod
    def construct(cls, record: Record, call: Call) -> ConfigBuilder:
        return cls(record, preset=bool(call.operands), function=running_function(call))

    def bind(self, name: str, span: Span) -> None:
        self._variable = Name(name, span)
        self.record.config_variables.append(self)

    def overwrite(self, cause: Unknown) -> None:
        """A config lives in its variable alone."""

    def copy(self) -> Native:
        other = ConfigBuilder(self.record, preset=self._preset, function=self._function)
        other.inputs, other.outputs = self.inputs.copy(), self.outputs.copy()
        other._options, other.certain, other._is_copy = dict(self._options), self.certain, self._variable is not None
        self._passed_on()
        return other

    def run(self, call: Call) -> Value | None:
        if call.name in ("Input", "Output"):
            return self.open_tensor(call, self._changed)
        if call.machine.doubt:
            self.escape(call.machine.doubt)
        site = self.record.site(call)
        self._changed(site)
        if call.name in FLAG_KEYS:
            flag = flag_value(self.record, call)
            self._options[FLAG_KEYS[call.name]] = Option(None if flag is None else str(flag).lower(), site)
            return None
        key, value = self.record.string(call, 0), self.record.string(call, 1)
        if key:
            site = site._replace(argument=value.span if value else call.argument_span(1))
            self._options[key.text] = Option(value and value.text, site)
        self.certain &= key is not None
        return None

    def added(self, soc: Name | None, site: Site) -> Config:
        self._passed_on()
        inputs, outputs = self.inputs.hand_on(), self.outputs.hand_on()
        return Config(soc, site, inputs, outputs, dict(self._options), self._preset, self.certain)

    def unused(self) -> UnusedConfig | None:
        if self._variable is None or not self.certain or ((self._was_passed_on or self._is_copy) and not self._pending):
            return None
        lost = tuple(self._pending)
        kernel_file = self._options.get("opFile.value")
        holds_tensors = any(site.method in ("Input", "Output") for site in lost)
        sets_kernel_file = any(kernel_file and kernel_file.site and s.span == kernel_file.site.span for s in lost)
        is_default = all(key in PRESET and own.value == PRESET[key].value for key, own in self._options.items())
        if lost and is_default and not holds_tensors and not self._was_passed_on:
            return None
        return UnusedConfig(self._variable, lost, self._was_passed_on, holds_tensors, sets_kernel_file, self._function)

    def _changed(self, site: Site) -> None:
        self._pending.append(site)

    def _passed_on(self) -> None:
        self._was_passed_on, self._pending = True, []


def config_of(record: Record, value: Value, call: Call) -> ConfigBuilder:
    """The config that a value is or derives from; otherwise one that nothing is known of."""
    native = value.native if isinstance(value, Instance) else value
    if isinstance(native, ConfigBuilder):
        return native
    config = ConfigBuilder(record, preset=False)
    config.escape(value if isinstance(value, Unknown) else call.unknown())
    return config
