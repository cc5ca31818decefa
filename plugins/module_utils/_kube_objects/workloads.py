# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Pods and the workloads that they belong to."""

from __future__ import annotations

from typing import NamedTuple

from .._core.dicts import Json, condition, dig

MIRROR = "kubernetes.io/config.mirror"
UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


class Workload(NamedTuple):
    namespace: str
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


def workload_of(pod: Json) -> Workload:
    """A pod without a controller is a workload of its own."""
    metadata = pod["metadata"]
    owner = next((each for each in metadata.get("ownerReferences") or [] if each.get("controller")), None)
    if not owner:
        return Workload(metadata["namespace"], "Pod", metadata["name"])
    suffix = f"-{dig(metadata, 'labels', 'pod-template-hash')}"
    if owner["kind"] == "ReplicaSet" and owner["name"].endswith(suffix):
        return Workload(metadata["namespace"], "Deployment", owner["name"].removesuffix(suffix))
    return Workload(metadata["namespace"], owner["kind"], owner["name"])


def full_name(resource: Json) -> str:
    return f"{resource['metadata']['namespace']}/{resource['metadata']['name']}"


def is_platform(namespace: str) -> bool:
    return namespace == "openshift" or namespace.startswith(
        ("openshift-", "kube-", "open-cluster-management", "redhat-")
    )


def is_evictable(pod: Json) -> bool:
    """Whether a drain moves it. The others end with their node."""
    static = MIRROR in (dig(pod, "metadata", "annotations") or {})
    return not static and workload_of(pod).kind not in ("DaemonSet", "Node")


def is_live(pod: Json) -> bool:
    return "deletionTimestamp" not in pod["metadata"] and dig(pod, "status", "phase") not in ("Succeeded", "Failed")


def pod_spec_of(workload: Json) -> Json:
    return dict(workload["spec"]["template"]["spec"])


def unschedulable(pod: Json) -> str | None:
    """The scheduler's own words, which differ from release to release."""
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") != "False":
        return None
    return str(scheduled.get("message") or scheduled.get("reason")).rstrip(".")


def rolled_out(kind: str, workload: Json) -> bool:
    """`Available` says nothing of this, and counters at zero are left out."""
    status = workload.get("status") or {}
    wanted = status.get("desiredNumberScheduled", 0) if kind == "DaemonSet" else workload["spec"]["replicas"]
    counters = {
        "Deployment": ("replicas", "updatedReplicas", "availableReplicas"),
        "StatefulSet": ("updatedReplicas", "readyReplicas"),
        "DaemonSet": ("updatedNumberScheduled", "numberAvailable"),
    }[kind]
    return (
        status.get("observedGeneration", 0) >= workload["metadata"]["generation"]
        and all(status.get(counter, 0) == wanted for counter in counters)
        and status.get("currentRevision") == status.get("updateRevision")
    )
