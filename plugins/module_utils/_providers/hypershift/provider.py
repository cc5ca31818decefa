# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Self-managed HyperShift: hosted clusters as their management cluster shows them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from ..._clients.azure import Azure
from ..._clients.azure_compute import ComputeApi
from ..._clients.azure_signin import AZURE_OPTIONS
from ..._clients.kube_tunnel import TUNNEL_OPTIONS, TunnelOptions
from ..._clients.management import NODE_POOLS, Hosted, all_hosted_clusters, open_management
from ..._core.checks import Check
from ..._core.dicts import Json, dig
from ..._core.errors import RunbookError
from ..._core.input_values import DNS_LABEL
from ..._core.jobs import Operation
from ..._core.run import Run
from ..._kube_objects.nodes import name_of
from .. import azure_capacity
from ..aro_hcp import sizes
from ..aro_hcp.wire import read_machine
from ..base import Provider, Recorded, Traits
from ..model import Cluster, Machine, Pool, PoolAction
from ..rules import CLUSTER_STATE, POOL_NAME, QUOTA, limits_check, surge_faults
from ..settings import Settings, bounds
from . import capacity, wire
from . import pools as nodepools
from .control_plane import HostedControlPlane
from .refusals import Patience, pool_refusal
from .releases import Releases, minor_of

PRIVATE_GROUP = "private_clusters"


class HyperShift(Provider):
    name = "hypershift"
    title = "HyperShift"
    option_spec: ClassVar[Json] = TUNNEL_OPTIONS | AZURE_OPTIONS
    subgroups = (PRIVATE_GROUP,)
    kubeconfig_source = "cluster_kubeconfig can write one."

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._patience: Patience | None = None

    @cached_property
    def hosted(self) -> Hosted:
        return Hosted.of(self.run)

    @cached_property
    def _document(self) -> Json:
        planned = self.run.planned_cluster
        return planned["cluster"] if planned else self.hosted.read()

    @cached_property
    def _azure(self) -> Json:
        return dig(self._document, "spec", "platform", "azure") or {}

    @cached_property
    def _releases(self) -> Releases:
        return Releases(self._document)

    @cached_property
    def _compute(self) -> ComputeApi | None:
        """Pools need only the management cluster. An Azure sign-in, if there is one, adds their VMs and quota."""
        try:
            return ComputeApi(Azure(self.run), self._azure["subscriptionID"]) if self._azure else None
        except RunbookError as error:
            if error.code != "no_credentials":
                raise
            return None

    @property
    def traits(self) -> Traits:
        fixed = nodepools.FIXED if self._azure else ()
        title = f"HyperShift on {self.cluster.details['platform']}"
        return Traits(title, nodepools.MUTABLE + fixed, frozenset(fixed), one_operation_at_a_time=False)

    def clusters(self) -> list[Cluster]:
        namespace = (self.run.options(TunnelOptions)["namespace"] or "").strip().lower()
        return list(map(wire.read_cluster, all_hosted_clusters(open_management(self.run), namespace)))

    def read_cluster(self) -> Cluster:
        return wire.read_cluster(self._document)

    def host_variables(self, cluster: Cluster) -> Json:
        return {"openshift_namespace": cluster.details["namespace"]}

    def subgroups_of(self, cluster: Cluster) -> list[str]:
        if cluster.details["platform"] == "Azure" and cluster.details["endpoint_access"] != "Public":
            return [PRIVATE_GROUP]
        return []

    def failure_check(self, cluster: Cluster) -> Check:
        return CLUSTER_STATE.failed(
            f"Cluster {cluster.name} is no longer Available.", "Read its HostedCluster's conditions."
        )

    def on_management_cluster(self) -> Hosted:
        return self.hosted

    def runs_on(self, infrastructure: Json) -> bool:
        own = dig(infrastructure, "status", "infrastructureName")
        return bool(own) and own == self.cluster.details["infra_id"]

    def default_settings(self) -> Settings:
        return {
            "max_surge": "1",
            "max_unavailable": "0",
            "drain_timeout_minutes": 0,
            "subnet": self.cluster.details["subnet"],
            "auto_repair": True,
            "disk_type": "Managed",
        }

    def pools(self) -> list[Pool]:
        """The operator never gives up, so a pool counts as failed once we have seen it refused for long enough."""
        if planned := self.run.planned_cluster:
            return [
                replace(nodepools.read_pool(each, self._releases), state="succeeded") for each in planned["nodepools"]
            ]
        documents, pools = self.hosted.pools(), []
        refusals = {name_of(document): pool_refusal(document) for document in documents}
        self._patience = self._patience or Patience(refusals)
        for document in documents:
            pool = nodepools.read_pool(document, self._releases)
            hopeless = self._patience.has_run_out(pool.name, refusals[pool.name])
            pools.append(replace(pool, state="failed") if hopeless and pool.state in ("creating", "updating") else pool)
        return pools

    def machines(self, pools: list[Pool]) -> list[Machine] | None:
        if not self._compute:
            return None
        return [read_machine(document, pools) for document in self._compute.machines(self._azure["resourceGroup"])]

    def control_plane(self) -> HostedControlPlane:
        return HostedControlPlane(self.hosted)

    def versions(self, channel_group: str) -> list[str]:
        return list(self._releases.images)

    def normalize(self, wanted: Settings) -> Settings:
        return sizes.spelt(wanted, self.cluster)

    def resume(self, step: PoolAction) -> PoolAction:
        """The operator tries again by itself."""
        return PoolAction("keep", step.name, step.pool) if step.action == "retry" else step

    def preflight(self, steps: list[PoolAction], pools: list[Pool], running: Mapping[str, int]) -> Iterator[Check]:
        staying = [step for step in steps if step.action != "delete"]
        for step in staying:
            if step.action == "create":
                yield POOL_NAME.read(self._name_check, step.name)
            yield limits_check(step.name, self.title, list(self._faults(step)))
        yield from self.capacity_checks(staying, running)

    def capacity_checks(self, steps: list[PoolAction], running: Mapping[str, int]) -> Iterator[Check]:
        growing = [
            step
            for step in steps
            if step.after.get("instance_type") and (step.action == "create" or azure_capacity.adds(step, running))
        ]
        if growing and self._compute:
            yield from capacity.checks(self._compute, self.cluster.region, growing, running)
        elif growing:
            remedy = "Sign in to Azure to have it checked." if self._azure else "Look it up in the cloud's console."
            yield QUOTA.warned("The cloud's quota for the added nodes was not checked.", remedy)

    def send(self, step: PoolAction) -> Operation:
        def wanted(live: Json | None) -> Json | None:
            if live and step.action != "delete":
                return live if step.action == "create" else nodepools.edited(live, step.fields, self._releases)
            if step.action == "create":
                return nodepools.new_pool(step, self._document, self.hosted.pools(), self._releases)
            return None

        self.hosted.kube.converge(NODE_POOLS.within(self.hosted.namespace), step.name, wanted)
        return Recorded()

    def _name_check(self, name: str) -> Check:
        if not DNS_LABEL.fullmatch(name):
            remedy = "Use at most 63 lower-case letters, digits and inner hyphens."
            return POOL_NAME.failed(f"'{name}' is not a valid pool name.", remedy)
        taken = self.hosted.kube.get(NODE_POOLS.within(self.hosted.namespace), name)
        if taken and not self.hosted.own([taken]):
            return POOL_NAME.failed(
                f"Cluster {taken['spec']['clusterName']} has a pool {name_of(taken)} in the same namespace.",
                f"Use a name of this cluster's own, such as {self.hosted.name}-{name}.",
            )
        return POOL_NAME.passed(f"{name} is a valid pool name.")

    def _faults(self, step: PoolAction) -> Iterator[str]:
        fields, after = step.fields, step.after
        if step.action == "create" and not self._azure:
            yield "pools can be created only on Azure"
        if fields.get("autoscaling") and not bounds(after)[1]:
            yield "autoscaling needs a max of 1 or more"
        disk = fields.get("disk_size_gib")
        if disk is not None and disk < 16:
            yield "disk_size_gib must be 16 or more"
        if "version" in fields and not self._releases.image(step.version):
            yield f"no release image is known for {step.version}"
        completed = self._releases.completed
        if "version" in fields and completed and minor_of(step.version) > minor_of(completed):
            yield f"the control plane has completed only {completed}, so give that as version, or wait for its upgrade"
        if step.pool and step.pool.in_place and fields.keys() & {"max_surge", "max_unavailable"}:
            yield "a pool that is upgraded in place has no max_surge or max_unavailable"
        yield from surge_faults(after)
