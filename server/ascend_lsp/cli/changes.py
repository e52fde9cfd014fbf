"""`check --changed-since`: the inputs whose findings a change may alter."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from ascend_analyzers.analysis import Analysis
from ascend_analyzers.compatibility.reach import Reach
from ascend_analyzers.core.files import Files
from ascend_analyzers.core.project import Project, walk
from ascend_analyzers.core.setting_values import SettingsError
from ascend_analyzers.core.settings_file import SETTINGS_FILE
from ascend_analyzers.gate.baseline import BASELINE_FILE
from ascend_lsp.cli.git import LINK_MODE, Entry, Repository
from ascend_lsp.cli.git_files import CommitFiles, MissingObject
from ascend_lsp.cli.inputs import Input


def touched(analysis: Analysis, inputs: Sequence[Input], ref: str) -> list[Input]:
    """The inputs, in order, that are touched by what changed since the merge base of `ref` and `HEAD`.

    Raises `CannotRun` if git cannot tell.
    """
    top = os.path.commonpath([os.path.dirname(item.path) for item in inputs] or [os.getcwd()])
    repository = Repository(top)
    base = repository.merge_base(ref, "HEAD")
    changed = with_aliases(analysis.files, repository.changed_since(base), repository.index)
    if not changed:
        return []
    if _changes_the_gate(analysis, repository, top, changed):
        return list(inputs)
    project = analysis.project(os.path.join(top, ""))
    paths = [*repository.index, *headers_outside(project, repository)]
    places = [repository.inside(item.path) for item in inputs]
    with CommitFiles(repository, base) as files:
        try:
            affected = Reach(Project(files, project.settings), project, repository.root, changed, paths).among(places)
        except MissingObject:
            return list(inputs)
    return [item for item, place in zip(inputs, places, strict=True) if place in affected]


def _changes_the_gate(analysis: Analysis, repository: Repository, top: str, changed: Collection[str]) -> bool:
    """Whether a baseline changed, or the settings file that was named. Either may lie anywhere."""
    configured = (path for path in repository.index if path.endswith((SETTINGS_FILE, "pyproject.toml")))
    named = [analysis.overrides.settings_file]
    for path in (os.path.join(top, ""), *(path for path in configured if path.startswith(os.path.join(top, "")))):
        # Settings that no input uses, such as a test's, may be wrong on purpose.
        with suppress(SettingsError):
            baseline = analysis.project(path).settings.baseline
            named += [baseline] if isinstance(baseline, str) else []
    return any(repository.inside(path) in changed for path in named if path) or any(
        path.endswith(os.sep + BASELINE_FILE) for path in changed
    )


def with_aliases(files: Files, changed: Iterable[str], entries: dict[str, Entry]) -> set[str]:
    """Add the files in changed submodules, and the paths by which links lead to changed files."""
    paths = {found for path in changed for found in (path, *(walk(files, path) if files.is_folder(path) else ()))}
    links = {path: os.path.realpath(path) for path, entry in entries.items() if entry.mode == LINK_MODE}
    real = [os.path.realpath(path) + os.sep for path in paths] if links else []
    for link, target in links.items():
        paths.update(link + path[len(target) : -1] for path in real if path.startswith(target + os.sep))
    return paths


def headers_outside(project: Project, repository: Repository) -> list[str]:
    """The files of the include folders that git does not track. They may include some that it does."""
    folders = project.settings.include_dirs
    return [path for folder in folders for path in walk(project.files, folder) if path not in repository.index]
