"""Between the analyzers' paths and byte spans, and the protocol's URIs and positions. Nothing else converts them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence

from lsprotocol import types
from pygls import uris

from ascend_analyzers.core.commands import Invocation
from ascend_analyzers.core.features import (
    Action,
    Completion,
    CompletionKind,
    Hover,
    InlayHint,
    Lens,
    Symbol,
    SymbolKind,
)
from ascend_analyzers.core.findings import Edit, Finding, Fix, Severity
from ascend_analyzers.core.source import Source, Span
from ascend_lsp.lsp.index import FlatSymbol

_CODECS: dict[str, tuple[str, int]] = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}
_SYMBOL_KINDS = {
    SymbolKind.OPERATOR: types.SymbolKind.Class,
    SymbolKind.TENSOR: types.SymbolKind.Field,
    SymbolKind.ATTRIBUTE: types.SymbolKind.Property,
    SymbolKind.SOC: types.SymbolKind.Module,
    SymbolKind.GRAPH: types.SymbolKind.Namespace,
    SymbolKind.SIZE: types.SymbolKind.Constant,
    SymbolKind.AXIS: types.SymbolKind.Variable,
    SymbolKind.NODE: types.SymbolKind.Function,
}
_COMPLETION_KINDS = {
    CompletionKind.METHOD: types.CompletionItemKind.Method,
    CompletionKind.CONSTANT: types.CompletionItemKind.EnumMember,
    CompletionKind.NAME: types.CompletionItemKind.Value,
}
SOURCE = "ascend-lsp"


def path_of(uri: str) -> str:
    """A document that is not a file, such as `untitled:1`, gets a name without a folder, and so has no neighbours."""
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.normpath(path) if path else uri.replace("/", "%2F").replace("\\", "%5C")


def _visible(name: str) -> str:
    """The protocol forbids a blank name, and VS Code drops the whole outline for one."""
    return name if name.replace("\ufeff", "").strip() else f'"{name}"'


class Converter:
    """Make one for each request: it keeps the text of the files it has seen."""

    def __init__(
        self, read: Callable[[str], Source], encoding: str, open_uris: Mapping[str, str], *, is_neovim: bool = False
    ) -> None:
        self._is_neovim = is_neovim
        self._read = read
        self._codec, self._unit_size = _CODECS[encoding]
        self._open_uris = open_uris
        self._sources: dict[str, Source] = {}

    def uri(self, path: str) -> str:
        """An open document keeps the client's own spelling of its URI."""
        return self._open_uris.get(path) or uris.from_fs_path(path) or path

    def offset(self, path: str, position: types.Position) -> int:
        source = self._source(path)
        if position.line >= len(source.line_starts):
            return len(source.data)
        line = source.line_span(position.line)
        before = source.text(line.start, line.end).encode(self._codec)[: position.character * self._unit_size]
        return line.start + len(before.decode(self._codec, "ignore").encode())

    def span(self, path: str, range_: types.Range) -> Span:
        return Span(path, self.offset(path, range_.start), self.offset(path, range_.end))

    def range(self, span: Span) -> types.Range:
        source = self._source(span.path)
        return types.Range(self._position(source, span.start), self._position(source, span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = [types.DiagnosticRelatedInformation(self.location(r.span), r.message) for r in finding.related]
        return types.Diagnostic(
            range=self.range(finding.span),
            message=finding.message,
            severity=_SEVERITIES[finding.severity],
            code=finding.rule,
            source=SOURCE,
            related_information=related or None,
        )

    def quick_fix(self, finding: Finding, fix: Fix) -> types.CodeAction:
        return types.CodeAction(
            title=fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[self.diagnostic(finding)],
            # Editors apply a preferred fix unasked.
            is_preferred=fix.safe,
            edit=self.workspace_edit(fix),
            data={"safe": fix.safe},
        )

    def workspace_edit(self, fix: Fix) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for edit in fix.edits:
            changes.setdefault(self.uri(edit.span.path), []).append(self._text_edit(edit))
        if not fix.creates and not fix.moves:
            return types.WorkspaceEdit(changes=changes)
        changes |= {self.uri(path): [types.TextEdit(self._empty_file(), text)] for path, text in fix.creates}
        # No options: with `ignoreIfExists`, Neovim makes no folder for the file.
        creations = [types.CreateFile(self.uri(path)) for path, _ in fix.creates]
        edits = [
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, None), edits)
            for uri, edits in changes.items()
        ]
        renames = [types.RenameFile(self.uri(old), self.uri(new)) for old, new in fix.moves]
        return types.WorkspaceEdit(document_changes=[*creations, *edits, *renames])

    def _text_edit(self, edit: Edit) -> types.TextEdit:
        span, source = edit.span, self._source(edit.span.path)
        if not source.data:
            return types.TextEdit(self._empty_file(), edit.text)
        newline = source.newline
        appends_lines = span.start == len(source.data) and source.data.endswith(newline.encode())
        if self._is_neovim and appends_lines and edit.text.endswith(newline):
            # After the last line end Neovim would add a blank line too, so the same text goes in before it.
            before = Span(span.path, span.start - len(newline), span.start - len(newline))
            return types.TextEdit(self.range(before), newline + edit.text.removesuffix(newline))
        return types.TextEdit(self.range(span), edit.text)

    def _empty_file(self) -> types.Range:
        """Neovim's empty buffer has one line. Left there, it ends a test CSV in the blank line that drops all cases."""
        return types.Range(types.Position(0, 0), types.Position(1 if self._is_neovim else 0, 0))

    def command(self, title: str, invocation: Invocation) -> types.Command:
        argument = {"uri": self.uri(invocation.path), **invocation.arguments}
        if invocation.offset is not None:
            position = self._position(self._source(invocation.path), invocation.offset)
            argument["position"] = {"line": position.line, "character": position.character}
        return types.Command(title, invocation.command, arguments=[argument])

    def action(self, action: Action) -> types.CodeAction:
        return types.CodeAction(action.title, action.kind, command=self.command(action.title, action.invocation))

    def lens(self, lens: Lens) -> types.CodeLens:
        command = self.command(lens.title, lens.invocation) if lens.invocation else types.Command(lens.title, "")
        return types.CodeLens(self.range(lens.span), command)

    def fold(self, span: Span) -> types.FoldingRange:
        lines = self.range(span)
        return types.FoldingRange(lines.start.line, lines.end.line)

    def hover(self, hover: Hover) -> types.Hover:
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, hover.markdown), self.range(hover.span))

    def inlay_hint(self, hint: InlayHint) -> types.InlayHint:
        tooltip = types.MarkupContent(types.MarkupKind.Markdown, hint.tooltip) if hint.tooltip else None
        kind = types.InlayHintKind.Parameter
        return types.InlayHint(self.range(hint.span).end, hint.label, kind, tooltip=tooltip, padding_left=True)

    def completions(self, items: Sequence[Completion]) -> list[types.CompletionItem]:
        return [
            types.CompletionItem(
                label=item.label,
                kind=_COMPLETION_KINDS[item.kind],
                detail=item.detail or None,
                documentation=types.MarkupContent(types.MarkupKind.Markdown, item.documentation)
                if item.documentation
                else None,
                filter_text=item.label,
                sort_text=f"{rank:04}",
                text_edit=types.TextEdit(self.range(item.span), item.text),
            )
            for rank, item in enumerate(items)
        ]

    def document_symbol(self, symbol: Symbol) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=_visible(symbol.name),
            kind=_SYMBOL_KINDS[symbol.kind],
            range=self.range(symbol.span),
            selection_range=self.range(symbol.name_span),
            detail=symbol.detail or None,
            children=[self.document_symbol(child) for child in symbol.children],
        )

    def symbol_information(self, symbol: FlatSymbol) -> types.SymbolInformation:
        return types.SymbolInformation(
            name=_visible(symbol.name),
            kind=_SYMBOL_KINDS[symbol.kind],
            location=self.location(symbol.span),
            container_name=symbol.container,
        )

    def settings_problem(self, span: Span, message: str) -> types.Diagnostic:
        # The message starts with the place, for the command line.
        message = message.removeprefix(span.path).partition(": ")[2]
        return types.Diagnostic(self.range(span), message, types.DiagnosticSeverity.Error, source=SOURCE)

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = self._read(path)
        return self._sources[path]

    def _position(self, source: Source, offset: int) -> types.Position:
        line = source.line_span(number := source.line_of(offset))
        before = source.text(line.start, min(offset, line.end))
        return types.Position(number, len(before.encode(self._codec)) // self._unit_size)
