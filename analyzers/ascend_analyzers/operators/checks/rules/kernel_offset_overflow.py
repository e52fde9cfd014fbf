from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import ACROSS, Directory, at, brief, rewrite, source_of
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.sizes import WHOLE, Sizes, can_widen
from ascend_analyzers.operators.whole.edits import fix_of

_GLOBAL_ACCESS = re.compile(rb"\[(?<=\w\[)[^\]]*[a-zA-Z]")


@ACROSS.rule("kernel-offset-overflow", Severity.INFO)
def kernel_offset_overflow(directory: Directory) -> Iterator[Report]:
    """An offset into global memory is a product in 32 bits.

    It wraps for a tensor of a few gigabytes. It is a warning if the factors are followed back to three or more dims of
    an input that no check bounds. It is info if they are followed back to fewer dims, or if a 64-bit product is
    stored in 32 bits. Any other product of three or more factors is a hint, as many stay inside one core's share.
    Nothing is said if tiling compares anything with a 32-bit limit.

    A factor of the size of an on-chip buffer does not count as a dim, and nor does a window such as `kernelSize`.

    Bad:

        // op_host/foo_tiling.cpp
        void Tile(const gert::Shape& x, Plan& plan) {
            plan.set_rows(x.GetDim(0));
            plan.set_height(x.GetDim(1));
            plan.set_width(x.GetDim(2));
        }
        // op_kernel/foo.h
        struct Plan { uint32_t rows, height, width; };
        void Copy(const Plan& tiling, LocalTensor<half> tile, GlobalTensor<half> x) {
            DataCopy(tile, x[tiling.rows * tiling.height * tiling.width], 64);
        }

    Good:

        // op_host/foo_tiling.cpp
        void Tile(const gert::Shape& x, Plan& plan) {
            plan.set_rows(x.GetDim(0));
            plan.set_height(x.GetDim(1));
            plan.set_width(x.GetDim(2));
        }
        // op_kernel/foo.h
        struct Plan { uint32_t rows, height, width; };
        void Copy(const Plan& tiling, LocalTensor<half> tile, GlobalTensor<half> x) {
            DataCopy(tile, x[uint64_t(tiling.rows) * tiling.height * tiling.width], 64);
        }
    """
    code, sizes = directory.kernel, directory.sizes
    seen: set[Node | str] = set()
    accessing = (f for f in code.defined if f.has("SetGlobalBuffer", "etValue") or f.has_match(_GLOBAL_ACCESS))
    for scope in () if sizes.has_32_bit_limit else code.scopes(accessing):
        for offset in _offsets(scope):
            for inner, product, holder in _products(code, scope, offset, None, seen):
                yield from _judge(
                    sizes, inner, product, holder, at(scope, offset, tr("it is an offset into global memory here"))
                )


def _offsets(scope: Scope) -> Iterator[Node]:
    body = scope.body
    for node in body.all("index"):
        if re.search(r"GlobalTensor.*>&?$", scope.type_of(node.parts[0])):
            yield node.parts[1]
    for call in (
        call for call in body.calls("SetGlobalBuffer", "GetValue", "SetValue") if call.arguments and call.receiver
    ):
        if call.text == "SetGlobalBuffer" or "GlobalTensor" in scope.type_of(call.receiver or call):
            yield call.arguments[0]


def _products(
    code: Code, scope: Scope, node: Node, holder: Node | None, seen: set[Node | str], depth: int = 5
) -> Iterator[tuple[Scope, Node, Node | None]]:
    """Each with the variable that takes it, if one does."""
    for term in (term.bare for term in node.bare.operands("+", "-")):
        if term.is_binary("*"):
            yield scope, term, holder
        for part in term.operands("*"):
            variable = part.bare.declared or (f"{scope.owner.owner}.{part.bare.path}" if part.bare.path else None)
            if part is not term and part.bare.is_binary("+", "-"):
                yield from _products(code, scope, part, None, seen, depth)
            elif variable and depth and variable not in seen:
                seen.add(variable)
                for inner, write in _writes(code, scope, part.bare):
                    yield from _products(
                        code,
                        inner,
                        write.parts[-1],
                        write if write.kind == "declare" else write.parts[0],
                        seen,
                        depth - 1,
                    )


def _writes(code: Code, scope: Scope, name: Node) -> list[tuple[Scope, Node]]:
    if local := name.declared:
        return [
            (scope, node) for node in (local, *scope.writes(local)) if node.parts and node.kind in ("declare", "assign")
        ]
    owners = {owner.name.text for owner in scope.classes}
    return (
        [(s, node) for s, node in code.writes(name.text) if node.kind == "assign" and s.owner.owner in owners]
        if "." not in name.path
        else []
    )


def _bits(scope: Scope, node: Node | None) -> int:
    kind = scope.number_type(node) if node else None
    return kind.bits if kind and not kind.real else 0


def _judge(sizes: Sizes, scope: Scope, product: Node, holder: Node | None, use: Related) -> Iterator[Report]:
    held = _bits(scope, holder)
    narrow = product
    # In `a * b * c`, a 64-bit `c` comes too late for `a * b`.
    while narrow.is_binary("*") and _bits(scope, narrow) == 64 and held != 32:
        narrow = narrow.parts[0]
    factors = [factor for factor in narrow.operands("*") if scope.evaluate(factor) is None and factor.kind != "sizeof"]
    bits = _bits(scope, narrow)
    if len(factors) < 2 or not bits or (bits == 64 and held != 32):
        return
    known = [size for factor in factors if (size := sizes.of(scope, factor))]
    dims, text = sum(size.dims for size in known), brief(scope, narrow)
    is_bounded = len(known) == len(factors) and not dims
    if is_bounded or not (
        len(factors) > 2 or dims > 1 or {bits, held} == {32, 64} or (dims and any(map(_is_task, factors)))
    ):
        return
    related = [use, *source_of(next((size for size in known if size.dims), None))]
    if bits == 64 and holder:
        message, fixes = tr("`{}` has 64 bits, but is stored in `{}`, which has 32", text, holder.path), list[Fix]()
    else:
        message = tr("`{}` is multiplied in 32 bits, and can wrap before it is used as an offset", text)
        first = narrow.operands("*")[0]
        fixes = rewrite(scope, first, f"static_cast<int64_t>({scope.text(first)})") if held != 32 else []
    if holder and held == 32 and can_widen(scope, holder):
        first = narrow.operands("*")[0]
        cast = [Edit(scope.span(first), f"static_cast<int64_t>({scope.text(first)})")] if bits == 32 else []
        fixes = fix_of(tr("Compute it in 64 bits"), [Edit(scope.type_span(holder), "int64_t"), *cast])
    if not dims and bits != 64 and len(factors) == 2:
        return
    # One task's share may fit on the chip, but not that of all tasks.
    small = [factor for factor in factors if sizes.fits_on_chip(scope, factor) and not _is_task(factors[0])]
    is_large = dims - sum(size.dims for factor in small if (size := sizes.of(scope, factor))) >= WHOLE
    severity = Severity.WARNING if is_large else None if dims or bits == 64 else Severity.HINT
    yield Report(scope.span(narrow), message, related, fixes, severity)


def _is_task(factor: Node) -> bool:
    """An index that runs over all the work, and not over one core's."""
    return re.search(r"(?i)task|batch|block_?idx", factor.bare.text) is not None
