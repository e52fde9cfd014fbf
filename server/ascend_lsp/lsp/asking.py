"""Asking for a command's choice in an editor that has no picker of ours."""

from __future__ import annotations

from dataclasses import replace

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ascend_analyzers.core.commands import Choices, CommandError, Invocation, Outcome
from ascend_lsp.lsp.session import Session

# VS Code shows the options as a row of buttons.
_OPTIONS_AT_ONCE = 5
_MORE = "More…"


async def run_asking(ls: Session, invocation: Invocation) -> Outcome | Choices:
    """A code action sets `ask`, as nobody reads its result. Without an answer, the choices are the result as ever."""
    has_picker = ls.has_own_interface("ascendPicker")
    outcome = ls.analysis.run(invocation)
    while isinstance(outcome, Choices) and invocation.arguments.get("ask") is True and not has_picker:
        text = ls.analysis.source(invocation.path).data
        answer = await _ask(ls, outcome)
        if answer is None:
            break
        ls.analysis.files.refresh()
        if ls.analysis.source(invocation.path).data != text:
            raise CommandError("the file changed while the question was open; run the action again")
        invocation = replace(invocation, arguments={**invocation.arguments, outcome.argument: answer})
        outcome = ls.analysis.run(invocation)
    return outcome


async def _ask(ls: Session, choices: Choices) -> str | None:
    for start in range(0, len(choices.options), _OPTIONS_AT_ONCE):
        page = list(choices.options[start : start + _OPTIONS_AT_ONCE])
        more = [_MORE] if start + len(page) < len(choices.options) else []
        items = [types.MessageActionItem(title) for title in page + more]
        try:
            picked = await ls.window_show_message_request_async(
                types.ShowMessageRequestParams(types.MessageType.Info, choices.prompt, items)
            )
        except JsonRpcException:
            return None
        if picked is None or picked.title != _MORE:
            return picked.title if picked and picked.title in page else None
    return None
