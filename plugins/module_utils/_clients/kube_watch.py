# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Local copies of Kubernetes collections, which watches keep current."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from .._core.dicts import Json
from .._core.errors import ApiError
from .kube import Kube, Resource

RECONNECT_SECONDS = 1


class View:
    """Collections, each read at its first use. With `follow` a watch keeps it current; otherwise it stays as read."""

    def __init__(self, kube: Kube, *, follow: bool = False) -> None:
        self.kube, self._follow = kube, follow
        self._sources: dict[tuple[Resource, str], Callable[[], list[Json]]] = {}

    def items(self, resource: Resource, name: str = "") -> list[Json]:
        if (resource, name) not in self._sources:
            if self._follow:
                selector = {"fieldSelector": f"metadata.name={name}"} if name else {}
                self._sources[resource, name] = Watched(self.kube, resource, None, **selector)
            else:
                found = list(filter(None, [self.kube.get(resource, name)])) if name else self.kube.items(resource)
                self._sources[resource, name] = found.copy
        return self._sources[resource, name]()

    def get(self, resource: Resource, name: str) -> Json | None:
        return next(iter(self.items(resource, name)), None)


class Watched:
    """Call it for the objects as they are now. While the watch is broken it raises, rather than answer from memory."""

    def __init__(
        self,
        kube: Kube,
        resource: Resource,
        snapshot: tuple[list[Json], str] | None = None,
        keep: Callable[[Json], Json] = dict,
        /,
        **selectors: str,
    ) -> None:
        self._kube, self._resource, self._keep, self._selectors = kube, resource, keep, selectors
        self._error: ApiError | None = None
        self._load(snapshot or kube.snapshot(resource, keep, **selectors))
        threading.Thread(target=self._follow, daemon=True).start()

    def __call__(self) -> list[Json]:
        if self._error:
            raise self._error.with_traceback(None)
        return list(self._objects.values())

    def _load(self, snapshot: tuple[list[Json], str]) -> None:
        items, self._version = snapshot
        self._objects = {item["metadata"]["uid"]: item for item in items}

    def _follow(self) -> None:
        while True:
            try:
                if not self._version:
                    self._load(self._kube.snapshot(self._resource, self._keep, **self._selectors))
                    self._error = None
                self._consume()
            except ApiError as error:
                self._version = ""
                if error.status != 410:
                    self._error = error
            time.sleep(RECONNECT_SECONDS)

    def _consume(self) -> None:
        for event in self._kube.events(self._resource, self._version, **self._selectors):
            if event["type"] == "ERROR":
                self._version = ""
                return
            metadata = event["object"]["metadata"]
            self._version = metadata["resourceVersion"]
            if event["type"] == "DELETED":
                self._objects.pop(metadata["uid"], None)
            elif event["type"] != "BOOKMARK":
                self._objects[metadata["uid"]] = self._keep(event["object"])
