"""Which old interface became which new one. Operators move, and several may share a name."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.operators.compatibility.compare import allowing_for_ir, compare, dropped, for_generated_aclnn
from ascend_analyzers.operators.compatibility.model import Change, Interface, OperatorDiff, Origin, Verdict, unresolved
from ascend_analyzers.operators.compatibility.version import Version, origin_of
from ascend_analyzers.operators.repository.layout import is_named_like_definition, is_named_like_prototype

Pair = tuple[Interface, Interface]


class Comparison:
    def __init__(self, old: Version, new: Version, root: str, changed: Collection[str]) -> None:
        self._old, self._new, self._root, self._changed = old, new, root, changed
        reached = new.reached_by(changed)
        was_there = {path for path in old.candidates if path in changed or path in reached}
        self._paths = sorted(filter(new.is_given, reached | was_there | old.configured_by(was_there)))

    def diffs(self) -> list[OperatorDiff]:
        """One for each interface that a change reaches, also where it stayed the same."""
        before, after = (_interfaces(version, self._paths) for version in (self._old, self._new))
        pairs, gone, come = _in_place(before, after)
        # An operator may have moved into or out of the given paths.
        names = {interface.name for interface in (*gone, *come)}
        _, left, arrived = _in_place(self._outside(self._old, names), self._outside(self._new, names))
        moved, gone, come = self._by_likeness([*gone, *left], [*come, *arrived])
        pairs += [pair for pair in moved if any(self._new.is_given(interface.path) for interface in pair)]
        gone, come = ([found for found in side if self._new.is_given(found.path)] for side in (gone, come))
        survivors = list(self._new.named({interface.name for interface in gone}, self._new.candidates))
        diffs = [
            *(self._compared(*pair) for pair in pairs),
            *(self._gone(interface, [s for s in survivors if s.name == interface.name]) for interface in gone),
            *map(self._come, come),
            *self._unreadable({interface.path for interface in (*before, *after)}),
        ]
        return sorted(diffs, key=lambda diff: (diff.latest.name, diff.latest.origin.value, diff.latest.path))

    def _outside(self, version: Version, names: Collection[str]) -> list[Interface]:
        changed = (path for path in version.candidates if path in self._changed and not version.is_given(path))
        return list(version.named(names, changed))

    def _by_likeness(
        self, gone: Sequence[Interface], come: Sequence[Interface]
    ) -> tuple[list[Pair], list[Interface], list[Interface]]:
        options = [(old, new) for old in gone for new in come if _kind(old) == _kind(new)]
        pairs, taken = [], set()
        for old, new in sorted(options, key=lambda pair: self._distance(*pair)):
            if id(old) not in taken and id(new) not in taken:
                pairs.append((old, new))
                taken |= {id(old), id(new)}
        return pairs, [old for old in gone if id(old) not in taken], [new for new in come if id(new) not in taken]

    def _distance(self, old: Interface, new: Interface) -> tuple[bool, bool, int, float]:
        first, second = (self._relative(interface).split("/") for interface in (old, new))
        return (
            self._is_experimental(old) != self._is_experimental(new),
            bool(old.doubt or new.doubt),
            len(compare(old, new)),
            -SequenceMatcher(None, first, second).ratio(),
        )

    def _compared(self, old: Interface, new: Interface, how: str = tr("moved from")) -> OperatorDiff:
        changes = compare(old, new)
        if any(change.kind in ("soc-dropped", "soc-added") for change in changes):
            changes = compare(_with_variants(old, new, self._old), _with_variants(new, old, self._new))
        if any(change.kind == "attribute-presence-changed" for change in changes):
            changes = allowing_for_ir(changes, new, self._old.relatives(old))
        stricter = for_generated_aclnn(changes, old, new)
        if stricter != changes and self._old.generates_aclnn(old) and self._new.generates_aclnn(new):
            changes = stricter
        # What is not understood cannot have changed if only its layout did.
        has_unresolved = any(change.verdict is Verdict.UNRESOLVED for change in changes)
        if has_unresolved and self._old.code_of(old) == self._new.code_of(new):
            changes = [change for change in changes if change.verdict is not Verdict.UNRESOLVED]
        if old.path != new.path:
            changes.append(Change("operator-moved", Verdict.NOTE, f"{how} `{self._relative(old)}`"))
        return OperatorDiff(old, new, changes)

    def _gone(self, old: Interface, namesakes: list[Interface]) -> OperatorDiff:
        if unknown := self._new.stand_in(old):
            return self._compared(old, unknown)
        # An experimental operator is not built by default, so it cannot take over from one that is.
        heirs = [new for new in namesakes if self._is_experimental(old) or not self._is_experimental(new)]
        if alike := [new for new in heirs if _kind(new) == _kind(old)]:
            return self._compared(old, min(alike, key=lambda new: self._distance(old, new)), tr("takes over from"))
        is_defined = any(new.origin is Origin.DEFINITION for new in heirs)
        if old.origin is Origin.PROTOTYPE and is_defined:
            change = Change("prototype-removed", Verdict.NOTE, tr("the prototype was removed; the definition remains"))
            return OperatorDiff(old, None, [change])
        if old.cpu_only and is_defined:
            return OperatorDiff(old, None, list(map(dropped, old.targets)))
        others = tr("; the name remains in {}", quoted(map(self._relative, namesakes))) if namesakes else ""
        message = tr("the {} was removed{}", old.origin.value, others)
        return OperatorDiff(old, None, [Change("operator-removed", Verdict.BREAKING, message)])

    def _come(self, new: Interface) -> OperatorDiff:
        if unknown := self._old.stand_in(new):
            return self._compared(unknown, new)
        socs = tr(", for {}", quoted(sorted(filter(None, new.targets)))) if any(new.targets) else ""
        return OperatorDiff(
            None, new, [Change("operator-added", Verdict.COMPATIBLE, tr("a new {}{}", new.origin.value, socs))]
        )

    def _unreadable(self, read: Collection[str]) -> Iterator[OperatorDiff]:
        """Files that should declare an operator, and whose name for it neither version shows."""
        for path in self._paths:
            if path not in read and (is_named_like_definition(path) or is_named_like_prototype(path)):
                doubt = self._new.obstacle(path) or self._old.obstacle(path)
                unknown = Interface(os.path.basename(path), origin_of(path), path, doubt=doubt)
                if doubt and (self._old.code_of(unknown) != self._new.code_of(unknown) or not self._is_text(path)):
                    yield OperatorDiff(unknown, unknown, [unresolved(tr("the file could not be resolved: {}", doubt))])

    def _is_text(self, path: str) -> bool:
        return self._new.project_at(path).try_read(path) is not None

    def _relative(self, interface: Interface) -> str:
        return os.path.relpath(interface.path, self._root).replace(os.sep, "/")

    def _is_experimental(self, interface: Interface) -> bool:
        return "experimental" in self._relative(interface).split("/")


def _interfaces(version: Version, paths: Iterable[str]) -> list[Interface]:
    return [interface for path in paths for interface in version.interfaces_in(path)]


def _kind(interface: Interface) -> tuple[str, Origin, bool]:
    return interface.name, interface.origin, interface.cpu_only


def _in_place(before: list[Interface], after: list[Interface]) -> tuple[list[Pair], list[Interface], list[Interface]]:
    """The pairs that share a file, and what is left of each side."""
    waiting: dict[tuple[str, str], list[Interface]] = {}
    for new in after:
        waiting.setdefault((new.path, new.name), []).append(new)
    pairs, gone = [], []
    for old in before:
        if found := waiting.get((old.path, old.name)):
            pairs.append((old, found.pop(0)))
        else:
            gone.append(old)
    return pairs, gone, [new for found in waiting.values() for new in found]


def _with_variants(interface: Interface, other: Interface, version: Version) -> Interface:
    """An operator may have one definition for each architecture. A SoC can pass from one to another."""
    variants = (found for found in version.relatives(interface) if not found.doubt)
    borrowed = {soc: target for found in variants for soc, target in found.targets.items() if soc in other.targets}
    return replace(interface, targets={**borrowed, **interface.targets})
