"""Every kind of file. A new format is registered here."""

from __future__ import annotations

from ascend_analyzers.ascir.kind import AscirKind
from ascend_analyzers.cases.kind import CasesKind
from ascend_analyzers.core.features import FileKind
from ascend_analyzers.operator.kind import OperatorKind, PrototypeKind
from ascend_analyzers.pypto.kind import PyptoKind
from ascend_analyzers.shards.kind import ShardKind
from ascend_analyzers.stats.kind import StatsKind
from ascend_analyzers.table.kind import TableKind
from ascend_analyzers.tiling.kind import TilingKind

# Hovers on one place are shown in this order.
KINDS: tuple[FileKind, ...] = (
    PrototypeKind(),
    OperatorKind(),
    TableKind(),
    TilingKind(),
    ShardKind(),
    CasesKind(),
    AscirKind(),
    PyptoKind(),
    StatsKind(),
)


def load_rules() -> None:
    """These rules are otherwise loaded only once a file of their kind is met."""
    import ascend_analyzers.ascir.rules
    import ascend_analyzers.cases.rules
    import ascend_analyzers.pypto.rules  # noqa: F401
