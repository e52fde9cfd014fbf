"""A tensor among the parameters of the kernel's entries, and where tests declare or call them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.kernel import ENTRY_MARK
from ascend_analyzers.operators.companions.host_tests import Braces, braces_at
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import CODE_SUFFIXES
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text, shifted
from ascend_analyzers.operators.signature.spellings import first_of


def write(job: Job, shift: Shift) -> None:
    whole, (side, position, _) = job.after(), shift.slot
    if side is Side.ATTRIBUTE:
        return
    edits, counts = set[Edit](), dict[str, tuple[int, int]]()
    for target in (
        t for t in whole.kernels if shift.step < 0 or all(m.tensor.label != shift.slot.label for m in t.table.tensors)
    ):
        at = position + (target.table.counts[0] if side is Side.OUTPUT else 0)
        entries = target.file.entries if target.file else ()
        # The build may define the macro that names it.
        for entry in [e for e in entries if e.name.text == target.entry_name] or entries[: len(entries) == 1]:
            if not entry.parameters or len(entry.declarations) <= at:
                job.leave(
                    entry.name.span,
                    tr("a macro or a conditional gives the parameters; change them for {}", shift.slot.label),
                )
                continue
            counts[entry.name.text], source = (at, len(entry.parameters)), job.source(entry.name.span.path)
            names = [parameter.text for parameter in entry.parameters]
            text = _declaration(
                source, entry.declarations[0], f"{shift.name}_gm" if shift.name in names else shift.name
            )
            edits.update(shifted(source, Braces(entry.parameter_list, list(entry.declarations)), at, shift.step, text))
            # The build of the tests may have a branch of its own.
            for head in re.finditer(rb"\bvoid\s+%s\s*\(" % entry.name.text.encode(), code := code_text(source)):
                other = braces_at(source.path, code, head.end() - 1)
                if other and len(other.items) == len(names) and not other.span.contains(entry.declarations[0]):
                    edits.update(shifted(source, other, at, shift.step, text))
            if shift.step > 0:
                job.leave(entry.name.span, tr("the kernel now gets `{}`, and does nothing with it yet", shift.name))
            elif use := _first_use(source, entry.parameter_list.end, names[at]):
                job.leave(use, tr("this uses {}, which is gone", shift.slot.label))
    kernel = job.code(Role.KERNEL)
    for path in () if counts or shift.is_partial or whole.neighbours else kernel.paths:
        job.leave_unvisited(
            filter(None, [first_of(kernel.program.headers[path], [ENTRY_MARK])]),
            tr("check the kernel's arguments here for {}", shift.slot.label),
        )
    for path in (path for path in job.files_in("tests") if path.endswith(CODE_SUFFIXES)):
        source = job.source(path)
        own = [edit for name, place in counts.items() for edit in _in_test(job, source, shift, name, *place)]
        edits.update(own)
        if counts and not own and (run := re.search(rb"\bICPU_RUN_KF\b", code_text(source))):
            job.leave(Span(path, *run.span()), tr("check the kernel's arguments here for {}", shift.slot.label))
    job.apply(edits)


def _declaration(source: Source, model: Span, name: str) -> str:
    text = source.text(model.start, model.end)
    return text if text.isidentifier() else re.sub(r"\w+$", name, text)


def _first_use(source: Source, start: int, name: str) -> Span | None:
    use = re.compile(rb"\b%s\b" % name.encode()).search(code_text(source), start) if name else None
    return use and Span(source.path, *use.span())


def _in_test(job: Job, source: Source, shift: Shift, name: str, at: int, count: int) -> Iterator[Edit]:
    text, told = code_text(source) if name.encode() in source.data else b"", False
    entry = re.escape(name.encode())
    # The macro cannot take a template's commas, so tests name the instance first.
    names = b"|".join([entry, *re.findall(rb"(\w+)\s*=\s*&?(?:::)?%s\s*(?:<[^;(){}]*>\s*)?;" % entry, text)])
    pattern = re.compile(
        rb"(?:(void)\s+|\b)%s\s*(?:<[^;(){}]*>\s*)?\(|(ICPU_RUN_KF)\s*\((?=\s*\(?(?:::)?(?:%s)\s*[,<])" % (entry, names)
    )
    for match in pattern.finditer(text):
        braces, skipped = braces_at(source.path, text, match.end() - 1), 2 * bool(match[2])
        if braces and len(braces.items) == count + skipped:
            new = _declaration(source, braces.items[0], shift.name) if match[1] else "nullptr"
            yield from shifted(source, braces, at + skipped, shift.step, new)
            if not match[1] and not told and shift.step > 0 and shift.slot.presence != "optional":
                told = True
                job.leave(
                    Span(source.path, *match.span()), tr("the calls of this test pass `nullptr` for `{}`", shift.name)
                )
