"""Host code that several operators use. Its indices are right for the others, so they are listed and never moved."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import walk
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.preprocess.headers import read_header
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.definition.finding import types_defined_in
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.repository.includes import CANN
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import (
    CODE_SUFFIXES,
    KERNEL_FOLDER,
    SOURCE_SUFFIXES,
    directory_of,
    host_folder,
)
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.signature.reads import READ_PATTERNS

_REGISTERS = rb"IMPL_OP|REGISTER_\w*TILING_TEMPLATE"
_TILING_OR_LAUNCH = rb"IMPL_OP_OPTILING|REGISTER_\w*TILING_TEMPLATE|ADD_TO_LAUNCHER_LIST_AICORE"
# CANN's helpers that take tensors from the context by their positions.
_POSITIONAL = re.compile(
    rb"\b(?:InferShape4(?:Elewise|Broadcast|Reduce)|Tiling4ReduceOp|(?:Elewise|Broadcast)BaseTiling|GetInputParam)\b"
)


def leave(job: Job, shift: Shift) -> None:
    whole, side = job.after(), shift.slot.side
    for span in _registered_elsewhere(job) if shift.is_reordering(whole) or not whole.host.uses else ():
        job.leave(span, tr("this code serves `{}` too; change it for {}", whole.type, shift.slot.label))
    if not shift.is_reordering(whole):
        return
    reading, message = dict[str, Span](), tr("this is shared code, and reads by positions that have moved")
    fixed_read = re.compile(
        rb"(?:%s)\s*\(\s*(?:static_cast<\w+>\()?(?:\w+::)*(?:(\d+)|k?[A-Z]|\w+\+\+)" % READ_PATTERNS[side]
    )
    # CMake may put any folder below the category's `common` on the include path.
    common = {
        os.path.basename(p): p for p in walk(job.project.files, os.path.join(os.path.dirname(job.root), "common"))
    }
    for header in (read_header(job.project, CANN, path) for path in whole.host.paths):
        if side is not Side.ATTRIBUTE and (helper := _POSITIONAL.search(header.text)):
            job.leave(Span(header.path, *helper.span()), message)
        for include in header.includes:
            shared = include.path or common.get(include.name)
            if shared and not shared.startswith(os.path.join(job.root, "")):
                files = shared, os.path.splitext(shared)[0] + ".cpp"
                reads = (read for path in files for read in fixed_read.finditer(code_text(job.source(path))))
                if any(not read[1] or int(read[1]) >= shift.slot.position for read in reads):
                    reading.setdefault(shared, include.span)
    for span in reading.values():
        job.leave(span, message)


def leave_elsewhere(job: Job, new: str, like: str, socs: Sequence[str]) -> None:
    """A tiling or a launcher in another folder, for a new dtype or SoC; where it names the model, if it does."""
    message = tr("this code serves `{}` too; change it for {}", job.before.type, f"`{new}`")
    for span in _registered_elsewhere(job, _TILING_OR_LAUNCH) if not _is_all_here(job) else ():
        # The tilings of single architectures are named after the one that chooses among them.
        folder, stem = os.path.split(os.path.splitext(span.path)[0])
        variants = (p for p in walk(job.project.files, folder) if os.path.basename(p).startswith(f"{stem}_arch"))
        for path in (span.path, *job.built_for(variants, socs)):
            if model := re.search(rb"(?i)\b%s\b" % like.encode(), code_text(job.source(path))):
                job.leave_unvisited([Span(path, *model.span())], message)
        job.leave_unvisited([span], message)


def _is_all_here(job: Job) -> bool:
    """So the repository need not be searched."""
    gates = Gates.of(job.before)
    return bool(job.tilings()) and (bool(gates.launchers) or not gates.interfaces)


def _registered_elsewhere(job: Job, macros: bytes = _REGISTERS) -> Iterator[Span]:
    """An operator of the same name has a definition of its own."""
    own, name = os.path.join(job.root, ""), job.before.type.encode()
    registration = re.compile(rb'(?:%s)\w*\s*\(\s*"?(%s)\b' % (macros, name))
    for path in job.files_around():
        is_code = host_folder(path) or f"{os.sep}op_api{os.sep}" in path
        if path.endswith(SOURCE_SUFFIXES) and is_code and not path.startswith(own):
            found = name in job.source(path).data and registration.search(code_text(job.source(path)))
            if found and job.before.type not in dict(types_defined_in(job.project, directory_of(path))):
                yield Span(path, *found.span(1))


def borrowers_of(job: Job, role: Role) -> dict[str, set[str]]:
    """The files of other operators that include this one's headers, each with all that it so gets."""
    code, own, found = job.code(role), os.path.join(job.root, ""), dict[str, set[str]]()
    mark, is_host = os.path.basename(job.root).encode() + b"/", role is Role.HOST
    for path in (path for path in job.files_around() if path.endswith(CODE_SUFFIXES) and not path.startswith(own)):
        is_alike = host_folder(path) if is_host else f"{os.sep}{KERNEL_FOLDER}{os.sep}" in path
        if (
            is_alike
            and f"{os.sep}tests{os.sep}" not in path[len(directory_of(path)) :]
            and mark in job.source(path).data
        ):
            header = read_header(job.project, CANN, path)
            included = (one.path for one in header.includes if one.path and one.path in code.paths)
            found[path] = seen = {one for top in included for one in code.program.visible_from(top)}
            # The sources behind the classes and functions that it names.
            named = (f for f in (code.defined if seen and is_host else ()) if (f.owner or f.name.text) in header.words)
            sources = {f.unit.path for f in named if "static" not in f.qualifiers}
            seen |= {one for top in sources if top.endswith(SOURCE_SUFFIXES) for one in code.program.visible_from(top)}
    return {path: seen for path, seen in found.items() if seen}


def operators_with(borrowers: dict[str, set[str]], path: str) -> list[str]:
    """Those that get a file, or the header that declares its functions."""
    stem = os.path.splitext(path)[0]
    users = (user for user, seen in borrowers.items() if any(os.path.splitext(one)[0] == stem for one in seen))
    return sorted({os.path.basename(directory_of(user)) for user in users})
