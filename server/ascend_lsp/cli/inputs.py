"""From the paths on the command line to the files to work on, and that work spread over all cores."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, TypeVar

from ascend_analyzers.api.basics import directory_of, text_twin
from ascend_analyzers.api.check import Checked, Checker, Input
from ascend_analyzers.base.files import Unreadable
from ascend_analyzers.base.language import speak, spoken, tr, word
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.workspace import Overrides
from ascend_lsp.cli.garbage import collect_less_often
from ascend_lsp.cli.terminal import CannotRun, complain, display_path
from ascend_lsp.cli.tracked import Tracked

if TYPE_CHECKING:
    from concurrent.futures import Executor

Result = TypeVar("Result")
Item = TypeVar("Item", Input, tuple[Input, ...])

# Below this, starting workers costs more than it saves.
_FILES_PER_WORKER = 50
_FILES_PER_BATCH = 40
_MOST_REASONS = 5
_worker_analysis: Checker | None = None


def collect_inputs(analysis: Checker, paths: Sequence[str], outcome: Checked) -> list[Input]:
    if problems := [problem for problem in map(_why_unreachable, paths) if problem]:
        raise CannotRun("; ".join(problems))
    inputs: dict[str, bool] = {}
    for path in map(os.path.abspath, paths):
        if os.path.isdir(path):
            candidates = analysis.candidates(path, outcome, Tracked(path, outcome))
            inputs |= {found: False for found in candidates if found not in inputs}
        else:
            inputs[path] = True
    return [Input(*entry) for entry in inputs.items()]


def _why_unreachable(path: str) -> str | None:
    try:
        os.stat(path)
    except OSError as error:
        return f"{path or repr(path)}: {word(str(error.strerror).lower())}"
    return None


def report_skipped(outcome: Checked) -> None:
    for path, reason in dict.fromkeys(outcome.skipped):
        complain("error" if outcome.incomplete else "warning", tr("skipped {}: {}", display_path(path), reason))


def nothing_recognised(analysis: Checker, paths: Sequence[str]) -> CannotRun:
    reasons = [f"{path} ({_why_unrecognised(analysis, os.path.abspath(path))})" for path in paths[:_MOST_REASONS]]
    more = tr(" and {} more", len(paths) - len(reasons)) if len(paths) > len(reasons) else ""
    return CannotRun(tr("found nothing to work on in {}{}", ", ".join(reasons), more))


def _why_unrecognised(analysis: Checker, path: str) -> str:
    if os.path.isdir(path):
        return tr("no operator definition below it")
    if twin := text_twin(analysis.project(path), path):
        return tr("it has no axis table; use {}", display_path(twin))
    try:
        source = analysis.project(path).read(path)
    except (Unreadable, LimitExceeded) as error:
        return str(error)
    return (
        tr("not an operator definition, part of one, or a graph dump")
        if source.data.strip()
        else tr("the file is empty")
    )


def by_directory(inputs: Sequence[Input]) -> list[tuple[Input, ...]]:
    groups: dict[str, list[Input]] = {}
    for item in inputs:
        groups.setdefault(directory_of(item.path), []).append(item)
    return list(map(tuple, groups.values()))


def run_all(
    analysis: Checker, work: Callable[[Checker, Item], Result], items: Sequence[Item], jobs: int | None
) -> Iterator[Result]:
    """An item is an input or a directory of them. Results keep the items' order. `work` must be picklable."""
    sizes = [1 if isinstance(item, Input) else len(item) for item in items]
    workers = min(jobs or _usable_cores(), sum(sizes) // _FILES_PER_WORKER, len(items))
    pool = _start_pool(workers, analysis.overrides) if workers > 1 else None
    # Neighbours go to one worker, which has then read their headers and build files already.
    numbers = dict(zip(range(len(items)), (total // _FILES_PER_BATCH for total in accumulate(sizes)), strict=True))
    batches = [[items[index] for index in batch] for _, batch in groupby(numbers, numbers.get)]
    try:
        results = (
            pool.map(partial(_run_batch, work), batches)
            if pool
            else ([work(analysis, item) for item in batch] for batch in batches)
        )
        for done, batch_results in enumerate(results, 1):
            _show_progress(f"{100 * done // len(batches)}%" * (done < len(batches)))
            yield from batch_results
    except RuntimeError as error:
        if type(error).__name__ != "BrokenProcessPool":
            raise
        raise CannotRun(tr("a worker process died, perhaps for lack of memory; try --jobs 1")) from error
    finally:
        if pool:
            _show_progress("")
            pool.shutdown(cancel_futures=True)


def _start_pool(workers: int, overrides: Overrides) -> Executor | None:
    from concurrent.futures import ProcessPoolExecutor

    try:
        # Windows cannot wait for more than 61 processes.
        return ProcessPoolExecutor(min(workers, 61), initializer=_start_worker, initargs=(overrides, spoken()))
    except (OSError, NotImplementedError):
        # Some sandboxes have no semaphores.
        return None


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:4}\r", end="", file=sys.stderr, flush=True)


def _start_worker(overrides: Overrides, language: str) -> None:
    global _worker_analysis
    speak(language)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_less_often()
    _worker_analysis = Checker(overrides)


def _run_batch(work: Callable[[Checker, Item], Result], batch: Sequence[Item]) -> list[Result]:
    assert _worker_analysis is not None
    return [work(_worker_analysis, item) for item in batch]
