"""The C++ types that host code reads attributes as."""

from __future__ import annotations

import re

from ascend_analyzers.core.findings import Edit
from ascend_analyzers.core.source import Span
from ascend_analyzers.opdef.model import Attribute
from ascend_analyzers.operator.host.code import Use

_READS: tuple[tuple[str, set[str]], ...] = (
    (r"GetListListInt|ContinuousVectorVector", {"ListListInt"}),
    (r"GetListInt|TypedContinuousVector ?< ?u?int\w* ?>", {"ListInt"}),
    (r"GetListFloat|TypedContinuousVector ?< ?float ?>", {"ListFloat"}),
    (r"TypedContinuousVector ?< ?bool ?>", {"ListBool"}),
    (r"ContinuousVector", {"ListInt", "ListFloat", "ListBool", "ListListInt"}),
    (r"GetInt|u?int(16|32|64)_t|int|unsigned( int)?|long( long)?|size_t|DataType", {"Int"}),
    (r"u?int8_t", {"Int", "Bool", "String"}),
    (r"GetFloat|float", {"Float"}),
    (r"GetBool|bool", {"Bool"}),
    (r"GetStr|char", {"String"}),
    (r"double|string", set()),
)
# What stands before a call whose pointer is assigned.
_TAKER = re.compile(
    rb"(?:(?<![\w:])(?P<type>(?!const\b)[\w:]+)\s*(?:const\s*)?\*\s*(?:const\s+)?"
    rb"|(?P<untyped>auto)[\s&]+(?:const\s+)?)?"
    rb"\b\w+\s*=\s*\w+(?:->\w+\(\))*\s*(?:->|\.)\s*(?:template\s+)?\Z"
)


def read_as_type(use: Use, wanted: str) -> list[Edit] | None:
    """A pointer that the call initialises changes with it. One that is declared elsewhere would no longer compile."""
    method = use.access.method
    call = Edit(method, f"GetAttrPointer<{wanted}>")
    taker = _TAKER.search(use.file.text, max(0, method.start - 200), method.start)
    if taker is None or taker["type"] == b"auto" or taker["untyped"]:
        return [call]
    return [Edit(Span(method.path, *taker.span("type")), wanted), call] if taker["type"] else None


def fits(read_as: str, attribute: Attribute) -> bool:
    """A type that we do not know, such as a template parameter, is given the benefit of the doubt."""
    bare = re.sub(r"\b(const|gert::|std::|ge::) ?", "", read_as).strip()
    return next((attribute.type in types for pattern, types in _READS if re.fullmatch(pattern, bare)), True)
