# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The OIDC provider through which people sign in to an ARO HCP cluster, which has no OAuth server."""

from __future__ import annotations

import re
from copy import deepcopy
from typing import Any

from .._clients.azure_resources import state_of
from .._core.dicts import Json, dig, present, put
from .._core.errors import InputError
from .._core.input_values import about, one_of, words
from .._core.plan import Change
from .._core.text import listing

KIND = "external auth"
CONSOLE_NAMESPACE = "openshift-console"
_PATHS = {
    "issuer_url": "issuer.url",
    "audiences": "issuer.audiences",
    "issuer_ca": "issuer.ca",
    "username_claim": "claim.mappings.username.claim",
    "username_prefix_policy": "claim.mappings.username.prefixPolicy",
    "username_prefix": "claim.mappings.username.prefix",
    "groups_claim": "claim.mappings.groups.claim",
    "groups_prefix": "claim.mappings.groups.prefix",
}
# Each option's component, and the only type of client that the service takes for it.
_CLIENTS = {"console_client_id": ("console", "Confidential"), "cli_client_id": ("cli", "Public")}
EXTERNAL_AUTH_OPTION: Json = {
    "type": "dict",
    "options": {
        **{name: {"type": "str"} for name in (*_PATHS, *_CLIENTS)},
        "name": {"type": "str", "default": "entra"},
        "audiences": {"type": "list", "elements": "str"},
        "console_client_secret": {"type": "str", "no_log": True},
    },
}


class ExternalAuth:
    """What the task leaves out stays as it is, other clients too. `existing` are the cluster's, of which it has one."""

    def __init__(self, given: Json, existing: list[Json]) -> None:
        self.name = given["name"].strip().lower()
        self.live = next((each for each in existing if each["name"].lower() == self.name), None)
        self.rivals = [each["name"] for each in existing if each is not self.live]
        self.console_secret = (given["console_client_secret"] or "").strip()
        self._old = {key: dig(self.live, "properties", key) for key in ("issuer", "claim", "clients")}
        with about("external_auth"):
            self._settings = self._read(given)
            self.properties = self._merged()
            self._require_valid()

    def change(self) -> Change | None:
        if not self.live:
            return Change("create", KIND, self.name, None, self._settings)
        before = {name: _setting(self._old, name) for name in self._settings}
        if after := {name: value for name, value in self._settings.items() if value != before[name]}:
            return Change("update", KIND, self.name, {name: before[name] for name in after}, after)
        if state_of(self.live) == "Failed":
            return Change("retry", KIND, self.name, {"state": "Failed"}, {"state": "Succeeded"})
        return None

    def _read(self, given: Json) -> Json:
        settings: Json = {name: (given[name] or "").strip() for name in (*_PATHS, *_CLIENTS) if name != "audiences"}
        settings = {name: value for name, value in settings.items() if value}
        if policy := settings.get("username_prefix_policy"):
            settings["username_prefix_policy"] = one_of("username_prefix_policy", "None", "NoPrefix", "Prefix")(policy)
        elif "username_prefix" in settings:
            settings["username_prefix_policy"] = "Prefix"
        clients = [settings[name] for name in _CLIENTS if name in settings]
        audiences = words(given["audiences"]) or words([*(_setting(self._old, "audiences") or []), *clients])
        return ({} if self.live else {"username_claim": "preferred_username"}) | settings | {"audiences": audiences}

    def _merged(self) -> Json:
        properties = deepcopy(present(self._old))
        for name, value in self._settings.items():
            if name in _PATHS:
                put(properties, _PATHS[name].split("."), value)
            elif client := _client(properties, name):
                client["clientId"] = value
            else:
                client = {"component": _component(name), "clientId": value, "type": _CLIENTS[name][1]}
                properties.setdefault("clients", []).append(client)
        if _setting(properties, "username_prefix_policy") != "Prefix" and "username_prefix" not in self._settings:
            properties["claim"]["mappings"]["username"].pop("prefix", None)
        return properties

    def _require_valid(self) -> None:
        def setting(name: str) -> Any:
            return _setting(self.properties, name)

        if not re.fullmatch(r"[a-z]([-a-z0-9]{0,13}[a-z0-9])?", self.name):
            raise InputError(f"name cannot be '{self.name}'", "Give at most 15 letters, digits and inner hyphens.")
        if not (setting("issuer_url") or "").startswith("https://"):
            remedy = "For Microsoft Entra ID, give https://login.microsoftonline.com/<tenant>/v2.0."
            raise InputError("issuer_url has to be an https:// address", remedy)
        if not 1 <= len(setting("audiences")) <= 10:
            raise InputError("There have to be 1 to 10 audiences", "Give audiences, or console_client_id.")
        clients = [each["clientId"] for each in self.properties.get("clients", [])]
        if unheard := [each for each in clients if each not in setting("audiences")]:
            raise InputError(f"The client {listing(unheard)} is not among the audiences", "Add it to audiences.")
        if (setting("username_prefix_policy") == "Prefix") != bool(setting("username_prefix")):
            raise InputError("username_prefix goes with the username_prefix_policy Prefix", "Give both, or neither.")
        if setting("groups_prefix") and not setting("groups_claim"):
            raise InputError("groups_prefix was given without groups_claim", "Give both.")
        if self.console_secret and not setting("console_client_id"):
            raise InputError("console_client_secret was given without console_client_id", "Give both.")


def _component(option: str) -> Json:
    return {"name": _CLIENTS[option][0], "authClientNamespace": CONSOLE_NAMESPACE}


def _client(properties: Json, option: str) -> Json | None:
    component = _component(option)
    return next((each for each in properties.get("clients") or [] if each["component"] == component), None)


def _setting(properties: Json, name: str) -> Any:
    if name in _CLIENTS:
        return dig(_client(properties, name), "clientId")
    return dig(properties, *_PATHS[name].split("."))
