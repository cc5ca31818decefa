# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The one user that we may give a ROSA cluster. It has an identity provider to itself, so no one else's is touched."""

from __future__ import annotations

import secrets
from functools import cached_property, partial

from ..._clients.ocm import Ocm
from ..._core.checks import Check, Rule
from ..._core.dicts import Json
from ..._core.text import listing

OWN_USER = Rule("own_user", "The identity provider `runbook-openshift` of a ROSA cluster holds no user but ours.")

# That of the user, and of its identity provider.
NAME = "runbook-openshift"
GROUPS = ("cluster-admins", "dedicated-admins")
_HTPASSWD = "HTPasswdIdentityProvider"


def new_password() -> str:
    """OCM wants both letter cases, and a digit or a symbol."""
    return f"{secrets.token_urlsafe(24)}-Aa1"


class OwnUser:
    def __init__(self, ocm: Ocm, cluster_path: str) -> None:
        self._ocm, self._path = ocm, cluster_path
        self._provider = self._find_provider()

    @property
    def exists(self) -> bool:
        return self._provider is not None

    @cached_property
    def groups(self) -> list[str]:
        return [group for group in GROUPS if self._is_in(group)]

    def check(self) -> Check:
        if self._provider and (self._provider["type"] != _HTPASSWD or list(self._users) != [NAME]):
            return OWN_USER.failed(
                f"The identity provider {NAME} is not as we made it. Its users are: {listing(self._users)}.",
                "Move those users to another identity provider, and delete this one with 'rosa delete idp'.",
            )
        return OWN_USER.passed(f"The identity provider {NAME} holds nobody else's user.")

    def create(self, password: str) -> None:
        users = {"items": [{"username": NAME, "password": password}]}
        body = {"type": _HTPASSWD, "name": NAME, "mapping_method": "claim", "htpasswd": {"users": users}}
        self._ocm.create(f"create user {NAME}", f"{self._path}/identity_providers", body, self._find_provider)

    def set_password(self, password: str) -> None:
        path = f"{self._provider_path}/htpasswd_users/{self._users[NAME]}"
        self._ocm.update(f"set the password of user {NAME}", path, {"password": password})

    def set_groups(self, wanted: list[str]) -> None:
        for group in wanted:
            if group not in self.groups:
                path = f"{self._path}/groups/{group}/users"
                self._ocm.create(f"add {NAME} to {group}", path, {"id": NAME}, partial(self._is_in, group))
        for group in self.groups:
            if group not in wanted:
                self._ocm.delete(f"take {NAME} out of {group}", f"{self._path}/groups/{group}/users/{NAME}")

    def delete(self) -> None:
        """The groups go first: without its identity provider, nothing would show that the user was ours."""
        self.set_groups([])
        self._ocm.delete(f"delete user {NAME}", self._provider_path)

    def _find_provider(self) -> Json | None:
        providers = self._ocm.items("list the identity providers", f"{self._path}/identity_providers")
        return next((provider for provider in providers if provider.get("name") == NAME), None)

    def _is_in(self, group: str) -> bool:
        return self._ocm.get(f"read group {group}", f"{self._path}/groups/{group}/users/{NAME}") is not None

    @property
    def _provider_path(self) -> str:
        return f"{self._path}/identity_providers/{(self._provider or {})['id']}"

    @cached_property
    def _users(self) -> dict[str, str]:
        """The ID of each, by its name."""
        if not self._provider or self._provider["type"] != _HTPASSWD:
            return {}
        users = self._ocm.items(f"list the users of {NAME}", f"{self._provider_path}/htpasswd_users")
        return {user["username"]: user["id"] for user in users}
