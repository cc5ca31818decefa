# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Azure's networks, DNS, identities, roles, vaults, storage and resource groups, by ID and in any subscription."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Any
from urllib.parse import quote

from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError, needs
from .._core.plan import Kind
from .._core.run import Run
from . import azure_ids as ids
from .azure import Azure, Operation, is_absence
from .azure_ids import ResourceId

_CLIENTS = {
    "authorization": "AuthorizationManagementClient",
    "dns": "DnsManagementClient",
    "msi": "ManagedServiceIdentityClient",
    "network": "NetworkManagementClient",
    "privatedns": "PrivateDnsManagementClient",
    "resource.resources": "ResourceManagementClient",
}


@dataclass(frozen=True)
class _ResourceType:
    noun: str
    package: str
    operations: str
    # The SDK's names for listing in a parent, and in the whole subscription.
    list_in: str = "list"
    list_all: str = "list"


_KINDS = {
    ids.GROUP: _ResourceType(Kind.RESOURCE_GROUP, "resource.resources", "resource_groups"),
    ids.VNET: _ResourceType(Kind.VNET, "network", "virtual_networks"),
    ids.SUBNET: _ResourceType(Kind.SUBNET, "network", "subnets"),
    ids.SECURITY_GROUP: _ResourceType("network security group", "network", "network_security_groups"),
    ids.PUBLIC_IP: _ResourceType("public IP", "network", "public_ip_addresses"),
    ids.LOAD_BALANCER: _ResourceType("load balancer", "network", "load_balancers"),
    ids.LINK_SERVICE: _ResourceType("Private Link service", "network", "private_link_services"),
    ids.ENDPOINT: _ResourceType("private endpoint", "network", "private_endpoints"),
    ids.PUBLIC_ZONE: _ResourceType("public DNS zone", "dns", "zones"),
    ids.PRIVATE_ZONE: _ResourceType("private DNS zone", "privatedns", "private_zones", "list_by_resource_group"),
    ids.ZONE_LINK: _ResourceType("DNS link", "privatedns", "virtual_network_links"),
    ids.IDENTITY: _ResourceType(
        "identity", "msi", "user_assigned_identities", "list_by_resource_group", "list_by_subscription"
    ),
    ids.CREDENTIAL: _ResourceType("federated credential", "msi", "federated_identity_credentials"),
    ids.ROLE_ASSIGNMENT: _ResourceType("role assignment", "authorization", "role_assignments"),
    ids.PEERING: _ResourceType("peering", "network", "virtual_network_peerings"),
    ids.ZONE_GROUP: _ResourceType("DNS zone group", "network", "private_dns_zone_groups"),
}
VAULT_API, STORAGE_API = "api-version=2023-07-01", "api-version=2023-05-01"
# These take a handful of plain requests, which is not worth two more SDKs. Each has its noun and its API version.
_WITHOUT_SDK = {
    ids.VAULT: ("key vault", VAULT_API),
    ids.VAULT_KEY: ("vault key", VAULT_API),
    ids.KEY_VERSION: ("key version", VAULT_API),
    ids.STORAGE_ACCOUNT: ("storage account", STORAGE_API),
    ids.CONTAINER: ("blob container", STORAGE_API),
}


def noun(kind: str) -> str:
    if kind in _WITHOUT_SDK:
        return _WITHOUT_SDK[kind][0]
    return _KINDS[kind].noun if kind in _KINDS else kind.rpartition("/")[2]


def id_of(resource: Json) -> ResourceId:
    return ResourceId.of(resource["id"])


def state_of(resource: Json | None) -> str | None:
    """None for the kinds that are ready as soon as they exist."""
    state: str | None = dig(resource, "properties", "provisioningState")
    return state


class Resources:
    """Bodies are sent and returned in their wire shape, which is the same for every version of an SDK."""

    def __init__(self, run: Run) -> None:
        self.api = Azure(run)
        self._clients: dict[tuple[str, str], Any] = {}
        self._making = threading.Lock()
        self.subscription = self.api.subscription.lower()
        self.settings = self.api.settings

    def get(self, resource: ResourceId) -> Json | None:
        """None when it, or what it lies in, does not exist."""
        doing = f"read {_title(resource)}"
        try:
            if resource.kind in _WITHOUT_SDK:
                return self.api.fetch(doing, _url(resource))[1]
            return self.api.read(doing, self._operations(resource).get, *_address(resource))
        except ApiError as error:
            if error.code == "ResourceGroupNotFound" or is_absence(error):
                return None
            raise

    def within(self, parent: ResourceId, kind: str) -> list[Json]:
        if kind == ids.ROLE_ASSIGNMENT:
            return [each for each in self.roles_at(parent) if parent == each["properties"]["scope"]]
        if kind in _WITHOUT_SDK:
            url = f"{quote(str(parent))}/{kind.rpartition('/')[2]}?{_WITHOUT_SDK[kind][1]}"
            return self._list_at(f"list each {noun(kind)} of {parent.top.short}", url)
        pages = getattr(self._operations(parent.child(kind, "")), _KINDS[kind].list_in)
        return self._list(f"list each {noun(kind)} of {_title(parent)}", pages, parent.group, *parent.names)

    def roles_at(self, group: ResourceId) -> list[Json]:
        """The assignments that apply in a resource group, inherited ones too."""
        pages = self._assignments(group).list_for_scope
        return self._list(f"list the roles on {_title(group)}", pages, str(group), filter="atScope()")

    def roles_around(self, group: ResourceId) -> list[Json]:
        """The assignments on a resource group, above it and within it."""
        return self._list(f"list the roles on {_title(group)}", self._assignments(group).list_for_scope, str(group))

    def roles_of(self, principal: str, group: ResourceId) -> list[Json]:
        """A principal's assignments in the whole subscription of a resource group."""
        pages, scope = self._assignments(group).list_for_scope, f"/subscriptions/{group.subscription}"
        return self._list(f"list the roles of {principal}", pages, scope, filter=f"principalId eq '{principal}'")

    def assign(self, scope: ResourceId, name: str, principal: str, role: str) -> None:
        definition = f"/subscriptions/{scope.subscription}/providers/Microsoft.Authorization/roleDefinitions/{role}"
        # With the type, Azure does not wait for a new identity to reach its directory.
        properties = {"principalId": principal, "principalType": "ServicePrincipal", "roleDefinitionId": definition}
        try:
            with self.api.translating(f"assign a role on {_title(scope)}"):
                self._assignments(scope).create(str(scope), name, json.dumps({"properties": properties}).encode())
        except ApiError as error:
            if error.code != "RoleAssignmentExists":
                raise

    def unassign(self, scope: ResourceId, name: str) -> None:
        try:
            with self.api.translating(f"delete a role assignment on {_title(scope)}"):
                self._assignments(scope).delete(str(scope), name)
        except ApiError as error:
            if error.status != 404:
                raise

    def everywhere(self, subscription: str, kind: str) -> list[Json]:
        doing = f"list each {noun(kind)} in subscription {subscription}"
        if kind in _WITHOUT_SDK:
            return list(
                self.api.pages(doing, f"/subscriptions/{subscription}/providers/{kind}?{_WITHOUT_SDK[kind][1]}")
            )
        pages = getattr(self._operations(ResourceId(subscription, "", kind)), _KINDS[kind].list_all)
        return self.api.read_all(doing, pages)

    def contents(self, group: ResourceId) -> list[Json]:
        """The ID and tags of everything in a resource group."""
        with self._making:
            pages = self._client("resource.resources", group.subscription).resources.list_by_resource_group
        return self._list(f"list what {_title(group)} holds", pages, group.group)

    def identities(self, group: ResourceId, client_ids: Iterable[str]) -> dict[str, Json]:
        """By client ID. The group is asked first: a subscription's list can lag behind a new identity."""

        def by_client(found: list[Json]) -> dict[str, Json]:
            return {each["properties"]["clientId"].lower(): each for each in found}

        near = by_client(self.within(group, ids.IDENTITY))
        if near.keys() >= set(client_ids):
            return near
        return by_client(self.everywhere(group.subscription, ids.IDENTITY)) | near

    def may(self, action: str, scope: ResourceId | str) -> bool:
        """Whether the caller has a right. The SDK cannot ask this of a subscription."""
        url = f"{scope}/providers/Microsoft.Authorization/permissions?api-version=2022-04-01"
        return _allow(self.api.pages(f"read our own rights on {scope}", url), action)

    def grants(self, assignment: Json, action: str, group: ResourceId) -> bool:
        """Whether the role of an assignment that applies in a resource group allows an action."""
        return self.role_allows(assignment["properties"]["roleDefinitionId"].rpartition("/")[2], action, group)

    def role_allows(self, role: str, action: str, group: ResourceId) -> bool:
        url = f"{group}/providers/Microsoft.Authorization/roleDefinitions/{role}?api-version=2022-04-01"
        return _allow(self.api.fetch(f"read the role {role}", url)[1]["properties"]["permissions"], action)

    def locks(self, group: ResourceId) -> list[Json]:
        """Those on a resource group, above it and within it. Their SDK would be one more package."""
        url = f"{group}/providers/Microsoft.Authorization/locks?api-version=2016-09-01"
        return self._list_at(f"list the locks of {_title(group)}", url)

    def put(self, resource: ResourceId, body: Json) -> Operation | Settling | None:
        """A body that was read from Azure is accepted only while the resource is still as it was read."""
        if resource.kind in _WITHOUT_SDK:
            answer, operation = self.api.send(f"write {_title(resource)}", "PUT", _url(resource), body)
            # A vault names no operation, and shows its state alone.
            return operation or (None if state_of(answer) in (None, "Succeeded") else self.settling(resource))
        operations, doing = self._operations(resource), f"write {_title(resource)}"
        arguments = (*_address(resource), json.dumps(body).encode())
        headers = {"If-Match": body["etag"]} if "etag" in body else {}
        if hasattr(operations, "begin_create_or_update"):
            return self.api.begin(doing, operations.begin_create_or_update, *arguments, headers=headers)
        with self.api.translating(doing):
            operations.create_or_update(*arguments)
        return None

    def delete(self, resource: ResourceId) -> Operation | None:
        doing = f"delete {_title(resource)}"
        try:
            if resource.kind in _WITHOUT_SDK:
                return self.api.send(doing, "DELETE", _url(resource))[1]
            operations = self._operations(resource)
            if hasattr(operations, "begin_delete"):
                return self.api.begin(doing, operations.begin_delete, *_address(resource))
            with self.api.translating(doing):
                operations.delete(*_address(resource))
        except ApiError as error:
            if error.status != 404:
                raise
        return None

    def settling(self, resource: ResourceId, *, gone: bool = False) -> Settling:
        return Settling(self, resource, gone)

    def _list(self, doing: str, pages: Any, *arguments: Any, **options: Any) -> list[Json]:
        try:
            return self.api.read_all(doing, pages, *arguments, **options)
        except ApiError as error:
            if error.status == 404 and error.code != "SubscriptionNotFound":
                return []
            raise

    def _list_at(self, doing: str, url: str) -> list[Json]:
        """A resumed destroy can read a group or a resource just before its deletion ends."""
        try:
            return list(self.api.pages(doing, url))
        except ApiError as error:
            if error.code in ("ResourceGroupNotFound", "ResourceNotFound", "ParentResourceNotFound"):
                return []
            raise

    def _assignments(self, scope: ResourceId) -> Any:
        return self._operations(scope.scope.child(ids.ROLE_ASSIGNMENT, ""))

    def _operations(self, resource: ResourceId) -> Any:
        kind = _KINDS[resource.kind]
        with self._making:
            return getattr(self._client(kind.package, resource.subscription), kind.operations)

    def _client(self, package: str, subscription: str) -> Any:
        if (package, subscription) not in self._clients:
            with needs(f"azure-mgmt-{package.partition('.')[0]}"):
                kind = getattr(import_module(f"azure.mgmt.{package}"), _CLIENTS[package])
            self._clients[package, subscription] = self.api.client(kind, subscription)
        return self._clients[package, subscription]


@dataclass(frozen=True)
class Settling:
    """An operation that an earlier run began, followed through its resource."""

    resources: Resources
    resource: ResourceId
    gone: bool

    def finished(self) -> bool:
        found = self.resources.get(self.resource)
        if self.gone and state_of(found) == "Deleting":
            return False
        if self.gone != (found is None) or state_of(found) in ("Failed", "Canceled"):
            raise RunbookError(
                f"An earlier operation on {_title(self.resource)} has failed",
                "Run again, which repeats it.",
                code="operation_failed",
            )
        return state_of(found) in (None, "Succeeded")


def _title(resource: ResourceId) -> str:
    return f"{noun(resource.kind)} {resource.short}"


def _address(resource: ResourceId) -> tuple[str, ...]:
    return resource.group, *resource.names


def _url(resource: ResourceId) -> str:
    return f"{quote(str(resource))}?{_WITHOUT_SDK[resource.kind][1]}"


def _allow(permissions: Iterable[Json], action: str) -> bool:
    return any(
        _covers(each.get("actions"), action) and not _covers(each.get("notActions"), action) for each in permissions
    )


def _covers(patterns: list[str] | None, action: str) -> bool:
    return any(fnmatchcase(action.lower(), pattern.lower()) for pattern in patterns or [])
