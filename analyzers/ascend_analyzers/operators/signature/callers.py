"""Code elsewhere in the repository that gives this operator its arguments by position."""

from __future__ import annotations

import os
import re

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.interfaces import interfaces
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import CODE_SUFFIXES, HOST_FOLDERS, KERNEL_FOLDER, letters_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text


def write(job: Job, shift: Shift) -> None:
    own, word = os.path.join(job.root, ""), job.before.type.encode()
    is_reordered = shift.is_reordering(job.before)
    inner = f"aclnnInner{job.before.type}GetWorkspaceSize"
    borrowing = {
        inner.encode() + rb"(?=\s*\()": generated_message(inner),
        rb"(?:ADD_TO_LAUNCHER_LIST_AICORE|INFER_SHAPE)\s*\(\s*%s(?=\s*,)" % word: tr(
            "this launches `{}` too; change its arguments for {}", job.before.type, shift.slot.label
        ),
    }
    bindings = _bindings(job, shift)
    for path in (path for path in job.files_around() if path.endswith(CODE_SUFFIXES)):
        folders = set(os.path.relpath(path, job.root).split(os.sep)[:-1])
        if is_graph_code := not folders.isdisjoint(("fusion_pass", "framework")):
            moved = tr("this graph code names `{}`, whose members have moved", job.before.type)
            patterns = (
                {rb'"%s"|es::%s\b' % (word, word): moved}
                if is_reordered and shift.slot.side is not Side.ATTRIBUTE
                else {}
            )
        elif "op_api" in folders:
            patterns = {} if path.startswith(own) else borrowing
        else:
            patterns = bindings if folders.isdisjoint((*HOST_FOLDERS, KERNEL_FOLDER)) else {}
        for pattern, message in patterns.items():
            if re.search(pattern, (source := job.source(path)).data):
                found = [Span(path, *m.span(m.lastindex or 0)) for m in re.finditer(pattern, code_text(source))]
                for span in found[: 1 if is_graph_code else None]:
                    job.leave(span, message)


def generated_message(name: str) -> str:
    return tr("`{}` is generated from the definition, so its parameters have changed", name)


def _bindings(job: Job, shift: Shift) -> dict[bytes, str]:
    """PyTorch bindings and graph fallbacks look a function up by its name, so no compiler checks the call."""
    name = f"aclnn{job.before.type}"
    own = {scope.owner.name.text.removesuffix("GetWorkspaceSize") for scope in interfaces(job.code(Role.ACLNN))}
    lacks = tr("this binding does not have `{}`", shift.name)
    message = lacks if shift.step > 0 else tr("this binding may still have {}, which is gone", shift.slot.label)
    call = rb"_CMD\w*\s*\(\s*(%s)\s*," % "|".join(own or [name]).encode()
    schema = rb'\.def\s*\(\s*"(?:npu_)?((?i:%s))\(' % "_?".join(letters_of(job.before.type)).encode()
    return {call: message if own else generated_message(name), schema: message}
