"""What the generator of aclnn interfaces refuses."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.hardware.presets import PRESETS_FILE
from ascend_analyzers.operators.definition.model import Direction, Site, Tensor
from ascend_analyzers.operators.definition.tables import Table
from ascend_analyzers.operators.whole.edits import fix_of, insert_after
from ascend_analyzers.operators.whole.operator import RULES, WholeOperator

_GENERATED = ("aclnn", "aclnn_inner")
_GENERATING_TARGETS = ("op_host_aclnn", "op_host_aclnnInner")
_INTEGERS = frozenset(f"DT_{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))


@RULES.rule("aclnn-unsupported", Severity.ERROR)
def aclnn_unsupported(whole: WholeOperator) -> Iterator[Report]:
    """The definition uses `Version` or `ValueDepend` in a way that stops the generator of its aclnn interface.

    Only optional inputs and attributes can have a `Version`. `ValueDepend` cannot be on an output or a scalar, and
    its dtypes must be all `DT_FLOAT`, all `DT_BOOL`, or all integers; each row with a narrower integer needs a twin
    with `DT_INT64`. This applies only where the interface is generated: `ACLNNTYPE` is `aclnn` or `aclnn_inner`, or
    the directory is an msOpGen project or calls `npu_op_code_gen`.
    """
    operator = whole.operator
    suspects = any(tensor.version or tensor.value_depend for tensor in operator.tensors)
    cause = _why_generated(whole) if suspects or any(attribute.version for attribute in operator.attributes) else None
    if cause is None or not operator.complete:
        return
    for site, problem, fixes in _problems(whole):
        removal = whole.editor.fix(tr("Remove `{}`", site.method), whole.editor.remove_call(site))
        yield Report(site.name_span, tr("the aclnn generator stops: {}", problem), [cause], [*fixes, *removal])


def refuses_value_depend(whole: WholeOperator, tensor: Tensor) -> bool:
    """Whether the generator would stop if an input were given `ValueDepend`."""
    dtypes = set(tensor.dtypes.names) if tensor.dtypes and not tensor.follow else set()
    return _why_generated(whole) is not None and any(_dtype_problems(whole, tensor, dtypes))


def is_public_and_generated(whole: WholeOperator) -> bool:
    cause = _why_generated(whole)
    return cause is not None and "inner" not in whole.editor.text(cause.span).lower()


def _why_generated(whole: WholeOperator) -> Related | None:
    file_name = os.path.basename(whole.layout.definition)
    if whole.is_msopgen_project and not whole.build.modules:
        return Related(
            next(iter(whole.presets.compute_units.values())), tr("`{}` makes this an msOpGen project", PRESETS_FILE)
        )
    if generator := whole.build.call("npu_op_code_gen"):
        return Related(generator.name.span, tr("the interface is generated"))
    by_hand = whole.build.commands_naming(file_name)
    if by_hand:
        targets = (
            word for command in by_hand for word in command.words[:1] if word and word.text in _GENERATING_TARGETS
        )
        kind = next(targets, None)
    else:
        kind = whole.build.interface_of(file_name)
        kind = kind if kind and kind.text in _GENERATED else None
    return Related(kind.span, tr("the interface is generated")) if kind else None


def _problems(whole: WholeOperator) -> Iterator[tuple[Site, str, list[Fix]]]:
    for attribute in whole.operator.attributes:
        if attribute.certain and attribute.version and attribute.required and (site := attribute.call("Version")):
            yield site, tr("{} has a `Version` but is not optional", attribute.label), []
    for tensor in (tensor for tensor in whole.operator.tensors if tensor.certain):
        is_output = tensor.direction is Direction.OUTPUT
        if tensor.version and (is_output or tensor.param_type != "OPTIONAL") and (site := tensor.call("Version")):
            yield site, tr("{} has a `Version`, which only optional inputs and attributes can have", tensor.label), []
        site = tensor.call("ValueDepend") if tensor.value_depend else None
        # The generator skips an in-place output.
        if site and is_output and all(other.name.text != tensor.name.text for other in whole.operator.inputs):
            yield site, tr("{} cannot have `ValueDepend`", tensor.label), []
        elif site and tensor.is_scalar:
            yield site, tr("{} cannot be both a scalar and `ValueDepend`", tensor.label), []
        elif site and not is_output and tensor.dtypes and not tensor.follow:
            yield from ((site, *found) for found in _dtype_problems(whole, tensor, set(tensor.dtypes.names)))


def _dtype_problems(whole: WholeOperator, tensor: Tensor, dtypes: set[str]) -> Iterator[tuple[str, list[Fix]]]:
    if dtypes in (set(), {"DT_FLOAT"}, {"DT_BOOL"}, {"DT_INT64"}):
        return
    if not dtypes <= _INTEGERS:
        allowed = tr("all `DT_FLOAT`, all `DT_BOOL` or all integers")
        yield (
            tr("{} has `ValueDepend`, so its dtypes must be {}, not {}", tensor.label, allowed, quoted(sorted(dtypes))),
            [],
        )
        return
    for table in whole.subject.trusted_tables:
        if table.configs and (found := _row_without_twin(table, tensor, whole.project.settings.limits.expanded_rows)):
            row, dtype, widened = found
            problem = tr(
                "{} has `ValueDepend`, and row {} with `{}` has no twin with `DT_INT64`", tensor.label, row + 1, dtype
            )
            yield problem, fix_of(tr("Add the row"), _twin_row(whole, table, row, widened))
            return


def _row_without_twin(table: Table, tensor: Tensor, limit: int) -> tuple[int, str, set[int]] | None:
    """The generator widens all value-dependent integer inputs of a row at once."""
    count = table.row_count or 0
    columns = [dtypes.names(count) for dtypes, _ in table.cells] if count <= limit else []
    if not columns or not all(columns):
        return None
    own = next(index for index, merged in enumerate(table.tensors) if merged.tensor.label == tensor.label)
    widened = {i for i, m in enumerate(table.tensors) if m.tensor.value_depend and _INTEGERS.issuperset(columns[i])}
    widened.add(own)
    rows = list(zip(*columns, strict=True))
    present = set(rows)
    for number, row in enumerate(rows):
        twin = tuple("DT_INT64" if index in widened else dtype for index, dtype in enumerate(row))
        if row[own] != "DT_INT64" and twin not in present:
            return number, row[own], widened
    return None


def _twin_row(whole: WholeOperator, table: Table, row: int, widened: set[int]) -> list[Edit] | None:
    """Append an entry to every list, unless some are generated, or shared by tensors that need different ones."""
    if table.rows_per_aligned_entry != 1 or len(whole.subject.tables) != 1:
        return None
    edits: dict[object, Edit] = {}
    for index, merged in enumerate(table.tensors):
        for column in (c for c in merged.tensor.columns() if not c.is_list and len(c.names) == table.row_count):
            spans = whole.editor.elements(column)
            if spans is None:
                return None
            entry = (
                "ge::DT_INT64" if index in widened and column is merged.tensor.dtypes else whole.editor.text(spans[row])
            )
            edit = insert_after(spans[-1], f", {entry}")
            if edits.setdefault(column.literal, edit) != edit:
                return None
    return list(edits.values())
