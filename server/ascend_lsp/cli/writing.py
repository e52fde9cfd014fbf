"""Replacing files so that a failure leaves all of them as they were."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO

from ascend_lsp.cli.terminal import CannotRun, display_path

if TYPE_CHECKING:
    from ascend_analyzers.gate.staging import Change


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
                os.makedirs(os.path.dirname(os.path.realpath(path)), exist_ok=True)
                with _drafting(path, cleanup) as file:
                    file.write(new)
                drafts.append(file.name)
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


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """One file, which takes the place of the old one only if it was written to the end. Raises `OSError`."""
    with ExitStack() as cleanup:
        with _drafting(path, cleanup) as file:
            yield file
        os.replace(file.name, os.path.realpath(path))


@contextmanager
def _drafting(path: str, cleanup: ExitStack) -> Iterator[BinaryIO]:
    """Beside the file that a link leads to, so that the link stays one."""
    target = os.path.realpath(path)
    # A rename would replace it all the same.
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = os.path.join(os.path.dirname(target), f".ascend-lsp-{os.urandom(6).hex()}.tmp")
    cleanup.callback(_remove, draft)
    with open(draft, "xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    if os.path.exists(target):
        if hasattr(os, "chown"):
            # Root in a container must not take over a user's files.
            with suppress(OSError):
                os.chown(draft, (info := os.stat(target)).st_uid, info.st_gid)
        shutil.copymode(target, draft)


def _restore(path: str, content: bytes | None) -> None:
    if content is None:
        _remove(path)
        return
    with replacing(path) as file:
        file.write(content)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
