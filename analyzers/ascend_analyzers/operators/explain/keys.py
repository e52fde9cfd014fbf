"""A tiling key: its fields, what compiles it, and where the host makes it."""

from __future__ import annotations

from ascend_analyzers.base.findings import Related
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.hardware.socs import same_soc
from ascend_analyzers.operators.code.architecture import KernelBuild, built_for
from ascend_analyzers.operators.code.keys import TemplateKey, selectors, template_keys, tested_keys
from ascend_analyzers.operators.explain.answer import Answer, KeyField
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.tiling import Tiling

_MOST_LISTED = 12


def explain_key(whole: WholeOperator, key: int, soc: str | None) -> list[Answer]:
    """SoCs that fare alike share an answer."""
    tiling = Tiling(whole.project, whole.layout.path(), whole)
    if soc and not any(same_soc(soc, own) for own in whole.tables):
        return [
            Answer(
                whole.type,
                soc,
                "unknown",
                tr("the definition does not declare `{}`, so its kernel is not here", soc),
                whole.name_span,
            )
        ]
    answers = list[Answer]()
    for target in (t for t in whole.kernels if t.file and (soc is None or same_soc(soc, t.soc))):
        facts = whole.subject.socs.get(target.soc)
        found = _in_kernel(tiling, whole, key, [target.path], facts.npu_arch if facts else None)
        alike = next((n for n, other in enumerate(answers) if other._replace(soc=None) == found), len(answers))
        socs = [*(other.soc or "" for other in answers[alike : alike + 1]), target.soc]
        answers[alike : alike + 1] = [found._replace(soc=", ".join(socs))]
    return answers or [_in_kernel(tiling, whole, key, tiling.built_kernel, None)._replace(soc=soc)]


def _in_kernel(tiling: Tiling, whole: WholeOperator, key: int, tops: list[str], architecture: int | None) -> Answer:
    answer = Answer(
        whole.type, None, "unknown", tr("no `TILING_KEY_IS` or template key was found for {}", key), whole.name_span
    )
    build = KernelBuild(tiling.program, tops, architecture)
    declared = [template for template in template_keys(tiling.program, build.paths) if build.has(template.declaration)]
    host = built_for(tiling.own_host, whole.layout.path(), [architecture]) if architecture else tiling.own_host
    makers = [(scope, node) for scope, node in tiling.key_setters if not declared or node.is_call("GET_TPL_TILING_KEY")]
    made = [
        Related(
            scope.span(node),
            tr("the host makes it here") if declared or value == key else tr("the host may make it here"),
        )
        for scope, node in makers
        if (value := scope.constant(scope.value(node))) in (None, key) and scope.file.path in host
    ]
    if declared:
        answers = [_of_template(tiling, answer, template, key, build) for template in declared]
        answer = max(answers, key=lambda found: (found.verdict == "compiled", bool(found.fields)))
    elif tested := [value for value in tested_keys(tiling.program, build.paths) if build.has(value.written.span)]:
        numbers = sorted({value.number for value in tested if value.number is not None})
        if branch := next((value for value in tested if value.number == key), None):
            answer = answer._replace(
                verdict="compiled", message=tr("a branch handles key {}", key), span=branch.written.span
            )
        else:
            nearest = ", ".join(map(str, sorted(sorted(numbers, key=lambda number: abs(number - key))[:_MOST_LISTED])))
            is_sure = all(value.number is not None for value in tested) and len(tested) >= build.count("TILING_KEY_IS")
            message = (
                tr("no branch handles {}; there are {}", key, nearest)
                if is_sure
                else tr("some branches have keys that cannot be read; the others are {}", nearest)
            )
            answer = answer._replace(
                verdict="not-compiled" if is_sure else "unknown", message=message, span=tested[0].written.span
            )
    return answer._replace(places=made[:_MOST_LISTED])


def _of_template(tiling: Tiling, answer: Answer, template: TemplateKey, key: int, build: KernelBuild) -> Answer:
    answer, values = answer._replace(span=template.declaration), template.unpacked(key)
    if values is None:
        if all(field.width and (field.kind != "uint" or field.numbers) for field in template.dimensions):
            return answer._replace(
                verdict="not-compiled", message=tr("{} has bits or values that the key does not declare", key)
            )
        return answer._replace(message=tr("some of the key's fields cannot be read"))
    fields, first = [], 0
    for dimension, value in zip(template.dimensions, values, strict=True):
        written = next(
            (v.written.text for v in dimension.values if v.number == value and not v.written.text.isdigit()), ""
        )
        fields.append(KeyField(dimension.name.text, value, written, first, dimension.width or 0))
        first += dimension.width or 0
    answer, wanted = answer._replace(fields=fields), {field.name: field.value for field in fields}
    compiled = [selector for selector in selectors(tiling.program, build.paths) if build.has(selector.span)]
    nearest = min(
        compiled,
        key=lambda s: (len(s.differences(wanted)), any(s.choices.get(name) is None for name in wanted)),
        default=None,
    )
    if nearest and (wrong := nearest.differences(wanted)):
        return answer._replace(
            verdict="not-compiled",
            message=tr("key {} is in no selector; the nearest differs in {}", key, quoted(wrong)),
            span=nearest.span,
        )
    if nearest is None or any(nearest.choices.get(name) is None for name in wanted):
        return answer._replace(message=tr("the selectors for key {} cannot all be read", key))
    return answer._replace(
        verdict="compiled", message=tr("key {} is compiled by this `ASCENDC_TPL_ARGS_SEL`", key), span=nearest.span
    )
