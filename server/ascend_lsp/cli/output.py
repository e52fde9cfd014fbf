"""`--output`: printing to a file that is replaced whole or not at all."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

from ascend_lsp.cli.terminal import CannotRun


@contextmanager
def printing_to(path: str | None, *, as_utf8: bool) -> Iterator[None]:
    """A file is always UTF-8. Stdout is made so only for `as_utf8`, since a terminal may need another encoding."""
    if path in (None, "-"):
        if as_utf8 and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        yield
        sys.stdout.flush()
        return
    assert path is not None
    # A pipe or a device cannot be replaced.
    in_place = os.path.exists(path) and not os.path.isfile(path)
    target = os.path.realpath(path)
    written = path if in_place else os.path.join(os.path.dirname(target), f".ascend-lsp-{os.urandom(6).hex()}")
    try:
        with open(written, "w", encoding="utf-8", errors="backslashreplace") as file, redirect_stdout(file):
            yield
        if not in_place:
            os.replace(written, target)
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {str(error.strerror).lower()}") from error
    finally:
        if not in_place:
            with suppress(OSError):
                os.unlink(written)
