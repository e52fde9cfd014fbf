"""What a file gives to those that include it: macros, more includes, and the words that it holds."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct, field

from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.lexer import HEADER_NAME, TOKEN, blank_comments, is_word, plain_blanks, words_in
from ascend_analyzers.cpp.preprocess.branches import Conditionals
from ascend_analyzers.cpp.preprocess.dialect import Dialect
from ascend_analyzers.cpp.preprocess.macros import Macro, macro_defined
from ascend_analyzers.cpp.preprocess.preprocessor import CONDITION_WORDS, Preprocessor

_NEXT_DEFINE = re.compile(rb"\s*#[ \t]*define[ \t]+(\w+)")


class Inclusion(NamedTuple):
    # Empty if a macro gives it.
    name: str
    span: Span
    # None for one of the platform's headers, and one that is missing.
    path: str | None
    is_quoted: bool


class Header(Struct, eq=False, dict=True, weakref=True):
    path: str
    # Without comments.
    text: bytes
    conditionals: Conditionals
    includes: list[Inclusion] = field(default_factory=list)
    macros: dict[bytes, Macro] = field(default_factory=dict)
    # Macros that only some builds define, or that differ between builds.
    unsure: set[bytes] = field(default_factory=set)
    # Macros that give way to any other definition.
    fallbacks: set[bytes] = field(default_factory=set)
    # The names in conditions that stayed open, which its includes may settle.
    open_names: set[bytes] = field(default_factory=set)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(map(sys.intern, set(words_in(self.text))))


@cached(keep=2**22, size=lambda header: len(header.text))
def read_header(project: Project, dialect: Dialect, path: str) -> Header:
    """It knows nothing of other files, so the order in which files are read cannot matter."""
    source = project.try_read(path)
    return scan(project, dialect, path, plain_blanks(blank_comments(source.data)) if source else b"", {})


def scan(project: Project, dialect: Dialect, path: str, text: bytes, inherited: Mapping[bytes, Macro]) -> Header:
    header = Header(path, text, Conditionals(text))
    preprocessor = Preprocessor(project, {}, dialect.find_header)
    known = preprocessor.macros
    known |= inherited

    def decide(directive: re.Match[bytes]) -> bool | None:
        names = set(filter(is_word, (token[0] for token in TOKEN.finditer(directive[2])))).difference(CONDITION_WORDS)
        if directive[1] == b"ifndef" and (define := _NEXT_DEFINE.match(text, directive.end())) and define[1] in names:
            header.fallbacks.add(define[1])
            return True
        if not all(map(dialect.is_never_defined, unknown := names - known.keys())):
            header.open_names |= unknown
            return None
        return preprocessor.holds(directive, Span(path, *directive.span()))

    for directive, is_sure in header.conditionals.live_directives(decide):
        if directive[1] == b"include" and (named := HEADER_NAME.match(text, *directive.span(2))):
            name = named[named.lastindex or 0].decode(errors="replace").replace("\\", "/")
            found = dialect.find_header(project, os.path.dirname(path), name) if named[1] or "." in name else None
            header.includes.append(
                Inclusion(name, Span(path, *named.span(named.lastindex or 0)), found, bool(named[1]))
            )
        elif directive[1] == b"include":
            header.includes.append(Inclusion("", Span(path, *directive.span()), None, False))
        elif directive[1] == b"define" and (defined := macro_defined(text, *directive.span(2), path)):
            name_defined, macro = defined
            first = header.macros.setdefault(name_defined, macro)
            if not is_sure or first.text[first.start : first.end].split() != text[macro.start : macro.end].split():
                header.unsure.add(name_defined)
                known.pop(name_defined, None)
            elif name_defined not in header.fallbacks or name_defined not in known:
                known[name_defined] = macro
    return header


def closure(project: Project, dialect: Dialect, paths: Iterable[str]) -> list[Header]:
    """The files and all that they include, nearest first."""
    seen = dict.fromkeys(paths)
    found = [read_header(project, dialect, path) for path in seen]
    for header in found:
        for path in (inclusion.path for inclusion in header.includes):
            if path and path not in seen:
                seen[path] = None
                found.append(read_header(project, dialect, path))
    return found
