"""Which dtype rows of a definition no test case covers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from ascend_analyzers.base import markdown
from ascend_analyzers.base.commands import Invocation, Outcome
from ascend_analyzers.base.features import Lens
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project, walk
from ascend_analyzers.cpp.lexer import blank_comments
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.hardware.socs import same_soc
from ascend_analyzers.operators.cases.host import HostCases
from ascend_analyzers.operators.cases.matching import Claim, RowIndex, key_of
from ascend_analyzers.operators.cases.places import Stage, arch_folder, arch_of, files_testing, stage_of
from ascend_analyzers.operators.cases.sheet import Family, Sheet, read_sheet
from ascend_analyzers.operators.cases.ttk import TtkCases
from ascend_analyzers.operators.companions.host_tests import host_tests_of
from ascend_analyzers.operators.definition.display import row_grid
from ascend_analyzers.operators.definition.subject import Subject, subjects_in
from ascend_analyzers.operators.repository.layout import HOST_TESTS, Layout
from ascend_analyzers.operators.rules.owners import definitions_for

COMMAND = "ascend.coverage"
_MOST_LISTED = 8
# An absent tensor is written without them.
_HAS_DIMS = re.compile(rb"[{\s]*-?\d")
_DESCRIBED = re.compile(rb"\.Node(Input|Output)Td\(\s*(\d+)\s*,\s*(?:ge::)?(\w+)")


def open_cases(project: Project, sheet: Sheet) -> HostCases | TtkCases:
    return HostCases(project, sheet) if sheet.family is Family.HOST else TtkCases(project, sheet)


def passing_cases(cases: HostCases | TtkCases) -> list[Sequence[Claim]]:
    """What each case that runs, and is meant to succeed, says about its tensors."""
    if isinstance(cases, HostCases):
        return [cases.claims(row) for row in cases.successes]
    enabled = (sides for sides, rows in cases.groups.items() if any(map(cases.is_enabled, rows)))
    return [cases.claims(sides, with_formats=True) for sides in enabled]


class _Gap(NamedTuple):
    table: RowIndex
    # Those of the table's SoCs that lack the same rows.
    socs: list[str]
    rows: list[int]
    tests: str

    @property
    def summary(self) -> str:
        title = tr("{} cover {} of {} dtype rows", self.tests, self.table.count - len(self.rows), self.table.count)
        title += tr(" on {}", ", ".join(self.socs)) if self.socs else ""
        listed = [str(row + 1) for row in self.rows[:_MOST_LISTED]] + ["…"] * (len(self.rows) > _MOST_LISTED)
        return tr("{}; untested: {}", title, ", ".join(listed)) if listed else title


def _is_inference(cases: HostCases | TtkCases) -> bool:
    return isinstance(cases, HostCases) and stage_of(cases.sheet.path) is not Stage.TILING


def _runs_on(cases: HostCases | TtkCases, soc: str, socs: Collection[str]) -> bool:
    """The folder says so, or else the SoC that the driver gives the executor."""
    if folder := arch_folder(cases.sheet.path):
        return folder == arch_of(soc)
    driver = cases.suite.driver if isinstance(cases, HostCases) and cases.suite else None
    named = [own for own in socs if driver and any(same_soc(text.lower(), own) for text in driver.literals)]
    return soc in named or not named


def _cases_in_code(project: Project, subject: Subject) -> Iterator[tuple[str | None, list[Claim]]]:
    """The C++ tests that write out a dtype for every required tensor, each with its architecture's folder."""
    operator = subject.operator
    for test in host_tests_of(project, Layout.of(operator.path).path()):
        claims = []
        for side, tensors in ((Side.INPUT, operator.inputs), (Side.OUTPUT, operator.outputs)):
            given = test.dtypes.get(side, [])
            # Positions are certain as far as the first tensor that may be absent or repeated.
            sure = tensors if len(given) == len(tensors) else takewhile(lambda t: t.param_type == "REQUIRED", tensors)
            claims += [
                Claim(key_of(t), "dtype", short_name(d), "", d)
                for t, d, item in zip(sure, given, test.lists[side].items if given else (), strict=False)
                if d and (t.param_type != "OPTIONAL" or _HAS_DIMS.match(project.read(item.path).data, *item[1:]))
            ]
        if claims and test.succeeds and test.operator_type == operator.name.text:
            yield arch_folder(next(iter(test.lists.values())).span.path), claims


def _cases_in_fakers(project: Project, subject: Subject) -> Iterator[tuple[str | None, list[Claim]]]:
    """The tiling tests that build their context by hand, with every dtype written out."""
    operator = subject.operator
    for path in walk(project.files, Layout.of(operator.path).path(*HOST_TESTS)):
        source = project.peek(path) if path.endswith(".cpp") else None
        for test in blank_comments(source.data).split(b"TilingContextFaker(")[1:] if source else ():
            described, claims = _DESCRIBED.findall(test.partition(b";")[0]), []
            for word, tensors in ((b"Input", operator.inputs), (b"Output", operator.outputs)):
                given = {int(index): dtype.decode() for side, index, dtype in described if side == word}
                sure = (
                    takewhile(lambda t: t.param_type == "REQUIRED", tensors) if len(given) != len(tensors) else tensors
                )
                claims += [
                    Claim(key_of(t), "dtype", short_name(given[at]), "", given[at])
                    for at, t in enumerate(sure)
                    if at in given
                ]
            is_written = all(dtype.startswith(b"DT_") for *_, dtype in described)
            named = re.findall(rb'SetOpType\(\s*"(\w+)"', test.partition(b";")[0])
            is_ours = all(name.decode() == operator.name.text for name in named)
            if claims and is_written and is_ours and b"GRAPH_FAILED" not in test.partition(b"\n}")[0]:
                yield arch_folder(path), claims


def _gaps(project: Project, subject: Subject) -> Iterator[_Gap]:
    """Nothing for an operator without tests that we can read."""
    sheets = filter(None, (read_sheet(project, path) for path in files_testing(project, subject.operator.path)))
    opened = (open_cases(project, sheet) for sheet in sheets)
    files = [(c, passing_cases(c)) for c in opened if c.subject and c.subject.operator.name == subject.operator.name]
    # Inference is the same on every SoC, so its tests say nothing of any one.
    of_socs = [(cases, found) for cases, found in files if not _is_inference(cases)]
    in_code = [*_cases_in_code(project, subject), *_cases_in_fakers(project, subject)]
    if in_code:
        tests = tr("Tests") if files else tr("C++ tests")
    else:
        tests = tr("CSV tests") if of_socs else tr("CSV tests of inference")
    for table in subject.trusted_tables if files or in_code else ():
        index = RowIndex(table, project.settings.limits.expanded_rows)
        if index.count and not ((of_socs or any(folder for folder, _ in in_code)) and table.socs):
            own = (claims for _, claims in in_code)
            rows = index.uncovered(chain(own, *(found for _, found in files)))
            yield _Gap(index, list(table.socs) if len(subject.tables) > 1 else [], rows, tests)
        elif index.count:
            lacking: dict[tuple[int, ...], list[str]] = {}
            for soc in table.socs:
                own = (claims for folder, claims in in_code if folder in (None, arch_of(soc)))
                run = (found for cases, found in of_socs if _runs_on(cases, soc, subject.operator.configs))
                lacking.setdefault(tuple(index.uncovered(chain(own, *run))), []).append(soc)
            yield from (_Gap(index, socs, list(rows), tests) for rows, socs in lacking.items())


def lenses(project: Project, path: str) -> Iterator[Lens]:
    for subject in subjects_in(project, path):
        span = (subject.operator.class_name or subject.operator.name).span
        for gap in _gaps(project, subject) if span.path == path else ():
            yield Lens(span, gap.summary, Invocation(COMMAND, path))


def report(project: Project, invocation: Invocation) -> Outcome:
    summaries, sections, tables = [], [], []
    for subject in (s for path in definitions_for(project, invocation.path) for s in subjects_in(project, path)):
        name = subject.operator.name.text
        for gap in _gaps(project, subject):
            index, rows = gap.table, gap.rows
            grid = row_grid(index.table, rows)
            cells = [list(map(markdown.escape, line)) for line in (grid.header, *grid.rows)]
            summaries.append(gap.summary)
            sections.append(f"**{markdown.escape(name)}**: {markdown.escape(summaries[-1])}")
            sections += [markdown.table(cells[0], cells[1:])] if rows else []
            untested = [row + 1 for row in rows]
            tables.append({"operator": name, "socs": gap.socs, "rows": index.count, "untested": untested})
    return Outcome(
        ". ".join(summaries) or tr("no CSV test cases were found, and no C++ ones that write out their dtypes"),
        "\n\n".join(sections),
        {"tables": tables},
    )
