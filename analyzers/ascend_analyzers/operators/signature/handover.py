"""The way into the kernel: the tiling struct and key, the entry, and the code that takes them in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from ascend_analyzers.base.findings import Related
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.preprocess.headers import Header
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.definition.model import Attribute
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.spellings import first_of, in_any_case, names_made_of
from ascend_analyzers.operators.whole.slots import Slot

_READ = re.compile(rb"[tT]iling\w*(?:->|\.)(\w+)")
TENSOR = rb"(?:GM_ADDR\s+|uint8_t\s*\*\s*)(?:gm_?|ptr)?(%s)(?:_?gm|_?addr)?_?\b"
_FILLS = re.compile(rb"[tT]iling\w*(?:->|\.)(?:\w+\.)?(?:set_\w+\(|\w+\s*=(?!=))")
_INIT = re.compile(rb"\b(Init\w*)\s*\(\s*GM_ADDR")
_FEWEST_FIELDS = 4
_SHORTEST_NAME = 3
_MOST_DEALING = 10
# With more of them, most belong to variants that a change leaves alone.
_MOST_FILES, _MOST_CARRIERS = 3, 6


def structs(code: Code, paths: Iterable[str], name: str) -> list[Span]:
    """In each file, the last whose name ends so."""
    files = ([own for own in code.program.file(path).classes if own.name.text.endswith(name)] for path in paths)
    return few([own.name.span for classes in files for own in classes[-1:]])


def readers(kernel: Code, paths: Iterable[str]) -> list[Span]:
    """Where each kernel class takes its tiling data in."""
    reads = {header.path: list(_READ.finditer(header.text)) for header in _without_entries(kernel, paths)}
    found = [Span(path, *own[0].span()) for path, own in reads.items() if len({m[1] for m in own}) >= _FEWEST_FIELDS]
    return few(found)


def computing(kernel: Code, paths: Iterable[str]) -> list[Span]:
    """The first function in each header of a small kernel."""
    files = (kernel.program.file(own.path) for own in _without_entries(kernel, paths) if "__aicore__" in own.words)
    return few([function.name.span for file in files for function in file.defined[:1]], _MOST_CARRIERS)


def tiling_key(kernel: Code, paths: Iterable[str]) -> list[Span]:
    """Its declaration, if there is just one."""
    return few([*filter(None, (first_of(kernel.program.headers[p], ["ASCENDC_TPL_ARGS_DECL"]) for p in paths))], 1)


def _without_entries(kernel: Code, paths: Iterable[str]) -> list[Header]:
    return [header for path in paths if "__global__" not in (header := kernel.program.headers[path]).words]


def _inits(kernel: Code) -> list[Span]:
    found = ((path, _INIT.search(kernel.program.headers[path].text)) for path in kernel.paths)
    return [Span(path, *init.span(1)) for path, init in found if init]


def few(spans: list[Span], most: int = _MOST_FILES) -> list[Span]:
    return spans if len(spans) <= most else []


def leave_for_member(job: Job, shift: Shift) -> None:
    is_carried = _leave_carriers(job, shift)
    _leave_where_others_are(job, shift)
    host, kernel, name, member = job.code(Role.HOST), job.code(Role.KERNEL), shift.name, shift.slot.member
    data = structs(host, host.paths, "TilingData")
    if not isinstance(member, Attribute):
        inits = few(_inits(kernel), _MOST_CARRIERS)
        job.leave_unvisited(inits, tr("the kernel takes its tensors in here, without `{}`", name))
        if shift.slot.presence == "optional":
            job.leave_unvisited(
                tiling_key(kernel, _newest(kernel)), tr("the tiling key may need a field for `{}`", name)
            )
            data = data or structs(kernel, kernel.paths, "TilingData")
            job.leave_unvisited(data, tr("the kernel may need a field that says whether `{}` is given", name))
        return
    fills = ((path, _FILLS.search(host.program.headers[path].text)) for path in host.paths)
    job.leave_unvisited(
        (Span(path, *found.span()) for path, found in fills if found),
        tr("this fills the tiling data, without `{}`", name),
    )
    if not is_carried:
        job.leave_unvisited(readers(kernel, kernel.paths), tr("the kernel reads its tiling here, without `{}`", name))
    data = data or structs(kernel, kernel.paths, "TilingData")
    if not data and all(place.span.path not in kernel.paths for place in job.left):
        data = structs(kernel, [path for path in kernel.paths if "tiling" in os.path.basename(path)], "")
    job.leave_unvisited(data, tr("the kernel may need a field for `{}`", name))
    if member.type == "Bool" or re.search("(?i)mode|type", name):
        job.leave_unvisited(tiling_key(kernel, kernel.paths), tr("the tiling key may need a field for `{}`", name))
    entries = {entry.name.span for target in job.after().kernels if target.file for entry in target.file.entries[:1]}
    if member.type != "Float":
        job.leave_unvisited(few(sorted(entries), 2), tr("the kernel is chosen here, without `{}`", name))


def _newest(kernel: Code) -> list[str]:
    """A new feature mostly goes to the newest architecture alone."""
    return [path for path in kernel.paths if "arch35" in path.split(os.sep)[-4:]] or list(kernel.paths)


def _leave_carriers(job: Job, shift: Shift) -> bool:
    """A new member mostly goes the way of the nearest one before it that reaches the kernel."""
    slots, kernel = job.before.signature[shift.slot.side], job.code(Role.KERNEL)
    headers = _without_entries(kernel, kernel.paths)
    for slot in reversed(slots[: max(1, shift.slot.position)]):
        way = rb"(?:\.|->)(%s)_?\b" if slot.side is Side.ATTRIBUTE else TENSOR
        taken = re.compile(way % b"|".join(map(in_any_case, names_of(job, slot))), re.I)
        spans = [Span(header.path, *found.span(1)) for header in headers if (found := taken.search(header.text))]
        for span in few(spans, _MOST_CARRIERS):
            job.leave(span, tr("the kernel gets `{}` here, and may need `{}` too", slot.name.text, shift.name))
        if spans:
            if slot.side is Side.ATTRIBUTE:
                _leave_copies(job, shift, slot.name.text, taken)
            return True
    return False


def _leave_where_others_are(job: Job, shift: Shift) -> None:
    """Code that deals with most members of a side, or with the attribute before the new one."""
    slots = [slot for slot in job.before.signature[shift.slot.side] if len(slot.name.text) > _SHORTEST_NAME]
    others = [slot.name.text for slot in slots]
    for code in map(job.code, (Role.HOST, Role.KERNEL)):
        places = list[Related]()
        for header in _without_entries(code, [path for path in code.paths if path != job.before.operator.path]):
            named = {slot: names for slot in slots if (names := names_made_of(header, slot.name.text, others))}
            nearest = min(named, key=lambda slot: abs(slot.position - shift.slot.position + 0.6), default=None)
            is_beside = shift.slot.side is Side.ATTRIBUTE and nearest and nearest.position == shift.slot.position - 1
            if nearest and (is_beside or len(named) >= len(slots) / 2) and (span := first_of(header, named[nearest])):
                message = tr("this deals with `{}`, and may need `{}` too", nearest.name.text, shift.name)
                places += [Related(span, message)] * all(place.span.path != span.path for place in job.left)
        job.left += places if len(places) <= _MOST_DEALING else []


def names_of(job: Job, slot: Slot) -> Iterator[str]:
    """The entry's parameter for a tensor is often named otherwise than the definition has it."""
    yield slot.name.text
    for target in job.before.kernels if slot.side is not Side.ATTRIBUTE else ():
        at = slot.position + (target.table.counts[0] if slot.side is Side.OUTPUT else 0)
        for entry in target.file.entries if target.file else ():
            yield from (name.text for name in (entry.parameters or ())[at : at + 1] if name.text)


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
