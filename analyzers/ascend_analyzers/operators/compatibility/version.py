"""The definitions and prototypes of one version of a repository, read only when they are asked for."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from ascend_analyzers.base.files import Unreadable
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.project import Project
from ascend_analyzers.cpp.lexer import TOKEN, blank_comments
from ascend_analyzers.cpp.preprocess.headers import closure
from ascend_analyzers.operators.companions.prototype import read_prototypes
from ascend_analyzers.operators.compatibility.includes import includable, includers
from ascend_analyzers.operators.compatibility.interfaces import of_definition, of_prototype
from ascend_analyzers.operators.compatibility.model import Interface, Origin
from ascend_analyzers.operators.definition.reader import definitions_configured_by, may_define, read_definitions
from ascend_analyzers.operators.definition.subject import subjects_in
from ascend_analyzers.operators.repository.includes import CANN
from ascend_analyzers.operators.repository.layout import (
    CODE_SUFFIXES,
    SOURCE_SUFFIXES,
    Layout,
    is_named_like_definition,
    is_named_like_prototype,
)
from ascend_analyzers.operators.rules.aclnn import is_public_and_generated
from ascend_analyzers.operators.whole.operator import WholeOperator

# As in a check's walk.
_SKIPPED = re.compile(r"[/\\](?:tests|node_modules|CMakeFiles|\.[^/\\]*)[/\\]")
# Half of a repository's code, and a definition there would be named like one.
_NOT_DECLARING = re.compile(r"[/\\]op_(?:kernel|api)[/\\]")
_FIRST_ARGUMENT = re.compile(rb"\(\s*(\w+)")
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

    def generates_aclnn(self, interface: Interface) -> bool:
        """Whether the build makes the public aclnn function from this definition."""
        project = self.project_at(interface.path)
        subjects = subjects_in(project, interface.path) if interface.origin is Origin.DEFINITION else []
        return any(is_public_and_generated(WholeOperator(project, own)) for own in subjects)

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
            followed = (path for path in starts - reached if self._is_worth_following(path))
            reached |= starts & includers(self.project_at(self._root + os.sep), followed, headers)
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
            for operator in definitions.operators:
                # A class that nothing registers is no operator.
                if operator.registered or self._macro_with(path, operator.name.text):
                    yield of_definition(project, definitions, operator)
        else:
            file = read_prototypes(project, path)
            yield from (of_prototype(project, file, prototype) for prototype in file.prototypes)

    def _macro_with(self, path: str, name: str) -> str | None:
        """A macro that is given the name, even where `#if` leaves it out."""
        call = rb"\b([A-Z]+_[A-Z0-9_]+)\s*\(\s*%s\b" % re.escape(name.encode(errors="replace"))
        found = re.search(call, blank_comments(self._text(path)))
        return found[1].decode() if found else None

    def named(self, names: Collection[str], among: Iterable[str]) -> Iterator[Interface]:
        """The interfaces of these names, in whichever of the files spells one out."""
        wanted = {name.encode(errors="replace") for name in names}
        for path in among if names else ():
            text = self._text(path)
            may_declare = b"OP_ADD" in text or b"REG_OP" in text or is_named_like_definition(path)
            if may_declare and wanted.intersection(_FIRST_ARGUMENT.findall(text)):
                yield from (found for found in self.interfaces_in(path) if found.name in names)

    def relatives(self, interface: Interface) -> list[Interface]:
        """The interfaces of the same name in a definition's own directory."""
        root = Layout.of(interface.path).root if interface.origin is Origin.DEFINITION else None
        if root is None:
            return []
        start, end = (bisect_left(self.candidates, root + last) for last in (os.sep, chr(ord(os.sep) + 1)))
        return list(self.named([interface.name], self.candidates[start:end]))

    def obstacle(self, path: str, name: str | None = None) -> str:
        """Why a file that yields no operator, or not the one of that name, may declare it all the same."""
        project = self.project_at(path)
        if not project.files.exists(path):
            return ""
        try:
            project.read(path)
        except (Unreadable, LimitExceeded) as error:
            return str(error)
        is_source, macro = path.endswith(SOURCE_SUFFIXES), name and self._macro_with(path, name)
        faults = read_definitions(project, path).findings if is_source else read_prototypes(project, path).faults
        if faults and (macro or not self.interfaces_in(path)):
            return faults[0].message
        return tr("`{}` may declare it, but is not known or is left out by `#if`", macro) if macro else ""

    def stand_in(self, interface: Interface) -> Interface | None:
        """An interface of which nothing is known, if the same file may hold one in this version."""
        doubt = self.obstacle(interface.path, interface.name)
        return Interface(interface.name, interface.origin, interface.path, doubt=doubt) if doubt else None

    def code_of(self, interface: Interface) -> Counter[tuple[bytes, ...]]:
        """The files that it is made from, without their names, layout and comments."""
        headers = closure(self.project_at(interface.path), CANN, [interface.path, *interface.sources])
        return Counter(_tokens(self._text(header.path)) for header in headers)

    def _text(self, path: str) -> bytes:
        source = self.project_at(path).try_read(path)
        return source.data if source else b""


def origin_of(path: str) -> Origin:
    return Origin.DEFINITION if path.endswith(SOURCE_SUFFIXES) else Origin.PROTOTYPE


def _tokens(text: bytes) -> tuple[bytes, ...]:
    """The end of a directive's line counts."""
    code = _DIRECTIVE.sub(rb"\g<0> @", _CONTINUATION.sub(b"", blank_comments(text)))
    return tuple(token[0] for token in TOKEN.finditer(code))
