# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Waiting until a hosted cluster is really there: its Private Link, its control plane and its nodes."""

from __future__ import annotations

from collections.abc import Collection

from .._clients.management import NODE_POOLS, Hosted
from .._core.data import Json, condition, dig
from .._core.errors import RunbookError
from .._core.run import Run
from .._core.wait import Waiter, Waiting, until
from .._private_link import conditions
from .._private_link.follow import Follower
from .._providers.hypershift.wire import AzureCluster, is_available
from .._scheduling.nodes import name_of


def has_arrived(hosted: Hosted, cluster: Json, pools: list[Json]) -> bool:
    if _unavailable(cluster) or _short_of_nodes(pools):
        return False
    public = AzureCluster.of(cluster).topology == "Public"
    return public or not any(map(conditions.awaited, conditions.by_name(cluster, hosted.link_services()).values()))


def wait_for_cluster(run: Run, hosted: Hosted, pools: Collection[str], waiter: Waiter) -> None:
    follower = Follower(run, hosted)

    def control_plane() -> Waiting[str]:
        yield from until(lambda: _unavailable(follower.cluster()))
        return "Available"

    def own_pools() -> list[Json]:
        return [
            pool
            for pool in hosted.own(follower.view.items(NODE_POOLS.within(hosted.namespace)))
            if name_of(pool) in pools
        ]

    def nodes() -> Waiting[str]:
        yield from until(lambda: _short_of_nodes(own_pools()))
        return "all there"

    if AzureCluster.of(follower.cluster()).topology != "Public":
        try:
            waiter.finish({"Private Link": follower.private_link()})
        except RunbookError as error:
            raise follower.explain(error) from None
    waiter.finish({"control plane": control_plane()})
    waiter.finish({"nodes": nodes()})


def _unavailable(cluster: Json) -> str | None:
    if not is_available(cluster):
        said = condition(cluster, "Available").get("message")
        return "not Available" + (f" ({said})" if said else "")
    # The first release completes only once there are nodes, which a cluster need not have.
    history, image = dig(cluster, "status", "version", "history") or [], cluster["spec"]["release"]["image"]
    if history and (history[0]["image"] != image or (len(history) > 1 and history[0]["state"] != "Completed")):
        return f"upgrading to {image}"
    return None


def _short_of_nodes(pools: list[Json]) -> str | None:
    states = []
    for pool in pools:
        have, scaling = dig(pool, "status", "replicas") or 0, pool["spec"].get("autoScaling")
        wanted = max(have, scaling.get("min", 0)) if scaling else pool["spec"].get("replicas", 0)
        if have != wanted:
            said = (
                condition(pool, "Ready").get("message") if condition(pool, "Ready").get("status") == "False" else None
            )
            states.append(f"{pool['metadata']['name']} has {have}/{wanted}" + (f" ({said})" if said else ""))
    return ", ".join(states) or None
