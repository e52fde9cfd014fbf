"""Edits to a definition's text. Each checks that the text is what the model says, and gives up if it is not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ascend_analyzers.core.findings import Edit, Fix
from ascend_analyzers.core.project import Project
from ascend_analyzers.core.source import Source, Span
from ascend_analyzers.cpp.lexer import blank_comments
from ascend_analyzers.opdef.model import Column, Definitions, Name, Site

Edits = Sequence[Edit] | None

_ELEMENT = re.compile(rb"[\w:]+")
_PLAIN_LIST = re.compile(rb"\{\s*(?:[\w:]+\s*,\s*)*(?:[\w:]+\s*)?\}")
_BARE_RECEIVER = re.compile(rb"\s*(?:this\s*->\s*)?\w+\s*(?:\(\s*\))?\s*;\s*")
_LINE_WIDTH = 120


class Editor:
    def __init__(self, project: Project, definitions: Definitions) -> None:
        self._project = project
        self._definitions = definitions
        self._sources: dict[str, Source] = {}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = self._project.try_read(path) or Source(path, b"")
        return self._sources[path]

    def text(self, span: Span) -> str:
        return self.source(span.path).text(span.start, span.end)

    def code(self, span: Span) -> bytes:
        return blank_comments(self.source(span.path).data[span.start : span.end])

    def fix(self, title: str, edits: Edits, *, safe: bool = False) -> list[Fix]:
        """No fix if there are no edits; never a safe one in text that other code shares."""
        if not edits:
            return []
        shared = any(self._definitions.is_shared(edit.span) for edit in edits)
        return [Fix(title, tuple(edits), safe and not shared)]

    def renames(self, name: Name, candidates: Iterable[str], *, safe: bool = False) -> list[Fix]:
        return [fix for new in candidates for fix in self.fix(f"Change to `{new}`", self.rename(name, new), safe=safe)]

    def rename(self, name: Name, new: str) -> Edits:
        """The name may be a string, an enumerator, or a bare word that a macro turns into a string."""
        written = self.text(name.span)
        if written == f'"{name.text}"':
            return [Edit(name.span, f'"{new}"')]
        return [Edit(name.span, new)] if written == name.text else None

    def is_written_out(self, site: Site) -> bool:
        """Whether the call stands in the text as a link of a chain, and is not put together by a macro."""
        link = re.compile(rb"(\.|->)\s*%s\s*\(.*\)" % site.method.encode(), re.S)
        return link.fullmatch(self.code(site.span)) is not None

    def remove_call(self, site: Site, statement: Span | None = None) -> Edits:
        if not self.is_written_out(site) or self.text(site.span).startswith("->"):
            return None
        if statement and statement.contains(site.span):
            before, after = statement._replace(end=site.span.start), statement._replace(start=site.span.end)
            if _BARE_RECEIVER.fullmatch(self.code(before) + self.code(after)):
                return [self.remove_lines(statement)]
        source = self.source(site.span.path)
        start = site.span.start
        while start and source.data[start - 1] in b" \t\r\n":
            start -= 1
        previous_line = source.text(source.line_starts[source.line_of(start)], start)
        if "//" in previous_line or previous_line.endswith("\\") or previous_line.lstrip().startswith("#"):
            # What follows the call must not move up into a comment or a directive.
            return [self.remove_lines(site.span)]
        return [Edit(site.span._replace(start=start), "")]

    def remove_lines(self, span: Span) -> Edit:
        """Remove a span, and its lines if nothing else is on them."""
        source = self.source(span.path)
        first, last = source.line_of(span.start), source.line_of(span.end)
        start = source.line_starts[first]
        end = source.line_starts[last + 1] if last + 1 < len(source.line_starts) else len(source.data)
        alone = not (source.data[start : span.start] + source.data[span.end : end]).strip()
        return Edit(Span(span.path, start, end) if alone else span, "")

    def insert_call(self, after: Site, call: str) -> Edits:
        """Add a link to a chain, on a line of its own if the next link has one."""
        if not re.search(rb"\b%s\s*\(.*\)$" % after.method.encode(), self.code(after.span), re.S):
            return None
        source = self.source(after.span.path)
        gap = re.compile(rb"(\r?\n[ \t]*)\.").match(source.data, after.span.end)
        return [Edit(after.span._replace(start=after.span.end), f"{gap[1].decode() if gap else ''}.{call}")]

    def replace_argument(self, site: Site, text: str) -> Edits:
        return [Edit(site.argument, text)] if self.is_written_out(site) and site.span.contains(site.argument) else None

    def insert_statements(self, statement: Span, lines: Sequence[str], *, after: bool = False) -> Edits:
        source = self.source(statement.path)
        if source.text(*source.line_span(source.line_of(statement.start))[1:]).endswith("\\"):
            return None
        separator = source.newline + source.indent_at(statement.start)
        if not after:
            return [Edit(statement._replace(end=statement.start), separator.join([*lines, ""]))]
        rest = source.line_span(source.line_of(statement.end))._replace(start=statement.end)
        end = statement.end if self.code(rest).strip() else rest.end
        return [Edit(Span(statement.path, end, end), separator.join(["", *lines]))]

    def elements(self, column: Column) -> list[Span] | None:
        """The span of each entry with its qualifiers, if the column is one plain braced list."""
        literal, entries = column.literal, column.entries
        if literal is None or not entries or not _PLAIN_LIST.fullmatch(code := self.code(literal)):
            return None
        spans = [
            Span(literal.path, literal.start + m.start(), literal.start + m.end()) for m in _ELEMENT.finditer(code)
        ]
        if len(spans) != len(entries):
            return None
        return spans if all(span.contains(entry.span) for span, entry in zip(spans, entries, strict=True)) else None

    def resize(self, column: Column, length: int) -> Edits:
        """Pad or trim a list whose entries are all the same."""
        spans = self.elements(column)
        if spans is None or len(set(column.names)) != 1 or length < 1 or self._has_fixed_size(spans[0]):
            return None
        if length < len(spans):
            return [Edit(spans[-1]._replace(start=spans[length - 1].end), "")]
        source, last = self.source(spans[0].path), spans[-1]
        entry, added = self.text(last), ""
        new_line = source.line_of(last.start) != source.line_of(spans[0].start)
        indent = source.indent_at(last.start) if new_line else " " * (source.position(spans[0].start)[1] - 1)
        in_macro = source.text(*source.line_span(source.line_of(last.end))[1:]).endswith("\\")
        width = source.position(last.end)[1]
        for _ in range(length - len(spans)):
            wraps = width + len(entry) + 4 > _LINE_WIDTH and not in_macro
            added += f",{source.newline}{indent}{entry}" if wraps else f", {entry}"
            width = (len(indent) if wraps else width + 2) + len(entry)
        return [Edit(last._replace(start=last.end), added)]

    def _has_fixed_size(self, first: Span) -> bool:
        before = self.source(first.path).data[max(0, first.start - 200) : first.start]
        return re.search(rb"(array\s*<[^;{]*>\s*\w*|\[[^\]\s]+\])\s*=?\s*\{+\s*$", before) is not None

    def remove_entries(self, column: Column, indices: Iterable[int]) -> Edits:
        """Remove entries other than the first."""
        spans = self.elements(column)
        if spans is None or self._has_fixed_size(spans[0]):
            return None
        return [Edit(spans[index]._replace(start=spans[index - 1].end), "") for index in indices]
