"""A preprocessed translation unit, and the way back from its text to where each piece was written."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct, field

from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.lexer import Stray


class Segment(Struct, gc=False):
    """A run of the unit's text. Runs with the same `context` were written side by side."""

    written: Span
    context: int
    verbatim: bool
    # The outermost macro call that produced the run.
    expansion: Span | None
    # The macro call or `#include` in the main file that brought the run in.
    anchor: Span | None


class Include(NamedTuple):
    name: str
    span: Span


class Skipped(NamedTuple):
    """Text that was left out only because a macro, which a build may define, is not defined."""

    macro: str
    span: Span
    text: bytes


class Unit(Struct):
    path: str
    text: bytes = b""
    starts: list[int] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    missing_includes: list[Include] = field(default_factory=list)
    # Conditional directives that are unbalanced, and so a certain error.
    faults: list[tuple[Span, str]] = field(default_factory=list)
    # Conditions that could not be evaluated, or that depend on the compiler.
    doubts: list[tuple[Span, str]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # They were read as what they look like.
    strays: list[tuple[Span, Stray]] = field(default_factory=list)

    def locate(self, start: int, end: int) -> Span:
        """Where a range was written or, if no single place holds it, the macro call that put it together."""
        first = last = bisect_right(self.starts, start) - 1
        head = self.segments[first]
        written, context, verbatim, expansion = head.written, head.context, head.verbatim, head.expansion
        shift = written.start - self.starts[first]
        if verbatim and end + shift <= written.end:
            # The hottest line of an evaluation, and `Span(...)` takes twice as long.
            return tuple.__new__(Span, (written.path, start + shift, end + shift))
        last = max(first, bisect_right(self.starts, end - 1) - 1)
        tail = self.segments[last]
        begin = min(start + shift, written.end) if verbatim else written.start
        finish = tail.written.end
        if tail.verbatim:
            finish = min(finish, tail.written.start + end - self.starts[last])
        if tail.context != context or finish < begin:
            path = expansion.path if expansion else written.path
            begin = expansion.start if expansion else begin
            finish = tail.expansion.end if tail.expansion else finish
            if (tail.expansion or tail.written).path != path:
                return self.segments[first].anchor or Span(path, begin, begin)
            return Span(path, begin, max(begin, finish))
        return Span(written.path, begin, finish)

    def place(self, start: int, end: int) -> Span:
        """Where the main file has a range. An end that a macro made is at that end of the macro's call."""
        first, last = self._segments_at(start, end)
        head, tail = self.segments[first], self.segments[last]
        begin = (
            head.written.start + start - self.starts[first] if _is_own(head) else (head.expansion or head.written).start
        )
        finish = tail.written.start + end - self.starts[last] if _is_own(tail) else (tail.expansion or tail.written).end
        return Span(self.path, begin, finish) if begin <= finish else head.expansion or Span(self.path, begin, begin)

    def is_written(self, start: int, end: int) -> bool:
        """Whether the main file has both ends of a range, side by side."""
        first, last = self._segments_at(start, end)
        head, tail = self.segments[first], self.segments[last]
        is_whole = all(_is_own(s) or s.expansion != head.expansion for s in self.segments[first : last + 1])
        return _is_own(head) and _is_own(tail) and head.expansion == tail.expansion and is_whole

    def _segments_at(self, start: int, end: int) -> tuple[int, int]:
        first = bisect_right(self.starts, start) - 1
        return first, bisect_right(self.starts, end - 1, first + 1) - 1

    def locate_nested(self, *ranges: tuple[int, int]) -> list[Span]:
        """`locate` for a range and for others inside it."""
        if mapping := self.contiguous(*ranges[0]):
            path, shift = mapping
            return [tuple.__new__(Span, (path, start + shift, end + shift)) for start, end in ranges]
        return [self.locate(start, end) for start, end in ranges]

    def contiguous(self, start: int, end: int) -> tuple[str, int] | None:
        """The file and the shift that map a range, if it is one unbroken copy of that file's text."""
        index = bisect_right(self.starts, start) - 1
        segment = self.segments[index]
        shift = segment.written.start - self.starts[index]
        return (segment.written.path, shift) if segment.verbatim and end + shift <= segment.written.end else None

    def in_main_file(self, start: int, end: int) -> Span | None:
        """Where the main file has a range, or the macro call there that produced it."""
        span = self.locate(start, end)
        if span.path == self.path:
            return span
        expansion = self.segments[bisect_right(self.starts, start) - 1].expansion
        return expansion if expansion and expansion.path == self.path else None

    def anchor(self, offset: int) -> Span | None:
        return self.segments[bisect_right(self.starts, offset) - 1].anchor


def _is_own(segment: Segment) -> bool:
    """Whether it is text of the file, perhaps as a macro's argument, and not of a macro's body."""
    return segment.verbatim and (segment.expansion is None or segment.expansion.contains(segment.written))
