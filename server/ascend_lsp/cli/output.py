"""`--output`: printing to a file that is replaced whole or not at all."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from ascend_lsp.cli.terminal import CannotRun


@contextmanager
def printing_to(path: str | None, *, as_utf8: bool) -> Iterator[None]:
    """A file is always UTF-8. Stdout is made so only for `as_utf8`, since a terminal may need another encoding."""
    if path is None or path == "-":
        if as_utf8 and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        yield
        sys.stdout.flush()
        return
    from ascend_lsp.cli.writing import replacing

    # A pipe or a device cannot be replaced.
    in_place = os.path.exists(path) and not os.path.isfile(path)
    try:
        with open(path, "wb") if in_place else replacing(path) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace")
            with redirect_stdout(text):
                yield
            text.detach()
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {str(error.strerror).lower()}") from error
