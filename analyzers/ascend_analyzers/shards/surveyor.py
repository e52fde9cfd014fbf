"""The survey of a repository for an editor. It takes seconds, so it has files of its own and can run on any thread."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ascend_analyzers.core.background import prepare
from ascend_analyzers.core.project import Project
from ascend_analyzers.core.settings import Settings
from ascend_analyzers.core.source import Source
from ascend_analyzers.core.workspace import Workspace
from ascend_analyzers.shards.model import ShardError
from ascend_analyzers.shards.survey import socs_by_definition


class _Survey(NamedTuple):
    taken_at: float
    socs: Mapping[str, frozenset[str]]


class _Surveyor:
    def __init__(self, settings: Settings) -> None:
        self._workspace = Workspace()
        self._project = Project(self._workspace.files, settings)
        self.latest: dict[str, _Survey] = {}

    def take(self, root: str, buffers: Sequence[Source]) -> None:
        self._workspace.mirror(buffers, self._workspace.overrides)
        socs = socs_by_definition(self._project, root)
        self.latest[root] = _Survey(time.monotonic(), socs)


_SURVEYORS: WeakKeyDictionary[Project, _Surveyor] = WeakKeyDictionary()


def recent_survey(project: Project, root: str, max_age: float) -> Mapping[str, frozenset[str]]:
    """The SoCs of each definition. Raises `ShardError` if the caller could not wait for the first survey."""
    if project not in _SURVEYORS:
        _SURVEYORS[project] = _Surveyor(project.settings)
    surveyor = _SURVEYORS[project]
    if root not in surveyor.latest or time.monotonic() - surveyor.latest[root].taken_at >= max_age:
        prepare((surveyor, root), partial(surveyor.take, root, project.files.buffers()))
    if root not in surveyor.latest:
        raise ShardError("the repository is still being read; ask again in a moment")
    return surveyor.latest[root].socs
