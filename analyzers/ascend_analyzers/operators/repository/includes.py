"""The one way from an `#include` to a file. A build's include path is not known, so the customary ones are tried."""

from __future__ import annotations

import os
import re

from ascend_analyzers.base.project import Project, cached, walk
from ascend_analyzers.cpp.preprocess.dialect import Dialect
from ascend_analyzers.operators.repository.layout import HOST_FOLDERS, KERNEL_FOLDER, operator_named, operator_root

# CANN's own headers are modelled and never read, even where they are installed.
CANN_HEADER = re.compile(
    r"(register|graph|exe_graph|tiling/(tiling_api|platform)|platform|external|opdev|acl|aclnn|atvoss|kernel_tiling|lib)\b[/.]"
    r"|(op_def\w*|op_config_registry|kernel_operator\w*|log/log|util/\w+|securec)\.h"
)
_CUSTOMARY = ("", "include", "inc", "utils/inc", "common", "common/inc", "common/include")
_BELOW_COMMON = ("common/inc/op_host", "common/inc/op_api", "common/inc/op_kernel", "common/stub/op_api")
_OPAQUE = re.compile(
    rb"OPS?_LOG_?[DIWE](?:VENT)?|\w*_INNER_ERR_REPORT\w*|OP_LOGE_(?:FOR|WITH)\w+|OPS_REPORT_\w+_ERR|GM_ADDR"
    rb"|REGISTER_\w*TILING_TEMPLATE\w*"
)
_TEST_ONLY = re.compile(rb"\w*(?:_TEST_|_UT_|CPU_DEBUG|_TEST\b|_UT\b)\w*")


@cached(keep=4096)
def find_header(project: Project, folder: str, name: str) -> str | None:
    def first(*folders: str) -> str | None:
        return next(
            filter(project.files.is_file, (os.path.normpath(os.path.join(f, name)) for f in folders if f)), None
        )

    if CANN_HEADER.match(name):
        return first(folder) if "/" not in name else None
    found = first(folder, *project.settings.include_dirs) or _staged(project, folder, name)
    found = found or first(*_search_path(project, folder))
    root = None if found or "/" in name else operator_root(project, folder)
    return found or (root and _own_headers(project, root).get(name))


@cached(keep=256)
def _search_path(project: Project, folder: str) -> list[str]:
    """Nearest first. A category's or a repository's shared folders are on it too."""
    parent = os.path.dirname(folder)
    is_top = parent == folder or project.files.exists(os.path.join(folder, ".git"))
    names = [name for name in (*_CUSTOMARY, *_BELOW_COMMON) if _exists(project, folder, name)]
    return [
        *(os.path.join(folder, name) for name in names),
        *(() if is_top or not folder else _search_path(project, parent)),
    ]


def _exists(project: Project, folder: str, inner: str) -> bool:
    steps = inner.split("/")
    return not inner or all(project.files.is_folder(os.path.join(folder, *steps[: n + 1])) for n in range(len(steps)))


def _staged(project: Project, folder: str, name: str) -> str | None:
    """Kernels are built side by side, each `op_kernel` under its operator's name, and include each other so."""
    owner, is_kernel, inner = folder.rpartition(os.sep + KERNEL_FOLDER)
    # The operator's own folder is on the include path too, for a file that lies deeper.
    for start in (inner, "") if is_kernel and name.startswith("../") else ():
        _, lender, *rest = os.path.normpath(os.path.join(os.sep + os.path.basename(owner) + start, name)).split(os.sep)
        root = operator_named(project, lender, owner)
        if root and project.files.is_file(path := os.path.join(root, KERNEL_FOLDER, *rest)):
            return path
    return None


@cached(keep=16)
def _own_headers(project: Project, root: str) -> dict[str, str | None]:
    """By name, since the build may put any of an operator's folders on the include path. None if two share it."""
    found: dict[str, str | None] = {}
    for part in (*HOST_FOLDERS, KERNEL_FOLDER, "op_api"):
        for path in walk(project.files, os.path.join(root, part)):
            found[os.path.basename(path)] = None if os.path.basename(path) in found else path
    return found


def _prelude() -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "prelude.h"), "rb") as file:
        return file.read()


CANN = Dialect(_prelude, find_header, _OPAQUE.fullmatch, _TEST_ONLY.fullmatch)
