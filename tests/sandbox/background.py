# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A controller that runs only while one test needs it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .context import Context

SECONDS_TO_REACT = 3


@contextmanager
def running(context: Context, reconcile: Callable[[], object], pause: float | None = None) -> Iterator[None]:
    """`pause` is in real seconds, for a controller that does not follow the pace."""
    ended = threading.Event()

    def loop() -> None:
        while not ended.wait(pause or SECONDS_TO_REACT * context.pace):
            context.attempt(reconcile)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
