"""The functions and classes of a source file, found by matching braces."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from ascend_analyzers.cpp.lexer import LITERAL

_BRACE = re.compile(rb"[{}]|" + LITERAL)
_DIRECTIVE = re.compile(rb"#(?:[^\n\\]|\\\r?\n|\\)*")
_CLASS = re.compile(rb"\b(?:class|struct)\s+(\w+)[^()=;]*\Z")
_CALLED = re.compile(rb"(?:(\w+)\s*(?:<[^<>()]*>)?\s*::\s*)?~?(\w+)\s*\(")
_TRANSPARENT = re.compile(rb'\bnamespace\b[\w\s:]*\Z|"C"\s*\Z')
_LONGEST_HEAD = 1500


class Block(NamedTuple):
    """A function, or a class with everything in its braces."""

    name: str
    # The class of a method that is defined outside it.
    owner: str
    is_class: bool
    start: int
    body: int
    end: int


class Outline:
    def __init__(self, text: bytes) -> None:
        self.blocks: list[Block] = []
        self._functions: list[Block] = []
        open_blocks: list[Block | None] = []
        function: Block | None = None
        depth = previous = 0
        for brace in _BRACE.finditer(text):
            token, offset = brace[0], brace.start()
            if token not in (b"{", b"}"):
                continue
            if function:
                depth += 1 if token == b"{" else -1
                if depth == 0:
                    self._functions.append(function._replace(end=offset + 1))
                    function = None
            elif token == b"}":
                closed = open_blocks.pop() if open_blocks else None
                self.blocks += [closed._replace(end=offset + 1)] if closed else []
            else:
                block = _block_at(text, previous, offset, next(filter(None, reversed(open_blocks)), None))
                if block and not block.is_class:
                    function, depth = block, 1
                else:
                    open_blocks.append(block)
            previous = offset + 1
        self._functions += [function._replace(end=len(text))] if function else []
        self._starts = [block.start for block in self._functions]
        self.blocks += self._functions

    def function_at(self, offset: int) -> Block | None:
        index = bisect_right(self._starts, offset) - 1
        return self._functions[index] if index >= 0 and offset < self._functions[index].end else None


def _block_at(text: bytes, after: int, brace: int, enclosing: Block | None) -> Block | None:
    start = max(after, text.rfind(b";", after, brace) + 1, brace - _LONGEST_HEAD)
    head = text[start:brace]
    head = _DIRECTIVE.sub(lambda directive: b" " * len(directive[0]), head) if b"#" in head else head
    if _TRANSPARENT.search(head):
        return None
    if b"enum" not in head and (named := _CLASS.search(head)):
        return Block(named[1].decode(), "", True, start, brace, brace)
    # A macro without a semicolon may stand before a function.
    names = [match for match in _CALLED.finditer(head) if not match[2].isupper()]
    if not names:
        return None
    owner = names[0][1].decode() if names[0][1] else enclosing.name if enclosing else ""
    return Block(names[0][2].decode(), owner, False, start, brace, brace)
