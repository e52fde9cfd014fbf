"""A member's columns in the test CSVs, and its lines in `param.h`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.cases.generate.cpp import CELL_TYPES, string_literal
from ascend_analyzers.operators.cases.generate.starters import host_text, starting_value
from ascend_analyzers.operators.cases.host import HostCases
from ascend_analyzers.operators.cases.naming import ASPECTS, split_column
from ascend_analyzers.operators.cases.places import files_testing
from ascend_analyzers.operators.cases.sheet import Family, Sheet, read_sheet
from ascend_analyzers.operators.definition.model import Attribute, Tensor
from ascend_analyzers.operators.repository.layout import CODE_SUFFIXES, is_param_header, letters_of
from ascend_analyzers.operators.signature import tuples
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.whole.edits import insert_after
from ascend_analyzers.operators.whole.slots import Slot

_READ = re.compile(rb'(\w+)\s*=[^;"]*ReadMap\([^;"]*"(\w+)"[^;"]*(?:"[^;"]*"[^;"]*)?;')
_STATEMENT = re.compile(rb"[^;{}\s][^;{}]*(?:(?<=\w)\{\}|\{[^;{}]*\}(?=[;)]))?[^;{}]*;")


def _sheets(job: Job) -> Iterator[Sheet]:
    paths = files_testing(job.project, job.before.operator.path) if job.before.layout.root else ()
    return filter(None, (read_sheet(job.project, path) for path in paths))


def _columns_of(cases: HostCases, slot: Slot) -> list[int]:
    """Not one that is named after another member, as it is where a driver lags behind the definition."""
    operator, cells = cases.subject and cases.subject.operator, cases.sheet.header.cells
    others = {letters_of(own.name.text) for own in (operator.attributes if operator else ()) if own.label != slot.label}
    meanings = [cases.meanings[column] for column in cells]
    return [
        n
        for n, meaning in enumerate(meanings)
        if (own := meaning.tensor or meaning.attribute)
        and own.label == slot.label
        and letters_of(cells[n]) not in others
    ]


def write(job: Job, shift: Shift) -> None:
    """What a column means is read from the drivers, so these come before them."""
    edits, member, columns = list[Edit](), shift.slot.member, set[str]()
    for sheet in _sheets(job):
        cases = HostCases(job.project, sheet)
        if not cases.subject or cases.subject.operator.name.text != job.before.type:
            continue
        if sheet.family is Family.HOST and cases.suite and cases.suite.chain:
            edits += _columns(cases, shift)
            columns.update(sheet.header.cells[n] for n in (_columns_of(cases, shift.slot) if shift.step < 0 else ()))
        elif sheet.family is Family.TTK_KERNEL and isinstance(member, Tensor):
            edits += tuples.shift_entries(sheet, shift, len(job.before.signature[shift.slot.side]))
            edits += tuples.shift_aliases(job, sheet, shift)
        elif shift.step < 0 and (named := re.search(rb"\b%s\b" % shift.name.encode(), sheet.source.data)):
            job.leave(Span(sheet.path, *named.span()), tr("these cases name {}, which is gone", shift.slot.label))
        elif shift.step > 0 and shift.slot.presence == "required":
            job.leave(sheet.span(sheet.header, 0), tr("change these cases for {}", shift.slot.label))
    for path in filter(is_param_header, job.files_in("tests")):
        edits += _in_header(job, job.source(path), shift, columns)
    job.apply(edits)


def _columns(cases: HostCases, shift: Shift) -> Iterator[Edit]:
    sheet, member = cases.sheet, shift.slot.member
    if shift.step < 0:
        gone = _columns_of(cases, shift.slot) or [
            n for n, c in enumerate(sheet.header.cells) if shift.name in (c, split_column(c)[0])
        ]
        for row in (sheet.header, *cases.rows):
            yield from (Edit((span := sheet.span(row, n))._replace(start=span.start - 1), "") for n in gone if n)
        return
    models = (
        [n for n in _columns_of(cases, shift.like) if split_column(sheet.header.cells[n])[1] in ASPECTS]
        if shift.like
        else []
    )
    names = [f"{shift.name}_{split_column(sheet.header.cells[n])[1]}" for n in models] if shift.like else [shift.name]
    known = [n for n, column in enumerate(sheet.header.cells) if cases.meanings[column].attribute]
    # The last cell may hold a carriage return, which the loader takes for text.
    after = min(max(models or known, default=0), len(sheet.header.cells) - 2)
    if not names or after < 0 or not set(names).isdisjoint(sheet.columns) or not (shift.like or known):
        return
    for row in (sheet.header, *cases.rows):
        cells = (
            [host_text(starting_value(member))]
            if isinstance(member, Attribute)
            else [row.cells[n] * (shift.slot.presence != "optional") for n in models]
        )
        yield insert_after(
            sheet.span(row, after), "".join(f",{cell}" for cell in (names if row is sheet.header else cells))
        )


def _in_header(job: Job, source: Source, shift: Shift, gone: set[str]) -> Iterator[Edit]:
    whole, text, (side, position, member) = job.after(), code_text(source), shift.slot
    statements = [Span(source.path, *match.span()) for match in _STATEMENT.finditer(text)]

    def about(name: str) -> list[Span]:
        """Its declarations and its reads."""
        pattern = re.compile(
            rb"[\w:<>, ]+\s%s\s*(?:\{\}|=.*)?;|(?:this->)?%s\s*=.*|.*Instance\.\w+\(.*\b%s\)+;"
            % ((re.escape(name.encode()),) * 3),
            re.S,
        )
        return [span for span in statements if pattern.fullmatch(text, span.start, span.end)]

    def beside(span: Span, line: str, *, after: bool = True) -> Iterable[Edit]:
        return whole.editor.insert_statements(span, [line], after=after) or ()

    pushes = [span for span in statements if f"{side.value}Instance.".encode() in text[span.start : span.end]]
    if shift.step < 0:
        fields = {field.decode() for field, column in _READ.findall(text) if column.decode() in gone} | {shift.name}
        yield from map(whole.editor.remove_lines, {span for field in fields for span in about(field)})
    elif isinstance(member, Attribute):
        model = next(filter(None, (about(other.name.text) for other in reversed(whole.signature[side]))), [])
        cpp_type, reader = CELL_TYPES[member.type]
        for span in () if about(shift.name) else model:
            row = re.search(r"ReadMap\(\s*(\w+)", source.text(*span[1:]))
            cell = row and f'ReadMap({row[1]}, "{shift.name}", {string_literal(host_text(starting_value(member)))})'
            yield from beside(
                span,
                f"this->{shift.name} = {f'{reader}({cell})' if reader else cell};"
                if row
                else f"{cpp_type} {shift.name}{{}};",
            )
        if (not model or reader.startswith("Read")) and b"ReadMap" in text:
            job.leave(statements[0], tr("read the column `{}` here", shift.name))
    elif shift.like:
        for span in about(shift.like.name.text):
            line = re.sub(r'"\w+(_(?:shape|dtype|format))"', rf'"{shift.name}\1"', source.text(*span[1:]))
            line = re.sub(rf"\b{re.escape(shift.like.name.text)}\b", shift.name, line).replace(
                f"{shift.like.side.value}Instance", f"{side.value}Instance"
            )
            start, end = text.rfind(b"{", 0, span.start), text.find(b"}", span.end)
            own = [push for push in pushes if start < push.start < end] if "Instance" in line else []
            yield from (
                beside(own[min(position, len(own)) - 1 if position else 0], line, after=position > 0)
                if own
                else beside(span, line)
            )
    if isinstance(member, Tensor) and (
        fixed := [s for s in pushes if re.search(rb"\(\d+\);", text[s.start : s.end])]
        or (pushes if shift.like and not about(shift.like.name.text) else [])
    ):
        job.leave(fixed[0], tr("change what is counted here for {}", shift.slot.label))


def rename(job: Job, slot: Slot, new: str) -> None:
    """A column and the string that reads it change together."""
    word = re.escape(slot.name.text.encode())
    column = rb"(%s)" % word if slot.side is Side.ATTRIBUTE else rb"(?:output_)?(%s)_(?:shape|dtype|format)" % word
    found = [
        (path, re.finditer(rb'"(?:%s)"' % column, job.source(path).data))
        for path in job.files_in("tests", "ut", "op_host")
        if path.endswith(CODE_SUFFIXES)
    ]
    for sheet in _sheets(job):
        if sheet.family is Family.HOST:
            found.append(
                (
                    sheet.path,
                    re.compile(rb"(?<![^,\n])%s(?![^,\r\n])" % column).finditer(sheet.source.data, *sheet.header[:2]),
                )
            )
        elif sheet.family is Family.TTK_KERNEL and slot.side is Side.ATTRIBUTE:
            found.append((sheet.path, re.finditer(rb"""['"](%s)['"]+\s*:""" % word, sheet.source.data)))
    job.apply([Edit(Span(path, *match.span(1)), new) for path, matches in found for match in matches])
