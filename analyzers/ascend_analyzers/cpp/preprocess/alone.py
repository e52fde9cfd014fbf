"""One file preprocessed alone: its headers give it macros, and none of their text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.lexer import STRING, macro_arguments
from ascend_analyzers.cpp.preprocess.dialect import Dialect
from ascend_analyzers.cpp.preprocess.headers import Header, closure, scan
from ascend_analyzers.cpp.preprocess.macros import Macro, tokens_of
from ascend_analyzers.cpp.preprocess.preprocessor import Preprocessor
from ascend_analyzers.cpp.preprocess.unit import Segment, Unit

_STRING = re.compile(STRING)
_WHOLE_WORD = re.compile(rb"\b\w+")
_FEW_NAMES = 64
_OPENING = re.compile(rb"\s*\(")


def preprocess_alone(project: Project, dialect: Dialect, path: str) -> tuple[Unit, Header]:
    """Raises `LimitExceeded`."""
    own, *included = closure(project, dialect, [path])
    inherited, unsure = dict[bytes, Macro](), set[bytes]()
    for header in reversed(included):
        inherited |= _defined_in(header, inherited)
        unsure |= header.unsure
    if not own.open_names.isdisjoint(inherited):
        own = scan(project, dialect, path, own.text, {name: inherited[name] for name in inherited.keys() - unsure})
    macros = dialect.macros | inherited | _defined_in(own, inherited)
    return _Expansion(project, dialect, _reached(macros, own)).of(own), own


def _defined_in(header: Header, earlier: Collection[bytes]) -> dict[bytes, Macro]:
    return {name: macro for name, macro in header.macros.items() if name not in header.fallbacks or name not in earlier}


def _reached(macros: dict[bytes, Macro], header: Header) -> dict[bytes, Macro]:
    """Those that a file can use. Pasting may make any name."""
    words = header.words
    names = [name for name in macros if name.decode() in words]
    reached = {name: macros[name] for name in names}
    for name in names:
        if macros[name].text.find(b"##", macros[name].start, macros[name].end) >= 0:
            return macros
        for inner in macros[name].names:
            if inner in macros and inner not in reached:
                reached[inner] = macros[inner]
                names.append(inner)
    return reached


def _places(names: Collection[bytes], text: bytes) -> Iterator[tuple[int, bytes]]:
    """Where they stand as whole words. Searching for a few is much quicker than reading every word."""
    if len(names) > _FEW_NAMES:
        yield from ((word.start(), word[0]) for word in _WHOLE_WORD.finditer(text) if word[0] in names)
        return
    for name in names:
        end = 0
        while (start := text.find(name, end)) >= 0:
            end = start + len(name)
            if (word := _WHOLE_WORD.match(text, start)) and word.end() == end:
                yield start, name


class _Expansion(Preprocessor):
    """A macro for a number stays a name, which findings can then mention."""

    def __init__(self, project: Project, dialect: Dialect, macros: Mapping[bytes, Macro]) -> None:
        super().__init__(project, {}, dialect.find_header)
        self.macros |= {
            name: macro
            for name, macro in macros.items()
            if name not in self.macros
            and not (macro.is_number or dialect.is_opaque(name) or name in dialect.qualifiers)
        }

    def of(self, header: Header) -> Unit:
        self._unit, self._text = Unit(header.path), bytes(header.conditionals.selection().text)
        used = {name for name in self.macros if name.decode() in header.words}
        self._uses = sorted(_places(used, self._text))
        self._quotes = [edge for string in _STRING.finditer(self._text) for edge in string.span()] if self._uses else []
        self._expand(0, len(self._text), None, 0)
        self._emit(b"\n", Segment(Span(header.path, len(self._text), len(self._text)), 0, False, None, None))
        self._unit.text = b"".join(self._pieces)
        return self._unit

    def _copy(self, start: int, end: int, call: Span | None) -> None:
        self._emit(self._text[start:end], Segment(Span(self._unit.path, start, end), 0, True, call, None))

    def _expand(self, copied: int, end: int, call: Span | None, depth: int) -> None:
        if depth > self._limits.nesting:
            raise LimitExceeded("nesting", self._limits.nesting, tr("macro calls nest too deeply"), call)
        position, text, uses = copied, self._text, self._uses
        while (index := bisect_left(uses, (position,))) < len(uses) and uses[index][0] < end:
            start, name = uses[index]
            position, arguments = start + len(name), list[tuple[int, int]]()
            macro = None if bisect_right(self._quotes, start) % 2 else self.macros[name]
            if macro and macro.parameters is not None:
                opening = _OPENING.match(text, position, end)
                if opening and not (arguments := macro_arguments(text, opening.end(), end)):
                    break  # half typed
                position, macro = (arguments[-1][1] + 1, macro) if opening else (position, None)
            if macro:
                self._copy(copied, start, call)
                copied = position = self._replace(name, Span(self._unit.path, start, position), arguments, depth)
        self._copy(copied, end, call)

    def _replace(self, name: bytes, call: Span, arguments: list[tuple[int, int]], depth: int) -> int:
        """Most macros only put text around their arguments, and copying that is ten times quicker than tokens are."""
        macro = self.macros[name]
        count = len(macro.parameters or ())
        if macro.variadic and len(arguments) >= count - 1:
            rest = arguments[count - 1 :] or [(arguments[-1][1],) * 2]
            arguments = [*arguments[: count - 1], (rest[0][0], rest[-1][1])]
        if macro.pieces is None or len(arguments) != count or any(n in self.macros and n != name for n in macro.names):
            tokens, last = self._expander.expand_call(tokens_of(self._text, call.start, len(self._text), call.path, 0))
            call = call._replace(end=max(call.end, last.written.end if last.written else 0))
            self._emit_expansion(tokens, call)
            return call.end
        for piece in macro.pieces:
            if isinstance(piece, int):
                self._expand(*arguments[piece], call, depth + 1)
            else:
                self._emit(piece, Segment(call, 0, False, call, None))
        self._check_length(call)
        return call.end
