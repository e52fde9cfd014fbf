"""Operator definitions as a kind of file."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ascend_analyzers.core.features import Completion, FileKind, Hover, Symbol
from ascend_analyzers.core.files import Inaccessible, Unreadable
from ascend_analyzers.core.findings import Finding
from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.hardware.repository import soc_catalogue
from ascend_analyzers.opdef.edits import Editor
from ascend_analyzers.opdef.reader import (
    SOURCE_SUFFIXES,
    definitions_configured_by,
    is_named_like_definition,
    read_definitions,
)
from ascend_analyzers.opdef.rules import check_operator
from ascend_analyzers.opdef.rules.subject import Subject
from ascend_analyzers.opdef.tables import build_tables

# Documents quote definitions without being any.
_PROSE_AND_DATA = (".md", ".rst", ".txt", ".py", ".sh", ".json", ".cmake", ".patch", ".diff", ".html", ".log", ".ipynb")


@cached(keep=16)
def subjects_in(project: Project, path: str) -> list[Subject]:
    definitions = read_definitions(project, path)
    socs, editor = soc_catalogue(project, os.path.dirname(path)), Editor(project, definitions)
    return [Subject(op, definitions, socs, project.settings, editor, build_tables(op)) for op in definitions.operators]


def is_definition(project: Project, path: str) -> bool:
    if path.endswith(_PROSE_AND_DATA):
        return False
    try:
        definitions = read_definitions(project, path)
    except Unreadable as error:
        if isinstance(error, Inaccessible) or is_named_like_definition(path):
            raise
        return False
    return bool(definitions.operators or definitions.findings)


class DefinitionKind(FileKind):
    def may_be_subject(self, path: str) -> bool:
        return path.endswith(SOURCE_SUFFIXES)

    def is_subject(self, project: Project, path: str) -> bool:
        return is_definition(project, path)

    def subjects_of(self, project: Project, path: str) -> Sequence[str]:
        if is_definition(project, path):
            return [path]
        return definitions_configured_by(project, path) if self.may_be_subject(path) and project.try_read(path) else []

    def findings(self, project: Project, subject: str) -> Sequence[Finding]:
        found = [finding for operator in subjects_in(project, subject) for finding in check_operator(operator)]
        return [*read_definitions(project, subject).findings, *found]

    def hover(self, project: Project, path: str, offset: int) -> Hover | None:
        from ascend_analyzers.opdef.hover import hover

        subjects = [subject for owner in self.subjects_of(project, path) for subject in subjects_in(project, owner)]
        return next(filter(None, (hover(subject, path, offset) for subject in subjects)), None)

    def completions(self, project: Project, path: str, offset: int) -> Sequence[Completion]:
        from ascend_analyzers.opdef.completion import Completer

        if not self.subjects_of(project, path) and not is_named_like_definition(path):
            return ()
        definitions, socs = read_definitions(project, path), soc_catalogue(project, os.path.dirname(path))
        return Completer(project.read(path), offset, definitions, socs, project.settings).completions()

    def symbols(self, project: Project, path: str) -> Sequence[Symbol]:
        from ascend_analyzers.opdef.symbols import operator_symbol

        return (
            list(map(operator_symbol, read_definitions(project, path).operators))
            if is_definition(project, path)
            else ()
        )
