"""Rules that compare a TTK kernel CSV with the definition."""

from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Fix, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted, did_you_mean, nearest
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.cases import matching
from ascend_analyzers.operators.cases.literals import NoValue
from ascend_analyzers.operators.cases.rules.sets import TTK_RULES
from ascend_analyzers.operators.cases.sheet import Row
from ascend_analyzers.operators.cases.ttk import TtkCases, is_nested
from ascend_analyzers.operators.cases.vocabulary import TTK_NAMES
from ascend_analyzers.operators.definition.model import Direction


@TTK_RULES.rule("ttk-tensor-count", Severity.ERROR)
def ttk_tensor_count(cases: TtkCases) -> Iterator[Report]:
    """A TTK kernel case has more or fewer inputs or outputs than the definition, so TTK rejects it.

    There is one entry for each, in the definition's order; write `None` for an optional one that is left out.
    """
    for sides, rows in cases.groups.items():
        for side in sides:
            declared, column = cases.declared.get(side.direction), side.column("shapes")
            if declared and side.shapes is not None and len(side.shapes) != len(declared):
                message = tr(
                    "`{}` has {}, but the definition has {}",
                    column,
                    counted(len(side.shapes), "entry", "entries"),
                    counted(len(declared), side.direction.value),
                )
                yield from (Report(cases.sheet.span(row, column), message, mistake=message) for row in rows)


@TTK_RULES.rule("ttk-tensor-kind", Severity.ERROR)
def ttk_tensor_kind(cases: TtkCases) -> Iterator[Report]:
    """A TTK kernel case has `None` for a required tensor, or nesting that contradicts `DYNAMIC`.

    The entry of a dynamic tensor is a tuple of shapes, even for one tensor: `((2, 3),)`. No other entry is nested.
    """
    kinds = {d: [(t, cases.param_types(t)) for t in tensors if t.certain] for d, tensors in cases.declared.items()}
    for sides, rows in cases.groups.items():
        for side in sides:
            declared = kinds.get(side.direction, [])
            if len(declared) != len(side.shapes or ()) or len(declared) != len(cases.declared.get(side.direction, ())):
                continue
            for (tensor, types), shape in zip(declared, side.shapes or (), strict=True):
                is_plain = isinstance(shape, tuple) and shape and not is_nested(shape) and NoValue.UNKNOWN not in shape
                if shape is None and types == {"REQUIRED"}:
                    fault = tr("is required, but its shape is `None`")
                elif is_nested(shape) and "DYNAMIC" not in types:
                    fault = tr("is not dynamic, but is given a list of shapes")
                elif is_plain and types == {"DYNAMIC"}:
                    fault = tr("is dynamic, so its entry must be a tuple of shapes")
                else:
                    continue
                column, message = side.column("shapes"), f"{tensor.label} {fault}"
                yield from (Report(cases.sheet.span(row, column), message, mistake=message) for row in rows)


@TTK_RULES.rule("ttk-not-in-definition", Severity.WARNING)
def ttk_not_in_definition(cases: TtkCases) -> Iterator[Report]:
    """A TTK kernel case gives a tensor a dtype that the definition does not list for it on that SoC."""
    for claims, rows in cases.rows_by_claims.items():
        for claim in matching.unsupported(cases.indexes, claims):
            allowed = matching.allowed(cases.indexes, claim.tensor, claim.aspect)
            message = matching.unsupported_message(claim, [TTK_NAMES.get(name, name.lower()) for name in allowed])
            yield from (Report(cases.sheet.span(row, claim.column), message, mistake=message) for row in rows)


@TTK_RULES.rule("ttk-combination", Severity.WARNING)
def ttk_combination(cases: TtkCases) -> Iterator[Report]:
    """The dtypes of a TTK kernel case are each allowed, but no row of the definition has them together."""
    for claims, rows in cases.rows_by_claims.items():
        if found := matching.conflict(cases.indexes, claims):
            message = matching.conflict_message(found)
            yield from (Report(cases.sheet.span(row, found[-1].column), message, mistake=message) for row in rows)


@TTK_RULES.rule("ttk-unknown-attribute", Severity.HINT)
def ttk_unknown_attribute(cases: TtkCases) -> Iterator[Report]:
    """A key in `attributes` names neither an attribute nor an input, so its value has no effect.

    It is reported once per key and file. `impl_mode` and keys that start with `#` or `@` are TTK's own.
    """
    if cases.subject is None or not cases.declared:
        return
    known = [attribute.name.text for attribute in cases.subject.operator.attributes]
    known += [tensor.name.text for tensor in cases.declared[Direction.INPUT]]
    unknown: dict[str, list[tuple[Row, dict[object, object]]]] = {}
    for row, given in cases.attributes:
        for key in given:
            if isinstance(key, str) and key not in known and key != "impl_mode" and not key.startswith(("#", "@")):
                unknown.setdefault(key, []).append((row, given))
    for key, uses in unknown.items():
        free = [name for name in known if not any(name in given for _, given in uses)]
        # A flag such as `is_weight` is no value of the input.
        if all(isinstance(given[key], bool) for _, given in uses):
            free = [name for name in free if name in known[: len(cases.subject.operator.attributes)]]
        similar = nearest(key, free) or [name for name in free if len(key) > 2 and name.startswith(key)]
        spans = [cases.sheet.word_span(row, "attributes", key) for row, _ in (uses if similar else uses[:1])]
        fixes = [Fix(tr("Use `{}` in every row", name), tuple(Edit(s, name) for s in spans if s)) for name in similar]
        message = tr(
            "`{}` in {} is not an attribute or an input{}", key, counted(len(uses), "row"), did_you_mean(similar)
        )
        yield Report(spans[0] or cases.sheet.span(uses[0][0], "attributes"), message, fixes=fixes)


@TTK_RULES.rule("ttk-missing-attribute", Severity.WARNING)
def ttk_missing_attribute(cases: TtkCases) -> Iterator[Report]:
    """A TTK kernel case does not give a required attribute."""
    for attribute in cases.subject.operator.attributes if cases.subject and cases.declared else ():
        for row, given in cases.attributes if attribute.required and attribute.certain else ():
            if attribute.name.text not in given:
                message = tr("the required {} is missing", attribute.label)
                yield Report(cases.sheet.span(row, "attributes"), message, mistake=message)
