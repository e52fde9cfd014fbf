from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.summary import Function
from ascend_analyzers.operators.checks.sets import KERNEL, at, brief, rewrite
from ascend_analyzers.operators.code.directory import Code

_COUNTED = re.compile(rb"UpdateMask[^();]*\([\s(]*(\w+)")
_LOWERED = re.compile(rb"\b(\w+)[\s)]*-(?![>-])")


@KERNEL.rule("kernel-api-contract", Severity.WARNING)
def kernel_api_contract(code: Code) -> Iterator[Report]:
    """A call of Ascend C does not do what the code around it expects.

    `UpdateMask` lowers its argument itself. `Select` with `VSEL_CMPMASK_SPR` uses the same mask bits for every 256
    bytes. `GetSize` of a `GlobalTensor` is 0 unless `SetGlobalBuffer` was given a size.

    Bad:

        // op_kernel/foo.h
        void Pick(LocalTensor<half> y, LocalTensor<uint8_t> mask, LocalTensor<half> a, LocalTensor<half> b, int count) {
            Select(y, mask, a, b, SELMODE::VSEL_CMPMASK_SPR, count);
        }

    Good:

        // op_kernel/foo.h
        void Pick(LocalTensor<half> y, LocalTensor<uint8_t> mask, LocalTensor<half> a, LocalTensor<half> b, int count) {
            Select(y, mask, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
        }
    """
    for scope, call in (
        (s, c)
        for s in code.scopes(filter(_lowers_count, code.having("UpdateMask")))
        for c in s.body.calls("UpdateMask")
    ):
        loop = next((outer for outer in scope.body.around(call) if outer.kind == "loop"), None)
        counter = call.arguments[0].declared if call.arguments else None
        for write in scope.writes(counter) if loop and counter and not loop.holds(counter) else ():
            lowers = write.text == "-=" or any(
                n.is_binary("-") and n.parts[0].declared is counter for n in write.walk()
            )
            if loop and loop.holds(write) and lowers:
                message = tr("`{}` is lowered here and by `UpdateMask`, so data is skipped", write.parts[0].text)
                yield Report(scope.span(write), message, [at(scope, call, tr("this lowers it too"))])
    for scope in code.functions("VSEL_CMPMASK_SPR"):
        for call in (call for call in scope.body.calls("Select") if len(call.arguments) == 6):
            mode, count = call.arguments[4:]
            if (
                mode.text == "VSEL_CMPMASK_SPR"
                and scope.constant(count) is None
                and not re.fullmatch(r"[A-Z_\d]+", count.text)
            ):
                message = tr(
                    "`VSEL_CMPMASK_SPR` reuses one mask for every 256 bytes, but the count is `{}`", brief(scope, count)
                )
                yield Report(
                    scope.span(mode),
                    message,
                    fixes=rewrite(scope, mode, scope.text(mode).replace(mode.text, "VSEL_TENSOR_TENSOR_MODE")),
                )
    for scope, call in code.calls("GetSize"):
        tensor = call.receiver
        if (
            tensor
            and not tensor.declared
            and tensor.kind == "name"
            and "GlobalTensor" in scope.type_of(tensor)
            and not code.writes(tensor.text)
        ):
            own = (
                (s, c)
                for s, c in code.calls("SetGlobalBuffer")
                if s.owner.owner == scope.owner.owner and s.file is scope.file
            )
            setters = [(s, c) for s, c in own if c.receiver and c.receiver.path == tensor.text]
            if setters and all(len(c.arguments) == 1 for _, c in setters):
                yield Report(
                    scope.span(call),
                    tr("`{}` is given no size, so `GetSize` is 0", tensor.text),
                    [at(*setters[0], tr("it is set up here"))],
                )


def _lowers_count(function: Function) -> bool:
    counts = set(function.matches(_COUNTED))
    return any(word in counts for word in function.matches(_LOWERED)) if counts else False
