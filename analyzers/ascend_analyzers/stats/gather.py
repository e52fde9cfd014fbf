"""From files and folders to measured graphs, and from those to the ones that were asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ascend_analyzers.ascir.detect import may_be_dump
from ascend_analyzers.core.files import Unreadable
from ascend_analyzers.core.limits import LimitExceeded
from ascend_analyzers.core.progress import checkpoint
from ascend_analyzers.core.project import Project, walk
from ascend_analyzers.graphs.model import MeasuredGraph
from ascend_analyzers.pypto.measure import DumpError, graphs_in_file, graphs_in_folder


@dataclass
class Gathered:
    graphs: list[MeasuredGraph] = field(default_factory=list)
    # Paths that could not be measured, and why.
    problems: list[tuple[str, str]] = field(default_factory=list)

    def take(self, read: Callable[[Project, str], Sequence[MeasuredGraph]], project: Project, path: str) -> None:
        try:
            self.graphs += read(project, path)
        except (DumpError, Unreadable, LimitExceeded) as error:
            self.problems.append((path, str(error)))


def gather(project: Project, path: str) -> Gathered:
    found = Gathered()
    if project.files.is_folder(path):
        found.take(graphs_in_folder, project, path)
        for file in filter(may_be_dump, walk(project.files, path)):
            checkpoint("looking for AscIR dumps")
            found.take(_ascir_graphs, project, file)
    else:
        found.take(graphs_in_file, project, path)
    return found


def _ascir_graphs(project: Project, path: str) -> Sequence[MeasuredGraph]:
    return ()


def exported(graph: MeasuredGraph, show_path: Callable[[str], str]) -> dict[str, object]:
    return {
        "path": show_path(graph.path),
        "name": graph.name,
        "kind": graph.kind,
        "report": graph.report,
        "notes": list(graph.notes),
    }
