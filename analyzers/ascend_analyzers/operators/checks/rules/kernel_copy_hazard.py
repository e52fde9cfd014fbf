from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.checks.sets import KERNEL, at, brief
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.pipes import clashes_in


@KERNEL.rule("kernel-copy-hazard", Severity.WARNING)
def kernel_copy_hazard(code: Code) -> Iterator[Report]:
    """A tensor that was copied in is copied out again, and nothing makes the second copy wait for the first.

    The two run on different pipes. A `VECIN` queue makes only the vector pipe wait. Use a `TQueBind` from `VECIN` to
    `VECOUT`, or an `MTE2_MTE3` event.

    Bad:

        // op_kernel/foo.h
        void Pass(LocalTensor<half> tile, GlobalTensor<half> x, GlobalTensor<half> y) {
            DataCopy(tile, x, 64);
            DataCopy(y, tile, 64);
        }

    Good:

        // op_kernel/foo.h
        void Pass(LocalTensor<half> tile, GlobalTensor<half> x, GlobalTensor<half> y) {
            DataCopy(tile, x, 64);
            SetFlag<HardEvent::MTE2_MTE3>(0);
            WaitFlag<HardEvent::MTE2_MTE3>(0);
            DataCopy(y, tile, 64);
        }
    """
    for earlier, later, tensor in clashes_in(code):
        if (earlier.pipe, later.pipe) == ("MTE2", "MTE3"):
            call, name = later.call.text, brief(later.scope, tensor)
            if earlier.is_dequeued:
                message = tr(
                    "`{}` copies `{}` out of a `VECIN` queue, which makes only the vector pipe wait", call, name
                )
            else:
                message = tr("`{}` copies `{}` out with no `MTE2_MTE3` event since it was copied in", call, name)
            note = tr("it is taken here") if earlier.is_dequeued else tr("it is filled here")
            yield Report(later.scope.span(later.call), message, [at(earlier.scope, earlier.call, note)])
