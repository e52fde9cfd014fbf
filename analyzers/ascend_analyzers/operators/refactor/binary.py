"""Keeping an existing binary config in step with the rows. Where there is none, the build generates it."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress

from msgspec.structs import replace

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.companions.binary import BinaryConfig, BinaryEntry, BinaryMember, dtype_of
from ascend_analyzers.operators.definition.items import Items
from ascend_analyzers.operators.definition.tables import Table
from ascend_analyzers.operators.whole.binary_edits import add_entries
from ascend_analyzers.operators.whole.binary_match import (
    Row,
    decides_kernel,
    members_by_column,
    rows_of,
    serves,
    serves_format,
)
from ascend_analyzers.operators.whole.edits import insert_after
from ascend_analyzers.operators.whole.operator import WholeOperator


class Kernels:
    """The entries of one SoC's binary config, matched with the rows of a table."""

    def __init__(self, whole: WholeOperator, soc: str, config: BinaryConfig, table: Table) -> None:
        self._whole, self._config, self._table = whole, config, table
        self._name = f"`{soc}/{os.path.basename(config.path)}`"
        if not config.intact:
            raise CommandError(tr("mend {} first: {}", self._name, config.faults[-1].message))
        self._members: dict[int, list[BinaryMember | None]] = {}
        for entry in config.entries:
            if (members := members_by_column(table, entry)) is None:
                raise CommandError(tr("mend {} first: its number of tensors is not the definition's", self._name))
            self._members[entry.position] = members

    @classmethod
    def of(cls, whole: WholeOperator, soc: str, table: Table) -> Kernels | None:
        """None if there is no list of kernels by dtype."""
        config = whole.binary_configs.get(soc)
        if config is None or any(entry.serves_every_call for entry in config.entries):
            return None
        return cls(whole, soc, config, table)

    def hand_made_key(self, copies: Sequence[tuple[Row, Row]]) -> Span | None:
        """The last one, if a copy needs a kernel: only the operator's code knows what its key would be."""
        keyed = [entry for entry in self._config.entries if entry.custom_key]
        is_needed = keyed and any(self._lacks(*pair) for pair in copies)
        return self._config.spans.value(*keyed[-1].path(), "simplified_key") if is_needed else None

    def add(self, copies: Sequence[tuple[Row, Row]]) -> list[Edit]:
        """For each old row and its copy, repeat the old row's kernels, unless one already serves the copy."""
        config, attributes = self._config, self._whole.operator.attributes
        missing = [(old, new) for old, new in copies if self._lacks(old, new)]
        if not missing:
            return []
        if self.hand_made_key(missing):
            cause = tr("each kernel has a hand-made `simplified_key`, and only the operator's code knows the new one")
            raise CommandError(tr("in {} {}", self._name, cause))
        if not config.entries:
            return add_entries(config, self._table, [new for _, new in missing], attributes)
        texts: dict[str, str] = {}
        for old, new in missing:
            serving = self._serving(old)
            for model in [e for e in serving if self._is_exact(e, old)] or serving or config.entries[-1:]:
                row = self._in_formats_of(model, new) if serving else new
                [edit] = add_entries(replace(config, entries=(model,)), self._table, [row], attributes)
                texts.setdefault("".join(edit.text.split()), edit.text)
        return [insert_after(config.spans.value(*config.entries[-1].path()), "".join(texts.values()))]

    def remove(self, indices: Collection[int]) -> list[Edit]:
        """Remove the kernels that only these rows need. One that no row ever needed is there on purpose."""
        rows, entries = rows_of(self._table), self._config.entries
        gone = [row for index, row in enumerate(rows) if index in indices]
        kept = [row for index, row in enumerate(rows) if index not in indices]
        unneeded = set()
        for entry in (entry for entry in entries if any(self._serves(entry, row) for row in gone)):
            users = [row for row in kept if self._serves(entry, row)]
            # Kernels may also differ in formats, or in the dtypes of optional tensors.
            is_replaced = (
                any(self._is_exact(entry, row) for row in gone)
                and not any(self._is_exact(entry, row) for row in users)
                and all(any(self._is_exact(other, row) for other in entries) for row in users)
            )
            if not users or is_replaced:
                unneeded.add(entry.position)
        if not unneeded:
            return []
        spans = self._config.spans
        if len(unneeded) == len(entries):
            raise CommandError(tr("{} has no kernel for any other row, and would be left empty", self._name))
        return Items(spans.source, [spans.value(*entry.path()) for entry in entries]).remove(unneeded)

    def _lacks(self, old: Row, new: Row) -> bool:
        """Formats and optional tensors count if they did for the old row."""
        full = [entry for entry in self._config.entries if all(m and m.dtype for m in self._members[entry.position])]
        was_exact, is_exact = (any(self._is_exact(entry, row) for entry in full) for row in (old, new))
        return (
            not self._serving(new)
            or (self._has_formats(old) and not self._has_formats(new))
            or (was_exact and not is_exact and self._optional_tensors_decide)
        )

    @cached_property
    def _optional_tensors_decide(self) -> bool:
        """Whether two kernels differ in the dtype of one, and in that of no other tensor."""
        deciding = [decides_kernel(merged.tensor) for merged in self._table.tensors]
        kernels = {tuple(member and member.dtype for member in members) for members in self._members.values()}
        return len({tuple(compress(dtypes, deciding)) for dtypes in kernels}) < len(kernels)

    def _has_formats(self, row: Row) -> bool:
        return any(
            all(serves_format(member, cell.format.text) for member, cell in pairs if decides_kernel(cell.tensor))
            for pairs in (zip(self._members[entry.position], row, strict=False) for entry in self._serving(row))
        )

    def _serving(self, row: Row) -> list[BinaryEntry]:
        return [entry for entry in self._config.entries if self._serves(entry, row)]

    def _serves(self, entry: BinaryEntry, row: Row) -> bool:
        pairs = zip(self._members[entry.position], row, strict=False)
        return all(serves(member, cell.dtype.text) for member, cell in pairs if decides_kernel(cell.tensor))

    def _is_exact(self, entry: BinaryEntry, row: Row) -> bool:
        return all(
            dtype_of(member.dtype) == cell.dtype.text
            and (member.matches_any_format or member.format in (None, cell.format.text.removeprefix("FORMAT_")))
            for member, cell in zip(self._members[entry.position], row, strict=False)
            if member and member.dtype
        )

    def _in_formats_of(self, model: BinaryEntry, row: Row) -> Row:
        """A kernel is often built for another format than its row names."""
        return tuple(
            cell._replace(format=cell.format._replace(text=member.format)) if member and member.format else cell
            for member, cell in zip(self._members[model.position], row, strict=True)
        )
