# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Every pod of a cluster, kept as the few facts that the audit needs. Whole pods would take gigabytes."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import NamedTuple, TypedDict

from .._clients.kube import NODES, PODS, Kube
from .._core.dicts import Json
from .._kube_objects.workloads import MIRROR, UNFINISHED, Workload, workload_of

_Annotations = TypedDict("_Annotations", {"kubernetes.io/config.mirror": str}, total=False)
_Labels = TypedDict("_Labels", {"pod-template-hash": str}, total=False)


class _PodMetadata(TypedDict, total=False):
    name: str
    namespace: str
    deletionTimestamp: str
    annotations: _Annotations
    labels: _Labels
    ownerReferences: list[Json]


class _PodSpec(TypedDict, total=False):
    nodeName: str
    tolerations: list[Json]


class _Pod(TypedDict):
    metadata: _PodMetadata
    spec: _PodSpec


class _NodeMetadata(TypedDict, total=False):
    name: str
    labels: dict[str, str]


class _NodeStatus(TypedDict, total=False):
    conditions: list[Json]


class _Node(TypedDict, total=False):
    metadata: _NodeMetadata
    spec: Json
    status: _NodeStatus


class PodSummary(NamedTuple):
    workload: Workload
    name: str
    node: str | None
    tolerates: bool
    leaving: bool


def read_nodes(kube: Kube) -> list[Json]:
    return kube.list_fields(NODES, _Node, dict)


def read_pods(kube: Kube, tolerates: Callable[[list[Json]], bool]) -> list[PodSummary]:
    """Less those that have ended, and static pods, which the scheduler never sees."""
    # Thousands of pods share a few lists of tolerations.
    verdicts: dict[str, bool] = {}

    def keep(pod: Json) -> PodSummary | None:
        metadata, spec = pod["metadata"], pod["spec"]
        if MIRROR in metadata.get("annotations", {}):
            return None
        node = sys.intern(spec["nodeName"]) if spec.get("nodeName") else None
        tolerations = spec.get("tolerations", [])
        key = repr(tolerations)
        if key not in verdicts:
            verdicts[key] = tolerates(tolerations)
        return PodSummary(workload_of(pod), metadata["name"], node, verdicts[key], "deletionTimestamp" in metadata)

    return list(filter(None, kube.list_fields(PODS, _Pod, keep, fieldSelector=UNFINISHED)))
