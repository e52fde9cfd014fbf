"""C++ that is searched and not parsed. Bytes are only ever blanked, so offsets stay those of the file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ascend_analyzers.cpp.lexer import LITERAL, blank_comments

_CONDITIONAL = re.compile(rb"#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b([^\n]*)")
_TEST_ONLY = rb"(?=\w*(?:_TEST_|_UT_|CPU_DEBUG|_TEST\b|_UT\b))\w+"
_FALSE = re.compile(rb"if\s*\(?\s*(?:0|false|defined\s*\(?\s*%s\s*\)?)\s*\)?|ifdef\s+%s" % (_TEST_ONLY, _TEST_ONLY))
_TRUE = re.compile(rb"if\s*\(?\s*(?:1|true|!\s*defined\s*\(?\s*%s\s*\)?)\s*\)?|ifndef\s+%s" % (_TEST_ONLY, _TEST_ONLY))
_BRACKET = re.compile(rb"[(){}\[\],;]|" + LITERAL)
_LITERAL = re.compile(LITERAL)
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*"([^"\n]+)"')


def live_code(data: bytes) -> bytes:
    """The text without comments, `#if 0` and test-only code. Other branches all stay: each is built for some SoC."""
    text = blank_comments(data)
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
    kept = bytearray(text)
    for start, end in dead:
        kept[start:end] = b" " * (end - start)
    return bytes(kept)


def split_arguments(text: bytes, opening: int) -> list[tuple[int, int]] | None:
    """The ranges between the commas of the bracket at `opening`, trimmed. None if it is not closed."""
    ranges, start, depth = [], opening + 1, 0
    for mark in _BRACKET.finditer(text, opening + 1):
        token = mark[0]
        if token == b";":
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


def in_macro_definition(text: bytes, offset: int) -> bool:
    start = text.rfind(b"\n", 0, offset) + 1
    while text[max(0, start - 3) : start].rstrip(b"\r\n").endswith(b"\\"):
        start = text.rfind(b"\n", 0, start - 1) + 1
    return text[start:offset].lstrip().startswith(b"#")


def in_literal(text: bytes, offset: int) -> bool:
    """Log messages often quote the call that failed."""
    start = text.rfind(b"\n", 0, offset) + 1
    if text.find(b'"', start, offset) < 0:
        return False
    literals = (literal for literal in _LITERAL.finditer(text, start) if literal.end() > offset)
    return any(literal.start() < offset for literal in islice(literals, 1))


def is_defined_as_macro(text: bytes, name: str) -> bool:
    return re.search(rb"#[ \t]*define[ \t]+%s\b" % re.escape(name.encode()), text) is not None


def included_names(text: bytes) -> Iterator[str]:
    return (match[1].decode(errors="replace") for match in _INCLUDE.finditer(text))
