# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The part of a list that a task is to carry out, and the order of its upgrades."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import about, one_of, words
from .._core.plan import Kind
from .._core.text import listing
from .._providers.settings import bounds, without
from .cluster_state import ClusterState
from .spec import PoolSpec, read_version

POOLS_EXIST = Rule("pools_exist", "The pools that are to be upgraded exist, so that their upgrade can be planned.")

STAGES = ["create", "replace", "upgrade", "delete"]
STAGE_OPTIONS: Json = {
    "stages": {"type": "list", "elements": "str", "default": STAGES},
    "upgrade_version": {"type": "raw"},
    "upgrade_pools": {"type": "list", "elements": "str", "default": []},
    "undo": {"type": "bool", "default": False},
    "drain_only": {"type": "bool", "default": False},
}


class StageOptions(TypedDict):
    stages: list[str]
    upgrade_version: object
    upgrade_pools: list[str]
    undo: bool
    drain_only: bool


def stages_of(options: StageOptions) -> set[str]:
    return set(map(one_of("stages", *STAGES), words(options["stages"])))


def upgrade_order(cluster_state: ClusterState, requests: list[PoolSpec]) -> list[str]:
    """The pools that `upgrade_pools` names, or else the list's, or with no list all from the smallest up."""
    listed = [request.key for request in requests if request.present]
    named = [name.lower() for name in words(cluster_state.run.options(StageOptions)["upgrade_pools"])]
    coming, going = _planned(cluster_state, "create"), _planned(cluster_state, "delete")
    if unknown := [name for name in named if name not in listed + coming and not cluster_state.pool(name)]:
        raise InputError(
            f"upgrade_pools names {listing(unknown)}, which is no pool",
            f"The pools are: {listing(pool.name for pool in cluster_state.pools)}.",
        )
    # A pool without nodes proves nothing as a canary.
    by_size = sorted(
        cluster_state.pools, key=lambda pool: (bounds(pool.settings)[1] == 0, bounds(pool.settings), pool.key)
    )
    order = named or listed or [pool.key for pool in by_size if pool.state != "deleting"]
    return [name for name in order if name not in going]


def later_upgrades(cluster_state: ClusterState, stages: set[str]) -> Iterator[Check]:
    """A plan cannot hold the upgrade of a pool that an earlier step only plans to create."""
    coming = _planned(cluster_state, "create")
    if coming and "upgrade" in stages and cluster_state.run.options(StageOptions)["upgrade_version"]:
        yield POOLS_EXIST.deferred(f"An earlier step creates {listing(coming)}. Any upgrade of it is planned later.")


def _planned(cluster_state: ClusterState, action: str) -> list[str]:
    return [str(each.get("name")).lower() for each in cluster_state.run.planned(Kind.NODEPOOL, action)]


def with_upgrade_version(cluster_state: ClusterState, requests: list[PoolSpec], order: list[str]) -> list[PoolSpec]:
    """A version in the list stands, or the next run of the list would ask for it back."""
    given = str(cluster_state.run.options(StageOptions)["upgrade_version"] or "").strip()
    if not given:
        return requests
    with about("upgrade_version"):
        version = read_version(given)
    known = {name for request in requests for name in (request.key, (request.replaces or "").lower())}
    added = [PoolSpec(pool.name, {}) for name in order if name not in known and (pool := cluster_state.pool(name))]
    for request in requests:
        if request.key in order and request.wanted.get("version", version) != version:
            raise InputError(
                f"upgrade_version is {version}, but the list gives {request.name} {request.wanted['version']}",
                "Change the version in the list, or leave that pool out of upgrade_pools.",
            )
    return [
        replace(request, wanted=request.wanted | {"version": version}) if request.key in order else request
        for request in requests + added
    ]


def within_stages(cluster_state: ClusterState, request: PoolSpec, stages: set[str]) -> PoolSpec | None:
    if not request.present:
        return request if "delete" in stages else None
    exists = cluster_state.pool(request.name) is not None
    wanted = request.wanted
    if exists and "upgrade" not in stages:
        wanted = without(wanted, "version")
    if "create" in stages or ("replace" in stages and request.replaces):
        return replace(request, wanted=wanted)
    if exists and "version" in wanted:
        return PoolSpec(request.name, {"version": wanted["version"]})
    return None
