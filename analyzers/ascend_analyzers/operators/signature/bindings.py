"""PyTorch bindings and graph fallbacks. They look an aclnn function up by its name, so no compiler checks the call."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.operators.code.interfaces import interfaces
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import CODE_SUFFIXES, HOST_FOLDERS, KERNEL_FOLDER, letters_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text

_SCHEMA = re.compile(rb'\.def\s*\(\s*"(?:npu_)?(\w+)\(')
_WITHOUT_BINDINGS = frozenset({*HOST_FOLDERS, KERNEL_FOLDER, "op_api"})


def write(job: Job, shift: Shift) -> None:
    name = f"aclnn{job.before.type}"
    own = {scope.owner.name.text.removesuffix("GetWorkspaceSize") for scope in interfaces(job.code(Role.ACLNN))}
    is_generated = not own and not job.code(Role.ACLNN).program.mentions(f"aclnnInner{job.before.type}GetWorkspaceSize")
    call = re.compile(rb"_CMD\w*\s*\(\s*(%s)\s*," % "|".join(own or [name]).encode())
    lacks = tr("this binding does not have `{}`", shift.name)
    message = lacks if shift.step > 0 else tr("this binding may still have {}, which is gone", shift.slot.label)
    for source in _candidates(job):
        for found in call.finditer(code_text(source)) if b"_CMD" in source.data else ():
            changed = tr("`{}` is generated from the definition, so its parameters have changed", name)
            job.leave(Span(source.path, *found.span(1)), changed if is_generated else message)
        for found in _SCHEMA.finditer(source.data):
            if letters_of(found[1].decode()) == letters_of(job.before.type):
                job.leave(Span(source.path, *found.span(1)), message)


def _candidates(job: Job) -> Iterator[Source]:
    for path in job.files_around():
        if path.endswith(CODE_SUFFIXES) and _WITHOUT_BINDINGS.isdisjoint(path.split(os.sep)):
            yield job.source(path)
