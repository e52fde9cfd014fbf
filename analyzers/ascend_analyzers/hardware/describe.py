"""A SoC in words, for hovers and completion."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_analyzers.core import markdown
from ascend_analyzers.core.markdown import code, escape
from ascend_analyzers.hardware.socs import NEW_NAMES, Soc


def describe_soc(soc: Soc) -> str:
    title = f"**{escape(soc.name)}**" + (f": {escape(soc.product)}" if soc.product else "")
    facts = {
        "Renamed to": code(NEW_NAMES[soc.name]) if soc.name in NEW_NAMES else "",
        "Chips": escape(", ".join(soc.chips)),
        "NpuArch": str(soc.npu_arch or ""),
        "AI (cube) cores": _range(soc.cube_cores),
        "Vector cores": _range(soc.vector_cores) or ("none separate" if soc.cube_cores else ""),
        "Buffers per core": ", ".join(f"{name} {size} KiB" for name, size in soc.buffers_kib.items()),
        "Lacks": "" if soc.dtype_support else ", ".join(map(code, sorted(soc.unsupported_dtypes))),
    }
    parts = [title, "\n".join(f"- {label}: {value}" for label, value in facts.items() if value)]
    if soc.dtype_support:
        parts.append(markdown.table(list(soc.dtype_support), [list(soc.dtype_support.values())]))
    return "\n\n".join(filter(None, parts))


def _range(counts: Sequence[int]) -> str:
    """Chips of one family differ."""
    return " to ".join(map(str, sorted({min(counts), max(counts)}))) if counts else ""
