"""The dtypes of an operator's first input at each gate, side by side."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_analyzers.base.language import word
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.operators.code.interfaces import SUFFIX
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.gates.trial import Test
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot


def gate_table(whole: WholeOperator) -> list[list[str]]:
    """With a header. Empty unless aclnn code or tiling has a list to show."""
    gates = Gates.of(whole)
    if not gates.tensors or not whole.layout.root:
        return []
    slot, rows = gates.tensors[0], list[list[str]]()
    columns = {soc: _lists(gates, soc, slot) for soc in whole.tables}
    names = list(dict.fromkeys(name for column in columns.values() for name in column))
    for soc, column in columns.items() if {"aclnn", "launcher", "tiling"}.intersection(names) else ():
        for dtype in dict.fromkeys(dtype for dtypes in column.values() for dtype in dtypes):
            rows.append(
                [
                    soc,
                    short_name(dtype),
                    *("?" if name not in column else word("yes" if dtype in column[name] else "no") for name in names),
                ]
            )
    # Dtypes that fare alike share a line.
    alike: dict[tuple[str, ...], list[str]] = {}
    for soc, dtype, *marks in rows:
        alike.setdefault((soc, *marks), []).append(dtype)
    return (
        [
            ["SoC", slot.name.text, *map(word, names)],
            *([soc, ", ".join(dtypes), *marks] for (soc, *marks), dtypes in alike.items()),
        ]
        if alike
        else []
    )


def _lists(gates: Gates, soc: str, slot: Slot) -> dict[str, list[str]]:
    found: dict[str, list[str] | None] = {}
    for name, scopes in (("aclnn", gates.main_interfaces), ("launcher", gates.launchers[:1])):
        parameters = ((scope, gates.parameter_for(scope, soc, slot)) for scope in scopes)
        lists = [_allowed(gates.trial(gates.aclnn, s, soc, {}).tests, p.name if p else "") for s, p in parameters]
        found[name] = [*dict.fromkeys(dtype for own in lists for dtype in own or ())] or None
    declared = list(dict.fromkeys(row[slot] for row in gates.rows(soc) or () if slot in row))
    found["definition"] = declared or None
    found["binary"] = [dtype for dtype in declared if gates.binary_gate(soc, {slot: dtype}).accepts] or None
    tests = [test for scope in gates.tiling_functions(soc) for test in gates.trial(gates.host, scope, soc, {}).tests]
    found["tiling"] = _allowed(tests, f"{slot.side.value} {slot.position}")
    return {name: dtypes for name, dtypes in found.items() if dtypes is not None}


def _allowed(tests: Sequence[Test], tensor: str) -> list[str] | None:
    lists = [test.listed.items for test in tests if test.tensor == tensor and test.is_sure]
    return [str(item) for item in max(lists, key=len)] if lists else None


def aclnn_verdict(whole: WholeOperator, soc: str, dtype: str) -> tuple[str, bool] | None:
    """The main aclnn function, and whether it accepts a dtype for its first tensor."""
    gates = Gates.of(whole)
    for scope in gates.interfaces[:1] if whole.layout.root else ():
        for parameter in [p for p in scope.owner.parameters if "aclTensor" in p.type][:1]:
            accepts = gates.interface_gate(scope, soc, {parameter.text: dtype}).accepts
            return None if accepts is None else (scope.owner.name.text.removesuffix(SUFFIX), accepts)
    return None
