"""Comparing two versions of one interface."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ascend_analyzers.base.language import tr
from ascend_analyzers.hardware.socs import twin_of
from ascend_analyzers.operators.compatibility.members import compare_members, differences
from ascend_analyzers.operators.compatibility.model import (
    NO_SOC,
    Change,
    Interface,
    Origin,
    Target,
    Verdict,
    side_in_doubt,
    unresolved,
)
from ascend_analyzers.operators.compatibility.rows import compare_rows


def compare(old: Interface, new: Interface) -> list[Change]:
    if old.doubt or new.doubt:
        side = side_in_doubt(old.doubt, new.doubt)
        return [unresolved(tr("{} could not be resolved: {}", side, new.doubt or old.doubt), side=side)]
    everywhere = list(compare_members(old.members, new.members))
    # A config may declare a tensor again; what it changes as the operator does is said once.
    by_soc = [change for change in _compare_socs(old, new) if replace(change, soc="") not in everywhere]
    return list(dict.fromkeys([*everywhere, *by_soc]))


def allowing_for_ir(changes: list[Change], new: Interface, before: Iterable[Interface]) -> list[Change]:
    """A definition that forgot `AttrType(OPTIONAL)` may catch up with its prototype: the IR stays as it was."""
    in_ir = {(m.key, m.presence, m.default) for old in before if old.origin is Origin.PROTOTYPE for m in old.members}
    agreed = {m.name for m in new.members if m.presence == "optional" and (m.key, m.presence, m.default) in in_ir}
    return [
        replace(
            change, verdict=Verdict.COMPATIBLE, message=tr("{}, as it already was in the prototype", change.message)
        )
        if change.kind == "attribute-presence-changed" and change.subject in agreed
        else change
        for change in changes
    ]


def for_generated_aclnn(changes: list[Change], old: Interface, new: Interface) -> list[Change]:
    """What graphs tolerate may still change the function's parameters."""
    was, now = ({m.name for m in own.members if "ValueDepend" in m.traits} for own in (old, new))
    retyped = {f"{name}.ValueDepend" for name in was ^ now}
    appended = {member.name for member in new.members if "Version" not in member.traits}

    def judged(change: Change) -> Change:
        if change.kind == "trait-changed" and change.subject in retyped:
            message = tr("{}, so the generated aclnn function takes another type", change.message)
            return replace(change, verdict=Verdict.BREAKING, message=message)
        is_appended = change.kind in ("input-added", "attribute-added") and change.verdict is Verdict.COMPATIBLE
        if is_appended and change.subject in appended:
            return replace(change, message=tr("{}; the generated aclnn function gains a parameter", change.message))
        return change

    return list(map(judged, changes))


def dropped(soc: str) -> Change:
    return Change("soc-dropped", Verdict.DROPPED_SOC, tr("no longer supported"), soc=soc)


def _compare_socs(old: Interface, new: Interface) -> Iterator[Change]:
    if old.socs_doubt or new.socs_doubt:
        side = side_in_doubt(old.socs_doubt, new.socs_doubt)
        yield unresolved(tr("the SoCs of {} are not all known: {}", side, new.socs_doubt or old.socs_doubt), side=side)
    continued = set()
    for soc, target in sorted(old.targets.items()):
        successor = _successor(soc, new)
        if successor is None:
            if soc != NO_SOC and target.doubt:
                side = side_in_doubt(target.doubt, new.socs_doubt)
                yield replace(
                    unresolved(tr("gone, but it may never have been added: {}", target.doubt), side=side), soc=soc
                )
            elif soc != NO_SOC and not new.socs_doubt:
                yield dropped(soc)
            continue
        continued.add(successor)
        if successor != soc:
            yield Change("soc-renamed", Verdict.NOTE, tr("is now called `{}`", successor), soc=soc)
        if successor == soc or successor not in old.targets:
            yield from (replace(change, soc=successor) for change in _compare_targets(target, new.targets[successor]))
    for soc in sorted(new.targets.keys() - continued - {NO_SOC}) if not old.socs_doubt else ():
        yield Change("soc-added", Verdict.COMPATIBLE, tr("now supported"), soc=soc)


def _successor(soc: str, new: Interface) -> str | None:
    return next((name for name in (soc, twin_of(soc)) if name is not None and name in new.targets), None)


def _compare_targets(old: Target, new: Target) -> Iterator[Change]:
    if old.doubt or new.doubt:
        side = side_in_doubt(old.doubt, new.doubt)
        yield unresolved(tr("the config is not known in {}: {}", side, new.doubt or old.doubt), side=side)
        return
    yield from compare_members(old.tensors, new.tensors)
    yield from compare_rows(old, new)
    for key, message in differences(old.options, new.options):
        yield Change("option-changed", Verdict.NOTE, f"`{key}` {message}", key)
