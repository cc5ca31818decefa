"""Two operators that move their own pods off a node, for tests to add: CloudNativePG and KubeVirt 1.6.

Their pods are in `default`, and belong to objects of kinds that the cluster does not serve.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from flask import Response, request

from .. import Json
from ..background import running
from ..context import Context
from ..kubernetes.api import Api, eventually
from ..kubernetes.control_plane import encoded
from ..kubernetes.kubelets import STARTS_IN, complete, pod_path, serves
from ..web import Service, reply
from .operator import scratch

_PODS = "/api/v1/namespaces/default/pods"
_ROLE = "cnpg.io/instanceRole"
_WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
_INTERCEPTOR = "virt-launcher-eviction-interceptor.kubevirt.io"
SCHEDULABLE = "kubevirt.io/schedulable"
SECONDS_TO_MIGRATE = 8
_PAUSE = 0.3


def _owner(api_version: str, kind: str, name: str) -> list[Json]:
    return [{"apiVersion": api_version, "kind": kind, "name": name, "uid": name, "controller": True}]


class Database:
    """Its primary's budget never allows an eviction. The role moves only to a Ready replica on an open node."""

    def __init__(self, context: Context, api: Api) -> None:
        self._context, self._api = context, api

    @contextmanager
    def running(self, nodes: list[str]) -> Iterator[None]:
        """One instance on each node, the primary on the first."""
        self._names = [f"db-{number}" for number in range(1, len(nodes) + 1)]
        for name, node in zip(self._names, nodes, strict=True):
            self._create(name, "primary" if node == nodes[0] else "replica", node)
        budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
        spec = {"minAvailable": 1, "selector": {"matchLabels": {_ROLE: "primary"}}}
        self._api.create(budgets, {"metadata": {"name": "db-primary"}, "spec": spec})
        eventually(lambda: all(map(serves, self._pods())), "the database")
        eventually(lambda: self._api.get(f"{budgets}/db-primary")["status"]["currentHealthy"], "its budget")
        with running(self._context, self._reconcile, _PAUSE):
            yield

    def primary(self) -> Json:
        return next(pod for pod in self._pods() if pod["metadata"]["labels"][_ROLE] == "primary")

    def _pods(self) -> list[Json]:
        return self._api.items(f"{_PODS}?labelSelector={_ROLE}")

    def _create(self, name: str, role: str, node: str = "") -> None:
        owner = _owner("postgresql.cnpg.io/v1", "Cluster", "db")
        spec = {
            "nodeName": node,
            "containers": [{"name": "postgres", "image": "a"}],
            "volumes": scratch("scratch-data"),
        }
        self._api.create(
            _PODS, {"metadata": {"name": name, "labels": {_ROLE: role}, "ownerReferences": owner}, "spec": spec}
        )

    def _reconcile(self) -> None:
        pods, primary = self._pods(), self.primary()
        for name in set(self._names) - {pod["metadata"]["name"] for pod in pods}:
            self._create(name, "replica")
        nodes = self._api.items("/api/v1/nodes?fieldSelector=spec.unschedulable=false")
        open_nodes = {node["metadata"]["name"] for node in nodes}
        heirs = [pod for pod in pods if serves(pod) and pod["spec"]["nodeName"] in open_nodes]
        if heirs and primary["spec"]["nodeName"] not in open_nodes:
            for pod, role in ((heirs[0], "primary"), (primary, "replica")):
                self._api.patch(pod_path(pod), {"metadata": {"labels": {_ROLE: role}}})


class Virtualization:
    """Its webhook refuses every eviction, and starts a migration: a second pod starts, and then the first finishes."""

    def __init__(self, context: Context, api: Api) -> None:
        self._context, self._api = context, api
        # The VMs that cannot migrate, and the pods from which one is to.
        self.stuck: set[str] = set()
        self.evacuated: set[str] = set()

    @contextmanager
    def running(self, *machines: str) -> Iterator[None]:
        # The machine controllers hold the world's lock while they evict.
        apart = copy(self._context)
        apart.lock = threading.RLock()
        webhook = Service(apart, "kubevirt")
        webhook.app.post("/")(self._review)
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods/eviction"]}
        hook = {
            "name": _INTERCEPTOR,
            "clientConfig": {"url": f"{webhook.url}/", "caBundle": encoded(self._context.authority.certificate)},
            "rules": [rule],
            "sideEffects": "NoneOnDryRun",
            "admissionReviewVersions": ["v1"],
        }
        self._api.create(_WEBHOOKS, {"metadata": {"name": _INTERCEPTOR}, "webhooks": [hook]})
        try:
            with running(self._context, self._reconcile, _PAUSE):
                for machine in machines:
                    self._launch(machine, 0)
                eventually(lambda: all(map(serves, self.launchers())), "the virtual machines")
                yield
        finally:
            self._api.delete(f"{_WEBHOOKS}/{_INTERCEPTOR}")

    def launchers(self) -> list[Json]:
        return self._api.items(f"{_PODS}?labelSelector=kubevirt.io=virt-launcher&fieldSelector=status.phase!=Succeeded")

    def _launch(self, machine: str, seconds: int) -> None:
        metadata = {
            "generateName": f"virt-launcher-{machine}-",
            "labels": {"kubevirt.io": "virt-launcher"},
            "annotations": {STARTS_IN: str(seconds)},
            "ownerReferences": _owner("kubevirt.io/v1", "VirtualMachineInstance", machine),
        }
        spec = {
            "restartPolicy": "Never",
            "nodeSelector": {SCHEDULABLE: "true"},
            "containers": [{"name": "compute", "image": "a"}],
            "volumes": scratch("private", "ephemeral-disks"),
        }
        self._api.request("POST", _PODS, {"metadata": metadata, "spec": spec})

    def _reconcile(self) -> None:
        for node in self._api.items(f"/api/v1/nodes?labelSelector=!{SCHEDULABLE}"):
            self._api.patch(
                f"/api/v1/nodes/{node['metadata']['name']}", {"metadata": {"labels": {SCHEDULABLE: "true"}}}
            )
        pods = self.launchers()
        for source in (pod for pod in pods if pod["metadata"]["name"] in self.evacuated):
            targets = [pod for pod in pods if _machine_of(pod) == _machine_of(source) and pod is not source]
            if not targets:
                self._launch(_machine_of(source), SECONDS_TO_MIGRATE)
            elif serves(targets[0]):
                complete(self._api, source)

    def _review(self) -> Response:
        review = request.get_json()
        asked = review["request"]
        answer = {"uid": asked["uid"], "allowed": True}
        if pod := next((each for each in self.launchers() if each["metadata"]["name"] == asked["name"]), None):
            answer |= {"allowed": False, "status": {"code": 429, "message": self._refusal(pod, asked["dryRun"])}}
        return reply({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": answer})

    def _refusal(self, pod: Json, dry_run: bool) -> str:
        machine, name = _machine_of(pod), pod["metadata"]["name"]
        if machine in self.stuck:
            return f"VMI {machine} is configured with an eviction strategy but is not live-migratable"
        if name in self.evacuated:
            return "Evacuation in progress"
        if not dry_run:
            self.evacuated.add(name)
        return f'Eviction triggered evacuation of VMI "default/{machine}"'


def _machine_of(pod: Json) -> str:
    return str(pod["metadata"]["ownerReferences"][0]["name"])
