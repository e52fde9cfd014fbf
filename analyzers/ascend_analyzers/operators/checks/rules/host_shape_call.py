from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.graph import graph_of
from ascend_analyzers.cpp.flow.pointers import uses_of
from ascend_analyzers.operators.checks.sets import HOST, at, rewrite
from ascend_analyzers.operators.code.directory import Code


@HOST.rule("host-shape-call", Severity.WARNING)
def host_shape_call(code: Code) -> Iterator[Report]:
    """`GetDim` gets a negative index, or `AppendDim` follows `SetDimNum`.

    An index does not count from the end: a negative one gives the lowest `int64_t`. `AppendDim` adds behind the dims
    that `SetDimNum` made.

    Bad:

        // op_host/foo_infershape.cpp
        int64_t Last(const gert::Shape& shape) { return shape.GetDim(-1); }

    Good:

        // op_host/foo_infershape.cpp
        int64_t Last(const gert::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }
    """
    for scope, call in code.calls("GetDim"):
        index = scope.constant(call.arguments[0]) if call.arguments else None
        if index is not None and index < 0 and call.receiver:
            better = f"{scope.text(call.receiver)}{call.parts[0].scope}GetDimNum() - {-index}"
            message = tr("`GetDim({})` does not count from the end, and gives the lowest `int64_t`", index)
            yield Report(scope.span(call), message, fixes=rewrite(scope, call.arguments[0], better))
    for scope, call in code.calls("SetDimNum"):
        count = scope.constant(call.arguments[0]) if call.arguments and call.receiver else None
        uses = uses_of(scope.body, call.receiver.path) if count and call.receiver else ()
        following = next((use for use in uses if use.start > call.end), None)
        if (
            following
            and scope.body.taker(following).text == "AppendDim"
            and graph_of(scope.body).always_before(call, following)
        ):
            message = tr("`AppendDim` adds behind the {} dims that `SetDimNum` makes, which stay unset", count)
            yield Report(
                scope.span(call),
                message,
                [at(scope, following, tr("a dim is appended here"))],
                rewrite(scope, call.arguments[0], "0"),
            )
