# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The 13 managed identities of an ARO HCP cluster, and the roles that they need."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .._azure.grants import KEY_VAULT_CRYPTO_USER, Grant
from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import Resources
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import about
from .._core.text import listing

_SERVICE_ROLE, _FILE_STORAGE = "c0ff367d-66d8-445e-917c-583feb0ef0d4", "0d7aedc0-15fd-4a67-a412-efad370c947e"
_READER, _FEDERATED_CREDENTIAL = "acdd72a7-3385-48ef-bd42-f606fba81ae7", "ef318e2a-8334-4a05-9e4a-295a196c6a6e"
# Each operator's role, and where it has that. The service tests the roles on the VNet, so a subnet is too narrow.
_CONTROL_PLANE: dict[str, tuple[str, tuple[str, ...]]] = {
    "cluster-api-azure": ("88366f10-ed47-4cc0-9fab-c8a06148393e", ("vnet",)),
    "control-plane": ("fc0c873f-45e9-4d0d-a7d1-585aab30c6ed", ("vnet", "security_group")),
    "cloud-controller-manager": ("a1f96423-95ce-4224-ab27-4e3dc72facd4", ("vnet", "security_group")),
    "ingress": ("0336e1d3-7a87-462b-b6db-342b63f7802c", ("vnet",)),
    "disk-csi-driver": ("", ()),
    "file-csi-driver": (_FILE_STORAGE, ("vnet", "security_group")),
    "image-registry": ("8b32b316-c2f5-4ddf-b05b-83dacd2d08b5", ("vnet",)),
    "cloud-network-config": ("be7a6435-15ae-4171-8f30-4a343eff9e8f", ("vnet", "subnet")),
    "kms": (KEY_VAULT_CRYPTO_USER, ("vault",)),
}
_DATA_PLANE: dict[str, tuple[str, tuple[str, ...]]] = {
    "disk-csi-driver": ("", ()),
    "file-csi-driver": (_FILE_STORAGE, ("subnet", "security_group")),
    "image-registry": ("", ()),
}


@dataclass(frozen=True)
class Identities:
    service: ResourceId
    control_plane: dict[str, ResourceId]
    data_plane: dict[str, ResourceId]

    @classmethod
    def named_after(cls, cluster: ResourceId) -> Identities:
        def identity(suffix: str) -> ResourceId:
            return cluster.scope.child(ids.IDENTITY, f"{cluster.name}-{suffix}")

        return cls(
            identity("service"),
            {name: identity(f"cp-{name}") for name in _CONTROL_PLANE},
            {name: identity(f"dp-{name}") for name in _DATA_PLANE},
        )

    @classmethod
    def of(cls, service: str, control_plane: Json, data_plane: Json) -> Identities:
        """The service accepts a missing or misspelt operator, and then never finishes the cluster."""

        def read(given: Json, operators: Json, key: str) -> dict[str, ResourceId]:
            if given.keys() != operators.keys():
                odd = listing(sorted(given.keys() ^ operators.keys()))
                raise InputError(f"{key} lacks, or should not have, {odd}", f"Give {listing(operators, 9)}.")
            return {name: ResourceId.of(str(given[name]), ids.IDENTITY) for name in operators}

        with about("infra"):
            found = cls(
                ResourceId.of(service, ids.IDENTITY),
                read(control_plane, _CONTROL_PLANE, "control_plane_identities"),
                read(data_plane, _DATA_PLANE, "data_plane_identities"),
            )
        if len(set(found.all)) < len(found.all):
            raise InputError("infra names one identity twice", "Each operator needs an identity of its own.")
        return found

    @property
    def all(self) -> list[ResourceId]:
        return [self.service, *self.control_plane.values(), *self.data_plane.values()]

    def grants(self, scopes: dict[str, ResourceId]) -> Iterator[tuple[ResourceId, Grant]]:
        """Each with its identity. The service itself assigns the roles in the managed resource group."""
        for scope in (scopes["vnet"], scopes["security_group"]):
            yield self.service, Grant.to(self.service, _SERVICE_ROLE, scope)
        planes = ((self.control_plane, _CONTROL_PLANE, _READER), (self.data_plane, _DATA_PLANE, _FEDERATED_CREDENTIAL))
        for identities, table, services_role in planes:
            for name, (role, places) in table.items():
                yield self.service, Grant.to(self.service, services_role, identities[name])
                for place in places:
                    yield identities[name], Grant.to(identities[name], role, scopes[place])

    def route_grants(self, azure: Resources, route_table: ResourceId) -> Iterator[tuple[ResourceId, Grant]]:
        """If the nodes' subnet has a route table, the service wants each role that can join one there too."""
        roles = [(self.service, _SERVICE_ROLE)]
        roles += [
            (self.control_plane[name], role) for name, (role, places) in _CONTROL_PLANE.items() if "vnet" in places
        ]
        for identity, role in roles:
            if azure.role_allows(role, "Microsoft.Network/routeTables/join/action", route_table.scope):
                yield identity, Grant.to(identity, role, route_table)
