"""The `shard-*` rules. Those on a definition never look at another operator, so they cost an edit next to nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ascend_analyzers.base.findings import Edit, Finding, Fix, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, joined, nearest
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.rules import Report, RuleSet, Trait, declare
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.operators.repository.layout import operator_folders
from ascend_analyzers.operators.shards.locate import DEFINITION_SUFFIX, list_path, listed_socs, row_name, sharded_root
from ascend_analyzers.operators.whole.operator import RULES, WholeOperator

if TYPE_CHECKING:
    from ascend_analyzers.operators.shards.lists import Entry
    from ascend_analyzers.operators.shards.policy import Policy

_MOST_SLICES_NAMED = 10
_FEW_NAMES = 3

POLICY_UNREADABLE = declare(
    "shard-policy-unreadable",
    Severity.INFO,
    """A table of `scripts/ci/gen_ops_soc.py` cannot be read as a literal.

    The script is never run, so shard placement falls back on the built-in table and may differ from CI's. Write the
    table as a plain list or dict, or give it in the `shards` settings. A table that a function changes is reported
    too, and is used as it is first written.
    """,
    Trait.UNREAD,
)
LIST_MALFORMED = declare(
    "shard-list-malformed",
    Severity.WARNING,
    """A checked-in operator list is not YAML that maps each `operator_group_<n>`, once, to rows.

    A row is a value of `build.sh --ops=`: an operator, several joined by commas, or a slice such as `op,3-0`. The
    other rules on the list wait until it is mended.
    """,
    Trait.UNREAD,
)


def script_findings(project: Project, root: str, path: str) -> Iterator[Finding]:
    from ascend_analyzers.operators.shards.policy import policy_of

    return (POLICY_UNREADABLE.finding(Report(fault.span, fault.message)) for fault in policy_of(project, root).faults)


def _root(whole: WholeOperator) -> str | None:
    """Planners know files and not operators, so the first operator of a file answers for it."""
    path, is_first = whole.operator.path, whole.operator is whole.subject.definitions.operators[0]
    return sharded_root(whole.project, os.path.dirname(path)) if is_first and path.endswith(DEFINITION_SUFFIX) else None


def _policy_if_planned(whole: WholeOperator, root: str) -> Policy | None:
    from ascend_analyzers.operators.shards.policy import policy_of

    path, policy = whole.operator.path, policy_of(whole.project, root)
    return None if policy.skipped_folder(root, path) or row_name(path) in policy.black_list else policy


@RULES.rule("shard-soc-mismatch", Severity.WARNING)
def soc_mismatch(whole: WholeOperator) -> Iterator[Report]:
    """The shard planner finds other SoCs in a definition than the C++ registers.

    `scripts/ci/gen_ops_soc.py` searches the text, and CI follows what it finds. It counts `AddConfig("soc"` in
    comments and under `#if 0`, and the words of the first entry of any static map. It misses a SoC on the line after
    `AddConfig(`, in a variable or in another file, and finds none in a file that is not UTF-8.
    """
    if (root := _root(whole)) is None:
        return
    from ascend_analyzers.operators.shards import matching
    from ascend_analyzers.operators.shards.registered import registered_socs

    source = whole.project.read(whole.operator.path)
    registered = registered_socs(whole.project, source.path)
    is_ordinary = source.encoding == "utf-8" and not matching.architectures_in(source.data)
    # Nearly every definition ends here, before the planner has to be parsed.
    if is_ordinary and matching.seen_by_planner(source, None).keys() == registered.socs.keys():
        return
    policy = _policy_if_planned(whole, root)
    if policy is None or not policy.script or not policy.name:
        return
    if source.encoding != "utf-8":
        if registered.socs:
            message = tr("the shard planner reads only UTF-8, so it finds no SoC in this {} file", source.encoding)
            yield Report(whole.name_span, message)
        return
    for name, (start, end) in matching.architectures_in(source.data) if policy.architectures else ():
        if name not in (policy.architectures or ()):
            yield Report(Span(source.path, start, end), tr("the shard planner stops at `{}`: its table lacks it", name))
    seen = matching.seen_by_planner(source, policy.architectures)
    for soc, span in seen.items():
        if registered.certain and soc not in registered.socs and whole.subject.socs.get(soc):
            yield Report(span, tr("the shard planner takes this for a config for `{}`, but none is registered", soc))
    for soc, span in registered.socs.items():
        if soc not in seen and whole.subject.socs.get(soc):
            message = tr(
                'the shard planner misses `{}`; it looks for the text `AddConfig("{}"` in the definition', soc, soc
            )
            yield Report(span, message)


@RULES.rule("shard-unlisted", Severity.HINT)
def unlisted(whole: WholeOperator) -> Iterator[Report]:
    """An operator supports a SoC, but the checked-in operator list for that SoC leaves it out.

    A CI that builds from `scripts/ci/<soc>/ops_transformer_operator_list.yaml` then never compiles it. Operators on
    the planner's black list or in a folder that it skips are left alone, and so is a list of mostly unknown names.
    """
    if (root := _root(whole)) is None:
        return
    name = row_name(whole.operator.path)
    socs = [soc for soc in listed_socs(whole.project, root) if soc in whole.operator.configs]
    for soc in socs if socs and _policy_if_planned(whole, root) else ():
        from ascend_analyzers.operators.shards.lists import read_list

        found = read_list(whole.project, list_path(root, soc))
        listed = {own for entry in found.entries for own in entry.row.operators}
        is_left_out = not found.faults and listed.isdisjoint((name, whole.layout.key))
        if is_left_out and not _is_foreign(listed, _names(whole.project, root)[1]):
            related = [Related(Span(found.path, 0, 0), tr("`{}` is in no group", name))]
            yield Report(
                whole.soc_name(soc).span, tr("the checked-in list for `{}` leaves out `{}`", soc, name), related
            )


class _Listed:
    """What a rule on a checked-in list is given."""

    def __init__(self, project: Project, root: str, soc: str, entries: list[Entry]) -> None:
        self.project, self.root, self.soc = project, root, soc
        self.by_operator: dict[str, list[Entry]] = {}
        for entry in entries:
            for name in entry.row.operators:
                self.by_operator.setdefault(name, []).append(entry)


_LIST_RULES: RuleSet[_Listed] = RuleSet()


def list_findings(project: Project, root: str, path: str) -> Iterator[Finding]:
    from ascend_analyzers.operators.shards.lists import read_list

    found = read_list(project, path)
    if found.faults:
        return map(LIST_MALFORMED.finding, found.faults)
    soc = os.path.basename(os.path.dirname(path))
    return _LIST_RULES.run(_Listed(project, root, soc, found.entries), Span(path, 0, 0), project.settings)


@_LIST_RULES.rule("shard-unknown-operator", Severity.WARNING)
def unknown_operator(listed: _Listed) -> Iterator[Report]:
    """A checked-in operator list names an operator that has neither a folder nor a definition in the repository.

    It was misspelt, renamed or removed, and the row builds nothing. The rows of a list are one finding, with one fix
    that removes them; a name that resembles an operator's is a finding of its own, unless most names are unknown.
    """
    defined, known = _names(listed.project, listed.root)
    # With no definition at all this is a partial checkout, where nothing can be told.
    unknown = [name for name in listed.by_operator if name not in known] if defined else []
    is_foreign = _is_foreign(listed.by_operator, known)
    for name in unknown:
        meant = [] if is_foreign else nearest(name, defined)
        message = tr("the repository has no operator `{}`{}", name, did_you_mean(meant))
        for entry in listed.by_operator[name]:
            source = listed.project.read(entry.span.path)
            fixes = [_respelt(source, entry, name, other) for other in meant] or _removal(source, entry, known)
            yield Report(entry.span, message, fixes=fixes, mistake=name if meant else "absent operators")


@cached(keep=1)
def _names(project: Project, root: str) -> tuple[list[str], frozenset[str]]:
    """Those of the definitions, and all that a row may have."""
    from ascend_analyzers.operators.shards.survey import contents

    found = contents(project, root)
    defined = [row_name(path) for path in found.definitions]
    folders = (path for paths in operator_folders(project, root).values() for path in paths)
    return defined, found.folder_names.union(defined, map(os.path.basename, folders))


def _is_foreign(listed: Collection[str], known: frozenset[str]) -> bool:
    """Whether the list came along with the scripts of another repository."""
    return sum(name not in known for name in listed) > max(_FEW_NAMES, len(listed) // 2)


def _respelt(source: Source, entry: Entry, name: str, meant: str) -> Fix:
    written = source.text(entry.span.start, entry.span.end)
    return Fix(tr("Change to `{}`", meant), (Edit(entry.span, re.sub(rf"\b{re.escape(name)}\b", meant, written)),))


def _removal(source: Source, entry: Entry, known: frozenset[str]) -> list[Fix]:
    """A bundle keeps its other operators. A row that shares its line is left to the user."""
    span, title = entry.span, tr("Remove what the repository does not have")
    if kept := [name for name in entry.row.operators if name in known]:
        return [Fix(title, (Edit(span, ",".join(kept)),))]
    number = source.line_of(span.start)
    start, *rest = source.line_starts[number : number + 2]
    line = Span(span.path, start, rest[0] if rest else len(source.data))
    return [Fix(title, (Edit(line, ""),))] if source.data[start : span.start].strip() == b"-" else []


@_LIST_RULES.rule("shard-slices", Severity.WARNING)
def slices(listed: _Listed) -> Iterator[Report]:
    """The slices of an operator in a checked-in list do not cover each of its kernels.

    `op,N-i` compiles the kernel binaries whose number leaves `i` when divided by `N`. So a list needs each `i` from
    0 to N-1, all with one `N`, and no row for the whole operator beside them.
    """
    for name, entries in listed.by_operator.items():
        first = entries[0]
        count = first.row.slices
        if odd := next((entry for entry in entries if (entry.row.slices or 1) != (count or 1)), None):
            here, there = (tr("in {} slices", n) if n > 1 else "whole" for n in (odd.row.slices, count))
            message = tr("`{}` is listed {} here, but {} in group {}", name, here, there, first.shard)
            yield Report(odd.span, message, [Related(first.span, tr("listed {}", there))])
            continue
        for row, _, span in entries:
            if row.slices and row.position >= row.slices:
                yield Report(span, tr("`{}` is empty: the slices are numbered 0 to {}", row, row.slices - 1))
        present = {entry.row.position for entry in entries if entry.row.position < count}
        if count and (lacking := count - len(present)):
            positions = [n for n in range(min(count, len(present) + _MOST_SLICES_NAMED)) if n not in present]
            parts = [f"`{count}-{position}`" for position in positions]
            parts += [tr("{} more", lacking - len(parts))] if lacking > len(parts) else []
            yield Report(first.span, tr("`{}` lacks slice {}, so some kernels are never compiled", name, joined(parts)))


@_LIST_RULES.rule("shard-repeated", Severity.WARNING)
def repeated(listed: _Listed) -> Iterator[Report]:
    """A checked-in list has an operator, or one slice of it, twice, so it is compiled twice."""
    for name, entries in listed.by_operator.items():
        seen: dict[tuple[int, int], Entry] = {}
        for entry in entries:
            key = (entry.row.slices or 1, entry.row.position)
            if first := seen.get(key):
                message = tr("`{}` is already in group {}", entry.row if entry.row.slices else name, first.shard)
                yield Report(entry.span, message, [Related(first.span, tr("first listed here"))])
            seen.setdefault(key, entry)
