"""Comments and tokens. Nothing here moves a byte, so offsets stay those of the file."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

RAW_STRING = rb'R"(?P<delimiter>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=delimiter)"|\Z)'
# An escaped quote starts no string, or one that is never closed would be searched again from each of them.
STRING = rb'"(?<!\\")[^"\\\n]*(?:\\(?:\r\n|(?s:.))[^"\\\n]*)*"'
# After a digit an apostrophe is a separator, as in 1'000.
CHARACTER = rb"'(?:(?<![0-9A-Fa-f]')|(?<=u8'))(?:[^'\\\n]|\\.){1,10}'"
LITERAL = b"|".join((RAW_STRING, STRING, CHARACTER))
IDENTIFIER = re.compile(rb"[A-Za-z_]\w*")
TOKEN = re.compile(
    rb"(?:u8|[uUL])?(?:%s)|[A-Za-z_\x80-\xff][\w\x80-\xff]*|\.?\d(?:[eEpP][+-]|'\w|[\w.])*"
    rb"|\.\.\.|<<=|>>=|<=>|->|::|##|\+\+|--|<<|>>|&&|\|\||[-+*/%%&|^<>=!]=|[^\s\\]" % LITERAL
)
MACRO_LIKE = re.compile(rb"_*[A-Z][A-Z0-9_]+|__\w+__")

_COMMENT = rb"//[^\n\\]*(?:\\(?:\r?\n)?[^\n\\]*)*|/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?"
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
_NOT_ASCII = rb"[\xc0-\xff][\x80-\xbf]*"
_TWINS = {"“": '  "', "”": '"', "‘": "  '", "’": "'", "。": ".", "、": ",", "【": "[", "】": "]", "−": "-", "–": "-"}

_NOT_IN_WORDS = bytes(c if c < 128 and (chr(c).isalnum() or chr(c) == "_") else 32 for c in range(256))
# Test CSVs hold lists too, where `'a','b'` has no character literal.
_BRACKET = re.compile(rb"""%s|%s|'(?<![\w']')[][(){},]'|[][(){},]""" % (RAW_STRING, STRING))


class Stray(NamedTuple):
    """A character that code cannot hold. Text from a web page has them, and Chinese input methods type them."""

    start: int
    character: str
    # What it looks like, padded to its length.
    twin: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.twin)


def blank_comments(data: bytes) -> bytes:
    """The text with spaces for each comment. As in a compiler, line ends inside a comment go too."""
    if b"\r" in data:
        data = _LONE_CARRIAGE_RETURN.sub(b"\n", data)
    return or_literal(_COMMENT, data).sub(lambda m: b" " * len(m[0]) if m[0].startswith(b"/") else m[0], data)


def or_literal(pattern: bytes, text: bytes) -> re.Pattern[bytes]:
    """Finds a pattern and the literals in a text. Raw strings are rare, and looking for them stops at every `R`."""
    return re.compile(b"|".join((pattern, LITERAL) if b'R"' in text else (pattern, STRING, CHARACTER)))


def strays(code: bytes) -> Iterator[Stray]:
    for match in () if code.isascii() else or_literal(_NOT_ASCII, code).finditer(code):
        character = match[0].decode(errors="replace")
        if match[0][0] >= 0xC0 and not f"a{character}".isidentifier():
            twin = _TWINS.get(character) or unicodedata.normalize("NFKC", character)
            yield Stray(match.start(), character, twin.encode("ascii", "ignore").ljust(len(match[0]))[: len(match[0])])


def plain_blanks(code: bytes) -> bytes:
    """For code that is only searched, where a wide or no-break space would hide what follows it."""
    return code if code.isascii() else code.replace("\u00a0".encode(), b"  ").replace("\u3000".encode(), b"   ")


def without_strays(code: bytes) -> bytes:
    """Code with each stray character replaced by what it looks like."""
    plain = bytearray(code)
    for stray in strays(code):
        plain[stray.start : stray.end] = stray.twin
    return bytes(plain)


def words_in(code: bytes) -> list[str]:
    """Names and numbers."""
    return code.translate(_NOT_IN_WORDS).decode().split()


def is_word(token: bytes) -> bool:
    return (token[:1].isalpha() or token[:1] == b"_") and token[-1:] not in b"\"'"


_DIRECTIVE = re.compile(rb"#[ \t]*(\w*)((?:[^\n\\]+|\\\r?\n|\\)*)")
HEADER_NAME = re.compile(rb'\s*(?:"([^"\n]+)"|<([^>\n]+)>)')
_LITERAL = re.compile(LITERAL)


def directives(text: bytes) -> Iterator[re.Match[bytes]]:
    literals = _LITERAL.finditer(text) if b'R"' in text else ()
    raw_string_bounds = [bound for m in literals if m[0][:1] + m[0][-1:] == b'R"' for bound in m.span()]
    position = 0
    while (sign := text.find(b"#", position)) >= 0:
        directive = _DIRECTIVE.match(text, sign)
        assert directive is not None
        position = directive.end()
        starts_line = not text[text.rfind(b"\n", 0, sign) + 1 : sign].strip()
        if starts_line and bisect_right(raw_string_bounds, sign) % 2 == 0:
            yield directive


_IN_ARGUMENTS = re.compile(rb"[(),]|%s" % LITERAL)


def bracketed(text: bytes, opening: int) -> tuple[list[tuple[int, int]], int] | None:
    """The items of the list whose bracket is at an offset, and where it closes. Comments must be blank."""
    items, start, depth = [], opening + 1, 0
    for token in _BRACKET.finditer(text, opening):
        mark = token[0]
        depth += (mark in b"([{") - (mark in b")]}")
        if not depth or (mark == b"," and depth == 1):
            item = text[start : token.start()]
            items += [(token.start() - len(item.lstrip()), start + len(item.rstrip()))] if item.strip() else []
            start = token.end()
        if not depth:
            return items, token.start()
    return None


def macro_arguments(text: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """The ranges between the commas, from after a `(` to its `)`. None at all if it is not closed."""
    ranges, depth = [], 0
    for mark in _IN_ARGUMENTS.finditer(text, start, end):
        if depth == 0 and mark[0] in (b",", b")"):
            ranges.append((start, mark.start()))
            start = mark.end()
        depth += (mark[0] == b"(") - (mark[0] == b")")
        if depth < 0:
            return ranges
    return []
