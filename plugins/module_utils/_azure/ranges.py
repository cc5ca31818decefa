# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Address ranges in a VNet."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from ipaddress import IPv4Network, ip_network

from .._clients.azure_ids import ResourceId
from .._core.dicts import Json, dig
from .._core.errors import InputError
from .._core.input_values import network

_PRIVATE = [IPv4Network(text) for text in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]
# OVN-Kubernetes and OpenShift keep these for pods and services unless told otherwise.
_CLUSTER_DEFAULTS = [IPv4Network(text) for text in ("10.128.0.0/13", "172.30.0.0/15")]
_FOR_NEW_VNETS = IPv4Network("10.0.0.0/9")
_LENGTHS = (24, 25, 26, 27)


def given_range(value: str | None, option: str, smallest: int) -> IPv4Network | None:
    """An option's value, unless that is blank. `smallest` is the longest prefix."""
    if not (value or "").strip():
        return None
    block = network(str(value).strip(), option)
    if not (isinstance(block, IPv4Network) and block.prefixlen <= smallest):
        raise InputError(f"{option} cannot be {block}", f"Give an IPv4 range of /{smallest} or larger.")
    return block


def ipv4(texts: Iterable[str | None] | None) -> list[IPv4Network]:
    found = (ip_network(text, strict=False) for text in texts or [] if text)
    return [each for each in found if isinstance(each, IPv4Network)]


def space_of(vnet: Json) -> list[IPv4Network]:
    return ipv4(dig(vnet, "properties", "addressSpace", "addressPrefixes"))


def prefixes_of(subnet: Json) -> list[IPv4Network]:
    """A subnet has whichever of the two fields it was written with."""
    properties = subnet["properties"]
    return list(dict.fromkeys(ipv4([properties.get("addressPrefix"), *(properties.get("addressPrefixes") or [])])))


def subnets_of(vnet: Json) -> dict[IPv4Network, str]:
    return {prefix: each["name"] for each in vnet["properties"].get("subnets") or [] for prefix in prefixes_of(each)}


def peered_ranges(vnet: Json, besides: ResourceId | None = None) -> dict[IPv4Network, str]:
    return {
        prefix: each["name"]
        for each in vnet["properties"].get("virtualNetworkPeerings") or []
        if not besides or besides != dig(each, "properties", "remoteVirtualNetwork", "id")
        for prefix in ipv4(dig(each, "properties", "remoteAddressSpace", "addressPrefixes"))
    }


def free_range(space: Iterable[IPv4Network], taken: Iterable[IPv4Network]) -> IPv4Network | None:
    """The lowest /24 that is free or, failing that, a smaller range."""
    free = list(space)
    for used in taken:
        free = [
            piece
            for block in free
            if not block.subnet_of(used)
            for piece in (block.address_exclude(used) if block.overlaps(used) else [block])
        ]
    for length in _LENGTHS:
        if fitting := [block for block in free if block.prefixlen <= length]:
            return next(min(fitting).subnets(new_prefix=length))
    return None


def range_among_peers(name: str, taken: Iterable[IPv4Network]) -> IPv4Network | None:
    """A free /20. The search begins at a place that follows from the name, so that two new VNets seldom meet."""
    blocks, used = list(_FOR_NEW_VNETS.subnets(new_prefix=20)), list(taken)
    start = int.from_bytes(hashlib.sha256(name.encode()).digest()) % len(blocks)
    return next((block for block in blocks[start:] + blocks[:start] if not any(map(block.overlaps, used))), None)


def range_to_add(*taken: Iterable[IPv4Network]) -> IPv4Network | None:
    return free_range(_PRIVATE, [*_CLUSTER_DEFAULTS, *(each for some in taken for each in some)])
