"""What the simulated operators share: they wake on a change, wait a moment, and overwrite their workloads."""

from __future__ import annotations

import hashlib
import json
import threading
from abc import ABC, abstractmethod

from .. import Json
from ..background import set_on_change
from ..context import Context
from ..kubernetes.api import Api
from .identity import CONFIG, conditions

SECONDS_TO_REACT = 2
LINUX = {"kubernetes.io/os": "linux"}
_RENDERED = "sandbox/rendered"


def workload_path(kind: str, namespace: str, name: str = "") -> str:
    return f"/apis/apps/v1/namespaces/{namespace}/{kind.lower()}s/{name}".rstrip("/")


def workload(kind: str, name: str, labels: Json, pod: Json, requests: str = "1m 10Mi", **spec: object) -> Json:
    cpu, memory = requests.split()
    container = {"name": name, "image": name, "resources": {"requests": {"cpu": cpu, "memory": memory}}}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container], **pod}}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": labels}, "template": template, **spec},
    }


def apart(labels: Json) -> Json:
    """The affinity that keeps pods with these labels on different nodes."""
    term = {"labelSelector": {"matchLabels": labels}, "topologyKey": "kubernetes.io/hostname"}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


def scratch(*names: str) -> list[Json]:
    return [{"name": name, "emptyDir": {}} for name in names]


def digest(document: Json) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:10]


def rolled_out(found: Json) -> bool:
    status = found.get("status", {})
    if found["kind"] == "DaemonSet":
        counts = {status.get(key, 0) for key in ("desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable")}
    else:
        counts = {status.get(key, 0) for key in ("replicas", "updatedReplicas", "availableReplicas")}
        counts.add(found["spec"]["replicas"])
    return len(counts) == 1 and status.get("observedGeneration") == found["metadata"]["generation"]


class Operator(ABC):
    name: str
    watches: tuple[str, ...]

    def __init__(self, context: Context, api: Api) -> None:
        self.context, self.api = context, api
        # A fault: the operator does nothing.
        self.paused = False
        self._dirty, self._turn = threading.Event(), threading.Lock()
        self._generations: dict[str, int] = {}
        self._reported: object = None

    @abstractmethod
    def reconcile(self) -> bool:
        """Whether everything has rolled out."""

    def start(self) -> None:
        self.sync()
        set_on_change(self.context, self.api, self._dirty, *self.watches)
        self.context.repeat(self._react)

    def sync(self) -> bool:
        with self._turn:
            return self.reconcile()

    def pause(self) -> None:
        """It returns once a pass that is under way has ended."""
        with self._turn:
            self.paused = True

    def resume(self) -> None:
        self.paused, self._reported = False, None
        self._dirty.set()

    def apply(self, namespace: str, wanted: Json) -> bool:
        """Whether it has rolled out. A direct edit is overwritten, and a new claim template needs a new object."""
        path = workload_path(wanted["kind"], namespace, wanted["metadata"]["name"])
        wanted["metadata"]["annotations"] = {_RENDERED: digest(wanted["spec"])}
        found = self.api.get(path)
        if found and _claims(found) != _claims(wanted):
            self.api.delete(path)
            found = {}
        if not found:
            found = self.api.request("POST", workload_path(wanted["kind"], namespace), wanted)
        elif (found["metadata"]["annotations"].get(_RENDERED), found["metadata"]["generation"]) != (
            wanted["metadata"]["annotations"][_RENDERED],
            self._generations.get(path),
        ):
            wanted["metadata"]["annotations"] = found["metadata"]["annotations"] | wanted["metadata"]["annotations"]
            found = self.api.request("PUT", path, wanted)
        self._generations[path] = found["metadata"]["generation"]
        return rolled_out(found)

    def report(self, reason: str = "AsExpected", message: str = "", **states: bool) -> None:
        if self._reported != (reason, message, states):
            self._reported = (reason, message, states)
            status = {"conditions": conditions(reason, message, **states)}
            self.api.patch(f"{CONFIG}/clusteroperators/{self.name}/status", {"status": status})

    def _react(self) -> None:
        if self._dirty.wait(1) and not self.context.stopped.wait(SECONDS_TO_REACT * self.context.pace):
            self._dirty.clear()
            with self._turn:
                if not self.paused:
                    self.reconcile()


def _claims(found: Json) -> list[Json]:
    return [claim["spec"]["resources"] for claim in found["spec"].get("volumeClaimTemplates", [])]
