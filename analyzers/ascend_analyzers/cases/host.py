"""A host unit-test CSV, with what each column means."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ascend_analyzers.cases.harness import Harness, Read, Role, harness_of
from ascend_analyzers.cases.matching import Claim, RowIndex, key_of
from ascend_analyzers.cases.naming import Names, assign_names
from ascend_analyzers.cases.places import tables_for, tested_operator
from ascend_analyzers.cases.sheet import Row, Sheet
from ascend_analyzers.cases.vocabulary import CASE_NAME, HOST_DTYPES, HOST_FORMATS, RESULT, RESULT_COLUMNS
from ascend_analyzers.core.project import Project
from ascend_analyzers.opdef.model import Attribute, Direction, Tensor
from ascend_analyzers.opdef.rules.subject import Subject
from ascend_analyzers.operator.layout import letters_of

_ASPECTS: dict[str, Role] = {"shape": "shape", "dtype": "dtype", "format": "format"}
_ATTRIBUTE_ROLES: dict[str, Role] = {"Int": "integer", "Float": "real"}


class Meaning(NamedTuple):
    role: Role = "text"
    tensor: Tensor | None = None
    attribute: Attribute | None = None
    # How the test code reads the column. Without it, the role is inferred from names.
    read: Read | None = None


def names_of(subject: Subject) -> Names:
    tensors = {key_of(merged.tensor): merged.tensor for table in subject.tables for merged in table.tensors}
    return assign_names(tensors.values(), subject.operator.attributes)


def tensors_by_prefix(names: Names) -> dict[str, Tensor]:
    """By the letters of every prefix that real files give a tensor's columns."""
    outputs = [named.tensor for named in names.tensors if named.tensor.direction is Direction.OUTPUT]
    found = {word + letters_of(t.name.text): t for word in ("output", "expect", "expected") for t in outputs}
    return found | {letters_of(named.prefix): named.tensor for named in reversed(names.tensors)}


class HostCases:
    def __init__(self, project: Project, sheet: Sheet) -> None:
        self.project = project
        self.sheet = sheet
        self.subject = tested_operator(project, sheet.path)
        self.harness: Harness | None = harness_of(project, sheet.path)
        self.names = names_of(self.subject) if self.subject else Names([], [])
        self.result_column = next((name for name in RESULT_COLUMNS if name in sheet.columns), RESULT)
        # The cells of any other row cannot be told apart.
        width = len(sheet.header.cells)
        self.rows = [row for row in sheet.rows if len(row.cells) == width and CASE_NAME in sheet.columns]

    @cached_property
    def indexes(self) -> list[RowIndex]:
        tables = tables_for(self.subject, self.sheet.path) if self.subject else []
        return [RowIndex(table, self.project.settings.limits.expanded_rows) for table in tables]

    @cached_property
    def meanings(self) -> dict[str, Meaning]:
        tensors = tensors_by_prefix(self.names)
        attributes = {
            letters_of(name): named.attribute
            for named in self.names.attributes
            for name in (f"{named.attribute.name.text}_attr", named.column)
        }
        exact = {named.prefix: named.tensor for named in self.names.tensors}
        meanings = {}
        for column in self.sheet.columns:
            prefix, _, suffix = column.rpartition("_")
            read = self.harness.reads.get(column) if self.harness else None
            tensor = exact.get(prefix) or tensors.get(letters_of(prefix))
            attribute = None if prefix in exact and suffix in _ASPECTS else attributes.get(letters_of(column))
            if attribute:
                role = read.role if read else _ATTRIBUTE_ROLES.get(attribute.type, "text")
                meanings[column] = Meaning(role, attribute=attribute, read=read)
            else:
                role = read.role if read and read.role != "text" else self._inferred_role(prefix, suffix, tensor)
                is_of_tensor = suffix in (*_ASPECTS, "stride", "data")
                meanings[column] = Meaning(role, tensor if is_of_tensor else None, read=read)
        return meanings

    def _inferred_role(self, prefix: str, suffix: str, tensor: Tensor | None) -> Role:
        """Attributes are called `data_format` and `output_shape` too."""
        is_of_tensor = tensor or f"{prefix}_dtype" in self.sheet.columns or prefix.startswith("expect")
        return _ASPECTS.get(suffix, "text") if is_of_tensor else "text"

    @cached_property
    def successes(self) -> list[Row]:
        return [row for row in self.rows if self.succeeds(row)]

    def succeeds(self, row: Row) -> bool:
        return self.sheet.text(row, self.result_column) == "SUCCESS"

    def cells(self, *roles: Role) -> Iterator[tuple[Row, str, str, Meaning]]:
        """The row, column, text and meaning of each cell of these roles that is not empty."""
        for column, meaning in self.meanings.items():
            for row in self.rows if meaning.role in roles else ():
                if text := self.sheet.text(row, column):
                    yield row, column, text, meaning

    def claims(self, row: Row) -> list[Claim]:
        claims = []
        for column, (role, tensor, _, _) in self.meanings.items():
            if tensor is None or (role != "dtype" and role != "format"):
                continue
            # Some suites pass an unused optional tensor as an empty one, of any dtype.
            if self.sheet.text(row, column.rpartition("_")[0] + "_shape") == "0":
                continue
            for value in dict.fromkeys(self.sheet.text(row, column).split("|")):
                if value in (HOST_DTYPES if role == "dtype" else HOST_FORMATS) and value not in ("UNDEFINED", "NULL"):
                    claims.append(Claim(key_of(tensor), role, value, column, value))
        return claims
