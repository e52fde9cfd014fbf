"""What follows from new or lost rows: the lists of aclnn and tiling, and the README."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.gates.gates import Gate, Gates
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import HOST_TESTS
from ascend_analyzers.operators.signature import dtype_lists, host_branches, kernel_branches, pages, shared_code
from ascend_analyzers.operators.signature.job import Job
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.signature.new_dtype import Gain, NewDtype
from ascend_analyzers.operators.signature.spellings import dtype_in_names, in_prose
from ascend_analyzers.operators.whole.slots import Slot

_WIDE = ("DT_FLOAT", "DT_INT32", "DT_INT64")


def follow(job: Job) -> None:
    old, new = Gates.of(job.before), Gates.of(job.after())
    gains, slots = list[Gain](), {(slot.side, slot.position): slot for slot in new.tensors}
    for soc in (soc for soc in job.after().tables if soc in job.before.tables):
        was, now = (
            [{slots[s.side, s.position]: d for s, d in row.items()} for row in gates.rows(soc) or ()]
            for gates in (old, new)
        )
        for slot in new.tensors if was and now else ():
            had, has = ([row[slot] for row in rows if slot in row] for rows in (was, now))
            firsts = {dtype: has.index(dtype) for dtype in has if dtype not in had}
            gains += [
                Gain(soc, slot, dtype, next((d for d in has[at::-1] if d in had), had[0]))
                for dtype, at in firsts.items()
                if had
            ]
            for dtype in (dtype for dtype in dict.fromkeys(had) if dtype not in has):
                _leave_lost(job, new, soc, slot, dtype, set(had))
        if was and all(gain.soc != soc for gain in gains):
            gains += _recombined(soc, was, now)
    if gains and job.before.layout.root:
        dtype_lists.widen(job, new, gains)
        for slot in dict.fromkeys(gain.slot for gain in gains):
            pages.add_dtypes(job, slot, {gain.dtype: gain.like for gain in gains if gain.slot == slot})
        for dtype, like in dict.fromkeys((gain.dtype, gain.like) for gain in gains):
            taken = {row[g.slot] for g in gains if g.dtype == dtype for row in new.rows(g.soc) or () if g.slot in row}
            tensors = {gain.slot.name.text for gain in gains if gain.dtype == dtype}
            others = taken - {gain.dtype for gain in gains}
            _leave_branches(job, NewDtype(dtype, like, others, tensors, [gain.soc for gain in gains]))
        last = Gates.of(job.after())
        for gain in gains:
            slot = next(slot for slot in last.tensors if slot.label == gain.slot.label)
            if (gate := last.refusal(gain.soc, slot, gain.dtype)) and gate.span:
                job.leave(gate.span, refusal_message(gain.soc, gate))


def refusal_message(soc: str, gate: Gate) -> str:
    is_launcher = gate.name == "launcher"
    return tr("on `{}`, the launcher {}", soc, gate.detail) if is_launcher else tr("on `{}`, {}", soc, gate.detail)


def _recombined(soc: str, was: Sequence[dict[Slot, str]], now: Sequence[dict[Slot, str]]) -> list[Gain]:
    """Each tensor had its dtype, but not in this company. A copy follows its model."""
    known = {tuple(row.values()) for row in was}
    copies = (pair for pair in pairwise(now) if [tuple(row.values()) in known for row in pair] == [True, False])
    changes = (Gain(soc, slot, row[slot], old[slot]) for old, row in copies for slot in row if row[slot] != old[slot])
    return list(dict.fromkeys(changes))


def _leave_branches(job: Job, new: NewDtype) -> None:
    host_branches.leave(job, new)
    kernel_branches.leave(job, new)
    _leave_constants(job, new)
    kernel_branches.leave_generic(job, new)
    shared_code.leave_elsewhere(job, new.dtype, new.like, new.socs)
    _leave_graph_code(job, new)
    ours, theirs = map(in_prose, (new.like, new.dtype))
    pages.leave_pages(job, ours, tr("this page does not have `{}`", new.dtype), unless=theirs)
    for path in (path for path in job.code(Role.ACLNN).paths if re.fullmatch(r"aclnn\w*\.h", os.path.basename(path))):
        data = job.source(path).data
        # One that lacks other dtypes too is not kept up to date.
        is_kept = all(re.search(in_prose(dtype).encode(), data) for dtype in new.had)
        if is_kept and (comment := re.search(ours.encode(), data)) and not re.search(theirs.encode(), data):
            job.leave(Span(path, *comment.span()), tr("this comment does not have `{}`", new.dtype))


def _leave_graph_code(job: Job, new: NewDtype) -> None:
    """A fusion pass, or a second copy of the prototype."""
    for path in (path for path in job.files_in() if re.search(r"_proto\.h$|fusion_pass\.cpp$", path)):
        text = code_text(job.source(path)) if f"{os.sep}tests{os.sep}" not in path[len(job.root) :] else b""
        model, own = (re.search(rb"\b%s\b" % dtype.encode(), text) for dtype in (new.like, new.dtype))
        if model and not own:
            job.leave(Span(path, *model.span()), tr("this names other dtypes, but not `{}`", new.dtype))


def _leave_constants(job: Job, new: NewDtype) -> None:
    """Such as `FP8_E4M3_MAX`. Code computes in the wide dtypes whatever its tensors hold, so theirs say little."""
    model, own = (dtype_in_names(dtype, at_end=False) for dtype in (new.like, new.dtype))
    for code in (job.code(Role.HOST), job.code(Role.KERNEL)) if new.like not in _WIDE else ():
        for file in map(code.program.file, job.built_for(code.paths, new.socs)):
            names = [variable.name for variable in file.variables if variable.is_constant]
            if not any(own.search(name.text) for name in names):
                spans = (name.span for name in names if model.search(name.text))
                job.leave_unvisited(spans, tr("`{}` has a constant here, and `{}` has none", new.like, new.dtype))


def _leave_lost(job: Job, gates: Gates, soc: str, slot: Slot, dtype: str, had: set[str]) -> None:
    if job.before.layout.root:
        dtype_lists.leave_lost(job, gates, soc, slot, dtype)
    has = any(row.get(slot) == dtype for other in job.after().tables for row in gates.rows(other) or ())
    message = tr("no SoC has `{}` for {} any more", dtype, slot.label)
    if not has:
        pages.remove_dtype(job, slot, dtype, had, message)
    rows = (row for other in job.after().tables for row in gates.rows(other) or ())
    is_gone = all(dtype not in row.values() for row in rows)
    if is_gone and job.before.is_main:
        paths = {*job.code(Role.HOST).paths, *job.files_in(*HOST_TESTS)} - {job.before.operator.path}
        found = ((path, re.search(rb"\b%s\b" % dtype.encode(), code_text(job.source(path)))) for path in sorted(paths))
        job.leave_unvisited((Span(path, *word.span()) for path, word in found if word), message)
        if not gates.interfaces:
            pages.leave_pages(job, in_prose(dtype), message)
    if not has and job.before.is_main:
        kernel_branches.leave_lost(job, dtype, None if is_gone else slot.name.text, message)
