"""Nodes and pods by the thousand, each with the fields and about the size of a real one."""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sandbox import Json
from sandbox.kubernetes.api import Api, timestamp
from sandbox.kubernetes.cluster import Cluster
from sandbox.openshift.identity import create_namespaces
from sandbox.world import World

from .measure import Shell

NODES = 250
NAMESPACES = 100
# The audit returns a row for each workload, so small workloads are its harder case.
REPLICAS = 5


def direct_shell(world: World, cluster: Cluster) -> Shell:
    """Its kubeconfig leads straight to the API server. The sandbox's own relay would take a share of the time."""
    cluster.api.ready()
    plane = cluster.control_plane
    kubeconfig = str(plane.kubeconfig(f"https://127.0.0.1:{plane.port}", "bench", ["system:masters"]))
    own = {"KUBECONFIG": kubeconfig, "HOME": str(world.folder), "ANSIBLE_NOCOLOR": "1"}
    return Shell(world.folder, world.environment() | own)


def stop_controllers(world: World, cluster: Cluster) -> None:
    """They would give each node its DaemonSets' pods, and collect the pods whose owners do not exist."""
    world.context.stopped.set()
    cluster.control_plane.stop_controllers()


def add_nodes(api: Api) -> None:
    _create(api, (("/api/v1/nodes", _node(number)) for number in range(NODES)))
    for number in range(NODES):
        api.patch(f"/api/v1/nodes/crowd-{number}", {"spec": {"taints": None}})


def add_namespaces(api: Api, prefix: str = "team") -> None:
    create_namespaces(api, *(f"{prefix}-{number}" for number in range(NAMESPACES)))


def add_pods(api: Api, numbers: range, prefix: str = "team") -> None:
    pods = (_pod(number, prefix) for number in numbers)
    _create(api, ((f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods", pod) for pod in pods))


def _create(api: Api, objects: Iterable[tuple[str, Json]]) -> None:
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(lambda each: api.create(*each), objects))


def _conditions(*kinds: str) -> list[Json]:
    return [{"type": kind, "status": "True", "lastTransitionTime": timestamp()} for kind in kinds]


def _node(number: int) -> Json:
    labels = {"kubernetes.io/os": "linux", "node-role.kubernetes.io/worker": ""}
    room = {"cpu": "16", "memory": "64Gi", "pods": "250"}
    images = [{"names": [f"images.example/app-{each}@sha256:{each:064}"], "sizeBytes": 10**8} for each in range(50)]
    return {
        "metadata": {"name": f"crowd-{number}", "labels": labels},
        "status": {"conditions": _conditions("Ready"), "images": images, "allocatable": room},
    }


def _pod(number: int, prefix: str) -> Json:
    app = f"app-{number // REPLICAS}"
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-5d8f7c", "controller": True}
    containers = list(map(partial(_container, app), ("server", "proxy")))
    running = {"ready": True, "restartCount": 0, "state": {"running": {"startedAt": timestamp()}}}
    return {
        "metadata": {
            "name": f"{app}-5d8f7c-{number}",
            "namespace": f"{prefix}-{number // REPLICAS % NAMESPACES}",
            "labels": {"app": app, "pod-template-hash": "5d8f7c"},
            "annotations": {"openshift.io/scc": "restricted-v2"},
            "ownerReferences": [owner | {"uid": str(uuid.uuid5(uuid.NAMESPACE_DNS, app))}],
        },
        "spec": {
            "nodeName": f"crowd-{number % NODES}",
            "containers": containers,
            "volumes": [{"name": "config", "configMap": {"name": app}}, {"name": "tls", "secret": {"secretName": app}}],
        },
        "status": {
            "phase": "Running",
            "conditions": _conditions("Initialized", "Ready", "ContainersReady", "PodScheduled"),
            "containerStatuses": [
                {"name": each["name"], "image": each["image"], "imageID": each["image"], **running}
                for each in containers
            ],
        },
    }


def _container(app: str, name: str) -> Json:
    return {
        "name": name,
        "image": f"images.example/{app}/{name}@sha256:{0:064}",
        "env": [{"name": f"SETTING_{each}", "value": f"value-of-{app}-{each}"} for each in range(8)],
        "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True},
        "volumeMounts": [{"name": each, "mountPath": f"/etc/{each}"} for each in ("config", "tls")],
    }
