"""Edits that keep an operator's other files in step when a fix changes a member of its definition."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.project import walk
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.companions.binary import BinaryConfig, BinaryEntry, BinaryMember
from ascend_analyzers.operators.definition.model import Attribute, Direction, Tensor
from ascend_analyzers.operators.repository.layout import CMAKE_LISTS, CODE_SUFFIXES, KERNEL_FOLDER, kernel_folder
from ascend_analyzers.operators.whole.binary_edits import (
    attribute_spelling,
    regenerate_attributes,
    regenerate_tensors,
    without_value,
)
from ascend_analyzers.operators.whole.binary_match import Cell
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot


def _entries(
    whole: WholeOperator, side: Side
) -> Iterator[tuple[BinaryConfig, BinaryEntry, tuple[BinaryMember | None, ...]]]:
    """The entries that have as many members on a side as the definition. Any other has a finding of its own."""
    for config in whole.binary_configs.values():
        for entry in config.entries if config.operator_type == whole.type else ():
            members = {Side.INPUT: entry.inputs, Side.OUTPUT: entry.outputs, Side.ATTRIBUTE: entry.attributes}[side]
            if len(members) == len(whole.signature[side]):
                yield config, entry, members


def of_rename(whole: WholeOperator, slot: Slot, new: str) -> list[Edit]:
    return [*_renamed_in_binary_configs(whole, slot, new), *_renamed_macros(whole, slot, new)]


def _renamed_in_binary_configs(whole: WholeOperator, slot: Slot, new: str) -> Iterator[Edit]:
    for config, entry, members in _entries(whole, slot.side):
        if (member := members[slot.position]) and member.name == slot.name.text:
            yield Edit(config.spans.content(*entry.path(member, "name")), new)


def _renamed_macros(whole: WholeOperator, slot: Slot, new: str) -> Iterator[Edit]:
    """The build names `DTYPE_X` and its relatives after the tensor. One of an in-place pair leaves them defined."""
    old = slot.name.text.upper()
    namesakes = sum(tensor.name.text.upper() == old for tensor in whole.operator.tensors)
    if slot.side is Side.ATTRIBUTE or namesakes != 1 or old == new.upper() or whole.neighbours:
        return
    macro = re.compile(rb"(?:\b|-D)(?:ORIG_DTYPE|DTYPE|FORMAT)_(%s)\b" % re.escape(old.encode()))
    # Kernel tests define them by hand.
    folders = kernel_folder(whole.project, whole.layout.path()), whole.layout.path("tests", "ut", KERNEL_FOLDER)
    for path in dict.fromkeys(path for folder in folders for path in walk(whole.project.files, folder)):
        source = whole.project.try_read(path) if path.endswith((*CODE_SUFFIXES, CMAKE_LISTS)) else None
        for match in macro.finditer(source.data) if source else ():
            yield Edit(Span(path, *match.span(1)), new.upper())


def of_presence(whole: WholeOperator, slot: Slot, wanted: str) -> Iterator[Edit]:
    if not isinstance(slot.member, Tensor):
        return
    overrides = (tensor for config in whole.operator.additions for tensor in config.tensors)
    alike = (t for t in overrides if (t.label, t.param_type) == (slot.label, slot.member.param_type))
    editor, is_shared = whole.editor, whole.subject.definitions.is_shared
    for first, site in dict.fromkeys((tensor.calls[0], tensor.call("ParamType")) for tensor in alike):
        if site and not is_shared(site.span):
            yield from editor.replace_argument(site, wanted.upper()) or ()
        elif not site and not is_shared(first.span):
            yield from editor.insert_call(first, f"ParamType({wanted.upper()})") or ()
    # A dynamic tensor is also written as a list, which changing one word would not make it.
    for config, entry, members in _entries(whole, slot.side) if "dynamic" not in (slot.presence, wanted) else ():
        if (member := members[slot.position]) and member.param_type == slot.presence:
            yield Edit(config.spans.content(*entry.path(member, "paramType")), wanted)


def of_attribute_type(whole: WholeOperator, attribute: Attribute, wanted: str) -> Iterator[Edit]:
    for config, entry, members in _entries(whole, Side.ATTRIBUTE):
        for member in members:
            if member and member.name == attribute.name.text and member.dtype:
                yield Edit(config.spans.content(*entry.path(member, "dtype")), attribute_spelling(wanted))
                yield from without_value(config, entry, member) if member.dtype != attribute_spelling(wanted) else ()


def of_reorder(whole: WholeOperator, side: Side, old_positions: Sequence[int]) -> Iterator[Edit]:
    slots = whole.signature[side]
    for config, entry, members in _entries(whole, side):
        if any(member and member.name != slot.name.text for member, slot in zip(members, slots, strict=True)):
            continue
        if side is Side.ATTRIBUTE:
            attributes = [whole.operator.attributes[old] for old in old_positions]
            yield from regenerate_attributes(config, entry, attributes, dict(enumerate(old_positions)))
        else:
            yield from regenerate_tensors(config, entry, Direction(side.value), old_positions)


def of_new_attribute(whole: WholeOperator, attribute: Attribute, position: int) -> Iterator[Edit]:
    old = whole.operator.attributes
    kept = {index + (index >= position): index for index in range(len(old))}
    for config, entry, _ in _entries(whole, Side.ATTRIBUTE):
        if [member.name for member in entry.attributes] == [other.name.text for other in old]:
            yield from regenerate_attributes(config, entry, [*old[:position], attribute, *old[position:]], kept)


def of_new_tensor(whole: WholeOperator, cell: Cell, position: int) -> Iterator[Edit]:
    direction = cell.tensor.direction
    for config, entry, members in _entries(whole, Side.INPUT if direction is Direction.INPUT else Side.OUTPUT):
        wanted: list[Cell | int] = [*range(position), cell, *range(position, len(members))]
        yield from regenerate_tensors(config, entry, direction, wanted)
