"""C++ arithmetic on LP64: literals, conversions and operators."""

from __future__ import annotations

import math
import operator
import re
import struct
from collections.abc import Callable
from typing import Any

from ascend_analyzers.cpp.types import BOOL, DOUBLE, FLOAT, INT, LONG, UINT, ULONG, NumberType

Plain = int | float
Typed = tuple[Plain, NumberType]

_INTEGER = re.compile(r"([-+]?)(0x[0-9a-f]{1,32}|0b[01]{1,128}|0[0-7]{0,44}|[1-9]\d{0,39})([ulz]*)")
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE: dict[str, Callable[[Any, Any], Any]] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
ALTERNATIVE_TOKENS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "not_eq": "!=",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
    "and_eq": "&=",
    "or_eq": "|=",
    "xor_eq": "^=",
}


def parse_literal(text: str, *, widest: bool = False) -> Typed | None:
    """tree-sitter counts a leading sign as part of the literal."""
    text = text.replace("'", "").lower()
    if integer := _INTEGER.fullmatch(text):
        sign, digits, suffix = integer.groups()
        value = int(digits, 8) if digits.isdigit() and digits[0] == "0" else int(digits, 0)
        if "u" in suffix:
            candidates = [UINT, ULONG]
        else:
            candidates = [INT, UINT, LONG, ULONG] if digits[0] == "0" else [INT, LONG, ULONG]
        wide = widest or bool(suffix.strip("u"))
        kind = next((t for t in candidates if value <= t.maximum and (t.bits == 64 or not wide)), None)
        return (_wrap(-value if sign == "-" else value, kind), kind) if kind else None
    kind = FLOAT if text.endswith("f") else DOUBLE
    digits = text[:-1] if text.endswith(("f", "l")) else text
    try:
        real = float.fromhex(digits) if "x" in digits else float(digits)
    except (ValueError, OverflowError):
        return None
    return (_round_to_float(real) if kind is FLOAT else real), kind


def convert(value: Plain, kind: NumberType) -> Plain | None:
    """None where C++ leaves the result undefined."""
    if kind is BOOL:
        return int(bool(value))
    if kind.real:
        return _round_to_float(value) if kind is FLOAT else float(value)
    if isinstance(value, float):
        return int(value) if math.isfinite(value) and kind.minimum <= int(value) <= kind.maximum else None
    return _wrap(value, kind)


def unary(symbol: str, operand: Typed) -> Typed | None:
    value, kind = operand[0], _promoted(operand[1])
    if symbol == "!":
        return int(not value), BOOL
    if symbol == "~":
        return None if isinstance(value, float) else (_wrap(~value, kind), kind)
    result = convert(-value if symbol == "-" else value, kind)
    return None if result is None else (result, kind)


def binary(symbol: str, left: Typed, right: Typed) -> Typed | None:
    if symbol in ("<<", ">>"):
        value, count, kind = left[0], right[0], _promoted(left[1])
        if isinstance(value, float) or isinstance(count, float) or not 0 <= count < kind.bits:
            return None
        return _wrap(value << count if symbol == "<<" else value >> count, kind), kind
    kind = common_type(left[1], right[1])
    first, second = convert(left[0], kind), convert(right[0], kind)
    if first is None or second is None:
        return None
    if symbol in COMPARISONS:
        return int(COMPARISONS[symbol](first, second)), BOOL
    result = _calculate(symbol, first, second)
    result = None if result is None else convert(result, kind)
    return None if result is None else (result, kind)


def common_type(left: NumberType, right: NumberType) -> NumberType:
    return max(_promoted(left), _promoted(right), key=lambda kind: (kind.real, kind.bits, not kind.signed))


def _calculate(symbol: str, first: Plain, second: Plain) -> Any:
    if symbol in _ARITHMETIC:
        return _ARITHMETIC[symbol](first, second)
    if isinstance(first, float) or isinstance(second, float):
        if symbol != "/":
            return None
        return first / second if second else first * math.copysign(math.inf, second)
    if symbol in _BITWISE:
        return _BITWISE[symbol](first, second)
    if symbol not in ("/", "%") or second == 0:
        return None
    quotient = abs(first) // abs(second) * (1 if (first < 0) == (second < 0) else -1)
    return quotient if symbol == "/" else first - quotient * second


def _promoted(kind: NumberType) -> NumberType:
    return INT if kind.bits < 32 else kind


def _wrap(value: int, kind: NumberType) -> int:
    return (value - kind.minimum) % (1 << kind.bits) + kind.minimum


def _round_to_float(value: Plain) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def shortest_float(value: float) -> float:
    """The shortest decimal that reads back as the same 32-bit float."""
    value = _round_to_float(value)
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((candidate for candidate in candidates if _round_to_float(candidate) == value), value)
