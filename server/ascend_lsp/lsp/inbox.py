"""The messages from the client, read whole on a thread of their own."""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import BinaryIO

_CONTENT_LENGTH = re.compile(rb"Content-Length:\s*(\d{1,10})\s*", re.I)


class Inbox:
    """pygls's own reader changes threads for each line, and cannot tell whether more are waiting."""

    def __init__(self) -> None:
        # None is the end of the input.
        self._bodies: asyncio.Queue[bytes | None] = asyncio.Queue()

    @property
    def waiting(self) -> int:
        return self._bodies.qsize()

    async def read(self, descriptor: int) -> AsyncIterator[bytes]:
        threading.Thread(target=self._fill, args=(descriptor, asyncio.get_running_loop()), daemon=True).start()
        while (body := await self._bodies.get()) is not None:
            yield body
            # Before the next message is taken, a request gets one turn to run on its text and one to be answered.
            await asyncio.sleep(0)
            await asyncio.sleep(0)

    def _fill(self, descriptor: int, loop: asyncio.AbstractEventLoop) -> None:
        # After `exit` the loop is closed. Python cannot shut down while a thread reads `sys.stdin` itself.
        with suppress(RuntimeError):
            try:
                with suppress(OSError, MemoryError), open(descriptor, "rb", closefd=False) as stream:
                    for body in _bodies_in(stream):
                        loop.call_soon_threadsafe(self._bodies.put_nowait, body)
            finally:
                loop.call_soon_threadsafe(self._bodies.put_nowait, None)


def _bodies_in(stream: BinaryIO) -> Iterator[bytes]:
    """A message that breaks off is the end of the input."""
    length = 0
    for line in stream:
        if header := _CONTENT_LENGTH.fullmatch(line):
            length = int(header[1])
        elif length and not line.strip():
            if len(body := stream.read(length)) < length:
                return
            yield body
            length = 0
