# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Waiting for the pods of the HyperShift operator and of its external-dns, and saying why they do not come."""

from __future__ import annotations

from dataclasses import dataclass

from ..._clients.kube import DEPLOYMENTS, EVENTS, PODS, Kube
from ..._core.dicts import Json, condition, dig
from ..._core.errors import ApiError, RunbookError
from ..._core.wait import Polled, Waiting, until
from ..._kube_objects.workloads import is_live, rolled_out, unschedulable
from .installed import NAMESPACE

# About three minutes of crashes. The first few can come from an API that is not ready yet.
_MOST_RESTARTS = 5
_STARTING = ("ContainerCreating", "PodInitializing")


@dataclass(frozen=True)
class Trouble:
    reason: str
    lasting: bool = False


def is_up(deployment: Json | None) -> bool:
    return bool(deployment and deployment["spec"]["replicas"] and rolled_out("Deployment", deployment))


def rollout(kube: Kube, name: str) -> Waiting[str]:
    def stopped(why: str, remedy: str) -> RunbookError:
        return RunbookError(f"Deployment {NAMESPACE}/{name} {why}", remedy, code="operation_failed")

    def pending() -> str | None:
        if not (found := kube.get(DEPLOYMENTS.within(NAMESPACE), name)):
            raise stopped("does not exist", "Run again, which installs it.")
        if not (wanted := found["spec"]["replicas"]):
            raise stopped("is scaled to 0 replicas", "Find out who stopped it and why, and then scale it up.")
        if is_up(found):
            return None
        cause = trouble(kube, found)
        if cause and cause.lasting:
            raise stopped(
                f"does not roll out. {cause.reason}",
                f"Remove that cause and run again. 'oc describe pods -n {NAMESPACE} -l name={name}' shows more.",
            )
        status = found.get("status") or {}
        counts = f"{status.get('updatedReplicas', 0)}/{wanted} pods new, {status.get('availableReplicas', 0)} available"
        return f"{counts} ({cause.reason})" if cause else counts

    yield from until(Polled(pending))
    return "available"


def trouble(kube: Kube, deployment: Json) -> Trouble | None:
    """Why its newest pods are not ready. Older ones may fail for a cause that has just been removed."""
    if (dig(deployment, "status", "observedGeneration") or 0) < deployment["metadata"]["generation"]:
        return None
    progressing = condition(deployment, "Progressing")
    found = _of_newest_pods(kube, deployment["metadata"]["name"], progressing.get("message", ""))
    if not found and (refusal := condition(deployment, "ReplicaFailure").get("message")):
        found = Trouble(refusal)
    if progressing.get("reason") == "ProgressDeadlineExceeded":
        return Trouble(found.reason if found else progressing["message"], lasting=True)
    return found


def _of_newest_pods(kube: Kube, name: str, progress: str) -> Trouble | None:
    """`progress` is the message of the Deployment's condition, which names its newest ReplicaSet."""
    try:
        for pod in filter(is_live, kube.items(PODS.within(NAMESPACE), labelSelector=f"name={name}")):
            newest = any(f'"{owner["name"]}"' in progress for owner in pod["metadata"].get("ownerReferences") or [])
            if newest and condition(pod, "Ready").get("status") != "True" and (found := _of_pod(kube, pod)):
                return Trouble(f"Pod {pod['metadata']['name']}: {found.reason}", found.lasting)
    except ApiError as error:
        if error.status != 403:
            raise
        return Trouble(error.cause)
    return None


def _of_pod(kube: Kube, pod: Json) -> Trouble | None:
    if said := unschedulable(pod):
        return Trouble(said)
    status = pod.get("status") or {}
    for container in (*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])):
        waiting = dig(container, "state", "waiting") or {}
        if (reason := waiting.get("reason")) == "CrashLoopBackOff":
            # The kubelet keeps the end of the log there.
            ended = dig(container, "lastState", "terminated") or {}
            lines = (ended.get("message") or "").strip().splitlines() or [ended.get("reason", "no reason given")]
            return Trouble(f"{reason}: {lines[-1]}", container["restartCount"] >= _MOST_RESTARTS)
        if reason and reason not in _STARTING:
            return Trouble(f"{reason}: {waiting.get('message', 'no reason given')}", reason == "InvalidImageName")
    # A volume that cannot be mounted, or a probe that fails, shows only here.
    about = f"involvedObject.uid={pod['metadata']['uid']},type=Warning"
    if events := kube.items(EVENTS.within(NAMESPACE), fieldSelector=about):
        last = max(events, key=lambda each: each.get("lastTimestamp") or "")
        return Trouble(f"{last.get('reason')}: {last.get('message')}")
    return None
