"""The one settings model. A file, the editor and flags all give it the same kebab-case keys."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ascend_analyzers.core.findings import Severity
from ascend_analyzers.core.limits import Limits
from ascend_analyzers.core.names import did_you_mean, nearest, quoted
from ascend_analyzers.core.source import Span

_MACRO_HEAD = re.compile(r"[A-Za-z_]\w*(\([\w\s,.]*\))?", re.ASCII)
ASCIR_ARCHITECTURES: tuple[int, ...] = (2201, 3510, 5102)


class SettingsError(Exception):
    """A setting cannot be used. `key` is its dotted name, and `span` its line if it is in a file."""

    def __init__(self, message: str, key: str = "", span: Span | None = None) -> None:
        super().__init__(message)
        self.key = key
        self.span = span


@dataclass(frozen=True)
class SocSettings:
    """Facts about a SoC that this release does not know, or knows wrongly. None keeps the built-in fact."""

    product: str | None = None
    unsupported_dtypes: tuple[str, ...] | None = None


@dataclass(frozen=True)
class AscirSettings:
    """What an AscIR dump does not say: its target, and values to try for its size symbols."""

    arch: int | None = None
    ub_size: int | None = None
    sizes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    soc: str | None = None
    ascir: AscirSettings = field(default_factory=AscirSettings)
    defines: Mapping[str, str] = field(default_factory=dict)
    include_dirs: tuple[str, ...] = ()
    extra_socs: Mapping[str, SocSettings] = field(default_factory=dict)
    extra_dtypes: tuple[str, ...] = ()
    extra_formats: tuple[str, ...] = ()
    fail_on: Severity = Severity.ERROR
    min_severity: Severity = Severity.WARNING
    limits: Limits = field(default_factory=Limits)

    def updated(self, values: object, folder: str) -> Settings:
        """These settings overlaid with raw values. Tables merge by key; relative paths start at `folder`."""
        readers: dict[str, Callable[[Any, str], Any]] = {
            "soc": lambda value, key: _text(value, key) or None,
            "ascir": lambda value, key: _ascir(self.ascir, value, key),
            "defines": lambda value, key: {**self.defines, **_defines(value, key)},
            "include-dirs": lambda value, key: _paths(value, key, folder),
            "extra-socs": lambda value, key: _socs(self.extra_socs, value, key),
            "extra-dtypes": _dtypes,
            "extra-formats": lambda value, key: _enumerators(value, key, "FORMAT_ND"),
            "fail-on": _severity,
            "min-severity": _severity,
            "limits": lambda value, key: _limits(self.limits, value, key),
        }
        return replace(self, **_read_table(values, "", readers))


def _read_table(table: object, name: str, readers: Mapping[str, Callable[[Any, str], Any]]) -> dict[str, Any]:
    """Keyword arguments for a dataclass. A null, which editors send for an unset value, is skipped."""
    # Lua cannot tell an empty table from an empty list.
    if table == []:
        return {}
    if not isinstance(table, Mapping):
        raise _wrong(name or "ascend-lsp", "a table", table)
    result = {}
    for key, value in table.items():
        dotted = f"{name}.{key}" if name else key
        if key not in readers:
            raise SettingsError(f"unknown setting `{dotted}`{_valid_choices(key, readers)}", dotted)
        if value is not None:
            result[key.replace("-", "_")] = readers[key](value, dotted)
    return result


def _valid_choices(given: str, choices: Collection[str]) -> str:
    return did_you_mean(nearest(given, choices)) or f"; expected {quoted(choices, 'or')}"


def _wrong(key: str, expected: str, value: object) -> SettingsError:
    return SettingsError(f"`{key}` must be {expected}, not {json.dumps(value, ensure_ascii=False, default=str)}", key)


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise _wrong(key, "a string", value)
    return value


def _texts(value: object, key: str) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise _wrong(key, "a list of strings", value)
    return tuple(value)


def _paths(value: object, key: str, folder: str) -> tuple[str, ...]:
    return tuple(os.path.normpath(os.path.join(folder, os.path.expanduser(path))) for path in _texts(value, key))


def _enumerators(value: object, key: str, example: str) -> tuple[str, ...]:
    for name in _texts(value, key):
        if not re.fullmatch(example.partition("_")[0] + r"_\w+", name):
            raise _wrong(key, f"a list of names such as `{example}`", name)
    return _texts(value, key)


def _dtypes(value: object, key: str) -> tuple[str, ...]:
    return _enumerators(value, key, "DT_BF16")


def _severity(value: object, key: str) -> Severity:
    labels = {severity.label: severity for severity in reversed(Severity)}
    label = _text(value, key)
    if label not in labels:
        raise SettingsError(f"`{key}` cannot be `{label}`{_valid_choices(label, labels)}", key)
    return labels[label]


def _defines(value: object, key: str) -> dict[str, str]:
    if isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        pairs = [
            (name, body if equals else "1") for name, equals, body in (d.partition("=") for d in _texts(value, key))
        ]
    defines = {}
    for name, body in pairs:
        if not _MACRO_HEAD.fullmatch(name):
            raise SettingsError(f"`{key}` holds `{name}`, which is not a macro name", key)
        if not isinstance(body, str | int | float):
            raise _wrong(f"{key}.{name}", "a string or a number", body)
        defines[name] = str(int(body) if isinstance(body, bool) else body)
    return defines


def _socs(known: Mapping[str, SocSettings], value: object, key: str) -> dict[str, SocSettings]:
    """Naming a SoC again keeps the facts that were given before."""
    tables = value if isinstance(value, Mapping) else {name: {} for name in _texts(value, key)}
    readers = {"product": _text, "unsupported-dtypes": _dtypes}
    socs = dict(known)
    for name, facts in tables.items():
        socs[name] = replace(socs.get(name, SocSettings()), **_read_table(facts, f"{key}.{name}", readers))
    return socs


def _ascir(known: AscirSettings, value: object, key: str) -> AscirSettings:
    def arch(given: object, key: str) -> int | None:
        if str(given) not in ("", *map(str, ASCIR_ARCHITECTURES)):
            raise _wrong(key, "2201, 3510 or 5102", given)
        return int(str(given)) if given else None

    def sizes(given: object, key: str) -> dict[str, int]:
        if not isinstance(given, Mapping) and given != []:
            raise _wrong(key, "a table of names and numbers", given)
        pairs = given.items() if isinstance(given, Mapping) else ()
        return {**known.sizes, **{name: _positive(size, f"{key}.{name}") for name, size in pairs}}

    return replace(known, **_read_table(value, key, {"arch": arch, "ub-size": _positive, "sizes": sizes}))


def _positive(value: object, key: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise _wrong(key, "a positive whole number", value)
    return value


def _limits(limits: Limits, value: object, key: str) -> Limits:
    readers = {limit.name.replace("_", "-"): _positive for limit in fields(Limits)}
    return replace(limits, **_read_table(value, key, readers))
