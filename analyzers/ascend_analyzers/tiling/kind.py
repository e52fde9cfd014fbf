"""Tiling as a kind of file. It checks nothing, so `check` loads no more than this module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ascend_analyzers.core.commands import Choices, Command, Invocation, Outcome
from ascend_analyzers.core.features import FeatureKind, Hover
from ascend_analyzers.core.project import Project
from ascend_analyzers.core.source import Span
from ascend_analyzers.opdef.reader import HEADER_SUFFIXES, SOURCE_SUFFIXES

_CODE = SOURCE_SUFFIXES + HEADER_SUFFIXES


class TilingKind(FeatureKind):
    def hover(self, project: Project, path: str, offset: int) -> Hover | None:
        from ascend_analyzers.tiling.queries import hover

        return hover(project, path, offset) if path.endswith(_CODE) else None

    def definition(self, project: Project, path: str, offset: int) -> Sequence[Span]:
        from ascend_analyzers.tiling.queries import definition

        return definition(project, path, offset) if path.endswith(_CODE) else ()

    def references(self, project: Project, path: str, offset: int) -> Sequence[Span]:
        from ascend_analyzers.tiling.queries import references

        return references(project, path, offset) if path.endswith(_CODE) else ()

    def commands(self) -> Mapping[str, Command]:
        return {"ascend.showTiling": _show_tiling}


def _show_tiling(project: Project, invocation: Invocation) -> Outcome | Choices:
    from ascend_analyzers.tiling.queries import show_tiling

    return show_tiling(project, invocation)
