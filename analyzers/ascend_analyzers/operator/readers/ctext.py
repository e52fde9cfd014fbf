"""C++ that is searched and not parsed. Bytes are only ever blanked, so offsets stay those of the file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from ascend_analyzers.cpp.lexer import LITERAL, blank_comments, plain_blanks

_CONDITIONAL = re.compile(rb"#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b([^\n]*)")
_TEST_ONLY = rb"(?=\w*(?:_TEST_|_UT_|CPU_DEBUG|_TEST\b|_UT\b))\w+"
_FALSE = re.compile(rb"if\s*\(?\s*(?:0|false|defined\s*\(?\s*%s\s*\)?)\s*\)?|ifdef\s+%s" % (_TEST_ONLY, _TEST_ONLY))
_TRUE = re.compile(rb"if\s*\(?\s*(?:1|true|!\s*defined\s*\(?\s*%s\s*\)?)\s*\)?|ifndef\s+%s" % (_TEST_ONLY, _TEST_ONLY))
_BRACKET = re.compile(rb"[(){}\[\],;]|" + LITERAL)
_LITERAL = re.compile(LITERAL)
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*"([^"\n]+)"')
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)")
_DIRECTIVE_START = re.compile(rb"\s*#")
# Each call is searched from its own start, so a search must end early in text that is no real code.
_DEEPEST_BRACKET = 32
_MOST_CONTINUED_LINES = 100
_LONGEST_LINE = 32 * 1024


def live_code(data: bytes) -> bytes:
    """The text without comments, `#if 0` and test-only code. Other branches all stay: each is built for some SoC."""
    text = plain_blanks(blank_comments(data))
    dead: list[tuple[int, int]] = []
    # For each open conditional: whether its current branch is live, if that is known, and where the branch began.
    stack: list[tuple[bool | None, int]] = []
    for directive in _CONDITIONAL.finditer(text):
        name, (start, end) = directive[1], directive.span()
        if name.startswith(b"if"):
            spelt = b" ".join((name + directive[2]).split())
            live = False if _FALSE.fullmatch(spelt) else True if _TRUE.fullmatch(spelt) else None
            stack.append((live, start))
        elif stack:
            live, began = stack.pop()
            if name != b"endif":
                stack.append((None if live is None or (name == b"elif" and not live) else not live, start))
            start = began if live is False else start
        else:
            continue
        if live is not None:
            dead.append((start, end))
    if not dead:
        return text
    kept = bytearray(text)
    for start, end in dead:
        kept[start:end] = b" " * (end - start)
    return bytes(kept)


def split_arguments(text: bytes, opening: int) -> list[tuple[int, int]] | None:
    """The ranges between the commas of the bracket at `opening`, trimmed. None if it is not closed."""
    ranges, start, depth = [], opening + 1, 0
    for mark in _BRACKET.finditer(text, opening + 1):
        token = mark[0]
        if token == b";" or depth > _DEEPEST_BRACKET:
            return None
        if depth == 0 and token in (b",", b")", b"}", b"]"):
            piece = text[start : mark.start()]
            if piece.strip() or token == b",":
                first = mark.start() - len(piece.lstrip())
                ranges.append((first, first + len(piece.strip())))
            if token != b",":
                return ranges
            start = mark.end()
        else:
            depth += (token in (b"(", b"{", b"[")) - (token in (b")", b"}", b"]"))
    return None


def _line_start(text: bytes, offset: int) -> int:
    """An endless line is taken in pieces."""
    earliest = max(0, offset // _LONGEST_LINE - 1) * _LONGEST_LINE
    return max(earliest, text.rfind(b"\n", earliest, offset) + 1)


def in_macro_definition(text: bytes, offset: int) -> bool:
    start = _line_start(text, offset)
    for _ in range(_MOST_CONTINUED_LINES):
        if not text[max(0, start - 3) : start].rstrip(b"\r\n").endswith(b"\\"):
            return _DIRECTIVE_START.match(text, start, offset) is not None
        start = _line_start(text, start - 1)
    return True


def in_literal(text: bytes, offset: int) -> bool:
    """Log messages often quote the call that failed."""
    start = _line_start(text, offset)
    if text.find(b'"', start, offset) < 0:
        return False
    return bisect_right(_literal_bounds(text, start), offset) % 2 == 1


@lru_cache(maxsize=1)
def _literal_bounds(text: bytes, line_start: int) -> list[int]:
    """Where the inside of each literal of a line begins and ends."""
    line_end = text.find(b"\n", line_start) % (len(text) + 1)
    literals = takewhile(lambda literal: literal.start() < line_end, _LITERAL.finditer(text, line_start))
    return [bound for literal in literals for bound in (literal.start() + 1, literal.end())]


def is_defined_as_macro(text: bytes, name: str) -> bool:
    return name.encode() in _macro_names(text)


@lru_cache(maxsize=1)
def _macro_names(text: bytes) -> frozenset[bytes]:
    return frozenset(_DEFINE.findall(text))


def included_names(text: bytes) -> Iterator[str]:
    return (match[1].decode(errors="replace") for match in _INCLUDE.finditer(text))
