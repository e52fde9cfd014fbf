"""Adding a SoC that is set up like one that the operator already has."""

from __future__ import annotations

import os

from msgspec.structs import replace

from ascend_analyzers.base.commands import CommandError, Outcome
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.definition.model import Config
from ascend_analyzers.operators.definition.subject import Subject
from ascend_analyzers.operators.definition.tables import expansion
from ascend_analyzers.operators.refactor.binary import Kernels
from ascend_analyzers.operators.refactor.build import update_build
from ascend_analyzers.operators.refactor.draft import Draft, place_of
from ascend_analyzers.operators.refactor.hardware import keep_rows, lack_of, lacked_by
from ascend_analyzers.operators.refactor.lists import check_editable
from ascend_analyzers.operators.refactor.rows import lists_of
from ascend_analyzers.operators.whole.binary_match import rows_of
from ascend_analyzers.operators.whole.operator import WholeOperator


def models_for(subject: Subject, soc: str) -> list[str | None]:
    """The declared SoCs: its own product line first, then by architecture, and of equals the last first."""

    def architecture(name: str) -> int:
        facts = subject.socs.get(name)
        return (facts and facts.npu_arch) or 0

    declared = filter(subject.socs.get, reversed(subject.operator.configs))
    return [*sorted(declared, key=lambda name: (name[:5] != soc[:5], abs(architecture(name) - architecture(soc))))]


def add(draft: Draft, soc: str, model: str | None) -> Outcome:
    whole = draft.before
    if whole.operator.cpu_only:
        raise CommandError(tr("`{}` runs only on a CPU, and has no AI Core kernel to build for a SoC", whole.type))
    table = next((table for table in whole.subject.tables if model in table.socs), whole.subject.tables[0])
    if table.tensors or not table.trusted or whole.subject.definitions.findings:
        check_editable(whole.subject, table)
    draft.apply(_like(whole, whole.operator.configs[model], soc) if model else _first(whole, soc))
    _verify(draft, soc, model)
    lacked = lacked_by(whole.subject, soc) & {name for row in expansion(table) for name in row}
    if lacked:
        keep_rows(draft, soc, lacked.isdisjoint, lack_of(soc, lacked))
    _complete_config(draft, soc, model)
    if model:
        update_build(draft, soc, model)
        _copy_configs(draft, soc, model, lacked)
        ours, theirs = (whole.subject.socs.get(name) for name in (soc, model))
        if ours and theirs and (ours.npu_arch is None or ours.npu_arch != theirs.npu_arch):
            draft.notes.append(tr("The kernel and tiling are those of `{}`, and may need porting.", model))
    outcome = draft.outcome(
        tr("Add SoC {}", soc), tr("Added `{}`", soc) + (tr(", set up like `{}`", model) if model else ""), [soc]
    )
    return replace(outcome, data={**(outcome.data or {}), "like": model})


def _like(whole: WholeOperator, model: Config, soc: str) -> list[Edit]:
    """The call comes straight after the model's, since a config variable may be changed later."""
    editor, statement, where = whole.editor, model.statement, place_of(whole, model.site.span)
    if model.site.span.path != whole.subject.definitions.path:
        raise CommandError(tr("the SoC to copy is added in {}, which other operators may share", where))
    receiver = editor.receiver(statement) if statement and editor.is_written_out(model.site) else None
    edits = None
    if statement and receiver and whole.subject.has_own_call(model) and not model.conditional:
        config = f", {editor.text(model.argument)}" if model.argument else ""
        edits = editor.insert_statements(statement, [f'{receiver}AddConfig("{soc}"{config});'], after=True)
    if not edits:
        raise CommandError(tr("the SoC to copy is added by a loop, a condition, a helper or a macro ({})", where))
    return list(edits)


def _first(whole: WholeOperator, soc: str) -> list[Edit]:
    path, editor = whole.subject.definitions.path, whole.editor
    members = [member.calls[0].span for member in whole.operator.tensors]
    members += [member.calls[0].span for member in whole.operator.attributes]
    last = max((span for span in members if span.path == path), default=None)
    length = editor.code(last._replace(end=len(editor.source(path).data))).find(b";") if last else -1
    if last and length >= 0:
        statement = Span(path, last.start, last.start + length + 1)
        if edits := editor.insert_statements(statement, [f'this->AICore().AddConfig("{soc}");'], after=True):
            return list(edits)
    raise CommandError(tr("the tensors are declared by a macro or in another file, so the call has no place"))


def _verify(draft: Draft, soc: str, model: str | None) -> None:
    whole, after = draft.before, draft.after()
    for subject in draft.subjects():
        name = subject.operator.name.text
        if name != whole.type and any(
            c.soc and c.soc.text == soc and _is_beside(c, after, soc) for c in subject.operator.additions
        ):
            raise CommandError(tr("the code that adds the SoCs is shared with the operator `{}`", name))
    intended = {name: _setup(whole, name) for name in whole.operator.configs}
    intended[soc] = _setup(whole, model) if model else _setup(after, soc)
    if soc not in after.tables or {name: _setup(after, name) for name in after.operator.configs} != intended:
        raise CommandError(tr("the config is computed: a second call with it would not give `{}` the same", soc))


def _is_beside(config: Config, whole: WholeOperator, soc: str) -> bool:
    """Whether another operator's config comes from the call that was just written."""
    own = whole.operator.configs.get(soc)
    return own is not None and own.site.span == config.site.span


def _setup(whole: WholeOperator, soc: str) -> object:
    if soc not in whole.tables:
        return None
    options = {key: option.value for key, option in whole.operator.configs[soc].options.items() if option.site}
    return options, [(found.label, found.column.names) for found in lists_of(whole.tables[soc])]


def _complete_config(draft: Draft, soc: str, model: str | None) -> None:
    """A binary config may be there before its SoC is, and lack some rows. An unsaved edit may leave it empty."""
    before, path = draft.before, draft.before.binary_config_path(soc)
    left = before.project.try_read(path)
    if left and not left.data.strip() and model in before.binary_configs:
        text = before.editor.source(before.binary_configs[model].path).text()
        draft.apply([Edit(Span(path, 0, len(left.data)), text)])
    whole = draft.after()
    if kernels := Kernels.of(whole, soc, whole.tables[soc]):
        draft.apply(kernels.add([(row, row) for row in rows_of(whole.tables[soc])]))


def _copy_configs(draft: Draft, soc: str, model: str, lacked: frozenset[str]) -> None:
    """A hand-written list of kernels differs from a generated one on purpose, so the new SoC gets it too."""
    whole = draft.before
    originals = [whole.binary_configs[model].path] if model in whole.binary_configs else []
    originals += [key.path for key in whole.simplified_keys if key.path in whole.config_folders.get(model, ())]
    copies = []
    for original in originals:
        path = os.path.join(whole.layout.config_folder, soc, os.path.basename(original))
        if not whole.project.files.exists(path):
            draft.create(path, whole.editor.source(original).text())
            copies.append(path)
    try:
        if lacked and whole.binary_config_path(soc) in copies:
            table = whole.tables[model]
            kernels = Kernels.of(draft.after(), soc, table) if rows_of(table) else None
            gone = {index for index, row in enumerate(expansion(table)) if not lacked.isdisjoint(row)}
            draft.apply(kernels.remove(gone) if kernels else ())
        fault = next((finding.message for finding in draft.new_findings()), None) if copies else None
    except CommandError as declined:
        fault = str(declined)
    if fault:
        for path in copies:
            draft.discard(path)
        draft.notes.append(tr("The configs of `{}` are not copied, so the build generates them: {}.", model, fault))
