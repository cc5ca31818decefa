# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Key vaults, as far as Resource Manager shows them."""

from __future__ import annotations

import re
import uuid

from flask import Response

from .. import Json
from ..web import reply
from .arm import ArmError
from .store import Kind, Quick, Store, parent_of

VAULTS, KEYS = "vaults", "vaults/keys"


class Vault(Kind):
    """A deleted vault keeps its name and its keys until it is purged."""

    deletes_at_once = True
    follow_by = None

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.deleted: dict[str, tuple[Json, list[Json]]] = {}
        store.kinds |= {VAULTS: self, KEYS: Key(store)}
        deleted = "/providers/Microsoft.KeyVault/locations/{}/deletedVaults/{}"
        store.arm.route("GET", deleted, self._read_deleted)
        store.arm.route("POST", f"{deleted}/purge", self._purge)
        version = "/resourceGroups/{}/providers/Microsoft.KeyVault/vaults/{}/keys/{}/versions/{}"
        store.arm.route("GET", version, self._read_version)

    def accept(self, path: str, body: Json) -> None:
        name, properties = path.rpartition("/")[2].lower(), body["properties"]
        if not re.fullmatch(r"(?=.{3,24}$)[a-z](-?[a-z0-9])+", name):
            raise ArmError(400, "VaultNameNotValid", f"The vault name '{name}' is invalid.")
        if not {"tenantId", "sku"} <= properties.keys():
            raise ArmError(400, "BadRequest", "The parameters tenantId and sku are required.")
        if (properties.pop("createMode", "default") == "recover") != (name in self.deleted) and not self.store.get(
            path
        ):
            raise ArmError(
                409, "ConflictError", "A vault with the same name exists in deleted state, or none to recover."
            )
        for key in self.deleted.pop(name, ({}, []))[1]:
            self.store.items[key["id"].lower()] = key

    def release(self, path: str) -> None:
        vault = self.store.get(path)
        self.deleted[vault["name"].lower()] = vault, self.store.below(path, KEYS)

    def _find_deleted(self, location: str, name: str) -> Json:
        vault = self.deleted.get(name.lower(), ({}, []))[0]
        if vault.get("location") != location:
            raise ArmError(404, "ResourceNotFound", f"The deleted vault '{name}' was not found.")
        return vault

    def _read_deleted(self, location: str, name: str) -> Response:
        vault = self._find_deleted(location, name)
        protected = vault["properties"].get("enablePurgeProtection", False)
        properties = {"vaultId": vault["id"], "tags": vault.get("tags", {}), "purgeProtectionEnabled": protected}
        return reply({"name": name, "properties": properties})

    def _purge(self, location: str, name: str) -> Response:
        if self._find_deleted(location, name)["properties"].get("enablePurgeProtection"):
            raise ArmError(405, "MethodNotAllowed", "Operation 'DeletedVaultPurge' is not allowed.")
        del self.deleted[name.lower()]
        return reply(None)

    def _read_version(self, _group: str, vault: str, name: str, version: str) -> Response:
        address = f"https://{vault}.vault.azure.net/keys/{name}/{version}".lower()
        for key in self.store.below("/subscriptions", KEYS):
            if key["properties"]["keyUriWithVersion"].lower() == address:
                return reply(key)
        raise ArmError(404, "KeyNotFound", f"A key with the name {name}/{version} was not found in this key vault.")


class Key(Quick):
    """Resource Manager makes only a key's first version, and cannot delete one."""

    def accept(self, path: str, body: Json) -> None:
        vault = self.store.get(parent_of(path))
        if vault["properties"]["provisioningState"] != "Succeeded":
            raise ArmError(409, "ConflictError", "The vault is not ready.")
        address = f"https://{vault['name']}.vault.azure.net/keys/{path.rpartition('/')[2]}/{uuid.uuid4().hex}"
        fresh = body["properties"] | {"keyUriWithVersion": address, "attributes": {"enabled": True}}
        body["properties"] = self.store.get(path).get("properties", fresh)

    def release(self, path: str) -> None:
        raise ArmError(405, "DeleteNotSupported", "The resource does not support delete operation.")
