"""Plain-text views of a graph, which hovers, the loop-nest command and `describe` share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted, joined
from ascend_analyzers.dumps.ascir.dtypes import short
from ascend_analyzers.dumps.ascir.expressions import product, readable, symbols_in
from ascend_analyzers.dumps.ascir.loops import loop_nest
from ascend_analyzers.dumps.ascir.memory import whole_bytes
from ascend_analyzers.dumps.ascir.model import Axis, Node, Tensor
from ascend_analyzers.dumps.ascir.subject import GraphSubject
from ascend_analyzers.dumps.ascir.vector import VectorFunction

_MOST_LISTED = 8
_DEEPEST_INDENT = 40
_UNITS = {
    "TILE_OUT": "tiles",
    "TILE_IN": tr("per tile"),
    "BLOCK_OUT": tr("cores used"),
    "BLOCK_IN": tr("iterations per core"),
}


def some(names: Iterable[str]) -> str:
    listed = list(names)
    more = [tr("{} more", len(listed) - _MOST_LISTED)] * (len(listed) > _MOST_LISTED)
    return joined(listed[:_MOST_LISTED] + more)


def amount(subject: GraphSubject, formula: str) -> str:
    """A size, with its value if the symbols have trial values."""
    if (constant := subject.constant(formula)) is not None:
        return str(constant)
    value = subject.trial(formula)
    return readable(formula) + ("" if value is None else f" = {value}")


def size_of(subject: GraphSubject, axes: Iterable[str]) -> str:
    known = subject.graph.axis_named
    return amount(subject, product(known[name].size.text if name in known else "?" for name in axes))


def dtype_of(tensor: Tensor | None) -> str:
    return short(tensor.dtype.text) if tensor and tensor.dtype else "?"


def axis_flags(subject: GraphSubject, axis: Axis) -> list[str]:
    tuning, name = subject.tuning, axis.name.text
    flags = {
        "vectorized": name in tuning.vectorized,
        "innermost": name in tuning.innermost,
        tr("last split of {}", joined(tuning.originals(name))): name in tuning.last and axis.type != "ORIGINAL",
        tr("last in its schedule"): name in tuning.last and axis.type == "ORIGINAL" and bool(tuning.vectorized),
        tr("bound to cores"): name in tuning.core_bound,
        tr("splits a reduction over cores"): name in tuning.reduce_split,
        tr("splits a broadcast over cores"): name in tuning.broadcast_split,
        tr("aligned to {}", axis.align): axis.align not in (None, "-1", "0", "1"),
        tr("may be padded"): axis.allows_padding,
        tr("may have an unaligned tail"): axis.allows_tail,
    }
    return [flag for flag, holds in flags.items() if holds]


def axis_tree(subject: GraphSubject, marked: Axis | None = None) -> Iterator[str]:
    """The family of one axis, or every axis with its flags."""
    graph = subject.graph
    roots = [axis for axis in graph.axes if not any(source.text in graph.axis_named for source in axis.sources)]
    if marked:
        roots = [graph.axis_named[name] for name in subject.tuning.originals(marked.name.text)] or [marked]
    seen, pending = set(), [(root, "", "") for root in reversed(roots)]
    while pending:
        axis, branch, indent = pending.pop()
        if axis in seen:
            yield tr("{}{}  (see above)", branch, axis.name.text)
            continue
        seen.add(axis)
        merge = tr("merge of {}", joined(source.text for source in axis.sources)) if len(axis.sources) > 1 else ""
        flags = ", ".join(axis_flags(subject, axis)) if marked in (None, axis) else ""
        size = f"{amount(subject, axis.size.text)} {_UNITS.get(axis.type, '')}".rstrip()
        note = f"◀ {flags}".rstrip() if axis is marked else flags and f"[{flags}]"
        yield branch + "  ".join(filter(None, [axis.name.text, size, merge, note]))
        for number, child in enumerate(reversed(subject.tuning.children.get(axis.name.text, []))):
            mark, below = ("├─ ", "│  ") if number else ("└─ ", "   ")
            pending.append((child, indent + mark, (indent + below)[: 3 * _DEEPEST_INDENT]))


def pseudo_code(subject: GraphSubject) -> Iterator[str]:
    function = subject.function()
    for tensor in function.masked if function else ():
        yield f"mask {tensor.node.name.text}_temp_mask"
    for node, loops, shared in loop_nest(subject.graph):
        for depth in range(shared, len(loops)):
            yield "  " * min(depth, _DEEPEST_INDENT) + _loop(subject, function, loops[depth], depth)
        yield "  " * min(len(loops), _DEEPEST_INDENT) + _statement(function, node)


def loop_role(subject: GraphSubject, axis: str) -> str:
    if subject.tuning.type_of(axis) == "BLOCK_OUT":
        return "cores"
    return tr("per-core loop") if subject.tuning.block_dims else "loop"


def _loop(subject: GraphSubject, function: VectorFunction | None, axis: str, depth: int) -> str:
    size = size_of(subject, [axis])
    if function is None:
        return f"for {axis} in range({size}):  # {loop_role(subject, axis)}"
    if depth == function.mask_depth:
        return f"for {axis} in range(ceil(({size}) / {function.lanes})):  # refreshes preg_{depth}"
    return f"for {axis} in range({size}):" + tr("  # around the call") * (depth < function.wrapping_loops)


def _statement(function: VectorFunction | None, node: Node) -> str:
    results = ", ".join(tensor.label.removesuffix(".y") for tensor in node.outputs) or node.name.text
    given = [slot.tensor.label.removesuffix(".y") if slot.tensor else slot.producer_name or "?" for slot in node.inputs]
    notes = [dtype_of(tensor) for tensor in node.outputs[:1]]
    if function:
        call = function.calls[node]
        notes += [call.predicate, *([f"{call.ub_tensor}[{call.offset}]"] if call.offset else [])]
    elif node.outputs:
        tensor = node.outputs[0]
        notes[0] += f"[{', '.join(word.text for word in tensor.vectorized)}]" * bool(tensor.vectorized)
        notes += [str(tensor.placement.container)] if tensor.placement and tensor.placement.container else []
    notes += [tr("reused across iterations")] * (node.exec_condition or "").startswith("cache")
    return f"{results} = {node.op.text}({', '.join(given)})  # {', '.join(notes)}"


def ub_table(subject: GraphSubject) -> list[list[str]]:
    """The first row is the header."""
    rows = [["container", "position", "buffers", "bytes", tr("slot bytes"), "holds"]]
    for key, container in subject.memory.containers.items():
        held = [tensor.label for tensor in container.members] + [
            tr("{} temporary", n.name.text) for n in container.temporaries
        ]
        used = whole_bytes(container.total, subject.trial)
        numbers = [str(container.buffer_num or "?"), "" if used is None else str(used)]
        rows.append([str(key), "/".join(container.positions), *numbers, amount(subject, container.slot), some(held)])
    if reserved := subject.memory.reserved:
        rows.append(["reserved", "", "1", str(reserved), str(reserved), tr("library routines")])
    return rows


def shares(subject: GraphSubject, used: int) -> str:
    def share(size: int) -> str:
        if used > size:
            return tr("{} too many for", counted(used - size, "byte"))
        return tr("{}% of", used * 100 // size or tr("under 1"))

    return ", ".join(f"{share(size)} {name}" for size, name in subject.capacities.items())


def ub_summary(subject: GraphSubject) -> str:
    memory = subject.memory
    if memory.total is None:
        return tr("UB total unknown: {}", memory.why_no_total)
    if (used := whole_bytes(memory.total, subject.trial)) is not None:
        return tr("UB: at least {} bytes, {}", used, shares(subject, used))
    missing = [name for name in memory.symbols if subject.trial(name) is None]
    return tr("UB: at least {} bytes", readable(memory.total)) + tr("; no value for {}", joined(missing)) * bool(
        missing
    )


def tile_bound(subject: GraphSubject, symbol: str) -> str:
    """How large UB lets a size be. Empty only for one that is not a tile's and has no bearing on UB."""
    memory, extent = subject.memory, subject.extent(symbol)
    if symbol not in memory.symbols:
        if subject.tile_axis(symbol) is None:
            return ""
        return (
            tr("the largest tile is unknown: {}", memory.why_no_total) if memory.why_no_total else tr("it takes no UB")
        )
    bounds = {name: subject.largest_fit(symbol, size) for size, name in subject.capacities.items()}
    if None in bounds.values():
        return tr(
            "the largest tile is unknown: the UB total has a size that cannot be worked out, or that sets no bound"
        )
    amounts = {0: tr("nothing"), extent: tr("the whole axis ({})", extent)}
    parts = [tr("{} fits {}", amounts.get(most, tr("at most {}", most)), name) for name, most in bounds.items()]
    others = [f"{name} = {subject.settings.sizes.get(name, 1)}" for name in subject.memory.symbols if name != symbol]
    return ", ".join(parts) + tr(", with {}", joined(others)) * bool(others)


def sized_by(subject: GraphSubject, symbols: Sequence[str]) -> list[str]:
    containers = subject.memory.containers.items()
    return [str(key) for key, container in containers if set(symbols) & set(symbols_in(container.slot))]


def cores(subject: GraphSubject) -> str:
    return "; ".join(size_of(subject, axes) for axes in subject.tuning.block_dims)


def graph_summary(subject: GraphSubject) -> str:
    graph = subject.graph
    case = tr(", tiling case {}", graph.tiling_case) if graph.tiling_case else ""
    return tr("{} graph{}", graph.level.value, case)
