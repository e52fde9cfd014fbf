"""How the time for an AscIR dump grows from 1,000 to 10,000 nodes. Required: at most 12 times.

Run: python benchmarks/ascir_scaling.py
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = next((Path(__file__).parents[1] / "examples" / "dumps" / "add_abs").glob("*AfterOptimize*"))
COMMANDS = (["check"], ["describe", "--format", "json"], ["describe"])
REQUIRED = 12
RUNS = 3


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


def seconds(command: list[str], path: Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ascend_lsp", *command, str(path)], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> int:
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{nodes}.txt") for nodes in (1_000, 10_000)]
        for path in paths:
            path.write_text(chain(int(path.stem)), encoding="utf-8")
        for command in COMMANDS:
            small, large = (min(seconds(command, path) for _ in range(RUNS)) for path in paths)
            ratios.append(large / small)
            print(f"{' '.join(command):24} {small:6.2f} s {large:6.2f} s {ratios[-1]:5.1f}x")
    return int(max(ratios) > REQUIRED)


if __name__ == "__main__":
    sys.exit(main())
