# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One cluster as a task finds it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from .._clients.kube import Kube
from .._clients.kube_lease import exclusively, lease_check
from .._clients.kube_record import Record
from .._clusters.access import CLUSTER_ACCESS, Access, open_access
from .._core.checks import Check
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.run import Run
from .._core.shapes import Each, Maybe
from .._core.wait import Waiting
from .._providers.model import Pool
from .._providers.registry import provider_of
from .._providers.settings import as_settings, without_none
from .drain_checks import all_pods
from .health_gate import Gate

POOL_WORK = "nodepools"
_NOT_YET = CLUSTER_ACCESS.deferred("The pools are planned for a cluster that an earlier step creates.")
_RECORD = {
    "drain": Maybe({"ailing": Each(int)}),
    "settled": Maybe(Each(str)),
    "upgrade": Maybe({"ailing": Each(int), "pools": Each({"version": str, "nodes": [str]})}),
}


class ClusterState:
    def __init__(self, run: Run) -> None:
        self.run, self.provider = run, provider_of(run)
        self.pools = self.provider.pools()
        if run.planned_cluster:
            self.pools = self._after_earlier_steps(run.planned_cluster.get("forecast", []))
        self.access = Access([_NOT_YET]) if run.planned_cluster else open_access(run, self.provider)
        self.kube, self.nodes = self.access.kube, self.access.nodes or []
        self.record, self.gate = Record(self.kube, POOL_WORK, _RECORD), Gate(run, self.kube)

    def _after_earlier_steps(self, forecast: list[Json]) -> list[Pool]:
        pools = {pool.key: pool for pool in self.pools}
        for row in forecast:
            given = {name: row.get(name) for name in self.provider.traits.settings}
            marks = {
                "labels": row.get("labels") or {},
                "taints": row.get("taints") or [],
                "tags": row.get("tags") or {},
            }
            settings = as_settings(given | {name: value for name, value in marks.items() if name in given})
            pool = pools.get(row["name"].lower()) or Pool(row["name"], "", "succeeded", {}, "", owner=row.get("owner"))
            pools[pool.key] = replace(
                pool, settings=settings | self.provider.default_settings() | without_none(settings)
            )
        return list(pools.values())

    def pool(self, name: str | None) -> Pool | None:
        return next((pool for pool in self.pools if pool.key == (name or "").lower()), None)

    def require_kube(self) -> Kube:
        if not self.kube:
            raise RunbookError("Nodes cannot be drained without cluster access", "Give kubeconfig.", code="preflight")
        return self.kube

    @cached_property
    def pods(self) -> list[Json]:
        return all_pods(self.require_kube())

    @cached_property
    def lease_check(self) -> Check | None:
        return pool_lease_check(self.kube)

    @contextmanager
    def exclusive(self) -> Iterator[bool]:
        """It yields whether the pools are still as they were read."""
        if not (self.kube and self.lease_check and self.lease_check.status == "pass"):
            yield True
            return
        with exclusively(self.kube, POOL_WORK, self.run.waiter()) as was_taken:
            yield not was_taken and _settings(self.provider.pools()) == _settings(self.pools)

    def finish(self, procedures: Mapping[str, Waiting[str]]) -> None:
        """Each stage has the whole time limit."""
        self.run.waiter().finish(procedures)


def pool_lease_check(kube: Kube | None) -> Check | None:
    """A user who may not keep the Lease is only warned, as is one without cluster access."""
    if not kube:
        return None
    check = lease_check(kube, POOL_WORK)
    if check.status == "pass":
        return check
    return replace(check, status="warn", summary=f"{check.summary} So another run could change these pools too.")


def _settings(pools: list[Pool]) -> Json:
    return {pool.key: (pool.settings, pool.state == "deleting") for pool in pools}
