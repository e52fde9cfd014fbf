"""From declarations to the dtype and format rows of each SoC, step for step as CANN merges them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ascend_analyzers.base.source import Name
from ascend_analyzers.operators.definition.follow import Followed, resolve_follows
from ascend_analyzers.operators.definition.model import Column, Config, Direction, Operator, Tensor


class Cells(NamedTuple):
    """One column of the table, unexpanded: each entry fills `stride` rows, and the entries repeat."""

    entries: tuple[Name, ...]
    stride: int = 1

    def at(self, row: int) -> Name:
        return self.entries[row // self.stride % len(self.entries)]

    def names(self, rows: int) -> list[str]:
        if self.stride == 1 and rows == len(self.entries):
            return [entry.text for entry in self.entries]
        return [self.at(row).text for row in range(rows)] if self.entries else []


_EMPTY = Cells(())


class MergedTensor(NamedTuple):
    # The declaration in force: the config's if it has one, with what that inherits.
    tensor: Tensor
    # The operator's own declaration, if a config replaced it.
    replaced: Tensor | None
    # The columns that take part in the expansion.
    dtypes: Column | None
    formats: Column | None
    # The input whose finished column this tensor takes.
    dtype_link: str | None
    format_link: str | None
    # A config that omits the format leaves the column empty if the operator had one; otherwise it is ND.
    defaults_to_nd: bool


class AlignedColumn(NamedTuple):
    tensor: Tensor
    column: Column
    length: int
    is_dtype: bool


class Table(Struct, frozen=True, dict=True):
    """One merged table, and the configs that share it. There are none if the operator has no SoC."""

    configs: tuple[Config, ...]
    tensors: tuple[MergedTensor, ...]
    # Whether we know which tensors there are and which declaration of each is in force.
    trusted: bool

    @property
    def socs(self) -> list[str]:
        return [config.soc.text for config in self.configs if config.soc]

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Of inputs and of outputs."""
        inputs = sum(merged.tensor.direction is Direction.INPUT for merged in self.tensors)
        return inputs, len(self.tensors) - inputs

    @cached_property
    def aligned(self) -> list[AlignedColumn]:
        """The known columns that must all have one length."""
        return [
            AlignedColumn(merged.tensor, column, len(column.entries), column is merged.dtypes)
            for merged in self.tensors
            for column in (merged.dtypes, merged.formats)
            if merged.tensor.certain and column and column.entries and not column.is_list
        ]

    @cached_property
    def known(self) -> bool:
        columns = (column for merged in self.tensors for column in (merged.dtypes, merged.formats) if column)
        return all(merged.tensor.certain for merged in self.tensors) and all(c.entries for c in columns)

    @cached_property
    def row_count(self) -> int | None:
        """0 if the aligned columns disagree, and None if a column is unknown."""
        lengths = {aligned.length for aligned in self.aligned}
        if len(lengths) > 1 or not self.tensors:
            return 0
        return (lengths.pop() if lengths else 1) * self.rows_per_aligned_entry if self.known else None

    @cached_property
    def rows_per_aligned_entry(self) -> int:
        columns = (column for merged in self.tensors for column in (merged.dtypes, merged.formats))
        return prod(len(column.entries) for column in columns if column and column.is_list and column.entries)

    @cached_property
    def cells(self) -> list[tuple[Cells, Cells]]:
        """The dtype and format column of each tensor. A column is empty if it is missing or unknown."""
        if self.row_count == 0:
            return [(_EMPTY, _EMPTY)] * len(self.tensors)
        own = list(self._own_cells())
        inputs = {m.tensor.name.text: i for i, m in enumerate(self.tensors) if m.tensor.direction is Direction.INPUT}
        # `To` is resolved before linked followers, which may therefore take what it produced.
        for links_of_to in (True, False):
            for index, merged in enumerate(self.tensors):
                dtypes, formats = own[index]
                if merged.dtype_link in inputs and (merged.tensor.to_name is not None) == links_of_to:
                    dtypes = own[inputs[merged.dtype_link]][0]
                own[index] = dtypes, own[inputs[merged.format_link]][1] if merged.format_link in inputs else formats
        return own

    def _own_cells(self) -> Iterator[tuple[Cells, Cells]]:
        """The aligned index varies slowest, then each list in order of declaration."""
        stride = self.rows_per_aligned_entry

        def expand(column: Column | None) -> Cells:
            nonlocal stride
            if column is None or column.entries is None:
                return _EMPTY
            if not column.is_list:
                return Cells(column.entries, self.rows_per_aligned_entry)
            stride //= len(column.entries)
            return Cells(column.entries, stride)

        for merged in self.tensors:
            tensor = merged.tensor
            dtypes = Cells((tensor.to_dtype,)) if tensor.to_dtype else expand(merged.dtypes)
            formats = Cells((Name("FORMAT_ND", tensor.name.span),)) if merged.defaults_to_nd else expand(merged.formats)
            yield dtypes, formats


def build_tables(operator: Operator) -> list[Table]:
    followed = resolve_follows(operator)
    configs = [*operator.configs.values(), *(config for config in operator.additions if config.soc is None)]
    groups: dict[tuple[bool, tuple[int, ...]], list[Config]] = {}
    for config in configs:
        groups.setdefault((config.certain, tuple(map(id, config.tensors))), []).append(config)
    if not groups:
        return [Table((), _merge(followed, ()), operator.complete)]
    return [
        Table(tuple(group), _merge(followed, group[0].tensors), operator.complete and group[0].certain)
        for group in groups.values()
    ]


def _merge(followed: list[Followed], overrides: tuple[Tensor, ...]) -> tuple[MergedTensor, ...]:
    remaining = {(tensor.direction, tensor.name.text): tensor for tensor in overrides}
    merged = [_merged(own, remaining.pop((own.declared.direction, own.declared.name.text), None)) for own in followed]
    merged += [_merged(Followed(tensor, tensor.dtypes, tensor.formats), None) for tensor in remaining.values()]
    return tuple(sorted(merged, key=lambda entry: entry.tensor.direction is Direction.OUTPUT))


def _merged(own: Followed, override: Tensor | None) -> MergedTensor:
    tensor, dtypes, formats = own.declared, own.dtypes, own.formats
    if override:
        tensor = replace(
            override,
            certain=override.certain and tensor.certain,
            value_depend=override.value_depend or tensor.value_depend,
            unknown_shape_formats=override.unknown_shape_formats or tensor.unknown_shape_formats,
            dtypes_for_bin=override.dtypes_for_bin or tensor.dtypes_for_bin,
            formats_for_bin=override.formats_for_bin or tensor.formats_for_bin,
        )
        dtypes, formats = override.dtypes, override.formats
    forced_to_nd = tensor.is_scalar or tensor.value_depend is not None
    return MergedTensor(
        tensor,
        own.declared if override else None,
        None if tensor.to_dtype or tensor.to_name else dtypes,
        None if forced_to_nd else formats,
        tensor.to_name.text if tensor.to_name else own.dtype_link,
        own.format_link,
        defaults_to_nd=forced_to_nd or not (formats or own.formats),
    )


def expansion(table: Table) -> list[tuple[str, ...]]:
    """Every row, with the dtype and the format of each tensor."""
    columns: list[Cells] = [cells for pair in table.cells for cells in pair if cells.entries]
    return [tuple(cells.at(row).text for cells in columns) for row in range(table.row_count or 0)]
