from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.checks.sets import KERNEL, at, brief, rewrite
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.pipes import clashes_in


@KERNEL.rule("kernel-queue-pairing", Severity.WARNING)
def kernel_queue_pairing(code: Code) -> Iterator[Report]:
    """A tensor goes back to another queue than it came from, or goes back twice.

    Only a debug build notices. The queue that it came from runs out of buffers, and `AllocTensor` then hangs.

    Bad:

        // op_kernel/foo.h
        void Foo::Compute() {
            auto tile = inQueue.DeQue<half>();
            Use(tile);
            outQueue.FreeTensor(tile);
        }

    Good:

        // op_kernel/foo.h
        void Foo::Compute() {
            auto tile = inQueue.DeQue<half>();
            Use(tile);
            inQueue.FreeTensor(tile);
        }
    """
    for earlier, later, tensor in clashes_in(code):
        name, queue = brief(later.scope, tensor), later.call.receiver
        if earlier.pipe == "from" and queue and (origin := earlier.call.receiver):
            message = tr(
                "`{}` came from `{}`, but goes to `{}` of `{}`", name, origin.path, later.call.text, queue.path
            )
            # Another `EnQue` would need another `DeQue`.
            is_plain = later.scope.owner is earlier.scope.owner and later.pipe == "FreeTensor"
            fixes = rewrite(later.scope, queue, origin.path) if is_plain else []
            yield Report(
                later.scope.span(later.call), message, [at(earlier.scope, earlier.call, tr("it is taken here"))], fixes
            )
        elif earlier.pipe == later.pipe:
            message = tr("`{}` goes to `{}` twice", name, later.call.text)
            yield Report(later.scope.span(later.call), message, [at(earlier.scope, earlier.call, tr("the first time"))])
