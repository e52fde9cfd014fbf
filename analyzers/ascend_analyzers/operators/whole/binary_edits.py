"""Edits to a binary config. They change only the text that they must, in the file's own layout."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from ascend_analyzers.base.findings import Edit, apply_edits
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.dtypes import DTYPES
from ascend_analyzers.operators.companions.binary import BinaryConfig, BinaryEntry, BinaryMember, dtype_of, spelling_of
from ascend_analyzers.operators.definition.model import Attribute, Direction
from ascend_analyzers.operators.definition.tables import Table
from ascend_analyzers.operators.repository.layout import snake_case
from ascend_analyzers.operators.whole.binary_match import Cell, Row, decides_kernel, members_by_column, serves
from ascend_analyzers.operators.whole.edits import insert_after, separator_before

# Its value is the number of an output's dtype.
_NAMES_DTYPE = re.compile(r"(?:^|_)(?:d_?|(?:dst|out|output|y|index|indices)_d?)type$")
_Model = tuple[BinaryEntry, list[BinaryMember | None]]
_ATTRIBUTE_TYPES = {"String": "string", "ListListInt": "list_list_int"}


def attribute_spelling(attribute_type: str) -> str:
    return _ATTRIBUTE_TYPES.get(attribute_type) or attribute_type.lower().replace("list", "list_")


def add_entries(config: BinaryConfig, table: Table, rows: Sequence[Row], attributes: Sequence[Attribute]) -> list[Edit]:
    spans, source = config.spans, config.spans.source
    if not config.entries:
        indent = source.indent_at(spans.value("op_list").start)
        step = indent or "  "
        texts = [json.dumps(_new_entry(config, row, attributes), indent=step, ensure_ascii=False) for row in rows]
        body = re.sub(r"(?m)^", indent + step, ",\n".join(texts))
        return [Edit(spans.value("op_list"), f"[\n{body}\n{indent}]".replace("\n", source.newline))]
    models, texts = _Models(config.entries, table), []
    for row in rows:
        texts += _distinct([_cloned(config, entry, members, row) for entry, members in models.closest_to(row)])
    last = spans.value("op_list", len(config.entries) - 1)
    return [insert_after(last, "".join(f",{separator_before(source, last)}{text}" for text in texts))]


class _Models:
    """The entries to copy. A set of entries is a number with a bit for each, so that a row takes no loop over them."""

    def __init__(self, entries: Sequence[BinaryEntry], table: Table) -> None:
        self._members = [members_by_column(table, entry) or [] for entry in entries]
        deciding = [column for column, merged in enumerate(table.tensors) if decides_kernel(merged.tensor)]
        groups: dict[tuple[str | None, ...], list[_Model]] = {}
        self._group_of = []
        for entry, members in zip(entries, self._members, strict=True):
            group = groups.setdefault(tuple(m.dtype if m else None for m in map(members.__getitem__, deciding)), [])
            group.append((entry, members))
            self._group_of.append(group)
        self._serving = cache(self._find_serving)

    def closest_to(self, row: Row) -> list[_Model]:
        """The entries of the most similar dtypes. There are several if kernels also differ in attributes or formats."""
        # Item n holds the entries that serve at least n of the cells so far.
        at_least = [(1 << len(self._members)) - 1]
        for column, cell in enumerate(row):
            serving = self._serving(column, cell.dtype.text)
            at_least[1:] = filter(None, [more | (fewer & serving) for fewer, more in pairwise([*at_least, 0])])
        return self._group_of[at_least[-1].bit_length() - 1]

    def _find_serving(self, column: int, dtype: str) -> int:
        return sum(1 << index for index, members in enumerate(self._members) if serves(members[column], dtype))


def _cloned(
    config: BinaryConfig, entry: BinaryEntry, members: Sequence[BinaryMember | None], row: Row
) -> tuple[str, str]:
    """The new entry's text, and the same without its file name."""
    spans = config.spans
    whole = spans.value(*entry.path())
    edits = []
    for cell, member in zip(row, members, strict=True):
        dtype, layout = spelling_of(cell.dtype.text), cell.format.text.removeprefix("FORMAT_")
        wanted = {"dtype": (member.dtype, dtype), "dtypeForBinQuery": (member.dtype_for_query, dtype)} if member else {}
        wanted |= {"format": (member.format, layout)} if member and not member.matches_any_format else {}
        edits += [Edit(spans.content(*entry.path(member, key)), new) for key, (old, new) in wanted.items() if old]
    numbers = {
        str(DTYPES.get(dtype_of(member.dtype))): DTYPES.get(cell.dtype.text)
        for cell, member in zip(row, members, strict=True)
        if member
        and member.dtype
        and cell.tensor.direction is Direction.OUTPUT
        and dtype_of(member.dtype) != cell.dtype.text
    }
    for attribute in (own for own in entry.attributes if _NAMES_DTYPE.search(snake_case(own.name or ""))):
        value = spans.value(*entry.path(attribute, "value"))
        edits += [Edit(value, str(n)) for n in [numbers.get(spans.source.text(*value[1:]))] if n is not None]

    def text_with(file_name: str) -> str:
        named = (
            [Edit(spans.content(*entry.path(None, "bin_filename")), file_name)] if entry.file_name is not None else []
        )
        shifted = [Edit(_within(edit.span, whole), edit.text) for edit in edits + named]
        return apply_edits(spans.source.data[whole.start : whole.end], shifted).decode()

    anonymous = text_with("")
    return text_with(_file_name(config, anonymous)), anonymous


def _within(span: Span, whole: Span) -> Span:
    return Span(span.path, span.start - whole.start, span.end - whole.start)


def _distinct(clones: list[tuple[str, str]]) -> list[str]:
    return list({"".join(anonymous.split()): text for text, anonymous in clones}.values())


def _file_name(config: BinaryConfig, content: str) -> str:
    import hashlib

    return f"{config.operator_type}_{hashlib.sha256(''.join(content.split()).encode()).hexdigest()[:32]}"


def _new_entry(config: BinaryConfig, row: Row, attributes: Sequence[Attribute]) -> dict[str, object]:
    entry: dict[str, object] = {}
    for direction in Direction:
        cells = (cell for cell in row if cell.tensor.direction is direction)
        entry[f"{direction.value}s"] = [_new_tensor(cell, index) for index, cell in enumerate(cells)]
    entry |= {"attrs": [new_attribute(attribute) for attribute in attributes]} if attributes else {}
    return {"bin_filename": _file_name(config, json.dumps(entry)), **entry}


def _new_tensor(cell: Cell, index: int) -> object:
    tensor = cell.tensor
    described = {
        "name": tensor.name.text,
        "index": index,
        "dtype": spelling_of(cell.dtype.text),
        "format": cell.format.text.removeprefix("FORMAT_"),
        "paramType": "optional" if tensor.param_type == "VIRTUAL" else tensor.param_type.lower(),
        "shape": [-2],
    }
    return [described] if tensor.param_type == "DYNAMIC" else described


def new_attribute(attribute: Attribute) -> dict[str, object]:
    """A null value means that the kernel serves every value."""
    return {"name": attribute.name.text, "dtype": attribute_spelling(attribute.type), "value": None}


def without_value(config: BinaryConfig, entry: BinaryEntry, member: BinaryMember) -> list[Edit]:
    """For an attribute whose type changes."""
    whole = config.spans.value(*entry.path(member))
    has_value = b'"value"' in config.spans.source.data[whole.start : whole.end]
    return [Edit(config.spans.value(*entry.path(member, "value")), "null")] if has_value else []


def regenerate_attributes(
    config: BinaryConfig, entry: BinaryEntry, attributes: Sequence[Attribute], kept: dict[int, int]
) -> list[Edit]:
    """`kept` maps a definition's attribute to the entry's, whose text, and so whose value, stays."""
    spans, source = config.spans, config.spans.source
    items = []
    for position, attribute in enumerate(attributes):
        if position not in kept:
            items.append(laid_out(config, new_attribute(attribute), entry, "attrs"))
            continue
        member = entry.attributes[kept[position]]
        whole = spans.value(*entry.path(member))
        changes = {"name": (member.name, attribute.name.text)}
        if not has_type(member, attribute):
            changes["dtype"] = member.dtype, attribute_spelling(attribute.type)
        edits = [
            Edit(_within(spans.content(*entry.path(member, k)), whole), new) for k, (old, new) in changes.items() if old
        ]
        if "dtype" in changes:
            edits += [Edit(_within(span, whole), text) for span, text in without_value(config, entry, member)]
        items.append(apply_edits(source.data[whole.start : whole.end], edits).decode())
    return _with_items(config, entry, "attrs", len(entry.attributes), items)


def regenerate_tensors(
    config: BinaryConfig, entry: BinaryEntry, direction: Direction, wanted: Sequence[Cell | int]
) -> list[Edit]:
    """A number stands for the entry's own tensor at that position, of which only the `index` changes."""
    spans, key = config.spans, f"{direction.value}s"
    members = entry.inputs if direction is Direction.INPUT else entry.outputs
    items = []
    for position, item in enumerate(wanted):
        if isinstance(item, Cell):
            items.append(laid_out(config, _new_tensor(item, position), entry, key))
            continue
        span = spans.value(*entry.path(None, key), item)
        items.append(re.sub(rf'("index"\s*:\s*){item}\b', rf"\g<1>{position}", spans.source.text(span.start, span.end)))
    return _with_items(config, entry, key, len(members), items)


def laid_out(config: BinaryConfig, value: object, entry: BinaryEntry, key: str) -> str:
    """A new item of a list, over several lines if the first one is."""
    source, model = config.spans.source, config.spans.value(*entry.path(None, key), 0)
    lines = source.text(model.start, model.end).splitlines()
    if len(lines) == 1 or model in (config.spans.value(*entry.path(None, key)), config.spans.value(*entry.path())):
        return json.dumps(value, ensure_ascii=False)
    indent = source.indent_at(model.start)
    step = lines[1].removesuffix(lines[1].lstrip()).removeprefix(indent)
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", source.newline + indent)


def _with_items(config: BinaryConfig, entry: BinaryEntry, key: str, count: int, items: Sequence[str]) -> list[Edit]:
    """Give a list of an entry, which has `count` items now and may be missing, other items."""
    spans, path = config.spans, entry.path(None, key)
    if count and items:
        first, last = spans.value(*path, 0), spans.value(*path, count - 1)
        return [Edit(first._replace(end=last.end), f",{separator_before(spans.source, first)}".join(items))]
    if spans.value(*path) != spans.value(*entry.path()):
        return [Edit(spans.value(*path), f"[{', '.join(items)}]")]
    anchor = entry.path(None, "outputs" if entry.outputs else "inputs")
    name = spans.key(*anchor)
    added = f',{separator_before(spans.source, name._replace(start=name.start - 1))}"{key}": [{", ".join(items)}]'
    return [insert_after(spans.value(*anchor), added)] if entry.outputs or entry.inputs else []


def has_type(member: BinaryMember, attribute: Attribute) -> bool:
    """Files spell `Int` as `int`, `int64` or `uint32`, and `ListInt` as `list_int` or `listInt`."""
    spelt = re.sub(r"[_\d]", "", (member.dtype or attribute.type).lower()).replace("uint", "int")
    return {"str": "string"}.get(spelt, spelt) == attribute.type.lower()
