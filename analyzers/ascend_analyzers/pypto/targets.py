"""What the cursor is on. Every format leads to the same few things, so they share hovers and navigation."""

from __future__ import annotations

from dataclasses import dataclass

from ascend_analyzers.pypto.run import Found
from ascend_analyzers.pypto.subgraphs import Subgraphs


@dataclass(frozen=True)
class TensorTarget:
    within: Found
    magic: int


@dataclass(frozen=True)
class RawTarget:
    within: Found
    magic: int


@dataclass(frozen=True)
class OperationTarget:
    within: Found
    position: int


@dataclass(frozen=True)
class NodeTarget:
    graph: Subgraphs
    node: int
    # The same node in a file of the run that says more about it.
    richer: NodeTarget | None = None


@dataclass(frozen=True)
class PartTarget:
    """A subgraph of a tile graph whose root is not at hand."""

    within: Found
    id: int


@dataclass(frozen=True)
class FunctionTarget:
    found: Found
    # Whether the cursor is on the function's own header.
    is_header: bool = False


@dataclass(frozen=True)
class WholeTarget:
    """A file that is one graph."""

    graph: Subgraphs


@dataclass(frozen=True)
class Meaning:
    markdown: str


Target = TensorTarget | RawTarget | OperationTarget | NodeTarget | PartTarget | FunctionTarget | WholeTarget | Meaning
