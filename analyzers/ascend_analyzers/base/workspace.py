"""Files and the settings that apply to each. Work that needs no analyzer starts here, and loads none."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct, field

from ascend_analyzers.base.files import Files, Unreadable
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.setting_values import SettingsError
from ascend_analyzers.base.settings import Settings
from ascend_analyzers.base.settings_file import load_settings, misnamed_file_in, settings_file_in
from ascend_analyzers.base.source import Source

# One level of `limits.nesting` takes several Python frames.
_RECURSION_LIMIT = 4000
_DEFAULTS = Settings()


class Overrides(Struct, frozen=True):
    """Raw settings that win over any file's: the editor's, then the flags. Each has a folder for its paths."""

    flags: Mapping[str, object] = field(default_factory=dict)
    flags_folder: str = ""
    editor: object = field(default_factory=dict)
    editor_folder: str = ""
    # A settings file to use for every path, in place of the nearest one.
    settings_file: str | None = None
    # Never a setting: a checkout could forge a pass.
    cache_folder: str | None = None

    def applied_to(self, settings: Settings) -> Settings:
        return settings.updated(self.editor, self.editor_folder).updated(self.flags, self.flags_folder)


class Workspace:
    """Not thread-safe. Call `files.refresh()` whenever the disk may have changed.

    Settings that cannot be used raise `SettingsError`, unless `on_bad_settings` takes it; then the defaults apply.
    """

    def __init__(
        self, overrides: Overrides | None = None, on_bad_settings: Callable[[SettingsError], None] | None = None
    ) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.files = Files()
        self._on_bad_settings = on_bad_settings
        self._bootstrap = Project(self.files, _DEFAULTS)
        self.configure(overrides or Overrides())

    def configure(self, overrides: Overrides) -> None:
        """Raises `SettingsError`, and changes nothing, if the overrides cannot be used."""
        overrides.applied_to(_DEFAULTS)
        if overrides != getattr(self, "overrides", None):
            self.overrides = overrides
            # By settings file: the settings as the file gave them, and the project they make.
            self._projects: dict[str | None, tuple[Settings, Project]] = {}

    def mirror(self, buffers: Sequence[Source], overrides: Overrides) -> None:
        """Take over the buffers and settings of a workspace on another thread, and start a new revision."""
        self.configure(overrides)
        self.files.refresh()
        for path in {known.path for known in self.files.buffers()} - {buffer.path for buffer in buffers}:
            self.files.close(path)
        for buffer in buffers:
            if self.files.buffer(buffer.path) is not buffer:
                self.files.open(buffer)

    def settings_file(self, path: str) -> str | None:
        """The nearest one at or above a file's folder decides."""
        return self.overrides.settings_file or _nearest_settings_file(self._bootstrap, os.path.dirname(path))

    def project(self, path: str) -> Project:
        settings_file, was_named = self.settings_file(path), self.overrides.settings_file is not None
        settings = _file_settings(self._bootstrap, settings_file, was_named) if settings_file else _DEFAULTS
        if isinstance(settings, SettingsError):
            self._complain(settings)
            settings = _DEFAULTS
        if settings_file not in self._projects or self._projects[settings_file][0] is not settings:
            self._projects[settings_file] = (
                settings,
                Project(
                    self.files,
                    self.overrides.applied_to(settings),
                    self.overrides.editor_folder or self.overrides.flags_folder,
                ),
            )
        return self._projects[settings_file][1]

    def source(self, path: str) -> Source:
        """The text that spans refer to; empty if the file is gone or cannot be read."""
        limits = self.project(path).settings.limits
        with suppress(Unreadable, LimitExceeded):
            return self.files.buffer(path) or self.files.read(path, max(limits.file_size, limits.dump_size))
        return Source(path, b"")

    def _complain(self, error: SettingsError) -> None:
        if self._on_bad_settings is None:
            raise error
        self._on_bad_settings(error)


@cached(keep=2048)
def _nearest_settings_file(bootstrap: Project, folder: str) -> str | None:
    if not folder:
        return None
    parent = os.path.dirname(folder)
    return (
        settings_file_in(bootstrap.files, folder)
        or _misnamed_in(folder)
        or (_nearest_settings_file(bootstrap, parent) if parent != folder else None)
    )


def _misnamed_in(folder: str) -> str | None:
    """Not recorded, or every result would rest on all the entries of the folders above it."""
    with suppress(OSError, ValueError):
        if name := misnamed_file_in(os.listdir(folder)):
            return os.path.join(folder, name)
    return None


@cached(keep=16)
def _file_settings(bootstrap: Project, path: str, was_named: bool) -> Settings | SettingsError:
    try:
        return load_settings(bootstrap.files, path, was_named=was_named)
    except SettingsError as error:
        return error
