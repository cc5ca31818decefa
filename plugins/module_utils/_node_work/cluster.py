# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster as work on single nodes finds it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from .._clients.kube import NODES
from .._clients.kube_lease import exclusively
from .._clients.kube_watch import Watched
from .._clusters.access import named_cluster, open_access
from .._core.checks import Check
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.run import Run
from .._kube_objects.nodes import name_of
from .._nodepools.cluster_state import POOL_WORK, pool_lease_check
from .._nodepools.drain_checks import all_pods
from .._nodepools.health_gate import Gate
from .._providers.registry import names_provider, provider_of
from .record import NodeRecord


class NodeCluster:
    """With a provider, the kubeconfig is proven to be for the named cluster."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.provider = provider_of(run) if names_provider(run) else None
        if self.provider:
            access = open_access(run, self.provider)
            if not access.kube:
                reason = access.checks[0]
                code = "preflight" if reason.status == "fail" else "no_credentials"
                raise RunbookError(reason.summary, reason.remedy, code=code)
            self.kube, self._snapshot = access.kube, access.snapshot
        else:
            self.kube = named_cluster(run)
            self._snapshot = self.kube.snapshot(NODES)
        self.nodes = {name_of(node): node for node in self._snapshot[0]}
        self.record, self.gate = NodeRecord(self.kube, self.nodes), Gate(run, self.kube)

    @cached_property
    def pods(self) -> list[Json]:
        return all_pods(self.kube)

    @cached_property
    def _watched(self) -> Watched:
        return Watched(self.kube, NODES, self._snapshot)

    def nodes_now(self) -> dict[str, Json]:
        return {name_of(node): node for node in self._watched()}

    @cached_property
    def lease_checks(self) -> list[Check]:
        return list(filter(None, [pool_lease_check(self.kube)]))

    @contextmanager
    def exclusive(self) -> Iterator[bool]:
        """The Lease is that of pool changes and upgrades, so that no two of them take nodes away at once.

        It yields whether the nodes are still as they were read.
        """
        if any(check.status != "pass" for check in self.lease_checks):
            yield True
            return
        with exclusively(self.kube, POOL_WORK, self.run.waiter()) as was_taken:
            specs = {name_of(node): node["spec"] for node in self.kube.items(NODES)}
            yield not was_taken and specs == {name: node["spec"] for name, node in self.nodes.items()}
