# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which volumes hold data that is lost with a node, and which are only scratch space."""

from __future__ import annotations

from .._core.dicts import Json, dig
from .eviction import (
    SAFE_VOLUMES,
    controller_of,
    is_postgres_instance,
    is_safe_to_evict,
    is_virtual_machine,
    runs_to_completion,
)
from .nodes import HOSTNAME_LABEL, annotations_of, labels_of, name_of
from .workloads import is_platform

_MONITORING = ("openshift-monitoring", "openshift-user-workload-monitoring")
# Each release gives these components new emptyDirs. Those that hold data are named for it, as registry-storage is.
_COMPONENTS = (
    *_MONITORING,
    *("openshift-console", "openshift-console-operator", "openshift-network-console", "openshift-gitops"),
    *("openshift-image-registry", "openshift-ingress", "openshift-insights", "openshift-marketplace"),
)
_DATA_WORDS = ("db", "data", "storage")
# Scratch space in any other namespace of the platform.
_SCRATCH_NAMES = ("tmp", "tmpfs", "tmp-dir", "scratch", "socket-dir")
_METRIC_STORES = ("prometheus-", "alertmanager-", "thanos-ruler-")
_POSTGRES_SCRATCH = ("scratch-data", "shm", "plugins")


def data_volumes(pod: Json) -> list[str]:
    """The names of the emptyDir and hostPath volumes that may hold data. Monitoring's history is not among them."""
    # A build's hostPaths are the node's image cache and pull secret.
    if is_safe_to_evict(pod) or controller_of(pod).get("kind") == "Build":
        return []
    declared_safe = {name.strip() for name in annotations_of(pod).get(SAFE_VOLUMES, "").split(",")}
    names = []
    for volume in pod["spec"].get("volumes") or []:
        if volume["name"] in declared_safe or _is_history(pod, volume):
            continue
        if "hostPath" in volume or ("emptyDir" in volume and not _is_scratch(pod, volume)):
            names.append(volume["name"])
    return names


def keeps_history(pod: Json) -> bool:
    """Whether it is one of monitoring's pods, and has its metrics or silences in an emptyDir."""
    return any(_is_history(pod, volume) for volume in pod["spec"].get("volumes") or [])


def may_hold_data(pod: Json) -> bool:
    """A control plane has many bare pods and emptyDirs, and each restart of its nodes is meant to drain them."""
    namespace = pod["metadata"]["namespace"]
    return not is_platform(namespace) or namespace == "openshift-image-registry" or keeps_history(pod)


def without_host_paths(pod: Json) -> Json:
    """A node keeps its disks through a restart."""
    volumes = [volume for volume in pod["spec"].get("volumes") or [] if "hostPath" not in volume]
    return pod | {"spec": pod["spec"] | {"volumes": volumes}}


def host_of(volume: Json, nodes: list[Json]) -> str | None:
    """The one node that a PersistentVolume is tied to, if it is among these. Each CSI driver has its own label."""
    terms = dig(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms") or []
    if len(terms) != 1:
        return None
    requirements = (terms[0].get("matchExpressions") or []) + (terms[0].get("matchFields") or [])
    named = {each["values"][0] for each in requirements if each["operator"] == "In" and len(each["values"]) == 1}
    return next((name_of(node) for node in nodes if named & {name_of(node), labels_of(node).get(HOSTNAME_LABEL)}), None)


def _is_scratch(pod: Json, volume: Json) -> bool:
    name, namespace = volume["name"], pod["metadata"]["namespace"]
    if dig(volume, "emptyDir", "medium") == "Memory" or runs_to_completion(pod) or is_virtual_machine(pod):
        return True
    if is_postgres_instance(pod):
        return name in _POSTGRES_SCRATCH
    if namespace in _COMPONENTS:
        return not _named_for_data(name)
    return is_platform(namespace) and name in _SCRATCH_NAMES


def _is_history(pod: Json, volume: Json) -> bool:
    name = volume["name"]
    in_monitoring = pod["metadata"]["namespace"] in _MONITORING
    return in_monitoring and "emptyDir" in volume and name.startswith(_METRIC_STORES) and _named_for_data(name)


def _named_for_data(name: str) -> bool:
    return name.rpartition("-")[2] in _DATA_WORDS
