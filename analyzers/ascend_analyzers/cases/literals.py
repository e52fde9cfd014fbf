"""TTK's cells are Python expressions. They are parsed here, and never evaluated."""

from __future__ import annotations

import ast
import enum
import re
import warnings
from functools import lru_cache


class NoValue(enum.Enum):
    # A valid expression that is not a literal.
    UNKNOWN = enum.auto()
    INVALID = enum.auto()


_DIGITS = re.compile(r"""(?<![\w'"])[1-9]\d*|(?<=\.)\d+""")
_ONES = str.maketrans("23456789", "11111111")
_NUMBER = re.compile(r"1[01]+")
_MORE_DIMS = re.compile(r"1, ?1(?:, ?1)+")


@lru_cache(maxsize=4096)
def outline(text: str) -> object:
    """A cell's value with other numbers of the same sign. Few cells differ in more, so few need parsing."""
    if "'" in text or '"' in text:
        return literal(_DIGITS.sub("1", text))
    return literal(_MORE_DIMS.sub("1,1", _NUMBER.sub("1", text.translate(_ONES))))


@lru_cache(maxsize=4096)
def literal(text: str) -> object:
    """Lists become tuples. Parts that are not literals are `UNKNOWN`."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _value(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError):
        return NoValue.INVALID
    except (RecursionError, MemoryError):
        return NoValue.UNKNOWN


def _value(node: ast.expr | None) -> object:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Tuple | ast.List) and not any(isinstance(item, ast.Starred) for item in node.elts):
        return tuple(map(_value, node.elts))
    if isinstance(node, ast.Dict):
        keys = [key.value for key in node.keys if isinstance(key, ast.Constant)]
        if len(keys) == len(node.keys):
            return dict(zip(keys, map(_value, node.values), strict=True))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        operand = _value(node.operand)
        return -operand if isinstance(operand, int | float) else NoValue.UNKNOWN
    return NoValue.UNKNOWN
