"""Opening a companion file, and saying what is wrong with one."""

from __future__ import annotations

import os

from ascend_analyzers.core.files import Unreadable
from ascend_analyzers.core.findings import Finding
from ascend_analyzers.core.limits import LimitExceeded
from ascend_analyzers.core.project import Project
from ascend_analyzers.core.rules import LIMIT_EXCEEDED, SYNTAX_ERROR, Report, Rule
from ascend_analyzers.core.source import Source, Span


def open_companion(project: Project, path: str, rule: Rule = SYNTAX_ERROR) -> Source | Finding:
    try:
        return project.read(path)
    except LimitExceeded as exceeded:
        return limit_finding(path, exceeded)
    except Unreadable as error:
        return rule.finding(Report(Span(path, 0, 0), f"`{os.path.basename(path)}` cannot be read: {error}"))


def limit_finding(path: str, exceeded: LimitExceeded) -> Finding:
    return LIMIT_EXCEEDED.finding(Report(exceeded.span or Span(path, 0, 0), str(exceeded)))


def syntax_error(span: Span, message: str) -> Finding:
    return SYNTAX_ERROR.finding(Report(span, message))
