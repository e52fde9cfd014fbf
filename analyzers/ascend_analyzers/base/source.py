"""Source text as UTF-8 bytes, whatever it was saved as, and spans in it."""

from __future__ import annotations

import codecs
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, count
from typing import NamedTuple

from ascend_analyzers.base.language import tr

_SERIALS = count()
_MARK = "\ufeff"
_LINE_END = re.compile(rb"\r\n?|\n")
# GB18030 includes GBK. Latin-1 accepts anything, and loses nothing when it is written back.
_ENCODINGS = ["utf-8", "gb18030", "latin-1"]


class Span(NamedTuple):
    """A half-open range of bytes in the UTF-8 text of a file."""

    path: str
    start: int
    end: int

    def touches(self, path: str, offset: int) -> bool:
        """Whether a cursor is on the span or at either end of it."""
        return self.start <= offset <= self.end and self.path == path

    def contains(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end and self.path == other.path


class NotText(ValueError):
    """The bytes are not text in any encoding we know."""


class Source:
    """The text of one file, with how it was encoded on disk."""

    def __init__(self, path: str, data: bytes, encoding: str = "utf-8", has_bom: bool = False) -> None:
        self.path = path
        self.data = data
        self.encoding = encoding
        self.has_bom = has_bom
        # Tells one text of a buffer from the next, on every thread alike.
        self.serial = next(_SERIALS)

    @classmethod
    def from_text(cls, path: str, text: str) -> Source:
        return cls(path, text.lstrip(_MARK).encode("utf-8", "replace"), has_bom=text.startswith(_MARK))

    @classmethod
    def decode(cls, path: str, raw: bytes) -> Source:
        from logging import getLogger

        from bs4.dammit import UnicodeDammit  # slow to import, and a cached check reads no text

        # It takes an empty text for a failure, and logs that.
        getLogger("bs4.dammit").disabled = True
        found = UnicodeDammit(raw, user_encodings=_ENCODINGS)
        if found.unicode_markup is None or "\0" in found.unicode_markup:
            raise NotText(tr("a binary file, or text that is not UTF-8, GBK, or UTF-16 with a byte-order mark"))
        encoding = codecs.lookup(found.original_encoding or "utf-8").name.replace("iso8859-1", "latin-1")
        # Encoding a dump again would take a tenth of the time to measure it.
        is_as_read = encoding == "utf-8" and not found.unicode_markup.startswith(_MARK)
        data = found.markup if is_as_read else found.unicode_markup.lstrip(_MARK).encode(errors="replace")
        return cls(path, data, encoding, len(found.markup) < len(raw))

    def encoded(self) -> bytes:
        """As it would be saved."""
        mark = _MARK.encode(self.encoding if self.encoding.startswith("utf") else "utf-8")
        return mark * self.has_bom + self.data.decode().encode(self.encoding)

    @cached_property
    def line_starts(self) -> Sequence[int]:
        ends = list(accumulate(map(len, self.data.splitlines(keepends=True))))
        return array("q", [0, *(ends if self.data.endswith((b"\n", b"\r")) else ends[:-1])])

    @cached_property
    def newline(self) -> str:
        """The commonest, since a pasted licence header often has another."""
        return next((end.decode() for end, _ in Counter(_LINE_END.findall(self.data)).most_common(1)), "\n")

    def text(self, start: int = 0, end: int | None = None) -> str:
        return self.data[start:end].decode("utf-8", "replace")

    def line_of(self, offset: int) -> int:
        """The zero-based line that holds an offset."""
        return bisect_right(self.line_starts, offset) - 1

    def line_span(self, line: int) -> Span:
        """A zero-based line, without its line end."""
        start = self.line_starts[line]
        match = _LINE_END.search(self.data, start)
        return Span(self.path, start, match.start() if match else len(self.data))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column in characters, both from 1."""
        line = self.line_of(offset)
        return line + 1, len(self.text(self.line_starts[line], offset)) + 1

    def indent_at(self, offset: int) -> str:
        line = self.line_span(self.line_of(offset))
        text = self.text(line.start, line.end)
        return text[: len(text) - len(text.lstrip(" \t"))]


class Name(NamedTuple):
    """A string or an enumerator."""

    text: str
    span: Span
