"""SoCs found by searching a definition's text: as the planners do it, faults included, and as it should be done."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.cpp.lexer import blank_comments
from ascend_analyzers.cpp.preprocess.headers import Header

ARCHITECTURES: Mapping[str, Sequence[str]] = {
    "DAV_1001": ["ascend910"],
    "DAV_2002": ["ascend310p"],
    "DAV_2201": ["ascend910b", "ascend910_93"],
    "DAV_3002": ["ascend310b"],
    "DAV_3003": ["kirinx90"],
    "DAV_3004": ["ascend031"],
    "DAV_3102": ["ascend610lite"],
    "DAV_3113": ["kirin9030"],
    "DAV_3505": ["ascend035"],
    "DAV_3510": ["ascend950", "ascend350"],
    "DAV_5102": ["mc62", "ascend630"],
    "DAV_5162": ["ascend5162"],
    "DAV_9201": ["ascend960dt"],
    "DAV_9202": ["ascend960pr"],
}
# Planners look for these anywhere in a tag, so that `910B` is also taken for `910`.
_TAG_PARTS = {
    "A2": "ascend910b",
    "910B": "ascend910b",
    "910_93": "ascend910_93",
    "910B_93": "ascend910_93",
    "A5": "ascend950",
    "950": "ascend950",
    "910B_95": "ascend950",
    "910_55": "ascend910_55",
    "350": "ascend350",
    "910": "ascend910",
}
_TAG_WORDS = _TAG_PARTS | {"910A": "ascend910", "ATLAS_A2": "ascend910b"}

_ON_ONE_LINE = re.compile(rb'AddConfig\("(\w+)"')
_LITERAL_CALL = re.compile(rb'\bAddConfig\s*\(\s*"(\w+)"\s*[,)]')
_HELPER = re.compile(rb'SetAscendConfig\([^,]{1,200},\s*"([^"]+)"(?:,\s*"([^"]+)")?\)')
_STATIC_MAP = re.compile(rb"static\s+const\s+std::map<std::string[^>]{0,200}>\s+\w+\s*=\s*\{([^}]+)")
_WORD = re.compile(rb'"(\w+)"')
_TAG = re.compile(rb"FOREACH_OPDEF\(([^,]{1,200}),|FOREACH_OPDEF_END_([^(]{1,200})\(")
_BY_ARCHITECTURE = re.compile(rb"\bAddConfigByArch\s*\([^,;]{0,200},\s*(?:\w+::)*([^,;)\s]+)")
_CONSTRUCTOR = re.compile(rb":\s*OpDef\s*\(\s*\w+\s*\)\s*\{")
_DIRECTIVE = re.compile(rb"#\s*(?:if|define)")
# What could skip or repeat a call: control flow, a lambda, or the start of another function.
_NOT_STRAIGHT = re.compile(rb"\?|\]\s*[({]|\)\s*(?:const\s*)?\{|\b(?:if|for|while|switch|return|goto)\b")
# What could add a config out of sight: handing the operator to a helper, or a macro.
_NOT_IN_SIGHT = re.compile(
    rb"this(?!\s*->)|AICore\(\)(?!\s*\.)|\b(?!OP_ADD\b)[A-Z][A-Z\d_]+\s*\(|;\s*[A-Z][A-Z\d_]+\s*[;}]"
)


def seen_by_planner(source: Source, architectures: Mapping[str, Sequence[str]] | None) -> dict[str, Span]:
    """Each word that a planner takes for a SoC, and where."""
    data = source.data
    words = [*_ON_ONE_LINE.finditer(data), *_HELPER.finditer(data)]
    words += [word for entry in _STATIC_MAP.finditer(data) for word in _WORD.finditer(data, *entry.span(1))]
    found = [(m[g].decode(), m.span(g)) for m in words for g in range(1, len(m.groups()) + 1) if m[g]]
    found += [(soc, span) for tag, span in _tags(data) for part, soc in _TAG_PARTS.items() if part in tag]
    if architectures:
        found += [(soc, span) for name, span in architectures_in(data) for soc in architectures.get(name, ())]
    return {soc: Span(source.path, *span) for soc, span in reversed(found)}


def architectures_in(data: bytes) -> list[tuple[str, tuple[int, int]]]:
    calls = _BY_ARCHITECTURE.finditer(blank_comments(data)) if b"AddConfigByArch" in data else ()
    return [(call[1].decode(), call.span(1)) for call in calls]


def plainly_registered(source: Source) -> frozenset[str] | None:
    """The SoCs of a definition that is so plain that evaluating it could find no others; None for any other."""
    code = blank_comments(source.data)
    constructor = _CONSTRUCTOR.search(code)
    if constructor is None or code.count(b"OP_ADD") != 1 or b"AICORE_CONFIG" in code or _DIRECTIVE.search(code):
        return None
    start = constructor.end()
    calls = list(_LITERAL_CALL.finditer(code, start))
    if not calls or len(calls) != code.count(b"AddConfig"):
        return None
    if _NOT_STRAIGHT.search(code, start, calls[-1].start()) or _NOT_IN_SIGHT.search(code, start):
        return None
    return frozenset(call[1].decode() for call in calls)


def written_in_live_code(source: Header) -> dict[str, Span]:
    """For a definition that cannot be evaluated in full: the registrations outside comments and dead branches."""
    code = bytes(source.conditionals.selection().text)
    found = [(call[1].decode(), call.span(1)) for call in _LITERAL_CALL.finditer(code)]
    for tag, span in _tags(code):
        words = tag.removesuffix("_ONLY").split("_AND_")
        found += [(_TAG_WORDS[word], span) for word in words if word in _TAG_WORDS]
    found += [(soc, span) for name, span in architectures_in(code) for soc in ARCHITECTURES.get(name, ())]
    return {soc: Span(source.path, *span) for soc, span in found}


def _tags(data: bytes) -> Iterator[tuple[str, tuple[int, int]]]:
    for match in _TAG.finditer(data):
        group = 1 if match[1] else 2
        yield match[group].decode().strip().upper(), match.span(group)
