"""Keeping dtypes away from the SoCs that lack them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.operators.definition.override import Row, override_with
from ascend_analyzers.operators.definition.subject import Subject
from ascend_analyzers.operators.definition.tables import expansion
from ascend_analyzers.operators.refactor.draft import Draft


def lacked_by(subject: Subject, soc: str) -> frozenset[str]:
    facts = subject.socs.get(soc)
    return facts.unsupported_dtypes if facts else frozenset()


def lack_of(soc: str, dtypes: Iterable[str]) -> str:
    return tr("`{}` has no hardware support for {}", soc, quoted(sorted(dtypes)))


def keep_rows(draft: Draft, soc: str, keeps: Callable[[Row], bool], lack: str) -> None:
    """Give one SoC a table of its own, with some of the rows."""
    whole = draft.after()
    table, config = whole.tables[soc], whole.operator.configs[soc]
    intended = {name: expansion(own) for name, own in whole.tables.items()}
    intended[soc] = list(filter(keeps, intended[soc]))
    if not intended[soc]:
        raise CommandError(tr("{}, so no row is left for it", lack))
    is_own = whole.subject.has_own_call(config) and not whole.subject.definitions.is_shared(config.site.span)
    edits = override_with(whole.editor, table, config, keeps, whole.project.settings.limits) if is_own else None
    draft.apply(edits or ())
    if {name: expansion(own) for name, own in draft.after().tables.items()} != intended:
        raise CommandError(tr("{}, and shares a table that cannot be restated for it; override it by hand", lack))
    draft.notes.append(tr("{}, so it gets a table of its own.", lack))
