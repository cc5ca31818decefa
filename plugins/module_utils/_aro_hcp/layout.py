# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The network, the vault and the identities of an ARO HCP cluster: those that we name, and those that a user brings."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from typing import TypedDict

from .._azure.grants import Grant
from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import Resources
from .._core.dicts import Json, dig
from .._core.errors import InputError
from .identities import Identities
from .place import Place

LAYOUT_OPTIONS: Json = {
    "subnet_id": {"type": "str"},
    "integration_subnet_id": {"type": "str"},
    "key_vault_id": {"type": "str", "no_log": False},
}
_IDS = {
    "subnet_id": ids.SUBNET,
    "integration_subnet_id": ids.SUBNET,
    "network_security_group_id": ids.SECURITY_GROUP,
    "key_vault_id": ids.VAULT,
}
_TEXTS = (*_IDS, "machine_cidr", "vault_visibility", "key_name", "key_version", "service_identity")
# What `aro_hcp_infra` returns, and `aro_hcp_cluster` takes.
INFRA_OPTION: Json = {
    "type": "dict",
    "options": {
        **{name: {"type": "str", "required": True, "no_log": False} for name in _TEXTS},
        **{name: {"type": "dict", "required": True} for name in ("control_plane_identities", "data_plane_identities")},
    },
}


class LayoutOptions(TypedDict):
    subnet_id: str | None
    integration_subnet_id: str | None
    key_vault_id: str | None


@dataclass(frozen=True)
class Layout:
    subnet: ResourceId
    integration_subnet: ResourceId
    security_group: ResourceId
    vault: ResourceId
    identities: Identities
    is_network_given: bool = True
    is_vault_given: bool = True

    @classmethod
    def of(cls, options: LayoutOptions, place: Place) -> Layout:
        """A subnet that the user brings has its security group already."""
        group, name = place.group, place.cluster.name
        subnet = ResourceId.given(options["subnet_id"], "subnet_id", ids.SUBNET)
        integration = ResourceId.given(options["integration_subnet_id"], "integration_subnet_id", ids.SUBNET)
        vault = ResourceId.given(options["key_vault_id"], "key_vault_id", ids.VAULT)
        if bool(subnet) != bool(integration):
            raise InputError("subnet_id and integration_subnet_id go together", "Give both, or neither.")
        attached = dig(place.azure.get(subnet), "properties", "networkSecurityGroup", "id") if subnet else None
        vnet = group.child(ids.VNET, f"{name}-vnet")
        return cls(
            subnet or vnet.child(ids.SUBNET, "workers"),
            integration or vnet.child(ids.SUBNET, "integration"),
            ResourceId.of(attached) if attached else group.child(ids.SECURITY_GROUP, f"{name}-nsg"),
            vault or group.child(ids.VAULT, _vault_name(place.cluster)),
            Identities.named_after(place.cluster),
            is_network_given=bool(subnet),
            is_vault_given=bool(vault),
        )

    @classmethod
    def parse(cls, infra: Json) -> Layout:
        subnet, integration, security_group, vault = (ResourceId.of(infra[name], kind) for name, kind in _IDS.items())
        operators = infra["control_plane_identities"], infra["data_plane_identities"]
        return cls(subnet, integration, security_group, vault, Identities.of(infra["service_identity"], *operators))

    def document(self) -> Json:
        resources = (self.subnet, self.integration_subnet, self.security_group, self.vault)
        return {
            **dict(zip(_IDS, map(str, resources), strict=True)),
            "service_identity": str(self.identities.service),
            "control_plane_identities": {name: str(each) for name, each in self.identities.control_plane.items()},
            "data_plane_identities": {name: str(each) for name, each in self.identities.data_plane.items()},
        }

    def grants(self, azure: Resources, subnet: Json | None) -> list[tuple[ResourceId, Grant]]:
        """Each with its identity. `subnet` is that of the nodes, if it exists."""
        grants = list(self.identities.grants(self.scopes))
        if route_table := dig(subnet, "properties", "routeTable", "id"):
            grants += self.identities.route_grants(azure, ResourceId.of(route_table))
        return grants

    @property
    def vnet(self) -> ResourceId:
        return self.subnet.parent

    @property
    def scopes(self) -> dict[str, ResourceId]:
        return {"vnet": self.vnet, "subnet": self.subnet, "security_group": self.security_group, "vault": self.vault}

    @property
    def resources(self) -> list[ResourceId]:
        return [*self.scopes.values(), self.integration_subnet, *self.identities.all]

    @property
    def groups(self) -> list[ResourceId]:
        return list(dict.fromkeys(each.scope for each in self.resources))


def _vault_name(cluster: ResourceId) -> str:
    """It has at most 24 characters, and must be the only one of its name in all of Azure."""
    stem = re.sub("-+", "-", cluster.name.lower())[:13].rstrip("-")
    return f"{stem}-{hashlib.sha256(str(cluster).lower().encode()).hexdigest()[:10]}"
