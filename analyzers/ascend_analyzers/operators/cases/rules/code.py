"""Rules on a `param.h` and on drivers."""

from __future__ import annotations

import os
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec.structs import replace

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.cases.driver_calls import Side, Slot
from ascend_analyzers.operators.cases.harness import Code, read_code
from ascend_analyzers.operators.cases.host import declared_on, names_of, tensors_by_prefix
from ascend_analyzers.operators.cases.naming import Names, split_column
from ascend_analyzers.operators.cases.places import Stage, stage_of, tested_operator
from ascend_analyzers.operators.cases.rules.sets import CODE_RULES, CodeFile
from ascend_analyzers.operators.cases.rules.structure import NO_CASES
from ascend_analyzers.operators.cases.suite import Suite, code_beside, suite_of
from ascend_analyzers.operators.definition.model import Attribute, Tensor
from ascend_analyzers.operators.repository.layout import is_driver, is_param_header, letters_of


@CODE_RULES.rule("csv-stale-header", Severity.WARNING)
def csv_stale_header(file: CodeFile) -> Iterator[Report]:
    """A `param.h` or a driver has fallen behind its definition: it lacks a tensor or an attribute, or has one too many.

    Tensors and attributes bind by position, so a missing one shifts all later ones. What a tiling driver passes at
    each position counts, whatever it is called, and a constant counts too. Where the positions are not known, names
    are compared: then it is a hint if the header may only use another name, or serves no tiling test, which alone
    needs everything.
    """
    project, code = file.project, read_code(file.project, file.path)
    subject = tested_operator(project, file.path)
    if subject is None or not subject.operator.complete or subject.definitions.findings:
        return
    names, beside = names_of(subject), code_beside(project, file.path)
    drivers = [path for path, other in beside.items() if other.loads and stage_of(path) is Stage.TILING]
    found = filter(None, (suite_of(project, path) for path in drivers or [file.path]))
    suites = [suite for suite in found if suite.chain and any(other is code for other in suite.files)]
    is_inference = is_driver(file.path) and stage_of(file.path) is not Stage.TILING
    for report in (
        report for suite in suites for side in suite.positions for report in _by_position(suite, side, names)
    ):
        if report.span.path == file.path:
            yield replace(report, severity=Severity.HINT) if is_inference else report
    if is_param_header(file.path) and code.reads and code.structs:
        strings = {letters_of(text) for other in beside.values() for text in other.literals}
        yield from _by_name(code, names, strings, {side for suite in suites for side in suite.positions})


def _declared(member: Tensor | Attribute) -> list[Related]:
    return [Related(member.name.span, tr("declared here"))]


def _spellings(suite: Suite, slot: Slot) -> list[str]:
    """What the test code calls that which it passes."""
    columns = [read.column for read in suite.reads_of(slot)]
    written = [slot.label] if slot.label else [split_column(column)[0] for column in columns]
    return list(filter(None, (*written, *columns, *(read.member for read in suite.reads_of(slot)))))


def _by_position(suite: Suite, side: Side, names: Names) -> Iterator[Report]:
    declared, slots = declared_on(names, side), suite.positions[side]
    wanted = [letters_of(member.name.text) for member in declared]
    known = {prefix + name: name for name in wanted for prefix in ("output", "")} | {name: name for name in wanted}
    spellings = [_spellings(suite, slot) for slot in slots]
    given = [next((known[word] for word in map(letters_of, found) if word in known), None) for found in spellings]
    if len(slots) == len(declared):
        placed = {name for name, own in zip(given, wanted, strict=True) if name == own}
        for slot, found, name, member in zip(slots, spellings, given, declared, strict=True):
            if name and name not in placed:
                message = tr("the test passes `{}` at the position of {}", found[0], member.label)
                yield Report(slot.span, message, _declared(member), mistake=f"{side} order")
        return
    # Within a stretch that names do not explain, the first ones stand for each other.
    for _, start, end, own_start, own_end in SequenceMatcher(None, wanted, given, autojunk=False).get_opcodes():
        paired = min(end - start, own_end - own_start)
        for member in declared[start + paired : end] if len(slots) < len(declared) else ():
            if letters_of(member.name.text) not in given:
                yield _missing(suite, member, slots)
        for position in range(own_start + paired, own_end) if len(slots) > len(declared) else ():
            if given[position] is None or given.count(given[position]) > 1:
                yield _surplus(suite, side, slots[position], spellings[position], shifts=end < len(declared))


def _missing(suite: Suite, member: Tensor | Attribute, slots: list[Slot]) -> Report:
    name = letters_of(member.name.text)
    for read in suite.all_reads if slots else ():
        is_read = bool(read.tensor) == isinstance(member, Tensor) and letters_of(read.member) == name
        if is_read and read.span.path != slots[-1].span.path:
            message = tr("the driver does not pass {}, so the column `{}` has no effect", member.label, read.column)
            return Report(slots[-1].span, message, _declared(member))
    return Report(suite.place, tr("the test header does not read {}", member.label), _declared(member))


def _surplus(suite: Suite, side: Side, slot: Slot, spellings: list[str], *, shifts: bool) -> Report:
    read = next((read for read in suite.reads_of(slot) if read.role == "format"), None)
    if read:
        return Report(read.span, tr("the test header reads a tensor `{}` that the definition lacks", spellings[0]))
    what = f"`{spellings[0]}`" if spellings else tr("a constant")
    message = tr("the test passes {} as an {} that the definition lacks", what, side)
    return Report(
        slot.span, message + tr(", which shifts the later ones") * shifts, severity=None if shifts else Severity.HINT
    )


def _by_name(code: Code, names: Names, strings: set[str], settled: set[Side]) -> Iterator[Report]:
    """For the sides whose positions are not known."""
    tensors = tensors_by_prefix(names)
    tiling = next((span for name, (_, span) in code.structs.items() if "Tiling" in name), None)
    place = tiling or next(iter(code.structs.values()))[1]

    prefixes = {
        split_column(read.tensor[0])[0]: read for read in reversed(code.reads) if read.tensor and read.role == "format"
    }
    # Columns may be named otherwise than the member that they fill.
    members = {letters_of(read.member) for read in prefixes.values()}
    gone = {p: read for p, read in prefixes.items() if tensors.keys().isdisjoint(map(letters_of, (p, read.member)))}
    seen = [t for prefix, t in tensors.items() if {prefix, f"{prefix}shape", f"{prefix}dtype"} & (strings | members)]
    unread = [named.tensor for named in names.tensors if not any(named.tensor is tensor for tensor in seen)]
    severity = None if tiling and len(gone) != len(unread) else Severity.HINT
    for tensor in (tensor for tensor in unread if tensor.direction.value not in settled):
        yield Report(place, tr("the test header does not read {}", tensor.label), _declared(tensor), severity=severity)
    for prefix, read in gone.items() if settled <= {"attribute"} else ():
        message = tr("the test header reads a tensor `{}` that the definition lacks", prefix)
        yield Report(read.span, message, severity=Severity.HINT if unread else None)

    declared = {letters_of(name) for named in names.attributes for name in (named.column, named.attribute.name.text)}
    bases = {base for base, _ in code.structs.values()}
    shared = {letters_of(read.column) for read in code.reads if read.struct in bases}
    for attribute, column, _ in names.attributes if "attribute" not in settled else ():
        if not {letters_of(column), letters_of(attribute.name.text)} & strings:
            severity = None if tiling and shared <= declared else Severity.HINT
            message = tr("the test header does not read {}", attribute.label)
            yield Report(place, message, _declared(attribute), severity=severity)


@CODE_RULES.extend(NO_CASES)
def missing_csv(file: CodeFile) -> Iterator[Report]:
    path = os.path.splitext(file.path)[0] + ".csv"
    for load in read_code(file.project, file.path).loads if file.path.endswith(".cpp") else ():
        if load.is_of_own_file and not file.project.files.is_file(path):
            yield Report(load.span, tr("the suite has no cases, because `{}` is missing", os.path.basename(path)))
