"""One file of host or kernel code, and what can be told about it without any other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Span
from ascend_analyzers.cpp.lexer import LITERAL
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.host.outline import Outline
from ascend_analyzers.operator.readers.ctext import included_names, live_code, split_arguments
from ascend_analyzers.tiling.structs import Struct, read_structs, spelling, type_name

# Literals are matched to be skipped: log messages often quote a field.
_MEMBER = re.compile(rb"(?:\.|->)\s*([A-Za-z_]\w*)|" + LITERAL)
_ALIASES = (
    re.compile(rb"using\s+(?P<name>\w+)\s*=\s*(?P<type>[\w:\s]+(?:<[^;]{0,200}>)?)\s*;"),
    re.compile(rb"typedef\s+(?P<type>[\w:\s]{1,200}(?:<[^;]{0,200}>)?)\s(?P<name>\w+)\s*;"),
    re.compile(rb"#[ \t]*define[ \t]+(?P<name>\w+)[ \t]+(?P<type>[A-Za-z_][\w:]*)[ \t\r]*$", re.M),
)
_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)\(([^()]*)\)(?:\\\r?\n|[^\n])*")


class Call(NamedTuple):
    name: Name
    arguments: list[Name]


class Macro(NamedTuple):
    name: str
    parameters: list[str]
    span: Span


class Code:
    def __init__(self, path: str, text: bytes) -> None:
        self.path = path
        self.text = text

    @cached_property
    def includes(self) -> list[str]:
        return list(included_names(self.text))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    @cached_property
    def structs(self) -> list[Struct]:
        return read_structs(self.path, self.text)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for match in (match for pattern in _ALIASES for match in pattern.finditer(self.text)):
            found.setdefault(match["name"].decode(), []).append(type_name(match["type"]))
        return found

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """Where each name follows `.` or `->`."""
        found: dict[str, list[int]] = {}
        for match in _MEMBER.finditer(self.text):
            if match[1]:
                found.setdefault(match[1].decode(), []).append(match.start(1))
        return found

    @cached_property
    def _macros(self) -> list[Macro]:
        return [
            Macro(match[1].decode(), spelling(match[2]).replace(" ", "").split(","), Span(self.path, *match.span()))
            for match in _MACRO.finditer(self.text)
        ]

    def macro_at(self, offset: int) -> Macro | None:
        return next((macro for macro in self._macros if macro.span.start <= offset < macro.span.end), None)

    def is_template_parameter(self, name: str) -> bool:
        return re.search(rb"(?:typename|class)\s+%s\s*[,>=]" % re.escape(name.encode()), self.text) is not None

    def has(self, word: str) -> bool:
        return word.encode() in self.text

    def name(self, start: int, end: int) -> Name:
        """The code in a range, which inside a macro may begin or end with a line's continuation."""
        piece = self.text[start:end]
        start += len(piece) - len(piece.lstrip(b"\\ \t\r\n"))
        end = start + len(piece.strip(b"\\ \t\r\n"))
        return Name(spelling(piece), Span(self.path, start, end))

    def arguments(self, opening: int) -> list[Name]:
        return [self.name(*argument) for argument in split_arguments(self.text, opening) or ()]

    def calls(self, pattern: str, within: Span | None = None) -> Iterator[Call]:
        """The calls of the functions or macros whose names match. A pattern is quickest if it starts with a word."""
        start, end = (within.start, within.end) if within else (0, len(self.text))
        for match in re.compile(rb"(%s)\s*\(" % pattern.encode()).finditer(self.text, start, end):
            before = self.text[max(0, match.start() - 12) : match.start()]
            if not re.search(rb"(?:\w|\bdefine[ \t]+)\Z", before) and (given := self.arguments(match.end() - 1)):
                yield Call(self.name(*match.span(1)), given)


@cached(keep=1024)
def read_code(project: Project, path: str) -> Code:
    source = project.try_read(path)
    return Code(path, live_code(source.data) if source else b"")
