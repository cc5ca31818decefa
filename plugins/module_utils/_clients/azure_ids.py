# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Azure resource IDs."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._core.errors import InputError
from .._core.input_values import about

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
PEERING = f"{VNET}/virtualNetworkPeerings"
INTERFACE = "Microsoft.Network/networkInterfaces"
ZONE_GROUP = f"{ENDPOINT}/privateDnsZoneGroups"
VAULT = "Microsoft.KeyVault/vaults"
VAULT_KEY = f"{VAULT}/keys"
KEY_VERSION = f"{VAULT_KEY}/versions"
STORAGE_ACCOUNT = "Microsoft.Storage/storageAccounts"
BLOB_SERVICE = f"{STORAGE_ACCOUNT}/blobServices"
CONTAINER = f"{BLOB_SERVICE}/containers"
ARO_CLUSTER = "Microsoft.RedHatOpenShift/hcpOpenShiftClusters"

_SPELLINGS = {
    kind.lower(): kind
    for kind in (
        *(VNET, SUBNET, SECURITY_GROUP, PUBLIC_IP, LOAD_BALANCER, LINK_SERVICE, ENDPOINT, PUBLIC_ZONE),
        *(PRIVATE_ZONE, ZONE_LINK, IDENTITY, CREDENTIAL, ROLE_ASSIGNMENT, VM),
        *(PEERING, INTERFACE, ZONE_GROUP, VAULT, VAULT_KEY, STORAGE_ACCOUNT, CONTAINER, ARO_CLUSTER),
    )
}
_ID = re.compile(
    r"/?subscriptions/([^/]+)/resourcegroups/([^/]+)(?:/providers/([^/]+)((?:/[^/]+/[^/]+)+))?/?", re.IGNORECASE
)


def region(text: str) -> str:
    """A region's name, from that or from its title."""
    return text.replace(" ", "").lower()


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

    @classmethod
    def given(cls, text: str | None, option: str, kind: str) -> ResourceId | None:
        """An option's value, unless that is blank."""
        with about(option):
            return cls.of(text, kind) if text and text.strip() else None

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

    @property
    def top(self) -> ResourceId:
        """The resource of which it is a part, or itself."""
        return self.parent.top if len(self.names) > 1 else self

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
