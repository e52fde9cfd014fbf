"""The pipes to the client. When it has gone, the server ends at once and quietly, whatever its threads are doing."""

from __future__ import annotations

import io
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, BinaryIO, NoReturn

from ascend_lsp.lsp.showing import remove_shown_files

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Cancelled work stops at its next checkpoint, which a single long step can put off.
_SECONDS_FOR_THREADS_TO_END = 0.5


class Input(io.BufferedIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._stream.readline()

    def read(self, size: int | None = -1, /) -> bytes:
        """A message that breaks off is the end of the input."""
        body = self._stream.read(size or 0)
        return body if len(body) == size else b""


class Output(io.BufferedIOBase):
    def __init__(self, stream: BinaryIO, exit_code: Callable[[], int]) -> None:
        self._stream, self._exit_code = stream, exit_code

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            written = self._stream.write(data)
            self._stream.flush()
        except OSError:
            _end(self._exit_code())
        return written

    def close(self) -> None:
        """pygls closes its output on `exit`, and then answers the requests that it cancels."""


def end_soon(code: int) -> None:
    timer = threading.Timer(_SECONDS_FOR_THREADS_TO_END, _end, [code])
    timer.daemon = True
    timer.start()


def _end(code: int) -> NoReturn:
    """An ordinary exit waits for every thread, even the one that is reading the input."""
    remove_shown_files()
    os._exit(code)
