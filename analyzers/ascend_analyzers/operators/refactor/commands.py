"""From a command's arguments to an edit, or to the next choice that it needs."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from msgspec.structs import replace

from ascend_analyzers.base.commands import Choices, CommandError, Invocation, Outcome
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, quoted
from ascend_analyzers.base.project import Project
from ascend_analyzers.hardware.dtype_spellings import dtype_spelled
from ascend_analyzers.hardware.dtypes import similar_dtypes
from ascend_analyzers.hardware.socs import same_soc
from ascend_analyzers.operators.definition.finding import is_definition
from ascend_analyzers.operators.definition.reader import read_definitions
from ascend_analyzers.operators.definition.subject import Subject, subjects_in
from ascend_analyzers.operators.refactor import new_soc, row_edits
from ascend_analyzers.operators.refactor.choices import dtype_choices, known_dtypes, row_choices, soc_choices
from ascend_analyzers.operators.refactor.draft import Draft
from ascend_analyzers.operators.refactor.lists import check_editable, on
from ascend_analyzers.operators.refactor.mending import run_mended
from ascend_analyzers.operators.refactor.rows import Row, lead_of, pointed_at, same_rows_elsewhere, soc_at, stride_of

DUPLICATE_ROW, REMOVE_ROW, ADD_SOC = "ascend.duplicateRow", "ascend.removeRow", "ascend.addSoc"

# A question is worth asking if one of so many likeliest answers leads to an edit.
_ANSWERS_TRIED = 3
# Each option of a picker is tried before it is shown, up to so many bytes of the definition in all.
_TRIAL_BYTES = 2_000_000


def run(project: Project, invocation: Invocation) -> Outcome | Choices:
    """A picker leaves out the options that would be declined."""
    result = _step(project, invocation)
    if not isinstance(result, Choices):
        return result
    tried = max(_ANSWERS_TRIED, _TRIAL_BYTES // len(project.read(invocation.path).data))
    usable = [option for option in result.options[:tried] if works(project, _answered(invocation, result, option))]
    if usable or result.options[tried:]:
        return replace(result, options=[*usable, *result.options[tried:]])
    return _finish(project, invocation)


def works(project: Project, invocation: Invocation) -> bool:
    try:
        _finish(project, invocation)
    except CommandError:
        return False
    return True


def _finish(project: Project, invocation: Invocation) -> Outcome:
    """Answer each question with the likeliest option that works. If none does, the first one's cause is raised."""
    result = _step(project, invocation)
    if not isinstance(result, Choices):
        return result
    errors = []
    for option in result.options[:_ANSWERS_TRIED]:
        try:
            return _finish(project, _answered(invocation, result, option))
        except CommandError as error:
            errors.append(error)
    raise errors[0] if errors else CommandError(tr("there is no `{}` left to add", result.argument))


def _answered(invocation: Invocation, choices: Choices, option: str) -> Invocation:
    return replace(invocation, arguments={**invocation.arguments, choices.argument: option})


def _step(project: Project, invocation: Invocation) -> Outcome | Choices:
    handler = {DUPLICATE_ROW: _duplicate_row, REMOVE_ROW: _remove_row, ADD_SOC: _add_soc}[invocation.command]
    subject = subject_of(project, invocation) if flag(invocation, "mend") else None
    return (
        run_mended(project, subject, invocation, handler)
        if isinstance(subject, Subject)
        else handler(project, invocation)
    )


def _duplicate_row(project: Project, invocation: Invocation) -> Outcome | Choices:
    subject = subject_of(project, invocation)
    if isinstance(subject, Choices):
        return subject
    row, dtype = _row(subject, invocation), invocation.text("dtype")
    if isinstance(row, Choices):
        return row
    if dtype is None:
        return Choices("dtype", tr("Duplicate row {} ({}) as", row.number, row.name), dtype_choices(subject, row))
    return row_edits.duplicate(Draft(project, subject), _scope(subject, invocation, row), dtype_named(subject, dtype))


def _remove_row(project: Project, invocation: Invocation) -> Outcome | Choices:
    subject = subject_of(project, invocation)
    if isinstance(subject, Choices):
        return subject
    only = [*dict.fromkeys(declared_soc(subject, soc) for soc in (invocation.text("only") or "").split(",") if soc)]
    row = _row(subject, _answered(invocation, Choices("soc", "", ()), only[0]) if only else invocation)
    if isinstance(row, Choices):
        return row
    if others := [soc for soc in only if soc not in row.table.socs]:
        raise CommandError(tr("`{}` has another table than `{}`, with rows of its own", others[0], only[0]))
    return row_edits.remove(Draft(project, subject), _scope(subject, invocation, row), only)


def _add_soc(project: Project, invocation: Invocation) -> Outcome | Choices:
    subject = subject_of(project, invocation)
    if isinstance(subject, Choices):
        return subject
    soc, like, operator = invocation.text("soc"), invocation.text("like"), subject.operator
    if soc is None:
        return Choices("soc", tr("Add a SoC to {}", operator.name.text), soc_choices(subject))
    # The name goes into code and into a path.
    if not re.fullmatch(r"\w+", soc, re.ASCII) or subject.socs.get(soc) is None:
        hint = did_you_mean(subject.socs.suggestions(soc)) or tr("; if it is new, add it to `extra-socs`")
        raise CommandError(tr("unknown SoC `{}`{}", soc, hint))
    soc = subject.socs.replacement_for(soc) or soc
    if soc in operator.configs:
        raise CommandError(tr("`{}` already has `{}`", operator.name.text, soc))
    model = declared_soc(subject, like) if like is not None else None
    model = model or (soc_at(subject, invocation.offset) if invocation.offset is not None else None)
    # The nearest SoC may be one that cannot be copied, as when a loop adds it.
    likeliest, *others = [model] if model else new_soc.models_for(subject, soc)[:_ANSWERS_TRIED] or [None]
    try:
        return new_soc.add(Draft(project, subject), soc, likeliest)
    except CommandError:
        for other in others:
            with suppress(CommandError):
                return new_soc.add(Draft(project, subject), soc, other)
        raise


def subject_of(project: Project, invocation: Invocation) -> Subject | Choices:
    path, offset, wanted = invocation.path, invocation.offset, invocation.text("operator")
    project.read(path)
    subjects = {s.operator.name.text: s for s in subjects_in(project, path)} if is_definition(project, path) else {}
    if not subjects:
        faults = read_definitions(project, path).findings
        raise CommandError(
            tr("`{}` defines no operator", os.path.basename(path)) + (f": {faults[0].message}" if faults else "")
        )
    if wanted is not None:
        if wanted not in subjects:
            raise CommandError(tr("the file defines {}, not `{}`", quoted(subjects), wanted))
        return subjects[wanted]
    found = list(subjects.values())
    if offset is not None:
        found = [subject for subject in found if _is_at(subject, offset)] or found
    return (
        found[0]
        if len(found) == 1
        else Choices("operator", tr("Which operator?"), [s.operator.name.text for s in found])
    )


def _is_at(subject: Subject, offset: int) -> bool:
    spans = filter(None, (subject.operator.class_span, subject.operator.name.span))
    in_class = any(span.touches(subject.definitions.path, offset) for span in spans)
    return in_class or bool(pointed_at(subject, offset) or soc_at(subject, offset))


def _row(subject: Subject, invocation: Invocation) -> Row | Choices:
    """`soc` and `row` win over the cursor."""
    soc, number = invocation.text("soc"), _row_number(invocation)
    pointed = pointed_at(subject, invocation.offset) if invocation.offset is not None else None
    if soc is not None:
        soc = declared_soc(subject, soc)
        table = next(table for table in subject.tables if soc in table.socs)
        pointed = pointed if pointed and pointed.table is table else None
    elif pointed:
        table = pointed.table
    elif len(subject.tables) > 1 and subject.operator.configs:
        return Choices("soc", tr("Edit the table of"), list(subject.operator.configs))
    else:
        table = subject.tables[0]
    check_editable(subject, table)
    if pointed and pointed.row and number is None:
        return pointed.row
    lead = (pointed and lead_of(table, pointed.found)) or lead_of(table)
    if lead is None:
        raise CommandError(tr("the table{} has no list of dtypes", on(table)))
    if number is None:
        return Choices("row", tr("Which row{}?", on(table).replace("`", "")), row_choices(table, lead))
    if not 1 <= number <= (table.row_count or 0):
        raise CommandError(tr("there is no row {}: the table{} has rows 1 to {}", number, on(table), table.row_count))
    return Row(table, lead, (number - 1) // stride_of(table, lead) % len(lead.column.names))


def _row_number(invocation: Invocation) -> int | None:
    given = invocation.arguments.get("row")
    if given is None:
        return None
    number = re.fullmatch(r"(-?[0-9]{1,9})(:.*)?", str(given))
    if number is None:
        raise CommandError(tr("the argument `row` must be the number of a row, not {!r}", given))
    return int(number[1])


def _scope(subject: Subject, invocation: Invocation, row: Row) -> list[Row]:
    return [row, *(same_rows_elsewhere(subject, row) if flag(invocation, "everySoc") else ())]


def flag(invocation: Invocation, name: str) -> bool:
    given = invocation.arguments.get(name, False)
    if not isinstance(given, bool):
        raise CommandError(tr("the argument `{}` must be true or false, not {!r}", name, given))
    return given


def declared_soc(subject: Subject, soc: str) -> str:
    declared = subject.operator.configs
    found = soc if soc in declared else next((name for name in declared if same_soc(soc, name)), None)
    if found is None:
        raise CommandError(
            tr("`{}` declares {}, not `{}`", subject.operator.name.text, quoted(declared) or tr("no SoC"), soc)
        )
    return found


def dtype_named(subject: Subject, given: str) -> str:
    """In any spelling, such as `ge::DT_FLOAT16` or `fp16`."""
    name = given.strip().removeprefix("ge::")
    known = known_dtypes(subject)
    dtype = name if name in known else dtype_spelled(name) or "DT_" + name.upper().removeprefix("DT_")
    if dtype not in known or not dtype.isidentifier():
        similar = [name for name in similar_dtypes(dtype, subject.settings.extra_dtypes) if name in known]
        raise CommandError(tr("unknown dtype `{}`{}", given, did_you_mean(similar)))
    return dtype
