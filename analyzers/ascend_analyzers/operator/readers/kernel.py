"""The `__global__` functions of a kernel file."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ascend_analyzers.core.findings import Finding
from ascend_analyzers.core.limits import LimitExceeded
from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Source, Span
from ascend_analyzers.cpp.preprocess import Preprocessor
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.readers.ctext import in_macro_definition, included_names, live_code, split_arguments
from ascend_analyzers.operator.readers.faults import open_companion, syntax_error

_ENTRY = re.compile(rb"__global__\b[^;{}\"]{0,200}?\bvoid\s+(?:__\w+__\s+)*(\w+)\s*\(")
_PARAMETER = re.compile(rb"[\w:*&\s]*[\w*&][\s*&]+(\w+)")
_DTYPE_MACRO = re.compile(rb"\b(?:ORIG_DTYPE|DTYPE|FORMAT)_(\w+)")


class KernelEntry(NamedTuple):
    name: Name
    # None if conditionals or macros that we cannot see decide them.
    parameters: tuple[Name, ...] | None
    parameter_list: Span


class KernelFile(NamedTuple):
    entries: tuple[KernelEntry, ...] = ()
    # Whether a macro or an included file may define more.
    may_have_more: bool = True
    # `DTYPE_X` and its relatives, named by the tensor's part.
    tensor_macros: tuple[Name, ...] = ()
    faults: tuple[Finding, ...] = ()


@cached(keep=32)
def read_kernel(project: Project, path: str) -> KernelFile:
    source = open_companion(project, path)
    if isinstance(source, Finding):
        return KernelFile(faults=(source,))
    text = live_code(source.data)
    entries = []
    for match in _ENTRY.finditer(text):
        if in_macro_definition(text, match.start()):
            continue
        opening = match.end() - 1
        ranges = split_arguments(text, opening)
        if ranges is None:
            is_conditional = b"#" in text[opening:].partition(b"{")[0]
            fault = syntax_error(Span(path, opening, opening + 1), "`(` is never closed")
            return KernelFile(faults=() if is_conditional else (fault,))
        name = Name(match[1].decode(), Span(path, *match.span(1)))
        parameters = _parameters(text, path, ranges)
        if parameters is None and b"#" not in text[opening : ranges[-1][1]]:
            parameters = _expanded_parameters(project, source, name.text)
        closing = text.index(b")", ranges[-1][1] if ranges else opening) if b")" in text[opening:] else opening
        entries.append(KernelEntry(name, parameters, Span(path, opening, closing + 1)))
    macros = tuple(Name(match[1].decode(), Span(path, *match.span())) for match in _DTYPE_MACRO.finditer(text))
    return KernelFile(tuple(entries), text.count(b"__global__") > len(entries), macros)


def includes_entries(project: Project, path: str) -> bool:
    """Whether a file that the kernel file includes has an entry, or a macro for one."""
    pending, seen = [path], {path}
    while pending and len(seen) <= project.settings.limits.include_depth:
        source = project.try_read(including := pending.pop())
        text = live_code(source.data) if source else b""
        if including != path and b"__global__" in text:
            return True
        found = {os.path.normpath(os.path.join(os.path.dirname(including), name)) for name in included_names(text)}
        pending += sorted(found - seen)
        seen |= found
    return False


def _parameters(text: bytes, path: str, ranges: list[tuple[int, int]]) -> tuple[Name, ...] | None:
    matches = [_PARAMETER.fullmatch(text, start, end) for start, end in ranges]
    names = tuple(Name(match[1].decode(), Span(path, *match.span(1))) for match in matches if match)
    return names if len(names) == len(ranges) else None


def _expanded_parameters(project: Project, source: Source, name: str) -> tuple[Name, ...] | None:
    """Preprocessing reads every header, so it is kept for the few entries whose parameters are a macro."""
    try:
        unit = Preprocessor(project, {}, lambda header: ()).run(source)
    except LimitExceeded:
        return None
    for match in _ENTRY.finditer(unit.text):
        ranges = split_arguments(unit.text, match.end() - 1) if match[1].decode() == name else None
        if names := ranges and _parameters(unit.text, "", ranges):
            return tuple(Name(text, unit.locate(span.start, span.end)) for text, span in names)
    return None
