"""The statistics command, and its lens on AscIR dumps. Nothing else is imported until it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ascend_analyzers.ascir.kind import graphs
from ascend_analyzers.core.commands import Command, Invocation, Outcome
from ascend_analyzers.core.features import Action, FeatureKind, Lens
from ascend_analyzers.core.project import Project
from ascend_analyzers.core.source import Span

SHOW_STATS = "ascend.showStats"
_TITLE = "Show graph statistics"
# Nobody reads the result of a lens or an action, so the server is to open it.
_SHOW = {"show": True}


class StatsKind(FeatureKind):
    dump_commands = frozenset({SHOW_STATS})

    def lenses(self, project: Project, path: str) -> Sequence[Lens]:
        names = [subject.graph.name.span for subject in graphs(project, path) if subject.graph.nodes]
        return [Lens(span, _TITLE, Invocation(SHOW_STATS, path, span.start, _SHOW)) for span in names]

    def actions(self, project: Project, selection: Span) -> Sequence[Action]:
        invocation = Invocation(SHOW_STATS, selection.path, selection.start, _SHOW)
        return [Action(_TITLE, "source", invocation)] if graphs(project, selection.path) else []

    def commands(self) -> Mapping[str, Command]:
        return {SHOW_STATS: _show_stats}


def _show_stats(project: Project, invocation: Invocation) -> Outcome:
    from ascend_analyzers.stats.command import show_stats

    return show_stats(project, invocation)
