"""Dtypes as people type them: `bf16`, `torch.bfloat16`, `ACL_BF16` or `ge::DT_BF16`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from ascend_analyzers.base.names import nearest
from ascend_analyzers.hardware.dtypes import DTYPES, similar_dtypes

_DECORATION = re.compile(r"^(?:\w+(?:::|\.))*(?:DT_|ACL_)?|_T$")
_ABBREVIATION = re.compile(r"^(?:FP|F|I|U|HIFP?)(?=\d)")
_IN_FULL = {"FP": "FLOAT", "F": "FLOAT", "I": "INT", "U": "UINT", "HIF": "HIFLOAT", "HIFP": "HIFLOAT"}
_SYNONYMS = {
    "BFLOAT16": "BF16",
    "HALF": "FLOAT16",
    "FLOAT32": "FLOAT",
    "FLOAT64": "DOUBLE",
    "FLOAT8_E4M3": "FLOAT8_E4M3FN",
    "FLOAT8_E8M0FNU": "FLOAT8_E8M0",
}


@lru_cache(maxsize=1024)
def _bare(text: str) -> str:
    name = _DECORATION.sub("", text.strip().upper().replace("-", "_"))
    return _ABBREVIATION.sub(lambda short: _IN_FULL[short[0]], name)


@lru_cache(maxsize=8)
def _by_bare_name(*extra: str) -> dict[str, str]:
    return {_bare(dtype): dtype for dtype in (*extra, *DTYPES)}


def dtype_spelled(text: str, extra: Sequence[str] = ()) -> str | None:
    """The enumerator that a spelling stands for beyond doubt."""
    known, name = _by_bare_name(*extra), _bare(text)
    return known.get(name) or known.get(_SYNONYMS.get(name, name))


def dtypes_meant(text: str, extra: Sequence[str] = ()) -> list[str]:
    """Suggestions for a spelling that stands for none."""
    name = _bare(text)
    if family := [dtype for dtype in (*DTYPES, *extra) if dtype.startswith(f"DT_{name}_")]:
        return family
    if name in ("INT", "LONG"):
        return similar_dtypes(f"DT_{name}")
    close = nearest(name, [*_SYNONYMS, *map(_bare, (*DTYPES, *extra))])
    return list(dict.fromkeys(filter(None, (dtype_spelled(spelling, extra) for spelling in close))))
