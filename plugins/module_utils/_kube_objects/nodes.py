# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a Node object says about itself."""

from __future__ import annotations

from .._core.dicts import Json, condition, dig

ROLE_PREFIX = "node-role.kubernetes.io/"
INFRA = f"{ROLE_PREFIX}infra"
INFRA_TAINT: Json = {"key": INFRA, "value": "", "effect": "NoSchedule"}
ZONE_LABEL = "topology.kubernetes.io/zone"
SIZE_LABEL = "node.kubernetes.io/instance-type"
HOSTNAME_LABEL = "kubernetes.io/hostname"
NOT_READY = "node.kubernetes.io/not-ready"
POOL_LABEL = "hypershift.openshift.io/nodePool"
# The labels that the kubelet, a cloud or a well-known DaemonSet gives a node.
_AUTOMATIC = (
    *("kubernetes.io/", "beta.kubernetes.io/", "node.kubernetes.io/", "failure-domain.beta.kubernetes.io/"),
    *("topology.", "k8s.ovn.org/", "node.openshift.io/", "node-role.kubernetes.io/kata", "kataconfiguration."),
    *("feature.node.kubernetes.io/", "nvidia.com/", "kubevirt.io/", "cpumanager"),
)
_AUTOMATIC_DOMAIN = ".node.kubevirt.io/"


def name_of(resource: Json) -> str:
    return str(resource["metadata"]["name"])


def labels_of(resource: Json) -> dict[str, str]:
    return dig(resource, "metadata", "labels") or {}


def annotations_of(resource: Json) -> dict[str, str]:
    return dig(resource, "metadata", "annotations") or {}


def uid_of(resource: Json) -> str:
    return str(resource["metadata"]["uid"])


def taints_of(node: Json) -> list[Json]:
    return dig(node, "spec", "taints") or []


def roles_of(node: Json) -> list[str]:
    return sorted(key.removeprefix(ROLE_PREFIX) for key in labels_of(node) if key.startswith(ROLE_PREFIX))


def is_automatic_label(key: str) -> bool:
    return key.startswith(_AUTOMATIC) or _AUTOMATIC_DOMAIN in key


def is_control_plane(node: Json) -> bool:
    return bool({"master", "control-plane", "arbiter"} & set(roles_of(node)))


def is_silent(node: Json) -> bool:
    """Its kubelet has stopped reporting. Its containers may be running all the same."""
    return condition(node, "Ready").get("status") == "Unknown"


def managers_of(resource: Json, field: str) -> set[str]:
    """Who has set a field of its spec."""
    entries = resource["metadata"].get("managedFields") or []
    return {entry.get("manager") for entry in entries if dig(entry, "fieldsV1", "f:spec", f"f:{field}") is not None}


def made_by(node: Json, machine_set: str) -> bool:
    """A Machine is named after its set, cut to fit five random characters into 63."""
    machine = dig(node, "metadata", "annotations", "machine.openshift.io/machine") or ""
    return machine.partition("/")[2][:-5] == f"{machine_set}-"[:58]


def kubelet_of(node: Json) -> str | None:
    return dig(node, "status", "nodeInfo", "kubeletVersion") or None


def is_ready(resource: Json) -> bool:
    return condition(resource, "Ready").get("status") == "True"


def has_not_ready_taint(node: Json) -> bool:
    """A controller lifts it a moment after the node is Ready, and the next task may come sooner than that."""
    return any(taint["key"] == NOT_READY for taint in taints_of(node))
