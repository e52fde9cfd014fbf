"""Source text as UTF-8 bytes, whatever it was saved as, and spans in it."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

_LINE_END = re.compile(rb"\r\n?|\n")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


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

    @classmethod
    def from_text(cls, path: str, text: str) -> Source:
        return cls(path, text.encode("utf-8", "replace"))

    @classmethod
    def decode(cls, path: str, raw: bytes) -> Source:
        for mark, encoding in _BYTE_ORDER_MARKS:
            if raw.startswith(mark):
                return cls(path, _recode(raw[len(mark) :], encoding), encoding, has_bom=True)
        has_bom = raw.startswith(codecs.BOM_UTF8)
        raw = raw.removeprefix(codecs.BOM_UTF8)
        if b"\0" in raw:
            encoding = _unmarked_utf16(raw)
            return cls(path, _recode(raw, encoding), encoding)
        if raw.isascii() or _decodes(raw, "utf-8"):
            return cls(path, raw, "utf-8", has_bom)
        # GB18030 includes GBK. Latin-1 accepts anything, and loses nothing when written back.
        encoding = "gb18030" if _decodes(raw, "gb18030") else "latin-1"
        return cls(path, _recode(raw, encoding), encoding, has_bom)

    @cached_property
    def line_starts(self) -> list[int]:
        ends = list(accumulate(map(len, self.data.splitlines(keepends=True))))
        return [0, *(ends if self.data.endswith((b"\n", b"\r")) else ends[:-1])]

    @cached_property
    def newline(self) -> str:
        match = _LINE_END.search(self.data)
        return match.group().decode() if match else "\n"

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


def _decodes(raw: bytes, encoding: str) -> bool:
    try:
        raw.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _unmarked_utf16(raw: bytes) -> str:
    """Source code is mostly ASCII, so in UTF-16 most high bytes are zero."""
    quarter = len(raw) / 4
    if raw[1::2].count(0) > quarter:
        return "utf-16-le"
    if raw[0::2].count(0) > quarter:
        return "utf-16-be"
    raise NotText


def _recode(raw: bytes, encoding: str) -> bytes:
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise NotText from error
    if len(_CONTROL.findall(text, 0, 4096)) * 50 > min(len(text), 4096):
        raise NotText
    return text.encode("utf-8")
