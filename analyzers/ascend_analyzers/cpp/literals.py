"""The values of string and character literals."""

from __future__ import annotations

import re

_ESCAPE = re.compile(rb"\\(\r?\n|[0-7]{1,3}|x[0-9A-Fa-f]+|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)", re.S)
_SIMPLE = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"a": b"\a", b"b": b"\b", b"f": b"\f", b"v": b"\v"}


def literal_text(token: bytes) -> str:
    """The content of a quoted token, which may have a prefix such as `u8` or `R`."""
    return _content(token).decode("utf-8", "replace")


def character_code(token: bytes) -> int | None:
    """None unless the literal is one `char`."""
    content = _content(token)
    return int.from_bytes(content, "big", signed=True) if len(content) == 1 else None


def _content(token: bytes) -> bytes:
    quote = token.find(token[-1:])
    content = token[quote + 1 : -1]
    if token[:quote].endswith(b"R"):
        content = content[content.find(b"(") + 1 : content.rfind(b")")]
    elif b"\\" in content:
        content = _ESCAPE.sub(_unescape, content)
    return content


def _unescape(match: re.Match[bytes]) -> bytes:
    escape = match[1]
    if escape.endswith(b"\n"):
        return b""
    if escape[0] in b"01234567":
        return bytes([int(escape, 8) & 0xFF])
    if len(escape) == 1:
        return _SIMPLE.get(escape, escape)
    number = int(escape[1:], 16)
    return bytes([number & 0xFF]) if escape[:1] == b"x" else chr(min(number, 0x10FFFF)).encode("utf-8", "replace")
