"""The protocol's methods. The server claims no formatting or rename, so that it can run beside clangd."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from lsprotocol import types

from ascend_analyzers.analysis import Overrides, commands
from ascend_lsp.lsp.commands import handler_for
from ascend_lsp.lsp.convert import SOURCE, path_of
from ascend_lsp.lsp.index import flattened
from ascend_lsp.lsp.session import Session, can_refresh

Handler = TypeVar("Handler", bound=Callable[..., Any])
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
    for command in commands():
        session.command(command)(handler_for(command))
    return session


def serve(flags: Overrides) -> int:
    session = create_server(flags)
    session.start_io()
    return 0 if session.was_shut_down else 1


@_feature(types.INITIALIZE)
def initialize(ls: Session, params: types.InitializeParams) -> None:
    # Push or pull, never both: an editor would show each finding twice. A client that cannot be told to pull again,
    # such as Neovim 0.11, would miss what an edit in one file does to another, so it is pushed to.
    documents = params.capabilities.text_document
    can_pull = documents is not None and documents.diagnostic is not None
    ls.pulls_diagnostics = can_pull and can_refresh(params.capabilities, "diagnostics")
    if ls.pulls_diagnostics:
        options = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False, identifier=SOURCE)
        ls.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, options)(pull_diagnostics)
    ls.is_neovim = params.client_info is not None and params.client_info.name == "Neovim"
    ls.initial_settings = params.initialization_options
    ls.configure(None)


@_feature(types.INITIALIZED)
async def initialized(ls: Session, params: types.InitializedParams) -> None:
    await ls.fetch_settings()


@_feature(types.SHUTDOWN)
def shutdown(ls: Session, params: None) -> None:
    ls.stop_watching()
    ls.was_shut_down = True


def pull_diagnostics(ls: Session, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
    return types.RelatedFullDocumentDiagnosticReport(ls.pull(params.text_document.uri))


@_feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
async def did_change_configuration(ls: Session, params: types.DidChangeConfigurationParams) -> None:
    if params.settings is None:
        await ls.fetch_settings()
    else:
        ls.configure(params.settings)


@_feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    ls.update(params.text_document.uri, params.text_document.version, params.text_document.text)


@_feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        ls.update(params.text_document.uri, params.text_document.version, params.content_changes[-1].text)


@_feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Session, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)


@_feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    ls.schedule_diagnostics()


@_feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_watched_files(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    ls.index.expire()
    ls.schedule_diagnostics()


@_feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(["quickfix", "refactor", "source"]))
def code_action(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    # Neovim names the diagnostics of the cursor's line, which the range itself may not touch.
    named = [diagnostic.range for diagnostic in params.context.diagnostics if diagnostic.source == SOURCE]
    spans = [convert.span(path, range_) for range_ in (params.range, *named)]
    findings = [
        finding
        for finding in ls.analysis.findings_in(path)
        if any(finding.span.start <= span.end and span.start <= finding.span.end for span in spans)
    ]
    actions = [convert.quick_fix(finding, fix) for finding in findings for fix in finding.fixes]
    actions += [convert.quick_fix(finding, fix) for fix, finding in ls.analysis.gate.ways_to_hide(findings).items()]
    actions += map(convert.action, ls.analysis.actions(spans[0]))
    return [action for action in actions if action.kind and action.kind.startswith(tuple(params.context.only or [""]))]


@_feature(types.TEXT_DOCUMENT_CODE_LENS)
def code_lens(ls: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    with ls.annotating("code_lens", path):
        return [convert.lens(lens) for lens in ls.analysis.lenses(path)]


@_feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
def folding_range(ls: Session, params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
    """An empty list would switch off the editor's own folding."""
    convert = ls.converter()
    return [convert.fold(span) for span in ls.analysis.folds(path_of(params.text_document.uri))] or None


@_feature(types.TEXT_DOCUMENT_HOVER)
def hover(ls: Session, params: types.HoverParams) -> types.Hover | None:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    found = ls.analysis.hover(path, convert.offset(path, params.position))
    return convert.hover(found) if found else None


@_feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(ls: Session, params: types.DefinitionParams) -> list[types.Location]:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    return [convert.location(span) for span in ls.analysis.definition(path, convert.offset(path, params.position))]


@_feature(types.TEXT_DOCUMENT_REFERENCES)
def references(ls: Session, params: types.ReferenceParams) -> list[types.Location]:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    offset = convert.offset(path, params.position)
    declarations = ls.analysis.definition(path, offset) if params.context.include_declaration else []
    return [convert.location(span) for span in dict.fromkeys(declarations + ls.analysis.references(path, offset))]


@_feature(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hint(ls: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    visible = convert.span(path, params.range)
    with ls.annotating("inlay_hint", path):
        hints = ls.analysis.inlay_hints(path)
    return [convert.inlay_hint(hint) for hint in hints if visible.touches(path, hint.span.end)]


@_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", ">", ":", '"']))
def completion(ls: Session, params: types.CompletionParams) -> types.CompletionList:
    convert, path = ls.converter(), path_of(params.text_document.uri)
    items = ls.analysis.completions(path, convert.offset(path, params.position))
    return types.CompletionList(is_incomplete=False, items=convert.completions(items))


@_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolOptions(label="Ascend operators"))
def document_symbol(
    ls: Session, params: types.DocumentSymbolParams
) -> Sequence[types.DocumentSymbol] | Sequence[types.SymbolInformation]:
    convert, documents = ls.converter(), ls.client_capabilities.text_document
    symbols = ls.analysis.symbols(path_of(params.text_document.uri))
    if documents and documents.document_symbol and documents.document_symbol.hierarchical_document_symbol_support:
        return [convert.document_symbol(symbol) for symbol in symbols]
    return [convert.symbol_information(symbol) for symbol in flattened(symbols)]


@_feature(types.WORKSPACE_SYMBOL)
async def workspace_symbol(ls: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    stop, analysis = threading.Event(), ls.analysis
    try:
        arguments = (params.query, ls.folders(), analysis.files.buffers(), analysis.overrides, stop)
        matches = await asyncio.to_thread(ls.index.search, *arguments)
    finally:
        # Cancelling the request does not stop the thread. What it has indexed so far is kept.
        stop.set()
    convert = ls.converter()
    return [convert.symbol_information(match) for match in matches]
