# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which resource groups and network a cluster has, and which of them the user brings."""

from __future__ import annotations

from dataclasses import dataclass

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._core.errors import InputError
from .naming import Naming
from .options import InfraOptions


@dataclass(frozen=True)
class Layout:
    naming: Naming
    main: ResourceId
    subnet: ResourceId
    security_group: ResourceId
    given: tuple[ResourceId, ...] = ()

    @classmethod
    def of(cls, options: InfraOptions, naming: Naming) -> Layout:
        """A resource group that the user names also holds the network."""
        named = (options["resource_group_name"] or "").strip()
        vnet, subnet = (
            ResourceId.given(options["vnet_id"], "vnet_id", ids.VNET),
            ResourceId.given(options["subnet_id"], "subnet_id", ids.SUBNET),
        )
        secured = ResourceId.given(
            options["network_security_group_id"], "network_security_group_id", ids.SECURITY_GROUP
        )
        if vnet and (not subnet or subnet.parent != vnet):
            raise InputError(f"No subnet of VNet {vnet.short} was given", "Give one as subnet_id.")
        main = naming.group(given=named)
        return cls(
            naming,
            main,
            subnet or naming.group("vnet", named).child(ids.VNET, naming.stem).child(ids.SUBNET, "default"),
            secured or naming.group("nsg", named).child(ids.SECURITY_GROUP, f"{naming.stem}-nsg"),
            tuple(filter(None, [main if named else None, subnet and subnet.parent, subnet, secured])),
        )

    @property
    def vnet(self) -> ResourceId:
        return self.subnet.parent

    @property
    def public_ip(self) -> ResourceId:
        return self.main.child(ids.PUBLIC_IP, self.naming.infra_id)

    @property
    def balancer(self) -> ResourceId:
        return self.main.child(ids.LOAD_BALANCER, self.naming.infra_id)

    @property
    def scopes(self) -> dict[str, ResourceId]:
        return {"main": self.main, "vnet": self.vnet.scope, "nsg": self.security_group.scope}

    @property
    def groups(self) -> list[ResourceId]:
        """In the order in which they can be deleted."""
        return list(dict.fromkeys(self.scopes.values()))

    @property
    def own_groups(self) -> list[ResourceId]:
        return [
            group
            for group in self.groups
            if all(group != each.scope for each in self.given) or (group == self.main and group not in self.given)
        ]

    @property
    def resources(self) -> list[ResourceId]:
        return [self.balancer, self.public_ip, self.subnet, self.vnet, self.security_group]
