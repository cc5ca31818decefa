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
from .._clusters.access import open_access
from .._core.checks import Check
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.run import Run
from .._core.shapes import Each, Maybe
from .._core.wait import Waiting
from .._providers.model import Pool
from .._providers.registry import provider_of
from .drain_checks import all_pods
from .health_gate import Gate

_WORK = "nodepools"
_RECORD = {
    "drain": Maybe({"ailing": Each(int)}),
    "settled": Maybe(Each(str)),
    "upgrade": Maybe({"ailing": Each(int), "pools": Each({"version": str, "nodes": [str]})}),
}


class ClusterState:
    def __init__(self, run: Run) -> None:
        self.run, self.provider = run, provider_of(run)
        self.pools = self.provider.pools()
        self.access = open_access(run, self.provider)
        self.kube, self.nodes = self.access.kube, self.access.nodes or []
        self.record, self.gate = Record(self.kube, _WORK, _RECORD), Gate(run, self.kube)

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
        """A user who may not keep the Lease is only warned, as is one without cluster access."""
        if not self.kube:
            return None
        check = lease_check(self.kube, _WORK)
        if check.status == "pass":
            return check
        return replace(check, status="warn", summary=f"{check.summary} So another run could change these pools too.")

    @contextmanager
    def exclusive(self) -> Iterator[bool]:
        """It yields whether the pools are still as they were read."""
        if not (self.kube and self.lease_check and self.lease_check.status == "pass"):
            yield True
            return
        with exclusively(self.kube, _WORK, self.run.waiter()) as was_taken:
            yield not was_taken and _settings(self.provider.pools()) == _settings(self.pools)

    def finish(self, procedures: Mapping[str, Waiting[str]]) -> None:
        """Each stage has the whole time limit."""
        self.run.waiter().finish(procedures)


def _settings(pools: list[Pool]) -> Json:
    return {pool.key: (pool.settings, pool.state == "deleting") for pool in pools}
