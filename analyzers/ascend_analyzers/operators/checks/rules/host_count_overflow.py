from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import HOST, brief, rewrite, source_of
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.sizes import WHOLE, Sizes, can_widen
from ascend_analyzers.operators.whole.edits import fix_of


@HOST.rule("host-count-overflow", Severity.WARNING)
def host_count_overflow(code: Code) -> Iterator[Report]:
    """A tensor's number of elements is held or multiplied in 32 bits.

    It wraps for a tensor of a few gigabytes, which the device can hold. Nothing is said if tiling compares anything
    with a 32-bit limit, or bounds the dims.

    Bad:

        // op_host/foo_tiling.cpp
        void Count(const gert::Shape& shape, Plan& plan) {
            uint32_t total = shape.GetShapeSize();
            plan.set_total(total);
        }

    Good:

        // op_host/foo_tiling.cpp
        void Count(const gert::Shape& shape, Plan& plan) {
            int64_t total = shape.GetShapeSize();
            plan.set_total(total);
        }
    """
    sizes = Sizes(code)
    for scope in () if sizes.has_32_bit_limit else code.functions("GetShapeSize", "*=", " * "):
        for write in (*scope.body.all("declare"), *scope.body.all("assign")):
            if write.parts and write.scope != "parameter" and (write.kind == "declare" or write.text in ("=", "*=")):
                yield from _wraps(sizes, scope, write)


def _is_narrow(scope: Scope, node: Node) -> bool:
    kind = scope.number_type(node)
    return kind is not None and kind.bits == 32 and not kind.real


def _wraps(sizes: Sizes, scope: Scope, write: Node) -> Iterator[Report]:
    target, value = write if write.kind == "declare" else write.parts[0], write.parts[-1].bare
    is_running = write.text == "*=" and any(outer.kind == "loop" for outer in scope.body.around(write))
    is_product = len(value.operands("*")) >= WHOLE
    if not (is_running or is_product or value.is_call("GetShapeSize")) or not (
        _is_narrow(scope, target) or (is_product and _is_narrow(scope, value))
    ):
        return
    size, local = sizes.of(scope, value), target.declared or target
    uses = [scope.body.taker(use) for use in scope.body.uses.get(local, ())]
    is_only_compared = local.kind == "declare" and all(
        use.is_binary("==", "!=", "<", ">", "<=", ">=") or "LOG" in use.text for use in uses
    )
    # An input that lists lengths or axes has one element for each batch or dim.
    is_short = (
        re.search(r"(?i)seq_?(len|used)|axis|axes|perm|padding", scope.text(write) + scope.owner.name.text)
        and not is_running
    )
    if is_short or not size or size.dims < (1 if is_running else WHOLE) or is_only_compared:
        return
    name, related = target.path or brief(scope, target), [] if value.kind == "call" else source_of(size)
    if _is_narrow(scope, target):
        is_mendable = not is_product and can_widen(scope, local)
        fixes = fix_of(tr("Change to `int64_t`"), [Edit(scope.type_span(local), "int64_t")] if is_mendable else None)
        message = tr("`{}` has 32 bits, but takes a number of elements from `{}`", name, brief(scope, value))
        yield Report(scope.span(write), message, related, fixes, mistake=scope.owner.name.text)
    else:
        first = value.operands("*")[0]
        message = tr("`{}` is multiplied in 32 bits, and only then widened for `{}`", brief(scope, value), name)
        yield Report(
            scope.span(value),
            message,
            related,
            rewrite(scope, first, f"static_cast<int64_t>({scope.text(first)})"),
            mistake=scope.owner.name.text,
        )
