"""What of an operator's tiling is at the cursor."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base import markdown
from ascend_analyzers.base.commands import Choices, CommandError, Invocation, Outcome
from ascend_analyzers.base.features import Hover
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.index.summary import Class
from ascend_analyzers.cpp.preprocess.headers import read_header
from ascend_analyzers.operators.definition.finding import is_definition
from ascend_analyzers.operators.definition.subject import subjects_in
from ascend_analyzers.operators.gates.overview import gate_table
from ascend_analyzers.operators.ide.tiling_fields import Member
from ascend_analyzers.operators.ide.tiling_text import Display
from ascend_analyzers.operators.repository.includes import CANN
from ascend_analyzers.operators.repository.layout import operator_root
from ascend_analyzers.operators.rules.owners import is_repository_file, owners_of
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.tiling import Tiling

_KEY_WORDS = {"TILING_KEY_IS", "TILING_KEY_VAR", "SetTilingKey", "GET_TPL_TILING_KEY", "ASCENDC_TPL_ARGS_DECL"}
_MOST_MEANINGS = 3
_LONGEST_DIM = 4


class Target(NamedTuple):
    word: Name
    display: Display
    members: list[Member]
    structs: list[Class]


def hover(project: Project, path: str, offset: int) -> Hover | None:
    word = _word_at(project, path, offset)
    if word is None:
        return None
    for tiling in _defined_in(project, path):
        assert tiling.whole
        operator = tiling.whole.operator
        names = [name.span for name in (operator.name, operator.class_name) if name]
        names += [site.name_span for method, site in operator.callbacks.items() if method == "SetTiling"]
        if span := next((span for span in names if span.touches(path, offset)), None):
            header, *rows = [list(map(markdown.escape, row)) for row in gate_table(tiling.whole)] or [[]]
            gates = [f"**Gates**\n\n{markdown.table(header, rows)}"] if rows else []
            return _hover(span, "\n\n".join(filter(None, [*gates, Display(tiling).overview()])))
    if word.text in _KEY_WORDS:
        return _hover(word.span, next((Display(tiling).key() for tiling in _using(project, path)), ""))
    target = _target(project, path, offset)
    if target is None:
        return None
    parts = [*map(target.display.field, target.members[:_MOST_MEANINGS]), *map(target.display.struct, target.structs)]
    if len(target.members) > 1:
        parts.insert(0, tr("This may be a field of any of {} structs.", len(target.members)))
    return _hover(word.span, "\n\n".join(parts))


def definition(project: Project, path: str, offset: int) -> list[Span]:
    for tiling in _defined_in(project, path):
        site = tiling.whole.operator.callbacks.get("SetTiling") if tiling.whole else None
        if site and site.argument.touches(path, offset):
            # A function whose definition was not found has the registration for its place.
            places = (function.name.span for function in tiling.functions if function.registration == site.argument)
            return [place for place in places if place != site.argument]
    target = _target(project, path, offset)
    if target is None:
        return []
    return [*(member.field.name.span for member in target.members), *(struct.name.span for struct in target.structs)]


def references(project: Project, path: str, offset: int) -> list[Span]:
    target = _target(project, path, offset)
    if target is None:
        return []
    return sorted({access.span for member in target.members for access in target.display.accesses.of(member)})


def show_tiling(project: Project, invocation: Invocation) -> Outcome | Choices:
    found = {tiling.whole.type: tiling for tiling in _around(project, invocation.path) if tiling.whole}
    if not found:
        raise CommandError(tr("{} is not an operator definition, nor part of one", os.path.basename(invocation.path)))
    name = invocation.text("operator")
    if name is None and len(found) > 1:
        return Choices("operator", tr("Show the tiling of"), sorted(found))
    name = next(iter(found)) if name is None else name
    if name not in found:
        raise CommandError(tr("`{}` is not defined here; the operators are {}", name, ", ".join(sorted(found))))
    markdown = Display(found[name], complete=True).overview()
    return Outcome(markdown=markdown) if markdown else Outcome(message=tr("no tiling code was found for {}", name))


def _hover(span: Span, markdown: str) -> Hover | None:
    return Hover(span, markdown) if markdown else None


def _word_at(project: Project, path: str, offset: int) -> Name | None:
    words = re.compile(rb"\w+").finditer(read_header(project, CANN, path).text, max(0, offset - 200), offset + 200)
    return next((Name(w[0].decode(), Span(path, *w.span())) for w in words if w.start() <= offset <= w.end()), None)


def _target(project: Project, path: str, offset: int) -> Target | None:
    word = _word_at(project, path, offset)
    # Most of a definition is calls, and nothing else there is worth reading the operator's code for.
    is_call = word and read_header(project, CANN, path).text[word.span.end :].lstrip().startswith(b"(")
    # A field may be named after a dim, as `N` or `HW`.
    if (
        word is None
        or (word.text.isupper() and len(word.text) > _LONGEST_DIM)
        or (is_call and not word.text.startswith(("set_", "get_")))
    ):
        return None
    for tiling in _using(project, path):
        display, structs = Display(tiling), list[Class]()
        members = [Member(struct, field) for struct in tiling.structs for field in struct.fields if field.name == word]
        for scope, body in tiling.program.code_with([word.text], [path]):
            for node in (n for n in body.all("member") if n.text == word.text and scope.word_span(n) == word.span):
                members += display.accesses.meant_by(scope, body, node)[0]
        if not members and word.text[0].isupper():
            structs = [struct for struct in tiling.structs_named(word.text, path) if struct in tiling.structs]
        if members or structs:
            return Target(word, display, list(dict.fromkeys(members)), structs)
    return None


def _defined_in(project: Project, path: str) -> Iterator[Tiling]:
    for subject in subjects_in(project, path) if is_definition(project, path) else ():
        if not subject.operator.cpu_only:
            whole = WholeOperator(project, subject)
            yield Tiling(project, whole.layout.path(), whole)


def _around(project: Project, path: str) -> Iterator[Tiling]:
    if is_definition(project, path):
        yield from _defined_in(project, path)
    elif not is_repository_file(path):
        owners = owners_of(project, path)
        yield from (tiling for owner in owners for tiling in _defined_in(project, owner))
        if not owners and (root := operator_root(project, os.path.dirname(path))):
            yield Tiling(project, root, None)


def _using(project: Project, path: str) -> Iterator[Tiling]:
    return (tiling for tiling in _around(project, path) if path in tiling.program.headers)
