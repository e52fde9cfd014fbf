"""The tiling key: the dimensions that `ASCENDC_TPL_ARGS_DECL` gives it, and the values that the kernel tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ascend_analyzers.core.project import Project
from ascend_analyzers.core.source import Span
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.host.constants import IndexReader
from ascend_analyzers.operator.host.files import HostFile
from ascend_analyzers.tiling.code import Call, Code

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(?:if|el|endif)[^\n]*", re.M)
_BIT_WIDTH = re.compile(r"ASCENDC_TPL_(\d+)_BW")
_COMPARED = re.compile(rb"TILING_KEY_VAR\s*==\s*(\w+)")
_DIMENSION = r"ASCENDC_TPL_\w+_DECL"


class Value(NamedTuple):
    written: Name
    number: int | None
    # The end of a range that starts here; it is part of the range.
    last: Value | None = None


class Dimension(NamedTuple):
    name: Name
    # `uint`, `bool`, `dtype` and so on. Empty for a macro that stands for any number of dimensions.
    kind: str
    bits: int | None = None
    values: tuple[Value, ...] = ()


class TemplateKey(NamedTuple):
    declaration: Span
    dimensions: tuple[Dimension, ...]


Evaluate = Callable[[Name], Value]


def template_keys(project: Project, code: Code) -> Iterator[TemplateKey]:
    if not code.has("ASCENDC_TPL_ARGS_DECL"):
        return
    code = Code(code.path, _DIRECTIVE.sub(lambda directive: b" " * len(directive[0]), code.text))
    evaluate = _evaluator(project, code)
    for declaration in code.calls("ASCENDC_TPL_ARGS_DECL"):
        dimensions = []
        for argument in declaration.arguments[1:]:
            # The branches of a conditional follow each other without a comma.
            declared = [_dimension(call, evaluate) for call in code.calls(_DIMENSION, argument.span)]
            if declared:
                dimensions += declared
            elif argument.text:
                dimensions.append(Dimension(argument, ""))
        yield TemplateKey(declaration.name.span, tuple(dimensions))


def tested_keys(project: Project, code: Code) -> Iterator[Value]:
    if not code.has("TILING_KEY_"):
        return
    evaluate = _evaluator(project, code)
    tested = [call.arguments[0] for call in code.calls("TILING_KEY_IS")]
    for key in (*tested, *(code.name(*match.span(1)) for match in _COMPARED.finditer(code.text))):
        macro = code.macro_at(key.span.start)
        if macro and key.text in macro.parameters:
            position = macro.parameters.index(key.text)
            uses = (call.arguments for call in code.calls(macro.name))
            yield from (evaluate(given[position]) for given in uses if position < len(given))
        else:
            yield evaluate(key)


def _evaluator(project: Project, code: Code) -> Evaluate:
    reader = IndexReader(project, HostFile(code.path, code.text))

    def evaluate(written: Name) -> Value:
        index = reader.read(written.span) if written.text else None
        return Value(written, index.value if index else None)

    return evaluate


def _dimension(call: Call, evaluate: Evaluate) -> Dimension:
    kind = call.name.text.removeprefix("ASCENDC_TPL_").removesuffix("_DECL").lower()
    name, *rest = call.arguments
    if kind != "uint" or len(rest) < 2:
        return Dimension(name, kind, None, tuple(map(evaluate, rest)))
    width = _BIT_WIDTH.fullmatch(rest[0].text)
    values = [evaluate(value) for value in rest[2:]]
    has_ranges = rest[1].text in ("ASCENDC_TPL_UI_RANGE", "ASCENDC_TPL_UI_MIX")
    bits = int(width[1]) if width else evaluate(rest[0]).number
    return Dimension(name, kind, bits, tuple(_with_ranges(values) if has_ranges else values))


def _with_ranges(values: Sequence[Value]) -> list[Value]:
    """A count, that many pairs of first and last, then single values. Without the count they cannot be told apart."""
    count = values[0].number if values else None
    if count is None or not 0 <= 2 * count < len(values):
        return []
    ranges = [values[index]._replace(last=values[index + 1]) for index in range(1, 2 * count, 2)]
    return [*ranges, *values[2 * count + 1 :]]
