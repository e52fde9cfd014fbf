"""A member's statements in the definition, and in the configs that restate it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.lexer import blank_comments
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.definition.display import default_text
from ascend_analyzers.operators.definition.model import Attribute, Site, Tensor
from ascend_analyzers.operators.definition.subject import subjects_in
from ascend_analyzers.operators.refactor.draft import place_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot, signature_of

_RECEIVER = re.compile(rb"\s*((?:\w+\s*(?:\.|->)\s*)?)")
_COMMENTS_ABOVE = re.compile(rb"(?m)(?:^[ \t]*//[^\n]*\n){1,20}[ \t]*\Z")
_ONLY_FOR = {
    Side.INPUT: ("ValueDepend", "AutoContiguous", "IgnoreContiguous", "Scalar", "ScalarList", "To"),
    Side.OUTPUT: ("InitValue", "OutputShapeDependOnCompute"),
}


def _declarations(whole: WholeOperator, slot: Slot) -> list[Tensor | Attribute]:
    """The operator's own comes first."""
    overrides = (
        tensor for config in whole.operator.additions for tensor in config.tensors if tensor.label == slot.label
    )
    return list({tuple(call.span for call in member.calls): member for member in (slot.member, *overrides)}.values())


def _sites(members: Sequence[Tensor | Attribute]) -> list[Site]:
    """A config that is used again for another SoC declares its tensors again."""
    calls = (call for member in members for call in member.calls if call.method in ("Input", "Output", "Attr"))
    return list({call.span: call for call in calls}.values())


def _statement(whole: WholeOperator, site: Site) -> Span:
    """The one that starts with a call."""
    path, editor = site.span.path, whole.editor
    text = blank_comments(editor.source(path).data)
    text = re.sub(rb"(?m)^[ \t]*#.*", lambda line: b" " * len(line[0]), text)
    before = max(text.rfind(mark, 0, site.span.start) for mark in (b";", b"{", b"}")) + 1
    receiver = _RECEIVER.fullmatch(text, before, site.name_span.start)
    if (
        path != whole.operator.path
        or not receiver
        or editor.text(site.name_span) != site.method
        or editor.in_directive(site.span)
    ):
        raise CommandError(
            tr("the declaration at {} is made by a macro, a loop or another file", place_of(whole, site.span))
        )
    return Span(path, receiver.start(1), text.find(b";", site.span.end) + 1)


def _beside(whole: WholeOperator, statement: Span, text: str, *, after: bool) -> list[Edit]:
    data = whole.editor.source(statement.path).data
    if not after and (comments := _COMMENTS_ABOVE.search(data, max(0, statement.start - 2000), statement.start)):
        statement = statement._replace(start=data.index(b"//", comments.start()))
    return list(whole.editor.insert_statements(statement, [text], after=after) or ())


def _anchor(whole: WholeOperator, slot: Slot) -> tuple[Site, bool]:
    """A neighbour, and whether the new member comes after it."""
    same = whole.signature[slot.side]
    if slot.position or same:
        return same[max(0, slot.position - 1)].member.calls[0], slot.position > 0
    members = [other.member.calls[0] for slots in whole.signature.values() for other in slots]
    if not members:
        raise CommandError(tr("`{}` declares nothing that the new member could stand beside", whole.type))
    return (min if slot.side is Side.INPUT else max)(members, key=lambda site: site.span), slot.side is not Side.INPUT


def _chain(whole: WholeOperator, shift: Shift, model: Site | None) -> str:
    member = shift.slot.member
    if isinstance(member, Attribute):
        default = "" if member.default is None else default_text(member.default)
        return f'Attr("{shift.name}").AttrType({shift.slot.presence.upper()}).{member.type}({default});'
    assert model
    rest = whole.editor.text(_statement(whole, model)._replace(start=model.span.end))
    return f'{shift.slot.side.value.title()}("{shift.name}"){rest}'


def _add(job: Job, shift: Shift) -> None:
    whole, edits = job.after(), list[Edit]()
    model, *overrides = _sites(_declarations(whole, shift.like)) if shift.like else [None]
    places = [(*_anchor(whole, shift.slot), model), *((o, True, o) for o in overrides if o and not shift.is_partial)]
    for site, is_after, original in places:
        statement = _statement(whole, site)
        receiver = whole.editor.text(statement._replace(end=site.name_span.start))
        edits += _beside(whole, statement, receiver + _chain(whole, shift, original), after=is_after)
    job.apply(edits)
    while shift.like and (edits := list(next(filter(None, _adjustments(job.after(), shift)), ()))):
        job.apply(edits)


def _adjustments(whole: WholeOperator, shift: Shift) -> Iterator[Sequence[Edit] | None]:
    """What a copy needs, one step at a time."""
    wanted, editor = shift.slot.presence.upper(), whole.editor
    slots = [slot for slot in whole.signature[shift.slot.side] if slot.name.text == shift.name]
    for tensor in (member for slot in slots for member in _declarations(whole, slot) if isinstance(member, Tensor)):
        site = tensor.call("ParamType")
        if tensor.param_type != wanted and (site or tensor is slots[0].member):
            yield (
                editor.replace_argument(site, wanted)
                if site
                else editor.insert_call(tensor.calls[0], f"ParamType({wanted})")
            )
        foreign = [method for side, methods in _ONLY_FOR.items() if side is not shift.slot.side for method in methods]
        yield from (editor.remove_call(call) for call in tensor.calls if call.method in foreign)


def _remove(job: Job, shift: Shift) -> None:
    whole, edits = job.after(), list[Edit]()
    members = _declarations(whole, whole.signature[shift.slot.side][shift.slot.position])
    for site in _sites(members):
        statement = _statement(whole, site)
        comment = re.compile(rb"[ \t]*//[^\r\n]*").match(job.source(statement.path).data, statement.end)
        edits.append(whole.editor.remove_lines(statement._replace(end=comment.end()) if comment else statement))
    job.apply(edits)
    job.leave_each(groups_named(job, shift.name), tr("this names {}, which is gone", shift.slot.label))


def groups_named(job: Job, attribute: str) -> list[Span]:
    """`HcclGroup` takes the names of attributes."""
    source, name = job.source(job.before.operator.path), re.compile(rb'"(%s)"' % attribute.encode())
    calls = re.finditer(rb"\bHcclGroup\s*\([^()]*", blank_comments(source.data))
    return [Span(source.path, *found.span(1)) for call in calls for found in name.finditer(source.data, *call.span())]


def write(job: Job, shift: Shift) -> None:
    signatures = list(_signatures(job.after()))
    (_add if shift.step > 0 else _remove)(job, shift)
    old, new, (side, position, _) = job.before, job.after(), shift.slot
    for was, now in zip(signatures, _signatures(new), strict=False):
        was[side][position : position + (shift.step < 0)] = [(shift.name, shift.slot.presence)] * (
            shift.step > 0 and shift.name not in dict(was[side])
        )
        if was != now:
            raise CommandError(tr("the declarations are computed, so the edited definition would not read as intended"))
    others = [
        [signature_of(s) for s in subjects if s.operator.name.text != old.type]
        for subjects in (subjects_in(old.project, old.operator.path), job.subjects())
    ]
    if any(len(was[side]) != len(now[side]) for was, now in zip(*others, strict=False)):
        raise CommandError(tr("the declarations are shared with another operator of the file"))


def _signatures(whole: WholeOperator) -> Iterator[dict[Side, list[tuple[str, str]]]]:
    tables = {soc: table for table in whole.subject.tables for soc in table.socs or [""]}
    for _, table in sorted(tables.items()):
        yield {
            side: [(slot.name.text, slot.presence) for slot in slots]
            for side, slots in signature_of(whole.subject, table).items()
        }
