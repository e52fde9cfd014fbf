"""Running a unit's registrations: `OP_ADD` constructs an operator, `REGISTER_OP_AICORE_CONFIG` a config."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.rules import SYNTAX_ERROR, Report
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.evaluate.evaluator import Evaluator, Problem
from ascend_analyzers.cpp.evaluate.machine import Call, Thrown
from ascend_analyzers.cpp.evaluate.objects import construct_in_place
from ascend_analyzers.cpp.evaluate.scopes import ClassType, Entity, Instance
from ascend_analyzers.cpp.evaluate.values import VOID, Builtin, NativeType, Operand, Text, Unknown, value_of
from ascend_analyzers.cpp.preprocess.strays import stray_finding
from ascend_analyzers.cpp.preprocess.unit import Unit
from ascend_analyzers.cpp.syntax.recovery import Parsed
from ascend_analyzers.operators.definition.dsl.base import Record
from ascend_analyzers.operators.definition.dsl.configs import config_of
from ascend_analyzers.operators.definition.dsl.library import build_library
from ascend_analyzers.operators.definition.dsl.operators import OperatorBuilder
from ascend_analyzers.operators.definition.model import Config, Definitions, Gap, Operator

ADD_OPERATOR = "__ascend_op_add"
ADD_CONFIG = "__ascend_add_config"
MACROS = {
    "OP_ADD(type, ...)": f"{ADD_OPERATOR}<type>(#type);",
    "REGISTER_OP_AICORE_CONFIG(type, soc, ...)": f"{ADD_CONFIG}(#soc, #type, __VA_ARGS__);",
}
# The macros' own names are left in the text when their calls are half-typed.
TOP_LEVEL_NAMES = frozenset({ADD_OPERATOR.encode(), ADD_CONFIG.encode(), b"OP_ADD"})
_ADDS_SOC = re.compile(rb'AddConfig\s*\(\s*(?:"(\w+)")?|REGISTER_OP_AICORE_CONFIG\s*\(\s*\w+\s*,\s*(\w+)')


class Registrar:
    def __init__(self, project: Project, unit: Unit, parsed: Parsed, *, headers_missing: bool) -> None:
        self._unit = unit
        self._record = Record(unit.path)
        self._operators: list[Operator] = []
        self._configs: list[tuple[str, Config]] = []
        intrinsics: dict[str, Entity] = {
            ADD_OPERATOR: Builtin(self._add_operator),
            ADD_CONFIG: Builtin(self._add_config),
        }
        library = build_library(self._record, project.settings, intrinsics, headers_missing=headers_missing)
        self._machine = Evaluator(unit, parsed, library, project.settings.limits)

    def run(self) -> Definitions:
        machine = self._machine
        machine.declare_all()
        # A static initializer may make an operator only to ask it something.
        self._record.forget_uses([machine.span(node) for node, _ in machine.declarer.classes])
        for statement, scope in machine.declarer.statements:
            if (statement.text or b"").startswith((ADD_OPERATOR.encode(), ADD_CONFIG.encode())):
                machine.execute(statement, scope)
        if not self._operators:
            self._add_unregistered_classes()
        problems = machine.problems
        if not self._operators or not all(operator.class_name for operator in self._operators):
            problems += machine.problems_mentioning(b"OpDef")
        if self._operators or self._configs or problems:
            problems += [*machine.problems_mentioning(b"OP_ADD"), *machine.file_problems()]
        return self._definitions(list(dict.fromkeys(problems)))

    def _definitions(self, problems: list[Problem]) -> Definitions:
        errors = [SYNTAX_ERROR.finding(Report(p.span, p.message)) for p in problems if p.certain]
        doubts = tuple(Gap(problem.span, problem.message) for problem in problems if not problem.certain)
        operators = self._operators
        if errors:
            # What is unknown, ignored or unused after a syntax error may be its consequence.
            operators = [replace(op, complete=False, gaps=(), ignored_calls=(), unused_configs=()) for op in operators]
        elif doubts:
            operators = [replace(op, complete=False, gaps=doubts + op.gaps) for op in operators]
        errors += map(stray_finding, self._unit.strays if operators or self._configs else ())
        shared = frozenset(self._record.shared)
        misspelt = tuple(
            name for name in self._record.unknown_enumerators if not any(e.span.contains(name.span) for e in errors)
        )
        misplaced = {} if errors else self._record.misplaced_methods
        found = tuple(map(self._with_possible_socs, operators))
        return Definitions(self._unit.path, found, tuple(self._configs), tuple(errors), misspelt, misplaced, shared)

    def _with_possible_socs(self, operator: Operator) -> Operator:
        others = [other.class_span for other in self._operators if other.name != operator.name and other.class_span]
        possible: dict[str | None, Gap] = {}
        for macro, span, text in self._unit.skipped:
            for call in () if any(other.contains(span) for other in others) else _ADDS_SOC.finditer(text):
                soc = (call[1] or call[2] or b"").decode() or None
                place = Span(span.path, span.start + call.start(), span.start + call.end())
                if soc not in operator.configs:
                    possible[soc] = Gap(
                        place, tr("a SoC is added if the build defines `{}`; give it in `defines`", macro)
                    )
        return replace(operator, possible_socs=possible) if possible else operator

    def _add_operator(self, call: Call) -> Operand:
        self._record.start_operator()
        kind = call.template_arguments[0] if call.template_arguments else None
        name = self._record.string(call)
        if name and name.text:
            self._operators.append(self._construct(name, kind, call))
        return VOID

    def _add_unregistered_classes(self) -> None:
        """A class that is still being written, or a base class in a header, deserves hovers all the same."""
        machine = self._machine
        for node, entry in machine.declarer.classes:
            kind = entry.force() if machine.span(node).path == self._unit.path else None
            if isinstance(kind, ClassType) and any(_is_op_def(base) for base in kind.ancestors):
                self._record.start_operator()
                name = self._class_name(kind)
                operator = self._construct(name, kind, Call(machine, kind.name, [Text(kind.name)], node))
                gap = Gap(name.span, tr("`{}` is not passed to `OP_ADD` in this file", kind.name))
                self._operators.append(replace(operator, registered=False, complete=False, gaps=(gap,)))

    def _class_name(self, kind: ClassType) -> Name:
        node: Node = kind.node.child_by_field_name("name") or kind.node
        return Name(kind.name, self._machine.span(node))

    def _construct(self, name: Name, kind: Entity | None, call: Call) -> Operator:
        machine, record = self._machine, self._record
        if not isinstance(kind, ClassType):
            gap = Gap(name.span, tr("the class `{}` is not declared in any file that was found", name.text))
            return Operator(name, self._unit.path, complete=False, gaps=(gap,))
        instance, depth, interrupted = Instance(kind), machine.depth, None
        try:
            construct_in_place(kind, instance, call)
        except Thrown as thrown:
            machine.depth, interrupted = depth, Unknown(tr("the constructor throws here"), thrown.span)
        builder = instance.native
        if not isinstance(builder, OperatorBuilder):
            builder = OperatorBuilder(record)
            interrupted = interrupted or Unknown(tr("`{}` does not derive from `OpDef`", kind.name), name.span)
        if cause := interrupted or (None if builder.certain else instance.unseen_base):
            builder.escape(cause)
        return Operator(
            name,
            self._unit.path,
            self._class_name(kind),
            machine.span(kind.node),
            inputs=builder.inputs.hand_on(),
            outputs=builder.outputs.hand_on(),
            attributes=builder.attributes.hand_on(),
            additions=tuple(builder.additions),
            cpu_options=builder.cpu_options,
            hccl_groups=tuple(builder.hccl_groups),
            callbacks=builder.callbacks,
            ignored_calls=tuple(record.ignored_calls),
            redeclarations=tuple(filter(None, (repeat.redeclaration() for repeat in record.repeats))),
            unused_configs=tuple(filter(None, (config.unused() for config in record.config_variables))),
            gaps=tuple(dict.fromkeys(record.gaps)),
            complete=builder.certain,
            anchors=record.anchors,
        )

    def _add_config(self, call: Call) -> Operand:
        record, depth = self._record, self._machine.depth
        record.start_operator()
        soc, operator_type = record.string(call, 0), record.string(call, 1)
        try:
            config = value_of(self._machine.invoke(call.values[-1], call.with_operands()))
        except Thrown as thrown:
            self._machine.depth, config = depth, Unknown(tr("the function throws here"), thrown.span)
        builder = config_of(record, config, call)
        if soc and operator_type:
            site = record.site(call)._replace(method="REGISTER_OP_AICORE_CONFIG")
            added = builder.added(soc, site)
            added = replace(added, gaps=tuple(record.gaps), ignored_calls=tuple(record.ignored_calls))
            self._configs.append((operator_type.text, added))
        return VOID


def _is_op_def(base: object) -> bool:
    return isinstance(base, NativeType) and base.instances is OperatorBuilder
