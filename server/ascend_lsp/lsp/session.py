"""The state of one editor session: open documents, settings, and the diagnostics that the client has."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ascend_analyzers.analysis import Analysis, Overrides
from ascend_analyzers.core.files import Stamps
from ascend_analyzers.core.setting_values import SettingsError
from ascend_analyzers.core.source import Source
from ascend_lsp import __version__
from ascend_lsp.lsp.convert import SOURCE, Converter, path_of
from ascend_lsp.lsp.index import SymbolIndex

# Not every editor reports changes on disk, so the files behind the diagnostics are examined this often.
_DISK_CHECK_SECONDS = 1.0
# Waiting for a fraction of the last analysis lets queued edits arrive, at no cost to small files.
_SHARE_SPENT_WAITING = 0.1
_LONGEST_WAIT_SECONDS = 0.1

# Named as in the client's workspace capabilities.
Annotation = Literal["inlay_hint", "code_lens"]


def can_refresh(capabilities: types.ClientCapabilities, feature: Annotation | Literal["diagnostics"]) -> bool:
    support = getattr(capabilities.workspace, feature, None)
    return bool(support and support.refresh_support)


@dataclass
class _Document:
    uri: str
    version: int
    # What the client has; None until it has been told, or has asked.
    diagnostics: list[types.Diagnostic] | None = None
    # The other files behind the hints and lenses that the client shows.
    annotations: dict[Annotation, Stamps] = field(default_factory=dict)


class Session(LanguageServer):
    def __init__(self, flags: Overrides) -> None:
        # pygls applies incremental edits by `str.splitlines`, which miscounts after a form feed.
        super().__init__(SOURCE, __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.analysis = Analysis(flags, self._note_bad_settings)
        self.index = SymbolIndex()
        self.initial_settings: object = None
        self.pulls_diagnostics = False
        self.is_neovim = False
        self.was_shut_down = False
        self._flags = flags
        self._documents: dict[str, _Document] = {}
        self._edited: str | None = None
        self._bad_settings: dict[str, SettingsError] = {}
        self._warned_about: set[str] = set()
        self._files_behind_diagnostics: Stamps = {}
        self._analysis_seconds = 0.0
        self._timer: asyncio.Handle | None = None

    def folders(self) -> list[str]:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        return [path_of(uri) for uri in uris if uri.startswith("file:")]

    def has_own_interface(self, capability: str) -> bool:
        """Whether a plugin has said that it does this part of a command itself."""
        experimental = self.client_capabilities.experimental
        return isinstance(experimental, Mapping) and bool(experimental.get(capability))

    def converter(self) -> Converter:
        """Starts a request: the disk is examined afresh."""
        self.analysis.files.refresh()
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        open_uris = {path: document.uri for path, document in self._documents.items()}
        return Converter(
            self.analysis.source, getattr(encoding, "value", encoding), open_uris, is_neovim=self.is_neovim
        )

    async def fetch_settings(self) -> None:
        workspace = self.client_capabilities.workspace
        if workspace and workspace.configuration:
            request = types.ConfigurationParams([types.ConfigurationItem(section=SOURCE)])
            for given in await self.workspace_configuration_async(request):
                if given is not None:
                    self.configure(given)

    def configure(self, given: object) -> None:
        """Lay the editor's settings over those it started the server with. Flags still win."""
        initial, later = _unwrapped(self.initial_settings), _unwrapped(given)
        settings = {**initial, **later} if isinstance(initial, Mapping) and isinstance(later, Mapping) else later
        folder = next(iter(self.folders()), None) or os.getcwd()
        try:
            self.analysis.configure(replace(self._flags, editor=settings or initial, editor_folder=folder))
        except SettingsError as error:
            self._warn(f"the editor's settings are ignored: {error}")
        self._refresh_annotations(everything=True)
        self.schedule_diagnostics()

    def update(self, uri: str, version: int, text: str) -> None:
        path = self._edited = path_of(uri)
        self._bad_settings.clear()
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
        self._warn_about_bad_settings()
        return diagnostics

    @contextmanager
    def annotating(self, kind: Annotation, path: str) -> Iterator[None]:
        """A client asks again when the document changes; for the other files read here, it has to be told."""
        with self.analysis.files.recording() as stamps:
            yield
        if path in self._documents and can_refresh(self.client_capabilities, kind):
            self._documents[path].annotations[kind] = stamps

    def schedule_diagnostics(self) -> None:
        self._drop_finished_handlers()
        self.stop_watching()
        wait = min(self._analysis_seconds * _SHARE_SPENT_WAITING, _LONGEST_WAIT_SECONDS)
        self._timer = asyncio.get_running_loop().call_later(wait, self._update_diagnostics)

    def stop_watching(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _watch_disk(self) -> None:
        if self._documents:
            self._timer = asyncio.get_running_loop().call_later(_DISK_CHECK_SECONDS, self._examine_disk)

    def _examine_disk(self) -> None:
        self.analysis.files.refresh()
        # Neovim pulls for only one of the files that it opens at once, as when it restores a session.
        all_have_asked = all(document.diagnostics is not None for document in self._documents.values())
        if all_have_asked and self.analysis.files.unchanged(self._files_behind_diagnostics):
            self._watch_disk()
            self._refresh_annotations()
        else:
            self._update_diagnostics(await_pulls=False)

    def _update_diagnostics(self, *, await_pulls: bool = True) -> None:
        self._watch_disk()
        self._files_behind_diagnostics.clear()
        convert, started, is_stale = self.converter(), time.monotonic(), False
        for path in sorted(self._documents, key=lambda path: path != self._edited):
            document = self._documents[path]
            if self.pulls_diagnostics and document.diagnostics is None:
                if await_pulls:
                    continue
                document.diagnostics = []
            diagnostics = self._diagnostics(path, convert)
            if diagnostics == document.diagnostics:
                continue
            document.diagnostics, is_stale = diagnostics, True
            if not self.pulls_diagnostics:
                parameters = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
                self.text_document_publish_diagnostics(parameters)
        self._analysis_seconds = time.monotonic() - started
        if is_stale and self.pulls_diagnostics:
            self.workspace_diagnostic_refresh(None)
        self._refresh_annotations()
        self._warn_about_bad_settings()

    def _refresh_annotations(self, *, everything: bool = False) -> None:
        stale = set()
        for document in self._documents.values():
            for kind, stamps in list(document.annotations.items()):
                if everything or not self.analysis.files.unchanged(stamps):
                    stale.add(kind)
                    del document.annotations[kind]
        if "inlay_hint" in stale:
            self.workspace_inlay_hint_refresh(None)
        if "code_lens" in stale:
            self.workspace_code_lens_refresh(None)

    def _diagnostics(self, path: str, convert: Converter) -> list[types.Diagnostic]:
        with self.analysis.files.recording() as stamps:
            diagnostics = [convert.diagnostic(finding) for finding in self.analysis.findings_in(path)]
        if path in self._documents:
            self._files_behind_diagnostics |= stamps
        faults = [(error.span, str(error)) for error in self._bad_settings.values() if error.span]
        return diagnostics + [convert.settings_problem(*fault) for fault in faults if fault[0].path == path]

    def _note_bad_settings(self, error: SettingsError) -> None:
        self._bad_settings[str(error)] = error

    def _warn_about_bad_settings(self) -> None:
        """A settings file that is open gets a diagnostic in place of a message for each keystroke."""
        for message, error in self._bad_settings.items():
            if message not in self._warned_about and not (error.span and error.span.path in self._documents):
                self._warned_about.add(message)
                self._warn(message)
        self._bad_settings.clear()

    def _warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"{SOURCE}: {message}"))

    def _drop_finished_handlers(self) -> None:
        """pygls keeps a future for every notification, which would grow with each edit."""
        futures = getattr(self.protocol, "_request_futures", {})
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]


def _unwrapped(settings: object) -> object:
    """Settings come bare, or under `settings` or `ascend-lsp`."""
    for wrapper in ("settings", SOURCE):
        if isinstance(settings, Mapping):
            settings = settings.get(wrapper, settings)
    return settings or {}
