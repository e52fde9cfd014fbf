"""Where an operator's files are. Files are paired by directory, because operator types are reused."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from ascend_analyzers.core.files import Unreadable
from ascend_analyzers.core.project import Project, cached, walk
from ascend_analyzers.opdef.kind import is_definition
from ascend_analyzers.opdef.reader import SOURCE_SUFFIXES, host_folder, is_named_like_definition, read_definitions

_DEEPEST_FILE = 5
_WORD_START = re.compile(r"(?<=[^A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def snake_case(operator_type: str) -> str:
    """As CANN's generator does it: `FooV2` gives `foo_v2`, and `Foo3DBar` gives `foo3_d_bar`."""
    return _WORD_START.sub("_", operator_type).lower()


def letters_of(name: str) -> str:
    """A name without its case and underscores, in which `keepDims` and `keep_dims` are the same."""
    return name.replace("_", "").lower()


class Layout(Struct, frozen=True):
    definition: str
    # The folder that holds `op_host`; None for a definition that lies anywhere else.
    root: str | None
    # Whether the folder is one operator's, with its build files. In msOpGen projects it holds many, and none.
    is_standard: bool

    @classmethod
    def of(cls, definition: str) -> Layout:
        host = host_folder(definition)
        is_standard = host == os.path.dirname(definition) and is_named_like_definition(definition)
        return cls(definition, host and os.path.dirname(host), is_standard)

    @property
    def key(self) -> str:
        """What the build calls the operator."""
        return os.path.basename(self.root or "")

    @property
    def variant(self) -> str:
        """The folder below `op_host`, such as `arch35`, of a definition that repeats a type for one architecture."""
        return os.path.dirname(self.definition)[len(self.path("op_host", "")) :] if self.root else ""

    def path(self, *parts: str) -> str:
        return os.path.join(self.root or os.path.dirname(self.definition), *parts)


@cached(keep=16)
def find_above(project: Project, folder: str, *parts: str) -> str | None:
    """The nearest file at a relative path, from a folder up to the root of its repository."""
    paths = (os.path.join(parent, *parts) for parent in project.ancestors(folder))
    return next(filter(project.files.is_file, paths), None)


def operator_root(project: Project, folder: str) -> str | None:
    """The operator directory that a folder is, or lies in."""
    for _, parent in zip(range(_DEEPEST_FILE), project.ancestors(folder), strict=False):
        if os.path.basename(parent) == "tests":
            return None
        if project.files.is_folder(os.path.join(parent, "op_host")):
            return parent
    return None


@cached(keep=64)
def definitions_in(project: Project, root: str) -> list[str]:
    host = os.path.join(root, "op_host")
    named = [os.path.join(host, name) for name in project.listing(host).files if is_named_like_definition(name)]
    sources = named or (path for path in walk(project.files, host) if path.endswith(SOURCE_SUFFIXES))
    return [path for path in sources if _defines(project, path)]


def _defines(project: Project, path: str) -> bool:
    try:
        return is_definition(project, path)
    except Unreadable:
        return False


def types_defined_in(project: Project, root: str) -> Iterator[tuple[str, str]]:
    """Each operator type of a directory, with its defining file."""
    for path in definitions_in(project, root):
        yield from ((operator.name.text, path) for operator in read_definitions(project, path).operators)


@cached(keep=4)
def operator_folders(project: Project, top: str) -> dict[str, list[str]]:
    """The folders two or three levels below `top`, where operators lie, by the letters of their names."""
    found: dict[str, list[str]] = {}
    for group in (top, os.path.join(top, "experimental")):
        for category in project.listing(group).folders:
            for name in () if category.startswith(".") else project.listing(os.path.join(group, category)).folders:
                found.setdefault(letters_of(name), []).append(os.path.join(group, category, name))
    return found
