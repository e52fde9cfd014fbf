"""Starting the server, and the protocol's methods that concern the whole session."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types

from ascend_analyzers.api.registry import COMMANDS
from ascend_analyzers.base.language import language_of, speak, tr
from ascend_analyzers.base.workspace import Overrides, Workspace
from ascend_lsp.lsp.abilities import Abilities
from ascend_lsp.lsp.actions import APPLY_FIX
from ascend_lsp.lsp.commands import STATUS, check_workspace, handler_for, status
from ascend_lsp.lsp.convert import SOURCE
from ascend_lsp.lsp.features import FEATURES, Feature
from ascend_lsp.lsp.pipes import Output, end_soon
from ascend_lsp.lsp.protocol import is_unexpected
from ascend_lsp.lsp.session import Session
from ascend_lsp.lsp.worker import Request, Urgency
from ascend_lsp.lsp.workspace_check import CHECK_WORKSPACE

Handler = TypeVar("Handler", bound=Callable[..., Any])
# A request waits this long for a working thread each time that it has touched the disk.
_THREAD_SWITCH_SECONDS = 0.0005
# Deeply nested code needs more than the half megabyte that macOS gives a thread.
_THREAD_STACK_BYTES = 16 * 1024 * 1024
# The cycles of one evaluation die young. Without full collections, the results that caches drop would pile up.
_COLLECTIONS = (10_000, 5, 1)
_FEATURES: list[tuple[str, object, Callable[..., Any]]] = []


def _feature(method: str, options: object = None) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return register


def create_server(flags: Overrides) -> Session:
    session = Session(flags)
    for method, options, handler in _FEATURES:
        session.feature(method, options)(handler)
    for feature in FEATURES:
        session.feature(feature.method, feature.options)(_on_its_document(feature))
    for command in (*COMMANDS, APPLY_FIX):
        session.command(command)(handler_for(command))
    session.command(STATUS)(status)
    session.command(CHECK_WORKSPACE)(check_workspace)
    return session


def _on_its_document(feature: Feature) -> Callable[[Session, Any], Awaitable[object]]:
    async def handle(ls: Session, params: Any) -> object:
        def work(request: Request) -> object:
            return feature.handler(request, params)

        path = ls.path_of(params.text_document.uri)
        if feature.annotation:
            return await ls.refresher.annotate(feature.annotation, path, work)
        return await ls.answer(path, work)

    return handle


def serve(flags: Overrides) -> int:
    logging.getLogger("pygls.protocol.json_rpc").addFilter(is_unexpected)
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    threading.stack_size(_THREAD_STACK_BYTES)
    session = create_server(flags)
    # What has been imported stays, so no collection needs to look at it again.
    gc.freeze()
    gc.set_threshold(*_COLLECTIONS)
    session.protocol.set_writer(Output(sys.stdout.buffer, session.exit_code))
    # pygls answers `exit` with `SystemExit`.
    with suppress(KeyboardInterrupt, SystemExit):
        asyncio.run(_handle_messages(session))
    end_soon(session.exit_code())
    return session.exit_code()


async def _handle_messages(session: Session) -> None:
    async for body in session.inbox.read(sys.stdin.fileno()):
        await session.protocol.receive(body, session.refresher.finish)
    await session.refresher.finish()


@_feature(types.INITIALIZE)
def initialize(ls: Session, params: types.InitializeParams) -> None:
    ls.protocol.was_initialized, ls.client = True, Abilities.of(params)
    if not ls.client.action_literals:
        # Such a client takes only `true` for the capability.
        del ls.protocol.fm.feature_options[types.TEXT_DOCUMENT_CODE_ACTION]
    if ls.client.pulls_diagnostics:
        options = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False, identifier=SOURCE)
        ls.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, options)(pull_diagnostics)
    ls.initial_settings = params.initialization_options
    ls.configure(None)
    workspace = Workspace(ls.analysis.overrides, lambda _: None)
    speak(
        workspace.project(os.path.join(workspace.overrides.editor_folder, "")).settings.language
        or language_of(params.locale)
    )


@_feature(types.INITIALIZED)
async def initialized(ls: Session, params: types.InitializedParams) -> None:
    await ls.fetch_settings()


@_feature(types.SHUTDOWN)
def shutdown(ls: Session, params: None) -> None:
    ls.protocol.was_shut_down = True


async def pull_diagnostics(
    ls: Session, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    return types.RelatedFullDocumentDiagnosticReport(await ls.refresher.pull(ls.path_of(params.text_document.uri)))


@_feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
async def did_change_configuration(ls: Session, params: types.DidChangeConfigurationParams) -> None:
    if params.settings is None:
        await ls.fetch_settings()
    else:
        ls.configure(params.settings)


@_feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def did_change_workspace_folders(ls: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.configure(ls.later_settings)


@_feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    ls.update(params.text_document.uri, params.text_document.version, params.text_document.text)


@_feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        ls.change(params.text_document.uri, params.text_document.version, params.content_changes[-1].text)


@_feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Session, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)


@_feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    ls.refresher.schedule()
    ls.analysis.files.note_saved(path := ls.path_of(params.text_document.uri))
    ls.workspace_check.recheck(path)


@_feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_watched_files(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    ls.index.expire()
    ls.refresher.schedule()


@_feature(types.WORKSPACE_SYMBOL)
async def workspace_symbol(ls: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    paths = [path for path, document in ls.documents.items() if not document.is_dump]
    folders, convert = ls.folders(), ls.converter(ls.index.analysis)

    def search() -> list[types.SymbolInformation]:
        return list(map(convert.symbol_information, ls.index.search(params.query, folders, paths)))

    return await ls.surveys.run(ls.snapshot(), search, Urgency.ASKED, tr("Indexing operators"))
