# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The key vault whose key encrypts an ARO HCP cluster's etcd."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .._azure.builder import Builder
from .._azure.tags import owner
from .._clients import azure_ids as ids
from .._clients.azure import Operation, is_absence
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import VAULT_API, Resources, noun
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError
from .._core.input_values import one_of
from .._core.jobs import Job
from .._core.plan import LATER, Change
from .layout import Layout
from .place import Place

VAULT_READY = Rule("aro_vault", "The key vault takes Azure's roles, and its name is not held by a deleted vault.")
_ZONE = "privatelink.vaultcore.azure.net"
# The shortest that Azure allows.
_DAYS_KEPT_AFTER_DELETION = 7


def key_of(place: Place, layout: Layout) -> ResourceId:
    return layout.vault.child(ids.VAULT_KEY, f"{place.cluster.name}-etcd")


def key_version(key: Json | None) -> str:
    return str(dig(key, "properties", "keyUriWithVersion") or LATER).rpartition("/")[2]


@dataclass(frozen=True)
class DeletedVault:
    """A vault that was deleted keeps its keys and its name until it is purged."""

    azure: Resources
    vault: ResourceId
    location: str

    def read(self) -> Json | None:
        try:
            found = self.azure.api.fetch(f"look for the deleted vault {self.vault.name}", self._url())[1]
        except ApiError as error:
            if is_absence(error):
                return None
            raise
        properties: Json = found["properties"]
        return properties

    def purge(self, after: list[Job]) -> Job:
        def send() -> Operation | None:
            if not self.read():
                return None
            return self.azure.api.send(f"purge the deleted vault {self.vault.name}", "POST", self._url("/purge"))[1]

        return Job(Change("purge", noun(ids.VAULT), self.vault.short, {}, None), send, after)

    def _url(self, action: str = "") -> str:
        scope = f"/subscriptions/{self.vault.subscription}/providers/Microsoft.KeyVault/locations/{self.location}"
        return f"{scope}/deletedVaults/{self.vault.name}{action}?{VAULT_API}"


class Vault:
    def __init__(self, place: Place, layout: Layout, builder: Builder, location: str, visibility: str | None) -> None:
        self._place, self._layout, self._builder = place, layout, builder
        self.key = key_of(place, layout)
        self._live = live = builder.live[layout.vault]
        visibility = (visibility or "").strip()
        self._asked = one_of("vault_visibility", "Public", "Private")(visibility) if visibility else None
        is_closed = str(dig(live, "properties", "publicNetworkAccess")).lower() == "disabled"
        self.visibility = ("Private" if is_closed else "Public") if live else self._asked or "Public"
        is_new = not (live or layout.is_vault_given)
        self._deleted = DeletedVault(place.azure, layout.vault, location).read() if is_new else None

    def checks(self) -> Iterator[Check]:
        name = self._layout.vault.name
        if self._live and not self._live["properties"].get("enableRbacAuthorization"):
            remedy = "Switch it to Azure role-based access control (RBAC), or leave key_vault_id out."
            yield VAULT_READY.failed(f"Key vault {name} uses access policies, so no role works on it.", remedy)
        elif self._asked not in (None, self.visibility):
            summary = f"Key vault {name} is {self.visibility}, not {self._asked}, and a cluster cannot follow a change."
            yield VAULT_READY.failed(summary, f"Give vault_visibility as {self.visibility}, or leave it out.")
        elif self._deleted and owner(self._deleted) != self._place.owner:
            remedy = f"Purge it with 'az keyvault purge --name {name}', or give key_vault_id."
            yield VAULT_READY.failed(f"A deleted key vault that is not ours holds the name {name}.", remedy)
        else:
            yield VAULT_READY.passed(f"Key vault {name} can hold the key for etcd.")

    def build(self, group: Job | None, vnet: Job | None, subnets: list[Job | None]) -> Job | None:
        """It returns the job that makes the vault itself."""
        builder, vault, made = self._builder, self._layout.vault, None
        if not self._layout.is_vault_given:
            body = {} if self._live else self._body()
            made = builder.ensure(vault, body, group, visibility=self.visibility)
            if self.visibility == "Private":
                self._private_path(group, made, vnet, subnets)
        builder.read([self.key])
        # Azure leaves a key that exists as it is, such as that of a vault that has been recovered.
        builder.ensure(self.key, {"properties": {"kty": "RSA", "keySize": 2048}}, made, type="RSA 2048")
        return made

    def _body(self) -> Json:
        if not (tenant := self._place.azure.settings.get("tenant")):
            raise InputError("A new key vault needs the ID of the subscription's tenant", "Give tenant.")
        properties = {
            "tenantId": tenant,
            "sku": {"family": "A", "name": "standard"},
            "enableRbacAuthorization": True,
            "softDeleteRetentionInDays": _DAYS_KEPT_AFTER_DELETION,
            "publicNetworkAccess": "Disabled" if self.visibility == "Private" else "Enabled",
            "createMode": "recover" if self._deleted else "default",
        }
        return {"properties": properties}

    def _private_path(self, group: Job | None, vault: Job | None, vnet: Job | None, subnets: list[Job | None]) -> None:
        builder, layout, name = self._builder, self._layout, self._place.cluster.name
        endpoint = self._place.group.child(ids.ENDPOINT, f"{name}-vault")
        zone = self._place.group.child(ids.PRIVATE_ZONE, _ZONE)
        link, records = zone.child(ids.ZONE_LINK, name), endpoint.child(ids.ZONE_GROUP, "vault")
        builder.read([endpoint, zone, link, records])
        connection = {"name": "vault", "properties": {"privateLinkServiceId": str(layout.vault), "groupIds": ["vault"]}}
        body: Json = {"subnet": {"id": str(layout.subnet)}, "privateLinkServiceConnections": [connection]}
        connected = builder.ensure(endpoint, {"properties": body}, group, vault, *subnets)
        zoned = builder.ensure(zone, {"location": "global"}, group)
        builder.link(link, layout.vnet, zoned, vnet)
        body = {"privateDnsZoneConfigs": [{"name": "vault", "properties": {"privateDnsZoneId": str(zone)}}]}
        builder.ensure(records, {"properties": body}, connected, zoned, zone=_ZONE)
