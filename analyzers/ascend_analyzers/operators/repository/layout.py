"""Where an operator's files are. Files are paired by directory, because operator types are reused."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice, takewhile

from msgspec import Struct

from ascend_analyzers.base.project import Project, cached, walk

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx")
HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inc", ".inl")
CODE_SUFFIXES = SOURCE_SUFFIXES + HEADER_SUFFIXES
_DEFINITION_NAME = re.compile(r"_def(_\w*)?\.(cpp|cc|cxx)$")
# The second is older, and has the kernel beside it.
HOST_FOLDERS = ("op_host", "ophost")
KERNEL_FOLDER = "op_kernel"
CPU_FOLDER = "op_kernel_aicpu"
API_FOLDER = "op_api"
GRAPH_FOLDER = "op_graph"
CMAKE_LISTS = "CMakeLists.txt"
# From the top of a repository.
BUILD_SCRIPTS_FOLDER = "cmake"

_ARCHITECTURE_FOLDERS = {"ascend310p": "arch31", "ascend950": "arch35"}
_NOT_BUILT = frozenset({"examples", "docs", "op_api", "build", "build_out"})
_PACKAGE_CALL = re.compile(rb"^[ \t]*npu_op_(package|kernel_sources|kernel_library)\s*\(", re.M)
_PART = re.compile(r"[/\\](?:tests[/\\][us]t|op_?host|op_kernel|op_graph|op_api)[/\\]")
_DEEPEST_FILE = 5
_MOST_FILES_AROUND = 500
_WORD_START = re.compile(r"(?<=[^A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def snake_case(operator_type: str) -> str:
    """As CANN's generator does it: `FooV2` gives `foo_v2`, and `Foo3DBar` gives `foo3_d_bar`."""
    return _WORD_START.sub("_", operator_type).lower()


def letters_of(name: str) -> str:
    """A name without its case and underscores, in which `keepDims` and `keep_dims` are the same."""
    return name.replace("_", "").lower()


class Layout(Struct, frozen=True):
    definition: str
    # The operator's or the project's directory; None for a definition that lies in no layout that we know.
    root: str | None
    # Whether the folder is one operator's, with its build files. In msOpGen projects it holds many, and none.
    is_standard: bool
    # Empty in a project that keeps host code and kernels wherever it likes.
    host_name: str = ""

    @classmethod
    def of(cls, definition: str) -> Layout:
        """As far as the path alone tells; `layout_of` also knows the projects that have no host folder."""
        host = host_folder(definition)
        if host is None:
            return cls(definition, None, False)
        is_standard = host == os.path.dirname(definition) and is_named_like_definition(definition)
        return cls(definition, os.path.dirname(host), is_standard, os.path.basename(host))

    @property
    def key(self) -> str:
        """What the build calls the operator."""
        return os.path.basename(self.root or "")

    @property
    def variant(self) -> str:
        """The folder below `op_host`, such as `arch35`, of a definition that repeats a type for one architecture."""
        return os.path.dirname(self.definition)[len(self.host) + 1 :] if self.host_name else ""

    @property
    def host(self) -> str:
        return self.path(self.host_name) if self.host_name else self.path()

    @property
    def host_code_folders(self) -> tuple[str, str]:
        return self.host, self.path(GRAPH_FOLDER)

    @property
    def api_folders(self) -> tuple[str, str]:
        return self.path(API_FOLDER), os.path.join(self.host, API_FOLDER)

    @property
    def config_folder(self) -> str:
        return os.path.join(self.host, "config")

    def binary_config(self, soc: str) -> str:
        return os.path.join(self.config_folder, soc, f"{self.key}_binary.json")

    def path(self, *parts: str) -> str:
        return os.path.join(self.root or os.path.dirname(self.definition), *parts)

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.path()).replace(os.sep, "/")


def host_folder(path: str) -> str | None:
    """The host folder that a file lies in, directly or a few levels down."""
    folder = os.path.dirname(path)
    for _ in range(_DEEPEST_FILE - 1):
        if os.path.basename(folder) in HOST_FOLDERS:
            return folder
        folder = os.path.dirname(folder)
    return None


def directory_of(path: str) -> str:
    """The operator's directory as far as the path alone tells, and else the file's folder."""
    part = _PART.search(path)
    return path[: part.start()] if part else os.path.dirname(path)


def layout_of(project: Project, definition: str) -> Layout:
    layout = Layout.of(definition)
    return layout if layout.root else Layout(definition, package_root(project, os.path.dirname(definition)), False)


def host_in(project: Project, root: str) -> str | None:
    return next(filter(project.files.is_folder, (os.path.join(root, name) for name in HOST_FOLDERS)), None)


def kernel_folder(project: Project, root: str) -> str:
    """Beside `ophost`, and where there is no host folder, kernels lie in the directory itself."""
    usual, signs = os.path.join(root, KERNEL_FOLDER), (HOST_FOLDERS[0], KERNEL_FOLDER)
    return usual if any(project.files.is_folder(os.path.join(root, name)) for name in signs) else root


def architecture_folder(soc: str) -> str:
    """Where a build that searches `op_kernel` takes a SoC's kernel from, if it finds several."""
    return _ARCHITECTURE_FOLDERS.get(soc, "arch22")


def sources_around(project: Project, layout: Layout, operator_type: str) -> Iterator[str]:
    """Where an operator's code may lie if it is not where we expect it."""
    top = layout.path()
    above = os.path.dirname(top)
    is_a_part = "host" in os.path.basename(top) or letters_of(os.path.basename(above)) == letters_of(operator_type)
    if layout.root is None and is_a_part and above in project.ancestors(top):
        top = above
    paths = walk(project.files, top, folders_in=lambda _, listing: [n for n in listing.folders if n not in _NOT_BUILT])
    return (path for path in islice(paths, _MOST_FILES_AROUND) if path.endswith((*SOURCE_SUFFIXES, ".asc")))


@cached(keep=16)
def find_above(project: Project, folder: str, *parts: str) -> str | None:
    """The nearest file at a relative path, from a folder up to the root of its repository."""
    paths = (os.path.join(parent, *parts) for parent in project.ancestors(folder))
    return next(filter(project.files.is_file, paths), None)


def operator_root(project: Project, folder: str) -> str | None:
    """The operator directory that a folder is, or lies in."""
    hosts = (parent for parent in _near_ancestors(project, folder) if host_in(project, parent))
    return next(hosts, None) or package_root(project, folder)


def package_root(project: Project, folder: str) -> str | None:
    """The top of the project that a folder lies in, if that is made from CANN's current template."""
    calls = {parent: package_calls(project, parent) for parent in _near_ancestors(project, folder)}
    declaring = (parent for parent, names in calls.items() if b"package" in names)
    return next(declaring, None) or next(filter(calls.get, calls), None)


def _near_ancestors(project: Project, folder: str) -> Iterator[str]:
    near = islice(project.ancestors(folder), _DEEPEST_FILE)
    return takewhile(lambda parent: os.path.basename(parent) != "tests", near)


@cached(keep=64)
def package_calls(project: Project, folder: str) -> frozenset[bytes]:
    source = project.try_read(os.path.join(folder, CMAKE_LISTS))
    return frozenset(_PACKAGE_CALL.findall(source.data) if source and b"npu_op_" in source.data else ())


@cached(keep=4)
def operator_folders(project: Project, top: str) -> dict[str, list[str]]:
    """The folders two or three levels below `top`, where operators lie, by the letters of their names."""
    found: dict[str, list[str]] = {}
    for group in (top, os.path.join(top, "experimental")):
        for category in project.listing(group).folders:
            for name in () if category.startswith(".") else project.listing(os.path.join(group, category)).folders:
                found.setdefault(letters_of(name), []).append(os.path.join(group, category, name))
    return found


def is_named_like_definition(path: str) -> bool:
    return _DEFINITION_NAME.search(os.path.basename(path)) is not None


def is_named_like_prototype(path: str) -> bool:
    return path.endswith(".h") and "_proto" in os.path.basename(path)


def operator_named(project: Project, name: str, near: str) -> str | None:
    """The directory of another operator of the same repository."""
    if project.files.is_folder(sibling := os.path.join(os.path.dirname(near), name)):
        return sibling
    # An operator lies two folders below the root of its repository, or three if it is experimental.
    found = (operator_folders(project, top).get(letters_of(name), ()) for top in list(project.ancestors(near))[2:4])
    return next((root for roots in found for root in roots), None)


HOST_TESTS = ("tests", "ut", "op_host")
SYSTEM_TESTS = ("tests", "st")
_HOST_MARK = os.sep + os.path.join(*HOST_TESTS, "")


def is_param_header(path: str) -> bool:
    return path.endswith("param.h") and _HOST_MARK in path


def is_driver(path: str) -> bool:
    return path.endswith(".cpp") and _HOST_MARK in path and os.path.basename(path).startswith("test_")


def files_in_tests(project: Project, tests: str) -> list[str]:
    """The files of a `tests` folder that upstream's builds can take cases from."""
    folders = (os.path.join(tests, *parts[1:]) for parts in (HOST_TESTS, SYSTEM_TESTS))
    return [path for folder in folders for path in walk(project.files, folder)]
