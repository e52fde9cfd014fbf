"""Shard plans and placements as text for a terminal."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterator

from ascend_analyzers.api.shards import Placement, Plan, Proposal, Repository
from ascend_analyzers.base.language import tr, word
from ascend_analyzers.base.names import counted
from ascend_lsp.cli.terminal import Paint, aligned, harmless

_BAR_CELLS = 40
_TEXT_WIDTH = 100


def placement_lines(placement: Placement) -> Iterator[str]:
    soc = placement.plan.soc
    yield Paint(sys.stdout)("bold", harmless(tr("{} on {}", placement.operator, soc))) + harmless(
        f": {placement.sentence}"
    )
    cells = [[tr("shard {}", shard), counted(size, "row"), row.command(soc)] for row, shard, size in placement.places]
    yield from (f"  {line}" for line in aligned(cells))


def plan_lines(repository: Repository, plan: Plan, proposal: Proposal | None) -> Iterator[str]:
    paint, sizes = Paint(sys.stdout), [len(rows) for rows in plan.shards]
    summary = tr("{} in {}, by {}", counted(sum(sizes), "row"), counted(len(sizes), "shard"), plan.label)
    yield tr("{}: {} (policy {})", paint("bold", harmless(plan.soc)), summary, repository.policy.name)
    if plan.count not in (None, len(sizes)):
        yield tr("Given {}, the planner makes {} shards: it adds those of its fixed operators.", plan.count, len(sizes))
    if plan.is_estimate:
        yield tr("With more than one shard, CI plans from the gen directory of a configured build.")
    loads = proposal.after if proposal else [float(size) for size in sizes]
    scale = max(proposal.before if proposal else loads, default=0) or 1
    block = "█" if "utf" in (sys.stdout.encoding or "").lower() else "#"
    for number, (rows, load) in enumerate(zip(plan.shards, loads, strict=True), 1):
        bar = block * max(round(_BAR_CELLS * load / scale), 1 if rows else 0)
        facts = [counted(len(rows), "row")]
        if proposal:
            facts.append(f"{_amount(load)} {word(proposal.weights.unit)}")
        if number <= plan.fixed:
            facts.append(word("fixed"))
        title = paint("bold", f"{word('shard')} {number:>{len(str(len(sizes)))}}")
        yield f"\n{title}  {paint('gutter', bar.ljust(_BAR_CELLS))}  {', '.join(facts)}"
        names = harmless(" ".join(map(str, rows)))
        wrapped = textwrap.wrap(names, _TEXT_WIDTH, break_long_words=False, break_on_hyphens=False)
        yield from (f"  {paint('dim', line)}" for line in wrapped)
    if proposal:
        before, after = (_amount(max(loads, default=0)) for loads in (proposal.before, proposal.after))
        yield (
            tr(
                "\nHeaviest shard: {} {} before, {} after ({:.2f}x). No plan of these rows gets below {}.",
                before,
                proposal.weights.unit,
                after,
                proposal.ratio,
                _amount(proposal.lower_bound),
            )
        )


def _amount(weight: float) -> str:
    return f"{weight:.1f}".removesuffix(".0")
