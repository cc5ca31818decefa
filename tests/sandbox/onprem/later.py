"""What a service has accepted, and does some time afterwards."""

from __future__ import annotations

from collections.abc import Callable

from ..web import Service


class Later:
    """Work that is due is done before the service's next answer."""

    def __init__(self, service: Service) -> None:
        self._now = service.context.now
        self._waiting: list[tuple[float, Callable[[], object]]] = []
        service.app.before_request(self._catch_up)

    def __call__(self, seconds: float, work: Callable[[], object]) -> None:
        self._waiting.append((self._now() + seconds, work))

    def hurry(self) -> None:
        """Make all of it due."""
        self._waiting = [(0, work) for _, work in self._waiting]

    def _catch_up(self) -> None:
        for entry in [entry for entry in self._waiting if entry[0] <= self._now()]:
            self._waiting.remove(entry)
            entry[1]()
