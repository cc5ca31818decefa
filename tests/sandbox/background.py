# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What wakes a simulated controller, and how one runs only while a test needs it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from .context import Context
from .kubernetes.api import Api

SECONDS_TO_REACT = 3


def set_on_change(context: Context, api: Api, changed: threading.Event, *paths: str) -> None:
    """Each path is that of a collection."""

    def watch(path: str) -> None:
        for _ in api.watch(path):
            changed.set()

    for path in paths:
        context.repeat(partial(watch, path))


def only(path: str) -> str:
    """The path of a collection that holds only the object at this path."""
    collection, _, name = path.rpartition("/")
    return f"{collection}?fieldSelector=metadata.name={name}"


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
