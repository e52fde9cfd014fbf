"""Rules on a host test CSV that the shared loader does not load. Only its driver says what its lines must be like."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr, word
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.cases.rules.sets import PRIVATE_RULES
from ascend_analyzers.operators.cases.rules.structure import CELL_COUNT, NO_CASES
from ascend_analyzers.operators.cases.sheet import PrivateSheet, Row, plain_rows
from ascend_analyzers.operators.cases.suite import width_of


@PRIVATE_RULES.extend(CELL_COUNT)
def skipped_row(sheet: PrivateSheet) -> Iterator[Report]:
    path, data = sheet.source.path, sheet.source.data
    width = width_of(sheet.driver, path) if sheet.driver else None
    for row in _filled(sheet)[1:] if width else ():
        count = len(row.cells)
        if width and (count < width.cells or (width.is_exact and count > width.cells)):
            wanted = f"{(word('exactly') if width.is_exact else tr('at least'))} {width.cells}"
            message = tr(
                "this row has {} but the driver needs {}, so the case does not run", counted(count, "cell"), wanted
            )
            is_cut = row.end == len(data) and count < width.cells
            severity = None if is_cut else Severity.WARNING
            related = [Related(width.span, tr("tested here"))]
            yield Report(Span(path, row.start, row.end), message, related, severity=severity, mistake=str(count))


@PRIVATE_RULES.extend(NO_CASES)
def never_run(sheet: PrivateSheet) -> Iterator[Report]:
    start = Span(sheet.source.path, 0, 0)
    if not sheet.driver:
        message = tr("no driver names `{}`, so its cases were not checked", os.path.basename(start.path))
        yield Report(start, message, severity=Severity.HINT)
    elif len(_filled(sheet)) < 2:
        yield Report(start, tr("the file has a header but no cases"))


def _filled(sheet: PrivateSheet) -> list[Row]:
    """Such drivers pass over blank lines and comments."""
    rows = plain_rows(sheet.source.data, 0)
    return [row for row in rows if (text := ",".join(row.cells).strip()) and not text.startswith("#")]
