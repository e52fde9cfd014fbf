"""What host code registers for an operator type."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base.findings import Finding
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Summary
from ascend_analyzers.cpp.lexer import macro_arguments
from ascend_analyzers.operators.code.programs import program_of
from ascend_analyzers.operators.companions.faults import syntax_error

# Apart, since a pattern that starts with a word is found ten times as fast.
_REGISTERS = re.compile(rb"IMPL_OP(?<!\wIMPL_OP)\w*"), re.compile(rb"REGISTER_(?<!\wREGISTER_)\w*TILING_TEMPLATE\w*")


class Registration(NamedTuple):
    scope: Scope
    macro: str
    operator_type: Name
    # By link, such as `Tiling` or `InferShape`, what it is given. A tiling class is under `Template`.
    links: dict[str, Node]

    @property
    def functions(self) -> dict[str, str]:
        names = {link: node.parts[0] if node.kind == "unary" else node.bare for link, node in self.links.items()}
        return {link: name.text for link, name in names.items() if name.kind == "name"}

    @property
    def data_dependencies(self) -> list[Node]:
        return [
            index for link, node in self.links.items() if link.endswith("InputsDataDependency") for index in node.parts
        ]


class Registrations(NamedTuple):
    found: list[Registration]
    # False if a file may register something that we cannot see, through a macro or in code that does not parse.
    is_complete: bool
    faults: list[Finding]


@cached(keep=3)
def registrations_in(project: Project, paths: tuple[str, ...]) -> Registrations:
    program = program_of(project, paths)
    texts = (header.text for header in program.headers.values())
    words = {word.decode() for text in texts for pattern in _REGISTERS for word in pattern.findall(text)}
    found = [
        registration
        for scope, body in program.code_with(words, paths)
        for call in body.calls(*words)
        for registration in _registration(scope, call, body.around(call))
    ]
    seen = {registration.scope.file.path for registration in found}
    files = program.files_with(*words, among=paths)
    faults = [fault for file in files if not file.is_sound and (fault := _unclosed(file))]
    return Registrations(found, not faults and all(file.path in seen for file in files), faults)


def _unclosed(file: Summary) -> Finding | None:
    text = bytes(file.header.conditionals.selection().text)
    calls = re.finditer(rb"(?m)^[ \t]*IMPL_OP\w*\s*\(", text)
    end = next((call.end() for call in calls if not macro_arguments(text, call.end(), len(text))), None)
    return syntax_error(Span(file.path, end - 1, end), tr("`(` is never closed")) if end else None


def _registration(scope: Scope, call: Node, around: Iterator[Node]) -> Iterator[Registration]:
    for named, *rest in [call.arguments] if call.arguments else ():
        span, quote = scope.span(named), named.kind == "string" and scope.is_written(named)
        links = {link.text: link.arguments[0] for link in around if link.kind == "call" and link.arguments}
        if rest:
            links["Tiling" if call.text.startswith("IMPL_OP") else "Template"] = rest[0]
        yield Registration(
            scope, call.text, Name(named.text, span._replace(start=span.start + quote, end=span.end - quote)), links
        )


def function_name(argument: str) -> str:
    """The name in `&ns::Function<T>`."""
    return next(iter(re.findall(r"\w+", argument.partition("<")[0])[-1:]), "")
