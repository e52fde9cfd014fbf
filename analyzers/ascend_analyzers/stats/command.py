"""`ascend.showStats`."""

from __future__ import annotations

from ascend_analyzers.core.commands import Invocation, Outcome
from ascend_analyzers.core.project import Project
from ascend_analyzers.stats.gather import exported, gather


def show_stats(project: Project, invocation: Invocation) -> Outcome:
    return Outcome(data={"graphs": [exported(graph, str) for graph in gather(project, invocation.path).graphs]})
