# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The reasons for which a node may be cordoned or not Ready with nothing wrong."""

from __future__ import annotations

from .._core.dicts import Json, condition, dig
from .._kube_objects.nodes import annotations_of, taints_of

_MACHINE_CONFIG = "machineconfiguration.openshift.io"
_SCALED_DOWN = {"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"}
_OUTDATED = "node.cluster.x-k8s.io/outdated-revision"


def machine_config(node: Json, key: str) -> str:
    """What the Machine Config Operator says of the node."""
    return annotations_of(node).get(f"{_MACHINE_CONFIG}/{key}", "")


def is_cordoned(node: Json) -> bool:
    return bool(dig(node, "spec", "unschedulable"))


def is_degraded(node: Json) -> bool:
    return machine_config(node, "state") in ("Degraded", "Unreconcilable")


def is_being_updated(node: Json) -> bool:
    has_new_config = machine_config(node, "currentConfig") != machine_config(node, "desiredConfig")
    return not is_degraded(node) and (has_new_config or machine_config(node, "state") == "Working")


def is_being_drained(node: Json) -> bool:
    wanted = machine_config(node, "desiredDrain")
    return wanted.startswith("drain") and wanted != machine_config(node, "lastAppliedDrain")


def is_leaving(node: Json) -> bool:
    """An autoscaler removes it, or Cluster API drains it to replace it."""
    keys = {taint["key"] for taint in taints_of(node)}
    return bool(keys & _SCALED_DOWN) or (_OUTDATED in keys and is_cordoned(node))


def awaits_network(node: Json) -> bool:
    """A new node is not Ready until its network plugin runs."""
    ready = condition(node, "Ready")
    return not ready or (ready["status"] == "False" and "NetworkPluginNotReady" in ready.get("message", ""))
