from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.checks.sets import ACROSS, Directory, brief, source_of
from ascend_analyzers.operators.code.sizes import WHOLE

_TAKES_A_FIELD = re.compile(rb"=[^;=]*?[\w)\]](?:\.|->)\w+[\s)]*[;,]")


@ACROSS.rule("kernel-size-narrowed", Severity.INFO)
def kernel_size_narrowed(directory: Directory) -> Iterator[Report]:
    """A 64-bit field of the tiling data is stored in 32 bits, although it grows with a whole tensor.

    It is followed back to an input's size, or to a product of dims, that no check bounds.

    Bad:

        // op_host/foo_tiling.cpp
        void Tile(const gert::Shape& x, Plan& plan) { plan.set_total(x.GetShapeSize()); }
        // op_kernel/foo.h
        struct Plan { int64_t total; };
        void Init(const Plan& tiling) { uint32_t total = tiling.total; Use(total); }

    Good:

        // op_host/foo_tiling.cpp
        void Tile(const gert::Shape& x, Plan& plan) { plan.set_total(x.GetShapeSize()); }
        // op_kernel/foo.h
        struct Plan { int64_t total; };
        void Init(const Plan& tiling) { int64_t total = tiling.total; Use(total); }
    """
    sizes = directory.sizes
    for scope in () if sizes.has_32_bit_limit else directory.kernel.functions("iling", matching=_TAKES_A_FIELD):
        for target, value in scope.body.assignments():
            if (
                value.bare.kind != "member"
                or not (narrow := scope.number_type(target))
                or narrow.bits > 32
                or narrow.real
            ):
                continue
            wide = scope.number_type(value.bare)
            if wide and wide.bits == 64 and (size := sizes.of(scope, value)) and size.dims >= WHOLE:
                message = tr(
                    "`{}` has 64 bits and grows with a whole tensor, but `{}` has {}",
                    brief(scope, value.bare),
                    target.path,
                    narrow.bits,
                )
                yield Report(
                    scope.span(value),
                    message,
                    [
                        *source_of(size),
                        *(Related(v.name.span, tr("it is declared here")) for v in scope.variables(target)),
                    ],
                )
