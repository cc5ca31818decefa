# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Changes that depend on each other, each sent as soon as those before it are done."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from .errors import ApiError, RunbookError
from .plan import Change
from .run import Run
from .text import listing
from .wait import POLL_SECONDS, Polled, Waiting, together, until

# The requests that may be on their way at once.
WIDTH = 16

T = TypeVar("T")
U = TypeVar("U")


class Operation(Protocol):
    def finished(self) -> bool:
        """Whether the service is done with a request. It raises when the request has failed."""


@dataclass(eq=False)
class Job:
    """`send` returns the operation to wait for, if there is one. A job with no change only waits."""

    change: Change | None
    send: Callable[[], Operation | None]
    after: Sequence[Job | None] = ()
    title: str = ""
    _state: str = field(default="", init=False)

    def __str__(self) -> str:
        name = f"{self.change.kind} {self.change.name}" if self.change else self.title
        return name + self._state


def changes_of(jobs: Iterable[Job]) -> list[Change]:
    return [job.change for job in jobs if job.change]


def in_parallel(work: Callable[[T], U], items: Iterable[T], width: int = WIDTH) -> list[U]:
    """`map`, side by side."""
    with ThreadPoolExecutor(width) as pool:
        return list(pool.map(work, items))


def carry_out(run: Run, jobs: Sequence[Job]) -> Waiting[str]:
    """Each job comes after those that it depends on. One that fails stops only its dependents."""
    batch = _Batch(run, len(jobs))
    try:
        for job in jobs:
            batch.start(job)
        while left := [job for job in jobs if not batch.futures[job].done()]:
            yield _pending([job for job in left if job in batch.slow])
    finally:
        batch.stop()
    errors = list(dict.fromkeys(error for job in jobs if (error := batch.futures[job].exception())))
    if bug := next((error for error in errors if not isinstance(error, RunbookError)), None):
        raise bug
    if errors:
        raise together([error for error in errors if isinstance(error, RunbookError)])
    return "done"


def _pending(slow: list[Job]) -> str:
    """The line is said whenever it changes, so it names only what is slow, and of several only their kinds."""
    names = dict.fromkeys(job.change.kind + job._state if job.change and len(slow) > 1 else str(job) for job in slow)
    return f"waiting for {listing(names)}" if slow else ""


class _Batch:
    def __init__(self, run: Run, size: int) -> None:
        self._run = run
        self._pool = ThreadPoolExecutor(max(size, 1))
        self._slots, self._stopped = threading.Semaphore(WIDTH), threading.Event()
        self.futures: dict[Job, Future[None]] = {}
        self.slow: set[Job] = set()

    def start(self, job: Job) -> None:
        self.futures[job] = self._pool.submit(self._work, job, [self.futures[other] for other in job.after if other])

    def stop(self) -> None:
        """Send nothing more, and let the requests that are on their way be answered, so that they are reported."""
        self._stopped.set()
        self._pool.shutdown()

    def _work(self, job: Job, before: list[Future[None]]) -> None:
        for future in before:
            future.result()
        try:
            operation = self._send(job)
            if job.change:
                self._run.record_change(job.change)
            if operation:
                finished = Polled(operation.finished, first=False)
                for _ in until(lambda: None if finished() else "running"):
                    self.slow.add(job)
                    self._pause(0.05)
        finally:
            self.slow.discard(job)

    def _send(self, job: Job) -> Any:
        pause, longest = POLL_SECONDS
        while True:
            try:
                with self._slots:
                    self._pause(0)
                    return job.send()
            except ApiError as error:
                if error.code != "busy" and error.status != 429:
                    raise
                job._state = f" ({error.cause})"
                self.slow.add(job)
                self._pause(error.retry_after or pause)
                job._state, pause = "", min(pause * 2, longest)

    def _pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise RunbookError("The task has ended")
