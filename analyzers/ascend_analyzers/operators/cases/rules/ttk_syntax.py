"""Rules on a TTK CSV that need no definition."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from ascend_analyzers.base.findings import Edit, Fix, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted, did_you_mean, nearest
from ascend_analyzers.base.rules import Report, Trait
from ascend_analyzers.operators.cases.literals import NoValue, outline
from ascend_analyzers.operators.cases.rules.sets import TTK_RULES
from ascend_analyzers.operators.cases.sheet import replacements
from ascend_analyzers.operators.cases.ttk import TtkCases, is_inferred, is_nested, strings_in
from ascend_analyzers.operators.cases.vocabulary import TTK_COLUMNS, TTK_DTYPES, TTK_NAMES, similar_host_dtypes

_STOPS = tr("which stops the whole file")


def _is_shape(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(dim, int) or dim is NoValue.UNKNOWN for dim in value)


def _is_entry(value: object) -> bool:
    if isinstance(value, tuple) and (is_nested(value) or NoValue.UNKNOWN in value):
        return all(item in (None, NoValue.UNKNOWN) or isinstance(item, int) or _is_shape(item) for item in value)
    return value in (None, NoValue.UNKNOWN) or _is_shape(value)


def _is_shapes(value: object) -> bool:
    return isinstance(value, tuple) and (_is_shape(value) or all(map(_is_entry, value)))


def _is_tuple(value: object) -> bool:
    return value is None or isinstance(value, tuple)


_SHAPES = tr("a tuple of shapes such as `((2, 3), (4,))`"), _is_shapes
_EXPECTED: dict[str, tuple[str, Callable[[object], bool]]] = {
    **dict.fromkeys(("input_shapes", "output_shapes", "input_ori_shapes", "output_ori_shapes"), _SHAPES),
    "tensor_view_shapes": (tr("a tuple of shapes"), _is_tuple),
    "attributes": (tr("a dict"), lambda value: value is None or isinstance(value, dict)),
    "input_data_ranges": (tr("a tuple of ranges"), _is_tuple),
    "precision_tolerances": (tr("a tuple of tolerances"), _is_tuple),
}


@TTK_RULES.rule("ttk-syntax", Severity.ERROR, Trait.UNREAD)
def ttk_syntax(cases: TtkCases) -> Iterator[Report]:
    """A cell of a TTK CSV is not the Python expression that its column needs.

    One such cell stops the whole file. Cells are parsed and never evaluated; a valid expression that is not a literal
    is left unchecked. A shape of one dim needs its comma: `((4,), (2, 3))`.
    """
    sheet = cases.sheet
    for column, (expected, accepts) in _EXPECTED.items():
        texts = {sheet.text(row, column) for row in cases.rows} - {""} if column in sheet.columns else set()
        values = {text: outline(text) for text in texts if not (column.startswith("output") and is_inferred(text))}
        verdicts: dict[int, bool] = {}
        for value in values.values():
            if id(value) not in verdicts:
                verdicts[id(value)] = value is NoValue.UNKNOWN or accepts(value)
        for row in () if all(verdicts.values()) else cases.rows:
            if (text := sheet.text(row, column)) in values and not verdicts[id(values[text])]:
                fault = tr("a valid Python expression") if values[text] is NoValue.INVALID else expected
                yield Report(
                    sheet.span(row, column),
                    tr("`{}` is not {}, {}", column, fault, _STOPS),
                    mistake=f"{column} {fault}",
                )


@TTK_RULES.rule("ttk-missing-value", Severity.ERROR)
def ttk_missing_value(cases: TtkCases) -> Iterator[Report]:
    """A row of a TTK kernel CSV has no `op_name` or no `output_dtypes`.

    These have no default, so TTK stops reading the whole file. A row of bare commas is not skipped as an empty line.
    """
    sheet = cases.sheet
    for row in sheet.rows if cases.is_kernel and "op_name" in sheet.columns else ():
        if not any(row.cells) and len(row.cells) > 1:
            fix = sheet.removal(row, tr("Remove the empty row"), safe=True)
            yield Report(
                sheet.line(row), tr("a row of bare commas has no `op_name`, {}", _STOPS), fixes=[fix], mistake="bare"
            )
        for column in ("op_name", "output_dtypes") if any(row.cells) else ():
            if not sheet.text(row, column):
                yield Report(sheet.span(row, column), tr("`{}` is empty, {}", column, _STOPS), mistake=column)


@TTK_RULES.rule("ttk-header", Severity.WARNING)
def ttk_header(cases: TtkCases) -> Iterator[Report]:
    """The header of a TTK kernel CSV has a column that TTK will not read.

    A repeated column, a title above the header and a separator other than the comma are errors. A byte order mark
    hides the first column. An unknown column is a warning if it is close to a known one that is missing. The
    others that hold values are one hint.
    """
    sheet = cases.sheet
    if title := sheet.title:
        fix = Fix(tr("Remove the lines above the header"), (Edit(title, ""),))
        yield Report(
            title, tr("TTK takes the first line for the header, so it finds no column"), (), [fix], Severity.ERROR
        )
        return
    if not cases.is_kernel:
        return
    if retyped := sheet.retyped("op_name"):
        span = sheet.span(sheet.header, retyped)
        message = tr("TTK does not take `{}` for `op_name`: names must match exactly", retyped)
        yield Report(span, message, (), replacements(span, ["op_name"]), Severity.ERROR)
        return
    first = sheet.span(sheet.header, 0)
    if "op_name" not in sheet.columns or sheet.source.encoding.startswith(("utf-16", "utf-32")):
        yield Report(first, tr("TTK reads only UTF-8 with commas between the cells"), severity=Severity.ERROR)
        return
    if sheet.has_bom:
        yield Report(first, tr("a byte order mark (BOM) hides the column `{}` from TTK", sheet.header.cells[0]))
    for index, column in enumerate(sheet.header.cells):
        if column in TTK_COLUMNS and sheet.first_columns[column] != index:
            message = tr("the column `{}` is repeated, {}", column, _STOPS)
            yield Report(sheet.span(sheet.header, index), message, severity=Severity.ERROR)
        elif column and column not in TTK_COLUMNS:
            span = sheet.span(sheet.header, index)
            similar = [name for name in nearest(column, TTK_COLUMNS) if name not in sheet.columns]
            message = tr("TTK ignores the column `{}`{}", column, did_you_mean(similar))
            if similar:
                yield Report(span, message, fixes=replacements(span, similar))
            elif any(sheet.text(row, column) for row in cases.rows):
                yield Report(span, message, severity=Severity.HINT, mistake="ignored")


@TTK_RULES.rule("ttk-file-name", Severity.HINT)
def ttk_file_name(cases: TtkCases) -> Iterator[Report]:
    """A TTK CSV under `tests/st` has a name or a place that upstream's CI does not pick up.

    It takes only `ttk_kernel_*.csv`, `ttk_aclnn_*.csv` and `ttk_e2e_*.csv`, from that folder and from that of an
    architecture in it. `ttk_geir_*.csv` is for another runner.
    """
    sheet, (folder, name) = cases.sheet, os.path.split(cases.sheet.path)
    prefixes = ("ttk_kernel_",) if cases.is_kernel else ("ttk_aclnn_", "ttk_e2e_")
    _, tests, below = (folder + os.sep).rpartition(os.path.join(os.sep + "tests", "st", ""))
    if not tests or name.startswith("ttk_geir_"):
        return
    if not re.fullmatch(r"(arch\d+.)?", below):
        yield Report(sheet.span(sheet.header, 0), tr("CI skips this file: it does not look into `{}`", below[:-1]))
    elif not name.startswith(prefixes):
        yield Report(sheet.span(sheet.header, 0), tr("CI skips this file: its name must start with `{}`", prefixes[0]))


@TTK_RULES.rule("ttk-unknown-dtype", Severity.WARNING)
def ttk_unknown_dtype(cases: TtkCases) -> Iterator[Report]:
    """A TTK kernel case names a dtype that TTK does not know, which makes the case invalid.

    Names are in lower case, as in NumPy: `float32`, `bfloat16`, `float8_e4m3fn`.
    """
    for sides, rows in cases.groups.items():
        for side in sides:
            for name in (name for name in dict.fromkeys(strings_in(side.dtypes)) if name not in TTK_DTYPES):
                similar = [TTK_NAMES[dtype] for dtype in similar_host_dtypes(name) if dtype in TTK_NAMES]
                for row in rows:
                    word = cases.sheet.word_span(row, side.column("dtypes"), name)
                    message = tr("TTK does not know the dtype `{}`{}", name, did_you_mean(similar))
                    span = word or cases.sheet.span(row, side.column("dtypes"))
                    yield Report(span, message, fixes=replacements(word, similar), mistake=name)


@TTK_RULES.rule("ttk-dtype-count", Severity.WARNING)
def ttk_dtype_count(cases: TtkCases) -> Iterator[Report]:
    """A TTK kernel case lists neither one dtype for all tensors nor one for each."""
    for sides, rows in cases.groups.items():
        for side in sides:
            if side.shapes and side.dtypes and len(side.dtypes) not in (1, len(side.shapes)):
                column = side.column("dtypes")
                message = tr(
                    "`{}` has {}, but `{}` has {}",
                    column,
                    counted(len(side.dtypes), "entry", "entries"),
                    side.column("shapes"),
                    len(side.shapes),
                )
                yield from (Report(cases.sheet.span(row, column), message, mistake=message) for row in rows)


def _has_negative(value: object) -> bool:
    return any(map(_has_negative, value)) if isinstance(value, tuple) else isinstance(value, int) and value < 0


@TTK_RULES.rule("ttk-negative-dim", Severity.WARNING)
def ttk_negative_dim(cases: TtkCases) -> Iterator[Report]:
    """An input of a TTK kernel case has a negative dim. TTK makes real data, so shapes must be concrete."""
    for (inputs, _), rows in cases.groups.items():
        for row in rows if _has_negative(inputs.shapes) else ():
            yield Report(
                cases.sheet.span(row, "input_shapes"), tr("`input_shapes` has a negative dim"), mistake="negative"
            )
