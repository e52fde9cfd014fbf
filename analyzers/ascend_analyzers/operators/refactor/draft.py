"""An edit in the making. Each step is read back from a private copy of the files, before anything is offered."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable

from ascend_analyzers.base.commands import CommandError, Outcome
from ascend_analyzers.base.findings import Change, Edit, Finding, Related, Severity, merged
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Span
from ascend_analyzers.base.transaction import Transaction, private_copy
from ascend_analyzers.operators.definition.finding import types_defined_in
from ascend_analyzers.operators.definition.subject import Subject, subjects_in
from ascend_analyzers.operators.repository.layout import CPU_FOLDER, HOST_FOLDERS, Layout
from ascend_analyzers.operators.rules.format import findings
from ascend_analyzers.operators.whole.operator import WholeOperator


class Draft:
    def __init__(self, project: Project, subject: Subject) -> None:
        self.before = _whole(project, subject)
        # What the user should know beyond the title.
        self.notes: list[str] = []
        # The places that a person must still visit.
        self.left: list[Related] = []
        self._path = subject.definitions.path
        self.project = private_copy(project)
        self._steps = Transaction(self.project)

    def leave(self, span: Span, message: str) -> None:
        self.left.append(Related(span, message))

    def subjects(self) -> list[Subject]:
        """The file's operators as they are after the steps so far."""
        return subjects_in(self.project, self._path)

    def after(self) -> WholeOperator:
        for subject in self.subjects():
            if subject.operator.name.text == self.before.type:
                return _whole(self.project, subject)
        raise CommandError(tr("`{}` could not be read after the edit", self.before.type))

    def apply(self, edits: Iterable[Edit]) -> None:
        """The edits refer to the text after the steps so far."""
        self.take(Change("", tuple(edits)))

    def take(self, change: Change) -> None:
        self._steps.put(self._steps.result_of([change]))

    def create(self, path: str, text: str) -> None:
        self.take(Change("", (), creates=((path, text),)))

    def discard(self, path: str) -> None:
        """Take back a `create`."""
        self._steps.put({path: None})

    def new_findings(self) -> list[Finding]:
        """The errors and warnings of each rule that has more of them than before."""
        before, after = (
            [found for found in merged(self._findings(project)) if found.severity >= Severity.WARNING]
            for project in (self.before.project, self.project)
        )
        more = Counter((f.rule, f.severity) for f in after) - Counter((f.rule, f.severity) for f in before)
        known = {finding.message for finding in before}
        return sorted((f for f in after if (f.rule, f.severity) in more), key=lambda f: f.message in known)

    def _findings(self, project: Project) -> Iterable[Finding]:
        return findings(project, self._path)

    def _accept(self, finding: Finding) -> None:
        raise CommandError(
            tr("the edit would cause a new {} ({}): {}", finding.severity.label, finding.rule, finding.message)
        )

    def outcome(self, title: str, summary: str, socs: Iterable[str], **data: object) -> Outcome:
        listed = {place.span.path for place in self.left if place.span.path.endswith(".json")}
        for finding in self.new_findings():
            if not (finding.rule == "binary-missing-dtype" and listed):
                self._accept(finding)
        paths = sorted(self._steps.texts, key=lambda path: not self._steps.originals[path])
        root = self.before.layout.path()
        notes = list(dict.fromkeys(self.notes))
        return Outcome(
            " ".join([f"{summary} ({counted(len(paths), 'file')}).", *notes]),
            data={
                "socs": list(socs),
                "files": [os.path.relpath(path, root).replace(os.sep, "/") for path in paths],
                "notes": notes,
                "summary": summary,
                **data,
            },
            change=self._steps.change(title),
        )


def _whole(project: Project, subject: Subject) -> WholeOperator:
    """Where there is only an AI CPU definition, the directory's other files restate that one."""
    whole = WholeOperator(project, subject)
    root, folder = os.path.split(whole.layout.path())
    if folder == CPU_FOLDER and all(name != whole.type for name, _ in types_defined_in(project, root)):
        whole.layout, whole.has_companions = Layout(subject.operator.path, root, True, HOST_FOLDERS[0]), True
    return whole


def place_of(whole: WholeOperator, span: Span) -> str:
    return f"{os.path.basename(span.path)}:{whole.editor.source(span.path).position(span.start)[0]}"
