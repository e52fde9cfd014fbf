from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.graph import graph_of
from ascend_analyzers.cpp.flow.pointers import is_dereferenced, is_tested, null_test, uses_of
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import OFF_DEVICE, at
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.statuses import failure_when


@OFF_DEVICE.rule("host-null-order", Severity.WARNING)
def host_null_order(code: Code) -> Iterator[Report]:
    """A pointer is dereferenced where it is null, or before it is tested for null.

    The test then never gets to report anything: the code has crashed by then.

    Bad:

        // op_host/foo_tiling.cpp
        ge::graphStatus Tile(gert::TilingContext* context) {
            OP_CHECK_IF(context == nullptr, OP_LOGE(context->GetNodeName(), "null"), return ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }

    Good:

        // op_host/foo_tiling.cpp
        ge::graphStatus Tile(gert::TilingContext* context) {
            OP_CHECK_IF(context == nullptr, OP_LOGE("Foo", "null"), return ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }
    """
    for scope in code.functions("nullptr"):
        tests: dict[str, list[Node]] = {}
        for test in scope.body.all("binary"):
            if (tested := null_test(test)) and tested[0].path:
                tests.setdefault(tested[0].path, []).append(tested[0])
        for path, pointers in tests.items():
            uses = [use for use in uses_of(scope.body, path) if use.declared is pointers[0].declared]
            too_late = (report for pointer in pointers for report in _before_test(scope, uses, pointer))
            yield from _where_null(scope, uses, pointers) or islice(too_late, 1)


def _is_changed(scope: Scope, uses: Iterable[Node], start: int, end: int) -> bool:
    """Or handed to a call other than a log, which may test or set it."""
    for use in (use for use in uses if start <= use.start < end):
        taker = scope.body.taker(use)
        is_given = taker.kind == "call" and "LOG" not in taker.text and use is not taker.parts[0]
        if is_given or (taker.kind == "assign" and taker.parts[0] is use) or (taker.kind, taker.text) == ("unary", "&"):
            return True
    return False


def _where_null(scope: Scope, uses: list[Node], pointers: list[Node]) -> list[Report]:
    body = scope.body
    for pointer in pointers:
        test = body.taker(pointer)
        outer = next((node for node in body.around(test) if not node.is_binary("||", "&&")), test)
        # `if (a == nullptr || b == nullptr)` is entered for each of them.
        if (
            outer.kind != "if"
            or test.text != "=="
            or test not in (*outer.parts[0].operands("||"), *outer.parts[0].operands("&&"))
        ):
            continue
        inside = [use for use in uses if outer.parts[1].holds(use)]
        first = next((use for use in inside if is_dereferenced(body, use)), None)
        is_tested_again = first and any(is_tested(body, use) for use in inside if use.start < first.start)
        if first and not is_tested_again and not _is_changed(scope, inside, test.end, first.start):
            is_sure = (
                test in outer.parts[0].operands("&&") or next(n for n in body.around(first) if n.kind == "if") is outer
            )
            if is_sure:
                message = tr("`{}` is dereferenced in the branch that is taken when it is null", scope.text(first))
                return [Report(scope.span(first), message, [at(scope, test, tr("it is tested here"))])]
    return []


def _before_test(scope: Scope, uses: list[Node], pointer: Node) -> list[Report]:
    body = scope.body
    # What was known of a local's earlier value says nothing of this one.
    for write in scope.writes(pointer.declared) if pointer.declared else ():
        if write.kind == "assign" and write.end <= pointer.start and write.parts[1].bare.kind == "call":
            uses = [use for use in uses if use.start >= write.end]
    for use in (use for use in uses if use.start < pointer.start):
        if is_tested(body, use):
            break
        statement = next((node for node in body.around(use) if body.is_statement(node)), use)
        # Another function may set a field in between.
        is_changed = _is_changed(scope, uses, 0 if pointer.declared else statement.start, pointer.start)
        if is_dereferenced(body, use) and not is_changed and graph_of(body).always_before(use, pointer):
            if failure_when(scope, test := body.taker(pointer), test.text == "=="):
                message = tr("`{}` is dereferenced before it is tested for null", scope.text(use))
                return [Report(scope.span(use), message, [at(scope, test, tr("it is tested here"))])]
            break
    return []
