# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a new cluster's address ranges fit together. The API accepts any, and none can be changed later."""

from __future__ import annotations

from ipaddress import IPv4Network, IPv6Network, ip_network
from itertools import combinations, product

from ..._azure import ranges
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, noun
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig

RANGES = Rule(
    "cluster_ranges", "The ranges of pods, services and nodes overlap neither each other nor one that OpenShift keeps."
)

_Named = tuple[str, IPv4Network | IPv6Network]

_OPTIONS = {"clusterNetwork": "cluster_cidr", "serviceNetwork": "service_cidr", "machineNetwork": "machine_cidr"}
_ADVERTISED = [("the API's own address", ip_network(each)) for each in ("172.20.0.1", "fd00::1")]
_OVN = [("OVN-Kubernetes' own range", ip_network(each)) for each in ("100.64.0.0/16", "100.88.0.0/16")]


def node_ranges(azure: Resources, subnet: ResourceId, planned: list[Json]) -> list[IPv4Network]:
    """Those of the subnet as it is, or as one of the planned changes makes it."""
    for change in planned:
        if (change["kind"], change["name"].lower()) == (noun(ids.SUBNET), subnet.short.lower()):
            return ranges.ipv4([dig(change, "after", "address_prefix")])
    live = azure.get(subnet)
    return ranges.prefixes_of(live) if live else []


def ranges_check(networking: Json, nodes: list[IPv4Network]) -> Check:
    own: list[_Named] = [
        (option, ip_network(each["cidr"])) for field, option in _OPTIONS.items() for each in networking.get(field, [])
    ]
    kept = _ADVERTISED + (_OVN if networking["networkType"] == "OVNKubernetes" else [])
    subnets: list[_Named] = [("the nodes' subnet", each) for each in nodes]
    inside = [each for each in own if each[0] != "machine_cidr"]
    pairs = [*combinations(own, 2), *product(own + subnets, kept), *product(inside, subnets)]
    faults = [
        f"{name} {block} overlaps {other_name} {other}"
        for (name, block), (other_name, other) in pairs
        if block.version == other.version and block.overlaps(other)
    ]
    if len({ip_network(networking[field][0]["cidr"]).version for field in _OPTIONS if networking.get(field)}) > 1:
        faults.append("the first entries of cluster_cidr, service_cidr and machine_cidr mix IPv4 and IPv6")
    if faults:
        return RANGES.failed(
            f"The cluster's network would not work: {'; '.join(faults)}.",
            "Give other ranges. They cannot be changed later.",
        )
    return RANGES.passed("The ranges of pods, services and nodes do not overlap.")
