"""A dtype that some tensors gain, and whether a test in their code lacks it."""

from __future__ import annotations

import re
from typing import NamedTuple

from ascend_analyzers.operators.signature.spellings import is_made_of
from ascend_analyzers.operators.whole.slots import Slot


class Gain(NamedTuple):
    soc: str
    slot: Slot
    dtype: str
    # The dtype of the row that was copied.
    like: str


class NewDtype(NamedTuple):
    dtype: str
    like: str
    # What else the tensors take that gain it.
    had: set[str]
    tensors: set[str]
    socs: list[str]

    @property
    def is_first_packed(self) -> bool:
        """Whether it has less than a byte, unlike its model."""
        return _bits(self.dtype) < 8 <= _bits(self.like)

    @property
    def has_new_size(self) -> bool:
        return _bits(self.dtype) not in map(_bits, {self.like, *self.had})

    def is_missing(self, subject: str, tested: set[str]) -> bool:
        """From what one thing is tested for. Other tensors may have had it, so the code around may well name it."""
        is_ours = is_made_of(subject, self.tensors) or (len(tested) > 1 and tested <= self.had)
        return self.dtype not in tested and is_ours and not tested.isdisjoint(self.had)


def _bits(dtype: str) -> int:
    digits = re.search(r"\d+", dtype)
    return int(digits[0]) if digits else {"DT_BOOL": 8, "DT_DOUBLE": 64}.get(dtype, 32)
