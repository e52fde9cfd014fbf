from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.checks.sets import ACROSS, Directory, brief, rewrite
from ascend_analyzers.operators.code.statuses import statements_of


@ACROSS.rule("kernel-idle-core-guard", Severity.INFO)
def kernel_idle_core_guard(directory: Directory) -> Iterator[Report]:
    """The test that sends idle cores away lets the first of them through.

    Cores count from 0. It does no harm if tiling launches exactly that many; it is a warning if `SetBlockDim` is given
    the platform's number of cores.

    Bad:

        // op_kernel/foo.h
        void Foo::Process() {
            if (GetBlockIdx() > tiling->usedCoreNum) { return; }
            Compute();
        }

    Good:

        // op_kernel/foo.h
        void Foo::Process() {
            if (GetBlockIdx() >= tiling->usedCoreNum) { return; }
            Compute();
        }
    """
    for scope in directory.kernel.functions(matching=re.compile(rb"lock_?[iI][dD][xX]\w*(?:\(\))?\s*>[^=]")):
        for test in scope.body.all("if"):
            condition, leaves = test.parts[0], [node.kind for node in statements_of(test.parts[-1])] == ["return"]
            if not leaves or not condition.is_binary(">"):
                continue
            index, count = (part.bare for part in condition.parts)
            # No core has the number of cores for its index.
            if scope.value(count).is_call("GetBlockNum"):
                continue
            if re.fullmatch(r"(?i)(get)?block_?idx_?", index.text) and re.search(
                r"(?i)core_?(num|count|cnt)|block_?(num|dim)", count.text
            ):
                message = tr(
                    "the core whose index equals `{}` is idle too, and gets past this test", brief(scope, count)
                )
                fixes = (
                    rewrite(scope, condition, re.sub(r"(?<!-)>", ">=", scope.text(condition), count=1))
                    if "<" not in scope.text(condition)
                    else []
                )
                is_sure = any(
                    s.value(c.arguments[0]).text.startswith("GetCoreNum")
                    for s, c in directory.host.calls("SetBlockDim")
                    if c.arguments
                )
                yield Report(
                    scope.span(condition), message, fixes=fixes, severity=Severity.WARNING if is_sure else None
                )
