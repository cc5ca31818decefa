# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where a management cluster lies in Azure."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources
from ..._clients.kube import INFRASTRUCTURES, NODES, Kube
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._kube_objects.nodes import labels_of

MANAGEMENT_PLATFORM = Rule("management_platform", "The management cluster is OpenShift on Azure.")


@dataclass(frozen=True)
class ManagementNetwork:
    """Only its nodes name its subscription, which need not be that of the hosted clusters."""

    group_name: str
    network_group_name: str
    subscription: str | None
    cloud: str | None = None

    def group(self, azure: Resources) -> ResourceId:
        return ResourceId(self.subscription or azure.subscription, self.group_name)

    def network_group(self, azure: Resources) -> ResourceId:
        return ResourceId(self.subscription or azure.subscription, self.network_group_name)

    def vnets(self, azure: Resources) -> list[Json]:
        return azure.within(self.network_group(azure), ids.VNET)

    def balanced_vnets(self, azure: Resources) -> set[ResourceId]:
        """The VNets in which the cluster has internal load balancers."""
        balancers = azure.within(self.group(azure), ids.LOAD_BALANCER)
        return {subnet.parent for balancer in balancers for subnet in frontends(balancer).values()}


def frontends(balancer: Json) -> dict[str, ResourceId]:
    """Each private address of a load balancer, with its subnet."""
    entries = [each["properties"] for each in balancer["properties"].get("frontendIPConfigurations") or []]
    return {each.get("privateIPAddress"): ResourceId.of(each["subnet"]["id"]) for each in entries if each.get("subnet")}


def find_management_network(kube: Kube) -> tuple[ManagementNetwork | None, Check]:
    status = dig(kube.get(INFRASTRUCTURES, "cluster"), "status", "platformStatus")
    nodes = kube.items(NODES)
    if group := dig(status, "azure", "resourceGroupName"):
        owners = (re.match(r"azure:///subscriptions/([^/]+)/", dig(node, "spec", "providerID") or "") for node in nodes)
        subscription = next((match[1].lower() for match in owners if match), None)
        network_group = dig(status, "azure", "networkResourceGroupName") or group
        management_network = ManagementNetwork(group, network_group, subscription, dig(status, "azure", "cloudName"))
        return management_network, MANAGEMENT_PLATFORM.passed(
            f"The management cluster is OpenShift on Azure, in {group}."
        )
    if status:
        return None, MANAGEMENT_PLATFORM.failed(
            f"The management cluster at {kube.server} runs on platform {status.get('type')}, not on Azure. "
            "Private Link needs its load balancer to be in an Azure VNet.",
            "Give the kubeconfig of an OpenShift cluster on Azure.",
        )
    aks = any("kubernetes.azure.com/cluster" in labels_of(node) for node in nodes)
    return None, MANAGEMENT_PLATFORM.failed(
        f"The management cluster at {kube.server} is {'AKS' if aks else 'not OpenShift'}: it has no Infrastructure "
        "object that names its resource group and VNet.",
        "Give the kubeconfig of an OpenShift cluster on Azure. On AKS, "
        "hosted clusters are the managed service ARO HCP.",
    )
