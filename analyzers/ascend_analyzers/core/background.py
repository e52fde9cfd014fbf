"""Long work that a quick answer turns out to need. A server does it on another thread, and then asks again."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_started: ContextVar[Container[str] | None] = ContextVar("started", default=None)


class Postponed(BaseException):
    """It is no `Exception`, so that it is never reported as a failing reader or rule."""

    def __init__(self, title: str, work: Callable[[], None]) -> None:
        self.title, self.work = title, work


def prepare(title: str, work: Callable[[], None]) -> None:
    """`work` must not touch the caller's project. It may still be running afterwards, if the user cannot wait."""
    started = _started.get()
    if started is None:
        work()
    elif title not in started:
        raise Postponed(title, work)


@contextmanager
def postponing(started: Container[str]) -> Iterator[None]:
    """`prepare` raises `Postponed`, except for the titles that have been `started`."""
    token = _started.set(started)
    try:
        yield
    finally:
        _started.reset(token)
