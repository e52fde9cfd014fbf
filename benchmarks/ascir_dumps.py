"""An AscIR dump of any size."""

from __future__ import annotations

from pathlib import Path

EXAMPLE = next((Path(__file__).parents[1] / "examples" / "dumps" / "add_abs").glob("*AfterOptimize*"))


def chain(nodes: int) -> str:
    """The example, with its Abs node repeated until the graph has this many nodes."""
    text = EXAMPLE.read_text(encoding="utf-8")
    start, end = text.index("  [5] abs0 :"), text.index("  [6] store0 :")
    count = nodes - 7
    links = [
        text[start:end]
        .replace("[5] abs0", f"[{5 + number}] abs{number}")
        .replace("add0.y", f"abs{number - 1}.y" if number else "add0.y")
        .replace("reuse_id=2", f"reuse_id={2 + number}")
        for number in range(count)
    ]
    return text[:start] + "".join(links) + text[end:].replace("abs0.y", f"abs{count - 1}.y")
