"""Expressions other than calls."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ascend_analyzers.cpp import numbers
from ascend_analyzers.cpp.arguments import evaluate_arguments, evaluate_braces, pack_scopes
from ascend_analyzers.cpp.calls import evaluate_call, evaluate_member
from ascend_analyzers.cpp.conversions import construct, copy
from ascend_analyzers.cpp.declarators import child, text_of
from ascend_analyzers.cpp.functions import invoke
from ascend_analyzers.cpp.lexer import IDENTIFIER
from ascend_analyzers.cpp.literals import literal_text
from ascend_analyzers.cpp.machine import Call, Machine, Misparsed
from ascend_analyzers.cpp.names import (
    parts_of,
    resolve,
    resolve_type,
    spelling,
    type_of_descriptor,
    type_of_value,
    type_or_value,
)
from ascend_analyzers.cpp.numbers import ALTERNATIVE_TOKENS
from ascend_analyzers.cpp.operators import apply_binary, typed
from ascend_analyzers.cpp.scopes import Function, Instance, Overloads, Scope
from ascend_analyzers.cpp.stdlib.containers import subscript
from ascend_analyzers.cpp.syntax import child_of_type
from ascend_analyzers.cpp.types import CHAR, INT, STRING, Container, EnumType, NumberType, Type
from ascend_analyzers.cpp.unseen import not_declared
from ascend_analyzers.cpp.values import (
    FALSE,
    NULL,
    TRUE,
    VOID,
    Collection,
    Number,
    Operand,
    Pack,
    Place,
    Pointer,
    Text,
    Unknown,
    Value,
    boolean,
    place_of,
    size,
    truth_of,
    value_of,
)

Handler = Callable[[Machine, Node, Scope], Operand]
_POINTER_BYTES = 8


def _name(machine: Machine, node: Node, scope: Scope) -> Operand:
    parts = parts_of(node)
    entity = resolve(machine, parts, scope)
    return entity if isinstance(entity, Value | Place) else machine.unknown(not_declared(spelling(parts)), node)


def _this(machine: Machine, node: Node, scope: Scope) -> Operand:
    return Pointer([scope.this], 0) if scope.this else machine.unknown("there is no `this` here", node)


def _number(machine: Machine, node: Node, scope: Scope) -> Operand:
    number = numbers.parse_literal(text_of(node))
    return Number(*number) if number else machine.unknown("this number is not understood", node)


def _string(machine: Machine, node: Node, scope: Scope) -> Operand:
    pieces = node.named_children if node.type == "concatenated_string" else [node]
    if macro := next((piece for piece in pieces if not piece.type.endswith("string_literal")), None):
        return machine.unknown(not_declared(text_of(macro)), macro)
    return Text("".join([literal_text(piece.text or b"") for piece in pieces]), machine.span(node))


def _suffixed_literal(machine: Machine, node: Node, scope: Scope) -> Operand:
    if text_of(node.named_children[-1]) in ("s", "sv") and "string" in node.named_children[0].type:
        return machine.operand(node.named_children[0], scope)
    return machine.unknown("this literal is not understood", node)


def _character(machine: Machine, node: Node, scope: Scope) -> Operand:
    return Number(ord(literal_text(node.text or b"")[:1] or "\0"), CHAR)


def _last_of_sequence(machine: Machine, node: Node, scope: Scope) -> Operand:
    operands = [machine.operand(part, scope) for part in node.named_children]
    return operands[-1] if operands else VOID


def _symbol(node: Node) -> str:
    symbol = child(node, "operator").type
    return ALTERNATIVE_TOKENS.get(symbol, symbol)


def _unary(machine: Machine, node: Node, scope: Scope) -> Operand:
    value, symbol = machine.evaluate(child(node, "argument"), scope), _symbol(node)
    if symbol == "!" and (truth := truth_of(value)) is not None:
        return boolean(not truth)
    number = typed(value)
    result = numbers.unary(symbol, number) if number else None
    return Number(*result) if result else _not_understood(machine, node, value)


def _not_understood(machine: Machine, node: Node, *values: Value) -> Unknown:
    cause = next((value for value in values if isinstance(value, Unknown)), None)
    return cause or machine.unknown("this expression has no value that can be worked out", node)


def _binary(machine: Machine, node: Node, scope: Scope) -> Operand:
    # Long sums nest leftwards, like chains of calls.
    pending = []
    while node.type == "binary_expression":
        pending.append(node)
        node = child(node, "left")
    result = machine.operand(node, scope)
    machine.steps += len(pending)
    for step in reversed(pending):
        result = _combine(machine, _symbol(step), result, child(step, "right"), scope, step)
    return result


def _combine(machine: Machine, symbol: str, left: Operand, right: Node, scope: Scope, node: Node) -> Operand:
    if symbol == ",":
        return machine.operand(right, scope)
    if symbol not in ("&&", "||"):
        return _operate(machine, symbol, left, machine.operand(right, scope), scope, node)
    decisive, first = symbol == "||", truth_of(value_of(left))
    if first is decisive:
        return boolean(decisive)
    if first is not None:
        value = machine.evaluate(right, scope)
        return _not_understood(machine, node, value) if (truth := truth_of(value)) is None else boolean(truth)
    cause, second = _not_understood(machine, node, value_of(left)), None
    with machine.speculating(cause):
        second = truth_of(machine.evaluate(right, scope))
    return boolean(decisive) if second is decisive else cause


def _operate(machine: Machine, symbol: str, left: Operand, right: Operand, scope: Scope, node: Node) -> Operand:
    first, second = value_of(left), value_of(right)
    if isinstance(first, Collection) and first.type.kind is Container.ARRAY and isinstance(second, Number):
        first = Pointer(first.items, 0, first.type.element())
    if isinstance(first, Text) and isinstance(second, Text):
        machine.charge(len(first.value) + len(second.value), node)
    result = apply_binary(symbol, first, second)
    return result or _overloaded(machine, symbol, [left, right], scope, node)


def _overloaded(machine: Machine, symbol: str, operands: list[Operand], scope: Scope, node: Node) -> Operand:
    name, first = f"operator{symbol}", value_of(operands[0])
    if isinstance(first, Instance) and isinstance(method := first.type.scope.member(name), Overloads):
        return invoke(method, Call(machine, name, operands[1:], node), first)
    function = scope.lookup(name) or (first.type.scope.lookup(name) if isinstance(first, Instance) else None)
    if isinstance(function, Overloads):
        return invoke(function, Call(machine, name, operands, node))
    return _not_understood(machine, node, *map(value_of, operands))


def _fold(machine: Machine, node: Node, scope: Scope) -> Operand:
    left, right = child(node, "left"), child(node, "right")
    symbol, initial = _symbol(node), None
    pattern = left if left.is_named else right
    if left.is_named and right.is_named:
        in_left = any(isinstance(scope.lookup(name.decode()), Pack) for name in IDENTIFIER.findall(left.text or b""))
        pattern, initial = (left, right) if in_left else (right, left)
    if symbol not in (",", "+", "*", "&&", "||", "&", "|"):
        return machine.unknown("this fold is not understood", node)
    result = machine.operand(initial, scope) if initial else None
    for inner in pack_scopes(machine, pattern, scope):
        result = _combine(machine, symbol, result, pattern, inner, node) if result else machine.operand(pattern, inner)
    return result or {"&&": TRUE, "||": FALSE}.get(symbol, VOID)


def _conditional(machine: Machine, node: Node, scope: Scope) -> Operand:
    condition = machine.evaluate(child(node, "condition"), scope)
    branches = child(node, "consequence"), child(node, "alternative")
    truth = truth_of(condition)
    if truth is not None:
        return machine.operand(branches[not truth], scope)
    cause = _not_understood(machine, node, condition)
    for branch in branches:
        with machine.speculating(cause):
            value = machine.operand(branch, scope)
            # The result may be changed, and we will not know which of the two was.
            if not isinstance(value_of(value), Number | Text | Collection):
                machine.escape(value, cause, node)
    return cause


def _assignment(machine: Machine, node: Node, scope: Scope) -> Operand:
    right = machine.operand(child(node, "right"), scope)
    target = machine.operand(child(node, "left"), scope)
    place, symbol = place_of(target), _symbol(node)
    if symbol != "=":
        if isinstance(place.get(), Instance | Collection):
            result = _overloaded(machine, symbol, [place, right], scope, node)
            if isinstance(result, Unknown) and result is not VOID:
                machine.escape(place, result, node)
            return place
        right = _operate(machine, symbol[:-1], place, right, scope, node)
    if isinstance(target, Place):
        machine.store(place, value_of(right), node)
    else:
        machine.escape(target, _not_understood(machine, node), node)
    return place


def _update(machine: Machine, node: Node, scope: Scope) -> Operand:
    argument = child(node, "argument")
    place = place_of(machine.operand(argument, scope))
    before = place.get()
    after = apply_binary(_symbol(node)[0], before, Number(1, INT)) or _not_understood(machine, node)
    machine.store(place, after, node)
    return before if argument.start_byte == node.start_byte else place


def _pointer(machine: Machine, node: Node, scope: Scope) -> Operand:
    operand = machine.operand(child(node, "argument"), scope)
    if _symbol(node) == "&":
        place = place_of(operand)
        return place.get() if isinstance(place.get(), Overloads) else Pointer(place.box, place.index, place.type)
    value = value_of(operand)
    if isinstance(value, Collection):
        return Place(value.items, 0, value.type.element())
    if isinstance(value, Overloads):
        return value
    return value.place() if isinstance(value, Pointer) else _not_understood(machine, node, value)


def _subscript(machine: Machine, node: Node, scope: Scope) -> Operand:
    container = machine.operand(child(node, "argument"), scope)
    indices = evaluate_arguments(machine, child(node, "indices"), scope)
    if isinstance(value_of(container), Instance):
        return _overloaded(machine, "[]", [container, *indices], scope, node)
    return subscript(place_of(container), Call(machine, "[]", indices, node))


def _cast(machine: Machine, node: Node, scope: Scope) -> Operand:
    descriptor, operand = child(node, "type"), child(node, "value")
    specifier = child(descriptor, "type")
    if specifier.type in ("type_identifier", "qualified_identifier") and descriptor.named_child_count == 1:
        closing = child_of_type(node, ")")
        if closing and isinstance(resolve(machine, parts_of(specifier), scope), Value | Place):
            raise Misparsed(node.start_byte, closing.start_byte)
    if (descriptor.text or b"").rstrip().endswith(b"&") or descriptor.text == b"void":
        return machine.operand(operand, scope)
    return machine.convert(machine.evaluate(operand, scope), type_of_descriptor(machine, descriptor, scope), node)


def _typed_braces(machine: Machine, node: Node, scope: Scope) -> Operand:
    spelt = child(node, "type")
    resolver = type_of_descriptor if spelt.type == "type_descriptor" else resolve_type
    return machine.convert(machine.evaluate(child(node, "value"), scope), resolver(machine, spelt, scope), node)


def _new(machine: Machine, node: Node, scope: Scope) -> Operand:
    wanted, arguments = resolve_type(machine, child(node, "type"), scope), node.child_by_field_name("arguments")
    if node.child_by_field_name("declarator"):
        return _not_understood(machine, node)
    if arguments and arguments.type == "initializer_list":
        return Pointer([machine.convert(machine.evaluate(arguments, scope), wanted, node)], 0, wanted)
    operands = evaluate_arguments(machine, arguments, scope) if arguments else []
    return Pointer([construct(wanted, Call(machine, "new", operands, node))], 0, wanted)


def _sizeof(machine: Machine, node: Node, scope: Scope) -> Operand:
    operand = node.child_by_field_name("type") or child(node, "value")
    while operand.type == "parenthesized_expression" and operand.named_child_count == 1:
        operand = operand.named_children[0]
    subject: Value | Type
    if operand.type == "type_descriptor":
        subject = type_or_value(machine, operand, scope)
    elif operand.type.endswith("identifier") and isinstance(kind := resolve(machine, parts_of(operand), scope), Type):
        subject = kind
    else:
        subject = machine.evaluate(operand, scope)
    if isinstance(subject, Pack):
        return size(len(subject.items))
    count = _bytes_of(subject)
    return _not_understood(machine, node) if count is None else size(count)


def _bytes_of(subject: Value | Type) -> int | None:
    if isinstance(subject, Collection):
        each = _bytes_of(subject.items[0]) if subject.items and subject.type.kind is Container.ARRAY else None
        return each and each * len(subject.items)
    if isinstance(subject, Instance):
        # Padding is left out: this is only ever divided by itself, to count an array.
        return sum(_bytes_of(place.get()) or _POINTER_BYTES for place in subject.fields.values())
    kind = type_of_value(subject) if isinstance(subject, Value) else subject
    if isinstance(kind, NumberType):
        return max(1, kind.bits // 8)
    return 4 if isinstance(kind, EnumType) else _POINTER_BYTES if kind is STRING else None


def _lambda(machine: Machine, node: Node, scope: Scope) -> Operand:
    captured = Scope(scope)
    captures = child(node, "captures")
    by_reference = set()
    for capture in captures.named_children:
        is_reference = capture.prev_sibling is not None and capture.prev_sibling.type == "&"
        if capture.type == "lambda_capture_initializer":
            operand = machine.operand(child(capture, "right"), scope)
            keeps = (capture.text or b"").startswith(b"&")
            held = place_of(operand) if keeps else Place([copy(machine, value_of(operand), node)])
            captured.names[text_of(child(capture, "left"))] = held
        elif capture.type == "identifier" and is_reference:
            by_reference.add(text_of(capture))
        elif capture.type == "identifier":
            _capture_copy(machine, text_of(capture), captured, node)
    default = child_of_type(captures, "lambda_default_capture")
    if default and default.text == b"=":
        used = {name.decode() for name in IDENTIFIER.findall(child(node, "body").text or b"")}
        for name in sorted(used - by_reference - captured.names.keys()):
            _capture_copy(machine, name, captured, node)
    function = Function(node, node.child_by_field_name("declarator"), captured)
    function.template_parameters = node.child_by_field_name("template_parameters")
    return Overloads("lambda", [function])


def _capture_copy(machine: Machine, name: str, captured: Scope, node: Node) -> None:
    # Only local variables are captured, and only they are entered as plain places.
    block = captured.parent
    while block is not None and name not in block.names:
        block = block.parent
    if block is not None and isinstance(place := block.names[name], Place):
        captured.names[name] = Place([copy(machine, place.get(), node)], 0, place.type, place.constant)


EXPRESSIONS: dict[str, Handler] = {
    "call_expression": evaluate_call,
    "field_expression": evaluate_member,
    "initializer_list": evaluate_braces,
    "identifier": _name,
    "qualified_identifier": _name,
    "template_function": _name,
    "this": _this,
    "true": lambda machine, node, scope: TRUE,
    "false": lambda machine, node, scope: FALSE,
    "null": lambda machine, node, scope: NULL,
    "number_literal": _number,
    "char_literal": _character,
    "string_literal": _string,
    "raw_string_literal": _string,
    "concatenated_string": _string,
    "user_defined_literal": _suffixed_literal,
    "parenthesized_expression": _last_of_sequence,
    "comma_expression": _last_of_sequence,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "fold_expression": _fold,
    "conditional_expression": _conditional,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "pointer_expression": _pointer,
    "subscript_expression": _subscript,
    "cast_expression": _cast,
    "compound_literal_expression": _typed_braces,
    "new_expression": _new,
    "delete_expression": lambda machine, node, scope: VOID,
    "sizeof_expression": _sizeof,
    "lambda_expression": _lambda,
}
