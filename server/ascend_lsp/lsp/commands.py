"""`workspace/executeCommand`. A command takes one object: `uri`, perhaps `position`, and its own arguments."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from ascend_analyzers.core.commands import Choices, CommandError, Invocation, Outcome
from ascend_analyzers.hardware.repository import soc_catalogue
from ascend_lsp import __version__
from ascend_lsp.lsp.asking import run_asking
from ascend_lsp.lsp.convert import SOURCE, Converter, path_of
from ascend_lsp.lsp.session import Session
from ascend_lsp.lsp.showing import show

STATUS = "ascend.status"


def handler_for(command: str) -> Callable[..., Awaitable[dict[str, object]]]:
    async def execute(ls: Session, *arguments: Any) -> dict[str, object]:
        convert = ls.converter()
        invocation = _invocation(command, arguments, convert)
        try:
            outcome = await run_asking(ls, invocation)
            if isinstance(outcome, Outcome) and outcome.markdown and invocation.arguments.get("show") is True:
                await show(ls, command, outcome.markdown)
        except CommandError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error
        if isinstance(outcome, Choices):
            return {"choices": asdict(outcome)}
        if outcome.change:
            edit = types.ApplyWorkspaceEditParams(convert.workspace_edit(outcome.change), outcome.change.title)
            reply = await ls.workspace_apply_edit_async(edit)
            if not reply.applied:
                reason = f"the editor did not apply the edit: {reply.failure_reason or 'it gave no reason'}"
                raise JsonRpcException(reason, types.LSPErrorCodes.RequestFailed)
        # A command that a code action or a lens started has nobody waiting for its result.
        if outcome.message:
            ls.window_show_message(types.ShowMessageParams(types.MessageType.Info, f"{SOURCE}: {outcome.message}"))
        return {"message": outcome.message, "markdown": outcome.markdown, "data": outcome.data}

    return execute


def status(ls: Session, *arguments: Any) -> dict[str, object]:
    """What a status bar shows for a document."""
    path = _invocation(STATUS, arguments, ls.converter()).path
    path = os.path.join(path, "") if ls.analysis.files.is_folder(path) else path
    project = ls.analysis.project(path)
    data = {
        "version": __version__,
        "soc": project.settings.soc,
        "settingsFile": ls.analysis.settings_file(path),
        "socs": [soc.name for soc in soc_catalogue(project, os.path.dirname(path)).preferred()],
    }
    return {"message": "", "markdown": "", "data": data}


def _invocation(command: str, arguments: tuple[Any, ...], convert: Converter) -> Invocation:
    given = arguments[0] if len(arguments) == 1 else None
    given = {"uri": given} if isinstance(given, str) else given
    if not isinstance(given, Mapping) or not isinstance(given.get("uri"), str):
        raise JsonRpcInvalidParams(f"`{command}` takes one object with the `uri` of a document")
    path, position = path_of(given["uri"]), given.get("position")
    try:
        offset = None if position is None else convert.offset(path, types.Position(**position))
    except (TypeError, ValueError) as error:
        raise JsonRpcInvalidParams("`position` must have a `line` and a `character`") from error
    return Invocation(command, path, offset, {key: given[key] for key in given if key not in ("uri", "position")})
