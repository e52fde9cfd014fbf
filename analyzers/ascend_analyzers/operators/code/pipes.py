"""What the pipes of one core do to its buffers, in the order that the code issues it.

Calls are followed, and loops are run twice. A fact is kept only if it holds on every path, and anything that is not
understood may order the pipes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Function
from ascend_analyzers.operators.code import kernel_api
from ascend_analyzers.operators.code.directory import Code

_MOST_CALLS, _DEEPEST_CALL = 3000, 3
# A variable or a buffer, and the text of the offset into it.
_Tensor = tuple[Node | str, bytes]


class Access(NamedTuple):
    # `MTE2`, `V`, `MTE3` or `S`; or `EnQue`, `FreeTensor` and `from`, for what a queue did with the tensor.
    pipe: str
    writes: bool
    scope: Scope
    call: Node
    # For what came out of a `VECIN` queue, which the vector pipe has waited for.
    is_dequeued: bool = False


class Clash(NamedTuple):
    earlier: Access
    later: Access
    tensor: Node


_State = dict[tuple[_Tensor, str, bool], Access]
# In a state while nothing has been written since the copy out was made to wait.
_SETTLED = ("", b"settled"), "", False
# And while nothing has been copied in since the last such copy was waited for.
_LOADED = ("", b"loaded"), "", False
_Bindings = dict[Node, _Tensor | None]
# What a function leaves pending, if nothing was when it was called.
_Known = dict[tuple[Scope, tuple[_Tensor | None, ...]], _State]


def clashes_in(code: Code) -> list[Clash]:
    if clashes_in in code.derived:
        return list(code.derived[clashes_in])
    found: dict[tuple[Node, str], Clash] = {}
    known: _Known = {}
    for scope in code.scopes(f for f in code.having("DataCopy", "DeQue", "AllocTensor") if not _is_for_registers(f)):
        run = _Run(code, known)
        run.function(scope, {}, {})
        found |= {(c.later.call, c.earlier.pipe): c for c in run.clashes if c.later.scope.file.path in code.paths}
    code.derived[clashes_in] = found.values()
    return list(found.values())


def _is_for_registers(function: Function) -> bool:
    """Its copies go between registers and buffers, all on the vector pipe."""
    return function.has("RegTensor") and not function.has("Que", "AllocTensor", "DataCopyPad", "GlobalTensor")


def _common(states: Iterable[_State | None]) -> _State | None:
    live = [state for state in states if state is not None]
    if len(live) < 2 or not all(live):
        return min(live, key=len, default=None)
    kept = {key: access for key, access in live[0].items() if all(key in other for other in live)}
    for key in [key for key in kept if key[1] == "from" and len({_queue_of(state[key]) for state in live}) > 1]:
        del kept[key]
    return kept


class _Run:
    def __init__(self, code: Code, known: _Known) -> None:
        self._known = known
        self.clashes: list[Clash] = []
        self._code, self._calls = code, 0
        self._frames: list[tuple[Scope, _Bindings, list[_State | None]]] = []

    def function(self, scope: Scope, bindings: _Bindings, state: _State) -> _State:
        key = None if state else (scope, tuple(bindings.values()))
        if key and key in self._known:
            return dict(self._known[key])
        self._frames.append((scope, bindings, ends := []))
        ends.append(self._run(scope.body.root, state))
        self._frames.pop()
        after = _common(ends) or {}
        if key and len(self._frames) < _DEEPEST_CALL:
            self._known[key] = dict(after)
        return after

    def _run(self, node: Node, state: _State | None) -> _State | None:
        kind, parts = node.kind, node.parts
        if state is None or kind == "lambda" or not (parts or kind in ("return", "jump")):
            return state
        if kind == "if":
            before = self._run(parts[0], state) or {}
            return _common(
                [*(self._run(branch, dict(before)) for branch in parts[1:]), *([before] if len(parts) < 3 else ())]
            )
        if kind == "loop":
            once = self._run(parts[3], dict(state))
            # An offset or a local may stand for another buffer in the next round.
            again = {
                key: access for key, access in (once or {}).items() if not key[0][1] and isinstance(key[0][0], str)
            }
            if again and self._calls < _MOST_CALLS:
                self._run(parts[3], again)
            return {} if once is None else _common([state, once]) if once and self._jumps_in(node) else once
        if kind in ("switch", "choice"):
            return {}
        is_call = kind == "call"
        for part in (
            parts if not is_call else (*parts[0].parts[:1], *parts[1:]) if parts[0].kind == "member" else parts[1:]
        ):
            if part.parts or part.kind in ("return", "jump"):
                state = self._run(part, state)
        if state is None or kind in ("return", "jump"):
            self._frames[-1][2].append(state)
            return None
        if is_call:
            return self._call(node, state)
        if kind in ("declare", "assign") and parts and state is not None:
            self._bind(node if kind == "declare" else parts[0], parts[-1].bare, state)
        return state

    def _jumps_in(self, loop: Node) -> bool:
        return any(map(loop.holds, self._frames[-1][0].body.all("jump")))

    def _bind(self, target: Node, value: Node, state: _State) -> None:
        scope, bindings, _ = self._frames[-1]
        local = target if target.kind == "declare" else target.declared
        own = local or target.path
        for key in [key for key in state if key[0][0] == own] if state else ():
            del state[key]
        if local:
            is_alias = value.kind in ("name", "member", "index") or value.is_call("ReinterpretCast", "Get")
            bindings[local] = self._tensor(value) if is_alias else (local, b"")
        if value.is_call("DeQue", "AllocTensor") and (queue := value.receiver) and own:
            state[(own, b""), "from", False] = Access("from", False, scope, value)
            written = scope.type_of(queue)
            if value.text == "DeQue" and "VECIN" in written and "Bind" not in written and "," not in value.type:
                computed = state.pop(((queue.path, b"queued"), "V", True), None)
                if computed or (_SETTLED not in state and _LOADED not in state and self._is_loaded_into(queue)):
                    filling = computed or Access("MTE2", True, scope, value)
                    state[(own, b""), filling.pipe, True] = filling._replace(is_dequeued=True)

    def _tensor(self, node: Node) -> _Tensor | None:
        scope, bindings, _ = self._frames[-1]
        node = node.bare
        if node.kind == "index":
            whole = self._tensor(node.parts[0])
            return whole and (
                whole[0],
                whole[1] + (b"" if scope.constant(node.parts[1]) == 0 else b"[" + scope.key(node.parts[1])),
            )
        if node.is_call("ReinterpretCast", "Get") and node.receiver:
            return self._tensor(node.receiver)
        if node.declared:
            return bindings.get(node.declared, (node.declared, b""))
        return (node.path, b"") if node.path else None

    def _is_global(self, node: Node) -> bool:
        return "GlobalTensor" in self._frames[-1][0].type_of(node.base)

    def _is_local(self, node: Node) -> bool:
        scope = self._frames[-1][0]
        return "LocalTensor" in scope.type_of(node.base) or scope.value(node.base).is_call("Get", "ReinterpretCast")

    def _call(self, call: Node, state: _State) -> _State:
        scope, name, given = self._frames[-1][0], call.text, call.arguments
        self._calls += 1
        is_api = not call.receiver and call.parts[0].scope in ("", "AscendC")
        if name in kernel_api.INERT:
            return state
        if is_api and name in kernel_api.COPIES and len(given) > 2:
            if self._is_global(given[1]) and self._is_local(given[0]):
                return self._touch(call, "MTE2", given[0], True, state)
            if self._is_global(given[0]) and self._is_local(given[1]):
                return self._touch(call, "MTE3", given[1], False, state)
        elif is_api and name in kernel_api.VECTOR and len(given) > 2 and self._is_local(given[0]):
            for operand in filter(self._is_local, given[1:]):
                self._touch(call, "V", operand, False, state)
            return self._touch(call, "V", given[0], True, state)
        elif name in ("EnQue", "FreeTensor") and call.receiver and given:
            return self._hand_back(call, given[0], state)
        elif name == "DeQue":
            return _past_queues(state)
        elif name == "GetValue" and call.receiver and self._is_local(call.receiver):
            self._touch(call, "S", call.receiver, False, state)
        elif name == "PipeBarrier" and "HardEvent" not in call.type:
            return _origins(state) | self._marks(call, _SETTLED, _LOADED) if call.type.endswith("ALL") else state
        elif (name in kernel_api.FLAGS or not given) and (
            event := re.search(r"HardEvent::([A-Z\d]+)_(\w*)", call.type)
        ):
            kept = {key: access for key, access in state.items() if access.pipe != event[1] and not access.is_dequeued}
            return kept | self._marks(call, *[_SETTLED] * (event[2] == "MTE3"), *[_LOADED] * (event[1] == "MTE2"))
        elif name == "AllocTensor" and not given:
            return {key: access for key, access in state.items() if access.writes or access.pipe == "from"}
        elif len(callees := scope.callees(call)) == 1 and self._may_enter(callees[0]):
            [inner] = self._code.scopes(callees)
            pairs = zip(inner.owner.parameters, given, strict=False)
            bindings = {own: self._tensor(value) for own, value in pairs if not inner.number_type(own.type)}
            # The fields of another object are other buffers.
            return (
                self.function(inner, bindings, state)
                if not call.receiver or call.receiver.text == "this"
                else _origins(state)
            )
        return _origins(state)

    def _marks(self, call: Node, *marks: tuple[_Tensor, str, bool]) -> _State:
        return dict.fromkeys(marks, Access("", False, self._frames[-1][0], call))

    def _is_loaded_into(self, queue: Node) -> bool:
        """A `VECIN` queue may hold what the vector pipe computed, or what another function has waited for."""
        name, own = queue.text, self._frames[-1][0].function
        fillers, senders = (
            list(self._code.naming(name, re.compile(rb"\b%s\.(?:template )?%s" % (re.escape(name.encode()), method))))
            for method in (b"AllocTensor", b"EnQue")
        )
        # The next copy in has to wait for the copy out as well.
        waits = ("PIPE_ALL", *["MTE2_MTE3"] * bool(own and own.has("MTE3_MTE2", "PIPE_ALL")))
        is_awaited = any(f.has(*waits) for f in senders if f is not own)
        return not is_awaited and (not fillers or any(f.has("Copy", "Load") for f in fillers))

    def _may_enter(self, callee: Function) -> bool:
        return (
            len(self._frames) <= _DEEPEST_CALL
            and self._calls < _MOST_CALLS
            and all(frame[0].function is not callee for frame in self._frames)
            and not _is_for_registers(callee)
            and callee.is_sound
        )

    def _touch(self, call: Node, pipe: str, operand: Node, writes: bool, state: _State) -> _State:
        if writes:
            state.pop(_SETTLED, None)
        if pipe == "MTE2":
            state.pop(_LOADED, None)
        if tensor := self._tensor(operand):
            access = Access(pipe, writes, self._frames[-1][0], call)
            for key in [
                (tensor, other, wrote) for other in ("MTE2", "V", "MTE3") for wrote in (True, False) if other != pipe
            ]:
                earlier = state.get(key)
                if earlier and (earlier.writes or writes) and not (earlier.is_dequeued and (pipe == "V" or writes)):
                    self.clashes.append(Clash(state.pop(key), access, operand))
                elif earlier and writes:
                    del state[key]
            state[tensor, pipe, writes] = access
        return state

    def _hand_back(self, call: Node, operand: Node, state: _State) -> _State:
        access, kept = Access(call.text, False, self._frames[-1][0], call), _past_queues(state)
        kept |= {key: done for key, done in state.items() if done.pipe in ("EnQue", "FreeTensor")}
        if tensor := self._tensor(operand):
            origin = state.get((tensor, "from", False))
            queues = [_queue_of(done) for done in (origin, access) if done]
            twice = state.get((tensor, call.text, False))
            if twice and _queue_of(twice) == _queue_of(access):
                self.clashes.append(Clash(twice, access, operand))
            elif origin and all(queues) and queues[0] != queues[1]:
                self.clashes.append(Clash(origin, access, operand))
            kept[tensor, call.text, False] = access
            if call.text == "EnQue" and call.receiver and (computed := state.get((tensor, "V", True))):
                kept[(call.receiver.path, b"queued"), "V", True] = computed
        return kept


def _origins(state: _State) -> _State:
    return {key: access for key, access in state.items() if access.pipe == "from" and not isinstance(key[0][0], str)}


def _past_queues(state: _State) -> _State:
    return _origins(state) | {
        key: access for key, access in state.items() if key[0][1] in (b"settled", b"loaded", b"queued")
    }


def _queue_of(access: Access) -> str:
    """Empty unless it is a field: a reference may stand for any queue."""
    queue = access.call.receiver
    return queue.path if queue and not queue.declared and "." not in queue.path else ""
