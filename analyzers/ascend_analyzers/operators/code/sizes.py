"""Value ranges: how large a number can get, from an input's dims, through tiling fields, into the kernel.

An answer means that some input which no check refuses gives such a value. Anything else is unknown.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.repository.inventory import Role

# A product of this many dims passes 2^31 in tensors that fit a device.
WHOLE = 3
_DEEPEST = 12
_ORDER = ("<", "<=", ">", ">=")
_LIMIT_32 = re.compile(r"INT(?:32)?_MAX|MAX_U?INT32|2147483647|4294967295|0x(?i:[7F]FFFFFFF)\b")
_TRAITS_32 = re.compile(rb"numeric_limits<u?int(?:32_t)?>::max")
_DIVISION = re.compile(r"(?i)(get)?(ceil|floor)_?(div\w*|a2b)?|div_?(ceil|up)|div")
_ROUNDING = re.compile(r"(?i)(ceil|floor)?_?align\w*|round_?up")
_WINDOW = re.compile(r"(?i)(kernel_?size|k[0-2dhw])_?")
_CORES = re.compile(r"GetCoreNum\w*|GetBlock(Idx|Num)")


class Size(NamedTuple):
    # How many of an input's dims it is a product of. With none it is small, as a constant or a core count is.
    dims: int
    # Where the first of them is read.
    origin: Span | None = None
    # Whether it is 0 for an empty input.
    may_be_zero: bool = False


_SMALL = Size(0)


class Sizes:
    def __init__(self, host: Code, kernel: Code | None = None) -> None:
        self._host, self._kernel = host, kernel
        self._known: dict[tuple[Role, Node | str], Size | None] = {}
        self._depth = 0

    @cached_property
    def has_32_bit_limit(self) -> bool:
        """Whether tiling compares anything with such a limit, and so may keep large inputs from 32-bit code."""
        return any(
            _LIMIT_32.search(" ".join(self._host.program.headers[path].words))
            or _TRAITS_32.search(self._host.program.headers[path].text)
            for path in self._host.paths
        )

    def fits_on_chip(self, scope: Scope, factor: Node) -> bool:
        """The window of a convolution or a pool does, and so does a factor of the size of a buffer."""
        name = factor.bare.text
        return bool(_WINDOW.fullmatch(name)) or (scope.owner.owner, name) in self._buffer_factors

    @cached_property
    def _buffer_factors(self) -> set[tuple[str, str]]:
        """The members, each with its class."""
        kernel, found = self._kernel or self._host, set[tuple[str, str]]()
        sizes = [(scope, call.arguments[-1]) for scope, call in kernel.calls("InitBuffer") if call.arguments]
        for scope, size in sizes:
            node, key = size.bare, (scope.owner.owner, size.bare.text)
            if node.is_binary("*", "+") or (node.kind == "call" and _ROUNDING.fullmatch(node.text)):
                sizes += [(scope, part) for part in (node.arguments[:1] if node.kind == "call" else node.parts)]
            elif node.kind in ("name", "member") and key not in found:
                found.add(key)
                writes = [(s, write) for s, write in kernel.writes(node.text) if s.owner.owner == key[0]]
                sizes += [(s, write.parts[-1]) for s, write in writes if len(writes) == 1]
        return found

    def of(self, scope: Scope, node: Node) -> Size | None:
        if self._depth >= _DEEPEST:
            return None
        self._depth += 1
        try:
            return self._of(scope, node.bare)
        finally:
            self._depth -= 1

    def _of(self, scope: Scope, node: Node) -> Size | None:
        if scope.evaluate(node) is not None or node.kind == "sizeof":
            return _SMALL
        if node.kind == "call":
            return self._of_call(scope, node)
        if node.kind == "binary" and len(node.parts) == 2:
            return self._combined(node.text, self.of(scope, node.parts[0]), scope, node.parts[1])
        if node.kind not in ("name", "member"):
            return None
        code = self._host if scope.program is self._host.program else self._kernel or self._host
        is_tiling_field = (
            code is self._kernel
            and node.kind == "member"
            and "til" in (node.parts[0].path + scope.type_of(node.parts[0])).lower()
        )
        return self._of_variable(self._host if is_tiling_field else code, scope, node.declared or node.text)

    def _of_call(self, scope: Scope, call: Node) -> Size | None:
        if call.receiver and call.text in ("GetDim", "GetShapeSize") and scope.program is self._host.program:
            return Size(1 if call.text == "GetDim" else WHOLE, scope.span(call), may_be_zero=True)
        if call.receiver and call.text.startswith("get_"):
            return self._of_variable(self._host, scope, call.text[4:])
        if len(call.arguments) == 2 and (_DIVISION.fullmatch(call.text) or _ROUNDING.fullmatch(call.text)):
            first = self.of(scope, call.arguments[0])
            return first if _ROUNDING.fullmatch(call.text) else self._combined("/", first, scope, call.arguments[1])
        return _SMALL if _CORES.fullmatch(call.text) else None

    def _combined(self, operator: str, left: Size | None, scope: Scope, right_node: Node) -> Size | None:
        right = self.of(scope, right_node) if left and operator in ("*", "/", "+", "-") else None
        if left is None or right is None or (operator in "/-" and right.dims):
            return None
        if operator == "*":
            return Size(left.dims + right.dims, left.origin or right.origin, left.may_be_zero or right.may_be_zero)
        larger = max(left, right, key=lambda size: size.dims)
        return larger._replace(may_be_zero=operator == "/" and left.may_be_zero)

    def _of_variable(self, code: Code, scope: Scope, variable: Node | str) -> Size | None:
        key = code.role, variable
        if key not in self._known:
            self._known[key] = None
            self._known[key] = self._work_out(code, scope, variable)
        return self._known[key]

    def _work_out(self, code: Code, scope: Scope, variable: Node | str) -> Size | None:
        """The largest of what it is given. If it is compared, a check or a clamp may bound it."""
        if isinstance(variable, str):
            writes = code.writes(variable)
            if not writes and re.search(r"(?i)core_?num|block_?dim|aiv_?num", variable):
                return _SMALL
            if not writes:
                return None
            uses = [
                (s, use)
                for s in code.scopes(code.naming(variable, _compared(variable)))
                for use in s.body.mentions.get(variable, ())
                if use.path
            ]
        elif variable.scope == "parameter":
            return None
        else:
            writes = [(scope, node) for node in (*([variable] if variable.parts else ()), *scope.writes(variable))]
            uses = [(scope, use) for use in scope.body.uses.get(variable, ())]
        tests = [(s, test) for s, use in uses if (test := s.body.taker(use)).is_binary(*_ORDER, "==", "!=")]
        tests = [(s, test) for s, test in tests if s.body.taker(test).kind != "loop"]
        with_zero = [test for s, test in tests if any(s.constant(part) in (0, 1) for part in test.parts)]
        given = [self._given(s, node) for s, node in writes]
        largest = max(filter(None, given), key=lambda size: size.dims, default=None)
        if (
            largest is None
            or None in given
            or (largest.dims and any(_may_bound(s, test) for s, test in tests if test not in with_zero))
        ):
            return None
        return largest._replace(may_be_zero=largest.may_be_zero and not with_zero)

    def _given(self, scope: Scope, write: Node) -> Size | None:
        if write.kind in ("declare", "call") or write.text == "=":
            return self.of(scope, write.parts[-1])
        factor = self.of(scope, write.parts[1]) if write.text == "*=" else None
        in_loop = any(outer.kind == "loop" for outer in scope.body.around(write))
        return factor._replace(dims=WHOLE) if factor and factor.dims and in_loop else None


def _may_bound(scope: Scope, test: Node) -> bool:
    """`n != 4` pins it, where that fails."""
    return test.text in _ORDER or (test.text == "!=" and any((scope.constant(part) or 0) > 1 for part in test.parts))


def _compared(name: str) -> re.Pattern[bytes]:
    word = name.encode()
    return re.compile(rb"%s\W{0,3}(?:[<>]|[=!]=)|(?: [<>]=?|[=!]=)[^;{&|]{0,60}?%s" % (word, word))


def can_widen(scope: Scope, local: Node) -> bool:
    """Not if it would be narrowed again, or its type matters: in braces, to a template or to a format string."""
    if local.kind != "declare" or "int32_t" not in local.type or not scope.is_written(local):
        return False
    for use in scope.body.uses.get(local, ()):
        taker = next((node for node in scope.body.around(use) if not node.is_binary(*"+-*/%")), use)
        target = taker.parts[0] if taker.kind == "assign" else taker
        kind = scope.number_type(target) if taker.kind in ("assign", "declare") and target is not use else None
        if (
            taker.kind == "list"
            or (taker.kind == "call" and len(taker.arguments) > 1)
            or (kind and kind.bits < 64 and not kind.real)
        ):
            return False
    return True
