"""The value of an index: a sum of literals, and of constants and enumerators from the file or its headers."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Span
from ascend_analyzers.cpp.numbers import parse_literal
from ascend_analyzers.operator.host.files import HostFile, read_host_file
from ascend_analyzers.operator.host.outline import Block, Outline
from ascend_analyzers.operator.readers.ctext import included_names, live_code, split_arguments

_CONSTANT = re.compile(
    rb"const(?:expr)?\s+(?:[\w:]+\s+){1,4}(\w+)\s*(?:=\s*(?!\s)([^;{}\"]{1,200});|\{([^;{}\"]{1,200})\}\s*;)"
)
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)[ \t]+([^\n\"]{1,200})")
_ENUM = re.compile(rb"enum\s+(?:class\s+|struct\s+)?(?!\s)(\w*)(?!\w)(?:\s*(?:\w+\b|:)){0,12}\s*\{")
_ENUMERATOR = re.compile(rb"(\w+)\s*(?:=\s*(.+))?", re.S)
_CAST = re.compile(
    rb"static_cast\s*<[^<>]*>|\(\s*(?:std::)?(?:u?int\d*(?:_t)?|size_t)\s*\)|\b(?:u?int\d*_t|size_t)(?=\s*\()"
)
_NAME = re.compile(rb"(?<![\w.])(?:(?:\w+\s*::\s*)*(\w+)\s*::\s*)?([A-Za-z_]\w*)")
_OCTAL = re.compile(rb"0\d+")
_POST_INCREMENT = re.compile(rb"([A-Za-z_]\w*)\s*\+\+")
_CONDITIONAL = re.compile(rb"\b(?:if|else|for|while)\b|\?|&&|\|\|")
_SIGN = re.compile(rb"([-+])")
_SUBTRACTS_A_GROUP = re.compile(rb"-\s*\(")
_LOOKS_LIKE_A_VARIABLE = re.compile(rb"(?!k[A-Z])[a-z]")
_DEEPEST_DEFINITION = 16
_MOST_HEADERS = 48


class Constant(NamedTuple):
    name: Span
    # An enumerator without a value of its own is the last one that has one, plus `offset`.
    value: Span | None
    expression: bytes
    offset: int = 0
    enum: bytes = b""


class Index(NamedTuple):
    value: int
    # Set if the index is one named constant, give or take a cast.
    name: str = ""
    constant: Constant | None = None


class _Declarations(NamedTuple):
    constants: dict[bytes, list[Constant]]
    includes: list[str]


class IndexReader:
    """Reads the indices of one file."""

    def __init__(self, project: Project, file: HostFile) -> None:
        self._project = project
        self._file = file
        self._visited: list[str] = []
        self._unvisited = self._include_closure()
        self._known: dict[tuple[bytes, Block | None], Index | None] = {}

    def read(self, span: Span) -> Index | None:
        expression = self._file.text[span.start : span.end]
        if expression.isdigit() and len(expression) < 10 and not _OCTAL.fullmatch(expression):
            return Index(int(expression))
        if counter := _POST_INCREMENT.fullmatch(expression):
            return self._counted(counter[1], span)
        key = expression, self._file.outline.function_at(span.start)
        if key not in self._known:
            self._known[key] = self._evaluate(expression, span, _DEEPEST_DEFINITION)
        return self._known[key]

    def _counted(self, name: bytes, use: Span) -> Index | None:
        """`i++` in a run of reads: a local that nothing else touches, in code without branches or loops."""
        text, function = self._file.text, self._file.outline.function_at(use.start)
        declaration = re.compile(rb"\w\s+%s\s*=\s*([^;,]+);" % name)
        declared = list(declaration.finditer(text, function.body, use.start))[-1:] if function else []
        start = self._evaluate(declared[0][1], use, _DEEPEST_DEFINITION) if declared else None
        if start is None:
            return None
        after = declared[0].end()
        occurrences = list(re.compile(rb"\b%s\b(\s*\+\+)?" % name).finditer(text, after, use.end))
        for occurrence in occurrences:
            before = text[after : occurrence.start()]
            statement = before[max(before.rfind(b";"), before.rfind(b"}")) + 1 :]
            if not occurrence[1] or before.count(b"{") != before.count(b"}") or _CONDITIONAL.search(statement):
                return None
        return Index(start.value + len(occurrences) - 1)

    def _evaluate(self, expression: bytes, place: Span, depth: int) -> Index | None:
        expression = _CAST.sub(b"", expression).strip()
        terms = _SIGN.split(expression.strip(b"() \t\r\n"))
        if depth == 0 or len(terms) > 5 or _SUBTRACTS_A_GROUP.search(expression):
            return None
        total = 0
        for sign, term in zip([b"+", *terms[1::2]], terms[::2], strict=True):
            index = self._term(term.strip(b"() \t\r\n"), place, depth if len(terms) == 1 else depth // 2)
            if index is None or len(terms) == 1:
                return index
            total += index.value if sign == b"+" else -index.value
        return Index(total)

    def _term(self, term: bytes, place: Span, depth: int) -> Index | None:
        if name := _NAME.fullmatch(term):
            return self._named(name[2], name[1] or b"", place, depth)
        literal = parse_literal(term.decode()) if term.isalnum() else None
        return Index(literal[0]) if literal and isinstance(literal[0], int) else None

    def _named(self, name: bytes, qualifier: bytes, place: Span, depth: int) -> Index | None:
        candidates = self._candidates(name, place)
        candidates = [constant for constant in candidates if constant.enum == qualifier] or candidates
        values = set()
        for constant in candidates[:4]:
            index = self._evaluate(
                constant.expression, constant.name, depth - 1 if len(candidates) == 1 else depth // 4
            )
            values.add(index and index.value + constant.offset)
        # Namespaces are not tracked, so a name with two values is unknown.
        value = values.pop() if len(values) == 1 else None
        return None if value is None else Index(value, name.decode(), candidates[0])

    def _candidates(self, name: bytes, place: Span) -> list[Constant]:
        """The declarations of a name that are nearest to a place."""
        own = _declarations(self._project, place.path).constants.get(name, [])
        if place.path == self._file.path:
            outline = self._file.outline
            function = outline.function_at(place.start)
            local = [c for c in own if function and function.start <= c.name.start < place.start]
            if local or (function and self._is_variable(name, function)):
                return local
            own = _outside_functions(own, outline)
        if own:
            return own
        for header in self._headers():
            if found := _declarations(self._project, header).constants.get(name):
                is_shadowed = _LOOKS_LIKE_A_VARIABLE.match(name)
                return _outside_functions(found, Outline(_code(self._project, header))) if is_shadowed else found
        return []

    def _is_variable(self, name: bytes, function: Block) -> bool:
        if not _LOOKS_LIKE_A_VARIABLE.match(name):
            return False
        declared = re.compile(rb"(?<!return)(?<=[\w>])[\s&*]+%s\s*[=;,):{]" % name)
        return declared.search(self._file.text, function.start, function.end) is not None

    def _headers(self) -> Iterator[str]:
        """Nearest first, and each found only when the nearer ones have failed."""
        for position in range(_MOST_HEADERS):
            if position == len(self._visited):
                header = next(self._unvisited, None)
                if header is None:
                    return
                self._visited.append(header)
            yield self._visited[position]

    def _include_closure(self) -> Iterator[str]:
        seen, pending = {self._file.path}, deque([self._file.path])
        while pending:
            including = pending.popleft()
            for name in _declarations(self._project, including).includes:
                header = find_header(self._project, os.path.dirname(including), name)
                if header and header not in seen:
                    seen.add(header)
                    pending.append(header)
                    yield header


def _outside_functions(constants: list[Constant], outline: Outline) -> list[Constant]:
    return [constant for constant in constants if outline.function_at(constant.name.start) is None]


@cached(keep=512)
def find_header(project: Project, folder: str, name: str) -> str | None:
    """The build puts the operator's, the category's and the repository's folders on the include path."""
    if name.startswith(("register/", "graph/", "exe_graph/", "log/", "tiling/", "platform/", "util/")):
        return None
    folders = [*project.ancestors(folder), *project.settings.include_dirs]
    return next(filter(project.files.is_file, (os.path.normpath(os.path.join(f, name)) for f in folders)), None)


def _code(project: Project, path: str) -> bytes:
    text = read_host_file(project, path).text
    source = None if text else project.try_read(path)
    return live_code(source.data) if source else text


@cached(keep=256)
def _declarations(project: Project, path: str) -> _Declarations:
    text = _code(project, path)
    constants: dict[bytes, list[Constant]] = {}
    for pattern in (_CONSTANT, _DEFINE):
        for match in pattern.finditer(text):
            group = match.lastindex or 2
            value = Span(path, match.start(group), match.start(group) + len(match[group].rstrip()))
            constants.setdefault(match[1], []).append(Constant(Span(path, *match.span(1)), value, match[group]))
    for enum in _ENUM.finditer(text):
        expression, offset = b"0", 0
        for start, end in split_arguments(text, enum.end() - 1) or ():
            enumerator = _ENUMERATOR.fullmatch(text, start, end)
            if enumerator is None:
                break
            own_value = Span(path, *enumerator.span(2)) if enumerator[2] else None
            expression, offset = (enumerator[2], 0) if own_value else (expression, offset)
            constant = Constant(Span(path, *enumerator.span(1)), own_value, expression, offset, enum[1])
            constants.setdefault(enumerator[1], []).append(constant)
            offset += 1
    return _Declarations(constants, list(included_names(text)))
