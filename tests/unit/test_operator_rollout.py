"""Why the HyperShift operator's pods do not come, and when the wait gives up."""

from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.rollout import Trouble, trouble

UNPLACED = {"conditions": [{"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available."}]}
UNMOUNTED = {"reason": "FailedMount", "message": 'secret "own" not found'}


def waiting(reason, restarts=0):
    last = {"terminated": {"message": "starting\nno such flag\n"}}
    return {
        "containerStatuses": [{"state": {"waiting": {"reason": reason}}, "restartCount": restarts, "lastState": last}]
    }


def found(status, owner="operator-new", reason="ReplicaSetUpdated", observed=2):
    pod = {"metadata": {"name": "p", "uid": "u", "ownerReferences": [{"name": owner}]}, "status": status}
    kube = SimpleNamespace(items=lambda resource, **_: {"pods": [pod], "events": [UNMOUNTED]}[resource.plural])
    progressing = {"type": "Progressing", "reason": reason, "message": 'ReplicaSet "operator-new" is progressing.'}
    deployment = {
        "metadata": {"name": "operator", "generation": 2},
        "status": {"observedGeneration": observed, "conditions": [progressing]},
    }
    return trouble(kube, deployment)


@pytest.mark.parametrize(
    ("status", "reason", "lasting"),
    [
        (UNPLACED, "0/3 nodes are available", False),
        (waiting("ContainerCreating"), 'FailedMount: secret "own" not found', False),
        (waiting("CrashLoopBackOff", 1), "CrashLoopBackOff: no such flag", False),
        (waiting("CrashLoopBackOff", 5), "CrashLoopBackOff: no such flag", True),
    ],
)
def test_a_pods_reason_is_shown_and_is_final_at_the_deadline(status, reason, lasting):
    assert found(status) == Trouble(f"Pod p: {reason}", lasting)
    assert found(status, reason="ProgressDeadlineExceeded") == Trouble(f"Pod p: {reason}", True)


def test_the_failure_of_an_earlier_rollout_does_not_count():
    assert found(waiting("CrashLoopBackOff", 9), owner="operator-old") is None
    assert found(waiting("CrashLoopBackOff", 9), reason="ProgressDeadlineExceeded", observed=1) is None
