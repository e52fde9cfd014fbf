"""Keeping the dtypes of the IR in step with the rows."""

from __future__ import annotations

from collections.abc import Iterable

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.operators.companions.prototype import IrTypes
from ascend_analyzers.operators.definition.model import Tensor
from ascend_analyzers.operators.refactor.draft import Draft, place_of
from ascend_analyzers.operators.rules.prototype import accepted_dtypes, declared_dtypes, dtypes_in, extend_types
from ascend_analyzers.operators.rules.prototype_members import paired
from ascend_analyzers.operators.whole.operator import WholeOperator


def update_prototype(draft: Draft) -> None:
    """It gains what this edit added. It loses nothing: graphs and other engines rely on what it lists."""
    after = draft.after()
    if after.prototype is None or after.prototype.closing_link is None:
        for fault in (fault for file in after.prototype_files for fault in file.faults):
            raise CommandError(tr("mend the IR first ({}): {}", place_of(after, fault.span), fault.message))
        return
    users: dict[IrTypes, list[Tensor]] = {}
    for slot, member in paired(after):
        if member.types and isinstance(slot.member, Tensor):
            users.setdefault(member.types, []).append(slot.member)
    edits: list[Edit] = []
    lost: set[str] = set()
    for types, tensors in users.items():
        was, now = ([declared_dtypes(whole, tensor) for tensor in tensors] for whole in (draft.before, after))
        # Another SoC may have had the dtype already, without the IR knowing it.
        gained = {dtype for t in tensors for _, dtype in _by_soc(after, t) - _by_soc(draft.before, t, after.tables)}
        accepted = accepted_dtypes(types, after.project.settings) if types.known else set()
        added = sorted(gained - accepted)
        names = quoted(tensor.name.text for tensor in tensors)
        if added and _is_written_out(after, types):
            edits.append(extend_types(after, types, added))
        elif added:
            draft.notes.append(tr("The IR does not spell out the dtypes of {}, and is left as it is there.", names))
        lost |= {dtype for old in was for dtype in old}.difference(*now) & accepted
    if lost:
        draft.notes.append(tr("The IR is public, so it keeps {}.", quoted(sorted(lost))))
    draft.apply(edits)


def _by_soc(whole: WholeOperator, tensor: Tensor, socs: Iterable[str] = ()) -> set[tuple[str, str]]:
    """One of `socs` that it lacks counts as having every dtype of the others."""
    found = {
        (soc, entry.text)
        for table in whole.subject.trusted_tables
        for soc in table.socs or [""]
        for entry in dtypes_in(table, tensor)
    }
    return found | {(soc, dtype) for soc in socs if soc not in whole.tables for _, dtype in found}


def _is_written_out(whole: WholeOperator, types: IrTypes) -> bool:
    assert whole.prototype
    places = (types.span, *(name.span for name in types.listed))
    is_here = all(map(whole.prototype.span.contains, places)) and not whole.editor.in_directive(types.span)
    text = whole.editor.text(types.span)
    return (
        types.known and is_here and all(name in text for name in (*types.named_sets, *(n.text for n in types.listed)))
    )
