"""What an operator's own CMake files say about it."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec import Struct

from ascend_analyzers.core.findings import Finding
from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.layout import Layout
from ascend_analyzers.operator.readers.cmake import Command, read_cmake

_MODULE_COMMANDS = ("add_modules_sources", "add_all_modules_sources", "add_mc2_modules_sources")
_MODULE_KEYWORDS = frozenset(
    {"OPTYPE", "ACLNNTYPE", "COMPUTE_UNIT", "TILING_DIR", "DEPENDENCIES", "DIR", "DISABLE_IN_OPP"}
    | {"HOSTCPU", "HOSTNAME", "MODE"}
)
_KERNEL_KEYWORDS = frozenset({"KERNEL_SRC", "COMPUTE_UNITS", "AUTO_SYNC", "SIMPLIFIED_KEY", "IMPL_MODE", "OPTIONS"})


class ModuleCall(NamedTuple):
    """`add_modules_sources`. A list is None if it is unknown."""

    command: Command

    def values(self, keyword: str) -> list[Name] | None:
        return self.command.values(keyword, _MODULE_KEYWORDS)


class KernelCall(NamedTuple):
    """`add_kernel_sources`. No SoCs means all of them; a list is None if it is unknown."""

    sources: list[Name] | None
    socs: list[Name] | None

    def may_cover(self, soc: str) -> bool:
        return not self.socs or any(name.text == soc for name in self.socs)


class OperatorBuild(Struct, frozen=True):
    modules: tuple[ModuleCall, ...] = ()
    kernels: tuple[KernelCall, ...] = ()
    commands: tuple[Command, ...] = ()
    faults: tuple[Finding, ...] = ()
    # False if a file that could not be read may choose the kernel.
    kernels_known: bool = True

    @property
    def modules_in_force(self) -> tuple[ModuleCall, ...]:
        """None if two files make the call: repositories differ in which of them they read."""
        return self.modules if len({call.command.name.span.path for call in self.modules}) == 1 else ()

    @property
    def launches_kernels_itself(self) -> bool:
        """`ascendc_library` makes kernels that host code calls directly, whatever their files and entries are named."""
        return any(command.name.text == "ascendc_library" for command in self.commands)

    def commands_naming(self, file_name: str) -> list[Command]:
        """The commands that take a source file by hand, by its name or by a pattern."""
        return [c for c in self.commands if any(word and _names_file(word.text, file_name) for word in c.words)]

    def interface_of(self, file_name: str) -> Name | None:
        """The `ACLNNTYPE` of a definition."""
        for call in self.modules_in_force:
            stems, kinds = call.values("OPTYPE"), call.values("ACLNNTYPE") or []
            for stem, kind in zip([None] if stems == [] else stems or (), kinds, strict=False):
                if stem is None or file_name.startswith(f"{stem.text}_def"):
                    return kind
        return None


def _names_file(word: str, file_name: str) -> bool:
    return word.endswith(".cpp") and fnmatchcase(file_name, re.split(r"[/\\]", word)[-1])


@cached(keep=16)
def is_vendored(project: Project, layout: Layout) -> bool:
    """Whether the folder above takes the definition's source by hand, to reuse its host code in other operators."""
    above = os.path.join(os.path.dirname(layout.path()), "CMakeLists.txt")
    own = f"{layout.key}/op_host/{os.path.basename(layout.definition)}".encode(errors="replace")
    source = project.try_read(above) if layout.is_standard else None
    if source is None or own not in source.data:
        return False
    return re.search(rb"^[^#\n]*(?<![\w-])" + re.escape(own), source.data, re.M) is not None


@cached(keep=16)
def read_operator_build(project: Project, layout: Layout) -> OperatorBuild:
    top = layout.path("CMakeLists.txt")
    parent = top if project.files.is_file(top) else None
    inner = [os.path.join(layout.path(folder), "CMakeLists.txt") for folder in ("op_host", "op_kernel")]
    by_path = {top: read_cmake(project, top)} if parent else {}
    by_path |= {path: read_cmake(project, path, parent) for path in inner if project.files.is_file(path)}
    files = by_path.values()
    unread = [project.try_read(path) for path, file in by_path.items() if not file.is_read]
    commands = tuple(command for file in files for command in file.commands)
    return OperatorBuild(
        tuple(ModuleCall(command) for command in commands if command.name.text in _MODULE_COMMANDS),
        tuple(
            KernelCall(*(command.values(keyword, _KERNEL_KEYWORDS) for keyword in ("KERNEL_SRC", "COMPUTE_UNITS")))
            for command in commands
            if command.name.text == "add_kernel_sources"
        ),
        commands,
        tuple(fault for file in files for fault in file.faults),
        all(source and b"add_kernel" not in source.data.lower() for source in unread),
    )
