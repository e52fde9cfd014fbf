"""From a command's arguments to an edit of the signature, or to the next answer that it needs."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, cast

from ascend_analyzers.base.commands import Choices, CommandError, Invocation, Outcome
from ascend_analyzers.base.features import Action
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, nearest, quoted
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.hardware.attributes import Default, Side
from ascend_analyzers.operators.cases.naming import RESERVED
from ascend_analyzers.operators.definition.finding import is_definition
from ascend_analyzers.operators.definition.methods import ATTRIBUTE_TYPES
from ascend_analyzers.operators.definition.model import Attribute, Direction, Tensor
from ascend_analyzers.operators.definition.subject import subjects_in
from ascend_analyzers.operators.refactor import commands as tables
from ascend_analyzers.operators.refactor.choices import known_dtypes
from ascend_analyzers.operators.refactor.commands import declared_soc, dtype_named, flag, subject_of
from ascend_analyzers.operators.refactor.row_edits import on_socs
from ascend_analyzers.operators.signature import dtypes, socs
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.members import rename_member, shift_members
from ascend_analyzers.operators.signature.rows import add_dtype
from ascend_analyzers.operators.whole.slots import Slot, signature_of

_TYPES = {"Bool": bool, "Int": int, "Float": float, "String": str}


def run(project: Project, invocation: Invocation) -> Outcome | Choices:
    subject = subject_of(project, invocation)
    if isinstance(subject, Choices):
        return subject
    job, verb = Job(project, subject), invocation.command.removeprefix("ascend.")
    if verb in _VERBS:
        for reason in [f.message for f in subject.definitions.findings] or [
            gap.reason for gap in subject.operator.gaps if not subject.operator.complete
        ]:
            raise CommandError(tr("`{}` cannot be read in full: {}", subject.operator.name.text, reason))
        return _VERBS[verb](job, invocation)
    outcome = tables.run(project, invocation)
    if isinstance(outcome, Choices) or not outcome.change:
        return outcome
    data = cast(dict[str, Any], outcome.data)
    job.take(outcome.change)
    job.notes += data["notes"]
    socs.follow(job, data["socs"][0], data["like"]) if "like" in data else dtypes.follow(job)
    return job.finish(outcome.change.title, data["summary"], data["socs"])


def _add_dtype(job: Job, invocation: Invocation) -> Outcome | Choices:
    subject, (dtype, like, soc, tensor) = job.before.subject, map(invocation.text, ("dtype", "like", "soc", "tensor"))
    columns = [
        (merged.tensor.name.text, cells)
        for table in subject.tables
        for merged, (cells, _) in zip(table.tensors, table.cells, strict=False)
    ]
    if tensor is not None and tensor not in (names := dict(columns)):
        raise CommandError(tr("`{}` has no tensor `{}`; there are {}", job.before.type, tensor, quoted(names)))
    if like is None:
        present = (entry.text for name, cells in columns if tensor in (None, name) for entry in cells.entries)
        return Choices("like", tr("Repeat the rows that have"), list(dict.fromkeys(present)))
    if dtype is None:
        return Choices("dtype", tr("With the new dtype"), [other for other in known_dtypes(subject) if other != like])
    dtype, like = dtype_named(subject, dtype), dtype_named(subject, like)
    gaining, tensors = add_dtype(job, dtype, like, soc and declared_soc(subject, soc), tensor)
    dtypes.follow(job)
    summary = tr("Added `{}` for {}{}", dtype, quoted(tensors), on_socs(gaining))
    return job.finish(tr("Add {}", dtype), summary, gaining)


def _new_name(job: Job, invocation: Invocation, sides: Collection[Side]) -> str | Choices:
    name = invocation.text("name")
    if name is None:
        return Choices("name", tr("The new name"), (), is_typed=True)
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or name in RESERVED:
        raise CommandError(tr("`{}` cannot be a name: it has to be a C++ identifier", name))
    for slot in (slot for side in sides for slot in job.before.signature[side] if slot.name.text == name):
        raise CommandError(tr("`{}` already has {}", job.before.type, slot.label))
    return name


def _position(job: Job, invocation: Invocation, side: Side) -> int | Choices:
    operator, given = job.before.operator, invocation.arguments.get("index")
    members = job.before.signature[side][: len(getattr(operator, f"{side.value}s"))]
    if given is None and members and flag(invocation, "ask"):
        labels = [tr("At the end"), *(tr("Before {}", member.name.text) for member in members)]
        return Choices("index", tr("Where?"), [str(n) for n in (len(members), *range(len(members)))], labels)
    if given is not None and not (str(given).isdecimal() and int(str(given)) <= len(members)):
        raise CommandError(tr("the position must be from 0 to {}, not {}", len(members), given))
    return len(members) if given is None else int(str(given))


def _default(kind: str, text: str) -> Default:
    def checked(value: object, kind: str) -> Default:
        if kind.startswith("List") and isinstance(value, list):
            return tuple(checked(item, kind[4:]) for item in value)
        value = float(value) if kind == "Float" and type(value) is int else value
        if type(value) is not _TYPES.get(kind) or (
            isinstance(value, int | float)
            and not (abs(value) <= 2**63 - 1 or (kind == "Float" and math.isfinite(value)))
        ):
            raise ValueError
        return cast(Default, value)

    if kind == "String":
        return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text
    spelt = re.sub(r"(?<=[\d.])f\b", "", text.lower().translate(str.maketrans("{}", "[]"))).strip()
    try:
        return checked(
            json.loads(f"[{spelt}]" if kind.startswith("List") and not spelt.startswith("[") else spelt), kind
        )
    except (ValueError, OverflowError, RecursionError):
        raise CommandError(tr("`{}` is no value of the type `{}`", text, kind)) from None


def _add_attribute(job: Job, invocation: Invocation) -> Outcome | Choices:
    name, kind, text = _new_name(job, invocation, list(Side)), invocation.text("type"), invocation.text("default")
    if isinstance(name, Choices):
        return name
    if kind is None:
        return Choices("type", tr("The type of {}", name), ATTRIBUTE_TYPES)
    if kind not in ATTRIBUTE_TYPES:
        raise CommandError(tr("unknown type `{}`; there are {}", kind, quoted(ATTRIBUTE_TYPES)))
    if text is None and flag(invocation, "ask"):
        return Choices("default", tr("Its default; nothing makes it required"), (), is_typed=True)
    if isinstance(position := _position(job, invocation, Side.ATTRIBUTE), Choices):
        return position
    default = (
        None if text is None or (not text and (kind != "String" or flag(invocation, "ask"))) else _default(kind, text)
    )
    member = Attribute(Name(name, job.before.name_span), (), required=default is None, type=kind, default=default)
    return shift_members(job, [Shift(Slot(Side.ATTRIBUTE, position, member), 1)])


def _add_tensor(job: Job, invocation: Invocation) -> Outcome | Choices:
    side = Side.INPUT if invocation.command.endswith("Input") else Side.OUTPUT
    # The first tensor that only some configs have may be given to all.
    appended = job.before.signature[side][len(getattr(job.before.operator, f"{side.value}s")) :][:1]
    is_partial = any(slot.name.text == invocation.text("name") for slot in appended)
    if isinstance(name := _new_name(job, invocation, [] if is_partial else list(Side)), Choices):
        return name
    if isinstance(
        like := _named(job, invocation, "like", sorted((Side.INPUT, Side.OUTPUT), key=lambda own: own is not side)),
        Choices,
    ):
        return like
    if "optional" not in invocation.arguments and flag(invocation, "ask"):
        return Choices("optional", tr("Is {} optional?", name), ("true", "false"), (tr("Optional"), tr("Required")))
    if isinstance(position := _position(job, invocation, side), Choices):
        return position
    if is_partial and position != appended[0].position:
        raise CommandError(tr("some SoCs have `{}` at position {}", name, appended[0].position))
    presence = (
        "OPTIONAL"
        if invocation.arguments.get("optional") in (True, "true")
        else "DYNAMIC"
        if like[0].presence == "dynamic"
        else "REQUIRED"
    )
    member = Tensor(Name(name, job.before.name_span), Direction(side.value), (), param_type=presence)
    return shift_members(job, [Shift(Slot(side, position, member), 1, like[0], is_partial)])


def _named(job: Job, invocation: Invocation, argument: str, sides: Iterable[Side] = Side) -> list[Slot] | Choices:
    slots, name = [slot for side in sides for slot in job.before.signature[side]], invocation.text(argument)
    names = list(dict.fromkeys(slot.name.text for slot in slots))
    if name is None:
        return Choices(argument, tr("With the dtypes of") if argument == "like" else tr("Which member?"), names)
    if name not in names:
        raise CommandError(tr("`{}` has no `{}`{}", job.before.type, name, did_you_mean(nearest(name, names))))
    return [slot for slot in slots if slot.name.text == name]


def _rename(job: Job, invocation: Invocation) -> Outcome | Choices:
    if isinstance(slots := _named(job, invocation, "member"), Choices):
        return slots
    # An output takes an input's name to change it in place.
    name = _new_name(job, invocation, [Side.OUTPUT, Side.ATTRIBUTE] if slots[0].side is Side.OUTPUT else list(Side))
    return name if isinstance(name, Choices) else rename_member(job, slots, name)


def _remove(job: Job, invocation: Invocation) -> Outcome | Choices:
    if isinstance(slots := _named(job, invocation, "member"), Choices):
        return slots
    return shift_members(job, [Shift(slot, -1) for slot in reversed(slots)])


_VERBS = {
    "addDtype": _add_dtype,
    "addAttribute": _add_attribute,
    "addInput": _add_tensor,
    "addOutput": _add_tensor,
    "renameMember": _rename,
    "removeMember": _remove,
}


def actions(project: Project, selection: Span) -> Iterator[Action]:
    """On a member's name."""
    path, offset, _ = selection
    for subject in subjects_in(project, path) if is_definition(project, path) else ():
        slots = (
            slot for slots in signature_of(subject).values() for slot in slots if slot.name.span.touches(path, offset)
        )
        for slot in slots if subject.operator.complete and not subject.definitions.findings else ():
            name, is_tensor = slot.name.text, slot.side is not Side.ATTRIBUTE
            offers: list[tuple[str, str, dict[str, object]]] = [
                (tr("Rename `{}` everywhere…", name), "renameMember", {"member": name, "typed": True}),
                (tr("Remove `{}` everywhere", name), "removeMember", {"member": name}),
                (
                    tr("Add an {} like `{}`…", slot.side.value, name),
                    f"add{slot.side.value.title()}",
                    {"like": name, "typed": True},
                )
                if is_tensor
                else (tr("Add an attribute…"), "addAttribute", {"typed": True}),
                (tr("Add a dtype…"), "addDtype", {"tensor": name}) if is_tensor else ("", "", {}),
            ]
            fixed = {"operator": subject.operator.name.text, "ask": True}
            if not subject.definitions.is_shared(slot.name.span) and not subject.editor.in_directive(slot.name.span):
                yield from (
                    Action(title, "refactor", Invocation(f"ascend.{verb}", path, offset, fixed | given))
                    for title, verb, given in offers
                    if verb
                )
