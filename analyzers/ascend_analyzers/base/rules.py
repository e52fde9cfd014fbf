"""The rule registry. A rule is one function: its docstring explains it, its body checks and offers fixes."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator, Sequence
from inspect import cleandoc
from typing import Generic, TypeVar

from msgspec import Struct

from ascend_analyzers.base.findings import Finding, Fix, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.progress import checkpoint
from ascend_analyzers.base.settings import Settings
from ascend_analyzers.base.source import Span

Subject = TypeVar("Subject")


class Report(Struct, frozen=True):
    """A finding before it is given its rule's id and, unless it has its own, its rule's severity."""

    span: Span
    message: str
    related: Sequence[Related] = ()
    fixes: Sequence[Fix] = ()
    severity: Severity | None = None
    # Names the mistake, where it can repeat down a file: reports of a rule that share it are shown as one.
    mistake: str = ""


class Trait(enum.Flag):
    NONE = 0
    # Its findings mean that a file was not read whole, so any other rule may have been kept from running.
    UNREAD = enum.auto()
    # Its findings mean that a table or a sheet has no sound shape.
    MISSHAPEN = enum.auto()
    # It looks at single names and calls, and so runs whatever else is wrong.
    LOCAL = enum.auto()
    # It runs only with a target SoC, or with that or an AscIR architecture.
    NEEDS_SOC = enum.auto()
    NEEDS_ARCHITECTURE = enum.auto()
    # It reads whole functions. An editor shows the other findings first.
    SLOW = enum.auto()


_SILENCING = Trait.UNREAD | Trait.MISSHAPEN


class Rule(Struct, frozen=True):
    id: str
    severity: Severity
    explanation: str
    traits: Trait = Trait.NONE

    def runs_with(self, settings: Settings) -> bool:
        """One that can silence others runs even if it is not selected, or a fix could do harm unseen."""
        blocks = self.severity is Severity.ERROR or self.traits & _SILENCING
        return bool(blocks) or settings.selects(self.id)

    @property
    def summary(self) -> str:
        return tr(" ".join(self.explanation.split("\n\n")[0].split()))

    @property
    def prose(self) -> dict[str, str]:
        """The paragraphs of the explanation that are no examples, each with its text on one line."""
        return {part: " ".join(part.split()) for part in self.explanation.split("\n\n") if not part.startswith(" ")}

    @property
    def translated(self) -> str:
        spoken = {part: tr(line) for part, line in self.prose.items() if tr(line) != line}
        return "\n\n".join(spoken.get(part, part) for part in self.explanation.split("\n\n"))

    def finding(self, report: Report) -> Finding:
        severity = report.severity or self.severity
        # An escape such as `\ud800` in JSON or Python gives a character that no output can encode.
        message = report.message.encode(errors="backslashreplace").decode()
        related, fixes = tuple(report.related), tuple(report.fixes)
        return Finding(self.id, severity, report.span, message, related, fixes, report.mistake)


REGISTRY: dict[str, Rule] = {}


def declare(rule_id: str, severity: Severity, explanation: str, traits: Trait = Trait.NONE) -> Rule:
    if rule_id in REGISTRY:
        raise ValueError(f"rule {rule_id} is declared twice")
    REGISTRY[rule_id] = Rule(rule_id, severity, cleandoc(explanation), traits)
    return REGISTRY[rule_id]


def has_trait(rule_id: str, traits: Trait) -> bool:
    return rule_id in REGISTRY and bool(REGISTRY[rule_id].traits & traits)


Check = Callable[[Subject], Iterable[Report]]


class RuleSet(Generic[Subject]):
    """The checks that run on one kind of subject."""

    def __init__(self, traits: Trait = Trait.NONE) -> None:
        self._traits = traits
        self._checks: list[tuple[Rule, Check[Subject]]] = []

    def rule(
        self, rule_id: str, severity: Severity, traits: Trait = Trait.NONE
    ) -> Callable[[Check[Subject]], Check[Subject]]:
        return lambda check: self.extend(declare(rule_id, severity, check.__doc__ or "", traits | self._traits))(check)

    def extend(self, rule: Rule) -> Callable[[Check[Subject]], Check[Subject]]:
        """Add a check to a rule that is declared elsewhere."""

        def register(check: Check[Subject]) -> Check[Subject]:
            self._checks.append((rule, check))
            return check

        return register

    def only(self, checks: Iterable[Check[Subject]]) -> RuleSet[Subject]:
        part = RuleSet[Subject](self._traits)
        part._checks = [pair for pair in self._checks if pair[1] in checks]
        return part

    def run(self, subject: Subject, place: Span, settings: Settings) -> Iterator[Finding]:
        """A check that fails is reported at `place`, and the others still run."""
        for rule, check in self._checks:
            checkpoint("")
            try:
                yield from [rule.finding(report) for report in check(subject)] if rule.runs_with(settings) else ()
            except LimitExceeded as error:
                yield LIMIT_EXCEEDED.finding(Report(error.span or place, str(error)))
            except Exception as error:
                yield internal_error(place, tr("rule `{}`", rule.id), error)


def internal_error(place: Span, activity: str, error: Exception) -> Finding:
    import logging  # a tenth of the time to check one operator

    logging.getLogger(__name__).debug("%s failed on %s", activity, place.path, exc_info=error)
    return INTERNAL_ERROR.finding(Report(place, tr("{} failed: {}: {}", activity, type(error).__name__, error)))


SYNTAX_ERROR = declare(
    "syntax-error",
    Severity.ERROR,
    """Code that a definition needs is not valid C++.

    What can be read is still used for hovers, completion and the rules that concern a single name. Rules that need
    the whole operator wait until the error is mended. Errors in other code in the file, such as a tiling function,
    are left to the compiler, unless there are so many in a row that parsing has to be stopped. Then nothing in the
    file is read.
    """,
    Trait.UNREAD,
)
LIMIT_EXCEEDED = declare(
    "limit-exceeded",
    Severity.ERROR,
    """Reading a file was abandoned at one of the configured limits.

    The usual causes are an include cycle without guards, an endless loop or recursion, and macros that grow
    exponentially. If the input is really that large, raise the limit that the message names.
    """,
    Trait.UNREAD,
)
UNREADABLE_FILE = declare(
    "unreadable-file",
    Severity.ERROR,
    """A file that a check depends on cannot be read, so what it holds was not checked.

    It is empty, cut short, not text, a Git LFS pointer or a link that leads nowhere. Restore it, or fetch it with
    `git lfs pull`.
    """,
    Trait.UNREAD,
)
UNRESOLVED = declare(
    "unresolved",
    Severity.INFO,
    """Part of an operator could not be worked out, so the rules that need it did not run.

    It is reported once per operator, so that silence is not mistaken for a pass. The usual cause is a header that
    was not found: name its folder in `include-dirs`, or supply the missing macro in `defines`.
    """,
    Trait.UNREAD,
)
INTERNAL_ERROR = declare(
    "internal-error",
    Severity.WARNING,
    """A reader or a rule of ascend-lsp itself failed.

    Other files and other rules are still checked, and `check` exits with 2. This is a bug in ascend-lsp:
    `--verbose` prints the details to put in a report.
    """,
    Trait.UNREAD,
)
