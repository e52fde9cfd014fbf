from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import Node, type_name
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import ACROSS, Directory, brief, source_of
from ascend_analyzers.operators.code import kernel_api

# Apart, since a pattern that starts with a word is found ten times as fast.
_MAY_SET_ONE = [
    re.compile(rb"Params(?:(?<=DataCopyParams)|(?<=DataCopyExtParams)|(?<=RepeatParams))"),
    re.compile(rb"\.(?:block\w+|\w+Stride)\s*="),
    re.compile(rb"epeat\w*\s*[={(]"),
    re.compile(rb"REPEAT\w*\s*[={(]"),
]


@ACROSS.rule("kernel-count-limit", Severity.INFO)
def kernel_count_limit(directory: Directory) -> Iterator[Report]:
    """A count or a stride is larger than its field of an instruction can hold.

    A copy takes at most 4,095 blocks, and a vector instruction 255 repeats and a repeat stride of 255. The value is a
    constant past the limit, which is a warning, or comes from an input's dims with no check on the way.

    Bad:

        // op_host/foo_tiling.cpp
        void Tile(const gert::Shape& x, Plan& plan) { plan.set_rows(x.GetDim(0)); }
        // op_kernel/foo.h
        void Copy(const Plan& tiling, LocalTensor<half> tile, GlobalTensor<half> x) {
            DataCopyParams params{static_cast<uint16_t>(tiling.rows), 1, 0, 0};
            DataCopy(tile, x, params);
        }

    Good:

        // op_host/foo_tiling.cpp
        void Tile(const gert::Shape& x, Plan& plan) { plan.set_rows(std::min(x.GetDim(0), MOST_ROWS)); }
        // op_kernel/foo.h
        void Copy(const Plan& tiling, LocalTensor<half> tile, GlobalTensor<half> x) {
            DataCopyParams params{static_cast<uint16_t>(tiling.rows), 1, 0, 0};
            DataCopy(tile, x, params);
        }
    """
    code = directory.kernel
    for scope in code.scopes(f for f in code.having("Params", "uint8_t") if any(map(f.has_match, _MAY_SET_ONE))):
        for value, field, most in _limited(scope):
            number = scope.constant(value.bare)
            size = directory.sizes.of(scope, value) if number is None else None
            if number is not None and number > most:
                yield Report(
                    scope.span(value),
                    tr("`{}` holds at most {}, but gets {}", field, most, number),
                    severity=Severity.WARNING,
                )
            # The unified buffer bounds a length long before its field does.
            elif size and size.dims and most < 2**15:
                message = tr(
                    "`{}` holds at most {}, but `{}` grows with an input's dims", field, most, brief(scope, value.bare)
                )
                yield Report(scope.span(value), message, source_of(size), mistake=value.bare.text)


def _limited(scope: Scope) -> Iterator[tuple[Node, str, int]]:
    for target, value in scope.body.assignments():
        owner = target.parts[0] if target.kind == "member" else target
        limits = kernel_api.LIMITS.get(
            type_name(scope.type_of(owner)) if target.kind == "member" else type_name(target.type), {}
        )
        if target.kind == "member" and target.text in limits:
            yield value, target.text, limits[target.text]
        elif value.kind == "list":
            yield from ((given, field, most) for given, (field, most) in zip(value.parts, limits.items(), strict=False))
        elif "repeat" in target.text.lower() and scope.type_of(target) == "uint8_t":
            yield value, target.text, kernel_api.MOST_REPEATS
