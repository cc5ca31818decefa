# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster as one stage of its upgrade finds it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from .._clients.kube import NODES, Kube
from .._clients.kube_record import Record
from .._clusters.access import Access, named_cluster
from .._core.dicts import Json, dig
from .._core.errors import InputError, RunbookError
from .._core.plan import Kind
from .._core.run import Run
from .._core.shapes import Each, Maybe
from .._core.text import listing
from .._core.versions import KUBERNETES_OFFSET, Version, is_release_of
from .._health import updates
from .._health.cluster import Inspected
from .._health.updates import Update
from .._kube_objects import machine_config_pools as mcp
from .._kube_objects.nodes import INFRA, kubelet_of, name_of
from .._nodepools import upgrade as pool_upgrade
from .._nodepools.cluster_state import ClusterState
from .._nodepools.health_gate import Gate
from .._providers.control_plane import ControlPlane
from .._providers.registry import names_provider
from .._providers.settings import as_settings, bounds
from .goal import Goal
from .path import Follower, Start, some_release_of
from .standalone import StandaloneControlPlane

# The stage that has not passed the health gate: the control plane's `release`, or a MachineConfigPool.
_RECORD = {"release": Maybe(str), "pool": Maybe(str), "ailing": Maybe(Each(int))}


class Situation:
    def __init__(self, run: Run) -> None:
        self.run = run
        # Only a cluster at a provider has one.
        self.cluster_state = ClusterState(run) if names_provider(run) else None
        self.control_plane: ControlPlane
        if self.cluster_state:
            self.access, self.control_plane = self.cluster_state.access, self.cluster_state.provider.control_plane()
        else:
            kube = named_cluster(run)
            self.access, self.control_plane = Access([], kube, kube.snapshot(NODES)), StandaloneControlPlane(kube)
        self.provider = self.cluster_state.provider if self.cluster_state else None
        self.nodes = self.access.nodes or []
        self.record, self.gate = Record(self.access.kube, "upgrade", _RECORD), Gate(run, self.access.kube)
        self.version_status = self.control_plane.version_status()

    @property
    def kube(self) -> Kube:
        if not self.access.kube:
            raise RunbookError(self.access.checks[0].summary, self.access.checks[0].remedy, code="preflight")
        return self.access.kube

    @cached_property
    def cluster(self) -> Inspected:
        return Inspected(self.kube, self.provider)

    @property
    def is_managed_whole(self) -> bool:
        """Whether the service upgrades the nodes with the control plane, as on ROSA Classic."""
        return bool(self.provider and not self.control_plane.hosted)

    @cached_property
    def release(self) -> str:
        """The exact one that the cluster has completed. Where the service does not tell it, the cluster does."""
        completed = self.version_status.completed
        if not self.control_plane.chooses_patch:
            return completed
        history = self.cluster.history if self.access.kube else []
        inside = (entry["version"] for entry in history if is_release_of(completed, entry["version"]))
        return next(inside, some_release_of(completed))

    @cached_property
    def offers(self) -> list[Update] | None:
        if self.access.kube:
            return updates.offered(self.cluster)
        versions = self.provider.offered_updates() if self.provider else None
        return None if versions is None else updates.all_recommended(versions)

    @property
    def channel(self) -> str | None:
        if self.control_plane.has_channel and self.access.kube:
            return dig(self.cluster.cluster_version, "spec", "channel") or None
        return None

    def is_ours(self, release: str | None) -> bool:
        return bool(release and release == self.record.content.get("release"))

    def start(self, goal: Goal) -> Start:
        if goal.pools == "later" and self.is_managed_whole:
            raise InputError("ROSA Classic upgrades its nodes with the control plane", "Leave pools out, or give now.")
        followers = list(self._node_pools() if self.control_plane.hosted else self._machine_config_pools())
        names = [pool.name.lower() for pool in followers]
        if (unknown := [name for name in goal.pool_order if name not in names]) and not self.is_managed_whole:
            cause = f"pool_order names {listing(unknown)}, which is no pool that follows the control plane"
            raise InputError(cause, f"The pools are: {listing(names, 20)}.")
        status = self.version_status
        unfinished = status.coming or next(filter(self.is_ours, (status.asked, status.completed)), None)
        return Start(
            self.control_plane,
            status.completed,
            self.release,
            unfinished,
            self.channel,
            self.offers,
            followers,
            self._approved(),
            self._route,
        )

    def nodes_of(self, machine_config_pool: str) -> list[Json]:
        return [node for node in self.nodes if mcp.pool_name_of(node) == machine_config_pool]

    def _approved(self) -> dict[str, str | None] | None:
        if self.run.approved is None:
            return None
        names = [str(each.get("name")) for each in self.run.approved if each.get("kind") == Kind.CONTROL_PLANE]
        return {
            name.removeprefix("to "): self.run.approved_value(Kind.CONTROL_PLANE, name, "version") for name in names
        }

    def _route(self, follower: Follower, release: str) -> list[str]:
        pool = self.cluster_state.pool(follower.name) if self.cluster_state else None
        if not (pool and self.provider):
            return [release]
        return self.provider.upgrade_route(pool.settings | {"version": follower.release}, release)

    def _node_pools(self) -> Iterator[Follower]:
        """As earlier tasks of a plan will leave them."""
        if not self.cluster_state:
            return
        pools = {pool.name: pool.settings for pool in self.cluster_state.pools if pool.state != "deleting"}
        for change in self.run.planned(Kind.NODEPOOL, "create", "update", "upgrade"):
            pools[change["name"]] = as_settings({**pools.get(change["name"], {}), **(change["after"] or {})})
        for change in self.run.planned(Kind.NODEPOOL, "delete"):
            pools.pop(change["name"], None)
        begun = pool_upgrade.unfinished(self.cluster_state)
        for name, settings in pools.items():
            if release := settings.get("version"):
                # ROSA shows the old version until the policy has ended, so that upgrade is simply planned again.
                is_infra, unfinished = INFRA in settings.get("labels", {}), begun.get(name.lower()) == release
                yield Follower(name, release, bounds(settings)[1], is_infra, unfinished=unfinished)

    def _machine_config_pools(self) -> Iterator[Follower]:
        for pool in [] if self.is_managed_whole else self.cluster.machine_config_pools:
            name, ours = name_of(pool), mcp.our_pause(pool)
            if not mcp.is_required(pool) and (mcp.size_of(pool) or ours):
                yield Follower(
                    name,
                    ours.release if ours else self._release_of_nodes(name),
                    mcp.size_of(pool),
                    is_infra=name == "infra",
                    paused_by_us=bool(ours),
                    paused_by_other=mcp.is_paused(pool) and not ours,
                    unfinished=self.record.content.get("pool") == name and not mcp.is_paused(pool),
                )

    def _release_of_nodes(self, pool: str) -> str:
        """A node tells only its minor version. Those of a pool that is not paused are on their way to the cluster's."""
        minors = [Version.of(kubelet).minor for node in self.nodes_of(pool) if (kubelet := kubelet_of(node))]
        current = Version.of(self.release)
        oldest = min(minors, default=current.ordinal + KUBERNETES_OFFSET) - KUBERNETES_OFFSET
        is_paused = any(mcp.is_paused(each) for each in self.cluster.machine_config_pools if name_of(each) == pool)
        return current.series_at(oldest) if is_paused and oldest < current.ordinal else self.release
