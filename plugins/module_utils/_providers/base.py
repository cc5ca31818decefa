# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a service that runs clusters must offer to the topics."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import ClassVar, Protocol, TypedDict, runtime_checkable

from .._clients.management import Hosted
from .._core.checks import Check
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.jobs import Operation
from .._core.run import CLUSTER_ID, PROVIDER_ID, Run
from .control_plane import ControlPlane
from .model import Cluster, Issuance, Machine, Pool, PoolAction, Removal
from .rules import CLUSTER_STATE
from .settings import Settings

CLUSTER_OPTIONS: Json = {"provider": {"type": "str"}, "cluster": {"type": "str"}}
GATE_OPTIONS: Json = {"agree_to_version_gates": {"type": "bool", "default": False}}


class GateOptions(TypedDict):
    # `cluster_upgrade` takes a list.
    agree_to_version_gates: object


class ClusterOptions(TypedDict):
    provider: str | None
    cluster: str | None


@runtime_checkable
class Issuer(Protocol):
    """A provider that hands out admin credentials."""

    def issuance(self, life: timedelta) -> Issuance:
        """`life` is a wish, for a service that lets us choose."""


class Recorded:
    """The operation of a service that records a request at once, and whose pools' status shows the rest."""

    def finished(self) -> bool:
        return True


@dataclass(frozen=True)
class Traits:
    """How one cluster's pools behave."""

    title: str
    # The settings that they have, and those of them that are fixed once a pool exists.
    settings: tuple[str, ...]
    immutable: frozenset[str]
    # That of a new pool that names none.
    channel_group: str = "stable"
    # Whether a pool refuses a request until the last one has been carried out.
    one_operation_at_a_time: bool = True
    # Whether the service itself brings changed labels and taints to the nodes that exist.
    marks_nodes: bool = False
    # Whether a subnet lies in one zone, so that naming either settles both.
    zonal_subnets: bool = False


class Provider(ABC):
    """All that differs between services. Other code asks a provider, and never compares its name."""

    # The value of the option `provider`, and the inventory group of its clusters.
    name: ClassVar[str]
    title: ClassVar[str]
    # The argument spec of the options with which it signs in and finds a cluster.
    option_spec: ClassVar[Json]
    # The other inventory groups whose hosts are its clusters.
    subgroups: ClassVar[tuple[str, ...]] = ()
    # For messages: where a user gets a kubeconfig, and what to do if the provider has none to give.
    kubeconfig_source: ClassVar[str] = "'oc login' writes one."
    login_remedy: ClassVar[str] = "Sign in with 'oc login', and give that kubeconfig."

    def __init__(self, run: Run) -> None:
        self.run = run
        self.cluster_name: str = (run.options(ClusterOptions)["cluster"] or "").strip()

    @cached_property
    def cluster(self) -> Cluster:
        """The cluster that the task names."""
        cluster = self.read_cluster()
        title = f"{self.title} cluster {cluster.name}"
        self.run.works_on(PROVIDER_ID, title, lambda: cluster.id)
        if external_id := cluster.details.get("external_id"):
            self.run.works_on(CLUSTER_ID, title, lambda: str(external_id))
        return cluster

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def read_cluster(self) -> Cluster: ...

    @abstractmethod
    def clusters(self) -> list[Cluster]: ...

    def host_variables(self, cluster: Cluster) -> Json:
        """The inventory variables that lead back to a cluster, where its name is not enough."""
        return {}

    def subgroups_of(self, cluster: Cluster) -> list[str]:
        """Those of `subgroups` that a cluster is in."""
        return []

    def failure_check(self, cluster: Cluster) -> Check:
        """What the state `failed` means at this service, and who has to act."""
        return CLUSTER_STATE.warned(
            f"The last operation on cluster {cluster.name} failed.",
            "The control plane is Red Hat's to repair: open a support case.",
        )

    def user_removal(self) -> Removal:
        return Removal([], [], lambda: None)

    def on_management_cluster(self) -> Hosted | None:
        """The cluster's HostedCluster, if the user can reach its management cluster. That has the admin kubeconfig."""
        return None

    @abstractmethod
    def runs_on(self, infrastructure: Json) -> bool:
        """Whether a cluster's own `Infrastructure` object shows it to be this cluster."""

    @abstractmethod
    def pools(self) -> list[Pool]: ...

    def machines(self, pools: list[Pool]) -> list[Machine] | None:
        """None when the service does not show its VMs."""
        return None

    def under_way(self, pool: Pool, nodes: list[Json] | None) -> bool:
        """Whether the service is at work on a pool. One that has no operations calls a broken pool busy too."""
        return pool.busy

    def explain(self, step: PoolAction, pool: Pool, status: str) -> str:
        """The status of a wait, with what else the service says. It raises where waiting cannot help."""
        return status

    def manages(self, node: Json) -> bool:
        """Whether a node that is in no pool is the service's own."""
        return False

    def lacks_sign_in(self) -> bool:
        """Whether the cluster has neither an OAuth server nor external auth, so that its console cannot work."""
        return False

    def offered_updates(self) -> list[str] | None:
        """The releases that the control plane can be upgraded to. None if the service does not list them."""
        return None

    def control_plane(self) -> ControlPlane:
        raise InputError(f"The control plane of a {self.title} cluster cannot be upgraded by this collection")

    def end_of_life(self, release: str) -> date | None:
        """The last day on which the service supports a release, if it has dates of its own."""
        return None

    def limited_support(self) -> list[tuple[str, str]] | None:
        """The summary and the details of each reason. None if the service has no such state."""
        return None

    @abstractmethod
    def versions(self, channel_group: str) -> list[str]:
        """The releases that the service offers for pools."""

    def upgrade_targets(self, settings: Settings, pool: str | None) -> list[str]:
        """The releases to which a pool can be upgraded. `pool` is None for one that does not exist yet."""
        return self.versions(settings.get("channel_group") or self.traits.channel_group)

    def upgrade_route(self, settings: Settings, release: str) -> list[str]:
        """The releases through which a pool gets to one, which is the last of them."""
        return [release]

    @abstractmethod
    def normalize(self, wanted: Settings) -> Settings:
        """Wanted settings, spelt as the service reports them."""

    def default_settings(self) -> Settings:
        """What the service gives a new pool that does not say."""
        return {}

    def resume(self, step: PoolAction) -> PoolAction:
        """A step, less what the service has accepted but does not show on the pool yet."""
        return step

    @abstractmethod
    def preflight(self, steps: list[PoolAction], pools: list[Pool], running: Mapping[str, int]) -> Iterator[Check]:
        """This service's own preconditions. `running` has the node count of each pool for which it is known."""

    def capacity_checks(self, steps: list[PoolAction], running: Mapping[str, int]) -> Iterator[Check]:
        """The part of the preflight that is about the cloud's room for added nodes, and for those of an upgrade."""
        yield from ()

    @abstractmethod
    def send(self, step: PoolAction) -> Operation: ...
