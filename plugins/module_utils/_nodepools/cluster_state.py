# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One cluster as a task finds it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from .._clients.kube import Kube
from .._clients.kube_record import Record
from .._clusters.access import open_access
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.run import Run
from .._core.wait import Waiting
from .._providers.model import Pool
from .._providers.registry import provider_of
from .drain_checks import all_pods
from .health_gate import Gate


class ClusterState:
    def __init__(self, run: Run) -> None:
        self.run, self.provider = run, provider_of(run)
        self.pools = self.provider.pools()
        self.access = open_access(run, self.provider)
        self.kube, self.nodes = self.access.kube, self.access.nodes or []
        self.record, self.gate = Record(self.kube, "nodepools"), Gate(run, self.kube)

    def pool(self, name: str | None) -> Pool | None:
        return next((pool for pool in self.pools if pool.key == (name or "").lower()), None)

    def require_kube(self) -> Kube:
        if not self.kube:
            raise RunbookError("Nodes cannot be drained without cluster access", "Give kubeconfig.", code="preflight")
        return self.kube

    @cached_property
    def pods(self) -> list[Json]:
        return all_pods(self.require_kube())

    def finish(self, procedures: Mapping[str, Waiting[str]]) -> None:
        """Each stage has the whole time limit."""
        self.run.waiter().finish(procedures)
