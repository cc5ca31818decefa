# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Waiting, with live progress.

A procedure that has to wait is a generator: it yields a short description of what it is waiting for, and returns
one of the outcome. `Waiter` advances several of them in turn, so they run side by side without threads.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Mapping
from typing import Generic, TypeVar

from .errors import ApiError, RunbookError

T = TypeVar("T")
Waiting = Generator[str, None, T]

TICK_SECONDS = 0.2
HEARTBEAT_SECONDS = 30
POLL_SECONDS = (1, 15)


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def until(pending: Callable[[], str | None]) -> Waiting[None]:
    """Wait until `pending` has nothing left to name. A passing outage is waited out too."""
    while True:
        try:
            waiting_for = pending()
        except ApiError as error:
            if not error.transient:
                raise
            waiting_for = f"state unknown ({error.cause})"
        if waiting_for is None:
            return
        yield waiting_for


def within(seconds: float, pending: Callable[[], str | None], error: Callable[[str], RunbookError]) -> Waiting[None]:
    """`until`, with a limit of its own. `error` is given what is still pending then."""
    deadline = time.monotonic() + seconds
    for waiting_for in until(pending):
        if time.monotonic() > deadline:
            raise error(waiting_for)
        yield waiting_for


def once_readable(read: Callable[[], T]) -> Waiting[T]:
    """What `read` returns, after any passing outage."""
    found: list[T] = []
    yield from until(lambda: found.append(read()))
    return found[0]


def when_free(write: Callable[[], T]) -> Waiting[T]:
    """Send a write, and again for as long as the service answers that the resource is busy."""
    attempt = Polled(write)
    while True:
        try:
            return attempt()
        except ApiError as error:
            if error.code != "busy":
                raise
            yield f"busy ({error.cause})"


class Polled(Generic[T]):
    """A read for services that have no watch. It repeats its last answer until the next poll is due.

    Polls are a tenth of the time waited so far apart, within POLL_SECONDS.
    """

    def __init__(self, read: Callable[[], T], first: T | None = None) -> None:
        self._read = read
        self._started = self._due = time.monotonic()
        self._outcome: T | ApiError
        if first is not None:
            self._outcome = first
            self._due += POLL_SECONDS[0]

    def __call__(self) -> T:
        if time.monotonic() >= self._due:
            try:
                self._outcome = self._read()
            except ApiError as error:
                self._outcome = error
            now = time.monotonic()
            shortest, longest = POLL_SECONDS
            self._due = now + min(max((now - self._started) / 10, shortest), longest)
        if isinstance(self._outcome, ApiError):
            raise self._outcome.with_traceback(None)
        return self._outcome

    def expire(self) -> None:
        """Make the next call read afresh."""
        self._due = time.monotonic()


class Waiter:
    """One time limit for all the waits of a task."""

    def __init__(self, say: Callable[[str], None], timeout: float) -> None:
        self._say = say
        self._timeout = timeout
        self._started = time.monotonic()
        self._said: dict[str, tuple[str, float]] = {}

    def finish(self, procedures: Mapping[str, Waiting[str]]) -> None:
        """Run named procedures side by side. One that fails does not stop the others; all failures are raised."""
        running = dict(procedures)
        errors: list[RunbookError] = []
        while running:
            for name, procedure in list(running.items()):
                try:
                    self._report(name, next(procedure))
                except StopIteration as end:
                    del running[name]
                    if name in self._said:
                        self._report(name, end.value)
                except RunbookError as error:
                    del running[name]
                    errors.append(error)
            if running and self._elapsed >= self._timeout:
                errors.append(self._timed_out(list(running)))
                for procedure in running.values():
                    procedure.close()
                break
            if running:
                time.sleep(TICK_SECONDS)
        if errors:
            raise together(errors)

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _report(self, name: str, state: str) -> None:
        last, said_at = self._said.get(name, ("", 0.0))
        if state and (state != last or self._elapsed - said_at >= HEARTBEAT_SECONDS):
            self._said[name] = (state, self._elapsed)
            self._say(f"{name}: {state}, {duration(self._elapsed)}")

    def _timed_out(self, names: list[str]) -> RunbookError:
        states = "; ".join(f"{name}: {self._said[name][0]}" if name in self._said else name for name in names)
        return RunbookError(
            f"Timed out after {duration(self._timeout)}, still waiting for {states}",
            "What the service has accepted goes on. Run again to resume the wait, or raise wait_timeout.",
            code="timeout",
        )


def together(errors: list[RunbookError]) -> RunbookError:
    if len(errors) == 1:
        return errors[0]
    causes, remedies = (dict.fromkeys(error.cause for error in errors), dict.fromkeys(error.remedy for error in errors))
    return RunbookError(" ".join(causes), " ".join(remedies), code=errors[0].code)
