# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The cluster's own network: which IP versions a node needs, and which addresses can be a new node's."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from .._clients.kube import INFRASTRUCTURES, Kube, Resource
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import listing
from . import nmstate
from .addresses import family, node_ips
from .hosts import Host

ADDRESS_FAMILIES = Rule("address_families", "Each host gets an address in every IP version that the cluster uses.")
ADDRESSES_DECLARED = Rule(
    "addresses_declared",
    "Each host's `ips` has its address in every IP version of the cluster. Its serving certificate is checked by them.",
)

_NETWORKS = Resource("networks", "config.openshift.io")


@dataclass(frozen=True)
class ClusterNetwork:
    """`families` has 4, 6 or both, or nothing if it is unknown. `reserved` is for Services, pods and virtual IPs."""

    families: tuple[int, ...] = ()
    reserved: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def read(cls, kube: Kube) -> ClusterNetwork:
        status = dig(kube.get(_NETWORKS, "cluster"), "status") or {}
        services = [ip_network(each, strict=False) for each in status.get("serviceNetwork") or []]
        others = [each["cidr"] for each in status.get("clusterNetwork") or []]
        for platform in (dig(kube.get(INFRASTRUCTURES, "cluster"), "status", "platformStatus") or {}).values():
            others += [*(dig(platform, "apiServerInternalIPs") or []), *(dig(platform, "ingressIPs") or [])]
        reserved = (*services, *(ip_network(each, strict=False) for each in others if each))
        return cls(tuple(sorted({each.version for each in services})), reserved)

    def fits(self, hosts: list[Host]) -> Check:
        if not self.families:
            return ADDRESS_FAMILIES.unknown(
                "The cluster does not show whether it uses IPv4, IPv6 or both.",
                "Look at the status in 'oc get network.config cluster -o yaml'.",
            )
        if faults := [f"{host.name} {fault}" for host in hosts for fault in self._misfits(host)]:
            return ADDRESS_FAMILIES.failed(
                f"{listing(faults, 10)}.",
                "Correct the host's network settings. If another card gets that address from DHCP, give it in ips.",
            )
        return ADDRESS_FAMILIES.passed(f"Each host gets an address for {_named(self.families)}.")

    def declared(self, hosts: list[Host]) -> Iterator[Check]:
        gaps = []
        for host in hosts:
            if not host.ips:
                gaps.append(host.name)
            elif missing := host.undeclared.intersection(self.families):
                gaps.append(f"{host.name} ({_named(missing)})")
        if gaps:
            yield ADDRESSES_DECLARED.warned(
                f"The address of {listing(gaps)} is not given, so its certificate may name one that its Node reports.",
                "Give ips, also for a host with DHCP.",
            )

    def leased(self, host: Host, node: Json, taken: Collection[str]) -> list[str]:
        """The addresses that a Node reports, as far as they can be what DHCP gave this host.

        A kubelet can report anything. So none counts that is known to be someone else's, and of a host with `ips`
        only the node's one address in each IP version that the host's entry leaves to DHCP.
        """
        reported = node_ips(node)
        if host.ips:
            first = {family(each): each for each in reversed(node_ips(node, "InternalIP"))}
            reported = [first[each] for each in self.families if each in host.undeclared and each in first]
        return [each for each in reported if each not in taken and self._free(each)]

    def _free(self, text: str) -> bool:
        address = ip_address(text)
        special = address.is_loopback or address.is_link_local or address.is_multicast or address.is_unspecified
        mapped = getattr(address, "ipv4_mapped", None)
        return not special and not mapped and not any(address in each for each in self.reserved)

    def _misfits(self, host: Host) -> Iterator[str]:
        if missing := set(self.families) - host.undeclared - set(map(family, host.ips)):
            yield f"gets no {_named(missing)} address, which the cluster's nodes need"
        for server in nmstate.unreachable_dns(host.network_for(self.families)):
            yield f"gets no IPv{family(server)} address with which to reach the DNS server {server}"


def _named(families: Collection[int]) -> str:
    return " and ".join(f"IPv{each}" for each in sorted(families))
