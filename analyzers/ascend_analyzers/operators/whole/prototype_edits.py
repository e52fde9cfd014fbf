"""Edits that bring a definition and its IR into line. Either may be the wrong one, so none of them is safe."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ascend_analyzers.base.findings import Edit, Fix
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.lexer import blank_comments
from ascend_analyzers.hardware.attributes import Default, Side
from ascend_analyzers.hardware.dtypes import DTYPES
from ascend_analyzers.operators.companions.ir_types import DTYPE_ALIASES, NAMED_SETS, definition_type
from ascend_analyzers.operators.companions.prototype import MEMBER_MACROS, IrMember, IrTypes
from ascend_analyzers.operators.definition.display import default_text
from ascend_analyzers.operators.definition.methods import ATTRIBUTE_TYPES
from ascend_analyzers.operators.definition.model import Attribute, Direction, Tensor
from ascend_analyzers.operators.whole import knock_on
from ascend_analyzers.operators.whole.binary_match import Cell
from ascend_analyzers.operators.whole.edits import fix_of, insert_before, separator_before
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot

Pairs = Sequence[tuple[int, int]]
_MACROS = {declared: macro for macro, declared in MEMBER_MACROS.items()}
_ZEROS = {"Bool": "false", "Float": "0.0", "String": '""'}


def in_ir(fix: Fix) -> Fix:
    return replace(fix, title=tr("{} in the IR", fix.title))


def _statement(whole: WholeOperator, slot: Slot) -> Span | None:
    """The statement that declares a member, if one plain chain does."""
    calls, editor = slot.member.calls, whole.editor
    first, last = calls[0].span, calls[-1].span
    if first.path != last.path or whole.subject.definitions.is_shared(first) or not first.contains(slot.name.span):
        return None
    code = blank_comments(editor.source(first.path).data)
    before = max(code.rfind(mark, 0, first.start) for mark in (b";", b"{", b"}")) + 1
    receiver = code[before : first.start]
    end = code.find(b";", first.start)
    if receiver.strip() not in (b"this", b"") or end < last.end or code[last.end : end].strip():
        return None
    statement = Span(first.path, first.start - len(receiver.lstrip()), end + 1)
    return None if editor.text(statement).count("\\") else statement


def reorder(whole: WholeOperator, slots: Sequence[Slot], members: Sequence[IrMember], pairs: Pairs) -> list[Fix]:
    text, moved = whole.editor.text, [(ours, theirs) for ours, theirs in pairs if ours != theirs]
    statements = {ours: span for ours, _ in moved if (span := _statement(whole, slots[ours]))}
    in_definition = [Edit(statements[b], text(statements[a])) for a, b in moved if len(statements) == len(moved)]
    if in_definition:
        in_definition += knock_on.of_reorder(
            whole, slots[0].side, [ours for ours, _ in sorted(pairs, key=lambda p: p[1])]
        )
    in_prototype = [Edit(members[ours].span, text(members[theirs].span)) for ours, theirs in moved]
    return fix_of(tr("Reorder the definition"), in_definition) + fix_of(tr("Reorder the IR"), in_prototype)


def add_to_ir(whole: WholeOperator, slot: Slot, members: Sequence[IrMember], pairs: Pairs) -> list[Fix]:
    prototype, link = whole.prototype, link_for(whole, slot)
    if prototype is None or prototype.closing_link is None or link is None:
        return []
    sides = list(Side)
    later = [members[theirs].span for ours, theirs in pairs if ours > slot.position]
    later += [member.span for member in prototype.members if sides.index(member.side) > sides.index(slot.side)]
    following = next(iter(later), prototype.closing_link)
    separator = separator_before(whole.editor.source(following.path), following, "")
    return fix_of(tr("Add `{}` to the IR", slot.name.text), [insert_before(following, link + separator)])


def link_for(whole: WholeOperator, slot: Slot) -> str | None:
    member, macro = slot.member, _MACROS.get((slot.side, slot.presence), "OUTPUT" if slot.side is Side.OUTPUT else None)
    if isinstance(member, Attribute):
        return f".{macro}({member.name.text}, {member.type}{'' if member.required else ', ' + _default_of(member)})"
    dtypes = [
        entry.text
        for table in whole.subject.tables
        for merged, (cells, _) in zip(table.tensors, table.cells, strict=True)
        for entry in (cells.entries if merged.tensor.label == member.label else ())
    ]
    return (
        f".{macro}({member.name.text}, TensorType({{{', '.join(dict.fromkeys(dtypes))}}}))"
        if macro and dtypes
        else None
    )


def _default_of(attribute: Attribute, member: IrMember | None = None) -> str:
    """As the IR writes it."""
    if attribute.default is None:
        return _spelt(0, member) if attribute.type == "Int" else _ZEROS.get(attribute.type, "{}")
    return _spelt(attribute.default, member)


def _spelt(default: Default, member: IrMember | None, prefix: str = "") -> str:
    """The IR's `Type` is an enumeration, which a number does not convert to."""
    if member and member.attribute_type and member.attribute_type.text in ("Type", "ListType"):
        if isinstance(default, tuple):
            return f"{{{', '.join(_spelt(item, member, prefix) for item in default)}}}"
        return next((prefix + name for name, value in DTYPES.items() if value == default), default_text(default))
    return default_text(default)


def add_to_definition(whole: WholeOperator, member: IrMember, position: int, pairs: Pairs) -> list[Fix]:
    chain, sides = _chain_for(member), list(Side)
    slots = whole.signature[member.side]
    earlier = [slot for side in sides[: sides.index(member.side)] for slot in whole.signature[side]]
    earlier += [slots[ours] for ours, theirs in pairs if theirs < position]
    neighbour = earlier[-1] if earlier else next(iter(slots), None)
    statement = _statement(whole, neighbour) if neighbour and chain else None
    if statement is None:
        return []
    receiver = "this->" if whole.editor.text(statement).startswith("this") else ""
    edits = whole.editor.insert_statements(statement, [f"{receiver}{chain};"], after=bool(earlier))
    place = earlier[-1].position + 1 if earlier and earlier[-1].side is member.side else 0
    return fix_of(
        tr("Add `{}` to the definition", member.name.text), edits and [*edits, *_added_elsewhere(whole, member, place)]
    )


def _added_elsewhere(whole: WholeOperator, member: IrMember, position: int) -> Iterator[Edit]:
    name = member.name
    if member.attribute_type:
        attribute = Attribute(name, (), type=definition_type(member.attribute_type.text))
        return knock_on.of_new_attribute(whole, attribute, position)
    assert member.types
    tensor = Tensor(name, Direction(member.side.value), (), param_type=member.presence.upper())
    cell = Cell(tensor, name._replace(text=_first_dtype(member.types)), name._replace(text="FORMAT_ND"))
    return knock_on.of_new_tensor(whole, cell, position)


def _first_dtype(types: IrTypes) -> str:
    first = types.listed[0].text if types.listed else NAMED_SETS[types.named_sets[0]][0]
    return DTYPE_ALIASES.get(first, first)


def _chain_for(member: IrMember) -> str | None:
    name, presence = member.name.text, member.presence.upper()
    if member.attribute_type:
        kind = definition_type(member.attribute_type.text)
        if kind not in ATTRIBUTE_TYPES or (member.default is None and presence == "OPTIONAL"):
            return None
        default = "" if member.default is None else _spelt(member.default, member, "ge::")
        return f'Attr("{name}").AttrType({presence}).{kind}({default})'
    if member.types is None or not member.types.known:
        return None
    # Only the author knows the dtype of each row. A list of one is valid beside any table.
    first = _first_dtype(member.types)
    return f'{member.side.value.title()}("{name}").ParamType({presence}).DataTypeList({{ge::{first}}})'


def match_presence(whole: WholeOperator, slot: Slot, member: IrMember) -> list[Fix]:
    editor, wanted = whole.editor, member.presence.upper()
    method = "ParamType" if isinstance(slot.member, Tensor) else "AttrType"
    site = slot.member.call(method)
    edits = (
        editor.replace_argument(site, wanted)
        if site
        else editor.insert_call(slot.member.calls[0], f"{method}({wanted})")
    )
    edits = edits and [*edits, *knock_on.of_presence(whole, slot, member.presence), *_take_default(whole, slot, member)]
    fixes = fix_of(tr("Make it {} in the definition", member.presence), edits)
    if macro := _MACROS.get((slot.side, slot.presence)):
        changes = [Edit(member.macro.span, macro)]
        if isinstance(slot.member, Attribute) and member.attribute_type:
            rest = member.span._replace(start=member.attribute_type.span.end, end=member.span.end - 1)
            changes.append(Edit(rest, "" if slot.member.required else f", {_default_of(slot.member, member)}"))
        fixes += fix_of(tr("Make it {} in the IR", slot.presence), changes)
    return fixes


def _take_default(whole: WholeOperator, slot: Slot, member: IrMember) -> list[Edit]:
    """An attribute that becomes optional without a default would get zero, and not the IR's value."""
    attribute = slot.member
    if not isinstance(attribute, Attribute) or attribute.default_site or member.default is None:
        return []
    site = attribute.call(attribute.type)
    same_type = member.attribute_type and definition_type(member.attribute_type.text) == attribute.type
    if site is None or not same_type or not whole.editor.is_written_out(site):
        return []
    return [Edit(site.span._replace(start=site.name_span.end), f"({_spelt(member.default, member, 'ge::')})")]


def match_type(whole: WholeOperator, attribute: Attribute, member: IrMember) -> list[Fix]:
    assert member.attribute_type
    kind, site = definition_type(member.attribute_type.text), attribute.call(attribute.type)
    fixes = []
    if site and kind in ATTRIBUTE_TYPES and whole.editor.is_written_out(site):
        default = "" if member.default is None else _spelt(member.default, member, "ge::")
        call = Edit(site.span._replace(start=site.name_span.start), f"{kind}({default})")
        fixes += fix_of(
            tr("Make it `{}` in the definition", kind), [call, *knock_on.of_attribute_type(whole, attribute, kind)]
        )
    changes = [Edit(member.attribute_type.span, attribute.type)]
    changes += [Edit(member.default_span, _default_of(attribute))] if member.default_span else []
    return fixes + fix_of(tr("Make it `{}` in the IR", attribute.type), changes)


def match_default(whole: WholeOperator, attribute: Attribute, member: IrMember) -> list[Fix]:
    assert attribute.default_site and member.default is not None and member.default_span
    ours, theirs = _default_of(attribute, member), _spelt(member.default, member, "ge::")
    in_definition = whole.editor.replace_argument(attribute.default_site, theirs)
    in_prototype = [Edit(member.default_span, ours)]
    return fix_of(tr("Use {} in the definition", theirs), in_definition) + fix_of(
        tr("Use {} in the IR", ours), in_prototype
    )


def rename_in_definition(whole: WholeOperator, slot: Slot, new: str) -> list[Fix]:
    """Overrides on configs, `Follow` and `To` name the tensor too."""
    operator, names = whole.operator, [slot.name]
    tensors = [*operator.tensors, *(tensor for config in operator.additions for tensor in config.tensors)]
    members: list[Tensor | Attribute] = [*tensors, *operator.attributes]
    alike = [member for member in members if member.label == slot.label]
    # A member may be declared again, as by a config that is used for another SoC too.
    again = (site for member in alike for site in member.calls[1:] if site.method == member.calls[0].method)
    names += [member.name for member in alike]
    names += [Name(slot.name.text, site.argument) for site in again if whole.editor.text(site.argument)[:1] == '"']
    if isinstance(slot.member, Tensor):
        targets = [name for t in tensors for name in (t.follow and t.follow.target, t.to_name) if name]
        names += [name for name in targets if slot.side is Side.INPUT and name.text == slot.name.text]
    renamed = [whole.editor.rename(name, new) for name in dict.fromkeys(names)]
    edits = [edit for found in renamed for edit in found or ()] if all(renamed) else None
    return fix_of(
        tr("Change to `{}` in the definition", new), edits and [*edits, *knock_on.of_rename(whole, slot, new)]
    )
