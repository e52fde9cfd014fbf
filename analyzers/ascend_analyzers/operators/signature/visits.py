"""Where a person has to give a new member its meaning, or take the meaning of an old one away."""

from __future__ import annotations

import os
import re
from collections import Counter

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.summary import Function
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.interfaces import interfaces
from ascend_analyzers.operators.code.launches import AI_CORE, launches
from ascend_analyzers.operators.definition.model import Attribute
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import (
    CODE_SUFFIXES,
    CPU_FOLDER,
    HOST_TESTS,
    SOURCE_SUFFIXES,
    letters_of,
)
from ascend_analyzers.operators.signature import handover
from ascend_analyzers.operators.signature.callers import generated_message
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.pages import leave_pages
from ascend_analyzers.operators.signature.reads import reads_of
from ascend_analyzers.operators.signature.spellings import first_of, in_any_case, is_akin, names_made_of
from ascend_analyzers.operators.whole.slots import Slot

# They are about the same operator, and are built against other APIs.
_FOREIGN = ((CPU_FOLDER,), ("framework",), ("op_graph", "fusion_pass"), ("examples",), ("tests", "assets"))
# A name as short as `x` or `axis` means other things too.
_PLAIN_WORD = 4


def write(job: Job, shift: Shift) -> None:
    whole, (side, position, member) = job.after(), shift.slot
    _leave_interfaces(job, shift)
    if shift.step < 0:
        leave_mentions(job, shift.name, tr("this names {}, which is gone", shift.slot.label))
        return
    reads = reads_of(whole, side).followed
    nearest_read = {use.scope.file.path: use for use in sorted(reads, key=lambda use: -abs(use.value - position + 0.6))}
    breadth = Counter(path for path, _ in {(use.scope.file.path, use.value) for use in reads})
    # Inference mostly reads a few members only, and so needs a new one only if it reads the one before.
    for use in (
        use
        for path, use in nearest_read.items()
        if ("infer" not in os.path.basename(path) or side is Side.OUTPUT or use.value == position - 1)
        and (-3 <= use.value - position <= 1 or "gen_task" in os.path.basename(path))
        # One that picks a single member out of several is not where they are all taken in.
        and (breadth[path] > 1 or len(breadth) < 4 or max(breadth.values()) == 1)
    ):
        job.leave(use.argument, tr("read `{}` here if it is needed; its index is {}", shift.name, position))
    for constant in filter(None, (use.constant for use in nearest_read.values() if use.value == position - 1)):
        if constant.span.path not in nearest_read and constant.span.path.startswith(os.path.join(job.root, "")):
            job.leave(constant.span, tr("`{}` has no constant for its index, {}", shift.name, position))
    if not any("tiling" in os.path.basename(span.path) and span.path in nearest_read for span, _ in job.left):
        job.leave_each(job.tilings()[:1], tr("tiling does not read `{}` yet; its index is {}", shift.name, position))
    neighbours = {letters_of(slot.name.text) for slot in whole.signature[side][max(0, position - 2) : position + 1]}
    for code in (job.code(Role.HOST), job.code(Role.KERNEL)) if side is Side.ATTRIBUTE else (job.code(Role.HOST),):
        for file in map(code.program.file, code.paths):
            indices = {name for own in neighbours for name in (f"attr{own}index", f"{own}index")}
            fields = [
                f
                for owner in file.classes
                for f in owner.fields
                if letters_of(f.name.text) in neighbours | indices
                and (code.role is Role.HOST or "tiling" in (owner.name.text + os.path.basename(file.path)).lower())
            ]
            for field in fields[-1:]:
                job.leave(field.name.span, tr("`{}` has a field here, and `{}` has none", field.name.text, shift.name))
    _leave_foreign(job, shift.name, tr("this already names `{}`", shift.name))
    handover.leave_for_member(job, shift)
    if side is Side.OUTPUT or (side is Side.ATTRIBUTE and re.search(r"(?i)d_?type$|dst_?type$", shift.name)):
        inferences = (r.operator_type.span for r in whole.host.registrations if "InferDataType" in r.functions)
        job.leave_unvisited(inferences, tr("dtype inference does not know `{}`", shift.name))
    if isinstance(member, Attribute):
        if member.type not in ("Float", "String"):
            shapes = [r.operator_type.span for r in whole.host.registrations if "InferShape" in r.functions]
            job.leave_unvisited(shapes[:1], tr("shape inference does not know `{}`", shift.name))
        tasks = (Span(path, 0, 0) for path in job.files_in("op_graph") if path.endswith("gen_task.cpp"))
        job.leave_unvisited(tasks, tr("read `{}` here if it is needed; its index is {}", shift.name, position))


def _leave_interfaces(job: Job, shift: Shift) -> None:
    code, generated = job.code(Role.ACLNN), f"aclnnInner{job.before.type}GetWorkspaceSize"
    callers = list(code.calls(generated))
    for scope, call in callers:
        job.leave(scope.word_span(call), generated_message(generated))
    for function in (f for f in code.program.named(Function, generated) if f.name.span.path in code.paths):
        job.leave_unvisited([function.name.span], generated_message(generated))
    scopes = list(interfaces(code))
    versions = {scope: [int(n) for n in re.findall(r"V(\d+)", scope.owner.name.text)] for scope in scopes}
    newest = [scope for scope in scopes if versions[scope] == max(versions.values())][-2:]
    for function in (
        f for scope in newest if shift.step > 0 for f in code.program.named(Function, scope.owner.name.text)
    ):
        if not callers or not function.is_defined:
            job.leave(
                function.name.span,
                tr("this public interface is unchanged, so its callers cannot give `{}`", shift.name),
            )
    for function in (scope.owner for scope in Gates.of(job.after()).launchers if shift.step > 0):
        for declared in (
            f
            for f in code.program.named(Function, function.name.text)
            if not f.is_defined and f.name.span.path in code.paths
        ):
            job.leave(declared.name.span, tr("the launcher has no parameter for `{}`", shift.name))
    if shift.step > 0:
        name = newest[-1].owner.name.text if newest else r"aclnn\w+GetWorkspaceSize"
        leave_pages(job, rf"aclnnStatus\s+{name}", tr("this page does not have `{}`", shift.name))
    for path in job.files_in("examples") + job.files_in("tests", "ut", "op_api") if not scopes else ():
        if path.endswith(SOURCE_SUFFIXES) and (
            named := re.search(rb"aclnn%sGetWorkspaceSize\s*\(" % job.before.type.encode(), job.source(path).data)
        ):
            job.leave(
                Span(path, *named.span()),
                tr("this interface is generated from the definition, so its parameters have changed"),
            )


def leave_in_place(job: Job, output: Slot, name: str) -> None:
    """Where an output that has become an input is still taken for a tensor of its own."""
    job.leave_unvisited(
        (
            *(use.argument for use in reads_of(job.after(), Side.OUTPUT).followed if use.value == output.position),
            *(own.scope.word_span(own.call) for own in launches(job.code(Role.ACLNN), job.before.type, (AI_CORE,))),
            *_addresses(job, output.name.text),
        ),
        tr("the output is now the input `{}`, changed in place", name),
    )


def _addresses(job: Job, name: str) -> list[Span]:
    """Where each file of the kernel first takes a tensor."""
    kernel, taken = job.code(Role.KERNEL), re.compile(handover.TENSOR % in_any_case(name), re.I)
    return [
        Span(path, *found.span(1))
        for path in kernel.paths
        if (found := taken.search(kernel.program.headers[path].text))
    ]


def leave_aliases(job: Job, slot: Slot, message: str) -> None:
    """The constant of a renamed member's index and the kernel's parameter often abbreviate its name."""
    reads = reads_of(job.after(), slot.side).followed
    constants = (use.constant for use in reads if use.value == slot.position and use.constant)
    job.leave_unvisited((own.span for own in constants if is_akin(own.name, slot.name.text)), message)
    for name in (name for name in handover.names_of(job, slot) if is_akin(name, slot.name.text)):
        job.leave_unvisited(_addresses(job, name), message)


def leave_mentions(job: Job, name: str, message: str) -> None:
    others = [slot.name.text for slots in job.before.signature.values() for slot in slots]
    for code in map(job.code, (Role.HOST, Role.ACLNN, Role.KERNEL)) if len(name) > _PLAIN_WORD else ():
        for header in (code.program.headers[path] for path in code.paths if path != job.before.operator.path):
            if span := first_of(header, names_made_of(header, name, others)):
                job.leave(span, message)
    job.leave_unvisited(_addresses(job, name), message)
    _leave_foreign(job, name, message, HOST_TESTS)
    leave_pages(
        job,
        r"\b"
        + "_?".join(map(re.escape, name.split("_"))).join(("(?i:", ")"))
        + r"(?:Optional|Out|Ref)?\s*(?:</td>|\||[（(]|,\s*$)",
        message,
    )


def _leave_foreign(job: Job, name: str, message: str, *more: tuple[str, ...]) -> None:
    word = re.escape(name)
    for path in (
        path
        for folders in (*_FOREIGN, *more)
        for path in job.files_in(*folders)
        if path.endswith((*CODE_SUFFIXES, ".json", ".py")) and path != job.before.operator.path
    ):
        if match := re.search(
            rf"""["']{word}["']|\b(?:set|get|update)_(?:attr|input|output)_(?:desc_)?{word}\b|\bADD_\w+\(\w+,\s*{word}\s*,""".encode(),
            job.source(path).data,
        ):
            job.leave(Span(path, *match.span()), message)
