"""The pipe to the client. When it has gone, the server ends at once and quietly, whatever its threads are doing."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import BinaryIO, NoReturn

from ascend_lsp.lsp.showing import remove_shown_files

# Cancelled work stops at its next checkpoint, which a single long step can put off.
_SECONDS_FOR_THREADS_TO_END = 0.5


class Output:
    def __init__(self, stream: BinaryIO, exit_code: Callable[[], int]) -> None:
        self._stream, self._exit_code = stream, exit_code

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except OSError:
            _end(self._exit_code())

    def close(self) -> None:
        """pygls closes its output on `exit`, and then answers the requests that it cancels."""


def end_soon(code: int) -> None:
    timer = threading.Timer(_SECONDS_FOR_THREADS_TO_END, _end, [code])
    timer.daemon = True
    timer.start()


def _end(code: int) -> NoReturn:
    """An ordinary exit waits for every thread that is at work."""
    remove_shown_files()
    os._exit(code)
