from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.checks.sets import INTERFACES, Directory
from ascend_analyzers.operators.gates.gates import Gate, Gates


@INTERFACES.rule("aclnn-unreachable", Severity.INFO)
def aclnn_unreachable(directory: Directory) -> Iterator[Report]:
    """A dtype or a SoC of the definition is one that the aclnn code lets no call through to.

    Every interface refuses it, or the launcher never starts the kernel for it. It is meant where only graph mode needs
    it. A wider aclnn list is normal, and is not reported.

    Bad:

        // op_api/aclnn_foo.cpp
        static const std::initializer_list<op::DataType> DTYPES = {op::DT_FLOAT};
        aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x, aclTensor* y) {
            OP_CHECK_NULL(x, return ACLNN_ERR_PARAM_NULLPTR);
            OP_CHECK_DTYPE_NOT_SUPPORT(x, DTYPES, return ACLNN_ERR_PARAM_INVALID);
            return ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x), OP_OUTPUT(y));
        }

    Good:

        // op_api/aclnn_foo.cpp
        static const std::initializer_list<op::DataType> DTYPES = {op::DT_FLOAT, op::DT_FLOAT16};
        aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x, aclTensor* y) {
            OP_CHECK_NULL(x, return ACLNN_ERR_PARAM_NULLPTR);
            OP_CHECK_DTYPE_NOT_SUPPORT(x, DTYPES, return ACLNN_ERR_PARAM_INVALID);
            return ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x), OP_OUTPUT(y));
        }
    """
    for whole in directory.operators if directory.aclnn.paths else ():
        gates = Gates.of(whole)
        for soc, slot in product(whole.tables, gates.tensors[:1]):
            rows = gates.rows(soc) or []
            first_rows = {row[slot]: number for number, row in reversed(list(enumerate(rows))) if slot in row}
            # Dtypes that are in the same lists fare alike.
            lists = [
                test.listed.items
                for scope in (*gates.interfaces, *gates.launchers)
                for test in gates.trial(gates.aclnn, scope, soc, {}).tests
            ]
            kinds = {dtype: tuple(dtype in items for items in lists) for dtype in first_rows}
            doubtful = {
                kind
                for kind, dtype in {kind: dtype for dtype, kind in kinds.items()}.items()
                if gates.refusal(soc, slot, dtype)
            }
            refused = {
                dtype: gate
                for dtype in first_rows
                if kinds[dtype] in doubtful and (gate := gates.refusal(soc, slot, dtype))
            }
            if refused and len(refused) == len(first_rows):
                yield Report(
                    whole.soc_name(soc).span,
                    tr("the aclnn code lets no call through to the kernel on `{}`", soc),
                    _why(next(iter(refused.values()))),
                )
                continue
            for dtype, gate in refused.items():
                message = tr(
                    "the aclnn code lets no call with `{}` for {} through to the kernel on `{}`", dtype, slot.label, soc
                )
                yield Report(gates.place_of(soc, slot, first_rows[dtype]), message, _why(gate), mistake=soc)


def _why(gate: Gate) -> list[Related]:
    return [Related(gate.span, gate.detail)] if gate.span else []
