"""Rules about an operator's entries in `ascendc_config.json`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from itertools import combinations

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity
from ascend_analyzers.base.jsonfile import JsonSpans, Step
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, quoted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.socs import SocCatalogue, twin_of
from ascend_analyzers.operators.companions.build_options import OptionsEntry
from ascend_analyzers.operators.whole.edits import fix_of, insert_after, replacement
from ascend_analyzers.operators.whole.operator import RULES, WholeOperator

_GAP_BEFORE = re.compile(rb"\}[ \t]*,([ \t]*)\Z")
_GAP_AFTER = re.compile(rb"[ \t]*,([ \t]*)\{")


def _entries(whole: WholeOperator) -> list[OptionsEntry]:
    return whole.build_options.entries.get(whole.type, []) if whole.build_options else []


def _covered(entry: OptionsEntry) -> list[str]:
    return list(dict.fromkeys(soc for soc, _ in entry.socs()))


def _span_of(spans: JsonSpans, path: tuple[Step, ...]) -> Span:
    return spans.content(*path) if isinstance(path[-1], int) else spans.key(*path)


def wrong_socs(entry: OptionsEntry, socs: SocCatalogue) -> Iterator[tuple[str, tuple[Step, ...]]]:
    """An old name beside its new one, in the same list, serves older builds and is not wrong."""
    named = entry.socs()
    for soc, path in named:
        has_twin = any(other == twin_of(soc) and where[:2] == path[:2] for other, where in named)
        if socs.get(soc) is None or (socs.replacement_for(soc) and not has_twin):
            yield soc, path


@RULES.rule("build-options-ignored", Severity.WARNING)
def build_options_ignored(whole: WholeOperator) -> Iterator[Report]:
    """An entry of `ascendc_config.json` does not apply as it is written.

    It names a renamed or unknown SoC, does not have one line to itself, or covers a SoC that another entry of the
    operator covers too. The build selects the line that holds both the operator and the SoC, so the options are
    dropped or ambiguous. Two entries with the same options are an info finding. Entries for operators that the
    repository does not have are left alone.
    """
    if whole.build_options is None:
        return
    spans, socs, entries = whole.build_options.spans, whole.subject.socs, _entries(whole)
    for entry in entries:
        for soc, path in wrong_socs(entry, socs):
            span, new = _span_of(spans, path), socs.replacement_for(soc)
            meant = [new] if new else socs.suggestions(soc)
            problem = (
                tr("which this repository builds as `{}`", new)
                if new
                else tr("which is not a SoC{}", did_you_mean(meant))
            )
            yield Report(
                span,
                tr("`{}` of `{}` names `{}`, {}", path[1], whole.type, soc, problem),
                [whole.declared_here(next(iter(meant), None))],
                [replacement(span, name, safe=name == new) for name in meant],
            )
        if any(map(entry.options_for, _covered(entry))) and whole.build_options.spans_lines(entry):
            yield _split_entry(whole, spans, entry)
        elif any(map(entry.options_for, _covered(entry))) and whole.build_options.shares_line(entry):
            yield _crowded_entry(whole, spans, entry)
    for first, second in combinations(entries[:20], 2):
        if both := [soc for soc in _covered(second) if soc in _covered(first)]:
            same = all(first.options_for(soc) == second.options_for(soc) for soc in both)
            yield Report(
                spans.content(second.position, "name"),
                tr(
                    "two entries of `{}` cover {}, with {} options",
                    whole.type,
                    quoted(both),
                    tr("the same") if same else "different",
                ),
                [Related(spans.content(first.position, "name"), tr("the other entry")), whole.declared_here(both[0])],
                _merge(spans, first, second),
                Severity.INFO if same else None,
            )


def _split_entry(whole: WholeOperator, spans: JsonSpans, entry: OptionsEntry) -> Report:
    span = spans.value(entry.position)
    joined = re.sub(r"\s*[\r\n]\s*", " ", spans.source.text(span.start, span.end))
    return Report(
        spans.content(entry.position, "name"),
        tr("the entry of `{}` spans several lines, but the build reads only the line with its name", whole.type),
        [whole.declared_here()],
        fix_of(tr("Put the entry on one line"), [Edit(span, joined)], safe=True),
    )


def _crowded_entry(whole: WholeOperator, spans: JsonSpans, entry: OptionsEntry) -> Report:
    span, source = spans.value(entry.position), spans.source
    gaps = [
        _GAP_BEFORE.search(source.data, max(0, span.start - 80), span.start),
        _GAP_AFTER.match(source.data, span.end),
    ]
    line_end = source.newline + source.indent_at(span.start)
    return Report(
        spans.content(entry.position, "name"),
        tr("the entry of `{}` shares its line with another, and the build reads options by line", whole.type),
        [whole.declared_here()],
        fix_of(
            tr("Put the entry on a line of its own"),
            [Edit(Span(span.path, *gap.span(1)), line_end) for gap in gaps if gap],
            safe=True,
        ),
    )


def _merge(spans: JsonSpans, first: OptionsEntry, second: OptionsEntry) -> list[Fix]:
    """Keep the first entry, and give it the SoCs that only the second has, if their options then stay the same."""
    extra = [soc for soc in _covered(second) if soc not in _covered(first)]
    if any(first.options_for(soc) != second.options_for(soc) for soc in extra):
        return []
    added = _add_socs(spans, first, extra)
    removal = Edit(spans.value(second.position)._replace(start=spans.value(second.position - 1).end), "")
    same = all(first.options_for(soc) == second.options_for(soc) for soc in _covered(second))
    return fix_of(tr("Merge into the first entry"), [*added, removal] if added or not extra else None, safe=same)


def _add_socs(spans: JsonSpans, entry: OptionsEntry, socs: list[str]) -> list[Edit]:
    listed = [path for _, path in entry.socs() if path[1] == "compute_units"]
    text = "".join(f", {json.dumps(soc)}" for soc in socs)
    return [insert_after(spans.value(*listed[-1]), text)] if listed and socs else []


@RULES.rule("build-options-soc-missing", Severity.HINT)
def build_options_soc_missing(whole: WholeOperator) -> Iterator[Report]:
    """An operator's entry in `ascendc_config.json` changes the defaults, but leaves out a SoC of the definition.

    That SoC is built with the default options. `add_kernel_sources` takes priority over the file, so a SoC that it
    covers is not reported.
    """
    entries = _entries(whole)
    covered = {name for entry in entries for soc in _covered(entry) for name in (soc, twin_of(soc))}
    entry = next((entry for entry in entries if any(map(entry.options_for, _covered(entry)))), None)
    if entry is None or whole.build_options is None or whole.build.faults:
        return
    spans, kernels = whole.build_options.spans, whole.build.kernels
    # An experimental operator often reuses the type of a shipped one, whose entry this then is.
    is_experimental = "experimental" in os.path.relpath(whole.layout.path(), spans.source.path).split(os.sep)
    if is_experimental and not covered <= {name for soc in whole.operator.configs for name in (soc, twin_of(soc))}:
        return
    for soc in whole.operator.configs:
        is_built = soc in whole.subject.socs.listed or not whole.subject.socs.listed
        if soc not in covered and is_built and not any(call.may_cover(soc) for call in kernels):
            changed = dict.fromkeys(key for other in _covered(entry) for key in entry.options_for(other))
            yield Report(
                spans.key(entry.position, "compute_units"),
                tr(
                    "the entry of `{}` sets {} but omits `{}`, which gets the defaults",
                    whole.type,
                    quoted(changed),
                    soc,
                ),
                [whole.declared_here(soc)],
                _cover(spans, entry, soc),
            )


def _cover(spans: JsonSpans, entry: OptionsEntry, soc: str) -> list[Fix]:
    """Where all the options are given by SoC, listing a SoC does nothing unless it gets a copy of another's."""
    listed = _add_socs(spans, entry, [soc])
    if entry.options_for(soc):
        return fix_of(tr("Add `{}`", soc), listed)
    model = next(filter(entry.options_for, _covered(entry)))
    values = [spans.value(entry.position, key, model) for key in entry.options_for(model)]
    copies = [insert_after(v, f", {json.dumps(soc)}: {spans.source.text(v.start, v.end)}") for v in values]
    return fix_of(tr("Add `{}` with the options of `{}`", soc, model), [*listed, *copies])
