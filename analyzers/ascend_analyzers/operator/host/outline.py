"""The functions and classes of a source file, found by matching braces."""

from __future__ import annotations

import re
from bisect import bisect_right

from msgspec import Struct
from msgspec.structs import replace

from ascend_analyzers.cpp.lexer import or_literal

# `re` skips ahead only if each alternative starts with one plain character.
_BRACE = rb"\{|\}"
_DIRECTIVE = re.compile(rb"#(?:[^\n\\]|\\\r?\n|\\)*")
_CLASS = re.compile(rb"\b(?:class|struct)\s+(\w+)[^()=;]*\Z")
_CALLED = re.compile(rb"\b(?:(\w+)\s*(?:<[^<>()]*>\s*)?::\s*)?~?(\w+)\s*\(")
_TRANSPARENT = re.compile(rb'\bnamespace\b[\w\s:]*\Z|"C"\s*\Z')
_STEPS = {b"{": 1, b"}": -1}
_LONGEST_HEAD = 1500


class Block(Struct, frozen=True, gc=False, order=True):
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
        # For each open brace outside functions, whether it is a class's.
        open_blocks: list[bool] = []
        classes: list[Block] = []
        function: Block | None = None
        depth = previous = 0
        for brace in or_literal(_BRACE, text).finditer(text):
            step = _STEPS.get(brace[0])
            if step is None:
                continue
            if function and (depth := depth + step):
                continue
            offset = brace.start()
            if function:
                self._functions.append(replace(function, end=offset + 1))
                function = None
            elif step < 0:
                if open_blocks and open_blocks.pop():
                    self.blocks.append(replace(classes.pop(), end=offset + 1))
            else:
                block = _block_at(text, previous, offset, classes[-1] if classes else None)
                if block and not block.is_class:
                    function, depth = block, 1
                else:
                    open_blocks.append(block is not None)
                    classes += [block] if block else []
            previous = offset + 1
        self._functions += [replace(function, end=len(text))] if function else []
        self._starts = [block.start for block in self._functions]
        self.blocks += self._functions

    def function_at(self, offset: int) -> Block | None:
        index = bisect_right(self._starts, offset) - 1
        return self._functions[index] if index >= 0 and offset < self._functions[index].end else None


def _block_at(text: bytes, after: int, brace: int, enclosing: Block | None) -> Block | None:
    start = max(after, text.rfind(b";", after, brace) + 1, brace - _LONGEST_HEAD)
    head = text[start:brace]
    head = _DIRECTIVE.sub(lambda directive: b" " * len(directive[0]), head) if b"#" in head else head
    if (b"namespace" in head or b'"C"' in head) and _TRANSPARENT.search(head):
        return None
    if (b"class" in head or b"struct" in head) and b"enum" not in head and (named := _CLASS.search(head)):
        return Block(named[1].decode(), "", True, start, brace, brace)
    # A macro without a semicolon may stand before a function.
    called = next((match for match in _CALLED.finditer(head) if not match[2].isupper()), None) if b"(" in head else None
    if called is None:
        return None
    owner = called[1].decode() if called[1] else enclosing.name if enclosing else ""
    return Block(called[2].decode(), owner, False, start, brace, brace)
