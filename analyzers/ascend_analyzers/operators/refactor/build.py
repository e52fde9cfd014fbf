"""Naming a new SoC wherever the build files name the one that it is modelled on."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.operators.refactor.draft import Draft, place_of
from ascend_analyzers.operators.rules.cmake import append_words
from ascend_analyzers.operators.whole.edits import insert_after, insert_before, separator_before
from ascend_analyzers.operators.whole.operator import WholeOperator


def update_build(draft: Draft, soc: str, model: str) -> None:
    whole = draft.before
    for fault in whole.build.faults:
        raise CommandError(tr("mend {} first: {}", place_of(whole, fault.span), fault.message))
    draft.apply([*_module_edits(whole, soc, model), *_kernel_edits(whole, soc, model)])
    draft.apply(
        [*_option_edits(whole, soc, model), *_preset_edits(whole, soc, model), *_script_edits(whole, soc, model)]
    )
    for path in dict.fromkeys(command.name.span.path for command in whole.build.commands):
        source = whole.editor.source(path)
        ours, theirs = (rb"(?im)^[ \t]*(?:else)?if\s*\([^)]*\b%s\b" % re.escape(name.encode()) for name in (soc, model))
        for condition in () if re.search(ours, source.data) else re.finditer(theirs, source.data):
            where = place_of(whole, source.line_span(source.line_of(condition.end())))
            draft.notes.append(tr("The condition at {} names `{}`, and is left to you.", where, model))


def _module_edits(whole: WholeOperator, soc: str, model: str) -> Iterator[Edit]:
    for call in whole.build.modules:
        keyword = call.command.keyword("COMPUTE_UNIT")
        if keyword is None:
            continue
        units, folders = call.values("COMPUTE_UNIT"), call.values("TILING_DIR")
        if units is None or folders is None:
            raise _computed(whole, keyword, tr("`COMPUTE_UNIT` or `TILING_DIR`"))
        names = [unit.text for unit in units]
        if model not in names or soc in names:
            continue
        if folders and len(folders) != len(units):
            where = place_of(whole, keyword.span)
            raise CommandError(tr("mend {} first: `COMPUTE_UNIT` and `TILING_DIR` differ in length", where))
        yield _append(whole, units, soc)
        if folders:
            yield _append(whole, folders, folders[names.index(model)].text)


def _kernel_edits(whole: WholeOperator, soc: str, model: str) -> Iterator[Edit]:
    commands = [command for command in whole.build.commands if command.name.text == "add_kernel_sources"]
    if any(name.text == soc for call in whole.build.kernels for name in call.socs or ()):
        return
    for command, call in zip(commands, whole.build.kernels, strict=True):
        if call.socs is None and (keyword := command.keyword("COMPUTE_UNITS")):
            raise _computed(whole, keyword, "`COMPUTE_UNITS`")
        if call.socs and call.may_cover(model):
            yield _append(whole, call.socs, soc)


def _append(whole: WholeOperator, words: list[Name], word: str) -> Edit:
    if whole.editor.text(words[-1].span) != words[-1].text:
        raise _computed(whole, words[-1], tr("the list"))
    return append_words(whole, words[-1], [word])


def _computed(whole: WholeOperator, word: Name, what: str) -> CommandError:
    return CommandError(tr("{} at {} is computed, or is set in another file", what, place_of(whole, word.span)))


def _option_edits(whole: WholeOperator, soc: str, model: str) -> Iterator[Edit]:
    """`ascendc_config.json`. The entry stays on its line, as the build needs."""
    if whole.build_options is None:
        return
    spans, entries = whole.build_options.spans, whole.build_options.entries.get(whole.type, [])
    # An experimental operator often reuses the type of a shipped one, whose entry this then is.
    is_experimental = "experimental" in os.path.relpath(whole.layout.path(), spans.source.path).split(os.sep)
    named = [] if is_experimental else [found for entry in entries for found in entry.socs()]
    having = {path[1] for name, path in named if name == soc}
    # An entry that gives it options may still not list it. Among several entries, only the author can choose.
    lacking = (path for name, path in named if name == model and path[1] not in having)
    for path in () if having and len(entries) > 1 else lacking:
        value = spans.value(*path)
        yield insert_after(value, f", {json.dumps(soc)}" + f": {whole.editor.text(value)}" * isinstance(path[-1], str))


def _script_edits(whole: WholeOperator, soc: str, model: str) -> Iterator[Edit]:
    """`build_aclnn.sh` builds only what the list of a SoC names."""
    names = {own.soc.text: [name.text for name in own.operators] for own in whole.build_lists.lists}
    for own in whole.build_lists.lists if not whole.build_lists.faults else ():
        if own.soc.text == soc and own.is_whole and whole.layout.key in set(names.get(model, ())) - set(names[soc]):
            path, start, end = own.operators[0].span
            source = whole.editor.source(path)
            before = source.text(start - 2, start)
            # One string with semicolons, or an array.
            is_string = before.startswith("=") and before != "=("
            quote = before[-1] * (before[-1] in "\"'" and not is_string)
            item = Span(path, start - len(quote), end)
            separator = ";" if is_string else separator_before(source, item)
            yield insert_before(item, f"{quote}{whole.layout.key}{quote}{separator}")


def _preset_edits(whole: WholeOperator, soc: str, model: str) -> Iterator[Edit]:
    units = whole.presets.compute_units
    if whole.is_msopgen_project and model in units and soc not in units:
        yield insert_after(units[model], f";{soc}")
