"""The output of `diff`, as text, Markdown or JSON."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ascend_analyzers.api.diff import Change, Judged, JudgedOperator, Origin, Verdict
from ascend_analyzers.base import markdown
from ascend_analyzers.base.diff_settings import Waiver
from ascend_analyzers.base.language import tr, word
from ascend_analyzers.base.names import counted
from ascend_lsp.cli.terminal import Paint, aligned, complain, display_path, harmless, print_json, width

_MOST_ROWS = 8
_WAIVED = "waived"
# By label: the colour, and the summary's words for one and for several.
_LABELS = {
    "breaking": ("error", "breaking change", "breaking changes"),
    "dropped-soc": ("warning", "dropped SoC", "dropped SoCs"),
    "unresolved": ("warning", "unresolved", "unresolved"),
    _WAIVED: ("dim", "waived", "waived"),
    "compatible": ("hint", "compatible change", "compatible changes"),
    "note": ("dim", "note", "notes"),
}


class DiffReport(NamedTuple):
    old_commit: str
    # None for the work tree.
    new_commit: str | None
    operators: list[JudgedOperator]
    # How many definitions and prototypes the change reached.
    compared: int
    unused_waivers: list[Waiver]

    @property
    def fails(self) -> bool:
        return any(judged.fails for operator in self.operators for judged in operator.changes)

    @property
    def counts(self) -> Counter[str]:
        return Counter(_label(judged) for operator in self.operators for judged in operator.changes)


class _Entry(NamedTuple):
    """One change, on every SoC that has it."""

    label: str
    change: Change
    text: str
    ids: list[str]
    reason: str


def _label(judged: Judged) -> str:
    return _WAIVED if judged.waivers else judged.change.verdict.value


def _entries(operator: JudgedOperator, *, dropped: bool) -> Iterator[_Entry]:
    groups: dict[tuple[Change, tuple[Waiver, ...]], list[Judged]] = {}
    for judged in operator.changes:
        if (judged.change.verdict is Verdict.DROPPED_SOC) == dropped:
            groups.setdefault((replace(judged.change, soc=""), judged.waivers), []).append(judged)
    for (change, waivers), group in groups.items():
        socs = ", ".join(judged.change.soc for judged in group if judged.change.soc)
        needs_id = not waivers and change.verdict not in (Verdict.COMPATIBLE, Verdict.NOTE)
        yield _Entry(
            _label(group[0]),
            change,
            f"{socs}: {change.message}" if socs else change.message,
            [judged.id for judged in group] if needs_id else [],
            waivers[0].reason if waivers else "",
        )


def _sections(report: DiffReport) -> Iterator[tuple[str, list[tuple[JudgedOperator, list[_Entry]]]]]:
    """A dropped SoC is outside CANN's rules, and is listed apart."""
    for title, dropped in (("", False), (tr("Dropped SoCs"), True)):
        found = [(operator, list(_entries(operator, dropped=dropped))) for operator in report.operators]
        if section := [(operator, entries) for operator, entries in found if entries]:
            yield title, section


def _place(operator: JudgedOperator) -> str:
    latest = operator.diff.latest
    return display_path(latest.path) + ("" if latest.origin is Origin.SUBMODULE else f":{latest.line}")


def _summary(report: DiffReport) -> str:
    counts = report.counts
    found = [counted(counts[label], *words) for label, (_, *words) in _LABELS.items() if counts[label]]
    compared = counted(report.compared, "definition or prototype", "definitions and prototypes")
    since = report.old_commit[:9] + (
        tr(" and {}", report.new_commit[:9]) if report.new_commit else tr(" and the work tree")
    )
    if not report.compared and not found:
        return tr("No definition or prototype changed between {}.", since)
    return tr("Compared {} between {}: {}.", compared, since, ", ".join(found) or tr("no change in meaning"))


def _more_rows(change: Change) -> list[str]:
    hidden = len(change.rows) - _MOST_ROWS
    return [tr("and {}; --format json lists all", counted(hidden, "more row"))] if hidden > 0 else []


def _unused(waiver: Waiver) -> str:
    return tr(
        "the waiver `{}`{} matches no change that needs one",
        waiver.id,
        tr(" for `{}`", waiver.path) if waiver.path else "",
    )


def print_text(report: DiffReport) -> None:
    paint, margin = Paint(sys.stdout), max(width(word(label)) for label in _LABELS)
    for title, section in _sections(report):
        if title:
            print(paint("bold", f"{title}:"), end="\n\n")
        for operator, entries in section:
            latest = operator.diff.latest
            print(paint("bold", harmless(latest.name)), f"({word(latest.origin.value)})", harmless(_place(operator)))
            for entry in entries:
                label = word(entry.label) + " " * (margin - width(word(entry.label)))
                print(f"  {paint(_LABELS[entry.label][0], label)}  {harmless(entry.text)}")
                rows = aligned([entry.change.header, *entry.change.rows[:_MOST_ROWS]]) if entry.change.rows else []
                notes = [tr("reason: {}", entry.reason)] if entry.reason else [f"id: {found}" for found in entry.ids]
                for line in (*(f"  {row}" for row in (*rows, *_more_rows(entry.change))), *notes):
                    print(" " * (margin + 4) + paint("dim", harmless(line)))
            print()
    sys.stdout.flush()
    for waiver in report.unused_waivers:
        complain("warning", _unused(waiver))
    print(_summary(report), file=sys.stderr)


def print_markdown(report: DiffReport) -> None:
    blocks = [tr("## Operator changes"), _summary(report)]
    for title, section in _sections(report):
        blocks += [f"## {title}"] if title else []
        for operator, entries in section:
            latest = operator.diff.latest
            blocks += [f"### {_code(latest.name)} ({word(latest.origin.value)})", _code(_place(operator))]
            blocks.append("\n".join(map(_list_item, entries)).rstrip())
    if report.unused_waivers:
        blocks += [
            tr("## Unused waivers"),
            "\n".join(f"- {_prose(_unused(waiver))}" for waiver in report.unused_waivers),
        ]
    print("\n\n".join(blocks))


def _list_item(entry: _Entry) -> str:
    reason = markdown.escape(harmless(" ".join(entry.reason.split())))
    note = reason or ", ".join(map(_code, entry.ids))
    lines = [f"- **{word(entry.label)}**: {_prose(entry.text)}" + (f" ({note})" if note else "")]
    if entry.change.rows:
        rows = [list(map(_prose, row)) for row in entry.change.rows[:_MOST_ROWS]]
        table = markdown.table(list(map(_code, entry.change.header)), rows).splitlines()
        lines += ["", *(f"  {line}" for line in table), "", *(f"  {line}\n" for line in _more_rows(entry.change))]
    return "\n".join(lines)


def _code(text: str) -> str:
    return markdown.code(harmless(text))


def _prose(message: str) -> str:
    return markdown.prose(harmless(message))


def print_document(report: DiffReport) -> None:
    counts = report.counts
    print_json(
        {
            "old": report.old_commit,
            "new": report.new_commit,
            "passed": not report.fails,
            "summary": {"compared": report.compared, **{name.replace("-", "_"): counts[name] for name in _LABELS}},
            "operators": list(map(_operator_data, report.operators)),
            "unused_waivers": [{"id": w.id, "reason": w.reason, "path": w.path or None} for w in report.unused_waivers],
        }
    )


def _operator_data(operator: JudgedOperator) -> dict[str, object]:
    old, new, latest = operator.diff.old, operator.diff.new, operator.diff.latest
    return {
        "name": latest.name,
        "origin": latest.origin.value,
        "path": display_path(new.path) if new else None,
        "line": new.line if new else None,
        "old_path": display_path(old.path) if old else None,
        "changes": list(map(_change_data, operator.changes)),
    }


def _change_data(judged: Judged) -> dict[str, object]:
    change = judged.change
    return {
        "id": judged.id,
        "kind": change.kind,
        "verdict": change.verdict.value,
        "message": change.message,
        "subject": change.subject or None,
        "soc": change.soc or None,
        "fails": judged.fails,
        "waived": judged.waivers[0].reason if judged.waivers else None,
        **({"tensors": change.header, "rows": change.rows} if change.rows else {}),
    }


FORMATS: dict[str, Callable[[DiffReport], None]] = {
    "text": print_text,
    "markdown": print_markdown,
    "json": print_document,
}
