"""An edit in the making, with the places that it leaves to a person."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from ascend_analyzers.base import markdown
from ascend_analyzers.base.commands import Outcome
from ascend_analyzers.base.findings import Change, Edit, Finding, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.project import Project, walk
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.operators.cases.format import findings as test_findings
from ascend_analyzers.operators.cases.format import is_subject as is_test_subject
from ascend_analyzers.operators.cases.places import files_testing
from ascend_analyzers.operators.checks.rules.aclnn_launch_arguments import aclnn_launch_arguments
from ascend_analyzers.operators.checks.rules.host_infer_registration import host_infer_registration
from ascend_analyzers.operators.checks.rules.test_context_members import test_context_members
from ascend_analyzers.operators.checks.rules.tiling_refuses_dtype import tiling_refuses_dtype
from ascend_analyzers.operators.checks.sets import INTERFACES, Directory
from ascend_analyzers.operators.code.architecture import built_for
from ascend_analyzers.operators.code.directory import Code, code_in, code_of
from ascend_analyzers.operators.code.interfaces import SUFFIX
from ascend_analyzers.operators.compatibility.compare import compare
from ascend_analyzers.operators.compatibility.interfaces import of_definition
from ascend_analyzers.operators.compatibility.model import Verdict
from ascend_analyzers.operators.definition.subject import Subject
from ascend_analyzers.operators.explain.answer import link
from ascend_analyzers.operators.refactor.draft import Draft
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.slots import Slot

_CHECKS = (aclnn_launch_arguments, host_infer_registration, test_context_members, tiling_refuses_dtype)


class Shift(NamedTuple):
    """A member that comes or goes."""

    slot: Slot
    # 1 or -1.
    step: int
    # The tensor that a new one is modelled on.
    like: Slot | None = None
    # Some SoCs have it already, at this position.
    is_partial: bool = False

    @property
    def name(self) -> str:
        return self.slot.name.text

    def moves(self, index: int) -> bool:
        return index >= self.slot.position + (self.step < 0)

    def is_reordering(self, before: WholeOperator) -> bool:
        """Whether some position no longer means what it did."""
        return self.step < 0 or self.moves(len(before.signature[self.slot.side]) - 1)

    def drops(self, index: int) -> bool:
        return self.step < 0 and index == self.slot.position


class Job(Draft):
    """The definition is edited last, so until then `after()` has the old signature and the new texts."""

    def __init__(self, project: Project, subject: Subject) -> None:
        super().__init__(project, subject)
        self.root = self.before.layout.path()
        # The lists of dtypes that have been dealt with, by file and name.
        self.settled: set[tuple[str, str]] = set()

    def take(self, change: Change) -> None:
        super().take(change)
        edits = set(change.edits)
        self.left = [Related(followed(span, edits), text) for span, text in self.left]

    def leave_each(self, spans: Iterable[Span], message: str) -> None:
        self.left += [Related(span, message) for span in spans]

    def leave_unvisited(self, spans: Iterable[Span], message: str) -> None:
        """A broad hint, for the files that have no exact one."""
        for span in spans:
            if all(place.span.path != span.path for place in self.left):
                self.leave(span, message)

    def source(self, path: str) -> Source:
        return self.project.peek(path) or Source(path, b"")

    def code(self, role: Role) -> Code:
        """In a directory of several operators, the files that name this one, and their headers."""
        whole = self.before
        code = code_in(self.project, self.root, role) if whole.layout.root else Code(self.project, role, ())
        if not whole.neighbours:
            return code
        words = {whole.type, f"aclnn{whole.type}{SUFFIX}", f"aclnnInner{whole.type}{SUFFIX}"}
        own = [path for path in code.paths if self._is_namesake(path) or words & code.program.headers[path].words]
        own += [use.scope.file.path for use in whole.host.uses] + [target.path for target in whole.kernels]
        seen = {path for top in set(own) & set(code.paths) for path in code.program.visible_from(top)}
        return code_of(self.project, role, tuple(path for path in code.paths if path in seen))

    def _is_namesake(self, path: str) -> bool:
        """`foo_v2_tiling.h` is not `Foo`'s if there is a `FooV2`."""
        own, name = letters_of(self.before.type), letters_of(os.path.basename(path))
        others = (letters_of(other) for other, _ in self.before.neighbours)
        return own in name and not any(other in name and len(other) > len(own) for other in others)

    def tilings(self) -> list[Span]:
        """Where a tiling function is registered."""
        whole = self.after()
        spans = [own.operator_type.span for own in whole.host.registrations if "Tiling" in own.functions]
        return spans + [site.argument for method, site in whole.operator.callbacks.items() if method == "SetTiling"]

    def built_for(self, paths: Iterable[str], socs: Iterable[str]) -> list[str]:
        return built_for(
            paths, self.root, [facts.npu_arch if facts else None for facts in map(self.before.subject.socs.get, socs)]
        )

    def files_in(self, *folders: str) -> list[str]:
        """With tests. In a directory of several operators, those that name this one."""
        paths = walk(self.project.files, os.path.join(self.root, *folders)) if self.before.layout.root else ()
        return [path for path in paths if not self.before.neighbours or self._is_namesake(path)]

    def files_around(self) -> Iterable[str]:
        """Those of the repository; outside one, those of the folders beside the operator's."""
        top = [*self.project.ancestors(self.root)][-1]
        top = top if self.project.files.exists(os.path.join(top, ".git")) else os.path.dirname(self.root)
        return walk(self.project.files, top) if self.before.layout.root else ()

    def _findings(self, project: Project) -> Iterator[Finding]:
        yield from super()._findings(project)
        if self.before.layout.root:
            yield from INTERFACES.only(_CHECKS).run(
                Directory(project, self.root), self.before.name_span, project.settings
            )
            yield from (
                found
                for path in files_testing(project, self._path)
                if is_test_subject(project, path)
                for found in test_findings(project, path)
            )

    def _accept(self, finding: Finding) -> None:
        """Code and tests may lag behind, if the list says so."""
        is_listed = finding.rule == "kernel-arity" and any(place.span == finding.span for place in self.left)
        is_test = f"{os.sep}tests{os.sep}" in finding.span.path[len(self.root) :]
        if finding.severity is Severity.ERROR and not (is_listed or is_test):
            super()._accept(finding)
        if (finding.severity, finding.message) not in self._known:
            is_repeated = any((span.path, text) == (finding.span.path, finding.message) for span, text in self.left)
            self.left += [Related(finding.span, finding.message)] * (not is_repeated)

    @cached_property
    def _known(self) -> set[tuple[Severity, str]]:
        return {(finding.severity, finding.message) for finding in self._findings(self.before.project)}

    def finish(self, title: str, summary: str, socs: Iterable[str] = ()) -> Outcome:
        old, new = (of_definition(w.project, w.subject.definitions, w.operator) for w in (self.before, self.after()))
        breaks = [change for change in compare(old, new) if change.verdict is Verdict.BREAKING]
        self.notes += [tr("This breaks callers: {}.", change.message) for change in breaks[:1]]
        outcome, lines = self.outcome(title, summary, socs), dict[tuple[str, int], Related]()
        for place in self.left:
            lines.setdefault((place.span.path, self.source(place.span.path).line_of(place.span.start)), place)
        left = [lines[key] for key in sorted(lines)]
        listed = "".join(f"\n- {link(self.project, span)} {markdown.prose(text)}" for span, text in left)
        message = outcome.message + (tr(" Left to do: {}.", counted(len(left), "place")) if left else "")
        return replace(
            outcome,
            message=message,
            markdown=f"{markdown.prose(message)}\n{listed}" if left else "",
            data={**(outcome.data or {}), "breaking": bool(breaks), "left": [self._entry(*place) for place in left]},
        )

    def _entry(self, span: Span, message: str) -> dict[str, object]:
        place = (span.path, *(number for offset in span[1:] for number in self.source(span.path).position(offset)))
        return {
            "message": message,
            **dict(zip(("path", "line", "column", "end_line", "end_column"), place, strict=True)),
        }


def followed(span: Span, everywhere: Iterable[Edit]) -> Span:
    """Where it is after some edits."""
    edits = [edit for edit in everywhere if edit.span.path == span.path]
    start = min((edit.span.start for edit in edits if edit.span.start < span.start < edit.span.end), default=span.start)
    ends = [
        offset + sum(len(text.encode()) - (old.end - old.start) for old, text in edits if old.end <= offset)
        for offset in (start, span.end)
    ]
    return Span(span.path, ends[0], max(ends))
