"""Conditionals whose outcome depends on the build. Every branch that may be built is kept, where that still parses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from msgspec import Struct, field

from ascend_analyzers.cpp.lexer import directives

# Whether a condition holds; None if that is up to the build.
Decide = Callable[[re.Match[bytes]], bool | None]
_BEFORE_A_STATEMENT = (b";", b"{", b"}", b"#endif", b"#if 1", b"#elif 1", b"#else")
_ENDS_A_LIST_ITEM = re.compile(rb"(?s).*,|[A-Z_]+\w*\s*\(.*\)")
_GOES_ON = re.compile(rb"\s*else\b")
_LOOK_BEHIND = 400


class _Branch(Struct, gc=False):
    directive: int
    start: int
    holds: bool | None
    end: int = 0


class Conditionals(Struct):
    """What was decided about a file's directives. Most headers are only searched, and never need their `Selection`."""

    text: bytes
    # Each directive, with the group that it closes.
    _steps: list[tuple[int, int, list[_Branch] | None]] = field(default_factory=list)

    def live_directives(self, decide: Decide) -> Iterator[tuple[re.Match[bytes], bool]]:
        """Those that are no conditionals, and whether each is sure to be reached."""
        groups: list[list[_Branch]] = []
        for directive in directives(self.text):
            name, (start, end) = directive[1], directive.span()
            self._steps.append((start, end, groups[-1] if groups and name == b"endif" else None))
            if name.startswith(b"if"):
                groups.append([])
            elif groups and name.startswith((b"el", b"endif")):
                groups[-1][-1].end = start
            else:
                if all(group[-1].holds is not False for group in groups):
                    yield directive, all(branch.holds is not None for group in groups for branch in group)
                continue
            if name == b"endif":
                groups.pop()
            else:
                is_settled = any(branch.holds for branch in groups[-1])
                groups[-1].append(_Branch(start, end, not is_settled and (name == b"else" or decide(directive))))

    def dead(self) -> list[range]:
        return [range(b.start, b.end) for _, _, closed in self._steps for b in closed or () if b.holds is False]

    def selection(self) -> Selection:
        selection = Selection(bytearray(self.text))
        for start, end, closed in self._steps:
            selection.blank(start, end)
            if closed:
                selection.settle(closed, end)
        return selection


class Selection(Struct):
    """A file's text without its directives and dead branches. Open branches of statements stand between `#if 1`s."""

    text: bytearray
    # Where the other open conditionals start: they were run together, or cut down to their first branch.
    merged: list[int] = field(default_factory=list)

    def settle(self, group: list[_Branch], end: int) -> None:
        kept = [branch for branch in group if branch.holds is not False]
        if kept and kept[0].holds is None:
            bodies = [bytes(self.text[branch.start : branch.end].strip()) for branch in kept]
            is_balanced = all(b.count(b"{") == b.count(b"}") and b.count(b"(") == b.count(b")") for b in bodies)
            # As in `} else if (a) { ...`, which lengthens a chain.
            is_link = is_balanced and any(body.startswith(b"}") for body in bodies)
            if is_balanced and not is_link and self._are_statements(group[0].directive, bodies, end):
                self._mark(kept, group[-1].end)
            else:
                self.merged.append(group[0].directive)
                is_list = is_link or (is_balanced and all(map(_ENDS_A_LIST_ITEM.fullmatch, filter(None, bodies))))
                kept = kept if is_list else kept[:1]
                is_argument = self._before(group[0].directive).endswith((b",", b"("))
                for body, following in zip(bodies, kept[1:], strict=False):
                    if is_argument and body.endswith(b")"):
                        self.text[following.directive] = ord(",")
        for branch in group:
            if branch not in kept:
                self.blank(branch.start, branch.end)

    def _before(self, offset: int) -> bytearray:
        return self.text[max(0, offset - _LOOK_BEHIND) : offset].rstrip()

    def _are_statements(self, start: int, bodies: list[bytes], end: int) -> bool:
        before = self._before(start)
        are_whole = all(body.endswith((b";", b"}", b"#endif")) and not _GOES_ON.match(body) for body in bodies if body)
        return are_whole and (not before or before.endswith(_BEFORE_A_STATEMENT)) and not _GOES_ON.match(self.text, end)

    def _mark(self, branches: list[_Branch], closing: int) -> None:
        marks = [b"#if 1", *(b"#else" if branch.holds else b"#elif 1" for branch in branches[1:])]
        for branch, mark in zip(branches, marks, strict=True):
            if branch.directive + len(mark) <= branch.start:
                self.text[branch.directive : branch.directive + len(mark)] = mark
        self.text[closing : closing + 6] = b"#endif"

    def blank(self, start: int, end: int) -> None:
        self.text[start:end] = b" " * (end - start)
