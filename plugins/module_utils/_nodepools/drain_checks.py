# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The pods on nodes that are to go, and the rights that it takes to move them."""

from __future__ import annotations

import json

from .._clients.kube import NODES, PODS, Kube
from .._clients.kube_record import RECORDS, Record
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.errors import ApiError
from .._kube_objects.eviction import DO_NOT_DISRUPT, SAFE_TO_EVICT, SAFE_VOLUMES, has_to_leave
from .._kube_objects.nodes import annotations_of, name_of, roles_of
from .._kube_objects.workloads import MIRROR, UNFINISHED, is_live

DRAIN_RIGHTS = Rule(
    "drain_rights",
    "The Kubernetes user may keep our record and, for a replacement, cordon and evict.",
    about_caller=True,
)

_METADATA = ("name", "namespace", "uid", "labels", "ownerReferences", "deletionTimestamp")
_ANNOTATIONS = (MIRROR, SAFE_TO_EVICT, SAFE_VOLUMES, *DO_NOT_DISRUPT)
_STORAGE = ("emptyDir", "hostPath", "persistentVolumeClaim")
_CONDITION = ("type", "status", "reason", "message")
_SPEC = (
    *("nodeName", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"),
    *("overhead", "runtimeClassName", "restartPolicy"),
)


def slim(pod: Json) -> Json:
    """A pod less what scheduling and eviction do not need, which is most of it."""
    metadata, spec, annotations = pod["metadata"], pod["spec"], annotations_of(pod)
    containers = {
        kind: [{key: each.get(key) for key in ("resources", "restartPolicy")} for each in spec.get(kind) or []]
        for kind in ("containers", "initContainers")
    }
    volumes = [volume for volume in spec.get("volumes") or [] if not volume.keys().isdisjoint(_STORAGE)]
    conditions = [condition(pod, kind) for kind in ("Ready", "PodScheduled")]
    return {
        "metadata": {key: metadata[key] for key in _METADATA if key in metadata}
        | {"annotations": {key: annotations[key] for key in _ANNOTATIONS if key in annotations}},
        "spec": {key: spec[key] for key in _SPEC if key in spec} | containers | {"volumes": volumes},
        "status": {
            "phase": dig(pod, "status", "phase"),
            "conditions": [{key: each[key] for key in _CONDITION if key in each} for each in conditions if each],
        },
    }


def all_pods(kube: Kube) -> list[Json]:
    """Replicas are mostly alike, so equal parts are held in memory once. No caller may edit a pod in place."""
    parts: dict[str, object] = {}

    def sharing(pod: Json) -> Json:
        return {
            section: {key: parts.setdefault(json.dumps(value), value) for key, value in fields.items()}
            for section, fields in slim(pod).items()
        }

    return kube.snapshot(PODS, sharing, fieldSelector=UNFINISHED)[0]


def pods_to_evict(pods: list[Json], nodes: list[Json]) -> list[Json]:
    names = set(map(name_of, nodes))
    return [pod for pod in pods if pod["spec"].get("nodeName") in names and is_live(pod) and has_to_leave(pod)]


def drain_rights(kube: Kube, record: Record, drained: list[Json] | None = None) -> Check:
    """`drained` are the nodes that we will cordon or uncordon ourselves, if we do."""
    if record.error:
        return DRAIN_RIGHTS.unreadable(record.error)
    rights = [Right("create", RECORDS), *(Right(verb, RECORDS, name=record.name) for verb in ("patch", "delete"))]
    if drained is not None:
        rights += [Right("patch", NODES), Right("create", PODS, "eviction")]
    check = rights_check(DRAIN_RIGHTS, kube, "change nodes safely", rights)
    if check.status != "pass":
        return check
    return cordon_refusal(kube, drained or []) or check


def cordon_refusal(kube: Kube, nodes: list[Json]) -> Check | None:
    """A webhook can deny what RBAC allows, as ROSA's does by a node's role. So try one node of each, as a dry run."""
    for name in {tuple(roles_of(node)): name_of(node) for node in nodes}.values():
        try:
            if live := kube.get(NODES, name):
                spec = live["spec"] | {"unschedulable": not live["spec"].get("unschedulable")}
                kube.store(NODES, name, live, live | {"spec": spec}, dry_run=True)
        except ApiError as error:
            if error.transient:
                return DRAIN_RIGHTS.unreadable(error)
            if error.status != 404:
                return DRAIN_RIGHTS.failed(
                    f"The cluster would refuse the cordon. {error.cause}",
                    "Use an account that may edit these nodes. ROSA lets only service accounts edit infra nodes.",
                )
    return None
