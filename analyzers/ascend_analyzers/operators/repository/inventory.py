"""An operator's directory, with a role for each of its C++ files. It needs no definition."""

from __future__ import annotations

import enum
import os
import re
from typing import NamedTuple

from ascend_analyzers.base.files import Listing
from ascend_analyzers.base.project import Project, cached, walk
from ascend_analyzers.operators.repository.layout import (
    API_FOLDER,
    CMAKE_LISTS,
    CODE_SUFFIXES,
    CPU_FOLDER,
    GRAPH_FOLDER,
    HOST_FOLDERS,
    KERNEL_FOLDER,
    SOURCE_SUFFIXES,
    directory_of,
    is_named_like_definition,
    is_named_like_prototype,
    kernel_folder,
    operator_named,
    operator_root,
)

_DEPENDENCIES = re.compile(rb"\b(?:DEPENDENCIES|add_dependent_ops\s*\()((?:\s*\"?[a-z]\w*\"?)+)")
# They are built for other processors or programs, against other APIs.
_FOREIGN = frozenset({"fusion_pass", "framework", "examples", "docs", CPU_FOLDER, "build", "build_out"})


class Role(enum.Enum):
    HOST = "host"
    KERNEL = "kernel"
    ACLNN = "aclnn"
    PROTOTYPE = "prototype"


class Inventory(NamedTuple):
    root: str
    roles: dict[str, Role]

    def of(self, role: Role) -> list[str]:
        return [path for path, own in self.roles.items() if own is role]


@cached(keep=64)
def inventory_of(project: Project, root: str) -> Inventory:
    is_loose = kernel_folder(project, root) == root

    def own_folders(folder: str, listing: Listing) -> list[str]:
        return [n for n in listing.folders if n not in _FOREIGN and (folder != root or is_loose or n in _PARTS)]

    paths = walk(project.files, root, folders_in=own_folders)
    roles = {path: _role(project, root, path, is_loose) for path in paths if path.endswith(CODE_SUFFIXES)}
    return Inventory(root, {path: role for path, role in roles.items() if role})


_PARTS = {API_FOLDER: Role.ACLNN, KERNEL_FOLDER: Role.KERNEL, **dict.fromkeys((*HOST_FOLDERS, GRAPH_FOLDER), Role.HOST)}


def _role(project: Project, root: str, path: str, is_loose: bool) -> Role | None:
    *folders, name = path[len(root) + 1 :].split(os.sep)
    if is_named_like_prototype(name):
        return Role.PROTOTYPE
    role = next((role for part, role in _PARTS.items() if part in folders), None)
    if role or not is_loose:
        return Role.ACLNN if role is Role.HOST and _is_api(project, path) else role
    source = project.peek(path)
    return Role.KERNEL if source and (b"__aicore__" in source.data or b"__global__" in source.data) else Role.HOST


def _is_api(project: Project, path: str) -> bool:
    """Some projects keep aclnn code and its launcher among the host code."""
    folder, name = os.path.split(path)
    if name.startswith("aclnn_"):
        return True
    is_beside = not is_named_like_definition(name) and any(
        n.startswith("aclnn_") for n in project.listing(folder).files
    )
    source = project.peek(path) if is_beside and "tiling" not in name else None
    return source is not None and b"namespace l0op" in source.data


def code_root(project: Project, folder: str) -> str | None:
    """Like `operator_root`, but a directory of kernels or aclnn code alone is one too. Tests are none."""
    inside = os.path.join(folder, "_")
    root = directory_of(inside) if directory_of(inside) != folder else operator_root(project, folder)
    return (
        None if not root or f"{os.sep}tests{os.sep}" in inside[len(os.path.dirname(os.path.dirname(root))) :] else root
    )


def first_file(project: Project, root: str) -> str | None:
    """The file that stands for a directory's code."""
    roles = inventory_of(project, root).roles
    paths = [path for path, role in roles.items() if role is not Role.PROTOTYPE]
    return min(
        paths,
        key=lambda p: (not is_named_like_definition(p), not p.endswith(SOURCE_SUFFIXES), roles[p] is not Role.HOST),
        default=None,
    )


def dependencies_of(project: Project, root: str) -> list[str]:
    """The directories that its CMake files say it is built with."""
    scripts = (os.path.join(root, folder, CMAKE_LISTS) for folder in ("", *HOST_FOLDERS))
    texts = (re.sub(rb"#.*", b"", source.data) for source in map(project.try_read, scripts) if source)
    names = (name for text in texts for found in _DEPENDENCIES.findall(text) for name in re.findall(rb"\w+", found))
    return list(filter(None, (operator_named(project, name.decode(), root) for name in names)))
