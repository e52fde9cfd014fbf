from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.pointers import uses_of
from ascend_analyzers.cpp.flow.traces import Seen, trace
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import HOST, brief
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.statuses import failure_when

_UNKNOWN = re.compile(r"(?i)unknown|unkown|dynamic_?(shape|rank|dim)")
_GETTERS = ("GetInputShape", "GetRequiredInputShape")


@HOST.rule("host-unknown-rank", Severity.WARNING)
def host_unknown_rank(code: Code) -> Iterator[Report]:
    """Shape inference refuses or misreads a shape that is not known yet.

    While a dynamic graph is compiled, an unknown rank is the shape `[-2]` and an unknown dim is -1. Refusing every rank
    but one is a warning. Reading a later dim, or calculating with one that may be -1, is info.

    Bad:

        // op_host/foo_infershape.cpp
        ge::graphStatus Infer(gert::InferShapeContext* context) {
            auto x = context->GetInputShape(0);
            if (x->GetDimNum() != 2) { return ge::GRAPH_FAILED; }
            return ge::GRAPH_SUCCESS;
        }

    Good:

        // op_host/foo_infershape.cpp
        ge::graphStatus Infer(gert::InferShapeContext* context) {
            auto x = context->GetInputShape(0);
            if (Ops::Base::IsUnknownRank(*x)) { return SetUnknownRank(context); }
            if (x->GetDimNum() != 2) { return ge::GRAPH_FAILED; }
            return ge::GRAPH_SUCCESS;
        }
    """
    inferring = [
        f
        for f in code.defined
        if ("InferShapeContext" in (words := code.program.headers[f.unit.path].words) and "TilingContext" not in words)
        or any("InferShapeContext" in p.type for p in f.parameters)
    ]
    for scope in code.scopes(f for f in inferring if f.has(*_GETTERS)):
        # A caller may have dealt with unknown shapes before it got here.
        callers = (f for f in inferring if f is not scope.function and scope.owner.name.text in f.words)
        if any(_UNKNOWN.search(word) for caller in callers for word in caller.words):
            continue
        reports = [
            report for call in scope.body.calls(*_GETTERS) for report in _misread(code, scope, scope.body.taker(call))
        ]
        yield from [report for report in reports if not report.severity][:1] or reports[:1]


def _uses(code: Code, scope: Scope, holder: Node) -> Iterator[Seen]:
    if holder.kind == "unary":
        holder = scope.body.taker(holder)
    if holder.kind == "declare":
        yield from trace(scope, holder, through_star=True)
    elif holder.kind == "assign" and not holder.parts[0].declared and (path := holder.parts[0].path):
        siblings = [s for s in code.functions(path) if s.file is scope.file and s.owner.owner == scope.owner.owner]
        if not any(_UNKNOWN.search(word) for sibling in siblings for word in sibling.owner.words):
            yield from (Seen(sibling, use, ()) for sibling in siblings for use in uses_of(sibling.body, path))


def _misread(code: Code, scope: Scope, holder: Node) -> Iterator[Report]:
    for seen in _uses(code, scope, holder):
        inner, use = seen.scope, seen.node
        member = inner.body.taker(use)
        call = inner.body.taker(member)
        if (seen.escapes and member.kind == "call") or _has_tested(seen):
            return
        if member.kind != "member" or call.kind != "call" or inner.file.path not in code.paths:
            continue
        values = [call, *inner.body.uses.get(inner.body.taker(call), ())]
        takers = [inner.body.taker(value) for value in values]
        if call.text == "GetDimNum" and (test := next((t for t in takers if _refuses_rank_1(inner, t)), None)):
            yield Report(
                inner.span(test), tr("`{}` refuses an unknown rank, which is the 1D shape `[-2]`", brief(inner, test))
            )
            return
        if call.text == "GetDim" and call.arguments:
            handles_dims = any(_UNKNOWN.search(word) for word in inner.owner.words) or any(
                t.is_binary("==", "!=", "<", ">=", ">") for t in takers
            )
            if not handles_dims and any(taker.is_binary("*", "/", "+", "-") for taker in takers):
                message = tr("`{}` is -1 for an unknown dim, and is calculated with as it is", brief(inner, call))
                yield Report(inner.span(call), message, severity=Severity.INFO)
            elif (inner.constant(call.arguments[0]) or 0) > 0 and not _is_under_a_test_of_rank(inner, call):
                message = tr(
                    "`{}` is read with no test for an unknown rank, which has only one dim", brief(inner, call)
                )
                yield Report(inner.span(call), message, severity=Severity.INFO)


def _is_under_a_test_of_rank(scope: Scope, call: Node) -> bool:
    conditions = (outer.parts[0] for outer in scope.body.around(call) if outer.kind in ("if", "choice"))
    return any(scope.value(node).is_call("GetDimNum") for condition in conditions for node in condition.walk())


def _has_tested(seen: Seen) -> bool:
    """Whether anything on the way here speaks of unknown shapes."""
    for scope, use in (*seen.via, seen[:2]):
        earlier = (node for node in scope.body.nodes if node.start <= use.end)
        if any(
            _UNKNOWN.search(n.text) or (n.is_binary("==", "!=") and scope.constant(n.parts[1]) == -2)
            for n in earlier
            if n.kind != "string"
        ):
            return True
    return False


def _refuses_rank_1(scope: Scope, test: Node) -> bool:
    rank = scope.constant(test.parts[1]) if test.is_binary("!=", "==", "<", ">=") else None
    if rank is None or rank < 2:
        return False
    outer = test
    while (parent := scope.body.parents[outer]).is_binary("&&") and test.text == "!=":
        outer = parent
    others = outer.operands("&&")
    is_refused = all(
        other.is_binary("!=") and (scope.constant(other.parts[1]) or 0) > 1 for other in others if other is not test
    )
    return is_refused and failure_when(scope, outer, test.text in ("!=", "<")) is not None
