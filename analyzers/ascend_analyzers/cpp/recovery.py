"""Making sense of text that does not parse.

One unclosed bracket makes tree-sitter give up on most of a file. So the text is cut into top-level declarations by
matching brackets, the calls that cannot be right are blanked, and each declaration is parsed on its own. A fault is
recorded only for token sequences that no valid C++ has, since valid code that tree-sitter cannot parse comes here too.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from ascend_analyzers.cpp.lexer import MACRO_LIKE, TOKEN, is_word
from ascend_analyzers.cpp.syntax import parse

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_CONTROL = frozenset({b"if", b"for", b"while", b"switch", b"constexpr", b"catch"})
_MAY_PRECEDE_THIS = frozenset({b"return", b"else", b"do", b"delete", b"throw", b"and", b"or", b"not", b"sizeof"})
_TYPE_KEYWORDS = frozenset({b"class", b"struct", b"enum", b"union"})
_ACCESS = (b".", b"->", b"::")
# tree-sitter takes `this` for a member's name, and so sees no error in an unfinished line before it.
_UNFINISHED_ACCESS = re.compile(rb"\.\s*this\b|->\s*this\b|::\s*this\b")
_NEXT_LINK = re.compile(rb"\n\s*(\.\w+\s*\(|this\b)")
_SPARE_BRACES = 32
_MAX_RESCANS = 20


class Fault(NamedTuple):
    start: int
    end: int
    message: str
    # False where a macro that we have not seen may make the text valid.
    certain: bool = True


@dataclass
class Declaration:
    """A stretch of top-level text inside the given namespaces."""

    namespaces: tuple[bytes, ...]
    start: int
    end: int = 0
    open_braces: int = 0
    faults: list[Fault] = field(default_factory=list)


@dataclass
class Parsed:
    text: bytes
    trees: list[tuple[Declaration, Node]]
    # Faults that belong to no declaration: a namespace left open, or a brace too many.
    stray_faults: list[Fault] = field(default_factory=list)


def parse_tolerantly(text: bytes, top_level_names: Collection[bytes]) -> Parsed:
    """`top_level_names` start statements that never stand inside a class or function."""
    root = parse(text)
    if not root.has_error and not _UNFINISHED_ACCESS.search(text):
        return Parsed(text, [(Declaration((), 0, len(text)), root)])
    scanner = _Scanner(text, top_level_names)
    scanner.run()
    repaired = bytes(scanner.text) + b"}" * _SPARE_BRACES + b";"
    trees = []
    for declaration in scanner.declarations:
        ranges = [(declaration.start, declaration.end)]
        if declaration.open_braces:
            ranges.append((len(repaired) - 1 - min(declaration.open_braces, _SPARE_BRACES), len(repaired)))
        trees.append((declaration, parse(repaired, *ranges)))
    explained = any(fault.certain for declaration in scanner.declarations for fault in declaration.faults)
    return Parsed(repaired, trees, [] if explained else scanner.stray_faults)


@dataclass
class _Bracket:
    opener: bytes
    offset: int
    # The token before the opener.
    head: bytes
    is_block: bool
    # In a block: where the text stops being a whole statement or a whole chain of calls.
    intact_until: int = 0
    inside_statement: bool = False

    @property
    def allows_semicolon(self) -> bool:
        return self.is_block or (self.opener == b"(" and (self.head in _CONTROL or _is_macro(self.head)))


def _is_macro(token: bytes) -> bool:
    return MACRO_LIKE.fullmatch(token) is not None


class _Scanner:
    def __init__(self, text: bytes, top_level_names: Collection[bytes]) -> None:
        self.text = bytearray(text)
        self.declarations: list[Declaration] = []
        self.stray_faults: list[Fault] = []
        self._original = text
        self._top_level_names = top_level_names
        self._namespaces: list[tuple[int, list[bytes]]] = []
        self._brackets: list[_Bracket] = []
        self._top = _Bracket(b"{", 0, b"", is_block=True)
        self._current: Declaration | None = None
        self._top_tokens: list[bytes] = []
        self._previous = b""
        self._previous_end = 0
        self._closed_head = b""
        self._position = 0
        self._rescans = 0
        tokens = [match[0] for match in TOKEN.finditer(text)]
        self._lacks_braces = tokens.count(b"{") > tokens.count(b"}")

    def run(self) -> None:
        while match := TOKEN.search(self._original, self._position):
            self._position = match.end()
            if self._take(match[0], match.start()):
                self._previous, self._previous_end = match[0], match.end()
        end = len(self._original)
        if self._brackets and not self._brackets[-1].is_block:
            self._rescans = _MAX_RESCANS
            self._drop_unclosed(end)
        elif self._brackets and self._previous not in b";{}":
            self._drop(Fault(self._previous_end - 1, self._previous_end, "the file ends inside a statement"), end)
        self._finish(end)
        self.stray_faults += [Fault(offset, offset + 1, "`{` is never closed") for offset, _ in self._namespaces[-1:]]

    def _take(self, token: bytes, start: int) -> bool:
        """Returns False if the token was dropped or is to be read again."""
        starts_line = b"\n" in self._original[self._previous_end : start]
        if self._starts_declaration(token, starts_line):
            if self._brackets and not self._brackets[-1].is_block:
                return self._drop_unclosed(start)
            self._finish(start)
        if self._current is None:
            if token == b"}":
                return self._close_namespace(start)
            self._current = Declaration(tuple(n for _, names in self._namespaces for n in names), start)
            self._top.intact_until = start
        if not self._brackets:
            self._top_tokens.append(token)
        if token == b'"':
            line_end = self._original.find(b"\n", start) % (len(self._original) + 1)
            return self._drop(Fault(start, start + 1, "this string is never closed"), line_end)
        if token in _CLOSERS:
            self._open(token, start)
        elif token in (b")", b"]", b"}"):
            return self._close(token, start)
        elif token == b";":
            return self._semicolon(start)
        elif token == b"this":
            return self._this(start, starts_line)
        return True

    def _starts_declaration(self, token: bytes, starts_line: bool) -> bool:
        if self._current is None:
            return False
        if self._brackets:
            is_namespace = token == b"namespace" and self._previous != b"using"
            return self._lacks_braces and (is_namespace or token in self._top_level_names)
        if token in self._top_level_names or (token == b"namespace" and self._previous not in (b"using", b"inline")):
            return True
        # A macro from a header that we do not have, used without a semicolon.
        after_macro = _is_macro(self._top_tokens[0]) and self._top_tokens[1:] in ([], [b"("])
        after_call = self._previous == b")" and token in _TYPE_KEYWORDS
        return after_call or (after_macro and is_word(token) and (starts_line or token in _TYPE_KEYWORDS))

    def _open(self, token: bytes, start: int) -> None:
        words = self._top_tokens
        if token == b"{" and not self._brackets and (b"namespace" in words[:2] or words[::2] == [b"extern", b"{"]):
            named = words[0] == b"namespace"
            self._namespaces.append((start, [word for word in words[1:] if is_word(word) and named]))
            self._current, self._top_tokens = None, []
            return
        outer = self._brackets[-1] if self._brackets else self._top
        is_list = self._previous in (b"(", b",", b"=", b"return") or (self._previous == b"{" and not outer.is_block)
        is_block = token == b"{" and (not is_list or (outer.opener == b"(" and _is_macro(outer.head)))
        self._brackets.append(_Bracket(token, start, self._previous, is_block, start + 1))

    def _close(self, token: bytes, start: int) -> bool:
        if not self._brackets and token == b"}":
            self._finish(start)
            return self._close_namespace(start)
        top = self._brackets[-1] if self._brackets else self._top
        if top.is_block and token != b"}":
            return self._drop(Fault(start, start + 1, f"`{token.decode()}` closes nothing"), start + 1)
        if _CLOSERS[top.opener] != token:
            return self._drop_unclosed(start)
        self._brackets.pop()
        self._closed_head = top.head
        outer = self._brackets[-1] if self._brackets else self._top
        if outer.is_block:
            outer.intact_until, outer.inside_statement = start + 1, not top.is_block
        if top.is_block and not self._brackets and self._ends_function(start):
            self._finish(start + 1)
        return True

    def _ends_function(self, brace: int) -> bool:
        following = TOKEN.search(self._original, brace + 1)
        if following and following[0] in (b";", b",", b"{", b"(", b")"):
            return False
        # A class ends at its semicolon; `class` in a template's parameters does not make it one.
        return b"(" in self._top_tokens or not _TYPE_KEYWORDS.intersection(self._top_tokens)

    def _close_namespace(self, start: int) -> bool:
        if self._namespaces:
            self._namespaces.pop()
        else:
            self.stray_faults.append(Fault(start, start + 1, "`}` closes nothing"))
        return True

    def _semicolon(self, start: int) -> bool:
        if not self._brackets:
            self._finish(start + 1)
        elif not self._brackets[-1].allows_semicolon:
            return self._drop_unclosed(start)
        else:
            self._brackets[-1].intact_until, self._brackets[-1].inside_statement = start + 1, False
        return True

    def _this(self, start: int, starts_line: bool) -> bool:
        previous, end = self._previous, self._previous_end
        if previous in _ACCESS:
            return self._drop(Fault(end - len(previous), end, f"expected a name after `{previous.decode()}`"), start)
        if previous == b")":
            previous = self._closed_head
            unfinished = previous not in _CONTROL and (starts_line or _is_macro(previous))
        else:
            unfinished = previous not in _MAY_PRECEDE_THIS
        if not (unfinished and is_word(previous) and start > end and self._brackets and self._current):
            return True
        if not self._brackets[-1].is_block:
            return self._drop_unclosed(start)
        self.text[end] = ord(";")
        self._brackets[-1].intact_until, self._brackets[-1].inside_statement = start, False
        self._current.faults.append(Fault(end - 1, end, "expected `;`", certain=not _is_macro(previous)))
        return True

    def _drop_unclosed(self, offset: int) -> bool:
        top = self._brackets[-1]
        return self._drop(Fault(top.offset, top.offset + 1, f"`{top.opener.decode()}` is never closed"), offset)

    def _drop(self, fault: Fault, until: int) -> bool:
        """Blank the broken call and read on: from the next line that continues a chain or starts one, or `until`."""
        damage = until
        while self._brackets and not self._brackets[-1].is_block:
            damage = self._brackets.pop().offset
        block = self._brackets[-1] if self._brackets else self._top
        link = _NEXT_LINK.search(self._original, damage, until) if self._rescans < _MAX_RESCANS else None
        self._rescans += 1
        resume = link.start(1) if link else self._end_of_wreck(fault, until)
        start = min(block.intact_until, resume)
        self.text[start:resume] = b" " * (resume - start)
        following = TOKEN.search(self._original, resume)
        if block.inside_statement and start < resume and not (following and following[0] in (b".", b";")):
            self.text[start], block.inside_statement = ord(";"), False
        if self._current:
            self._current.faults.append(fault)
        self._previous, self._previous_end, self._position = b";", resume, resume
        block.intact_until = resume
        return False

    def _end_of_wreck(self, fault: Fault, until: int) -> int:
        """After a mismatch such as `({a)`, the closers that follow belong to the dropped call as well."""
        closers = re.compile(rb"(?:[ \t]*[)\]])*").match(self._original, until)
        return max(closers.end() if closers else until, fault.end)

    def _finish(self, end: int) -> None:
        if self._current is not None:
            self._current.end = end
            self._current.open_braces = len(self._brackets)
            if self._brackets and not self._current.faults:
                offset = self._brackets[-1].offset
                self._current.faults.append(Fault(offset, offset + 1, "`{` is never closed"))
            self.declarations.append(self._current)
        self._current, self._top_tokens, self._brackets = None, [], []
        self._top.inside_statement = False
