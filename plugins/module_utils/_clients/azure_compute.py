# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Azure's VMs, VM sizes and vCPU quota."""

from __future__ import annotations

from .._core.dicts import Json, dig
from .._core.errors import needs
from .azure import Azure


class ComputeApi:
    def __init__(self, azure: Azure, subscription: str | None = None) -> None:
        with needs("azure-mgmt-compute"):
            from azure.mgmt.compute import ComputeManagementClient

        self._azure, self._subscription = azure, subscription or azure.subscription
        self._client = azure.client(ComputeManagementClient, subscription)

    def machines(self, group: str) -> list[Json]:
        return self._azure.read_all(f"list the VMs in {group}", self._client.virtual_machines.list, group)

    def sizes(self, location: str) -> list[Json]:
        doing = f"list the VM sizes in {location}"
        skus = self._azure.read_all(doing, self._client.resource_skus.list, filter=f"location eq '{location}'")
        return [sku for sku in skus if sku["resourceType"] == "virtualMachines"]

    def feature(self, name: str) -> str:
        """The state of its registration in the subscription."""
        path = f"/subscriptions/{self._subscription}/providers/Microsoft.Features/providers/Microsoft.Compute/features"
        found = self._azure.fetch(f"read the feature {name}", f"{path}/{name}?api-version=2021-07-01")[1]
        return str(dig(found, "properties", "state"))

    def usages(self, location: str) -> list[Json]:
        return self._azure.read_all(f"read the vCPU quota in {location}", self._client.usage.list, location)
