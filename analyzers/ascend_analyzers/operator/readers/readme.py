"""The table of supported products at the top of an operator's README."""

from __future__ import annotations

import re
from typing import NamedTuple

from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Span

YES, NO = "√", "×"

_MARKS = "√|×|✓|✗|✔|✘|[xX]"
_ROW = re.compile(
    rf"(?:[\r\n][ \t]*\|(?P<cell>[^|\r\n]+)\|[ \t]*|<td[^>]*>(?P<html>[^\r\n]{{1,200}}?)</td>\s*<td[^>]*>\s*)"
    rf"(?P<mark>{_MARKS})[ \t]*(?:\|[ \t]*(?![^\r\n])|</td>\s*</tr>)".encode()
)
_FIRST_BYTES = 4096
# The first match counts: the 310B product has `A2` in its name, and the A2 and A3 products end like the older ones.
_PRODUCTS = (
    (r"950|910_95", "ascend950"),
    (r"200I/500\s*A2", "ascend310b"),
    (r"\bA3", "ascend910_93"),
    (r"\bA2", "ascend910b"),
    (r"Kirin\s*X90", "kirinx90"),
    (r"Kirin\s*9030", "kirin9030"),
    (r"Atlas\s*(推理系列|inference)", "ascend310p"),
    (r"Atlas\s*(训练系列|training)", "ascend910"),
)


class SupportRow(NamedTuple):
    soc: str
    product: str
    supported: bool
    mark: Span


@cached(keep=32)
def read_support_table(project: Project, path: str) -> list[SupportRow]:
    source = project.try_read(path)
    rows = []
    for row in _ROW.finditer(source.data, 0, _FIRST_BYTES) if source else ():
        product = re.sub(r"<[^>]*>", "", (row["cell"] or row["html"]).decode(errors="replace")).strip()
        if soc := next((soc for pattern, soc in _PRODUCTS if re.search(pattern, product, re.I)), None):
            rows.append(SupportRow(soc, product, row["mark"].decode() in "√✓✔", Span(path, *row.span("mark"))))
    return rows
