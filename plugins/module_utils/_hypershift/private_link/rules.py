# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What Private Link demands. The same rules are checked before a cluster is made, and explain one that is stuck."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId, region
from ..._clients.azure_resources import Resources, id_of
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.jobs import in_parallel
from ..._core.text import listing
from ..operator.installed import Installed
from .subnet import POLICIES

DNS_SHADOWING = Rule("dns_shadowing", "The private zone of the external DNS domain does not hide the cluster's own.")
OPERATOR_PRIVATE = Rule("operator_private", "The HyperShift operator is installed for private clusters on Azure.")
NAT_POLICY = Rule("nat_subnet_policy", "The NAT subnet exists, with its Private Link service network policies off.")
NAT_VNET = Rule("nat_subnet_vnet", "The NAT subnet is in the management cluster's VNet.")
REGION = Rule("same_region", "A private cluster is in the region of the management cluster's VNet.")


def shadowing(name: str, base_domain: str, external_domain: str | None) -> Check:
    own = f"{name}.{base_domain}".lower().removesuffix(".")
    external = (external_domain or "").lower().removesuffix(".")
    if not external:
        return DNS_SHADOWING.warned(
            "With no external DNS domain, "
            f"a private zone {base_domain} hides that domain's public records from the cluster.",
            f"Give external_dns_domain, as in hcp.{base_domain}. It cannot be added later.",
        )
    if f".apps.{own}".endswith(f".{external}"):
        other = "api" if name == "hcp" else "hcp"
        return DNS_SHADOWING.failed(
            f"The external DNS domain {external} shadows *.apps.{own}: the console, "
            "the login and every route would be unreachable.",
            f"Use a domain beside the cluster's, as in {other}.{base_domain}. "
            "A cluster that has this fault must be made anew.",
        )
    return DNS_SHADOWING.passed(f"The external DNS domain {external} does not shadow {own}.")


def operator_private(installed: Installed) -> Check:
    if installed.private_azure:
        return OPERATOR_PRIVATE.passed("The HyperShift operator serves private clusters on Azure.")
    state = "was installed without --private-platform Azure" if installed.deployment else "is not installed"
    return OPERATOR_PRIVATE.failed(
        f"The HyperShift operator {state}, so nothing makes the Private Link service.",
        "Run the role private_link, or the module hypershift_operator.",
    )


def nat_policy(subnet: ResourceId, live: Json | None) -> Check:
    if dig(live, "properties", POLICIES) == "Disabled":
        return NAT_POLICY.passed(f"NAT subnet {subnet.name} has its Private Link service network policies off.")
    fault = f"has {POLICIES} Enabled, so Azure refuses a Private Link service there" if live else "does not exist"
    return NAT_POLICY.failed(f"NAT subnet {subnet.short} {fault}.", f"Run private_link with the name {subnet.name}.")


def nat_vnet(subnet: ResourceId, management: Collection[ResourceId]) -> Check:
    if subnet.parent in management:
        return NAT_VNET.passed(f"The NAT subnet is in the management cluster's VNet {subnet.parent.name}.")
    return NAT_VNET.failed(
        f"The NAT subnet is in VNet {subnet.parent.short}, "
        f"but the management cluster is in {listing(sorted(each.short for each in management))}.",
        "Use the nat_subnet_id that private_link returns. A cluster that has this fault must be made anew.",
    )


def same_region(location: str, vnet: Json) -> Check:
    if region(location) == region(vnet["location"]):
        return REGION.passed(f"The cluster and the management cluster's VNet are both in {vnet['location']}.")
    return REGION.failed(
        f"The cluster's location is {location}, but its Private Link service must be in {vnet['location']}, "
        f"with VNet {vnet['name']}.",
        f"Use the location {vnet['location']}. A cluster that has this fault must be made anew.",
    )


def linked_vnet(link: Json) -> ResourceId:
    return ResourceId.of(link["properties"]["virtualNetwork"]["id"])


def rival_zones(
    azure: Resources, zones: Collection[ResourceId], vnets: Iterable[ResourceId]
) -> list[tuple[ResourceId, ResourceId]]:
    """Each VNet that links another zone with the name of one of these, and that zone. Azure allows only one."""
    wanted, names = set(vnets), {zone.name.lower() for zone in zones}
    subscriptions = sorted({place.subscription for place in (*zones, *wanted)})
    found = [id_of(zone) for subscription in subscriptions for zone in azure.everywhere(subscription, ids.PRIVATE_ZONE)]
    rivals = [zone for zone in found if zone.name.lower() in names and zone not in zones]
    links = in_parallel(lambda zone: azure.within(zone, ids.ZONE_LINK), rivals)
    return [
        (vnet, zone)
        for zone, own in zip(rivals, links, strict=True)
        for vnet in map(linked_vnet, own)
        if vnet in wanted
    ]
