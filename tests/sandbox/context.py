"""What all parts of one world share."""

from __future__ import annotations

import os
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .pki import Authority
from .processes import Processes

# How long a controller rests after a pass in which it had nothing to do, unless what it watches changes.
IDLE_SECONDS = 0.8


def upstream_data() -> Path | None:
    if not (folder := os.environ.get("UPSTREAM_DATA")):
        return None
    if not Path(folder, "aro").is_dir():
        raise SystemExit(f"UPSTREAM_DATA is {folder}, which does not hold upstream's data.")
    return Path(folder).resolve()


class Context:
    def __init__(self, folder: Path, pace: float) -> None:
        self.folder, self.pace = folder, pace
        self.upstream = upstream_data()
        self.authority = Authority(folder, "ca")
        self.serving = self.authority.issue("loopback")
        self.processes = Processes()
        self.services: list[Any] = []
        self.stopped = threading.Event()
        # Guards all simulated state.
        self.lock = threading.RLock()
        # Traffic that breaks upstream's schemas, and crashes of simulators. Either fails the run.
        self.defects: list[str] = []
        # What moves the simulated state on. One thread runs them all, since each holds the lock.
        self.ticks: list[Callable[[], None]] = []
        self.repeat(self._tick)

    def now(self) -> float:
        """Simulated seconds."""
        return time.monotonic() / self.pace

    def repeat(self, work: Callable[[], None], pause: float = 0.1) -> None:
        def loop() -> None:
            while not self.stopped.is_set():
                self.attempt(work)
                self.stopped.wait(pause)

        threading.Thread(target=loop, daemon=True).start()

    def reconcile(self, work: Callable[[], None], written: Callable[[], int], changed: threading.Event) -> None:
        """Repeat a controller's pass. One that wrote is soon followed by the next, as its own watch would wake it."""

        def one_pass() -> None:
            changed.clear()
            before = written()
            work()
            if written() == before:
                changed.wait(IDLE_SECONDS)

        self.repeat(one_pass, min(self.pace / 2, 0.2))

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception:
            if not self.stopped.is_set() and (trace := traceback.format_exc()) not in self.defects:
                self.defects.append(trace)

    def _tick(self) -> None:
        for tick in list(self.ticks):
            self.attempt(tick)
