"""A member in the contexts that C++ host tests build."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.cases.generate.cpp import CELL_TYPES, collecting
from ascend_analyzers.operators.cases.generate.starters import starting_value
from ascend_analyzers.operators.companions.host_tests import Braces, HostTest, read_host_tests
from ascend_analyzers.operators.definition.display import default_text
from ascend_analyzers.operators.definition.model import Attribute
from ascend_analyzers.operators.repository.layout import HOST_TESTS, letters_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import shifted
from ascend_analyzers.operators.signature.spellings import is_made_of
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot

_FACTORY = re.compile(rb"[\w:]*\w::CreateFrom")
_FAKED = {Side.INPUT: rb"\bIrInstanceNum\b|\bNodeInputTd\b", Side.OUTPUT: rb"\bNodeOutputTd\b|\bOutputShapes\b"}
_COLLECTS = (
    rb"if \(param\.%(side)sInstance\[(\d+)\] != 0\) \{\s*%(side)ss\.push_back\(param\.\w+\);\s*\}"
    rb"|%(side)ss\.insert\(%(side)ss\.end\(\), param\.[^;]*;"
)
_TEST_NAME = re.compile(rb"\bTEST(?:_[FP])?\s*\(\s*\w+\s*,\s*(\w+)")
_NO_SHAPE = "{}"
ROW_MEMBER = re.compile(r"\b(param\w*(?:\.|->))(\w+)")


def write(job: Job, shift: Shift) -> None:
    whole, side = job.after(), shift.slot.side
    is_harmless = (
        shift.step > 0 and shift.slot.presence == "optional" and shift.slot.position == len(whole.signature[side])
    )
    for path in (path for path in job.files_in(*HOST_TESTS) if path.endswith(".cpp")):
        source, edits, missed = job.source(path), list[Edit](), list[Span]()
        if collected := list(_collected(whole, source, shift)):
            job.apply(collected)
            continue
        for test in (test for test in read_host_tests(job.project, path) if test.operator_type in ("", whole.type)):
            found = (
                _attribute(whole, source, test, shift)
                if side is Side.ATTRIBUTE
                else _tensor(whole, source, test, shift)
            )
            edits += found or ()
            missed += [test.span] * (found is None)
        if side in _FAKED and (faked := re.search(_FAKED[side], source.data)):
            missed.append(Span(path, *faked.span()))
        for span in missed[: not is_harmless]:
            job.leave(span, tr("change the contexts of this test for {}", shift.slot.label))
        for named in _TEST_NAME.finditer(source.data) if shift.step < 0 else ():
            if is_made_of(named[1].decode().replace(whole.layout.key, ""), [shift.name]):
                job.leave_unvisited([Span(path, *named.span(1))], tr("this names {}, which is gone", shift.slot.label))
        for edit in (edit for edit in edits if shift.step > 0 and edit.text.strip(", \t\r\n") == _NO_SHAPE):
            job.leave_unvisited([edit.span], tr("say which shape is expected of `{}`", shift.name))
        job.apply(edits)


def _collected(whole: WholeOperator, source: Source, shift: Shift) -> Iterator[Edit]:
    """A generated driver has one statement for each tensor, which passes it if the row gives it."""
    side, position, _ = shift.slot
    found = list(re.finditer(_COLLECTS % {b"side": side.value.encode()}, source.data))
    if not found or len(found) != len(whole.signature[side]):
        return
    spans = [Span(source.path, *match.span()) for match in found]
    for match in found[position + (shift.step < 0) :]:
        if match[1]:
            yield Edit(Span(source.path, *match.span(1)), str(int(match[1]) + shift.step))
    if shift.step < 0:
        yield whole.editor.remove_lines(spans[position])
        return
    statement = collecting(side.value, position, shift.name, is_list=shift.slot.presence == "dynamic")
    yield from (
        whole.editor.insert_statements(spans[max(position - 1, 0)], statement.split("\n"), after=position > 0) or ()
    )


def _attribute(whole: WholeOperator, source: Source, test: HostTest, shift: Shift) -> list[Edit] | None:
    """None if the test needs a change that cannot be made."""
    braces, (_, position, member) = test.lists.get(Side.ATTRIBUTE), shift.slot
    assert isinstance(member, Attribute)
    if not braces or not braces.items:
        is_needed = shift.step > 0 and member.required and test.succeeds
        return None if is_needed or (test.hides_attributes and shift.is_reordering(whole)) else []
    names, factory = (
        [letters_of(name.text) for name in test.attributes],
        _FACTORY.search(source.data, *braces.span[1:]) or _FACTORY.search(source.data),
    )
    if shift.step < 0:
        own, declared = letters_of(shift.name), {letters_of(slot.name.text) for slot in whole.signature[Side.ATTRIBUTE]}
        if own not in names and not declared.isdisjoint(names[position : position + 1]):
            # The test leaves it out.
            return []
        if own not in names and len(names) < len(declared):
            return None if position < len(names) else []
        return _in_pieces(source, test.pieces or [braces], names.index(own) if own in names else position, -1, "")
    if letters_of(shift.name) in names:
        return []
    row = ROW_MEMBER.search(source.text(*braces.span[1:])) if b"GetCasesFromCsv" in source.data else None
    value = row[1] + shift.name if row else default_text(starting_value(member))
    item = factory and f'{{"{shift.name}", {factory[0].decode()}<{CELL_TYPES[member.type][0]}>({value})}}'
    return _in_pieces(source, test.pieces or [braces], position, 1, item) if item else None


def _in_pieces(source: Source, pieces: Sequence[Braces], position: int, step: int, text: str) -> list[Edit]:
    first, *others = pieces
    if others and position >= len(first.items):
        return _in_pieces(source, others, position - len(first.items), step, text)
    return shifted(source, first, position, step, text)


def _tensor(whole: WholeOperator, source: Source, test: HostTest, shift: Shift) -> list[Edit] | None:
    (side, position, _), like = shift.slot, shift.like
    braces, counts = test.lists.get(side), test.instances.get(side)
    if not test.dtypes or not braces:
        return [] if not test.dtypes and not test.operator_type and test.attributes else None
    given = [source.text(*item[1:]) for item in counts.items] if counts else []
    is_counted = len(given) == len(braces.items) or not counts
    if any(slot.presence == "dynamic" for slot in whole.signature[side][: position + (shift.step < 0)]) and not counts:
        return None
    required = sum(slot.presence == "required" for slot in whole.signature[side])
    # Without counts, nothing says which tensors it leaves out.
    if not all(map(str.isdigit, given)) or (not counts and len(braces.items) < required):
        return None
    model = _written(source, test, like) if like else ""
    row = ROW_MEMBER.fullmatch(model or "") if b"GetCasesFromCsv" in source.data else None
    is_absent = shift.slot.presence == "optional" if shift.step > 0 else given[position : position + 1] == ["0"]
    edits = shifted(source, counts, position, shift.step, "0" if is_absent else "1") if counts else []
    if is_absent and (not is_counted or (not counts and not row and position >= len(braces.items))):
        return edits
    if model is None:
        return None
    at = position if is_counted else sum(map(int, given[:position]))
    if side is Side.OUTPUT and test.expected and at < len(test.expected.items):
        edits += shifted(source, test.expected, at, shift.step, _NO_SHAPE)
    return edits + shifted(source, braces, at, shift.step, row[1] + shift.name if row else model)


def _written(source: Source, test: HostTest, slot: Slot) -> str | None:
    """A tensor as the test gives it, if it does."""
    tensors, counts, at = test.lists.get(slot.side), test.instances.get(slot.side), slot.position
    if tensors and counts and len(counts.items) != len(tensors.items):
        given = [source.text(*item[1:]) for item in counts.items[: at + 1]]
        if not all(map(str.isdigit, given)) or given[at:] in ([], ["0"]):
            return None
        at = sum(map(int, given[:at]))
    return source.text(*tensors.items[at][1:]) if tensors and at < len(tensors.items) else None
