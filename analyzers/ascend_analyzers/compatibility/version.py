"""The definitions and prototypes of one version of a repository, read only when they are asked for."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from ascend_analyzers.compatibility.includes import CODE_SUFFIXES, Includes, includable
from ascend_analyzers.compatibility.interfaces import of_definition, of_prototype
from ascend_analyzers.compatibility.model import Interface, Origin
from ascend_analyzers.core.files import Unreadable
from ascend_analyzers.core.limits import LimitExceeded
from ascend_analyzers.core.project import Project
from ascend_analyzers.cpp.lexer import TOKEN, blank_comments
from ascend_analyzers.opdef.reader import (
    SOURCE_SUFFIXES,
    definitions_configured_by,
    is_named_like_definition,
    may_define,
    read_definitions,
)
from ascend_analyzers.operator.readers.prototype import read_prototypes
from ascend_analyzers.operator.whole import is_named_like_prototype

# As in a check's walk.
_SKIPPED = re.compile(r"[/\\](?:tests|node_modules|CMakeFiles|\.[^/\\]*)[/\\]")
# Half of a repository's code, and a definition there would be named like one.
_NOT_DECLARING = re.compile(r"[/\\]op_(?:kernel|api)[/\\]")
_DIRECTIVE = re.compile(rb"^[ \t]*#.*", re.M)
_CONTINUATION = re.compile(rb"\\\r?\n")


class Version:
    def __init__(
        self, project_at: Callable[[str], Project], root: str, paths: Collection[str], given: Collection[str]
    ) -> None:
        """`paths` are its files, and `given` the files and folders that were asked about."""
        self.project_at = project_at
        self._root = root
        self._paths = paths
        self._given = tuple(os.path.join(path, "") for path in given)
        self._interfaces: dict[str, list[Interface]] = {}

    def is_given(self, path: str) -> bool:
        return (path + os.sep).startswith(self._given)

    @cached_property
    def candidates(self) -> list[str]:
        """The files that may declare an operator, judging by their names."""
        return sorted(path for path in self._paths if path.endswith(CODE_SUFFIXES) and self._may_declare(path))

    def _may_declare(self, path: str) -> bool:
        # A folder of tests counts if it is asked about.
        start = max([len(self._root), *(len(top) - 1 for top in self._given if (path + os.sep).startswith(top))])
        if _SKIPPED.search(path, start) or not path.startswith(os.path.join(self._root, "")):
            return False
        return not _NOT_DECLARING.search(path, start) or is_named_like_definition(path)

    def reached_by(self, changed: Collection[str]) -> set[str]:
        """The given files that may declare something else than before."""
        given = set(filter(self.is_given, self.candidates))
        # A neighbour that registers a config counts for the definition.
        folders = {os.path.dirname(path) for path in given if is_named_like_definition(path)}
        starts = given | {path for path in self.candidates if os.path.dirname(path) in folders}
        reached = starts.intersection(changed)
        if headers := includable(changed, self._root):
            includers = (path for path in starts - reached if self._is_worth_following(path))
            reached |= starts & Includes(self.project_at(self._root + os.sep), self._paths, headers).reached(includers)
        return (reached | self.configured_by(reached)) & given

    def configured_by(self, paths: Iterable[str]) -> set[str]:
        sources = (path for path in paths if path.endswith(SOURCE_SUFFIXES) and b"AICORE_CONFIG" in self._text(path))
        return {other for path in sources for other in definitions_configured_by(self.project_at(path), path)}

    def _is_worth_following(self, path: str) -> bool:
        if is_named_like_prototype(path) or is_named_like_definition(path):
            return True
        source = self.project_at(path).try_read(path) if path.endswith(SOURCE_SUFFIXES) else None
        return source is not None and may_define(source)

    def interfaces_in(self, path: str) -> list[Interface]:
        if path not in self._interfaces:
            self._interfaces[path] = list(self._read(self.project_at(path), path)) if self._text(path) else []
        return self._interfaces[path]

    def _read(self, project: Project, path: str) -> Iterator[Interface]:
        if path.endswith(SOURCE_SUFFIXES):
            definitions = read_definitions(project, path)
            yield from (of_definition(project, definitions, operator) for operator in definitions.operators)
        else:
            file = read_prototypes(project, path)
            yield from (of_prototype(project, file, prototype) for prototype in file.prototypes)

    def named(self, names: Collection[str], among: Collection[str] | None = None) -> Iterator[Interface]:
        """The interfaces of these names, in whichever file spells one out."""
        if not names:
            return
        declares = re.compile(rb"(?:OP_ADD|REG_OP|DEF\w*)\s*\(\s*(\w+)")
        wanted = {name.encode(errors="replace") for name in names}
        for path in self.candidates:
            text = self._text(path) if among is None or path in among else b""
            is_likely = is_named_like_definition(path) and any(name in text for name in wanted)
            if is_likely or ((b"OP_ADD" in text or b"REG_OP" in text) and wanted.intersection(declares.findall(text))):
                yield from (found for found in self.interfaces_in(path) if found.name in names)

    def obstacle(self, path: str, name: str | None = None) -> str:
        """Why a file that yields no operator, or not the one of that name, may declare it all the same."""
        project = self.project_at(path)
        if not project.files.exists(path):
            return ""
        try:
            source = project.read(path)
        except (Unreadable, LimitExceeded) as error:
            return str(error)
        is_source = path.endswith(SOURCE_SUFFIXES)
        faults = read_definitions(project, path).findings if is_source else read_prototypes(project, path).faults
        if self.interfaces_in(path):
            return ""
        if faults:
            return faults[0].message
        code = blank_comments(source.data)
        if name and re.search(rb"\b(?!REG_OP|OP_)[A-Z_]+\s*\(\s*%s\b" % re.escape(name.encode()), code):
            return "a macro that was not found may declare it"
        return ""

    def stand_in(self, interface: Interface) -> Interface | None:
        """An interface of which nothing is known, if the same file may hold one in this version."""
        doubt = self.obstacle(interface.path, interface.name)
        return Interface(interface.name, interface.origin, interface.path, doubt=doubt) if doubt else None

    def code_of(self, interface: Interface) -> Counter[tuple[bytes, ...]]:
        """The files that it is made from, without their names, layout and comments."""
        paths = self._includes.closure([interface.path, *interface.sources])
        return Counter(_tokens(self._text(path)) for path in paths)

    @cached_property
    def _includes(self) -> Includes:
        return Includes(self.project_at(self._root + os.sep), self._paths, ())

    def _text(self, path: str) -> bytes:
        source = self.project_at(path).try_read(path)
        return source.data if source else b""


def origin_of(path: str) -> Origin:
    return Origin.DEFINITION if path.endswith(SOURCE_SUFFIXES) else Origin.PROTOTYPE


def _tokens(text: bytes) -> tuple[bytes, ...]:
    """The end of a directive's line counts."""
    code = _DIRECTIVE.sub(rb"\g<0> @", _CONTINUATION.sub(b"", blank_comments(text)))
    return tuple(token[0] for token in TOKEN.finditer(code))
