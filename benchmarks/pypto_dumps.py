"""Large PyPTO dumps for the benchmarks, with the keys and the layout that PyPTO 0.2 writes.

Run: python benchmarks/pypto_dumps.py program OUT [--subgraphs N]
     python benchmarks/pypto_dumps.py tasks OUT --count N [--shape chain|loop] [--batch N]
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# A matrix product in tiles: eight cube subgraphs feed each vector subgraph. This many make about 43 MB.
SUBGRAPHS = 2304
_GROUP = 9
_DDR, _L1, _L0A, _L0B, _L0C, _UB = 15, 1, 2, 3, 4, 0
_ROOT_HASH, _TILE_HASH = 9794198658219712187, 14711206309138449010
_CUBE_HASH, _VECTOR_HASH = 14064298941522798572, 3239935313429580138
_X, _W, _Y = 1, 2, 3
_TILE = [64, 64]
_SYNC = {"core_type": 0, "event_id": 0, "gm_buf_id": 0, "offset": [], "pipe_id": 0, "tri_core_type": 0, "trig_pipe": 0}


class _Function:
    def __init__(self, name: str, magic: int, graph_type: int, hash_: int) -> None:
        self.json: Json = {
            "_funcid": 11,
            "_total_subgraph_count": 0,
            "func_magicname": f"TENSOR_{name}_{magic}",
            "funcmagic": magic,
            "functype": 1,
            "graphtype": graph_type,
            "hash": str(hash_),
            "incasts": [[_X, [0]], [_W, [1]]],
            "kind": 3,
            "operations": [],
            "outcasts": [[_Y, [2]]],
            "rawtensors": [],
            "tensors": [],
        }
        self._next_tensor = 1_000_000
        for magic in (_X, _W, _Y):
            self.tensor(_DDR, magic, [1024, 1024])

    def tensor(self, memory: int, magic: int | None = None, shape: list[int] = _TILE) -> int:
        if magic is None:
            magic = self._next_tensor = self._next_tensor + 1
        raw = {"datatype": 7, "format": 0, "kind": 0, "ori_rawshape": [], "rawmagic": magic, "rawshape": shape}
        self.json["rawtensors"].append(raw)
        self.json["tensors"].append(
            {
                "dynvalidshape": [[0, size] for size in shape],
                "kind": 1,
                "life_range": [-1, -1],
                "magic": magic,
                "mem_id": magic,
                "mem_range": [0, 0],
                "mem_type": {"asis": memory, "tobe": memory},
                "nodetype": 0,
                "offset": [0, 0],
                "rawtensor": magic,
                "shape": shape,
                "subgraph_boundary": memory == _DDR,
                "subgraphid": 0,
                "validshape": shape,
            }
        )
        return magic

    def operation(self, opcode: str, subgraph: int, inputs: list[int], output: int, **more: object) -> int:
        attributes = [0, 1, 2, *(part for size in (0, 0, 64, 64, 1024, 1024, 64, 64) for part in (1, [0, size]))]
        self.json["operations"].append(
            {
                "attr": attributes if opcode.startswith(("COPY", "CALL")) else [],
                "ioperands": inputs,
                "kind": 2,
                "latency": 20 + 5 * len(opcode),
                "ooperands": [output],
                "op_attr": {"IS_CUBE": subgraph % _GROUP != _GROUP - 1},
                "opcode": opcode,
                "opmagic": 10_000 + len(self.json["operations"]),
                "static": {"sync_queue": _SYNC},
                "subgraphid": subgraph,
                "sync_queue": _SYNC,
                "tile": {"comm": [0] * 10, "cube": [64, 0] * 7, "vec": _TILE},
                **more,
            }
        )
        return output

    def cube(self, subgraph: int, result: int) -> None:
        left = self.operation("COPY_IN", subgraph, [_X], self.tensor(_L1))
        right = self.operation("COPY_IN", subgraph, [_W], self.tensor(_L1))
        left = self.operation("L1_TO_L0A", subgraph, [left], self.tensor(_L0A))
        right = self.operation("L1_TO_L0B", subgraph, [right], self.tensor(_L0B))
        product = self.operation("A_MUL_B", subgraph, [left, right], self.tensor(_L0C))
        self.operation("COPY_OUT", subgraph, [product], result)

    def vector(self, subgraph: int, parts: list[int]) -> None:
        total, *others = [self.operation("COPY_IN", subgraph, [part], self.tensor(_UB)) for part in parts]
        for other in others:
            total = self.operation("ADD", subgraph, [total, other], self.tensor(_UB))
        self.operation("COPY_OUT", subgraph, [total], _Y)


def program(subgraphs: int = SUBGRAPHS) -> Json:
    """A static `program.json`. The number of subgraphs is rounded down to a multiple of nine."""
    subgraphs -= subgraphs % _GROUP
    tile, root = _Function("wide", 1, 1, _TILE_HASH), _Function("wide_root", 2, 2, _ROOT_HASH)
    cube, vector = _Function("wide_leaf0", 3, 3, _CUBE_HASH), _Function("wide_leaf8", 4, 3, _VECTOR_HASH)
    cube.cube(0, _Y)
    vector.vector(_GROUP - 1, [vector.tensor(_DDR) for _ in range(_GROUP - 1)])
    entries = []
    for subgraph in range(subgraphs):
        last = subgraph - subgraph % _GROUP + _GROUP - 1
        is_cube = subgraph != last
        if is_cube:
            inputs, output = [_X, _W], root.tensor(_DDR, tile.tensor(_DDR, 100 + subgraph))
            tile.cube(subgraph, output)
        else:
            inputs, output = list(range(100 + last - _GROUP + 1, 100 + last)), _Y
            tile.vector(subgraph, inputs)
        regions = [{"offset": [0, 0], "op_magic": 0, "shape": _TILE, "tensor": id_} for id_ in (*inputs, output)]
        info = {"graph_type": int(is_cube), "incast_params": [], "outcast_params": [], "tensor_params": regions}
        callee = str(_CUBE_HASH if is_cube else _VECTOR_HASH)
        static = {"invoke_info": info, "sync_queue": _SYNC}
        root.operation("CALL", subgraph, inputs, output, calleehash=callee, invoke_info=info, static=static)
        entries.append({"esg_id": subgraph, "out_graph": [last] * is_cube, "ready_state": 0 if is_cube else 1 - _GROUP})
    ready = {
        "aic_ready_subgraph_ids": [entry["esg_id"] for entry in entries if entry["out_graph"]],
        "topo": {"entrys": entries},
    }
    root.json |= {**ready, "programs": [3, 4], "static": ready}
    tile.json |= {"_total_subgraph_count": subgraphs, "root_func_magic": 2}
    functions = [function.json for function in (cube, vector, root, tile)]
    return {"curr_funcmagic": 1, "entryhash": str(_ROOT_HASH), "functions": functions, "version": "2.0"}


def write_program(path: Path, subgraphs: int = SUBGRAPHS) -> None:
    path.write_text(json.dumps(program(subgraphs), indent=1, sort_keys=True) + "\n", encoding="ascii")


def write_tasks(path: Path, count: int, shape: str = "chain", batch: int | None = None) -> None:
    """A `dyn_topo.txt`. In a `loop` each iteration is a cube task and two vector tasks, which feed the next two."""
    batch = batch or count
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write("seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,successors\n")
        for task in range(count):
            number, index = divmod(task, batch)
            size, step = min(batch, count - number * batch), index % 3
            later = [index + 1] if shape == "chain" else [index + 3] if step else [index + 1, index + 2]
            successors = "".join(f",{_task_id(other)}" for other in later if other < size)
            leaf = f"2,{_VECTOR_HASH},0,1" if step else f"1,{_CUBE_HASH},1,0"
            file.write(f"{number},{_task_id(index)},0,{_ROOT_HASH},{10_000 + step},{leaf},{successors}\n")


def _task_id(index: int) -> int:
    return (index // 3 << 20) + index % 3


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a large PyPTO dump.")
    parser.add_argument("kind", choices=["program", "tasks"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--subgraphs", type=int, default=SUBGRAPHS)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--shape", choices=["chain", "loop"], default="chain")
    parser.add_argument("--batch", type=int, help="tasks in a batch; all of them by default")
    arguments = parser.parse_args()
    if arguments.kind == "program":
        write_program(arguments.out, arguments.subgraphs)
    else:
        write_tasks(arguments.out, arguments.count, arguments.shape, arguments.batch)


if __name__ == "__main__":
    main()
