from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.checks.sets import INTERFACES, Directory
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.repository.layout import SOURCE_SUFFIXES
from ascend_analyzers.operators.whole.slots import may_shift


@INTERFACES.rule("tiling-refuses-dtype", Severity.WARNING)
def tiling_refuses_dtype(directory: Directory) -> Iterator[Report]:
    """A row of the definition has a dtype that tiling's own list refuses.

    The kernel is built and chosen, and then every call fails. A list in one of several tiling classes is not judged.

    Bad:

        // op_host/foo_tiling.cpp
        static const std::set<ge::DataType> DTYPES = {ge::DT_FLOAT};
        ge::graphStatus Check(gert::TilingContext* context) {
            auto dtype = context->GetInputDesc(0)->GetDataType();
            OP_CHECK_IF(DTYPES.count(dtype) == 0, OP_LOGE("Foo", "wrong dtype"), return ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }

    Good:

        // op_host/foo_tiling.cpp
        static const std::set<ge::DataType> DTYPES = {ge::DT_FLOAT, ge::DT_FLOAT16};
        ge::graphStatus Check(gert::TilingContext* context) {
            auto dtype = context->GetInputDesc(0)->GetDataType();
            OP_CHECK_IF(DTYPES.count(dtype) == 0, OP_LOGE("Foo", "wrong dtype"), return ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }
    """
    for whole in directory.operators:
        gates, reported = Gates.of(whole), set()
        for soc in (soc for soc in whole.tables if gates.tiling_functions(soc)):
            rows = gates.rows(soc) or []
            tests = [
                test for scope in gates.tiling_functions(soc) for test in gates.trial(gates.host, scope, soc, {}).tests
            ]
            tested = {test.tensor for test in tests}
            slots = [
                s
                for s in gates.tensors
                if f"{s.side.value} {s.position}" in tested
                and s.presence == "required"
                and not may_shift(whole.signature, s)
            ]
            for (slot, dtype), number in {
                (s, row[s]): n for n, row in enumerate(rows) for s in slots if s in row
            }.items():
                if all(
                    dtype in test.listed.items for test in tests if test.tensor == f"{slot.side.value} {slot.position}"
                ):
                    continue
                gate = gates.tiling_gate(soc, {slot: dtype})
                if (
                    gate.accepts is False
                    and gate.test
                    and (gate.span, dtype) not in reported
                    and _is_always_made(gates, gate.test.span)
                ):
                    reported.add((gate.span, dtype))
                    message = tr("tiling refuses `{}` for {}, which the definition has on `{}`", dtype, slot.label, soc)
                    yield Report(
                        gate.test.listed.name.span,
                        message,
                        [
                            Related(gates.place_of(soc, slot, number), tr("row {}", number + 1)),
                            Related(gate.test.span, tr("the list is used here")),
                        ],
                    )


def _is_always_made(gates: Gates, test: Span) -> bool:
    """Unless something chooses between tilings, or calls the check on one branch only."""
    code = gates.host
    function = code.program.file(test.path).function_at(test.start)
    if function is None or sum(f.name.text in ("IsCapable", function.name.text) for f in code.defined) > 2 - (
        not code.program.mentions("IsCapable")
    ):
        return False
    mentions = re.findall(rb"\b%s\b" % re.escape(function.name.text.encode()), code.program.headers[test.path].text)
    if "static" in function.qualifiers and len(mentions) == 1 and test.path.endswith(SOURCE_SUFFIXES):
        return False
    calls = list(code.calls(function.name.text))
    return not any(
        outer.kind in ("if", "case") and not outer.parts[0].holds(call)
        for scope, call in calls
        for outer in scope.body.around(call)
    )
