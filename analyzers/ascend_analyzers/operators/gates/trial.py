"""A function run in the mind, for one SoC and some dtypes. Checks of anything else are taken to pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.flow.pointers import NULLS
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.hardware.socs import Soc
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.launches import AI_CORE, AI_CPU, MACROS
from ascend_analyzers.operators.code.statuses import SUCCESSES, is_status, logs_error, statements_of
from ascend_analyzers.operators.repository.layout import letters_of

# `op::SocVersion`, in its order: code tests ranges of it.
SOC_VERSIONS = (
    "ASCEND910",
    "ASCEND910B",
    "ASCEND910_93",
    "ASCEND950",
    "ASCEND910E",
    "ASCEND310",
    "ASCEND310P",
    "ASCEND310B",
    "ASCEND310C",
    "ASCEND610LITE",
    "KIRINX90",
    "KIRIN9030",
    "ASCEND350",
)
_REGISTER_BASED = 3510
_SAME_TENSOR = re.compile(r"Contiguous|ReFormat|Reshape|Transpose|TransData\w*|\w*queezeNd|BroadcastTo|CreateView|at")
_DESCRIPTOR = re.compile(r"Get(?:Optional|Required|Dynamic)?(Input|Output)(?:Desc|Tensor)")
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_IRRELEVANT = frozenset(
    {"GetDim", "GetDimNum", "GetViewShape", "GetStorageShape", "GetShapeSize", "GetNodeName", "c_str"}
)
_MOST_STEPS, _DEEPEST_CALL = 40_000, 8


class Given(NamedTuple):
    """A tensor of the caller, by its parameter's name or its slot."""

    name: str
    is_cast: bool = False


class Dtype(NamedTuple):
    of: Given


class Listed(NamedTuple):
    name: Name
    items: tuple[object, ...]
    braces: Span


class Test(NamedTuple):
    """A dtype is looked up in a list."""

    tensor: str
    listed: Listed
    span: Span
    # Whether every call that gets past the other checks makes it.
    is_sure: bool


class Started(NamedTuple):
    macro: str
    operator_type: str
    span: Span
    is_sure: bool
    tensors: dict[Side, list[object]]


class _Left(NamedTuple):
    """How a statement left its function, or its `switch`."""

    value: object


_BREAK = _Left("break")


class Trial:
    """A value is None if it is unknown."""

    def __init__(self, code: Code, soc: Soc, dtypes: Mapping[str, str]) -> None:
        self.tests: list[Test] = []
        self.started: list[Started] = []
        # The condition at which the call is certainly refused.
        self.refusal: Span | None = None
        self.is_complete = True
        self.asks_for_soc = False
        self._code, self._soc, self._dtypes = code, soc, dtypes
        self._names: dict[str, str] = {}
        self._steps = self._doubts = 0
        self._frames: list[tuple[Scope, dict[Node, object], list[object]]] = []

    def run(self, scope: Scope) -> Trial:
        names = [p.text for p in scope.owner.parameters if "aclTensor" in p.type]
        self._names = {stem_of(name): name for name in names} | {letters_of(name): name for name in names}
        result = self._enter(scope, [Given(p.text) if p.text in names else None for p in scope.owner.parameters])
        has_failed = result is False or result in NULLS or (isinstance(result, str) and result not in SUCCESSES)
        self.refusal = self.refusal if has_failed else None
        return self

    def _enter(self, scope: Scope, arguments: Sequence[object]) -> object:
        doubts, others = self._doubts, list[object]()
        self._frames.append((scope, dict(zip(scope.owner.parameters, arguments, strict=False)), others))
        left = self._run(scope.body.root)
        self._frames.pop()
        self._doubts = doubts
        return left.value if left and all(other == left.value for other in others) else None

    def _run(self, node: Node) -> _Left | None:
        if node.kind == "if":
            return self._branch(node)
        if node.kind == "switch":
            return self._switch(node)
        if node.kind == "loop":
            return self._loop(node)
        if node.kind == "block":
            return next(filter(None, map(self._run, node.parts)), None)
        if node.kind in ("return", "jump"):
            return _BREAK if node.kind == "jump" else _Left(self._value(node.parts[0]) if node.parts else None)
        self._value(node)
        return None

    def _loop(self, node: Node) -> _Left | None:
        scope, values, _ = self._frames[-1]
        values |= {local: None for local, writes in scope.body.writes.items() if any(map(node.holds, writes))}
        refusal, left = self.refusal, self._run(node.parts[-1])
        # What follows a `continue` or a `break` under some condition may never be reached.
        if left and any(inner.kind == "jump" for inner in node.walk()):
            self.refusal = refusal
            return None
        return left

    def _branch(self, node: Node) -> _Left | None:
        scope, _, _ = self._frames[-1]
        condition, *branches = node.parts
        holds = None if node.text == "#" else self._truth(self._value(condition))
        refusing = [
            any(map(logs_error, statements_of(branch))) and any(n.kind == "return" for n in statements_of(branch))
            for branch in branches
        ]
        if holds is None and (refusing[0] or any(n.bare.is_call("IsEmpty") for n in condition.operands("||"))):
            holds = False
        if holds is None:
            return self._any_of(
                [[branch] for branch, refuses in zip(branches, refusing, strict=True) if not refuses]
                + [[]] * (len(branches) < 2)
            )
        for branch in branches[:1] if holds else branches[1:]:
            if refusing[not holds] and not self._doubts:
                self.refusal = self.refusal or scope.span(condition)
            return self._run(branch)
        return None

    def _switch(self, node: Node) -> _Left | None:
        value, cases = self._known(self._value(node.parts[0])), [n for n in node.parts[-1].parts if n.kind == "case"]
        labels = ["default" if case.text else self._value(case.parts[0]) for case in cases]
        tails = [
            [part for case in cases[first:] for part in case.parts[not case.text :]] for first in range(len(cases))
        ]
        chosen: list[list[Node]] = next(
            ([tails[labels.index(label)]] for label in (value, "default") if label in labels), [[]]
        )
        left = self._any_of(tails if value is None else chosen)
        return None if left is _BREAK else left

    def _any_of(self, paths: Sequence[Sequence[Node]]) -> _Left | None:
        """What the paths agree on."""
        _, values, others = self._frames[-1]
        before, ends, lefts = dict(values), [], []
        self._doubts += len(paths) > 1
        for path in paths:
            left = next(filter(None, map(self._run, path)), None)
            lefts += [left] if left and left is not _BREAK else []
            ends += [] if left and left is not _BREAK else [dict(values)]
            values.clear()
            values |= before
        # After a path that may have returned, nothing is certain to be reached.
        self._doubts -= len(paths) > 1 and not lefts
        others += [left.value for left in lefts]
        values |= {
            local: value if all(end.get(local) == value for end in ends) else None
            for end in ends
            for local, value in end.items()
        }
        return None if ends or not lefts else lefts[0]

    def _known(self, value: object) -> object:
        return (None if value.of.is_cast else self._dtypes.get(value.of.name)) if isinstance(value, Dtype) else value

    def _value(self, node: Node) -> object:
        scope, values, _ = self._frames[-1]
        node = node.bare
        kind, parts = node.kind, node.parts
        self._steps += 1
        if kind in ("declare", "assign") and parts:
            value, local = self._value(parts[-1]), node if kind == "declare" else parts[0].declared
            if isinstance(value, Listed) and not value.name.text and local:
                value = value._replace(name=Name(local.text, scope.word_span(local)))
            values |= {local: value if kind == "declare" or node.text == "=" else None} if local else {}
            return value
        if kind in ("name", "member"):
            return self._named(node)
        if kind == "call":
            return self._call(node)
        if kind == "list":
            return Listed(Name("", scope.span(node)), tuple(map(self._value, parts)), scope.span(node))
        if kind == "choice":
            holds = self._truth(self._value(parts[0]))
            return None if holds is None else self._value(parts[2 - holds])
        if kind in ("unary", "index"):
            inner = self._value(parts[0])
            truth = self._truth(inner)
            return (
                (None if truth is None else not truth)
                if node.text == "!"
                else inner
                if isinstance(inner, Given)
                else None
            )
        return self._binary(node) if kind == "binary" else scope.constant(node)

    def _binary(self, node: Node) -> object:
        left = self._value(node.parts[0])
        if node.text in ("&&", "||"):
            settles = node.text == "||"
            if (first := self._truth(left)) == settles:
                return settles
            self._doubts += first is None
            second = self._truth(self._value(node.parts[1]))
            self._doubts -= first is None
            return second if first is not None or second == settles else None
        left, right = self._known(left), self._known(self._value(node.parts[1]))
        if node.text not in _COMPARE:
            return None
        if isinstance(left, int) and isinstance(right, int):
            return _COMPARE[node.text](left, right)
        are_equal = self._are_equal(left, right)
        return None if are_equal is None or node.text not in ("==", "!=") else are_equal == (node.text == "==")

    def _are_equal(self, left: object, right: object) -> bool | None:
        """Only names can be told apart: of dtypes, of statuses, and of the null pointer."""
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Given) and other in NULLS:
                return False if self._is_passed(one) else None
        if not (isinstance(left, str) and isinstance(right, str)):
            return None
        return left == right or any(left in alike and right in alike for alike in (SUCCESSES, NULLS))

    def _is_passed(self, tensor: Given) -> bool:
        """One that is not asked about may be an optional one that is left out."""
        return tensor.name in self._dtypes

    def _truth(self, value: object) -> bool | None:
        if isinstance(value, Given):
            return self._is_passed(value) or None
        return bool(value) if isinstance(value, int) else None

    def _named(self, node: Node) -> object:
        scope, values, _ = self._frames[-1]
        word = node.text.replace("ASCEND910_95", "ASCEND950")
        if node.declared:
            return values.get(node.declared)
        if word in SOC_VERSIONS or re.fullmatch(r"DAV_\d+", word):
            return SOC_VERSIONS.index(word) if word in SOC_VERSIONS else int(word[4:])
        if word.startswith("DT_") or word in NULLS or is_status(node):
            return word
        if word in ("true", "false"):
            return word == "true"
        # A struct of parameters names its fields after them.
        if parameter := not word.isupper() and self._names.get(letters_of(word)):
            return Given(parameter)
        for variable in scope.variables(node)[:1] if len(self._frames) < _DEEPEST_CALL else ():
            if variable.value and variable.value.kind == "list":
                value = self._elsewhere(
                    self._code.program.outside(variable.name.span.path, variable.scope), variable.value
                )
                return value._replace(name=variable.name) if isinstance(value, Listed) else None
            if "DataType" in variable.type and len(writes := self._code.writes(word)) == 1:
                inner, write = writes[0]
                return self._descriptor(inner, inner.value(write.parts[-1]))
        return scope.constant(node)

    def _elsewhere(self, scope: Scope, node: Node) -> object:
        self._frames.append((scope, {}, []))
        value = self._value(node)
        self._frames.pop()
        return value

    def _descriptor(self, scope: Scope, call: Node) -> object:
        """`GetInputDesc(0)->GetDataType()`, in another function."""
        fetched = scope.value(call.receiver) if call.is_call("GetDataType") and call.receiver else None
        tensor = self._elsewhere(scope, fetched) if fetched else None
        return Dtype(tensor) if isinstance(tensor, Given) else None

    def _call(self, call: Node) -> object:
        scope, name = self._frames[-1][0], call.text
        if "LOG" in name or "DFX" in name or name in _IRRELEVANT:
            return None
        if name == "IsEmpty":
            return False
        if name in (AI_CORE, AI_CPU) and call.arguments:
            tensors = {
                side: [self._value(a) for given in call.arguments if given.is_call(macro) for a in given.arguments]
                for macro, side in MACROS.items()
            }
            self.started.append(Started(name, call.arguments[0].text, scope.word_span(call), not self._doubts, tensors))
            return "ACLNN_SUCCESS"
        owner = self._value(call.receiver) if call.receiver else None
        given = list(map(self._value, call.arguments))
        self._forget_lent(call)
        self.asks_for_soc |= name in ("GetSocVersion", "GetCurNpuArch") or name.lower().startswith("isregbase")
        if name in ("GetSocVersion", "GetCurNpuArch"):
            version = self._soc.name.upper().replace("910_95", "950")
            return (
                self._soc.npu_arch
                if name == "GetCurNpuArch"
                else SOC_VERSIONS.index(version)
                if version in SOC_VERSIONS
                else None
            )
        if (slot := _DESCRIPTOR.fullmatch(name)) and given and isinstance(given[0], int):
            return Given(f"{slot[1].lower()} {given[0]}")
        if isinstance(owner, Given):
            return Dtype(owner) if name == "GetDataType" else None
        if isinstance(owner, Listed) or (given and isinstance(given[0], Listed) and name in ("find", "count", "begin")):
            return self._of_list(call, owner or given[0], given[-1] if given else None)
        if name == "CheckType" and len(given) == 2:
            return self._has(call, given[1], given[0])
        if re.fullmatch(r"(?i)IsRegBase\w*", name) and not scope.callees(call):
            return self._soc.npu_arch and self._soc.npu_arch == _REGISTER_BASED
        if given and isinstance(given[0], Given) and (name == "Cast" or _SAME_TENSOR.fullmatch(name)):
            return given[0]._replace(is_cast=given[0].is_cast or name == "Cast")
        callees = [callee for callee in scope.callees(call) if callee.is_sound][:1]
        if callees and (len(self._frames) >= _DEEPEST_CALL or self._steps > _MOST_STEPS):
            self.is_complete = False
            return None
        return next((self._enter(inner, given) for inner in self._code.scopes(callees)), None)

    def _forget_lent(self, call: Node) -> None:
        """The callee may write through an address or a reference. A tensor that it replaces stands for the same one."""
        scope, values, _ = self._frames[-1]
        for position, argument in enumerate(call.arguments):
            is_address = argument.kind == "unary" and argument.text == "&"
            local = (argument.parts[0] if is_address else argument).declared
            if local and isinstance(values.get(local), int | str):
                taken = (p.type for callee in scope.callees(call) for p in callee.parameters[position : position + 1])
                if is_address or any(written.endswith("&") and not written.startswith("const") for written in taken):
                    values[local] = None

    def _of_list(self, call: Node, listed: object, wanted: object) -> object:
        if call.text in ("begin", "cbegin", "end", "cend"):
            return listed if "begin" in call.text else "end"
        has = self._has(call, listed, wanted) if call.text in ("find", "count", "contains") else None
        return has if has is None or call.text != "find" else "found" if has else "end"

    def _has(self, call: Node, listed: object, wanted: object) -> bool | None:
        if not isinstance(listed, Listed):
            return None
        keys = tuple(item.items[0] if isinstance(item, Listed) and item.items else item for item in listed.items)
        if isinstance(wanted, Dtype) and not wanted.of.is_cast and None not in keys:
            self.tests.append(
                Test(wanted.of.name, listed._replace(items=keys), self._frames[-1][0].span(call), not self._doubts)
            )
        known = self._known(wanted)
        return None if known is None or None in keys else known in keys


def stem_of(parameter: str) -> str:
    """What the definition would call an aclnn function's parameter, in letters alone."""
    return letters_of(re.sub("(Optional|Ref|Out)+$", "", parameter))
