# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a pod's owner, annotations and tolerations say about evicting it."""

from __future__ import annotations

from .._core.dicts import Json, dig
from .nodes import annotations_of, labels_of
from .taints import untolerated
from .workloads import is_evictable

SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
SAFE_VOLUMES = f"{SAFE_TO_EVICT}-local-volumes"
DO_NOT_DISRUPT = ("karpenter.sh/do-not-disrupt", "karpenter.sh/do-not-evict")
CORDON_TAINT = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_CLUSTER_API_DRAIN = "cluster.x-k8s.io/drain"
# Rook and KubeVirt pin these helpers to a node, and remove them when the pods that they serve have left it.
_ENDS_IN_PLACE = {
    (_CLUSTER_API_DRAIN, "skip"),
    ("app", "rook-ceph-crashcollector"),
    ("app", "rook-ceph-exporter"),
    ("kubevirt.io", "hotplug-disk"),
}


def controller_of(pod: Json) -> Json:
    return next((each for each in pod["metadata"].get("ownerReferences") or [] if each.get("controller")), {})


def has_to_leave(pod: Json) -> bool:
    """Whether a drain concerns itself with the pod. The others end with their node."""
    return is_evictable(pod) and _ENDS_IN_PLACE.isdisjoint(labels_of(pod).items())


def is_safe_to_evict(pod: Json) -> bool:
    return _annotation(pod, SAFE_TO_EVICT) == "true"


def do_not_evict_mark(pod: Json) -> str | None:
    """The annotation by which a pod asks to be left alone."""
    if _annotation(pod, SAFE_TO_EVICT) == "false":
        return f"{SAFE_TO_EVICT}=false"
    return next((key for key in DO_NOT_DISRUPT if _annotation(pod, key) not in ("", "false")), None)


def is_virtual_machine(pod: Json) -> bool:
    return controller_of(pod).get("kind") == "VirtualMachineInstance"


def is_postgres_instance(pod: Json) -> bool:
    """One of CloudNativePG, or of a product that is built on it."""
    controller = controller_of(pod)
    return controller.get("kind") == "Cluster" and str(controller.get("apiVersion")).startswith("postgresql.")


def runs_to_completion(pod: Json) -> bool:
    """The pod of a Job, build, pipeline or deployer: an eviction would fail that run.

    A VM's pod is never restarted either, but it ends only once an eviction has made the VM migrate.
    """
    if labels_of(pod).get(_CLUSTER_API_DRAIN) == "wait-completed":
        return True
    if is_virtual_machine(pod):
        return False
    return pod["spec"].get("restartPolicy", "Always") != "Always" and bool(pod["metadata"].get("ownerReferences"))


def is_unmanaged(pod: Json) -> bool:
    """Whether nothing would make it again, and nothing says that this does not matter."""
    return not (controller_of(pod) or runs_to_completion(pod) or is_safe_to_evict(pod))


def tolerates_cordon(pod: Json) -> bool:
    return not untolerated(dig(pod, "spec", "tolerations") or [], [CORDON_TAINT])


def _annotation(pod: Json, key: str) -> str:
    return annotations_of(pod).get(key, "").strip().lower()
