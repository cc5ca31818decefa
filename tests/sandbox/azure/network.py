"""The rules of VNets, Private Link and private DNS."""

from __future__ import annotations

import uuid
from ipaddress import IPv4Network, IPv6Network, ip_network

from .. import Json
from .arm import ArmError
from .store import Kind, Quick, Store, group_of, kind_of, parent_of

SUBNETS, LINKS = "virtualnetworks/subnets", "privatednszones/virtualnetworklinks"
PEERINGS = "virtualnetworks/virtualnetworkpeerings"
POLICIES = "privateLinkServiceNetworkPolicies"
# A VM is in a subnet through its network interface.
_IN_SUBNETS = ("privatelinkservices", "privateendpoints", "loadbalancers", "networkinterfaces")


def install(store: Store) -> None:
    rules: dict[str, type[Kind]] = {
        "virtualnetworks": VNet,
        SUBNETS: Subnet,
        PEERINGS: Peering,
        "networkinterfaces": Kind,
        "routetables": Kind,
        "privateendpoints/privatednszonegroups": Kind,
        "networksecuritygroups": SecurityGroup,
        "publicipaddresses": Kind,
        "loadbalancers": LoadBalancer,
        "privatelinkservices": LinkService,
        "privateendpoints": Endpoint,
        "dnszones": Quick,
        "privatednszones": Zone,
        LINKS: ZoneLink,
        "privatednszones/a": Quick,
    }
    store.kinds |= {name: kind(store) for name, kind in rules.items()}


def _prefixes(subnet: Json) -> list[IPv4Network | IPv6Network]:
    properties = subnet["properties"]
    return [ip_network(each) for each in properties.get("addressPrefixes") or [properties.get("addressPrefix")] if each]


def _require(store: Store, reference: Json | None) -> Json:
    """What a body refers to must exist, and be ready."""
    if not reference:
        return {}
    if not (found := store.get(reference["id"])):
        raise ArmError(400, "InvalidResourceReference", f"Resource {reference['id']} was not found.")
    if found["properties"]["provisioningState"] != "Succeeded":
        state = found["properties"]["provisioningState"]
        message = f"Cannot proceed with operation because resource {found['id']} is in {state} state."
        raise ArmError(400, "ReferencedResourceNotProvisioned", message)
    return found


def _users(store: Store, path: str, kinds: tuple[str, ...] = _IN_SUBNETS) -> list[str]:
    found = (each for key, each in store.items.items() if kind_of(key) in kinds)
    return [each["id"] for each in found if f"'{path.lower()}'" in str(each["properties"]).lower()]


def _elsewhere(users: list[str], path: str) -> list[str]:
    return [user for user in users if group_of(user).lower() != group_of(path).lower()]


def _refuse_if_used(subnet: str, users: list[str]) -> None:
    if users:
        raise ArmError(400, "InUseSubnetCannotBeDeleted", f"Subnet {subnet} is in use by {users[0]}.")


def _space(vnet: Json) -> list[IPv4Network | IPv6Network]:
    return [ip_network(each) for each in vnet["properties"]["addressSpace"]["addressPrefixes"]]


def _check_subnets(vnet: Json, subnets: list[Json]) -> None:
    space = _space(vnet)
    taken: list[IPv4Network | IPv6Network] = []
    for subnet in subnets:
        name = subnet["name"]
        if not _prefixes(subnet):
            raise ArmError(
                400, "AddressPrefixStringCannotBeNullOrEmpty", f"Address prefix string for {name} cannot be null."
            )
        for prefix in _prefixes(subnet):
            if not any(prefix[0] in block and prefix[-1] in block for block in space):
                message = f"Subnet '{name}' is outside the IP address range of virtual network."
                raise ArmError(400, "NetcfgSubnetRangeOutsideVnet", message)
            if any(prefix[0] in other or other[0] in prefix for other in taken):
                message = f"Subnet '{name}' overlaps with that of an existing subnet in virtual network."
                raise ArmError(400, "NetcfgSubnetRangesOverlap", message)
            taken.append(prefix)


class Subnet(Kind):
    def admit(self, path: str) -> None:
        if self.store.busy("/".join(path.split("/")[:9])):
            raise ArmError(
                409, "AnotherOperationInProgress", "Another operation on this or dependent resource is in progress."
            )

    def accept(self, path: str, body: Json) -> None:
        others = [each for each in self.store.below(parent_of(path), SUBNETS) if each["id"].lower() != path.lower()]
        _check_subnets(self.store.get(parent_of(path)), [*others, body | {"name": path.rpartition("/")[2]}])
        _require(self.store, body["properties"].get("networkSecurityGroup"))
        body["properties"].setdefault(POLICIES, "Enabled")
        body["properties"].pop("ipConfigurations", None)

    def release(self, path: str) -> None:
        links = self.store.get(path)["properties"].get("serviceAssociationLinks", [])
        _refuse_if_used(path, _users(self.store, path) + [each["id"] for each in links])

    def show(self, resource: Json) -> None:
        if users := _users(self.store, resource["id"]):
            resource["properties"]["ipConfigurations"] = [{"id": f"{user}/ipConfigurations/first"} for user in users]


class VNet(Subnet):
    """A PUT replaces its subnets too."""

    def accept(self, path: str, body: Json) -> None:
        body["properties"].pop("virtualNetworkPeerings", None)
        subnets = body["properties"].get("subnets", [])
        _check_subnets(body, subnets)
        kept = {each["name"].lower() for each in subnets}
        for dropped in (each["id"] for each in self.store.below(path, SUBNETS) if each["name"].lower() not in kept):
            super().release(dropped)

    def complete(self, path: str) -> None:
        subnets = self.store.items[path.lower()]["properties"].pop("subnets", [])
        for old in self.store.below(path, SUBNETS):
            self.store.remove(old["id"])
        for subnet in subnets:
            properties = {POLICIES: "Enabled"} | subnet["properties"]
            properties.pop("ipConfigurations", None)
            self.store.keep(f"{path}/subnets/{subnet['name']}", {"properties": properties})

    def release(self, path: str) -> None:
        for subnet in self.store.below(path, SUBNETS):
            super().release(subnet["id"])

    def outlives(self, path: str) -> None:
        for subnet in self.store.below(path, SUBNETS):
            _refuse_if_used(subnet["id"], _elsewhere(_users(self.store, subnet["id"]), path))

    def show(self, resource: Json) -> None:
        resource["properties"]["subnets"] = self.store.below(resource["id"], SUBNETS)
        resource["properties"]["virtualNetworkPeerings"] = self.store.below(resource["id"], PEERINGS)


def _remote(peering: Json) -> str:
    return str(peering["properties"]["remoteVirtualNetwork"]["id"]).lower()


class Peering(Kind):
    """One half. It outlives the other half, and the other VNet."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # Whether each half has had a partner, by its path.
        self._was_connected: dict[str, bool] = {}

    def accept(self, path: str, body: Json) -> None:
        own, remote = self.store.get(parent_of(path)), _require(self.store, {"id": _remote(body)})
        partners = [
            each for each in remote["properties"]["virtualNetworkPeerings"] if _remote(each) == own["id"].lower()
        ]
        if any(each["properties"]["peeringState"] == "Disconnected" for each in partners):
            raise ArmError(400, "RemotePeeringIsDisconnected", "The remote peering is Disconnected. Re-create it.")
        body["properties"]["remoteAddressSpace"] = remote["properties"]["addressSpace"]

        def overlaps(prefixes: list[str]) -> bool:
            return any(ip_network(each).overlaps(block) for each in prefixes for block in _space(remote))

        if overlaps(own["properties"]["addressSpace"]["addressPrefixes"]):
            raise ArmError(400, "VnetAddressSpacesOverlap", "The address spaces of the two VNets overlap.")
        for other in own["properties"]["virtualNetworkPeerings"]:
            if other["id"].lower() == path.lower():
                continue
            if _remote(other) == _remote(body):
                raise ArmError(400, "AnotherPeeringAlreadyReferencesRemoteVnet", f"{other['id']} references it.")
            if overlaps(other["properties"]["remoteAddressSpace"]["addressPrefixes"]):
                message = f"The address space overlaps with that of {_remote(other)}, which is already peered."
                raise ArmError(400, "VnetAddressSpaceOverlapsWithAlreadyPeeredVnet", message)
        self._was_connected |= {each.lower(): bool(partners) for each in (path, *(half["id"] for half in partners))}

    def show(self, resource: Json) -> None:
        own, remote = parent_of(resource["id"]).lower(), _remote(resource)
        halves = (each for key, each in self.store.items.items() if kind_of(key) == PEERINGS)
        answered = any(parent_of(each["id"]).lower() == remote and _remote(each) == own for each in halves)
        is_new = remote in self.store.items and not self._was_connected.get(resource["id"].lower())
        lonely = "Initiated" if is_new else "Disconnected"
        resource["properties"]["peeringState"] = "Connected" if answered else lonely


class SecurityGroup(Kind):
    def release(self, path: str) -> None:
        self._refuse(path, _users(self.store, path, (SUBNETS, "networkinterfaces")))

    def outlives(self, path: str) -> None:
        self._refuse(path, _elsewhere(_users(self.store, path, (SUBNETS, "networkinterfaces")), path))

    def show(self, resource: Json) -> None:
        for field, kind in {"subnets": SUBNETS, "networkInterfaces": "networkinterfaces"}.items():
            resource["properties"][field] = [{"id": each} for each in _users(self.store, resource["id"], (kind,))]

    @staticmethod
    def _refuse(path: str, users: list[str]) -> None:
        if users:
            message = f"Network security group {path} cannot be deleted because it is in use by {users[0]}."
            raise ArmError(400, "InUseNetworkSecurityGroupCannotBeDeleted", message)


class LoadBalancer(Kind):
    def accept(self, path: str, body: Json) -> None:
        for frontend in body["properties"].get("frontendIPConfigurations", []):
            _require(self.store, frontend["properties"].get("publicIPAddress"))


class LinkService(Kind):
    def accept(self, path: str, body: Json) -> None:
        properties = body["properties"]
        subnet = _require(self.store, properties["ipConfigurations"][0]["properties"]["subnet"])
        frontend = properties["loadBalancerFrontendIpConfigurations"][0]["id"]
        own = self.store.get(parent_of(frontend))["properties"]["frontendIPConfigurations"][0]["properties"]["subnet"]
        if self.store.get(parent_of(subnet["id"]))["location"] != body["location"]:
            message = (
                f"Resource {subnet['id']} was not found. Please make sure that both resources are in the same region."
            )
            raise ArmError(400, "InvalidResourceReference", message)
        if parent_of(own["id"]).lower() != parent_of(subnet["id"]).lower():
            raise ArmError(
                400, "BadRequest", "The NAT subnet and the load balancer must be in the same virtual network."
            )
        if subnet["properties"][POLICIES] != "Disabled":
            raise ArmError(
                400,
                "PrivateLinkServiceCannotBeCreatedInSubnetThatHasNetworkPoliciesEnabled",
                f"Private link service cannot be created in subnet {subnet['id']} since it has private link service "
                "network policies enabled.",
            )
        properties.setdefault(
            "alias", f"{path.rpartition('/')[2]}.{uuid.uuid4()}.{body['location']}.azure.privatelinkservice"
        )

    def release(self, path: str) -> None:
        if self.store.get(path)["properties"]["privateEndpointConnections"]:
            raise ArmError(
                400, "PrivateLinkServiceWithPrivateEndpointConnectionsCannotBeDeleted", f"{path} has connections."
            )

    def show(self, resource: Json) -> None:
        resource["properties"]["privateEndpointConnections"] = [
            {
                "id": f"{resource['id']}/privateEndpointConnections/{endpoint['name']}",
                "properties": {
                    "privateEndpoint": {"id": endpoint["id"]},
                    "privateLinkServiceConnectionState": connection(endpoint)["privateLinkServiceConnectionState"],
                },
            }
            for endpoint in self.store.below("/subscriptions", "privateendpoints")
            if connection(endpoint)["privateLinkServiceId"].lower() == resource["id"].lower()
        ]


def connection(endpoint: Json) -> Json:
    properties: Json = endpoint["properties"]["privateLinkServiceConnections"][0]["properties"]
    return properties


class Endpoint(Kind):
    def accept(self, path: str, body: Json) -> None:
        subnet = _require(self.store, body["properties"]["subnet"])
        service = _require(self.store, {"id": connection(body)["privateLinkServiceId"]})
        if kind_of(service["id"]) == "vaults":
            self._add_interface(path, body)
            return
        approved = path.split("/")[2] in service["properties"]["autoApproval"]["subscriptions"]
        connection(body)["privateLinkServiceConnectionState"] = {"status": "Approved" if approved else "Pending"}
        address = _prefixes(subnet)[0][4 + len(_users(self.store, subnet["id"]))]
        body["properties"]["customDnsConfigs"] = [{"ipAddresses": [str(address)]}]

    def release(self, path: str) -> None:
        for interface in self.store.get(path)["properties"].get("networkInterfaces", []):
            self.store.remove(interface["id"])

    def _add_interface(self, path: str, body: Json) -> None:
        if not (interfaces := self.store.get(path).get("properties", {}).get("networkInterfaces")):
            interfaces = [{"id": f"{path.replace('privateEndpoints', 'networkInterfaces')}.nic.{uuid.uuid4()}"}]
            properties = {"ipConfigurations": [{"properties": {"subnet": body["properties"]["subnet"]}}]}
            self.store.keep(
                interfaces[0]["id"], {"location": body["location"], "managedBy": path, "properties": properties}
            )
        body["properties"]["networkInterfaces"] = interfaces


class Zone(Kind):
    def release(self, path: str) -> None:
        if self.store.below(path, LINKS):
            raise ArmError(409, "CannotDeleteResource", "Cannot delete resource while nested resources exist.")


class ZoneLink(Kind):
    def complete(self, path: str) -> None:
        def vnet(link: Json) -> str:
            return str(link["properties"]["virtualNetwork"]["id"]).lower()

        own, zone = vnet(self.store.get(path)), parent_of(path).lower()
        if not self.store.get(own):
            raise ArmError(400, "BadRequest", f"Virtual network '{own}' was not found.")
        for other in self.store.below("/subscriptions", LINKS):
            theirs = parent_of(other["id"]).lower()
            if other["id"].lower() == path.lower() or vnet(other) != own:
                continue
            if theirs == zone:
                raise ArmError(
                    409, "Conflict", f"Private zone '{zone}' is already linked to the virtual network '{own}'."
                )
            if theirs.rpartition("/")[2] == zone.rpartition("/")[2]:
                raise ArmError(
                    400,
                    "BadRequest",
                    "A virtual network cannot be linked to multiple zones with overlapping namespaces.",
                )
