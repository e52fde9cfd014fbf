"""Adding to and removing from a comma-separated list, in its own layout. A comment stays with its item."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.cpp.lexer import blank_comments

_LINE_WIDTH = 120
_COMMENT_AFTER = re.compile(rb"[ \t]*/\*(?:(?!\*/)[^\r\n])*\*/")
_CODE = re.compile(rb"\S")


class Items:
    def __init__(self, source: Source, spans: Sequence[Span], *, in_macro: bool = False) -> None:
        self._source = source
        # A line can hold thousands of items, and none of them may search all of it.
        self._line_span, self._first_on_line = cache(source.line_span), cache(self._first_code)
        ends = [0, *(span.end for span in spans)]
        self._spans = [self._with_comments(span, end) for span, end in zip(spans, ends, strict=False)]
        self._in_macro = in_macro
        self._newline = (" \\" if in_macro else "") + source.newline

    def insert_first(self, texts: Sequence[str]) -> list[Edit]:
        item = self._spans[0]
        separator = f",{self._newline}{self._indent(item)}" if self._has_one_per_line() else ", "
        return [self._edit(item.start, item.start, "".join(text + separator for text in texts))]

    def insert_after(self, index: int, texts: Sequence[str]) -> list[Edit]:
        source = self._source
        # Among equal entries any place will do, and the last leaves no short line behind.
        is_uniform = len({*texts, *(source.text(*span[1:]) for span in self._spans[index:])}) == 1
        if is_uniform and b"/" not in source.data[self._spans[index].end : self._rest_of_line(self._spans[-1]).end]:
            index = len(self._spans) - 1
        item = self._spans[index]
        line_break, rest = self._newline + self._indent(item), self._rest_of_line(item)
        if self._has_one_per_line():
            added = ",".join(line_break + text for text in texts)
            if self._in_macro or self._code(rest).strip() not in (b"", b","):
                return [self._edit(item.end, item.end, f",{added}")]
            if b"," in self._code(rest):
                return [self._edit(rest.end, rest.end, f"{added},")]
            return [self._edit(item.end, rest.end, f",{source.text(rest.start, rest.end)}{added}")]
        is_tight = any(source.data[a.end : b.start] == b"," for a, b in pairwise(self._spans[:2]))
        separator = "," if is_tight else ", "
        added = separator.join(texts)
        width, growth = source.position(rest.end)[1] - 1, len(separator + added)
        if not width <= _LINE_WIDTH < width + growth:
            return [self._edit(item.end, item.end, separator + added)]
        following = self._spans[index + 1 : index + 2]
        fits_here = source.position(item.end)[1] + growth <= _LINE_WIDTH
        if fits_here and following and self._same_line(item, following[0]):
            start = following[0].start
            return [
                self._edit(item.end, start, f"{separator}{added}{source.text(item.end, start).rstrip()}{line_break}")
            ]
        return [self._edit(item.end, item.end, f",{line_break}{added}")]

    def remove(self, indices: Collection[int]) -> list[Edit]:
        """At least one item must stay."""
        runs = (list(run) for gone, run in groupby(range(len(self._spans)), indices.__contains__) if gone)
        return [edit for run in runs for edit in self._remove_run(run[0], run[-1])]

    def _remove_run(self, first: int, last: int) -> Iterator[Edit]:
        source, spans = self._source, self._spans
        run = spans[first]._replace(end=spans[last].end)
        previous, following = spans[first - 1] if first else None, spans[last + 1] if last + 1 < len(spans) else None
        rest = self._rest_of_line(run)
        is_last_on_line = not (following and self._same_line(run, following))
        ends_line = is_last_on_line and not self._in_macro and self._code(rest).strip() in (b"", b",")
        if ends_line and self._starts_line(run):
            yield self._edit(self._line_start(run.start), source.line_starts[source.line_of(run.end) + 1])
            if b"," not in self._code(rest):
                yield self._comma_between(previous, run) if previous else self._comma_between(run, spans[last + 1])
        elif following and (not is_last_on_line or not previous):
            has_own_comment = ends_line and b"," in self._code(rest) and source.data[rest.end : following.start].strip()
            yield self._edit(run.start, rest.end if has_own_comment else following.start)
        else:
            assert previous
            if b"/" in source.data[previous.end : run.start]:
                yield from (self._comma_between(previous, run), Edit(run, ""))
            else:
                yield self._edit(previous.end, run.end)

    def _with_comments(self, item: Span, previous_end: int) -> Span:
        start = max(self._line_start(item.start), previous_end)
        before = self._source.data[start : item.start].rstrip(b" \t")
        opening = before.find(b"/*", before.rfind(b"*/", 0, -2) + 1, -2) if before.endswith(b"*/") else -1
        after = _COMMENT_AFTER.match(self._source.data, item.end)
        return Span(item.path, item.start if opening < 0 else start + opening, after.end() if after else item.end)

    def _comma_between(self, first: Span, second: Span) -> Edit:
        comma = first.end + self._code(Span(first.path, first.end, second.start)).index(b",")
        return self._edit(comma, comma + 1)

    def _has_one_per_line(self) -> bool:
        if len(self._spans) == 1:
            return self._starts_line(self._spans[0])
        return not any(self._same_line(a, b) for a, b in pairwise(self._spans))

    def _indent(self, item: Span) -> str:
        """That of the list's other lines, or else as far as its first item."""
        source = self._source
        model = next((span for span in (item, *self._spans) if self._starts_line(span)), self._spans[0])
        return source.indent_at(model.start).ljust(source.position(model.start)[1] - 1)

    def _same_line(self, first: Span, second: Span) -> bool:
        return self._source.line_of(first.end) == self._source.line_of(second.start)

    def _starts_line(self, span: Span) -> bool:
        return span.start <= self._first_on_line(self._line_start(span.start))

    def _first_code(self, offset: int) -> int:
        found = _CODE.search(self._source.data, offset)
        return found.start() if found else len(self._source.data)

    def _line_start(self, offset: int) -> int:
        return self._source.line_starts[self._source.line_of(offset)]

    def _rest_of_line(self, span: Span) -> Span:
        return self._line_span(self._source.line_of(span.end))._replace(start=span.end)

    def _code(self, span: Span) -> bytes:
        text = self._source.data[span.start : span.end]
        # A comment that goes on past the span must not be cut, so it counts as code.
        return blank_comments(text) + (b"/*" if text.count(b"/*") > text.count(b"*/") else b"")

    def _edit(self, start: int, end: int, text: str = "") -> Edit:
        return Edit(Span(self._source.path, start, end), text)
