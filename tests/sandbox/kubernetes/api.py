"""The simulators' own Kubernetes client. It shares nothing with the collection's."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import urllib3

from .. import Json


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def eventually(look: Callable[[], Any], what: str, seconds: float = 120, pause: float = 0.05) -> Any:
    """The first true value of `look`. The pauses grow, since each look takes CPU time from what is awaited."""
    began = time.monotonic()
    while not (value := look()):
        waited = time.monotonic() - began
        if waited > seconds:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(max(pause, min(waited / 5, 0.5)))
    return value


class Refused(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status} {text}")
        self.status = status


class Api:
    def __init__(self, port: int, authority: Path, token: str) -> None:
        self._identity = {"Authorization": f"Bearer {token}"}
        self._pool = urllib3.HTTPSConnectionPool(
            "127.0.0.1", port, maxsize=16, ca_certs=str(authority), headers=self._identity, timeout=120
        )
        # The number of writes that the server has accepted from `request`.
        self.written = 0
        # The nodes whose kubelets are off or cannot reach it.
        self.silent_nodes: set[str] = set()

    def request(
        self, method: str, path: str, body: Any = None, *, ignore: tuple[int, ...] = (), headers: Json | None = None
    ) -> Json:
        """The reply, or an empty one for a status to ignore."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        data = None if body is None else json.dumps(body)
        headers = {"Content-Type": kind, **self._identity, **(headers or {})}
        reply = self._pool.request(method, path, body=data, headers=headers)
        if reply.status in ignore:
            return {}
        if reply.status >= 300:
            raise Refused(reply.status, f"{method} {path}: {reply.data.decode()}")
        self.written += method != "GET"
        document: Json = reply.json()
        return document

    def ready(self) -> bool:
        try:
            return self._pool.request("GET", "/readyz", retries=False).status == 200
        except urllib3.exceptions.HTTPError:
            return False

    def get(self, path: str) -> Json:
        return self.request("GET", path, ignore=(404,))

    def items(self, path: str) -> list[Json]:
        return list(self.request("GET", path)["items"])

    def create(self, collection: str, body: Json) -> Json:
        """Create an object unless it exists, and then give it the status that `body` has."""
        created = self.request("POST", collection, body, ignore=(409,))
        if created and "status" in body:
            return self.patch(f"{collection}/{created['metadata']['name']}/status", {"status": body["status"]})
        return created

    def patch(self, path: str, patch: Json) -> Json:
        """Empty if the object is gone, or has changed since the resourceVersion in the patch."""
        return self.request("PATCH", path, patch, ignore=(404, 409))

    def apply(self, path: str, body: Json, manager: str) -> None:
        headers = {"Content-Type": "application/apply-patch+yaml", **self._identity}
        reply = self._pool.request(
            "PATCH", f"{path}?force=true&fieldManager={manager}", json.dumps(body), headers=headers
        )
        if reply.status >= 300:
            raise Refused(reply.status, f"apply {path}: {reply.data.decode()}")

    def delete(self, path: str, **options: Any) -> None:
        self.request("DELETE", path, options, ignore=(404, 409))

    def watch(self, path: str, since: str = "0", seconds: int = 60) -> Iterator[tuple[str, Json]]:
        """Every object as ADDED, unless a version is given; then each event for a while."""
        # Without a version the server waits for its cache to catch up, which an old etcd never tells it has happened.
        url = f"{path}{'&' if '?' in path else '?'}watch=true&resourceVersion={since}&timeoutSeconds={seconds}"
        for line in self._pool.request("GET", url, preload_content=False):
            event = json.loads(line)
            if event.get("type", "ERROR") != "ERROR":
                yield event["type"], event["object"]
