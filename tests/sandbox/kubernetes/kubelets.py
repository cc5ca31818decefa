"""What kubelets do for pods: start those that are bound, and finish those that are deleted."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial

from .. import Json
from ..context import Context
from ..hypershift.images import failing_status
from .api import Api, timestamp

# How long a pod with a grace period of an hour, as routers have, stays Terminating.
SECONDS_TO_DRAIN = 40
# Annotations by which a pod says how its program behaves: the simulated seconds that it takes to start, and a kubelet
# version or VM size on which it never gets Ready.
STARTS_IN, FAILS_ON = "sandbox/starts-in", "sandbox/fails-on"
# The simulated seconds after which its program is done, and those that it takes to stop when it is told to.
RUNS_FOR, ENDS_IN = "sandbox/runs-for", "sandbox/ends-in"
# An annotation of a node whose VM cannot run VMs.
NO_KVM = "sandbox/no-kvm"
_KATA_STATE = "kataconfiguration.openshift.io/kata-ds-rpm-install"


def pod_path(pod: Json) -> str:
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


def serves(pod: Json) -> bool:
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in pod["status"].get("conditions", []))
    return ready and "deletionTimestamp" not in pod["metadata"]


def complete(api: Api, pod: Json) -> None:
    """Its program ends well."""
    _report(api, pod, {"phase": "Succeeded", "conditions": [{"type": "Ready", "status": "False"}]})


def run_pods(api: Api, context: Context) -> None:
    later = partial(_later, context)

    def start(pod: Json, attempt: int = 1) -> None:
        notes, needs_vm = pod["metadata"].get("annotations", {}), "runtimeClassName" in pod["spec"]
        node = api.get(f"/api/v1/nodes/{pod['spec']['nodeName']}") if needs_vm or FAILS_ON in notes else {}
        if node and needs_vm and (trouble := _sandbox_trouble(node)):
            if api.get(pod_path(pod)).get("metadata", {}).get("uid") == pod["metadata"]["uid"]:
                _complain(api, pod, trouble, attempt)
                later(5, partial(start, pod, attempt + 1))
            return
        traits = node and (node["status"]["nodeInfo"]["kubeletVersion"], *node["metadata"]["labels"].values())
        _report(api, pod, failing_status(api, pod) or _running(pod, ready=notes.get(FAILS_ON) not in traits))
        if RUNS_FOR in notes:
            later(float(notes[RUNS_FOR]), partial(complete, api, pod))

    for event, pod in api.watch("/api/v1/pods?fieldSelector=spec.nodeName!="):
        metadata = pod["metadata"]
        if event == "DELETED" or pod["spec"]["nodeName"] in api.silent_nodes:
            continue
        if "deletionTimestamp" in metadata:
            usual = SECONDS_TO_DRAIN * (metadata["deletionGracePeriodSeconds"] >= 3600)
            later(float(metadata.get("annotations", {}).get(ENDS_IN, usual)), partial(_finish, api, context, pod))
        elif pod["status"]["phase"] == "Pending":
            later(float(metadata.get("annotations", {}).get(STARTS_IN, 0)), partial(start, pod))
        elif _marked_unready(pod):
            _restore_readiness(api, pod)


def restart_pods(api: Api, node: str) -> None:
    """Those that stayed on a node while it restarted."""
    for pod in filter(_marked_unready, api.items(f"/api/v1/pods?fieldSelector=spec.nodeName={node}")):
        _restore_readiness(api, pod)


def _finish(api: Api, context: Context, pod: Json) -> None:
    if _is_noted_as_evicted(api, pod):
        _later(context, 1, partial(_finish, api, context, pod))
    else:
        api.delete(pod_path(pod), gracePeriodSeconds=0, preconditions={"uid": pod["metadata"]["uid"]})


def _is_noted_as_evicted(api: Api, pod: Json) -> bool:
    """Whether a PodDisruptionBudget still lists the name of a StatefulSet's pod in `disruptedPods`.

    A real pod takes seconds to stop, and the disruption controller clears that note meanwhile. If the pod's successor
    of the same name came first, the budget would not count it for two minutes.
    """
    metadata = pod["metadata"]
    if not any(owner["kind"] == "StatefulSet" for owner in metadata.get("ownerReferences", [])):
        return False
    budgets = api.items(f"/apis/policy/v1/namespaces/{metadata['namespace']}/poddisruptionbudgets")
    return any(metadata["name"] in budget["status"].get("disruptedPods", {}) for budget in budgets)


def _marked_unready(pod: Json) -> bool:
    """The node controller does that, also to a pod that starts just after its node has become Ready."""
    containers = pod["status"].get("containerStatuses") or []
    running = pod["status"]["phase"] == "Running" and all(each["ready"] for each in containers)
    return bool(containers) and running and not serves(pod)


def _restore_readiness(api: Api, pod: Json) -> None:
    """A kubelet that is alive writes its own view of the pod back."""
    node = api.get(f"/api/v1/nodes/{pod['spec']['nodeName']}")
    if node and serves(node):
        conditions = [
            each | {"status": "True", "lastTransitionTime": timestamp()} if each["type"] == "Ready" else each
            for each in pod["status"]["conditions"]
        ]
        unchanged = {"resourceVersion": pod["metadata"]["resourceVersion"]}
        api.patch(f"{pod_path(pod)}/status", {"metadata": unchanged, "status": {"conditions": conditions}})


def _later(context: Context, seconds: float, work: Callable[[], object]) -> None:
    if not seconds:
        work()
        return
    timer = threading.Timer(seconds * context.pace, context.attempt, [work])
    timer.daemon = True
    timer.start()


def _report(api: Api, pod: Json, status: Json) -> None:
    patch = {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}
    api.request("PATCH", f"{pod_path(pod)}/status", patch, ignore=(404, 409, 422))


def _sandbox_trouble(node: Json) -> str:
    if node["metadata"]["labels"].get(_KATA_STATE) != "installed":
        return "failed to find runtime handler kata from runtime list"
    return "Could not access KVM kernel module" if NO_KVM in node["metadata"].get("annotations", {}) else ""


def _complain(api: Api, pod: Json, trouble: str, times: int) -> None:
    about = {"kind": "Pod"} | {key: pod["metadata"][key] for key in ("namespace", "name", "uid")}
    events, message = f"/api/v1/namespaces/{about['namespace']}/events", f"Failed to create pod sandbox: {trouble}"
    event = {"involvedObject": about, "type": "Warning", "reason": "FailedCreatePodSandBox", "message": message}
    api.request("POST", events, {"metadata": {"name": about["uid"]}, **event}, ignore=(403, 404, 409))
    api.patch(f"{events}/{about['uid']}", {"count": times})


def _running(pod: Json, *, ready: bool) -> Json:
    now = timestamp()
    state = {
        "ready": ready,
        "started": True,
        "restartCount": 0,
        "imageID": "",
        "state": {"running": {"startedAt": now}},
    }
    return {
        "phase": "Running",
        "conditions": [
            {"type": kind, "status": str(holds), "lastTransitionTime": now}
            for kind, holds in (("PodScheduled", True), ("Ready", ready))
        ],
        "containerStatuses": [
            {"name": each["name"], "image": each["image"], **state} for each in pod["spec"]["containers"]
        ],
    }
