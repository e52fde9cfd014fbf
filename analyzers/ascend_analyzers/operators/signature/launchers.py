"""A member in `OP_INPUT`, `OP_OUTPUT` or `OP_ATTR`. No function's signature changes."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.summary import Function
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.launches import AI_CORE, AI_CPU, INFERENCE, MACROS, launches
from ascend_analyzers.operators.definition.display import default_text
from ascend_analyzers.operators.definition.model import Attribute, Tensor
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import braces_after, put, shifted, take

_NO_LIST = {"ListInt": "aclIntArray", "ListFloat": "aclFloatArray", "ListBool": "aclBoolArray"}
_SCALARS = {"Int": ("static_cast<int64_t>({})", 0), "Float": ("{}f", 0.0), "Bool": ("{}", False), "String": ("{}", "")}


def _value(member: Tensor | Attribute) -> str:
    if isinstance(member, Tensor):
        return "nullptr"
    if member.type not in _SCALARS:
        return f"static_cast<const {_NO_LIST.get(member.type, 'aclIntArray')}*>(nullptr)"
    template, zero = _SCALARS[member.type]
    return template.format(default_text(zero if member.default is None else member.default))  # type: ignore[arg-type]


def _is_another(job: Job, shift: Shift, arguments: Sequence[Node]) -> bool:
    """A launch for the AI CPU need not follow the definition."""
    others = {letters_of(slot.name.text) for slot in job.before.signature[shift.slot.side][shift.slot.position + 1 :]}
    return any(letters_of(argument.bare.text) in others for argument in arguments)


def write(job: Job, shift: Shift) -> None:
    (side, _, member), edits = shift.slot, list[Edit]()
    macro, value = next(name for name, own in MACROS.items() if own is side), _value(member)
    for launch in launches(job.code(Role.ACLNN), job.before.type, (AI_CORE, INFERENCE, AI_CPU)):
        scope, call = launch.scope, launch.call
        source, text, place = job.source(scope.file.path), scope.file.header.text, scope.word_span(call)
        given, lists, outer = (
            launch.arguments(side),
            launch.lists.get(side, []),
            braces_after(source.path, text, place.end),
        )
        if (
            side is Side.ATTRIBUTE
            and any(argument.is_call("OP_ATTR_NAMES") for argument in call.arguments)
            and call.text == AI_CPU
        ):
            if shift.step < 0 and f'"{shift.name}"' in scope.text(call):
                job.leave(place, tr("this names {}, which is gone", shift.slot.label))
            elif shift.step > 0:
                job.leave(place, tr("the AI CPU operator does not have `{}`", shift.name))
            continue
        if shift.is_partial and shift.slot.position < len(given):
            continue
        # Of several lists, the one that holds the position.
        position = shift.slot.position
        while len(lists) > 1 and position >= len(lists[0].arguments):
            position, lists = position - len(lists[0].arguments), lists[1:]
        given = list(lists[0].arguments) if lists else []
        braces = braces_after(source.path, text, scope.word_span(lists[0]).end) if lists else None
        is_plain = outer and scope.is_written(call) and (len(braces.items) if braces else 0) == len(given)
        is_plain = is_plain and not (shift.step < 0 and _is_another(job, shift, given[position : position + 1]))
        if position + (shift.step < 0) > len(given) or not is_plain or not outer:
            if shift.step > 0 or position < len(given):
                job.leave(place, tr("change the arguments of `{}` for {}", macro, shift.slot.label))
        elif not braces:
            edits += put(source, outer, len(outer.items), f"{macro}({value})")
        elif shift.step < 0 and len(given) == 1:
            edits += take(source, outer, next(n for n, item in enumerate(outer.items) if item.contains(braces.span)))
        else:
            edits += shifted(source, braces, position, shift.step, value)
        if is_plain and call.text != INFERENCE and position + (shift.step < 0) <= len(given):
            if shift.step > 0:
                job.leave(place, tr("this always passes `{}` for `{}`", value, shift.name))
            elif given[position].bare.kind == "name":
                for function in scope.program.named(Function, scope.owner.name.text):
                    if function is scope.owner or not function.is_defined:
                        job.leave(function.name.span, tr("`{}` is no longer passed on", given[position].bare.text))
                calls = job.code(Role.ACLNN).calls(scope.owner.name.text)
                job.leave_unvisited(
                    (s.word_span(c) for s, c in calls), tr("`{}` is no longer passed on", given[position].bare.text)
                )
    job.apply(edits)
