"""What each gate says to a dtype, on one SoC."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.hardware.repository import soc_catalogue
from ascend_analyzers.hardware.socs import Soc, same_soc
from ascend_analyzers.operators.code.directory import Code, code_in
from ascend_analyzers.operators.code.interfaces import SUFFIX, interfaces
from ascend_analyzers.operators.code.launches import AI_CORE, AI_CPU, launches
from ascend_analyzers.operators.gates.trial import Given, Started, Test, Trial, stem_of
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.whole.binary_match import members_by_column, serves
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot

GateName = Literal["aclnn", "launcher", "definition", "binary", "tiling"]
_LOOKS_UP = re.compile(rb"(?:find|count|contains|CheckType|Support\w*)\s*\(")


class Gate(NamedTuple):
    name: GateName
    # None if it cannot be followed.
    accepts: bool | None
    span: Span | None
    detail: str = ""
    # The list that decides.
    test: Test | None = None


class Gates:
    """`whole` is None for a directory with aclnn code alone. Make one for each computation."""

    def __init__(self, project: Project, root: str, whole: WholeOperator | None) -> None:
        self.project, self.root, self.whole = project, root, whole
        self.aclnn = code_in(project, root, Role.ACLNN)
        self.socs = soc_catalogue(project, root)
        self._tilings: dict[str, list[Scope]] = {}
        self._trials: dict[object, Trial] = {}

    @classmethod
    def of(cls, whole: WholeOperator) -> Gates:
        return cls(whole.project, whole.layout.path(), whole)

    @cached_property
    def tensors(self) -> list[Slot]:
        return [*self.whole.signature[Side.INPUT], *self.whole.signature[Side.OUTPUT]] if self.whole else []

    @cached_property
    def interfaces(self) -> list[Scope]:
        """The one that is named after the operator comes first."""
        return sorted(
            interfaces(self.aclnn), key=lambda scope: letters_of(scope.owner.name.text) != self._own_interface
        )

    @property
    def main_interfaces(self) -> list[Scope]:
        """The one that is named after the operator, or else all."""
        return [s for s in self.interfaces if letters_of(s.owner.name.text) == self._own_interface] or self.interfaces

    @property
    def _own_interface(self) -> str:
        return letters_of(f"aclnn{self.whole.type if self.whole else os.path.basename(self.root)}{SUFFIX}")

    @cached_property
    def launchers(self) -> list[Scope]:
        """The outermost `l0op` functions that lead to a launch of the operator."""
        found = (
            list(dict.fromkeys(launch.scope.owner for launch in launches(self.aclnn, self.whole.type, [AI_CORE])))
            if self.whole
            else []
        )
        inner = set()
        for function in found:
            # The name alone is no call: it is mostly the operator's type too.
            call = re.compile(rb"\b%s\s*[(<]" % re.escape(function.name.text.encode()))
            callers = [
                f
                for f in self.aclnn.defined
                if "l0op" in f.scope and f.name.text != function.name.text and f.has_match(call)
            ]
            inner |= {function} if callers else set()
            found += [caller for caller in callers if caller not in found]
        return list(self.aclnn.scopes(function for function in found if function not in inner))

    def trial(self, code: Code, scope: Scope, soc: str, dtypes: Mapping[str, str]) -> Trial:
        trial = self._trials.get((scope, soc, *dtypes.items())) or self._trials.get((scope, "", *dtypes.items()))
        if trial is None:
            trial = Trial(code, self.socs.get(soc) or Soc(soc), dtypes).run(scope)
            self._trials[(scope, soc if trial.asks_for_soc else "", *dtypes.items())] = trial
        return trial

    def starts(self, trial: Trial) -> list[Started]:
        return [s for s in trial.started if s.macro == AI_CORE and self.whole and s.operator_type == self.whole.type]

    def parameter_for(self, scope: Scope, soc: str, slot: Slot) -> Given | None:
        """What reaches a slot at the launch; else the parameter of its name."""
        for started in self.starts(self.trial(self.aclnn, scope, soc, {})):
            for given in started.tensors.get(slot.side, [])[slot.position : slot.position + 1]:
                if isinstance(given, Given):
                    return given
        names = [p.text for p in scope.owner.parameters if "aclTensor" in p.type]
        alike = [name for name in names if stem_of(name) == letters_of(slot.name.text)]
        is_first = slot == self.tensors[0] and names and names[0].startswith("self")
        return Given((alike or names)[0], is_cast=True) if alike or is_first else None

    def interface_gate(self, scope: Scope, soc: str, dtypes: Mapping[str, str]) -> Gate:
        trial, name = self.trial(self.aclnn, scope, soc, dtypes), scope.owner.name.text.removesuffix(SUFFIX)
        return _judged("aclnn", trial, dtypes, name) or Gate(
            "aclnn", None, scope.owner.name.span, tr("the list of `{}` cannot be followed", name)
        )

    def launcher_gate(self, soc: str, dtypes: Mapping[Slot, str]) -> Gate | None:
        gates = []
        for scope in self.launchers:
            given = {p.name: dtype for slot, dtype in dtypes.items() if (p := self.parameter_for(scope, soc, slot))}
            trial = self.trial(self.aclnn, scope, soc, given)
            started, test = self.starts(trial), next((test for test in trial.tests if test.tensor in given), None)
            span = test.listed.name.span if test else scope.owner.name.span
            if started:
                is_sure = any(launch.is_sure for launch in started)
                gates.append(
                    Gate(
                        "launcher",
                        is_sure or None,
                        span if test else started[0].span,
                        tr("runs it on the AI Core") if is_sure else tr("may run it on the AI Core"),
                        test,
                    )
                )
            else:
                on_cpu = any(launch.macro == AI_CPU for launch in trial.started)
                gates.append(
                    Gate(
                        "launcher",
                        False if trial.is_complete else None,
                        span,
                        tr("runs it on the AI CPU") if on_cpu else tr("does not launch the kernel"),
                        test,
                    )
                )
        return max(gates, key=lambda gate: (gate.accepts is True, gate.accepts is None), default=None)

    def refusal(self, soc: str, slot: Slot, dtype: str) -> Gate | None:
        """The launcher's, or else an interface's if every interface refuses."""
        if (launcher := self.launcher_gate(soc, {slot: dtype})) and launcher.accepts is False:
            return launcher
        refusals = []
        for scope in self.interfaces:
            parameter = self.parameter_for(scope, soc, slot)
            given = {parameter.name: dtype} if parameter and not parameter.is_cast else {}
            if (gate := self.interface_gate(scope, soc, given)).accepts is not False:
                return None
            refusals.append(gate)
        return next(iter(refusals), None)

    def declared_soc(self, soc: str) -> str | None:
        return next((own for own in self.whole.tables if same_soc(soc, own)), None) if self.whole else None

    def rows(self, soc: str) -> list[dict[Slot, str]] | None:
        """None if they are not known."""
        assert self.whole
        table = self.whole.tables[soc]
        count, slots = table.row_count or 0, {slot.label: slot for slot in self.tensors}
        if not 0 < count <= self.project.settings.limits.expanded_rows:
            return None
        columns = [
            (slots[m.tensor.label], cells)
            for m, (cells, _) in zip(table.tensors, table.cells, strict=True)
            if cells.entries and m.tensor.label in slots
        ]
        return [{slot: cells.at(row).text for slot, cells in columns} for row in range(count)]

    def place_of(self, soc: str, slot: Slot, row: int) -> Span:
        assert self.whole
        table = self.whole.tables[soc]
        cells = (
            cells
            for merged, (cells, _) in zip(table.tensors, table.cells, strict=True)
            if merged.tensor.label == slot.label and cells.entries
        )
        return next((column.at(row).span for column in cells), slot.name.span)

    def binary_gate(self, soc: str, dtypes: Mapping[Slot, str]) -> Gate:
        assert self.whole
        config, table = self.whole.binary_configs.get(soc), self.whole.tables[soc]
        if config is None or self.whole.binary_config_use.replaced_at:
            return Gate("binary", True, self.whole.soc_name(soc).span, tr("the kernels are made from the definition"))
        wanted = {slot.label: dtype for slot, dtype in dtypes.items()}
        members = [(entry, members_by_column(table, entry)) for entry in config.entries]
        for entry, own in members:
            pairs = zip(table.tensors, own or (), strict=False)
            if own and (
                entry.serves_every_call
                or all(serves(m, wanted[t.tensor.label]) for t, m in pairs if t.tensor.label in wanted)
            ):
                return Gate(
                    "binary",
                    True,
                    config.spans.content(*entry.path(None, "bin_filename")),
                    tr("entry {}", entry.position + 1),
                )
        is_known = config.intact and all(own and not entry.custom_key for entry, own in members)
        return Gate("binary", False if is_known else None, config.spans.key("op_list"), tr("no entry has these dtypes"))

    @cached_property
    def host(self) -> Code:
        return code_in(self.project, self.root, Role.HOST)

    def tiling_functions(self, soc: str) -> list[Scope]:
        if soc not in self._tilings:
            self._tilings[soc] = self._tiling_functions(soc)
        return self._tilings[soc]

    def _tiling_functions(self, soc: str) -> list[Scope]:
        """Those that look a dtype up, and are built for the SoC. Only `arch35` is known to be for one architecture."""
        facts, paths = self.socs.get(soc), [path for path in self.host.paths if "tiling" in path[len(self.root) :]]
        newer = [path for path in paths if re.search("arch35|regbase", path[len(self.root) :])]
        own = (newer or paths) if facts and facts.npu_arch == 3510 else [path for path in paths if path not in newer]
        is_alone = self.whole and not self.whole.neighbours
        return list(
            self.host.scopes(
                f
                for f in self.host.defined
                if is_alone and f.unit.path in own and f.has("ype") and f.has_match(_LOOKS_UP)
            )
        )

    def tiling_gate(self, soc: str, dtypes: Mapping[Slot, str]) -> Gate:
        given = {f"{slot.side.value} {slot.position}": dtype for slot, dtype in dtypes.items()}
        gates = [
            _judged("tiling", self.trial(self.host, scope, soc, given), given, scope.owner.name.text)
            for scope in self.tiling_functions(soc)
            if any(test.tensor in given for test in self.trial(self.host, scope, soc, {}).tests)
        ]
        listed = [gate for gate in gates if gate and gate.test]
        return min(
            listed,
            key=lambda gate: bool(gate.accepts),
            default=Gate("tiling", None, None, tr("no list of dtypes was found")),
        )


def _judged(name: GateName, trial: Trial, dtypes: Mapping[str, str], function: str) -> Gate | None:
    tests = [test for test in trial.tests if test.tensor in dtypes]
    lacking = [test for test in tests if dtypes[test.tensor] not in test.listed.items]
    if trial.refusal:
        test = lacking[-1] if lacking else None
        return Gate(
            name,
            False,
            test.listed.name.span if test else trial.refusal,
            describe(test) if test else tr("a check of `{}` fails", function),
            test,
        )
    if (
        tests
        and all(any(t.tensor == tensor for t in tests) for tensor in dtypes)
        and (not lacking or all(t.is_sure for t in lacking))
    ):
        test = next((test for test in tests if test not in lacking), None)
        return Gate(name, True, test.listed.name.span, describe(test), test) if test else None
    return None


def describe(test: Test) -> str:
    return tr(
        "the list `{}` has {}",
        test.listed.name.text or "...",
        ", ".join(short_name(str(item)) for item in test.listed.items),
    )
