"""The table of supported products at the top of an operator's README."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Span

_SUPPORTED, _IN_WORDS = "√✓✔✅", "支持"
# Chinese input methods type wide spaces, and emoji come with a variation selector.
_PADDING = "(?:[ \t*`]|\u3000|\u00a0|\ufe0f|</?(?:b|strong)>)*"
_ROW = re.compile(
    rf"(?:\n[ \t]*(?![ \t])\|?(?P<cell>[^|\n]+)\||<td[^>]*>(?P<html>[^\n]{{1,200}}?)</td>\s*<td[^>]*>\s*){_PADDING}"
    rf"(?P<mark>{'|'.join(_SUPPORTED)}|×|✗|✘|❌|[xX]){_PADDING}(?:\|?[ \t]*(?![^\n])|\s*</td>\s*</tr>)".encode()
)
_ITEM = re.compile(
    r"\n[ \t]*[-*][ \t]*(?P<cell><term>[^\n]*?</term>)(?:：|:) *(?P<mark>(?:不)?支持)(?:。)? *(?![^\n])".encode()
)
_COMMENT = re.compile(rb"<!--.*?-->", re.S)
_FIRST_BYTES = 8192
# The first match counts: the 310B product has `A2` in its name, and the A2 and A3 products end like the older ones.
_PRODUCTS = (
    (r"950|910_95", "ascend950"),
    (r"200I/500\s*A2", "ascend310b"),
    (r"(?<![a-z\d])A3", "ascend910_93"),
    (r"(?<![a-z\d])A2", "ascend910b"),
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
    # What says that it is supported, in this row's style.
    yes: str


@lru_cache(maxsize=256)
def _soc_of(product: str) -> str | None:
    return next((soc for pattern, soc in _PRODUCTS if re.search(pattern, product, re.I)), None)


def has_product(soc: str) -> bool:
    return any(soc == own for _, own in _PRODUCTS)


@cached(keep=32)
def read_support_table(project: Project, path: str) -> list[SupportRow]:
    source = project.try_read(path)
    top = _COMMENT.sub(lambda comment: b" " * len(comment[0]), source.data[:_FIRST_BYTES]) if source else b""
    rows = []
    for pattern, yes in ((_ROW, _SUPPORTED), (_ITEM, [_IN_WORDS])):
        for row in pattern.finditer(top.replace(b"\r", b"\n")):
            product = re.sub(r"<[^>]*>", "", (row["cell"] or row["html"]).decode(errors="replace")).strip()
            if soc := _soc_of(product):
                rows.append(
                    SupportRow(soc, product, row["mark"].decode() in yes, Span(path, *row.span("mark")), yes[0])
                )
    return rows
