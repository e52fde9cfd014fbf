"""Replacing files so that a failure leaves all of them as they were."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress

from ascend_analyzers.gate.staging import Change
from ascend_lsp.cli.terminal import CannotRun, display_path


def write_all(changes: Sequence[Change], moves: Mapping[str, str] = {}) -> None:
    """Every new text is on the disk, beside its file, before the first file is replaced."""
    path = ""
    try:
        with ExitStack() as cleanup, ExitStack() as rollback:
            drafts = []
            for path, old, new in changes:
                if content_of(path) != old:
                    raise CannotRun(
                        f"{display_path(path)} was changed by something else meanwhile; nothing was written"
                    )
                drafts.append(_draft(path, new, cleanup))
            for (path, old, _), draft in zip(changes, drafts, strict=True):
                os.replace(draft, os.path.realpath(path))
                rollback.callback(_restore, path, old)
            # The deepest first: a folder's new name would change the paths inside it.
            for path, target in sorted(moves.items(), reverse=True):
                os.makedirs(os.path.dirname(target), exist_ok=True)
                os.rename(path, target)
                rollback.callback(os.rename, target, path)
            rollback.pop_all()
    except OSError as error:
        raise CannotRun(f"cannot write {display_path(path)}: {str(error.strerror or error).lower()}") from error


def content_of(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return None


def _draft(path: str, content: bytes, cleanup: ExitStack) -> str:
    """Beside the file that a link leads to, so that the link stays one."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = os.path.join(os.path.dirname(target), f".ascend-lsp-{secrets.token_hex(6)}.tmp")
    cleanup.callback(_remove, draft)
    with open(draft, "xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if os.path.exists(target):
        if hasattr(os, "chown"):
            # Root in a container must not take over a user's files.
            with suppress(OSError):
                os.chown(draft, (info := os.stat(target)).st_uid, info.st_gid)
        shutil.copymode(target, draft)
    return draft


def _restore(path: str, content: bytes | None) -> None:
    if content is None:
        _remove(path)
        return
    with ExitStack() as cleanup:
        os.replace(_draft(path, content, cleanup), os.path.realpath(path))


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
