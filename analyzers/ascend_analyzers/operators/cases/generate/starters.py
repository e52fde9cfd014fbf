"""One starter case for each row of a dtype table, as the cells of either family."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted, quoted
from ascend_analyzers.hardware.attributes import Default
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.operators.cases import vocabulary
from ascend_analyzers.operators.cases.generate.target import Target
from ascend_analyzers.operators.cases.naming import ASPECTS, identifier
from ascend_analyzers.operators.cases.places import Stage
from ascend_analyzers.operators.definition.display import rows_summary
from ascend_analyzers.operators.definition.model import Attribute, Direction, Tensor
from ascend_analyzers.operators.repository.layout import snake_case

_RANKS = {
    **dict.fromkeys(("NCHW", "NHWC", "HWCN", "CHWN", "FRACTAL_NZ", "FRACTAL_Z", "FRACTAL_Z_3D"), 4),
    **dict.fromkeys(("NCDHW", "NDHWC", "DHWCN", "DHWNC", "NC1HWC0"), 5),
    "NCL": 3,
    "NDC1HWC0": 6,
}
_PLACEHOLDERS: dict[str, Default] = {
    "Bool": False,
    "Int": 1,
    "Float": 1.0,
    "String": "TODO",
    "ListBool": (False,),
    "ListInt": (1,),
    "ListFloat": (1.0,),
    "ListListInt": ((1,),),
}
# Spreadsheets drop quotes, and some split cells at a semicolon or a tab.
_FORMULA = re.compile(r'(?:^|[;\t])[ "]*[-=+@－＝＋＠]')
_NUMBERS = re.compile(r"-[\d.][-+\d.e |]*")
_TTK_COLUMNS = (
    "testcase_name",
    "op_name",
    *(f"{side}_{aspect}s" for side in ("input", "output") for aspect in ASPECTS),
    "attributes",
    "remark",
)


class Starters(NamedTuple):
    columns: Sequence[str]
    # By row of the table: the cells by column.
    cases: dict[int, dict[str, str]]
    notes: list[str]


class _Value(NamedTuple):
    tensor: Tensor
    # Empty where the definition gives none.
    dtype: str
    format: str

    @property
    def dims(self) -> tuple[int, ...]:
        return (1,) if self.tensor.is_scalar or self.tensor.value_depend else (16,) * _RANKS.get(self.format, 2)


def starting_value(attribute: Attribute) -> Default:
    return _PLACEHOLDERS[attribute.type] if attribute.default is None else attribute.default


def host_text(value: Default) -> str:
    if isinstance(value, tuple):
        return ("|" if any(isinstance(item, tuple) for item in value) else " ").join(map(host_text, value))
    return str(int(value) if isinstance(value, bool) else value)


def _fits_cell(text: str) -> bool:
    """The loader has no quoting, and a spreadsheet must not take the text for a formula."""
    return not set(text) & set(",\r\n") and (_NUMBERS.fullmatch(text) is not None or not _FORMULA.search(text))


def _rows(
    target: Target, dtypes: Iterable[str], formats: Iterable[str] | None, reader: str, notes: list[str]
) -> dict[int, list[_Value]]:
    """The rows of the table whose dtypes and formats can be written."""
    table, limit = target.table, target.project.settings.limits.expanded_rows
    if not table.tensors:
        return {0: []}
    if not table.row_count:
        raise CommandError(
            tr("`{}` has no dtype rows to start from: {}", target.operator.name.text, rows_summary(table))
        )
    if table.row_count > limit:
        notes.append(tr("only the first {} of {} rows are used (`limits.expanded-rows`)", limit, table.row_count))
    known_dtypes, known_formats = {"", *dtypes}, formats and {"", *formats}
    rows: dict[int, list[_Value]] = {}
    skipped: dict[int, set[str]] = {}
    for row in range(min(table.row_count, limit)):
        values = [
            _Value(merged.tensor, *(short_name(cells.at(row).text) if cells.entries else "" for cells in pair))
            for merged, pair in zip(table.tensors, table.cells, strict=True)
        ]
        unknown = {value.dtype for value in values} - known_dtypes
        unknown |= {value.format for value in values} - set(known_formats) if known_formats else set()
        if unknown:
            skipped[row + 1] = unknown
        else:
            rows[row] = values
    if skipped:
        numbers = ", ".join(map(str, list(skipped)[:10])) + (", …" if len(skipped) > 10 else "")
        names = quoted(sorted(set().union(*skipped.values())))
        notes.append(
            tr("skipped {} ({}): {} cannot express {}", counted(len(skipped), "dtype row"), numbers, reader, names)
        )
    return rows


def _case_name(target: Target, row: int, values: Sequence[_Value]) -> str:
    dtypes = list(dict.fromkeys(value.dtype.lower() for value in values if value.dtype))
    return identifier("_".join([target.stem, f"row{row + 1}", *dtypes[:3]]))


def _reminder(target: Target, values: Sequence[_Value], *always: str) -> str:
    unknown = [identifier(a.name.text) for a in target.operator.attributes if a.default is None]
    unknown += [tr("the dtype of {}", identifier(value.tensor.name.text)) for value in values if not value.dtype]
    return f"TODO: set {'; '.join([*always, *unknown])}" if always or unknown else ""


def host_starters(target: Target, stage: Stage) -> Starters:
    names, aspects = target.names, ("dtype",) if stage is Stage.DTYPE else ASPECTS
    expectations = {vocabulary.TILING_KEY: vocabulary.ANY_TILING_KEY, vocabulary.TILING_HASH: ""}
    fixed = {named.column: host_text(starting_value(named.attribute)) for named in names.attributes}
    # An empty cell gets the same default from the header.
    fixed = {column: text if _fits_cell(text) else "" for column, text in fixed.items()}
    fixed |= expectations if stage is Stage.TILING else {}
    tensor_columns = [f"{named.prefix}_{aspect}" for named in names.tensors for aspect in aspects]
    starters = Starters(
        [vocabulary.CASE_NAME, vocabulary.RESULT, *tensor_columns, *fixed, vocabulary.ANNOTATION], {}, []
    )
    formats = None if stage is Stage.DTYPE else vocabulary.HOST_FORMATS
    todo = {Stage.TILING: ["shapes", "tiling key and hash"], Stage.SHAPE: ["shapes"], Stage.DTYPE: []}[stage]
    asked = (named.tensor for named in names.tensors if named.tensor.value_depend and stage is not Stage.DTYPE)
    todo += [f"the values of {identifier(tensor.name.text)} in the driver" for tensor in asked]
    for row, values in _rows(target, vocabulary.HOST_DTYPES, formats, tr("the CSV loader"), starters.notes).items():
        cells = {vocabulary.CASE_NAME: _case_name(target, row, values), vocabulary.RESULT: "SUCCESS", **fixed}
        for named, value in zip(names.tensors, values, strict=True):
            texts = {
                "shape": host_text(value.dims),
                "dtype": value.dtype or "UNDEFINED",
                "format": value.format or "ND",
            }
            cells |= {f"{named.prefix}_{aspect}": texts[aspect] for aspect in aspects}
        starters.cases[row] = cells | {vocabulary.ANNOTATION: _reminder(target, values, *todo)}
    return starters


def _python(value: Default) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_python, value))}]"
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _interface_name(target: Target) -> str:
    config = target.operator.configs.get(target.soc)
    option = config and config.option("opInterface.value")
    name = (option and option.value) or snake_case(target.operator.name.text)
    # It names a C function, and anything else could be a formula.
    return identifier(name)


def _ttk_entry(value: _Value, entry: object) -> object:
    return (entry,) if value.tensor.param_type == "DYNAMIC" else entry


def ttk_starters(target: Target) -> Starters:
    starters = Starters(_TTK_COLUMNS, {}, [])
    given = {attribute.name.text: starting_value(attribute) for attribute in target.operator.attributes}
    needed = [m.tensor for m in target.table.tensors if m.tensor.value_depend and m.tensor.param_type == "REQUIRED"]
    given |= {t.name.text: (1,) for t in needed if t.direction is Direction.INPUT and t.name.text not in given}
    attributes = f"{{{', '.join(f'{name!r}: {_python(value)}' for name, value in given.items())}}}"
    todo = ["shapes", *(f"the values of {identifier(tensor.name.text)}" for tensor in needed)]
    firsts: dict[object, int] = {}
    for row, values in _rows(target, vocabulary.TTK_NAMES, None, "TTK", starters.notes).items():
        cells = {"testcase_name": _case_name(target, row, values), "op_name": _interface_name(target)}
        # Optional inputs are left out, unless they alone tell the row from an earlier one.
        required = tuple(
            (v.dtype, v.format)
            for v in values
            if v.tensor.param_type != "OPTIONAL" or v.tensor.direction is not Direction.INPUT
        )
        is_repeat = firsts.setdefault(required, row) != row
        for direction in Direction:
            own, word = [value for value in values if value.tensor.direction is direction], direction.value
            omitted = "OPTIONAL" if direction is Direction.INPUT and not is_repeat else ""
            shapes = (None if v.tensor.param_type == omitted else _ttk_entry(v, v.dims) for v in own)
            cells[f"{word}_shapes"] = repr(tuple(shapes))
            cells[f"{word}_dtypes"] = repr(tuple(_ttk_entry(v, vocabulary.TTK_NAMES.get(v.dtype)) for v in own))
            cells[f"{word}_formats"] = repr(tuple(_ttk_entry(v, v.format or "ND") for v in own))
        starters.cases[row] = cells | {"attributes": attributes, "remark": _reminder(target, values, *todo)}
    return starters
