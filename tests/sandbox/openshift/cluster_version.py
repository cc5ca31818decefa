"""The Cluster Version Operator. It takes any write, refuses it only in its status, and then keeps it armed."""

from __future__ import annotations

import threading
from datetime import UTC, datetime, timedelta
from functools import partial

from .. import Json
from ..background import only, set_on_change
from ..kubernetes.api import Api, timestamp
from ..kubernetes.cluster import Cluster
from .identity import CONFIG, MACHINE_CONFIG_POOLS, create_namespaces
from .machine_config import ADDED_NODES, MachineConfigOperator, misplaced
from .updates import EDGES, condition, history_entry, image_of, minor_of, offers, status_of

VERSION = f"{CONFIG}/clusterversions/version"
ACKS = "/api/v1/namespaces/openshift-config/configmaps/admin-acks"
GATES = "/api/v1/namespaces/openshift-config-managed/configmaps/admin-gates"
SECONDS_TO_REACT, SECONDS_PER_OPERATOR, SECONDS_AWAY = 3, 1, 8
# Real seconds between its passes, each of which takes a dozen requests.
_PAUSE = 0.25
_FIRST = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "openshift-apiserver")
# In a sound upgrade it is away for a while, as its pods are replaced.
_NOISY = "openshift-apiserver"


class VersionOperator:
    """It writes nothing until something changes that it cares about, so a test may set the status."""

    def __init__(self, cluster: Cluster, release: str, *, hosted: bool, managed: bool = False) -> None:
        self._cluster, self._context, self._first = cluster, cluster.context, release
        self._hosted, self._takes_requests = hosted, not (hosted or managed)
        self._turn, self._wake = threading.RLock(), threading.Event()
        self._api: Api | None = None
        self._seen: object = None
        self.machine_config = None if hosted else MachineConfigOperator(self._context, release)
        self._begin_at(release)

    def _begin_at(self, release: str) -> None:
        self._history = [history_entry(release, completed=True)]
        # The release that its host or its service has asked for.
        self._requested: str | None = None
        # The last release whose operators have all been updated, as far as they can be.
        self.applied = release
        self.objection = ""
        # Faults: the operator that never finishes, the one that is broken afterwards, and why no image can be read.
        self.stalls_at = self.breaks = self.pull_error = ""
        self._due, self._is_used = 0.0, False
        self._current: str | None = None
        self._hurt: set[str] = set()

    @property
    def release(self) -> str:
        return str(self._history[0]["version"])

    @property
    def is_done(self) -> bool:
        """With the workers, which ClusterVersion does not wait for."""
        is_applied = self.applied == self.release and not self._requested
        return is_applied and not (self.machine_config and self.machine_config.is_busy)

    def install(self, api: Api) -> None:
        create_namespaces(api, "openshift-config", "openshift-config-managed")
        for path in (ACKS, GATES):
            api.create(path.rpartition("/")[0], {"metadata": {"name": path.rpartition("/")[2]}})
        with self._turn:
            self._api = api
            self._restore(api)
        watched = [f"{CONFIG}/clusterversions", *([MACHINE_CONFIG_POOLS, ADDED_NODES] if self.machine_config else [])]
        set_on_change(self._context, api, self._wake, *watched, only(ACKS), only(GATES))
        self._context.repeat(partial(self._react, api), _PAUSE)

    def request(self, release: str) -> None:
        """A cluster that nobody has looked into yet is simply there."""
        if release == (self._requested or self.release):
            return
        if self._api:
            self._requested = release
            self._wake.set()
        else:
            self._history.insert(0, history_entry(release, completed=True))
            self.applied = release

    def reset(self, release: str | None = None) -> None:
        with self._turn:
            is_changed = self._is_used or self.release != (release or self._first)
            self.repair()
            self._begin_at(release or self._first)
            if self._api and is_changed:
                self._restore(self._api)

    def repair(self) -> None:
        """The operators that an upgrade has left ill."""
        while self._api and self._hurt:
            self._report(self._api, self._hurt.pop(), Available=True, Degraded=False)

    def _restore(self, api: Api) -> None:
        channel = None if self._hosted else f"stable-4.{minor_of(self.release)}"
        api.patch(VERSION, {"spec": {"channel": channel, "desiredUpdate": None}})
        for path in (ACKS, GATES):
            api.patch(path, {"data": None})
        for name in (each["metadata"]["name"] for each in api.items(f"{CONFIG}/clusteroperators")):
            self._report(api, name, self.release, Progressing=False)
        if self.machine_config:
            self.machine_config.restore(api, self.release)
        self._publish(api, api.get(VERSION), [])
        self._seen = self._inputs(api)

    def _inputs(self, api: Api) -> object:
        pools = api.items(MACHINE_CONFIG_POOLS) if self.machine_config else []
        specs = [each["spec"] for each in (api.get(VERSION), *pools)]
        moving = misplaced(api, pools) if pools else []
        return specs, moving, api.get(ACKS).get("data"), api.get(GATES).get("data")

    def _react(self, api: Api) -> None:
        if not self._wake.wait(1):
            return
        self._wake.clear()
        with self._turn:
            inputs, now = self._inputs(api), self._context.now()
            if inputs != self._seen and self.is_done:
                self._due = now + SECONDS_TO_REACT
            elif inputs == self._seen and self.is_done and not self._due:
                return
            self._seen, self._is_used = inputs, True
            if now >= self._due:
                self._due = 0
                self._sync(api)
            if self._due or not self.is_done:
                self._wake.set()

    def _sync(self, api: Api) -> None:
        found, said = api.get(VERSION), []
        self.objection = self._open_gate(api)
        if self.objection:
            said.append(condition("Upgradeable", False, "AdminAckRequired", self.objection))
        wanted = found["spec"].get("desiredUpdate") if self._takes_requests else None
        if self._requested:
            self._accept(self._requested)
        elif wanted and (release := _release_of(wanted)) != self.release:
            if refusal := self._refusal(wanted, release, found["spec"].get("channel")):
                said.append(refusal)
                self._due = self._context.now() + SECONDS_TO_REACT
            else:
                self._accept(release)
        if self.machine_config:
            self.machine_config.sync(api)
        if self.applied != self.release:
            self._advance(api)
        self._publish(api, found, said + self._progress(api))

    def _open_gate(self, api: Api) -> str:
        answers, prefix = api.get(ACKS).get("data", {}), f"ack-4.{minor_of(self.release)}-"
        gates = api.get(GATES).get("data", {})
        return " ".join(text for key, text in gates.items() if key.startswith(prefix) and answers.get(key) != "true")

    def _refusal(self, wanted: Json, release: str, channel: str | None) -> Json | None:
        """A risk, or a release that is not in the graph, stops nothing once the image is given."""
        available = [each["version"] for each in offers(self.release, channel)["availableUpdates"] or []]
        if not wanted.get("image") and release not in available:
            return condition(
                "Invalid", True, "InvalidClusterVersion", "when image is empty the update must be available"
            )
        about = f'loading payload version="{release}" image="{wanted.get("image")}"'
        if self.pull_error:
            return condition("ReleaseAccepted", False, "RetrievePayload", f"Failed {about}: {self.pull_error}")
        steps = minor_of(release) - minor_of(self.release)
        broken = {"ClusterVersionUpgradeable": steps > 0 and self.objection, "ClusterVersionGiantHop": steps > 1}
        broken["ClusterVersionRollback"] = _numbers(release) < _numbers(self.release)
        if not wanted.get("force") and (name := next((name for name, holds in broken.items() if holds), None)):
            message = f'Preconditions failed for {about}: Precondition "{name}" failed. {self.objection}'
            return condition("ReleaseAccepted", False, "PreconditionChecks", message)
        return None

    def _accept(self, release: str) -> None:
        overtaken = [each | {"completionTime": each["completionTime"] or each["startedTime"]} for each in self._history]
        self._history, self._requested = [history_entry(release, completed=False), *overtaken], None

    def _advance(self, api: Api) -> None:
        """One operator begins, or finishes. One that was not Available before never does."""
        operators = {each["metadata"]["name"]: each for each in api.items(f"{CONFIG}/clusteroperators")}
        behind = [name for name, each in operators.items() if each["status"]["versions"][0]["version"] != self.release]
        able = [name for name in behind if name == self._current or _holds(operators[name], "Available")]
        order = [*_FIRST, *sorted(operators.keys() - {*_FIRST, "machine-config"}), "machine-config"]
        if not (name := min(able, key=order.index, default=None)):
            self._finish(api, completed=not behind)
        elif name != self._current:
            self._start(api, name)
        elif name == self.stalls_at:
            if name not in self._hurt:
                self._hurt.add(name)
                self._report(api, name, message="its pods cannot pull their image", minutes=45, Degraded=True)
        elif name != "machine-config" or (self.machine_config and self.machine_config.has_updated_the_masters):
            self._hurt.discard(name)
            self._report(api, name, self.release, Available=True, Degraded=False, Progressing=False)
            self._current = None

    def _start(self, api: Api, name: str) -> None:
        self._current, seconds = name, SECONDS_PER_OPERATOR
        self._report(api, name, Progressing=True)
        if name == "kube-apiserver":
            self._cluster.gate.go_away(SECONDS_AWAY * self._context.pace)
        elif name == _NOISY:
            self._hurt.add(name)
            self._report(api, name, message="no apiserver pod is available", Available=False, Degraded=True)
            seconds = 2 * SECONDS_AWAY
        elif name == "machine-config" and self.machine_config:
            self.machine_config.render(api, self.release)
        self._due = self._context.now() + seconds

    def _finish(self, api: Api, *, completed: bool) -> None:
        if completed:
            self._history[0] |= {"state": "Completed", "completionTime": timestamp()}
        if self.breaks:
            self._hurt.add(self.breaks)
            self._report(api, self.breaks, message="its pods crash on the new release", Available=False)
        self.applied = self.release

    def _progress(self, api: Api) -> list[Json]:
        if self._history[0]["state"] == "Completed":
            return []
        operators = api.items(f"{CONFIG}/clusteroperators")
        down = [each["metadata"]["name"] for each in operators if not _holds(each, "Available")]
        said = [condition("Progressing", True, "", f"Working towards {self.release}: waiting on {self._current}")]
        if down:
            message = f"Cluster operator {down[0]} is not available"
            said.append(condition("Failing", True, "ClusterOperatorNotAvailable", message))
        return said

    def _publish(self, api: Api, found: Json, said: list[Json]) -> None:
        status = status_of(self._history, found["spec"].get("channel"), *said)
        status["conditions"] = _keeping_times(found["status"]["conditions"], status["conditions"])
        status["observedGeneration"] = found["metadata"]["generation"]
        if status == found["status"]:
            return
        # A merge patch would drop the nulls that the API requires.
        if not api.request("PUT", f"{VERSION}/status", found | {"status": status}, ignore=(409,)):
            self._due = self._due or self._context.now()

    def _report(
        self, api: Api, name: str, release: str = "", message: str = "", minutes: int = 0, **states: bool
    ) -> None:
        """A fault may have lasted for `minutes` already."""
        path = f"{CONFIG}/clusteroperators/{name}"
        old = api.get(path)["status"]["conditions"]
        since = {"lastTransitionTime": f"{datetime.now(UTC) - timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"}
        new = [condition(kind, state, "AsExpected", message) | since for kind, state in states.items()]
        conditions = {each["type"]: each for each in (*old, *_keeping_times(old, new))}
        versions = {"versions": [{"name": "operator", "version": release}]} if release else {}
        api.patch(f"{path}/status", {"status": {"conditions": list(conditions.values()), **versions}})


def _release_of(wanted: Json) -> str:
    releases = {image_of(each): each for start, ends in EDGES.items() for each in (start, *ends)}
    return str(wanted.get("version") or releases[wanted["image"]])


def _numbers(release: str) -> list[int]:
    return list(map(int, release.split(".")))


def _holds(found: Json, kind: str) -> bool:
    return any(each["type"] == kind and each["status"] == "True" for each in found["status"]["conditions"])


def _keeping_times(old: list[Json], new: list[Json]) -> list[Json]:
    times = {(each["type"], each["status"]): each["lastTransitionTime"] for each in old}
    return [
        each | {"lastTransitionTime": times.get((each["type"], each["status"]), each["lastTransitionTime"])}
        for each in new
    ]
