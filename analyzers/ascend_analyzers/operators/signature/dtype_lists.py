"""The lists in which aclnn and tiling look a dtype up."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.companions.host_tests import braces_at
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.gates.trial import Given, Listed
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature.job import Job
from ascend_analyzers.operators.signature.lists import code_text, put
from ascend_analyzers.operators.signature.new_dtype import Gain
from ascend_analyzers.operators.signature.shared_code import borrowers_of, operators_with
from ascend_analyzers.operators.signature.spellings import in_prose
from ascend_analyzers.operators.whole.slots import Slot

_OTHER_SOCS = ("ascend910", "ascend310p", "ascend910b", "ascend950", "ascend610lite")
_LEVEL_0 = re.compile(rb"\bl0op::(\w+)\s*\(")
# These move or convert a tensor of any dtype.
_PLUMBING = re.compile(
    r"Contiguous|Cast\w*|ViewCopy|Re[Ff]ormat|Reshape|Trans(pose|Data\w*)|\w*queezeNd|BroadcastTo|Fill|Slice|Is\w+"
)


class _Lookup(NamedTuple):
    listed: Listed
    soc: str
    # None for a tensor that cannot be followed to the definition.
    slot: Slot | None
    scope: Scope
    # The parameter of an aclnn function, or the position in tiling's context.
    tensor: str


def _lookups(gates: Gates, soc: str) -> Iterator[_Lookup]:
    for scope in (*gates.interfaces, *gates.launchers):
        slots = {
            given.name: slot for slot in reversed(gates.tensors) if (given := gates.parameter_for(scope, soc, slot))
        }
        for test in gates.trial(gates.aclnn, scope, soc, {}).tests:
            yield _Lookup(test.listed, soc, slots.get(test.tensor), scope, test.tensor)
    slots = {f"{slot.side.value} {slot.position}": slot for slot in gates.tensors}
    for scope in gates.tiling_functions(soc) if gates.declared_soc(soc) else ():
        for test in gates.trial(gates.host, scope, soc, {}).tests:
            yield _Lookup(test.listed, soc, slots.get(test.tensor), scope, test.tensor)


def widen(job: Job, gates: Gates, gains: Sequence[Gain]) -> None:
    """A list is widened only if every SoC, tensor and operator behind it has the new dtype."""
    assert gates.whole
    knows_socs = any(map(gates.aclnn.program.mentions, ("GetSocVersion", "GetCurNpuArch", "IsRegBase")))
    socs = [*gates.whole.tables, *(soc for soc in _OTHER_SOCS if knows_socs and not gates.declared_soc(soc))]
    lists: dict[Span, list[_Lookup]] = {}
    for lookup in (lookup for soc in socs for lookup in _lookups(gates, soc)):
        # Its name says which SoC it is for, and so the function has no other to serve.
        if gates.declared_soc(lookup.soc) or not re.search("REGBASE|950|910_95", lookup.listed.name.text):
            lists.setdefault(lookup.listed.braces, []).append(lookup)
    edits, borrowers = [], cache(lambda: borrowers_of(job, Role.HOST))
    for span, lookups in lists.items():
        listed, source = lookups[0].listed, job.source(span.path)
        taken = {dtype for lookup in lookups for dtype in _dtypes(gates, lookup)}
        wanted = {
            g.dtype: g.like
            for g in gains
            if not taken.isdisjoint(listed.items)
            and g.dtype not in listed.items
            and any(g.soc == u.soc and (u.slot == g.slot or (not u.slot and g.like in listed.items)) for u in lookups)
        }
        braces = braces_at(span.path, code_text(source), span.start)
        texts = [source.text(*item[1:]) for item in braces.items] if braces else []
        head = source.data[source.line_span(source.line_of(listed.name.span.start)).start : span.start]
        is_plain = all(re.fullmatch(r"[\w:]*DT_\w+", text) for text in texts) and not re.search(
            rb"array\s*<|\[\w+\]\s*=?\s*$", head
        )
        for dtype, like in wanted.items():
            others = [lookup.soc for lookup in lookups if dtype not in _dtypes(gates, lookup)]
            users = tr(", but `{}` or another tensor uses it too", others[0]) if others else ""
            if not others and all(span.path != launcher.file.path for launcher in gates.launchers):
                in_host = span.path in gates.host.paths
                others = operators_with(borrowers(), span.path) if in_host else _other_operators(gates, lookups)
                users = tr(", but it guards `{}` too", others[0]) if others else ""
            # One without the model has another meaning.
            is_ours = like in listed.items and not others and span.path.startswith(os.path.join(job.root, ""))
            # A part of the dtypes, in tiling, tells what one variant can do.
            is_part = span.path in gates.host.paths and not _dtypes(gates, lookups[0]) <= {*listed.items, *wanted}
            if braces and texts and is_plain and is_ours and not is_part:
                _leave_message(job, span.path, like, dtype)
                edits += put(source, braces, len(texts), re.sub(r"DT_\w+", dtype, texts[-1]))
            else:
                job.leave(listed.name.span, tr("this list lacks `{}`{}", dtype, users))
    job.settled.update(
        (span.path, lookups[0].listed.name.text) for span, lookups in lists.items() if lookups[0].listed.name.text
    )
    job.apply(edits)


def _dtypes(gates: Gates, lookup: _Lookup) -> set[str]:
    rows = gates.rows(lookup.soc) if gates.whole and lookup.soc in gates.whole.tables else None
    return {dtype for row in rows or () for slot, dtype in row.items() if lookup.slot in (None, slot)}


def _leave_message(job: Job, path: str, like: str, dtype: str) -> None:
    """An error text may spell the list out."""
    ours, theirs = (re.compile(in_prose(name).encode(), re.I) for name in (like, dtype))
    for text in re.finditer(rb'"[^"\n]*"', code_text(job.source(path))):
        if ours.search(text[0]) and not theirs.search(text[0]):
            job.leave(Span(path, *text.span()), tr("this message does not have `{}`", dtype))
            return


def _other_operators(gates: Gates, lookups: Sequence[_Lookup]) -> list[str]:
    """Those that the interfaces with these lookups call too."""
    code, own = gates.aclnn, {scope.owner.name.text for scope in gates.launchers} | {gates.whole and gates.whole.type}
    reached = [*{lookup.scope.owner for lookup in lookups if lookup.scope in gates.interfaces}]
    for function in reached:
        called = (f for f in code.defined if f.name.text in function.words and "l0op" not in f.scope)
        visible = code.program.visible_from(function.unit.path)
        reached += [f for f in called if f not in reached and (f.unit.path in visible or "static" not in f.qualifiers)]
    names = (
        name.decode() for f in reached for name in _LEVEL_0.findall(code.program.headers[f.unit.path].text, *f.span[1:])
    )
    return sorted({name for name in names if name not in own and not _PLUMBING.fullmatch(name)})


def leave_lost(job: Job, gates: Gates, soc: str, slot: Slot, dtype: str) -> None:
    launcher = gates.launcher_gate(soc, {slot: dtype})
    is_gone = not any(dtype in row.values() for row in gates.rows(soc) or ())
    for lookup in _lookups(gates, soc) if not (launcher and launcher.accepts is False) else ():
        is_ours = lookup.slot == slot or (not lookup.slot and is_gone)
        if is_ours and dtype in lookup.listed.items and not _is_converted(gates, lookup, slot, dtype):
            job.leave(lookup.listed.name.span, tr("this list still lets `{}` through on `{}`", dtype, soc))


def _is_converted(gates: Gates, lookup: _Lookup, slot: Slot, dtype: str) -> bool:
    """The interface may go on taking a dtype that it casts away."""
    is_interface = lookup.scope in gates.interfaces
    starts = (
        gates.starts(gates.trial(gates.aclnn, lookup.scope, lookup.soc, {lookup.tensor: dtype})) if is_interface else ()
    )
    given = [tensor for start in starts for tensor in start.tensors.get(slot.side, [])[slot.position :][:1]]
    return bool(given) and all(isinstance(tensor, Given) and tensor.is_cast for tensor in given)
