"""Code that builds a context of its own, to borrow another operator's tiling. Its indices are that operator's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.core.source import Span
from ascend_analyzers.cpp.lexer import IDENTIFIER
from ascend_analyzers.operator.host.files import HostFile
from ascend_analyzers.operator.host.ownership import Ownership

BUILDER = b"ContextBuilder"

_TAKEN = rb"(?:\.|->)\s*GetContext\b"
_VARIABLE = re.compile(rb"\b(\w+)\s*=[^;={}]{0,200}%s" % _TAKEN)
_STATEMENT = re.compile(rb"[^;{}]+")
_BUILT_FOR = re.compile(rb'\.\s*OpType\s*\(\s*"(\w+)"')
# No operator has this type.
_OTHER = ""


class BuiltContexts:
    """`roots` are the registered functions and classes, as `Ownership` takes them."""

    def __init__(self, files: Sequence[HostFile], roots: Sequence[tuple[str, str, str]], own_type: str) -> None:
        self._statements: list[Span] = []
        handed_to, remaining = [], []
        for file in files:
            text = bytearray(file.text)
            for span in _statements_with_a_built_context(file, own_type):
                self._statements.append(span)
                handed_to += [(_OTHER, file.path, w.decode()) for w in IDENTIFIER.findall(text, span.start, span.end)]
                text[span.start : span.end] = b" " * (span.end - span.start)
            remaining.append(file if text == file.text else HostFile(file.path, bytes(text)))
        # Without those statements, the registered functions lead only to code that gets the real context.
        self._ownership = Ownership(remaining, [*roots, *handed_to])

    def are_all_that_reach(self, file: HostFile, offset: int) -> bool:
        if any(statement.touches(file.path, offset) for statement in self._statements):
            return True
        return bool(self._statements) and self._ownership.reached_by(file, offset) == {_OTHER}


def _statements_with_a_built_context(file: HostFile, own_type: str) -> Iterator[Span]:
    text = file.text
    functions = {file.outline.function_at(match.start()) for match in re.finditer(BUILDER, text)}
    for function in sorted(filter(None, functions)):
        body = function.body, function.end
        if set(_BUILT_FOR.findall(text, *body)) == {own_type.encode()}:
            continue
        names = (rb"\b%s\b" % name for name in _VARIABLE.findall(text, *body))
        built = re.compile(b"|".join([_TAKEN, *names]))
        statements = _STATEMENT.finditer(text, *body)
        yield from (Span(file.path, *statement.span()) for statement in statements if built.search(statement[0]))
