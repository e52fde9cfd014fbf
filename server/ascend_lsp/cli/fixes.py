"""`check --fix` and `check --diff`."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ascend_analyzers.api.basics import Layout, is_below
from ascend_analyzers.api.check import Checked, Checker, Input
from ascend_analyzers.api.fixes import Fixer, Stage, Tally, is_repository_file, usable_fixes
from ascend_analyzers.base.findings import Finding, merged
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.writable import Rewrite, lies_in
from ascend_lsp.cli.inputs import run_all
from ascend_lsp.cli.patch import print_patch
from ascend_lsp.cli.survey import Scope, Survey
from ascend_lsp.cli.terminal import complain, display_path
from ascend_lsp.cli.writing import repository_of, uninterrupted, write_all

# A round ends with writing. Another is needed only for what a rename reveals, or a comment that has lost its use.
_MOST_ROUNDS = 10


class _Result(NamedTuple):
    checked: Checked
    # The paths that the check looked at.
    depends_on: frozenset[str]


class Fixing:
    def __init__(self, scope: Scope, given: Sequence[str], *, unsafe: bool) -> None:
        self._scope = scope
        self._analysis = scope.analysis
        self._unsafe = unsafe
        self._given = given
        self._results: dict[Input, _Result] = {}
        self._users: dict[str, list[str]] = {}
        self._changed: set[str] = set()
        self._tally = Tally()
        self._stays_inside = cache(self._lies_with)

    @property
    def failed(self) -> bool:
        return bool(self._tally.refused or self._tally.unsettled)

    @property
    def changed_anything(self) -> bool:
        return bool(self._changed)

    def fix(self) -> Survey:
        """Returns what is left."""
        survey = self._survey()
        changes, moves = self._plan(survey)
        # Stopping between two rounds would leave half a fix.
        with uninterrupted():
            for _ in range(_MOST_ROUNDS):
                if not changes and not moves:
                    break
                write_all(changes, moves)
                self._forget([change.path for change in changes], moves)
                survey = self._survey()
                changes, moves = self._plan(survey)
        if changes or moves:
            self._tally.unsettled.add(self._scope.anchor)
        self._report(tr("Fixed"))
        return survey

    def show(self) -> Survey:
        """Returns what is there now."""
        survey = self._survey()
        print_patch(*self._plan(survey))
        sys.stdout.flush()
        self._report(tr("Would fix"))
        return survey

    def everything(self, subject: str) -> Sequence[Finding]:
        return self._analysis.check_unscreened(subject, named=self._stands_for_others(subject)).findings

    def wanted(self, subject: str) -> Sequence[Finding]:
        checked = self._analysis.check(subject, named=self._stands_for_others(subject))
        return self._listed(merged(checked.findings))

    def users(self, path: str) -> Sequence[str]:
        # An edit to one operator's entry in such a file is verified with that operator, and not with hundreds.
        return () if is_repository_file(path) else self._users.get(path, ())

    def may_change(self, subject: str, path: str) -> bool:
        """Neither what is excluded, nor a header from outside the repository."""
        selection = self._analysis.gate.selection(subject)
        if selection.is_excluded(path) and not selection.is_excluded(subject):
            return False
        return self._stays_inside(subject, path)

    def _lies_with(self, subject: str, path: str) -> bool:
        return lies_in(path, repository_of(Layout.of(subject).path(), self._given))

    def _stands_for_others(self, subject: str) -> bool:
        return not self._analysis.check_unscreened(subject, named=False).subjects

    def _listed(self, findings: Sequence[Finding]) -> list[Finding]:
        new = self._analysis.gate.without_known(findings, self._scope.anchor)
        return list(filter(self._analysis.gate.is_listed, new))

    def _survey(self) -> Survey:
        scope = self._scope
        pending = [item for item in scope.inputs if item not in self._results]
        self._results.update(zip(pending, run_all(self._analysis, _check, pending, scope.jobs), strict=True))
        return Survey(scope, (self._results[item].checked for item in scope.inputs))

    def _plan(self, survey: Survey) -> tuple[list[Rewrite], dict[str, str]]:
        fixable = {_identity(f) for f in self._listed(survey.findings) if usable_fixes(f, unsafe=self._unsafe)}
        if not fixable:
            return [], {}
        subjects, self._users = [], {}
        for item in self._scope.inputs:
            checked, depends_on = self._results[item]
            is_excluded = self._analysis.gate.selection(item.path).is_excluded
            own = [subject for subject in checked.subjects if is_excluded(item.path) or not is_excluded(subject)]
            if any(_identity(finding) in fixable for finding in checked.findings):
                subjects += own
            for path in depends_on:
                self._users.setdefault(path, []).extend(own)
        stage = Stage(self._analysis.project(self._scope.anchor))
        about_comments = [finding for finding in survey.about_comments if _identity(finding) in fixable]
        Fixer(stage, self, self._tally, unsafe=self._unsafe).run(subjects, about_comments)
        changes = stage.finish()
        if self._tally.unsettled:
            return [], {}
        self._changed.update((change.path for change in changes), stage.moves)
        return changes, stage.moves

    def _forget(self, written: list[str], moves: dict[str, str]) -> None:
        self._analysis.files.refresh()
        paths = {*written, *moves, *moves.values()}
        paths.update([*map(os.path.dirname, paths)])
        real = set(map(os.path.realpath, written))
        paths.update(path for path in self._users if os.path.islink(path) and os.path.realpath(path) in real)
        self._results = {item: result for item, result in self._results.items() if paths.isdisjoint(result.depends_on)}
        for old, new in sorted(moves.items(), reverse=True):
            self._scope.inputs = [
                item._replace(path=new + item.path[len(old) :]) if is_below(item.path, old) else item
                for item in self._scope.inputs
            ]

    def _report(self, verb: str) -> None:
        for path, reason in sorted(self._tally.refused.items()):
            complain("error", tr("cannot fix {}: {}", display_path(path), reason))
        for path in sorted(self._tally.unsettled):
            complain("error", tr("the fixes for {} do not settle; this is a bug in ascend-lsp", display_path(path)))
        count = counted(self._tally.fixed.total(), "finding")
        where = tr("{} in {}", count, counted(len(self._changed), "file")) if self._changed else tr("nothing")
        print(f"{verb} {where}.", file=sys.stderr)


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.span, finding.rule, finding.message


def _check(analysis: Checker, item: Input) -> _Result:
    with analysis.files.recording() as stamps:
        checked = analysis.check(item.path, named=item.named)
    return _Result(checked, frozenset(stamps if checked.subjects else ()))
