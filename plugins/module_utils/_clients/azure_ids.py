# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Azure resource IDs."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._core.errors import InputError

GROUP = "resourceGroups"
VNET = "Microsoft.Network/virtualNetworks"
SUBNET = f"{VNET}/subnets"
SECURITY_GROUP = "Microsoft.Network/networkSecurityGroups"
PUBLIC_IP = "Microsoft.Network/publicIPAddresses"
LOAD_BALANCER = "Microsoft.Network/loadBalancers"
LINK_SERVICE = "Microsoft.Network/privateLinkServices"
ENDPOINT = "Microsoft.Network/privateEndpoints"
PUBLIC_ZONE = "Microsoft.Network/dnszones"
PRIVATE_ZONE = "Microsoft.Network/privateDnsZones"
ZONE_LINK = f"{PRIVATE_ZONE}/virtualNetworkLinks"
IDENTITY = "Microsoft.ManagedIdentity/userAssignedIdentities"
CREDENTIAL = f"{IDENTITY}/federatedIdentityCredentials"
ROLE_ASSIGNMENT = "Microsoft.Authorization/roleAssignments"
VM = "Microsoft.Compute/virtualMachines"

_SPELLINGS = {
    kind.lower(): kind
    for kind in (
        *(VNET, SUBNET, SECURITY_GROUP, PUBLIC_IP, LOAD_BALANCER, LINK_SERVICE, ENDPOINT, PUBLIC_ZONE),
        *(PRIVATE_ZONE, ZONE_LINK, IDENTITY, CREDENTIAL, ROLE_ASSIGNMENT, VM),
    )
}
_ID = re.compile(
    r"/?subscriptions/([^/]+)/resourcegroups/([^/]+)(?:/providers/([^/]+)((?:/[^/]+/[^/]+)+))?/?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class ResourceId:
    """Equal in any letter case, as in Azure. Its text has the spelling that HyperShift's API insists on."""

    subscription: str
    group: str
    kind: str = GROUP
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, kind: str | None = None) -> ResourceId:
        if match := _ID.fullmatch(text.strip()):
            parts = (match[4] or "").split("/")[1:]
            found = "/".join([match[3], *parts[::2]]) if parts else GROUP
            found = _SPELLINGS.get(found.lower(), found)
            if kind in (None, found):
                return cls(match[1].lower(), match[2], found, tuple(parts[1::2]))
        wanted = kind or VNET
        example = cls("<subscription>", "<group>", wanted, ("<name>",) * wanted.count("/"))
        raise InputError(f"'{text}' is not the right kind of Azure resource ID", f"Give one of the form {example}.")

    @property
    def name(self) -> str:
        return self.names[-1] if self.names else self.group

    @property
    def short(self) -> str:
        return "/".join((self.group, *self.names))

    @property
    def scope(self) -> ResourceId:
        """Its resource group."""
        return ResourceId(self.subscription, self.group)

    @property
    def parent(self) -> ResourceId:
        if len(self.names) < 2:
            return self.scope
        return ResourceId(self.subscription, self.group, self.kind.rpartition("/")[0], self.names[:-1])

    def child(self, kind: str, name: str) -> ResourceId:
        return ResourceId(self.subscription, self.group, kind, (*self.names, name))

    def __str__(self) -> str:
        text = f"/subscriptions/{self.subscription}/resourceGroups/{self.group}"
        if not self.names:
            return text
        provider, *types = self.kind.split("/")
        return f"{text}/providers/{provider}" + "".join(f"/{a}/{b}" for a, b in zip(types, self.names, strict=True))

    def __eq__(self, other: object) -> bool:
        """Also with an ID as text."""
        return str(self).lower() == str(other).lower()

    def __hash__(self) -> int:
        return hash(str(self).lower())
