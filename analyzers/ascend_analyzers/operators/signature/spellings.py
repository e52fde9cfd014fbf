"""Names in code that are made of a member's name or a dtype's, as `keyStride_` and `TPL_BF16` are."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.preprocess.headers import Header
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.whole.slots import Slot

_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_MARKS = {
    Side.INPUT: "inputs?|in|tensor|optional",
    Side.OUTPUT: "outputs?|out|tensor",
    Side.ATTRIBUTE: "attrs?|attribute",
}


def _parts(name: str) -> str:
    return "_{}_".format("_".join(_PART.findall(name)).lower())


def in_any_case(name: str) -> bytes:
    """A pattern for `key_stride` and `keyStride`, to be matched without regard to case."""
    return _parts(name).strip("_").replace("_", "_?").encode()


def names_made_of(header: Header, name: str, others: Iterable[str]) -> set[str]:
    """`hasSink` is made of `sinks`. `x_scale` is not made of `x` if it is one of the others."""
    own = _stem(name)
    longer = [stem for stem in map(_stem, others) if own in stem and stem != own]
    # A dimension's number may follow, as in `keyStride0`.
    words = (word for word in header.words if own[1:].partition("_")[0] in word.lower())
    stems = ((word, _stem(word) + _stem(word.rstrip("0123456789"))) for word in words)
    return {word for word, stem in stems if own in stem and not any(map(stem.count, longer))}


def is_akin(name: str, member: str) -> bool:
    """Whether they share a word, as `REC_COUNT_INDEX` and `ep_recv_count` do."""
    words = {word for word in _stem(member).split("_") if len(word) > 3} - {"input", "output", "index"}
    return not words.isdisjoint(_stem(name).split("_"))


def is_index_of(name: str, slot: Slot) -> bool:
    noise = rf"(?:k|index|idx|pos|ir|{_MARKS[slot.side]})*"
    return re.fullmatch(noise + re.escape(letters_of(slot.name.text)) + noise, letters_of(name)) is not None


def side_in(name: str) -> Side | None:
    """`OUT_DTYPE_ATTR_INDEX` is an attribute's."""
    marks = {Side.ATTRIBUTE: "_attr", Side.INPUT: "_in(?:put)?_", Side.OUTPUT: "_out(?:put)?_"}
    return next((side for side, mark in marks.items() if re.search(mark, _parts(name))), None)


def is_made_of(code: str, names: Iterable[str]) -> bool:
    return any(_stem(name) in _stem(code) for name in names)


@lru_cache(maxsize=2**16)
def _stem(name: str) -> str:
    return re.sub(r"(?<=_has)(?=[a-z]{3})", "_", _parts(name).replace("_optional_", "_")).replace("s_", "_")


def first_of(header: Header, names: Iterable[str]) -> Span | None:
    found = re.search(rb"\b(?:%s)\b" % ("|".join(names).encode() or b"(?!)"), header.text)
    return found and Span(header.path, *found.span())


def dtype_in_names(dtype: str, *, at_end: bool = True) -> re.Pattern[str]:
    """For a constant that stands for it."""
    name = short_name(dtype)
    family = name.partition("_")[0]
    short = {
        "FLOAT": "FP32|FLOAT32|F32",
        "BF16": "BFLOAT16|BFP16",
        "FLOAT16": "FP16|HALF(?!_PIXEL)|F16",
        "HIFLOAT8": "HIFP?8",
    }
    spellings = [
        name,
        short.get(name, name),
        name.replace("FLOAT", "FP"),
        name.replace("FLOAT", "FP").removesuffix("FN"),
        *[family.replace("FLOAT", "FP")] * ("_" in name),
    ]
    return re.compile(rf"(?:^|_)(?:{'|'.join(spellings)})" + ("$" if at_end else "(?:_|$)"))


def in_prose(dtype: str) -> str:
    """A pattern for a dtype's name in a page or a message."""
    return rf"(?<![a-zA-Z]){short_name(dtype).replace('BF16', 'BF(?:LOAT)?16')}(?:32)?\b"
