# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The Key Vault key with which a hosted cluster encrypts etcd. The operator reports it as valid whatever it is."""

from __future__ import annotations

import re

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import InputError

KEY_USABLE = Rule(
    "encryption_key",
    "The key for etcd exists and is enabled, its vault takes Azure's roles, and the release is 4.23 or later.",
)
FIRST_RELEASE = "4.23"
_ADDRESS = re.compile(r"https://([a-z0-9-]+)\.vault\.[a-z0-9.]+/keys/([a-z0-9-]+)/([0-9a-f]{32})/?", re.IGNORECASE)


def read_key_id(value: str, option: str = "encryption_key_id") -> Json:
    """As a HostedCluster names it."""
    if not (match := _ADDRESS.fullmatch(value.strip())):
        remedy = "Give it with its version, as in https://<vault>.vault.azure.net/keys/<name>/<version>."
        raise InputError(f"{option} cannot be '{value}'", remedy)
    return {"keyVaultName": match[1].lower(), "keyName": match[2], "keyVersion": match[3].lower()}


def find_vault(azure: Resources, key: Json) -> tuple[ResourceId | None, Check]:
    name = key["keyVaultName"]
    live = next(
        (each for each in azure.everywhere(azure.subscription, ids.VAULT) if each["name"].lower() == name), None
    )
    if not live:
        return None, KEY_USABLE.failed(f"The subscription has no key vault {name}.", "Correct encryption_key_id.")
    vault = id_of(live)
    if not live["properties"].get("enableRbacAuthorization"):
        remedy = "Switch it to Azure role-based access control (RBAC)."
        return vault, KEY_USABLE.failed(f"Key vault {name} uses access policies, so no role works on it.", remedy)
    version = azure.get(vault.child(ids.VAULT_KEY, key["keyName"]).child(ids.KEY_VERSION, key["keyVersion"]))
    if not dig(version, "properties", "attributes", "enabled"):
        summary = f"Key vault {name} has no enabled version {key['keyVersion']} of the key {key['keyName']}."
        return vault, KEY_USABLE.failed(summary, "Correct encryption_key_id, or enable that version.")
    return vault, KEY_USABLE.passed(f"Key vault {name} has the key {key['keyName']}.")
