"""A file as comments and statements. Formatters move line ends, but not what a statement holds."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Source, Span
from ascend_analyzers.gate.languages import CPP, Language, language_of

_DIRECTIVE = rb"(?<![^\r\n])[ \t]*\#(?:\\\r?\n|[^\r\n])*"
_CPP_TOKEN = re.compile(_DIRECTIVE + rb"|[(){};]")
_LINE_TOKEN = re.compile(rb"\\\r?\n|\r\n?|[\n()\[\]{}]")
_CODE = re.compile(rb"\S")
_OPENS_BLOCK = re.compile(
    rb"(?:\A|[):]|\b(?:const|override|noexcept|else|do|try))\s*\Z|\b(?:class|struct|union|enum|namespace|extern)\b[^=]*\Z"
)
# `REG_OP(Foo)` and each `.INPUT(...)` after it have no semicolon to end them.
_MACRO_CALL = re.compile(rb"\s*(?:\.\s*)?[A-Z][A-Z_\d]+\s*\(")
_NEXT_MACRO_CALL = re.compile(rb"\s*(?:\.\s*[A-Z][A-Z_\d]+\s*\(|[A-Za-z_])")
_CONDITION = re.compile(rb"\#[ \t]*(?:(?P<guard>ifndef\s+(\w+)\s+\#[ \t]*define\s+\2\b)|if|(?P<end>endif))")
_BLANKS = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))


class Outline:
    def __init__(self, source: Source, language: Language | None) -> None:
        self.source = source
        self.language = language
        self.comments: list[Span] = []
        data = source.data
        # The text with blanks for comments, and a filler for strings. Offsets are kept.
        code = bytearray(b"   " + data[3:] if data.startswith(b"\xef\xbb\xbf") else data)
        for token in re.finditer(language.tokens, bytes(code), re.S | re.M) if language else ():
            if token["comment"]:
                self.comments.append(Span(source.path, *token.span()))
            code[token.start() : token.end()] = (
                token[0].translate(_BLANKS) if token["comment"] else b"_" * len(token[0])
            )
        self.code = bytes(code)

    def comment_at(self, offset: int) -> Span:
        return self.comments[bisect_right(self.comments, offset, key=lambda comment: comment.start) - 1]

    def next_code(self, offset: int) -> int | None:
        found = _CODE.search(self.code, offset)
        return found.start() if found else None

    def line_at(self, offset: int) -> Span:
        return self.source.line_span(self.source.line_of(offset))

    def statement_at(self, offset: int) -> Span:
        """Without the blanks and comments around it."""
        index = min(bisect_right(self._breaks, offset), len(self._breaks) - 1)
        start, end = self._breaks[index - 1], self._breaks[index]
        text = self.code[start:end]
        return Span(self.source.path, min(end - len(text.lstrip()), offset), max(start + len(text.rstrip()), offset))

    def text_of(self, span: Span) -> bytes:
        """Without comments or blanks."""
        parts, start = [], span.start
        for comment in self.comments[
            bisect_left(self.comments, span) : bisect_left(self.comments, (span.path, span.end))
        ]:
            parts.append(self.source.data[start : comment.start])
            start = comment.end
        return b"".join(b"".join([*parts, self.source.data[start : span.end]]).split())

    def is_conditional(self, span: Span) -> bool:
        """Whether `#if` may leave some of a span out."""
        opened: list[int | None] = []
        for directive in _CONDITION.finditer(self.code) if self.language is CPP else ():
            if not directive["end"]:
                opened.append(None if directive["guard"] else directive.start())
            elif opened and (start := opened.pop()) is not None and start < span.end and span.start < directive.end():
                return True
        return False

    @cached_property
    def _breaks(self) -> list[int]:
        return [0, *(self._cpp_breaks() if self.language is CPP else self._line_breaks()), len(self.code)]

    def _line_breaks(self) -> Iterator[int]:
        depth, joins = 0, self.language is not None and self.language.joins_brackets
        for token in _LINE_TOKEN.finditer(self.code):
            if token[0] in b"([{":
                depth += joins
            elif token[0] in b")]}":
                depth = max(0, depth - 1)
            elif not depth and token[0][:1] != b"\\":
                yield token.end()

    def _cpp_breaks(self) -> Iterator[int]:
        code, start, depth = self.code, 0, 0
        for token in _CPP_TOKEN.finditer(code):
            word = token[0]
            if word == b"(" or (word == b"{" and (depth or not _OPENS_BLOCK.search(code[start : token.start()]))):
                depth += 1
                continue
            if word in (b")", b"}") and depth:
                depth -= 1
                if depth or not (_MACRO_CALL.match(code, start) and _NEXT_MACRO_CALL.match(code, token.end())):
                    continue
            elif word == b";":
                depth = 0
            elif b"#" in word:
                yield token.start()
            start = token.end()
            yield start


@cached(keep=8)
def outline_of(project: Project, path: str) -> Outline:
    return Outline(project.try_read(path) or Source(path, b""), language_of(path))
