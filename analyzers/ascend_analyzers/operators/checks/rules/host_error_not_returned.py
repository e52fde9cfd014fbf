from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.graph import Step, graph_of
from ascend_analyzers.cpp.flow.pointers import NULLS
from ascend_analyzers.cpp.index.nodes import Node, type_name
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import OFF_DEVICE, rewrite
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.statuses import (
    STATUS_TYPES,
    SUCCESSES,
    is_failure,
    is_status,
    kind_of_type,
    logs_error,
    result_type,
    statements_of,
)
from ascend_analyzers.operators.whole.edits import fix_of, insert_after


@OFF_DEVICE.rule("host-error-not-returned", Severity.WARNING)
def host_error_not_returned(code: Code) -> Iterator[Report]:
    """A check finds an error, but the function goes on.

    Either the action of a check macro is a failure value without `return`, or a branch only logs an error. If going on
    is meant, log a warning.

    Bad:

        // op_host/foo_tiling.cpp
        ge::graphStatus Check(size_t rank) {
            OP_CHECK_IF(rank != 2, OP_LOGE("Foo", "x must be 2D"), ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }

    Good:

        // op_host/foo_tiling.cpp
        ge::graphStatus Check(size_t rank) {
            OP_CHECK_IF(rank != 2, OP_LOGE("Foo", "x must be 2D"), return ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }
    """
    for scope in code.functions("OP_LOGE", "_ERR", "OPS_LOG_E"):
        for test in scope.body.all("if"):
            for branch in test.parts[1:]:
                yield from _goes_on(scope, test, statements_of(branch))


def _goes_on(scope: Scope, test: Node, statements: list[Node]) -> Iterator[Report]:
    name, last = scope.owner.name.text, statements[-1] if statements else None
    if last and is_failure(last.bare) and any(map(logs_error, statements)):
        fixes = rewrite(scope, last, f"return {scope.text(last)}") if result_type(scope, last) != "void" else []
        yield Report(
            scope.span(last),
            tr("`{}` is not returned, so `{}` goes on after this check fails", last.bare.text, name),
            fixes=fixes,
        )
    elif (
        last and all(map(logs_error, statements)) and not scope.body.in_lambda(test) and not _hands_verdict(scope, test)
    ):
        kind, step = kind_of_type(scope.owner.result), graph_of(scope.body).step_of(last)
        if kind and step and not _fails_next(scope, step) and step in _before_success(scope):
            failure = {"bool": "false", "pointer": "nullptr"}.get(kind) or STATUS_TYPES[type_name(scope.owner.result)][
                1
            ]
            span, is_braced = scope.span(last), scope.body.parents[last].kind == "block" and scope.is_written(test)
            source = scope.program.project.read(span.path)
            added = f";{source.newline}{source.indent_at(span.start)}return {failure}"
            fixes = fix_of(tr("Return `{}`", failure), [insert_after(span, added)] if is_braced else None)
            yield Report(
                scope.word_span(last),
                tr("`{}` logs an error, but `{}` goes on and can still succeed", last.text, name),
                fixes=fixes,
            )


def _hands_verdict(scope: Scope, test: Node) -> bool:
    """Through a `bool&`, which the caller tests, or as in `return isValid && …`."""
    condition, body = test.parts[0].bare, scope.body
    flag = condition.parts[0].bare.declared if (condition.kind, condition.text) == ("unary", "!") else None
    results = (operand for end in body.all("return") for value in end.parts for operand in value.bare.operands("&&"))
    return any(flag and result.bare.declared is flag for result in results) or any(
        own.type.replace(" ", "") == "bool&" and scope.writes(own) for own in scope.owner.parameters
    )


def _before_success(scope: Scope) -> set[Step]:
    """The steps from which a path leads to a `return` of something else than a failure, or a status in a variable."""
    if _before_success not in scope.body.derived:
        steps, sources = graph_of(scope.body).steps, dict[Step, list[Step]]()
        for source, (target, _) in ((step, edge) for step in steps for edge in step.edges):
            sources.setdefault(target, []).append(source)
        is_pointer = kind_of_type(scope.owner.result) == "pointer"
        values = ((step, part.bare) for step in steps if step.kind == "return" for part in step.node.parts)
        pending = [
            step
            for step, value in values
            if not is_failure(value) and value.text not in ("false", *NULLS) and (is_pointer or not value.declared)
        ]
        found = scope.body.derived[_before_success] = set()
        while pending:
            if (step := pending.pop()) not in found:
                found.add(step)
                pending += sources.get(step, ())
    return cast(set[Step], scope.body.derived[_before_success])


def _fails_next(scope: Scope, step: Step) -> bool:
    """Or leaves the outcome to a variable, which may hold the failure."""
    while step.edges and (step.kind == "join" or step.node.kind == "call") and step.edges[0][0].number > step.number:
        step = step.edges[0][0]
    if step.kind == "test" and any(map(is_status, step.node.parts)) and step.node.parts[0].declared:
        return any(map(is_failure, step.node.parts[0].declared.parts))
    value = step.node.parts[0].bare if step.kind == "return" and step.node.parts else None
    return value is not None and value.text not in ("true", *SUCCESSES)
