"""The state of one editor session: open documents, settings, and the diagnostics that the client has."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ascend_analyzers.analysis import Analysis, Overrides
from ascend_analyzers.core.settings import SettingsError
from ascend_analyzers.core.source import Source
from ascend_lsp import __version__
from ascend_lsp.lsp.convert import SOURCE, Converter, path_of
from ascend_lsp.lsp.index import SymbolIndex

# Not every editor reports changes on disk, so the files behind open documents are examined this often.
_DISK_CHECK_SECONDS = 1.0


@dataclass
class _Document:
    uri: str
    version: int
    # What the client has; None until it has been told, or has asked.
    diagnostics: list[types.Diagnostic] | None = None


class Session(LanguageServer):
    def __init__(self, flags: Overrides) -> None:
        # pygls applies incremental edits by `str.splitlines`, which miscounts after a form feed.
        super().__init__(SOURCE, __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.analysis = Analysis(flags, self._warn_about_settings)
        self.index = SymbolIndex()
        self.pulls_diagnostics = False
        self._flags = flags
        self._documents: dict[str, _Document] = {}
        self._warnings: set[str] = set()
        self._pending: asyncio.Handle | None = None
        self._edited: str | None = None

    def folders(self) -> list[str]:
        uris = list(self.workspace.folders) or [self.workspace.root_uri]
        return [path_of(uri) for uri in uris if uri and uri.startswith("file:")]

    def converter(self) -> Converter:
        """Starts a request: the disk is examined afresh."""
        self.analysis.files.refresh()
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        open_uris = {path: document.uri for path, document in self._documents.items()}
        return Converter(self.analysis.source, getattr(encoding, "value", encoding), open_uris)

    def configure(self, given: object) -> None:
        """Take the editor's settings, bare or under `ascend-lsp` or `settings`. Flags still win."""
        for wrapper in ("settings", SOURCE):
            given = given.get(wrapper, given) if isinstance(given, Mapping) else given
        # Neovim sends an empty table as an empty list.
        given = given or {}
        try:
            self.analysis.configure(
                replace(self._flags, editor=given, editor_folder=(self.folders() or [os.getcwd()])[0])
            )
        except SettingsError as error:
            self._warn_about_settings(SettingsError(f"editor settings: {error}"))
        self.schedule_diagnostics()

    def update(self, uri: str, version: int, text: str) -> None:
        path = self._edited = path_of(uri)
        self._documents[path] = _Document(uri, version)
        self.analysis.files.open(Source.from_text(path, text))
        self.schedule_diagnostics()

    def forget(self, uri: str) -> None:
        path = path_of(uri)
        self.analysis.files.close(path)
        if self._documents.pop(path, None) and not self.pulls_diagnostics:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self.schedule_diagnostics()

    def pull(self, uri: str) -> list[types.Diagnostic]:
        path = path_of(uri)
        diagnostics = self._diagnostics(path, self.converter())
        if path in self._documents:
            self._documents[path].diagnostics = diagnostics
        return diagnostics

    def schedule_diagnostics(self, delay: float = 0) -> None:
        """Edits that are already waiting are applied first, so a burst of typing costs one analysis."""
        if self._pending:
            self._pending.cancel()
        self._pending = asyncio.get_running_loop().call_later(delay, self._update_diagnostics)

    def _update_diagnostics(self) -> None:
        convert, is_stale = self.converter(), False
        for path in sorted(self._documents, key=lambda path: path != self._edited):
            document = self._documents[path]
            if self.pulls_diagnostics and document.diagnostics is None:
                continue
            diagnostics = self._diagnostics(path, convert)
            if diagnostics == document.diagnostics:
                continue
            document.diagnostics, is_stale = diagnostics, True
            if not self.pulls_diagnostics:
                parameters = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
                self.text_document_publish_diagnostics(parameters)
        workspace = self.client_capabilities.workspace
        can_refresh = workspace and workspace.diagnostics and workspace.diagnostics.refresh_support
        if is_stale and self.pulls_diagnostics and can_refresh:
            self.workspace_diagnostic_refresh(None)
        if self._documents:
            self.schedule_diagnostics(_DISK_CHECK_SECONDS)

    def _diagnostics(self, path: str, convert: Converter) -> list[types.Diagnostic]:
        return [convert.diagnostic(finding) for finding in self.analysis.findings_in(path)]

    def _warn_about_settings(self, error: SettingsError) -> None:
        if str(error) not in self._warnings:
            self._warnings.add(str(error))
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"{SOURCE}: {error}"))
