"""Between the analyzers' records with byte spans, and the protocol's with positions. Nothing else converts them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from lsprotocol import types

from ascend_analyzers.base.commands import Invocation
from ascend_analyzers.base.features import Completion, CompletionKind, Hover, InlayHint, Lens, Symbol, SymbolKind
from ascend_analyzers.base.findings import Finding, Severity
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.base.workspace import Workspace
from ascend_lsp.lsp.abilities import Abilities
from ascend_lsp.lsp.index import FlatSymbol
from ascend_lsp.lsp.plain_text import plain_text
from ascend_lsp.lsp.uris import uri_of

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
_FIRST_COMPLETION_KINDS = _COMPLETION_KINDS | {CompletionKind.CONSTANT: types.CompletionItemKind.Enum}
SOURCE = "ascend-lsp"
_MOST_SOURCES = 32


def _markup(markdown: str, as_markdown: bool) -> types.MarkupContent:
    if as_markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, markdown)
    return types.MarkupContent(types.MarkupKind.PlainText, plain_text(markdown))


def _visible(name: str) -> str:
    """The protocol forbids a blank name, and VS Code drops the whole outline for one."""
    return name if name.replace("\ufeff", "").strip() else f'"{name}"'


class Converter:
    """Make one for each request: it keeps the text of the latest files."""

    def __init__(
        self,
        workspace: Workspace,
        encoding: str,
        documents: Mapping[str, types.VersionedTextDocumentIdentifier],
        client: Abilities,
    ) -> None:
        self.client = client
        self._workspace = workspace
        self._codec, self._unit_size = _CODECS[encoding]
        self._documents = documents
        self.source = lru_cache(_MOST_SOURCES)(workspace.source)

    def uri(self, path: str) -> str:
        """An open document keeps the client's own spelling of its URI."""
        document = self._document(path)
        return document.uri if document else uri_of(path)

    def version(self, path: str) -> int | None:
        document = self._document(path)
        return document.version if document else None

    def _document(self, path: str) -> types.VersionedTextDocumentIdentifier | None:
        return self._documents.get(self._workspace.files.opened_as(path) or path)

    def offset(self, path: str, position: types.Position) -> int:
        source = self.source(path)
        if position.line >= len(source.line_starts):
            return len(source.data)
        line = source.line_span(position.line)
        before = source.text(line.start, line.end).encode(self._codec)[
            : max(0, position.character - self._margin(source, position.line)) * self._unit_size
        ]
        return line.start + len(before.decode(self._codec, "ignore").encode())

    def span(self, path: str, range_: types.Range) -> Span:
        return Span(path, self.offset(path, range_.start), self.offset(path, range_.end))

    def range(self, span: Span) -> types.Range:
        source = self.source(span.path)
        return types.Range(self._position(source, span.start), self._position(source, span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        others = finding.related if self.client.related_information else ()
        related = [types.DiagnosticRelatedInformation(self.location(r.span), r.message) for r in others]
        return types.Diagnostic(
            range=self.range(finding.span),
            message=finding.message,
            severity=_SEVERITIES[finding.severity],
            code=finding.rule,
            source=SOURCE,
            related_information=related or None,
        )

    def command(self, title: str, invocation: Invocation) -> types.Command:
        argument = {"uri": self.uri(invocation.path), **invocation.arguments}
        if invocation.offset is not None:
            position = self._position(self.source(invocation.path), invocation.offset)
            argument["position"] = {"line": position.line, "character": position.character}
        return types.Command(title, invocation.command, arguments=[argument])

    def lens(self, lens: Lens) -> types.CodeLens:
        command = self.command(lens.title, lens.invocation) if lens.invocation else types.Command(lens.title, "")
        return types.CodeLens(self.range(lens.span), command)

    def fold(self, span: Span) -> types.FoldingRange:
        lines = self.range(span)
        return types.FoldingRange(lines.start.line, lines.end.line)

    def hover(self, hover: Hover) -> types.Hover:
        return types.Hover(_markup(hover.markdown, self.client.markdown_hovers), self.range(hover.span))

    def inlay_hint(self, hint: InlayHint) -> types.InlayHint:
        tooltip = _markup(hint.tooltip, self.client.markdown_hovers) if hint.tooltip else None
        kind = types.InlayHintKind.Parameter
        return types.InlayHint(self.range(hint.span).end, hint.label, kind, tooltip=tooltip, padding_left=True)

    def completions(self, items: Sequence[Completion]) -> list[types.CompletionItem]:
        kinds = _COMPLETION_KINDS if self.client.later_completion_kinds else _FIRST_COMPLETION_KINDS
        return [
            types.CompletionItem(
                label=item.label,
                kind=kinds[item.kind],
                detail=item.detail or None,
                documentation=_markup(item.documentation, self.client.markdown_completions)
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

    def _position(self, source: Source, offset: int) -> types.Position:
        if offset < 0:
            return types.Position(0, 0)
        line = source.line_span(number := source.line_of(offset))
        before = source.text(line.start, min(offset, line.end))
        return types.Position(number, len(before.encode(self._codec)) // self._unit_size + self._margin(source, number))

    def _margin(self, source: Source, line: int) -> int:
        """An editor that hands over a byte-order mark as text also counts it."""
        is_counted = source.has_bom and line == 0 and self._document(source.path)
        return len("\ufeff".encode(self._codec)) // self._unit_size if is_counted else 0
