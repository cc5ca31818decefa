# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The Azure accounts that a machine keeps in files: those of `az login`, and the profiles of azure.azcollection."""

from __future__ import annotations

import configparser
import json
import os
from pathlib import Path

from .._core.dicts import Json, dig, present
from .._core.errors import InputError
from .._core.shapes import misfit
from .._core.text import listing

PROFILES = "~/.azure/credentials"
_PROFILE_KEYS = ("subscription_id", "client_id", "secret", "tenant", "cloud_environment")


def cli_accounts() -> list[Json]:
    path = Path(os.environ.get("AZURE_CONFIG_DIR") or "~/.azure").expanduser() / "azureProfile.json"
    try:
        saved = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return []
    return [] if misfit(saved, {"subscriptions": [{"id": str, "environmentName": str}]}) else saved["subscriptions"]


def cli_account(subscription: str | None) -> Json:
    """The subscription, tenant, cloud and principal that `az` would use."""
    for account in cli_accounts():
        if account["id"].lower() == subscription.lower() if subscription else account.get("isDefault"):
            is_principal = dig(account, "user", "type") == "servicePrincipal"
            settings = {
                "subscription_id": account["id"],
                "cloud_environment": account["environmentName"],
                "tenant": account.get("tenantId"),
                "client_id": dig(account, "user", "name") if is_principal else None,
            }
            return present(settings)
    return {}


def profile(name: str, *, required: bool) -> Json:
    profiles = configparser.ConfigParser(interpolation=None)
    try:
        profiles.read(Path(PROFILES).expanduser(), "utf-8-sig")
    except (configparser.Error, ValueError):
        # The error quotes the line, which may hold the secret.
        raise InputError(f"{PROFILES} is not an INI file in UTF-8", "Correct it, or remove it.") from None
    if name in profiles:
        return {key: profiles[name][key] for key in _PROFILE_KEYS if profiles[name].get(key)}
    if required:
        remedy = f"Correct or unset AZURE_PROFILE. The profiles are: {listing(profiles.sections())}."
        raise InputError(f"{PROFILES} has no profile {name}", remedy)
    return {}
