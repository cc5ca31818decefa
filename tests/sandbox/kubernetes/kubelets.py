"""What kubelets do for pods: start those that are bound, and finish those that are deleted."""

from __future__ import annotations

import threading
from functools import partial

from .. import Json
from ..context import Context
from .api import Api, timestamp

# How long a pod with a grace period of an hour, as routers have, stays Terminating.
SECONDS_TO_DRAIN = 40


def pod_path(pod: Json) -> str:
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


def run_pods(api: Api, context: Context) -> None:
    for event, pod in api.watch("/api/v1/pods?fieldSelector=spec.nodeName!="):
        if event == "DELETED":
            continue
        if "deletionTimestamp" in pod["metadata"]:
            finish = partial(
                api.delete, pod_path(pod), gracePeriodSeconds=0, preconditions={"uid": pod["metadata"]["uid"]}
            )
            if pod["metadata"]["deletionGracePeriodSeconds"] < 3600:
                finish()
            else:
                timer = threading.Timer(SECONDS_TO_DRAIN * context.pace, context.attempt, [finish])
                timer.daemon = True
                timer.start()
        elif pod["status"]["phase"] == "Pending":
            api.patch(f"{pod_path(pod)}/status", {"status": _running(pod)})


def _running(pod: Json) -> Json:
    now = timestamp()
    state = {"ready": True, "started": True, "restartCount": 0, "imageID": "", "state": {"running": {"startedAt": now}}}
    return {
        "phase": "Running",
        "conditions": [
            {"type": kind, "status": "True", "lastTransitionTime": now} for kind in ("PodScheduled", "Ready")
        ],
        "containerStatuses": [
            {"name": each["name"], "image": each["image"], **state} for each in pod["spec"]["containers"]
        ],
    }
