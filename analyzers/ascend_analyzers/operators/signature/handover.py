"""The way from tiling to the kernel: the struct, and the code that reads it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.spellings import first_of, in_any_case

_READ = re.compile(rb"[tT]iling\w*(?:->|\.)(\w+)")
TENSOR = rb"(?:GM_ADDR\s+|uint8_t\s*\*\s*)(%s)\b"
_INIT = re.compile(rb"\b(Init\w*)\s*\(\s*GM_ADDR")
_FEWEST_FIELDS = 4
# With more of them, most belong to variants that a change leaves alone.
_MOST_FILES = 3


def structs(code: Code, paths: Iterable[str], name: str) -> list[Span]:
    """In each file, the last whose name ends so."""
    files = ([own for own in code.program.file(path).classes if own.name.text.endswith(name)] for path in paths)
    found = [own.name.span for classes in files for own in classes[-1:]]
    return _few(found)


def readers(kernel: Code, paths: Iterable[str]) -> list[Span]:
    """Where each kernel class takes its tiling data in."""
    headers = (header for path in paths if "__global__" not in (header := kernel.program.headers[path]).words)
    reads = {header.path: list(_READ.finditer(header.text)) for header in headers}
    found = [Span(path, *own[0].span()) for path, own in reads.items() if len({m[1] for m in own}) >= _FEWEST_FIELDS]
    return _few(found)


def _few(spans: list[Span]) -> list[Span]:
    return spans if len(spans) <= _MOST_FILES else []


def leave_for_member(job: Job, shift: Shift) -> None:
    _leave_carriers(job, shift)
    host, kernel, name = job.code(Role.HOST), job.code(Role.KERNEL), shift.name
    if shift.slot.side is Side.ATTRIBUTE and re.search("(?i)mode|type", name):
        keys = (first_of(kernel.program.headers[path], ["ASCENDC_TPL_ARGS_DECL"]) for path in kernel.paths)
        job.leave_unvisited(filter(None, keys), tr("the tiling key may need a field for `{}`", name))
    elif shift.slot.side is not Side.ATTRIBUTE and shift.slot.presence == "optional":
        data = structs(host, host.paths, "TilingData") or structs(kernel, kernel.paths, "TilingData")
        job.leave_unvisited(data, tr("the kernel may need a field that says whether `{}` is given", name))


def _leave_carriers(job: Job, shift: Shift) -> None:
    """A new member mostly goes the way of the nearest one before it that reaches the kernel."""
    slots, kernel = job.before.signature[shift.slot.side], job.code(Role.KERNEL)
    headers = [header for path in kernel.paths if "__global__" not in (header := kernel.program.headers[path]).words]
    for slot in reversed(slots[: max(1, shift.slot.position)]):
        way = rb"(?:\.|->)(%s)_?\b" if slot.side is Side.ATTRIBUTE else TENSOR
        taken = re.compile(way % in_any_case(slot.name.text), re.I)
        spans = [Span(header.path, *found.span(1)) for header in headers if (found := taken.search(header.text))]
        for span in spans:
            job.leave(span, tr("the kernel gets `{}` here, and may need `{}` too", slot.name.text, shift.name))
        if spans:
            if slot.side is Side.ATTRIBUTE:
                _leave_copies(job, shift, slot.name.text, taken)
            return
    if shift.slot.side is Side.ATTRIBUTE:
        job.leave_unvisited(
            readers(kernel, kernel.paths), tr("the kernel reads its tiling here, without `{}`", shift.name)
        )
    else:
        inits = _few([Span(h.path, *found.span(1)) for h in headers if (found := _INIT.search(h.text))])
        job.leave_unvisited(inits, tr("the kernel takes its tensors in here, without `{}`", shift.name))


def _leave_copies(job: Job, shift: Shift, model: str, taken: re.Pattern[bytes]) -> None:
    """Where tiling hands an attribute over, and the fields in which the kernel keeps it."""
    host, kernel, word = job.code(Role.HOST), job.code(Role.KERNEL), in_any_case(model)
    handed = re.compile(rb"(?:\.|->)(?:set_(%s)\(|(%s)\s*=(?!=))" % (word, word), re.I)
    handovers = ((path, handed.search(host.program.headers[path].text)) for path in host.paths)
    job.leave_unvisited(
        (Span(path, *found.span(found.lastindex or 0)) for path, found in handovers if found),
        tr("`{}` is passed on here, and `{}` is not", model, shift.name),
    )
    for scope in kernel.functions(matching=taken):
        targets = (target for target, value in scope.body.assignments() if taken.search(scope.key(value)))
        for field in (field for target in targets for field in scope.variables(target)):
            if field.name.span.path in kernel.paths and field.name.span.path != scope.file.path:
                job.leave(field.name.span, tr("`{}` has a field here, and `{}` has none", model, shift.name))
