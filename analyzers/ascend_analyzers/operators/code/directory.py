"""The code of an operator's directory, as the code checks get it. It needs no definition."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.progress import checkpoint
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Function, Summary
from ascend_analyzers.operators.code.programs import program_of
from ascend_analyzers.operators.repository.inventory import Role, inventory_of
from ascend_analyzers.operators.repository.layout import is_named_like_definition


class Code:
    """The files of one role. Rules report in these, and follow calls into what they include."""

    def __init__(self, project: Project, role: Role, paths: tuple[str, ...]) -> None:
        self.project, self.role, self.paths = project, role, paths
        self.program = program_of(project, paths)
        # What several rules need, by the function that worked it out.
        self.derived: dict[object, Any] = {}
        self._writes: dict[str, list[tuple[Scope, Node]]] = {}

    @cached_property
    def defined(self) -> list[Function]:
        return [function for file in self._files for function in file.defined]

    @cached_property
    def _files(self) -> list[Summary]:
        return [self.program.file(path) for path in self.paths]

    def having(self, *words: str) -> list[Function]:
        return [function for file in self._files for function in file.defining_with(*words)]

    def functions(self, *words: str, matching: re.Pattern[bytes] | None = None) -> Iterator[Scope]:
        """Those whose text has one of some words, and a pattern: most of a check's time goes into lowering bodies."""
        found = self.having(*words) if words else self.defined
        return self.scopes(f for f in found if not matching or f.has_match(matching))

    def scopes(self, functions: Iterable[Function]) -> Iterator[Scope]:
        """One that does not parse, as while it is typed, is left out. Raises `LimitExceeded`."""
        for function in (function for function in functions if function.is_sound):
            checkpoint("")
            try:
                _ = function.body
            except RecursionError:
                most = self.project.settings.limits.nesting
                raise LimitExceeded("nesting", most, tr("a function nests too deeply"), function.name.span) from None
            yield self.program.scope(function)

    def calls(self, *names: str) -> Iterator[tuple[Scope, Node]]:
        return ((scope, call) for scope in self.functions(*names) for call in scope.body.calls(*names))

    def naming(self, name: str, pattern: re.Pattern[bytes], *others: str) -> Iterator[Function]:
        files = self.program.files_with(name, *others, among=self.paths)
        return (f for file in files for f in file.defining_with(name) if f.has_match(pattern))

    def writes(self, name: str) -> list[tuple[Scope, Node]]:
        """What changes a field or a global of this name: assignments, updates and calls of its setter."""
        if name not in self._writes:
            setter = f"set_{name}"
            pattern = re.compile(rb"%s(?:\s*(?:\[[^=;]*\]\s*)?(?:[-+*/|&]?=(?!=)|\+\+|--)|\()" % name.encode())
            functions = self.naming(name, pattern, setter)
            self._writes[name] = [
                (scope, node)
                for scope in self.scopes(functions)
                for node in (*scope.body.all("assign"), *scope.body.all("update"), *scope.body.calls(setter))
                if (
                    node.arguments
                    if node.kind == "call"
                    else node.parts[0].base.text == name and not node.parts[0].base.declared
                )
            ]
        return self._writes[name]


def paths_of(project: Project, root: str, role: Role) -> tuple[str, ...]:
    """Without a bare definition, so that what is known of the other files outlasts typing in it."""
    paths = inventory_of(project, root).of(role)
    bare = [p for p in paths if is_named_like_definition(p) and not ((s := project.peek(p)) and b"Context" in s.data)]
    return tuple(path for path in paths if path not in bare)


@cached(keep=6)
def code_of(project: Project, role: Role, paths: tuple[str, ...]) -> Code:
    return Code(project, role, paths)


def code_in(project: Project, root: str, role: Role) -> Code:
    return code_of(project, role, paths_of(project, root, role))
