"""The files that are built together for an operator's host and for its kernel."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.cpp.index.program import Program
from ascend_analyzers.cpp.preprocess.headers import closure, read_header
from ascend_analyzers.operators.repository.includes import CANN
from ascend_analyzers.operators.repository.inventory import Role, dependencies_of, inventory_of
from ascend_analyzers.operators.repository.layout import Layout, host_folder, operator_root


@cached(keep=8)
def program_of(project: Project, paths: tuple[str, ...]) -> Program:
    """Making it reads every file that it can parse later, so it is kept exactly as long as it is right."""
    return Program(project, CANN, paths)


def lenders(project: Project, root: str, paths: Iterable[str]) -> list[str]:
    """The other directories that some files include from, or that the operator's CMake depends on."""
    outside = (header.path for header in closure(project, CANN, paths) if not header.path.startswith(root + os.sep))
    roots = (operator_root(project, folder) for folder in dict.fromkeys(map(os.path.dirname, outside)))
    return [other for other in dict.fromkeys([*roots, *dependencies_of(project, root)]) if other and other != root]


def lent_host_code(project: Project, root: str, paths: Iterable[str]) -> list[str]:
    return [path for other in lenders(project, root, paths) for path in inventory_of(project, other).of(Role.HOST)]


def is_included_elsewhere(project: Project, layout: Layout) -> bool:
    """Only the operator's own category is searched, and only once something there looks wrong."""
    category = os.path.dirname(layout.path())
    if not layout.is_standard or category not in project.ancestors(layout.path()):
        return False
    others = (os.path.join(category, name) for name in project.listing(category).folders if name != layout.key)
    return any(layout.host in included_hosts(project, other) for other in others)


@cached(keep=1024)
def included_hosts(project: Project, root: str) -> set[str | None]:
    """The host folders that an operator's host code includes from."""
    paths = (path for path in inventory_of(project, root).of(Role.HOST) if project.peek(path))
    found = (inclusion.path for path in paths for inclusion in read_header(project, CANN, path).includes)
    return {host_folder(path) for path in found if path}
