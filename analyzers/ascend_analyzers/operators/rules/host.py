"""Rules about tiling and infer code: what it registers, and the slots that it reads by index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from ascend_analyzers.base.findings import Edit, Related, Severity, manual
from ascend_analyzers.base.language import tr, word
from ascend_analyzers.base.names import counted, quoted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.graph import graph_of
from ascend_analyzers.cpp.numbers import binary
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.accesses import Use
from ascend_analyzers.operators.code.programs import is_included_elsewhere
from ascend_analyzers.operators.code.registrations import Registration
from ascend_analyzers.operators.definition.model import Attribute, Tensor
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.rules.aclnn import refuses_value_depend
from ascend_analyzers.operators.whole.edits import fix_of, replacement
from ascend_analyzers.operators.whole.operator import RULES, WholeOperator
from ascend_analyzers.operators.whole.slots import Slot, may_shift, slot_at

# By purpose: the link that registers it, and the definition's own method for it.
_PURPOSES = {"tiling": ("Tiling", "SetTiling"), tr("shape inference"): ("InferShape", "SetInferShape")}
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_FILLER = frozenset({"k", "g", "index", "idx", "id", "pos", "input", "in", "output", "out", "attr", "optional", "opt"})
_TYPE_TO_READ = {"Int": "int64_t", "Float": "float", "Bool": "bool"}


@RULES.rule("impl-op-type", Severity.WARNING)
def impl_op_type(whole: WholeOperator) -> Iterator[Report]:
    """The operator's directory registers tiling or shape inference, but never for this operator's type.

    The operator then has no such function. It is meant where another directory registers the function, or
    where the name is that of a public operator which this kernel backs, as `Foo` is for `FooV3`; that is an info.
    """
    host = whole.host
    if not whole.is_main or not host.shows_all_registrations:
        return
    for purpose, (link, method) in _PURPOSES.items():
        found = [r.operator_type for r in host.registrations if _registers(r, link)]
        strays = [name for name in found if not whole.is_neighbour(name.text)]
        if strays and all(name.text != whole.type for name in found) and method not in whole.operator.callbacks:
            names = quoted(dict.fromkeys(name.text for name in strays))
            yield Report(
                strays[0].span,
                tr("{} is registered for {}, but not for `{}`", purpose, names, whole.type),
                [whole.declared_here()],
                manual([replacement(strays[0].span, whole.type)], when=strays[0].text in whole.stray_prototypes),
                severity=Severity.INFO if link == "InferShape" and _may_be_public(whole, strays[0].text) else None,
            )


def _may_be_public(whole: WholeOperator, name: str) -> bool:
    """Like `Foo` for the kernel `FooV3`: whole words differ, and tiling has the right name."""
    ours, theirs = (_WORD.findall(own) for own in (whole.type, name))
    is_tiled = any(r.operator_type.text == whole.type for r in whole.host.registrations)
    return is_tiled and ours[: len(theirs)] == theirs


def _registers(registration: Registration, link: str) -> bool:
    return link in registration.links or registration.macro == f"IMPL_OP_{'OP' * (link == 'Tiling')}{link.upper()}"


@RULES.rule("value-depend-missing", Severity.HINT)
def value_depend_missing(whole: WholeOperator) -> Iterator[Report]:
    """Tiling or shape inference asks for an input's value, but the definition does not mark it `ValueDepend`.

    A generated aclnn interface then leaves the value on the device, and host code may not get it. A hand-written
    interface, which is common, can pass it all the same. If another input is marked in its place, the index is likely
    to be wrong.
    """
    asked: dict[int, list[Use]] = {}
    for use in whole.host.data_dependencies() if whole.has_companions and whole.operator.complete else ():
        asked.setdefault(use.value, []).append(use)
    marked = [
        slot for slot in whole.signature[Side.INPUT] if isinstance(slot.member, Tensor) and slot.member.value_depend
    ]
    idle = [slot for slot in marked if slot.position not in asked and len(marked) == len(asked)]
    for uses in asked.values():
        slot = slot_at(whole.signature, Side.INPUT, uses[0].value)
        if slot is None or not isinstance(slot.member, Tensor) or not slot.member.certain:
            continue
        declared = [m.tensor for table in whole.subject.tables for m in table.tensors if m.tensor.label == slot.label]
        if not any(tensor.value_depend or tensor.is_scalar for tensor in declared):
            call = whole.editor.insert_call(
                slot.member.call("ParamType") or slot.member.calls[0], "ValueDepend(OPTIONAL)"
            )
            yield Report(
                slot.name.span,
                tr("host code asks for the value of {}, which lacks `ValueDepend`", slot.label)
                + (tr(", and not for that of {}, which has it", idle[0].label) if idle else ""),
                [Related(use.argument, tr("its value is asked for here")) for use in uses],
                []
                if idle or refuses_value_depend(whole, slot.member)
                else manual(whole.editor.fix(tr("Add `ValueDepend(OPTIONAL)`"), call)),
            )


def _is_comparable(whole: WholeOperator) -> bool:
    """A definition without tensors is a stub for one that is kept elsewhere."""
    return whole.operator.complete and bool(whole.signature[Side.INPUT] + whole.signature[Side.OUTPUT])


def _own_uses(whole: WholeOperator) -> list[Use]:
    return whole.host.uses if _is_comparable(whole) else []


def _is_strict(whole: WholeOperator, use: Use) -> bool:
    """Whether the code is known to run for this operator alone. Code that a wider sibling shares reads more."""
    host = whole.host
    if not host.serves_only_operator(use):
        return False
    if host.is_registered_function(use):
        return True
    # A helper may also be handed a context that the code has built for another operator.
    return not host.mentions("ContextBuilder") and not is_included_elsewhere(whole.project, whole.layout)


def _spelt(use: Use) -> str:
    return f"`{use.constant.name}` ({use.value})" if use.constant else tr("index {}", use.value)


def _constant(use: Use) -> list[Related]:
    constant = use.constant
    return [Related(constant.span, tr("`{}` is {}", constant.name, use.value))] if constant else []


@RULES.rule("host-index-out-of-range", Severity.WARNING)
def host_index_out_of_range(whole: WholeOperator) -> Iterator[Report]:
    """Tiling or infer code reads an input, an output or an attribute at a position that the operator does not have.

    The accessor returns null, so the code crashes or silently skips what it meant to do. Only code that runs for
    this operator alone is checked, since code that is shared with a wider sibling reads more on purpose. A function
    that first asks how many members there are is not reported, nor is infer code that stays within the IR.
    """
    reported = set()
    asked = list(whole.host.data_dependencies()) if _is_comparable(whole) else []
    for use in (*_own_uses(whole), *asked):
        side, value = use.side, use.value
        slots = whole.signature[side]
        # A dynamic tensor takes as many positions as the caller gives it tensors.
        is_unbounded = not use.form and any(slot.presence == "dynamic" for slot in slots)
        if 0 <= value < len(slots) or is_unbounded or (use.scope.file.path, side, value) in reported:
            continue
        if side is Side.ATTRIBUTE and whole.host.mentions("PrivateAttr"):
            continue  # a registration appends attributes of its own
        if side is Side.ATTRIBUTE and not slots and not whole.operator.tensors:
            continue  # a definition that is only configs leaves its signature to the IR
        if _counts_first(use) or _is_within_ir(whole, use) or not (use in asked or _is_strict(whole, use)):
            continue
        reported.add((use.scope.file.path, side, value))
        names = f" ({quoted(slot.name.text for slot in slots)})" if 0 < len(slots) <= 6 else ""
        yield Report(
            use.argument,
            tr("{} is out of range: `{}` has {}{}", _spelt(use), whole.type, counted(len(slots), side.value), names),
            [
                *_constant(use),
                Related(slots[-1].name.span, tr("the last {}", side.value)) if slots else whole.declared_here(),
            ],
        )


def _counts_first(use: Use) -> bool:
    counter = {Side.ATTRIBUTE: "GetAttrNum", Side.INPUT: r"Get\w*Inputs?Num", Side.OUTPUT: r"Get\w*Outputs?Num"}
    return any(
        re.fullmatch(counter[use.side], word) for word in (use.scope.function.words if use.scope.function else ())
    )


def _is_within_ir(whole: WholeOperator, use: Use) -> bool:
    in_ir = len(whole.prototype.on(use.side)) if whole.prototype else 0
    return 0 <= use.value < in_ir and "TilingContext" not in use.scope.file.header.words


@RULES.rule("host-attr-type", Severity.WARNING)
def host_attr_type(whole: WholeOperator) -> Iterator[Report]:
    """Tiling or infer code reads an attribute as another type than the definition gives it.

    The accessor is an unchecked cast; often the index is what is wrong. Reading an `Int` through a narrower integer
    is common and is not reported. Nor is reading a `Float` as `double` where the operator has a hand-written aclnn
    interface, which may pass one.
    """
    for use in _own_uses(whole):
        slot = slot_at(whole.signature, Side.ATTRIBUTE, use.value) if use.side is Side.ATTRIBUTE else None
        if slot is None or not isinstance(slot.member, Attribute) or not slot.member.certain:
            continue
        attribute, read_as = slot.member, use.read_as
        if use.fits(attribute.type) or not _is_strict(whole, use) or _is_never_run(whole, use):
            continue
        if use.is_only_tested:
            continue
        if (read_as, attribute.type) == ("double", "Float") and _has_own_interface(whole):
            continue
        site, better = attribute.call(attribute.type), _TYPE_TO_READ.get(attribute.type)
        # The uses of a list or a string, such as `->GetSize()`, would not compile with a pointer to a number.
        edits = use.retyped(better) if better and _is_scalar(read_as) else None
        may_mean_another = any(use.fits(other.type) for other in whole.operator.attributes)
        yield Report(
            use.method,
            tr(
                "{} at {} is `{}`, but is read {} `{}`",
                slot.label,
                _spelt(use),
                attribute.type,
                "with" if read_as.startswith("Get") else "as",
                read_as,
            ),
            [
                Related(site.name_span if site else slot.name.span, tr("`{}` in the definition", attribute.type)),
                *_constant(use),
            ],
            manual(fix_of(tr("Read it as `{}`", better), edits), when=may_mean_another),
        )


def _is_scalar(read_as: str) -> bool:
    return not re.search(r"List|Vector|GetStr|char|string", read_as)


def _is_never_run(whole: WholeOperator, use: Use) -> bool:
    """Behind a test for more attributes than the operator has."""
    scope, count = use.scope, len(whole.signature[Side.ATTRIBUTE])
    for test, holds in (
        graph_of(scope.body).guards(use.call) if scope.function and scope.owner.has("GetAttrNum") else ()
    ):
        bound = (
            scope.evaluate(test.parts[1])
            if test.kind == "binary" and scope.value(test.parts[0]).is_call("GetAttrNum")
            else None
        )
        if bound and (outcome := binary(test.text, (count, bound[1]), bound)) and bool(outcome[0]) != holds:
            return True
    return False


def _has_own_interface(whole: WholeOperator) -> bool:
    return any(map(whole.project.files.is_folder, whole.layout.api_folders))


@RULES.rule("host-index-name", Severity.WARNING)
def host_index_name(whole: WholeOperator) -> Iterator[Report]:
    """A constant is named after one input, output or attribute, but its value is the position of another.

    Either the code reads the wrong member, or the constant is misnamed. Words such as `INDEX` and `INPUT` in the
    name are ignored. An index that may have been lowered on purpose, behind an optional input, is not reported.
    Nor is an attribute whose type shows that the position is the one that was meant.
    """
    reported = set()
    for use in _own_uses(whole):
        constant, side = use.constant, use.side
        slot = slot_at(whole.signature, side, use.value)
        if constant is None or slot is None or (constant.span, side) in reported:
            continue
        named = _slot_named_by(constant.name, whole.signature[side], slot)
        if named is None or (not use.form and may_shift(whole.signature, named)) or not _is_strict(whole, use):
            continue
        if _type_confirms(use, slot, named):
            continue
        # An output is often read with the constant of the input that it mirrors.
        mirrored = slot_at(whole.signature, Side.INPUT, slot.position) if side is Side.OUTPUT else None
        if mirrored and letters_of(mirrored.name.text) == letters_of(named.name.text):
            continue
        reported.add((constant.span, side))
        edits = [Edit(constant.literal, str(named.position))] if constant.literal else None
        yield Report(
            use.argument,
            tr(
                "`{}` is {}, which is {}; `{}` is at {}",
                constant.name,
                use.value,
                slot.label,
                named.name.text,
                named.position,
            ),
            [*_constant(use), Related(named.name.span, f"{word(side.value)} {named.position}")],
            manual(fix_of(tr("Set `{}` to {}", constant.name, named.position), edits)),
        )


def _type_confirms(use: Use, at_index: Slot, named: Slot) -> bool:
    """Whether an attribute is read as the type of the one at its index, which the named one does not have."""
    here, there = at_index.member, named.member
    if not isinstance(here, Attribute) or not isinstance(there, Attribute):
        return False
    return use.fits(here.type) and not use.fits(there.type)


def _slot_named_by(constant: str, slots: list[Slot], at_index: Slot) -> Slot | None:
    """The other slot that a constant's name spells, unless it also fits the slot that it points at."""
    (core, spellings), own = _spellings(constant), letters_of(at_index.name.text)
    if not core or own in spellings or own.startswith(core) or own.endswith(core):
        return None
    named = [slot for slot in slots if letters_of(slot.name.text) in spellings]
    return max(named, key=lambda slot: len(slot.name.text), default=None)


@lru_cache(maxsize=512)
def _spellings(constant: str) -> tuple[str, set[str]]:
    """A constant's letters without the filler words at its ends, and with any number of them."""
    words = [word.lower() for word in _WORD.findall(constant)]
    first = next((index for index, word in enumerate(words) if word not in _FILLER), len(words))
    last = next((index for index in range(len(words), first, -1) if words[index - 1] not in _FILLER), first)
    spellings = {"".join(words[start:end]) for start in range(first + 1) for end in range(last, len(words) + 1)}
    return "".join(words[first:last]), spellings
