"""Rules on single cells of a host unit-test CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, nearest
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.dtypes import DTYPES, FORMATS
from ascend_analyzers.operators.cases.host import HostCases, Meaning
from ascend_analyzers.operators.cases.rules.sets import HOST_RULES
from ascend_analyzers.operators.cases.sheet import Row, replacements
from ascend_analyzers.operators.cases.vocabulary import (
    HOST_DTYPES,
    HOST_FORMATS,
    MOST_DIMS,
    RESULT,
    TILING_HASH,
    TILING_KEY,
    similar_host_dtypes,
    similar_host_formats,
)
from ascend_analyzers.operators.repository.layout import letters_of

_INTEGER = re.compile(r"\s*[-+]?\d+", re.ASCII)
_REAL = re.compile(r"\s*[-+]?(?:0x[\da-f.]+(?:p[-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan)", re.A | re.I)
_DIMS = re.compile(r"(?:\s*[-+]?\d+(?!\d))*\s*", re.ASCII)
_TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0", "on": "1", "off": "0"}


def _parts(cases: HostCases, row: Row, column: str, meaning: Meaning) -> Iterator[tuple[str, int]]:
    """A cell's entry for each tensor of a list, and how many bytes of the cell come before it."""
    text, offset = cases.sheet.text(row, column), 0
    for part in text.split("|") if not meaning.read or meaning.read.is_list else [text]:
        yield part, offset
        offset += len(part.encode()) + 1


def _span(cases: HostCases, row: Row, column: str, part: str, offset: int) -> Span:
    start = cases.sheet.span(row, column).start + offset
    return Span(cases.sheet.path, start, start + len(part.encode()))


@HOST_RULES.rule("csv-expect-result", Severity.WARNING)
def csv_expect_result(cases: HostCases) -> Iterator[Report]:
    """An `expectResult` is neither `SUCCESS` nor `FAILED`.

    Only exactly `SUCCESS` expects success. Anything else, such as `success` or `GRAPH_SUCCESS`, expects failure.
    """
    column = cases.result_column
    is_status = column in cases.suite.result_columns if cases.suite and cases.suite.chain else column == RESULT
    read = cases.meanings[column].read if column in cases.sheet.columns else None
    for row in cases.rows if is_status and column in cases.sheet.columns else ():
        text = cases.sheet.text(row, column) or (read and read.default) or ""
        if text not in ("SUCCESS", "FAILED") and any(row.cells):
            span, means_failure = cases.sheet.span(row, column), "FAIL" in text.upper()
            meant = ["SUCCESS"] if "SUCC" in text.upper() else nearest(text, ["SUCCESS"]) or ["SUCCESS", "FAILED"]
            message = tr(
                "{} expects failure; write `SUCCESS` or `FAILED`", f"`{text}`" if text else tr("an empty cell")
            )
            fixes = replacements(span, ["FAILED"] if means_failure else meant, safe=means_failure)
            yield Report(
                span, message, fixes=fixes, severity=Severity.HINT if means_failure else None, mistake=f"`{text}`"
            )


@HOST_RULES.rule("csv-shape", Severity.WARNING)
def csv_shape(cases: HostCases) -> Iterator[Report]:
    """A shape is not integers separated by blanks, or has more than 6 dims.

    Reading stops silently at the first other character: `2x3` is `[2]`, and `[2 3]` is `[]`.
    """
    for row, column, _, meaning in cases.cells("shape"):
        for part, offset in _parts(cases, row, column, meaning):
            read = _DIMS.match(part)
            dims = re.findall(r"[-+]?\d+", read[0] if read else "")
            if read and read.end() < len(part):
                span, meant = _span(cases, row, column, part, offset), " ".join(re.findall(r"-?[0-9]+", part))
                message = tr(
                    "`{}` in `{}` is read as the shape [{}]; separate dims by blanks", part, column, ", ".join(dims)
                )
                fixes = replacements(span, [meant] if meant else [])
                yield Report(span, message, fixes=fixes, mistake=f"`{part[read.end()]}`")
            elif len(dims) > MOST_DIMS and (meaning.read.role == "shape" if meaning.read else "expect" not in column):
                message = tr(
                    "`{}` has {} dims, but the loader reads more than {} as the shape []", column, len(dims), MOST_DIMS
                )
                yield Report(_span(cases, row, column, part, offset), message, mistake=column)


def _unknown_names(cases: HostCases, is_dtype: bool) -> Iterator[Report]:
    what, accepted, prefix = ("dtype", HOST_DTYPES, "DT_") if is_dtype else ("format", HOST_FORMATS, "FORMAT_")
    for row, column, _, meaning in cases.cells("dtype" if is_dtype else "format"):
        is_certain = meaning.read is not None and meaning.read.role == what
        fallback = (meaning.read and meaning.read.fallback) or ("DT_UNDEFINED" if is_dtype else "FORMAT_NULL")
        for part, offset in _parts(cases, row, column, meaning):
            # A number is the value of an attribute such as `out_dtype`.
            if not part or part in accepted or (not is_certain and not meaning.tensor and _INTEGER.fullmatch(part)):
                continue
            exists = prefix + part in (DTYPES if is_dtype else FORMATS)
            similar = [] if exists else similar_host_dtypes(part) if is_dtype else similar_host_formats(part)
            span = _span(cases, row, column, part, offset)
            message = tr("the loader does not know the {} `{}`, so `{}` becomes `{}`", what, part, column, fallback)
            # A case that must fail may name nonsense on purpose.
            severity = None if similar or exists or cases.succeeds(row) else Severity.HINT
            # It does no harm where nothing comes of the cell, or the fallback is what was meant.
            if column not in cases.used or fallback in (prefix + name for name in similar[:1]):
                severity = Severity.HINT
            yield Report(span, message + did_you_mean(similar), (), replacements(span, similar), severity, part)


@HOST_RULES.rule("csv-unknown-dtype", Severity.WARNING)
def csv_unknown_dtype(cases: HostCases) -> Iterator[Report]:
    """A dtype is not a name that the loader knows, so it silently becomes `DT_UNDEFINED`.

    Names are those of `ge::DataType` without `DT_`, in capitals: `FLOAT` and `BF16`, not `FLOAT32` and `BFLOAT16`.
    """
    return _unknown_names(cases, is_dtype=True)


@HOST_RULES.rule("csv-unknown-format", Severity.WARNING)
def csv_unknown_format(cases: HostCases) -> Iterator[Report]:
    """A format is not a name that the loader knows, so it silently becomes `FORMAT_NULL`.

    Names are those of `ge::Format` without `FORMAT_`. The loader lacks some real ones, such as `FRACTAL_NZ_C0_16`.
    """
    return _unknown_names(cases, is_dtype=False)


@HOST_RULES.rule("csv-number", Severity.ERROR)
def csv_number(cases: HostCases) -> Iterator[Report]:
    """A cell that is read as a number is not one.

    `std::stoll` and `std::stof` throw on a word such as `true`, which aborts the test binary. They stop silently at
    the first odd character, so `1.9` is 1 and `0x10` is 0; that is a warning. Where the code that reads the column is
    not known and only the definition says that it is a number, both are hints.
    """
    keys = _expectation(cases, TILING_KEY)
    for row, column, text, meaning in cases.cells("integer", "real"):
        read = meaning.read
        if column == keys and (not read or _INTEGER.match(text)):
            continue
        if read and read.when == "success" and not cases.succeeds(row):
            continue
        start = (_INTEGER if meaning.role == "integer" else _REAL).match(text)
        if start is None:
            span, truth = cases.sheet.span(row, column), _TRUTH.get(text.strip().lower())
            severity = Severity.HINT if not read else Severity.WARNING if read.when == "unknown" else None
            message = tr("`{}` is read as a number, and `{}` aborts the test binary", column, text)
            yield Report(span, message, (), replacements(span, [truth] if truth else []), severity, f"{column} {text}")
        elif not re.fullmatch(r"(?:\.0*|f|inity)?\s*", text[start.end() :]):
            message = tr("`{}` in `{}` is silently read as {}", text, column, start[0].strip())
            severity = Severity.WARNING if read else Severity.HINT
            yield Report(cases.sheet.span(row, column), message, severity=severity, mistake=column)


@HOST_RULES.rule("csv-bool", Severity.WARNING)
def csv_bool(cases: HostCases) -> Iterator[Report]:
    """A cell read by `StrToBoolIgnoreCase` is not `0`, `1`, `true` or `false`, and so is silently false."""
    for row, column, text, _ in cases.cells("bool"):
        if text.lower() not in ("0", "1", "true", "false"):
            span, meant = cases.sheet.span(row, column), _TRUTH.get(text.strip().lower())
            fixes = replacements(span, [meant] if meant else ["1", "0"])
            yield Report(span, tr("`{}` in `{}` is silently read as false", text, column), fixes=fixes, mistake=text)


def _expectation(cases: HostCases, name: str) -> str:
    """The column that the test compares with the tiling key or its hash, or else an empty name."""
    reads = cases.suite.all_reads if cases.suite else []
    column = next((read.column for read in reads if letters_of(read.member) == letters_of(name)), name)
    return column if column in cases.used else ""


@HOST_RULES.rule("csv-tiling-expectation", Severity.WARNING)
def csv_tiling_expectation(cases: HostCases) -> Iterator[Report]:
    """An expected tiling key is not an unsigned decimal of 64 bits, or a hash is not 16 lower-case hex digits.

    Spreadsheets turn long keys into `1.84467E+19`, which is read as 1. The key `18446744073709551615` and an empty
    hash turn the comparisons off.
    """
    sheet, keys, hashes = cases.sheet, _expectation(cases, TILING_KEY), _expectation(cases, TILING_HASH)
    for row in cases.successes:
        key, digest = keys and sheet.text(row, keys).strip(), hashes and sheet.text(row, hashes)
        plain = re.fullmatch(r"([0-9]{1,20})(?:U?L{0,2}|\.0*)", key)
        if key and key != "-1" and not (plain and int(plain[1]) < 2**64):
            span = sheet.span(row, keys)
            decimal = [str(int(key, 16))] if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", key) else []
            message = tr("the tiling key `{}` is not an unsigned decimal of 64 bits", key)
            yield Report(span, message, fixes=replacements(span, decimal), mistake=f"key {bool(decimal)}")
        if digest and not re.fullmatch(r"[0-9a-f]{16}", digest):
            span, lower = sheet.span(row, hashes), digest.strip().lower().removeprefix("0x")
            fixes = replacements(span, [lower] if re.fullmatch(r"[0-9a-f]{16}", lower) else [])
            message = tr("the hash `{}` cannot match: it must be 16 lower-case hex digits", digest)
            yield Report(span, message, fixes=fixes, mistake=f"hash {bool(fixes)}")


@HOST_RULES.rule("csv-partial-tensor", Severity.HINT)
def csv_partial_tensor(cases: HostCases) -> Iterator[Report]:
    """A tensor has a dtype but no shape.

    It is absent only if shape, dtype and format are all empty. This one is counted as present, yet the tiling executor
    discards tensors of rank 0. It is reported once per column, if the driver passes the counts on. A tensor list
    without a shape is simply empty.
    """
    sheet = cases.sheet
    for dtype, column in cases.shape_columns.items() if not cases.suite or cases.suite.passes_counts else ():
        role, tensor, _, read = cases.meanings[dtype]
        is_single = read.tensor and not read.is_list if read else not (tensor and tensor.param_type == "DYNAMIC")
        if role != "dtype" or not is_single:
            continue
        if rows := [row for row in cases.rows if sheet.text(row, dtype) and not sheet.text(row, column)]:
            message = tr(
                "`{}` is given without `{}` in {} of the rows, so the tensor is present", dtype, column, len(rows)
            )
            yield Report(sheet.span(rows[0], dtype), message)
