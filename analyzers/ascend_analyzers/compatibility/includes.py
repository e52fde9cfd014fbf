"""Which files include a changed one, directly or through others."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ascend_analyzers.core.project import Project
from ascend_analyzers.opdef.reader import HEADER_SUFFIXES, SOURCE_SUFFIXES

CODE_SUFFIXES = (*SOURCE_SUFFIXES, *HEADER_SUFFIXES)
_NEVER_INCLUDED = (".md", ".json", ".txt", ".py", ".sh", ".cmake", ".csv", ".ini", ".toml", ".yaml", ".yml", ".png")
_INCLUDE = re.compile(rb'#[ \t]*include(?:\s|\\|/\*.{0,200}?\*/)*(?:"([^"\r\n]+)"|<([^>\r\n]+)>|[A-Z_]{2})')
_TESTS = f"{os.sep}tests{os.sep}"


def includable(paths: Iterable[str], root: str) -> set[str]:
    """Nothing includes prose, data, or the source of a test."""
    return {
        path
        for path in paths
        if not path.endswith(_NEVER_INCLUDED) and not (path.endswith(SOURCE_SUFFIXES) and in_tests(path, root))
    }


def in_tests(path: str, root: str) -> bool:
    return _TESTS in path[len(root.rstrip(os.sep)) :]


class Includes:
    """The include path is not known, so a name that is not found beside its file means every file that ends in it.

    Conditions and comments are ignored too. Both can only add to the answer.
    """

    def __init__(self, project: Project, paths: Iterable[str], changed: Collection[str]) -> None:
        """`paths` are the files that there are. `changed` also holds those that are gone."""
        self._project = project
        self._changed = changed
        self._paths = {*paths, *changed}
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            self._by_name[path.rpartition(os.sep)[2]].append(path)

    def reached(self, starts: Iterable[str]) -> set[str]:
        """The changed files, and those that include one, among `starts` and what they include."""
        includers: defaultdict[str, list[str]] = defaultdict(list)
        seen = set(starts)
        pending = list(seen)
        while pending:
            path = pending.pop()
            for header in () if path in self._changed else self._included_by(path):
                includers[header].append(path)
                if header not in seen:
                    seen.add(header)
                    pending.append(header)
        reached = set(self._changed)
        pending = list(reached)
        while pending:
            found = set(includers.pop(pending.pop(), ())) - reached
            reached |= found
            pending += found
        return reached

    def closure(self, starts: Iterable[str]) -> set[str]:
        seen = set(starts)
        pending = list(seen)
        while pending:
            found = set(self._included_by(pending.pop())) - seen
            seen |= found
            pending += found
        return seen

    def _included_by(self, path: str) -> Iterator[str]:
        source, folder = self._project.try_read(path), os.path.dirname(path)
        for quoted, angled in _INCLUDE.findall(source.data) if source else ():
            if not quoted and not angled:
                # A macro gives the name.
                yield from self._changed
                continue
            name = (quoted or angled).decode(errors="replace").replace("\\", "/")
            namesakes = self._by_name.get(name.rpartition("/")[2])
            if not namesakes:
                continue
            beside = os.path.normpath(os.path.join(folder, name))
            if quoted and beside in self._paths:
                yield beside
            else:
                ending = os.sep + os.path.normpath(name).rpartition(os.pardir + os.sep)[2].lstrip(os.sep)
                yield from (other for other in namesakes if other.endswith(ending))
