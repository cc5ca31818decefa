# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What ARO HCP demands of a network. The service tests only some of it at once, and waits for ever on the rest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId, region
from .._clients.azure_resources import id_of, noun
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .layout import Layout
from .place import Place

NETWORK_READY = Rule(
    "aro_network",
    "An ARO HCP cluster's two subnets are in one VNet of its region and subscription. The nodes' subnet has the "
    "security group, and the integration subnet is delegated to the service.",
)
UNSHARED = Rule(
    "aro_unshared", "No other ARO HCP cluster has the same subnet, security group or managed resource group."
)


def network_check(place: Place, layout: Layout, location: str, live: Mapping[ResourceId, Json | None]) -> Check:
    """Of what exists."""
    if faults := list(_faults(place, layout, location, live)):
        return NETWORK_READY.failed(
            f"ARO HCP cannot use this network: {'; '.join(faults)}.",
            "Correct that, or leave subnet_id and integration_subnet_id out to get a network of the cluster's own.",
        )
    return NETWORK_READY.passed(f"VNet {layout.vnet.short} fits ARO HCP.")


def _faults(place: Place, layout: Layout, location: str, live: Mapping[ResourceId, Json | None]) -> Iterator[str]:
    vnet, workers, integration = live[layout.vnet], live[layout.subnet], live[layout.integration_subnet]
    if layout.subnet == layout.integration_subnet:
        yield "the integration subnet cannot hold the nodes too"
    if layout.integration_subnet.parent != layout.vnet:
        yield "the two subnets are in different VNets"
    for resource in (layout.vnet, layout.security_group, *layout.identities.all):
        if resource.subscription != place.azure.subscription:
            yield f"{noun(resource.kind)} {resource.short} is in another subscription"
    if vnet and region(vnet["location"]) != location:
        yield f"VNet {layout.vnet.name} is in {vnet['location']}, not in {location}"
    if workers and layout.security_group != dig(workers, "properties", "networkSecurityGroup", "id"):
        yield f"subnet {layout.subnet.name} needs a network security group that is this cluster's alone"
    delegations = dig(integration, "properties", "delegations") or []
    services = [each["properties"]["serviceName"].lower() for each in delegations]
    if integration and ids.ARO_CLUSTER.lower() not in services:
        yield f"subnet {layout.integration_subnet.name} is not delegated to {ids.ARO_CLUSTER}"


def unshared_check(place: Place, layout: Layout, managed_group: str = "") -> Check:
    """Clusters that are still being deleted count too."""
    wanted = {layout.subnet, layout.integration_subnet, layout.security_group}
    if managed_group:
        wanted.add(ResourceId(place.azure.subscription, managed_group))
    for other in place.others:
        if shared := sorted(f"{noun(each.kind)} {each.name}" for each in wanted & _used_by(place, other, layout.vnet)):
            summary = f"ARO HCP cluster {id_of(other).short} uses {', '.join(shared)} already."
            return UNSHARED.failed(summary, "Each cluster needs its own. Give another, or delete that cluster first.")
    return UNSHARED.passed("No other cluster uses this cluster's network.")


def _used_by(place: Place, cluster: Json, vnet: ResourceId) -> set[ResourceId]:
    platform, own = cluster["properties"]["platform"], id_of(cluster)
    named = [platform.get(key) for key in ("subnetId", "vnetIntegrationSubnetId", "networkSecurityGroupId")]
    if ResourceId.of(platform["subnetId"]).parent == vnet:
        named += [dig(pool, "properties", "platform", "subnetId") for pool in place.api.pools(own.group, own.name)]
    managed = ResourceId(own.subscription, platform.get("managedResourceGroup") or "")
    return {managed, *(ResourceId.of(each) for each in named if each)}
