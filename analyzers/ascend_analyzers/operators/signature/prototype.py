"""A member's link in `REG_OP`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.companions.prototype import IrMember, Prototype
from ascend_analyzers.operators.repository.layout import GRAPH_FOLDER
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.whole.edits import insert_before, separator_before
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.prototype_edits import link_for
from ascend_analyzers.operators.whole.slots import Slot

_LINE = rb"(?:(?!\*/)[^\n])*\n"
_PARAGRAPH = (
    rb"(?m)^(?P<margin>[ \t/]*)\*[ \t]*(?:@li[ \t]+)?(?P<name>%%s)[ \t]*:"
    rb"(?P<text>%s(?:[ \t]*\*(?![ \t]*(?:@|\w+[ \t]*:|\r?\n)|/)%s)*)?" % (_LINE, _LINE)
)


def _members(whole: WholeOperator, side: Side) -> list[IrMember | None]:
    """For each slot. Where the two differ in number, only names can tell."""
    slots, members = whole.signature[side], whole.prototype.on(side) if whole.prototype else []
    named = {member.name.text: member for member in members}
    is_parallel = len(slots) == len(members) and all(
        named.get(s.name.text, m) is m for s, m in zip(slots, members, strict=True)
    )
    return [*members] if is_parallel else [named.get(slot.name.text) for slot in slots]


def _is_editable(job: Job, whole: WholeOperator) -> bool:
    prototype, message = whole.prototype, tr("this prototype cannot be edited; make the change here too")
    if prototype and (not prototype.closing_link or whole.editor.in_directive(prototype.span)):
        job.leave(prototype.name.span, message)
        return False
    for path in () if prototype else job.files_in(GRAPH_FOLDER) + list(whole.host.paths):
        if found := re.search(rb"\bREG_OP\s*\(\s*(%s)\s*\)" % whole.type.encode(), code_text(job.source(path))):
            job.leave(Span(path, *found.span(1)), message)
    return prototype is not None


def write(job: Job, shift: Shift) -> None:
    whole, (side, position, _) = job.after(), shift.slot
    if not _is_editable(job, whole):
        return
    assert whole.prototype and whole.prototype.closing_link
    members, sides = _members(whole, side), list(Side)
    if shift.step < 0:
        for member in filter(None, members[position : position + 1]):
            path, paragraphs = member.span.path, _documented(job, whole.prototype, member.name.text)
            gone = (
                Edit(Span(path, *found.span()), "")
                for found in paragraphs
                if found["text"] and b"/" not in found["margin"]
            )
            job.apply([whole.editor.remove_lines(member.span), *gone])
    elif all(member.name.text != shift.name for member in whole.prototype.on(side)):
        later = [member.span for member in members[position:] if member]
        last = max(
            (member.span for member in whole.prototype.members if sides.index(member.side) <= sides.index(side)),
            default=whole.prototype.name.span,
        )
        own = whole.prototype.on(side)
        last = own[-1].span if own else last
        following = next(
            iter(later or [m.span for m in whole.prototype.members if m.span > last]), whole.prototype.closing_link
        )
        separator = separator_before(job.source(following.path), following, "")
        job.apply([insert_before(following, _link(whole, shift) + separator)])


def _link(whole: WholeOperator, shift: Shift) -> str:
    if shift.like is None:
        return link_for(whole, shift.slot) or ""
    model, (side, _, _) = _members(whole, shift.like.side)[shift.like.position], shift.slot
    types = (
        whole.editor.text(model.span).partition(",")[2]
        if model
        else (link_for(whole, shift.like) or ", TensorType::ALL())").partition(",")[2]
    )
    presence = shift.slot.presence
    prefix = "" if presence == "required" or (presence, side) == ("optional", Side.OUTPUT) else f"{presence.upper()}_"
    return f".{prefix}{side.value.upper()}({shift.name},{types}"


def _documented(job: Job, prototype: Prototype, name: str) -> Iterator[re.Match[bytes]]:
    """A member's paragraphs in the comment above. One that opens or closes the comment is cut short."""
    path, start, _ = prototype.span
    data = job.source(path).data
    paragraph = re.compile(_PARAGRAPH % re.escape(name.encode()))
    return paragraph.finditer(data, max(0, data.rfind(b"OP_END_FACTORY_REG", 0, start)), start)


def rename(job: Job, slot: Slot, new: str) -> None:
    whole, old = job.after(), slot.name.text
    member = _members(whole, slot.side)[slot.position]
    if member and member.name.text == old and _is_editable(job, whole) and whole.prototype:
        names = (Span(member.span.path, *found.span("name")) for found in _documented(job, whole.prototype, old))
        job.apply(Edit(span, new) for span in (member.name.span, *names))
    elif member and member.name.text not in (old, new):
        job.leave(member.name.span, tr("the prototype calls it `{}`", member.name.text))
