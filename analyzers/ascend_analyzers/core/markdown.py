"""Markdown in which users' text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence


def code(text: str) -> str:
    text = " ".join(text.split()) or " "
    fence = "`" * (1 + max(map(len, re.findall(r"`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def escape(text: str) -> str:
    # An underscore inside a word is not emphasis, and escaping it would clutter every dtype.
    return re.sub(r"[\\`*\[\]<>&~!#]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown. They are padded, because Neovim shows the table as it is written."""
    lines = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
