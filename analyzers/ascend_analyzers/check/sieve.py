"""What `exclude` and git's ignore files leave out of a walk."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from typing import NamedTuple

from ascend_analyzers.base.files import Listing
from ascend_analyzers.base.project import Project, is_walked
from ascend_analyzers.base.settings_file import PYPROJECT, SETTINGS_FILE
from ascend_analyzers.check.patterns import ANY_NAME, Pattern, Patterns, compiled, is_below

_GITIGNORE = ".gitignore"
_TELLING_NAMES = frozenset({_GITIGNORE, ".git", SETTINGS_FILE, PYPROJECT})


class _InForce(NamedTuple):
    project: Project
    excluded: Patterns
    ignored: Patterns


class Sieve:
    """For one walk. Its root was asked for, so patterns that would hide it, or all that it holds, do not apply."""

    def __init__(self, project_of: Callable[[str], Project], root: str, is_tracked: Callable[[str], bool]) -> None:
        self._is_tracked = is_tracked
        self._project_of = project_of
        self._root = root
        project = project_of(os.path.join(root, ""))
        self._files = project.files
        # None for a folder that is hidden.
        self._folders: dict[str, _InForce | None] = {root: self._at_root(project)}

    def visible_folders(self, folder: str, listing: Listing) -> list[str]:
        in_force, prefix = self._in_force(folder, (*listing.files, *listing.folders)), os.path.join(folder, "")
        return [
            name
            for name in filter(is_walked, listing.folders)
            if in_force and not self._hides(in_force, prefix + name, True)
        ]

    def hides(self, path: str) -> bool:
        in_force = self._in_force(os.path.dirname(path))
        return (in_force is None or self._hides(in_force, path, False)) and not self._files.buffer(path)

    def _hides(self, in_force: _InForce, path: str, is_folder: bool) -> bool:
        project, excluded, ignored = in_force
        if excluded.hides(path, is_folder):
            return True
        return project.settings.respect_gitignore and ignored.hides(path, is_folder) and not self._is_tracked(path)

    def _in_force(self, folder: str, names: Collection[str] = _TELLING_NAMES) -> _InForce | None:
        if folder not in self._folders:
            above = self._in_force(os.path.dirname(folder)) if is_below(folder, self._root) else None
            if above is None or self._hides(above, folder, True):
                above = None
            elif not _TELLING_NAMES.isdisjoint(names):
                project = self._project_of(os.path.join(folder, ""))
                excluded = above.excluded if project is above.project else self._excluded(project)
                above = _InForce(project, excluded, _with_ignore_files(project, folder, above.ignored))
            self._folders[folder] = above
        return self._folders[folder]

    def _at_root(self, project: Project) -> _InForce:
        folders, ignored = list(project.ancestors(self._root)), Patterns()
        in_repository = project.files.exists(os.path.join(folders[-1], ".git"))
        for folder in reversed(folders if in_repository else folders[:1]):
            ignored = _with_ignore_files(project, folder, ignored)
        return _InForce(project, self._excluded(project), self._sparing_root(ignored))

    def _excluded(self, project: Project) -> Patterns:
        return self._sparing_root(compiled(project.settings.exclude))

    def _sparing_root(self, patterns: Patterns) -> Patterns:
        anything = os.path.join(self._root, ANY_NAME)
        sweeping = {p for p in patterns.patterns if not p.is_negated and p.matches(anything, False)}
        # `/*` and then `!/src` is a list of what to keep, which is meant for just this walk.
        keeping = {p.folder for p in patterns.patterns if p.is_negated and p.folder == self._root}
        return Patterns(p for p in patterns.patterns if p not in sweeping or p.folder in keeping)


def _with_ignore_files(project: Project, folder: str, inherited: Patterns) -> Patterns:
    paths, patterns = [os.path.join(folder, _GITIGNORE)], list(inherited.patterns)
    if project.files.exists(git := os.path.join(folder, ".git")):
        # Another repository's ignore files stop at a submodule.
        paths, patterns = [os.path.join(_common_folder(project, git), "info", "exclude"), *paths], []
    for source in filter(None, map(project.try_read, paths)):
        lines = source.text().splitlines()
        patterns += [Pattern(folder, line) for line in lines if line.strip("!/ ") and not line.startswith("#")]
    return inherited if tuple(patterns) == inherited.patterns else Patterns(patterns)


def _common_folder(project: Project, git: str) -> str:
    """In a worktree or a submodule, `.git` is a file that says where the folder is."""
    if link := project.try_read(git):
        git = os.path.join(os.path.dirname(git), link.text().removeprefix("gitdir:").strip())
    common = project.try_read(os.path.join(git, "commondir"))
    return os.path.normpath(os.path.join(git, common.text().strip())) if common else git
