"""The analysis that dumps are read with, on a thread of their own."""

from __future__ import annotations

import gc
from collections.abc import Sequence

from ascend_analyzers.analysis import Analysis, Overrides
from ascend_analyzers.core.source import Source


class DumpAnalysis(Analysis):
    def __init__(self) -> None:
        super().__init__(on_bad_settings=lambda error: None)

    def shown_files(self) -> list[str]:
        """It sees every buffer, but operators are checked elsewhere."""
        return list(filter(self.is_dump, super().shown_files()))

    def let_go(self, path: str, buffers: Sequence[Source], overrides: Overrides) -> None:
        """Free what was made of a text that is no longer open. It can be hundreds of megabytes."""
        self.mirror(buffers, overrides)
        self.forget(path if self.shown_files() else None)
        # A dump and its parts refer to each other, and full collections are rare.
        gc.collect()
