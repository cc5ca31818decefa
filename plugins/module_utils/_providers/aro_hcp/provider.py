# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Azure Red Hat OpenShift with hosted control planes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import cached_property, partial
from typing import ClassVar, TypedDict

from ..._clients.azure import Azure, Operation
from ..._clients.azure_compute import ComputeApi
from ..._clients.azure_hcp import HcpApi
from ..._clients.azure_signin import AZURE_OPTIONS
from ..._core.checks import Check
from ..._core.dicts import Json, dig
from ..._core.errors import InputError, RunbookError
from ..._core.run import Run
from ..._core.text import listing
from ..._core.versions import Version
from ..._core.wait import Polled, Waiting, until, when_free
from .. import azure_capacity
from ..base import Provider, Traits
from ..model import Cluster, Issuance, Machine, Pool, PoolAction
from ..rules import CLUSTER_STATE
from ..settings import Settings
from . import limits, sizes, wire
from .control_plane import AroControlPlane
from .credential import AdminKey

RESOURCE_GROUP_OPTIONS: Json = {"resource_group": {"type": "str"}}


class ResourceGroupOptions(TypedDict):
    resource_group: str | None


class AroHcp(Provider):
    name = "aro_hcp"
    title = "ARO HCP"
    option_spec: ClassVar[Json] = RESOURCE_GROUP_OPTIONS | AZURE_OPTIONS
    kubeconfig_source = "cluster_kubeconfig can write one."
    traits = Traits(title, wire.SETTINGS, frozenset(wire.SETTINGS) - wire.MUTABLE)

    def __init__(self, run: Run, group: str = "") -> None:
        super().__init__(run)
        self._group: str = group or (run.options(ResourceGroupOptions)["resource_group"] or "").strip()
        self._azure = Azure(run)
        self._api = HcpApi(self._azure)

    @cached_property
    def _compute(self) -> ComputeApi:
        return ComputeApi(self._azure)

    @property
    def _address(self) -> tuple[str, str]:
        return self.cluster.details["resource_group"], self.cluster.name

    def clusters(self) -> list[Cluster]:
        return [wire.read_cluster(document) for document in self._api.clusters(self._group)]

    def read_cluster(self) -> Cluster:
        if not self.cluster_name:
            raise InputError("No cluster was named", "Give the option cluster.")
        if planned := self.run.planned_cluster:
            return wire.read_cluster(planned["cluster"])
        if self._group and (document := self._api.cluster(self._group, self.cluster_name)):
            return wire.read_cluster(document)
        clusters = self.clusters()
        found = [cluster for cluster in clusters if cluster.name.lower() == self.cluster_name.lower()]
        if len(found) > 1:
            groups = listing(cluster.details["resource_group"] for cluster in found)
            raise InputError(
                f"Several resource groups have a cluster {self.cluster_name}: {groups}", "Give resource_group."
            )
        if not found:
            place = f"resource group {self._group}" if self._group else f"subscription {self._azure.subscription}"
            raise RunbookError(
                f"There is no ARO HCP cluster {self.cluster_name} in {place}",
                f"Check the name. The clusters there are: {listing(cluster.name for cluster in clusters)}.",
                code="not_found",
            )
        return found[0]

    def host_variables(self, cluster: Cluster) -> Json:
        return {
            "openshift_resource_group": cluster.details["resource_group"],
            "openshift_subscription_id": cluster.id.split("/")[2],
        }

    def failure_check(self, cluster: Cluster) -> Check:
        return CLUSTER_STATE.warned(
            f"The last operation on cluster {cluster.name} failed.",
            "Read its error in Azure's activity log. A refused upgrade or a missing role is the customer's to fix. "
            "For any other cause, open a Red Hat support case.",
        )

    def runs_on(self, infrastructure: Json) -> bool:
        group = dig(infrastructure, "status", "platformStatus", "azure", "resourceGroupName")
        return bool(group) and group.lower() == str(self.cluster.details["managed_resource_group"]).lower()

    def issuance(self, life: timedelta) -> Issuance:
        return Issuance([], [], self._admin_kubeconfig)

    def _admin_kubeconfig(self) -> Waiting[tuple[Json, str]]:
        key = AdminKey()
        operation = yield from when_free(
            lambda: self._api.request_admin_credential(*self._address, key.signing_request)
        )
        finished = Polled(operation.finished)
        yield from until(lambda: None if finished() else "Azure is issuing the credential")
        credential = operation.result()
        return key.complete(credential["kubeconfig"]), credential["expirationTimestamp"]

    def default_settings(self) -> Settings:
        return {
            "subnet": self.cluster.details["subnet"],
            "disk_size_gib": 64,
            "disk_type": "Managed",
            "disk_storage_type": "Premium_LRS",
            "auto_repair": True,
            "encryption_at_host": False,
        }

    def pools(self) -> list[Pool]:
        if self.run.planned_cluster:
            return []
        return [wire.read_pool(document, self.cluster) for document in self._api.pools(*self._address)]

    def machines(self, pools: list[Pool]) -> list[Machine]:
        documents = self._compute.machines(self.cluster.details["managed_resource_group"])
        return [wire.read_machine(document, pools) for document in documents]

    def lacks_sign_in(self) -> bool:
        return not self._api.external_auths(*self._address)

    @cached_property
    def _releases(self) -> list[Json]:
        return self._api.versions(self.cluster.region)

    def versions(self, channel_group: str) -> list[str]:
        return [
            release["name"].removesuffix(f"-{channel_group}")
            for release in self._releases
            if release["properties"]["enabled"] and release["properties"]["channelGroup"] == channel_group
        ]

    def offered_updates(self) -> list[str]:
        """The service takes only the next minor version, and chooses the patch release."""
        following = Version.of(self.cluster.version).ordinal + 1
        versions = map(Version.of, self.versions(self.cluster.channel_group or self.traits.channel_group))
        return sorted({version.series for version in versions if version.ordinal == following})

    def control_plane(self) -> AroControlPlane:
        return AroControlPlane(self._api, self)

    def normalize(self, wanted: Settings) -> Settings:
        return sizes.spelt(wanted, self.cluster)

    def preflight(self, steps: list[PoolAction], pools: list[Pool], running: Mapping[str, int]) -> Iterator[Check]:
        staying = [step for step in steps if step.action != "delete"]
        for step in staying:
            yield from limits.checks(step, self.cluster)
            yield from limits.zero_checks(step, partial(self._node_count, step.name, pools, running))
        yield from self.capacity_checks(staying, running)

    def capacity_checks(self, steps: list[PoolAction], running: Mapping[str, int]) -> Iterator[Check]:
        growing = []
        for step in steps:
            # Azure is not asked about a size that was just refused: one mistake gets one message.
            size_known = step.after.get("instance_type") in sizes.SIZES or step.action != "create"
            if size_known and (step.action == "create" or azure_capacity.adds(step, running)):
                growing.append(step)
        if growing:
            yield from azure_capacity.checks(self._compute, self.cluster.region, growing, running)

    def _node_count(self, name: str, pools: list[Pool], running: Mapping[str, int]) -> int:
        """Without cluster access, its VMs tell."""
        return running[name] if name in running else sum(machine.pool == name for machine in self.machines(pools))

    def send(self, step: PoolAction) -> Operation:
        if step.action == "create":
            return self._api.create_pool(*self._address, step.name, wire.create_body(step, self.cluster))
        if step.action == "delete":
            return self._api.delete_pool(*self._address, step.name)
        return self._api.update_pool(*self._address, step.name, wire.update_patch(step))
