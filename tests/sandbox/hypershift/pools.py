"""The HyperShift operator's NodePool controller."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from .. import Json
from ..azure.compute import SIZES, Placement
from ..kubernetes.api import Api
from ..kubernetes.machines import Group, Stage, kubelet_version
from .objects import API, hold, path_of, report

if TYPE_CHECKING:
    from .site import Site

FINALIZER = "hypershift.openshift.io/finalizer"
_WELL = ("True", "AsExpected", "")


def version_in(image: str) -> str:
    return match[0] if (match := re.search(r"4\.\d+\.\d+", image)) else "4.22.0"


class NodePools:
    def __init__(self, site: Site, api: Api) -> None:
        self._site, self._api = site, api
        self.groups: dict[tuple[str, str], tuple[Placement, Group]] = {}

    def of(self, cluster: Json) -> list[Json]:
        pools = self._api.items(f"{API}/namespaces/{cluster['metadata']['namespace']}/nodepools")
        return [pool for pool in pools if pool["spec"]["clusterName"] == cluster["metadata"]["name"]]

    def run(self, cluster: Json) -> None:
        for pool in self.of(cluster):
            with self._site.context.lock:
                self._reconcile(cluster, pool)

    def forget(self, cluster: Json) -> None:
        for key in [key for key in self.groups if key[0] == cluster["metadata"]["name"]]:
            self._remove(key)
        for pool in self.of(cluster):
            self._api.patch(path_of(pool), {"metadata": {"finalizers": None}})
            self._api.delete(path_of(pool))

    def _remove(self, key: tuple[str, str]) -> None:
        with self._site.context.lock:
            placed = self.groups.pop(key)
            self._site.guest(key[0]).fleet.remove(placed[1])
            self._site.compute.placed.remove(placed)

    def _reconcile(self, cluster: Json, pool: Json) -> None:
        spec, key = pool["spec"], (cluster["metadata"]["name"], pool["metadata"]["name"])
        version, fleet = version_in(spec["release"]["image"]), self._site.guest(key[0]).fleet
        if "deletionTimestamp" in pool["metadata"]:
            if key in self.groups:
                self.groups[key][1].replicas = 0
                if self.groups[key][1].machines:
                    return
                self._remove(key)
            hold(self._api, pool, FINALIZER, False)
            return
        hold(self._api, pool, FINALIZER)
        own = version_in(cluster["spec"]["release"]["image"])
        if _numbers(version) > _numbers(own):
            message = (
                f"Failed to get release image: the latest version supported is: {own}. Attempting to use: {version}"
            )
            report(self._api, pool, {"ValidReleaseImage": ("False", "ValidationFailed", message)})
            return
        if key not in self.groups:
            azure = spec["platform"]["azure"]
            placement = Placement(
                cluster["spec"]["platform"]["azure"]["resourceGroup"], azure["vmSize"], azure.get("availabilityZone")
            )
            self.groups[key] = placement, Group(key[1], 0, version, placement.describe, vcpus=SIZES[placement.size][1])
            self._site.compute.placed.append(self.groups[key])
            fleet.add(self.groups[key][1])
        group, scaling = self.groups[key][1], spec.get("autoScaling")
        group.replicas = (
            min(max(group.replicas, scaling["min"]), scaling["max"]) if scaling else spec.get("replicas", 0)
        )
        group.labels, group.taints = spec.get("nodeLabels", {}), spec.get("taints", [])
        fleet.upgrade(group, version)
        self._report(pool, group)

    def _report(self, pool: Json, group: Group) -> None:
        joined = Counter(machine.version for machine in group.machines if machine.stage == Stage.READY)
        rolled = group.settled and joined.keys() <= {group.version}
        applied = group.version if rolled else pool.get("status", {}).get("version", "")
        waiting = ("False", "WaitingForAvailableMachines", "Minimum availability is not reached")
        conditions = {
            "ValidReleaseImage": _WELL,
            "Ready": _WELL if group.ready >= group.replicas else waiting,
            "UpdatingVersion": (str(applied != group.version), "AsExpected", ""),
        }
        versions = [
            {
                "ocpVersion": each,
                "kubeletVersion": kubelet_version(each),
                "readyNodeCount": number,
                "unreadyNodeCount": 0,
            }
            for each, number in sorted(joined.items())
        ]
        report(
            self._api,
            pool,
            conditions,
            replicas=group.ready,
            version=applied,
            nodesInfo={"nodeVersions": versions} if versions else None,
        )


def _numbers(version: str) -> list[int]:
    return list(map(int, version.split(".")))
