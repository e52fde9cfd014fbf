"""Host code that several operators use. Its indices are right for the others, so they are listed and never moved."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.preprocess.headers import read_header
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.definition.finding import types_defined_in
from ascend_analyzers.operators.repository.includes import CANN
from ascend_analyzers.operators.repository.layout import CODE_SUFFIXES, SOURCE_SUFFIXES, directory_of, host_folder
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.signature.reads import READ_PATTERNS
from ascend_analyzers.operators.whole.operator import WholeOperator

# CANN's helpers that take tensors from the context by their positions.
_POSITIONAL = re.compile(
    rb"\b(?:InferShape4(?:Elewise|Broadcast|Reduce)|Tiling4ReduceOp|(?:Elewise|Broadcast)BaseTiling|GetInputParam)\b"
)


def leave(job: Job, shift: Shift, borrowers: dict[str, Span]) -> None:
    whole, side = job.after(), shift.slot.side
    for operator, span in {os.path.basename(directory_of(path)): span for path, span in borrowers.items()}.items():
        job.leave(span, tr("`{}` uses this operator's host code, in which indices have moved", operator))
    for span in _registered_elsewhere(job) if shift.is_reordering(whole) or not whole.host.uses else ():
        job.leave(span, tr("this code serves `{}` too; change it for {}", whole.type, shift.slot.label))
    if not shift.is_reordering(whole):
        return
    reading, message = dict[str, Span](), tr("this is shared code, and reads by positions that have moved")
    fixed_read = re.compile(rb"(?:%s)\s*\(\s*(?:\w+::)*(?:(\d+)|k?[A-Z])" % READ_PATTERNS[side])
    for header in (read_header(job.project, CANN, path) for path in whole.host.paths):
        if side is not Side.ATTRIBUTE and (helper := _POSITIONAL.search(header.text)):
            job.leave(Span(header.path, *helper.span()), message)
        for include in header.includes:
            if include.path and not include.path.startswith(os.path.join(job.root, "")):
                files = include.path, os.path.splitext(include.path)[0] + ".cpp"
                reads = (read for path in files for read in fixed_read.finditer(code_text(job.source(path))))
                if any(not read[1] or int(read[1]) >= shift.slot.position for read in reads):
                    reading.setdefault(include.path, include.span)
    for span in reading.values():
        job.leave(span, message)


def _registered_elsewhere(job: Job) -> Iterator[Span]:
    """An operator of the same name has a definition of its own."""
    own, name = os.path.join(job.root, ""), job.before.type.encode()
    registration = re.compile(rb'(?:IMPL_OP|REGISTER_\w*TILING_TEMPLATE)\w*\s*\(\s*"?(%s)\b' % name)
    for path in job.files_around():
        if path.endswith(SOURCE_SUFFIXES) and host_folder(path) and not path.startswith(own):
            found = name in job.source(path).data and registration.search(code_text(job.source(path)))
            if found and job.before.type not in dict(types_defined_in(job.project, directory_of(path))):
                yield Span(path, *found.span(1))


def borrowers_of(job: Job, whole: WholeOperator) -> dict[str, Span]:
    """The files of other operators that include a host header of this one, if that comes with reads by index."""
    reading = {os.path.splitext(use.scope.file.path)[0] for use in whole.host.uses}
    headers = {
        p
        for p in whole.host.paths
        if not p.endswith(SOURCE_SUFFIXES)
        and (os.path.splitext(p)[0] in reading or re.search(rb"(?i)_(index|idx)", job.source(p).data))
    }
    own, mark, found = os.path.join(job.root, ""), os.path.basename(job.root).encode() + b"/", dict[str, Span]()
    for path in job.files_around() if headers else ():
        if (
            path.endswith(CODE_SUFFIXES)
            and host_folder(path)
            and not path.startswith(own)
            and mark in job.source(path).data
        ):
            found.update(
                (path, one.span) for one in read_header(job.project, CANN, path).includes if one.path in headers
            )
    return found
