"""Whether a tensor takes the new dtype of a duplicated row, judged by the operator's other rows."""

from __future__ import annotations

from itertools import product

from ascend_analyzers.operators.definition.subject import Subject
from ascend_analyzers.operators.refactor.rows import Row, TableList, counterpart

INDEX_DTYPES = frozenset({"DT_INT32", "DT_INT64"})
_FAMILIES = (("FLOAT8", "FLOAT4"), ("FLOAT", "BF16", "DOUBLE"), ("INT",), ("COMPLEX",))

_Pairs = set[tuple[str, str]]


class Bond:
    """How a tensor's dtypes go with those of the list that leads a row."""

    def __init__(self, subject: Subject, row: Row, found: TableList) -> None:
        ours, theirs = row.lead.column.names, (found.main or found.column).names
        self._pairs: _Pairs = set(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else set()
        self._old = (row.name, theirs[row.position]) if self._pairs else None
        self._is_index = set(theirs) <= INDEX_DTYPES and not set(ours) <= INDEX_DTYPES
        self._is_lead = (found.main or found.column) is row.lead.column
        self._elsewhere: _Pairs = set()
        for table in (table for table in subject.trusted_tables if table is not row.table and table.row_count):
            lead, other = counterpart(table, row.lead), counterpart(table, found)
            if lead and other and not lead.is_crossed and not other.is_crossed and not row.lead.is_crossed:
                self._elsewhere.update(zip(lead.column.names, other.column.names, strict=False))

    def takes(self, dtype: str) -> bool:
        """Indices and statistics meet the lead in a row or two. An output may follow it for floats alone."""
        if self._is_lead:
            return True
        if self._old is None or self._is_index:
            return False
        lead, own = self._old
        alike = {pair for pair in self._pairs | self._elsewhere if _family(pair[0]) == _family(dtype)}
        if lead != own:
            # Within one family, the row mixes dtypes on purpose.
            return _family(lead) != _family(dtype) and len(alike) > 1 and all(a == b for a, b in alike)
        pairs = self._pairs | self._elsewhere
        leads, beside = {ours for ours, _ in pairs} - {dtype}, {theirs for ours, theirs in pairs if ours == lead}
        # Each goes with each, so they meet by chance.
        if min(len(leads), len(beside)) > 1 and pairs >= set(product(leads, beside)):
            return False
        if known := {theirs for ours, theirs in self._elsewhere if ours == dtype} & {dtype, own}:
            return dtype in known
        if alike and all(theirs == own != ours for ours, theirs in alike):
            return False
        return _mostly_equal(self._pairs) or (len(alike) > 1 and _mostly_equal(alike))


def _mostly_equal(pairs: _Pairs) -> bool:
    return 2 * sum(ours == theirs for ours, theirs in pairs) > len({ours for ours, _ in pairs})


def _family(dtype: str) -> tuple[str, ...]:
    return next((family for family in _FAMILIES if any(word in dtype for word in family)), (dtype,))
