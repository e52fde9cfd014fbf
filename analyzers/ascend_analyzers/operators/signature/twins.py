"""The other implementations of an operator: for the AI CPU, and for another architecture."""

from __future__ import annotations

import os
import re

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import walk
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.definition.finding import definitions_in
from ascend_analyzers.operators.definition.subject import subjects_in
from ascend_analyzers.operators.repository.layout import CPU_FOLDER, SOURCE_SUFFIXES, is_named_like_definition
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.whole.slots import signature_of

_CPU_READS = {Side.INPUT: rb"\bInput\s*\(", Side.OUTPUT: rb"\bOutput\s*\(", Side.ATTRIBUTE: rb"\bGetAttr\s*\("}


def write(job: Job, shift: Shift) -> None:
    leave_definitions(job, shift.name, is_wanted=shift.step > 0)
    side, is_cpu = shift.slot.side, job.before.operator.cpu_only
    # It reads attributes by name, and tensors by position.
    is_concerned = (is_cpu and shift.step > 0) or (side is not Side.ATTRIBUTE and shift.is_reordering(job.before))
    for path in _cpu_files(job):
        if path.endswith(".json") and shift.step > 0:
            job.leave(Span(path, 0, 0), tr("the AI CPU operator does not have `{}`", shift.name))
        elif is_concerned and path.endswith(SOURCE_SUFFIXES) and not is_named_like_definition(path):
            text = code_text(job.source(path))
            if read := re.search(_CPU_READS[side], text) or re.search(rb"::Compute\s*\(", text):
                job.leave(Span(path, *read.span()), tr("change the AI CPU kernel for {}", shift.slot.label))


def leave_definitions(job: Job, name: str, *, is_wanted: bool) -> None:
    own = job.before.operator.path
    paths = {*definitions_in(job.project, _root(job)), *filter(is_named_like_definition, _cpu_files(job))} - {own}
    for subject in (subject for path in sorted(paths) for subject in subjects_in(job.project, path)):
        has = any(slot.name.text == name for slots in signature_of(subject).values() for slot in slots)
        if subject.operator.name.text == job.before.type and has != is_wanted:
            job.leave(subject.operator.name.span, tr("this defines `{}` too; make the same edit here", job.before.type))


def has_cpu_kernel(job: Job) -> bool:
    return bool(_cpu_files(job))


def _root(job: Job) -> str:
    return os.path.dirname(job.root) if os.path.basename(job.root) == CPU_FOLDER else job.root


def _cpu_files(job: Job) -> list[str]:
    return list(walk(job.project.files, os.path.join(_root(job), CPU_FOLDER)))
