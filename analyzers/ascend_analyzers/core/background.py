"""Long work that a quick answer turns out to need. A server does it on another thread, and then asks again."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_started: ContextVar[Container[Hashable] | None] = ContextVar("started", default=None)


class Postponed(BaseException):
    """It is no `Exception`, so that it is never reported as a failing reader or rule."""

    def __init__(self, key: Hashable, work: Callable[[], None]) -> None:
        self.key, self.work = key, work


def prepare(key: Hashable, work: Callable[[], None]) -> None:
    """`work` must not touch the caller's project. It may still be running afterwards, if the user cannot wait."""
    started = _started.get()
    if started is None:
        work()
    elif key not in started:
        raise Postponed(key, work)


@contextmanager
def postponing(started: Container[Hashable]) -> Iterator[None]:
    """`prepare` raises `Postponed`, except for the keys that have been `started`."""
    token = _started.set(started)
    try:
        yield
    finally:
        _started.reset(token)
