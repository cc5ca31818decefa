# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The pods on nodes that are to go: what moving them would lose, and what would hold them."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import BUDGETS, NODES, PODS, Kube
from .._clients.kube_record import RECORDS, Record
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule
from .._core.data import Json, condition, count, dig, listing
from .._scheduling.budgets import covering, objection, recovering
from .._scheduling.nodes import annotations_of, name_of
from .._scheduling.workloads import MIRROR, UNFINISHED, full_name, is_evictable, is_live, workload_of

UNMANAGED_PODS = Rule("unmanaged_pods", "Every pod on a node that goes has a controller, which makes it again.")
LOCAL_DATA = Rule("local_data", "No pod on a node that goes has data in an emptyDir or hostPath volume.")
DISRUPTION_BUDGETS = Rule("disruption_budgets", "No disruption budget holds a pod on a node that goes.")
DRAIN_RIGHTS = Rule("drain_rights", "The Kubernetes user may keep our record and, for a replacement, cordon and evict.")

ALLOW_OPTIONS: Json = {
    "allow_unmanaged_pods": {"type": "bool", "default": False},
    "allow_local_data": {"type": "bool", "default": False},
}
_METADATA = ("name", "namespace", "uid", "labels", "ownerReferences", "deletionTimestamp")
_SPEC = ("nodeName", "nodeSelector", "affinity", "tolerations", "volumes", "overhead", "runtimeClassName")


def slim(pod: Json) -> Json:
    """A pod less what scheduling does not need, which is most of it."""
    metadata, spec = pod["metadata"], pod["spec"]
    containers = {
        kind: [{key: each.get(key) for key in ("resources", "restartPolicy")} for each in spec.get(kind) or []]
        for kind in ("containers", "initContainers")
    }
    return {
        "metadata": {key: metadata[key] for key in _METADATA if key in metadata}
        | {"annotations": {MIRROR: ""} if MIRROR in annotations_of(pod) else {}},
        "spec": {key: spec[key] for key in _SPEC if key in spec} | containers,
        "status": {
            "phase": dig(pod, "status", "phase"),
            "conditions": list(filter(None, (condition(pod, kind) for kind in ("Ready", "PodScheduled")))),
        },
    }


def all_pods(kube: Kube) -> list[Json]:
    return kube.snapshot(PODS, slim, fieldSelector=UNFINISHED)[0]


def tenants(pods: list[Json], nodes: list[Json]) -> list[Json]:
    names = set(map(name_of, nodes))
    return [pod for pod in pods if pod["spec"].get("nodeName") in names and is_live(pod) and is_evictable(pod)]


def _is_unmanaged(pod: Json) -> bool:
    return workload_of(pod).kind == "Pod"


def _has_local_data(pod: Json) -> bool:
    return any(volume.keys() & {"emptyDir", "hostPath"} for volume in pod["spec"].get("volumes") or [])


# Each kind of loss: its rule, the option that accepts it, which pods suffer it, and how.
LOSSES = (
    (UNMANAGED_PODS, "allow_unmanaged_pods", _is_unmanaged, "has no controller, so it would not come back"),
    (LOCAL_DATA, "allow_local_data", _has_local_data, "would lose the data in its emptyDir or hostPath volume"),
)


def losses(pods: list[Json], params: Json, *, ours: bool) -> Iterator[Check]:
    """`ours` is false for an upgrade, whose drain is the service's and cannot spare a pod."""
    for rule, option, suffers, how in LOSSES:
        names = [full_name(pod) for pod in pods if suffers(pod)]
        summary = f"Each of these pods {how}: {listing(names)}."
        if names and params.get(option):
            yield rule.passed(f"Allowed by {option}: {listing(names)}.", pods=names[:50])
        elif names:
            judge = rule.failed if ours else rule.warned
            yield judge(summary, f"Save what you need{f', then set {option}' if ours else ''}.", pods=names[:50])


def budgets_check(kube: Kube, pods: list[Json], *, strict: bool, under_way: bool = False) -> Check:
    """While nodes are being changed, a budget that is short of pods is only doing its job."""
    budgets = kube.items(BUDGETS)
    held = [(pod, reason) for pod in pods if (reason := objection(pod, budgets))]
    if not held:
        return DISRUPTION_BUDGETS.passed(f"No budget holds any of the {count(len(pods), 'pod')} that will move.")
    passing = under_way and all(recovering(budget) for pod, _ in held for budget in covering(pod, budgets))
    judge = DISRUPTION_BUDGETS.failed if strict and not passing else DISRUPTION_BUDGETS.warned
    return judge(
        f"The drain would be blocked: {listing(reason for _, reason in held)}.",
        "Add a replica, repair the workload or relax its budget.",
        pods=[full_name(pod) for pod, _ in held[:50]],
    )


def drain_rights(kube: Kube, record: Record, *, drains: bool) -> Check:
    if record.error:
        return DRAIN_RIGHTS.unreadable(record.error)
    rights = [Right("create", RECORDS), *(Right(verb, RECORDS, name=record.name) for verb in ("patch", "delete"))]
    if drains:
        rights += [Right("patch", NODES), Right("create", PODS, "eviction")]
    return rights_check(DRAIN_RIGHTS, kube, "change nodes safely", rights)
