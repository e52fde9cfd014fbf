"""Hovers on a dump."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.markdown import code, escape, file_link
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.project import Project
from ascend_analyzers.dumps.graph.measure import Measures
from ascend_analyzers.dumps.graph.model import Place
from ascend_analyzers.dumps.pypto import enums, run, targets
from ascend_analyzers.dumps.pypto.function import Indexed, size_of
from ascend_analyzers.dumps.pypto.kernel_source import find_source, origin
from ascend_analyzers.dumps.pypto.operations import Operations
from ascend_analyzers.dumps.pypto.readers.base import Dump, FunctionsDump
from ascend_analyzers.dumps.pypto.readers.json_text import JsonDump
from ascend_analyzers.dumps.pypto.readers.task_table import TaskTable
from ascend_analyzers.dumps.pypto.run import Found
from ascend_analyzers.dumps.pypto.subgraphs import Subgraphs
from ascend_analyzers.dumps.pypto.summary import figures, one_line
from ascend_analyzers.dumps.pypto.views import Graph, graph_at

_MOST_LISTED = 8


def hover(project: Project, dump: Dump, target: targets.Target) -> str:
    match target:
        case targets.TensorTarget(within, magic):
            return _card(*_tensor(within.function, magic))
        case targets.RawTarget(within, magic):
            return _card(*_raw_tensor(within.function, magic))
        case targets.OperationTarget(within, position):
            return _card(*_operation(project, within, position))
        case targets.NodeTarget(graph, node, richer):
            return _card(*(_node(richer.graph, richer.node) if richer else _node(graph, node)))
        case targets.PartTarget(within, id_):
            return _card(*_part(within.function, id_))
        case targets.FunctionTarget(found, is_header):
            card = _card(*_function(project, dump, found))
            if not is_header:
                return card
            return f"{card}\n\n{_statistics(graph_at(project, found.dump.path, found.function.position))}"
        case targets.WholeTarget(whole):
            return _statistics(whole)
    return target.markdown


def _card(title: str, *facts: str) -> str:
    return "\n".join([title, "", *(f"- {fact}" for fact in facts)]).rstrip()


def _statistics(graph: Graph) -> str:
    return "\n\n".join([f"**{one_line(graph)}**", *map(escape, graph.notes), figures(graph.report)])


def _some(items: Sequence[object]) -> str:
    more = tr(" and {} more", len(items) - _MOST_LISTED) if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more


def _type(shape: Sequence[int] | None, datatype: int | str | None) -> str:
    dimensions = (
        tr("unknown shape") if shape is None else " x ".join("?" if n < 0 else str(n) for n in shape) or "scalar"
    )
    size = size_of(shape, enums.TYPE_BYTES.get(datatype))
    text = f"{code(dimensions)} {code(enums.name_of(enums.DATA_TYPES, datatype))}"
    return text if size is None else tr("{}, {:,} byte{}", text, size, "s" * (size != 1))


def _tensor(function: Indexed, magic: int) -> Iterator[str]:
    if not (tensor := function.tensors.get(magic)):
        yield tr("**tensor {}** is not in {}", magic, code(function.name))
        return
    raw = function.raw_tensors.get(tensor.rawtensor)
    role = {1: tr(" (input)"), 2: tr(" (output)")}.get(tensor.nodetype, "")
    yield tr("**tensor {}**{}: {}", magic, role, _type(tensor.shape, raw.datatype if raw else None))
    if (memory := tensor.mem_type) and memory.asis is not None:
        moves = memory.tobe not in (None, memory.asis)
        wanted = tr(", wanted in {}", code(enums.name_of(enums.MEMORIES, memory.tobe))) if moves else ""
        yield tr("memory: {}{}", code(enums.name_of(enums.MEMORIES, memory.asis)), wanted)
    if raw:
        yield tr("buffer: @{} {}", raw.rawmagic, code(raw.symbol) if raw.symbol else "").rstrip()
    for verb, users in (("written", function.writers), ("read", function.readers)):
        operations = [function.operations[position] for position in users.get(magic, ())]
        yield tr("{} by {}", verb, _some([code(f"!{op.opmagic} {op.opcode}") for op in operations]) or tr("nothing"))


def _raw_tensor(function: Indexed, magic: int) -> Iterator[str]:
    if not (raw := function.raw_tensors.get(magic)):
        yield tr("**raw tensor {}** is not in {}", magic, code(function.name))
        return
    yield tr(
        "**raw tensor {}**{}: {}",
        magic,
        f" {code(raw.symbol)}" if raw.symbol else "",
        _type(raw.rawshape, raw.datatype),
    )
    views = sorted(id_ for id_, tensor in function.tensors.items() if tensor.rawtensor == magic)
    yield tr("viewed by {}", _some([f"%{id_}" for id_ in views]) or tr("nothing"))


def _operation(project: Project, within: Found, position: int) -> Iterator[str]:
    dump, function = within
    operation = function.operations[position]
    yield tr("**operation {}**: {}", operation.opmagic, code(operation.opcode))
    # That of a call is not the cost of what it calls.
    if operation.latency is not None and operation.calleehash is None:
        yield tr("latency: {}", counted(operation.latency, "cycle"))
    if operation.subgraphid >= 0:
        yield tr("subgraph: {}", operation.subgraphid)
    if operation.calleehash is not None and (callee := run.callee(project, dump, str(operation.calleehash))):
        yield tr("calls {}", code(callee.function.name))
    if operation.label:
        yield tr("label: {}", code(operation.label))
    if isinstance(dump, JsonDump):
        yield from _tile_shape(
            dump.value("functions", function.position, "operations", position, "tile"), operation.is_cube
        )
    graph = graph_at(project, dump.path, function.position)
    node = graph.topology.node(operation.opmagic if isinstance(graph, Operations) else operation.subgraphid)
    if node is not None:
        yield from _position(graph.measures, node)
    yield from _source(project, dump, origin(operation))


def _tile_shape(tile: object, is_cube: bool) -> Iterator[str]:
    vector, cube = (tile.get("vec"), tile.get("cube")) if isinstance(tile, dict) else (None, None)
    # Each size of a cube tile is followed by its high word. Both shapes are set whichever core the operation uses.
    if isinstance(cube, list) and len(sizes := cube[::2]) >= 7 and any(sizes) and (is_cube or not vector):
        yield tr("cube tile: {}", code(f"m {sizes[:2]}, k {sizes[2:5]}, n {sizes[5:7]}"))
    elif isinstance(vector, list) and vector:
        yield tr("vector tile: {}", code(" x ".join(map(str, vector))))


def _position(measures: Measures, node: int) -> Iterator[str]:
    dag = measures.dag
    for name, others in (("fan-in", dag.predecessors_of(node)), ("fan-out", dag.successors[node])):
        yield f"{name} {len(others)}" + (f": {_some([measures.ids[n] for n in sorted(others)])}" if others else "")
    if not dag.levels[node]:
        yield tr("on or behind a cycle")
        return
    yield tr("level {}", dag.levels[node])
    if measures.slack:
        slack = round(measures.slack[node], 3)
        unit = measures.unit.removesuffix("s") if slack == 1 and measures.unit != "us" else measures.unit
        yield tr("off the critical path by {} {}", slack, unit) if slack > 0 else tr("on a critical path")


def _source(project: Project, dump: Dump, place: Place | None) -> Iterator[str]:
    if place and (path := find_source(project, dump.path, place.path)):
        yield tr("source: {}", file_link(escape(f"{os.path.basename(path)}:{place.line}"), path, place.line))
    elif place:
        yield tr("source: {} (not found here)", code(f"{place.path}:{place.line}"))


def _node(graph: Subgraphs, node: int) -> Iterator[str]:
    core_type = graph.core_type(node)
    yield f"**{graph.topology.noun} {graph.topology.names[node]}**{f': {core_type}' if core_type else ''}"
    if graph.leaves:
        yield tr(
            "leaf: {}, {}", code(graph.leaf_name(node)), counted(graph.leaves.count(graph.leaves[node]), "instance")
        )
    if graph.labels and graph.labels[node]:
        yield tr("label: {}", code(graph.labels[node]))
    if graph.cycles:
        yield tr("cost: {}", counted(graph.cycles[node], "cycle"))
    if graph.durations:
        yield tr("ran for {:.3f} us", graph.durations[node])
    if graph.touched_bytes:
        yield tr("touches {:,} bytes of global memory", graph.touched_bytes[node])
    if graph.dag:
        yield from _position(graph.measures, node)


def _part(function: Indexed, id_: int) -> Iterator[str]:
    members = [operation for operation in function.operations if operation.subgraphid == id_]
    yield tr("**subgraph {}**{}", id_, ": AIC" if any(operation.is_cube for operation in members) else "")
    yield counted(len(members), "operation")
    if function.is_tile_graph and function.subgraph_costs:
        yield tr("cost: {}", counted(function.subgraph_costs.get(id_, 0), "cycle"))


def _function(project: Project, seen_from: Dump, found: Found) -> Iterator[str]:
    function = found.function
    types = (enums.FUNCTION_TYPES, function.function.functype), (enums.GRAPH_TYPES, function.function.graphtype)
    yield tr("**function** {}: {}", code(function.name), code(" ".join(enums.name_of(*pair) for pair in types)))
    yield counted(len(function.operations), "operation")
    if function.is_leaf:
        yield tr("core type: {}", enums.name_of(enums.CORE_TYPES, function.core_type))
    if isinstance(seen_from, TaskTable):
        tasks = sum(function.hash in (kind.root_hash, kind.leaf_hash) for kind in seen_from.kinds)
        yield tr("{} in this run", counted(tasks, "task"))
    else:
        callers = seen_from.functions if isinstance(seen_from, FunctionsDump) else found.dump.functions
        if calls := sum(str(call.calleehash) == function.hash for caller in callers for call in caller.operations):
            yield counted(calls, "instance")
    if function.function.file:
        yield from _source(project, found.dump, Place(function.function.file, function.function.line))
