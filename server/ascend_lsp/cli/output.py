"""`--output`: printing to a file that is replaced whole or not at all."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from ascend_analyzers.base.language import tr, word
from ascend_lsp.cli.terminal import CannotRun


@contextmanager
def printing_to(path: str | None, own_start: re.Pattern[bytes], *, as_utf8: bool) -> Iterator[None]:
    """A file that holds something is replaced only if it starts as the command's reports do, with `own_start`.

    A file is always UTF-8. Stdout is made so only for `as_utf8`, since a terminal may need another encoding.
    """
    if path is None or path == "-":
        if as_utf8 and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        yield
        sys.stdout.flush()
        return
    from ascend_analyzers.base.writable import Rewrite
    from ascend_lsp.cli.writing import content_of, write_all

    # A pipe or a device cannot be replaced.
    in_place = os.path.exists(path) and not os.path.isfile(path)
    old = None if in_place else content_of(path)
    if old and old.strip() and not own_start.match(old):
        raise CannotRun(tr("--output {} would overwrite a file that is not an earlier report; delete it first", path))
    if not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise CannotRun(tr("cannot write {}: no such file or directory", path))
    printed = io.BytesIO()
    with redirect_stdout(io.TextIOWrapper(printed, encoding="utf-8", errors="backslashreplace")) as text:
        yield
    text.detach()
    if not in_place:
        write_all([Rewrite(os.path.abspath(path), old, printed.getvalue())])
        return
    try:
        with open(path, "wb") as stream:
            stream.write(printed.getvalue())
    except OSError as error:
        raise CannotRun(tr("cannot write {}: {}", path, word(str(error.strerror).lower()))) from error
