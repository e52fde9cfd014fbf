"""The settings of `diff`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ascend_analyzers.core.setting_values import read_table


@dataclass(frozen=True)
class DiffSettings:
    def updated(self, value: object, key: str) -> DiffSettings:
        return replace(self, **read_table(value, key, {}))
