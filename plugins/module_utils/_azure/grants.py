# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Role assignments of managed identities."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import Resources
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.jobs import Job, in_parallel
from .._core.plan import Change
from .._core.text import listing

ROLE_RIGHTS = Rule(
    "role_rights", "The Azure identity may assign roles on each resource group that needs one.", about_caller=True
)
KIND = "role assignment"
NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"
KEY_VAULT_CRYPTO_USER = "12338af0-0e69-4776-bea7-57ae8d297424"


@dataclass(frozen=True)
class Principal:
    """`known` is None for an identity that does not exist yet. `read` is called once that has been created."""

    known: str | None
    read: Callable[[], str] = str


@dataclass(frozen=True)
class Grant:
    """`identity` is what a plan calls the identity. An assignment has no tags, so its `name` shows whose it is."""

    identity: str
    role: str
    scope: ResourceId
    name: str

    @classmethod
    def to(cls, identity: ResourceId, role: str, scope: ResourceId) -> Grant:
        return cls(
            identity.name, role, scope, str(uuid.uuid5(uuid.NAMESPACE_URL, f"{identity} {role} {scope}".lower()))
        )

    @property
    def title(self) -> str:
        return f"{self.scope.short}/{self.name}"


def role_of(assignment: Json) -> str:
    return str(assignment["properties"]["roleDefinitionId"]).rpartition("/")[2].lower()


def principal_of(assignment: Json) -> str:
    return str(assignment["properties"]["principalId"]).lower()


def revocation(azure: Resources, grant: Grant, *after: Job) -> Job:
    change = Change("delete", KIND, grant.title, {"identity": grant.identity}, None)
    return Job(change, partial(azure.unassign, grant.scope, grant.name), after)


class Grants:
    """`groups` are the resource groups that exist, of those in which the scopes lie."""

    def __init__(self, azure: Resources, groups: Iterable[ResourceId]) -> None:
        self._azure, self._groups = azure, list(dict.fromkeys(groups))
        self._existing = [each for found in in_parallel(azure.roles_around, self._groups) for each in found]
        self._places: list[str] = []

    def has(self, principal: str | None, role: str, scope: ResourceId, *, or_inherits: bool = False) -> bool:
        for each in self._existing:
            place = each["properties"]["scope"].lower().rstrip("/")
            applies = f"{scope}/".lower().startswith(f"{place}/") if or_inherits else scope == place
            if applies and (principal_of(each), role_of(each)) == ((principal or "").lower(), role):
                return True
        return False

    def named(self, grant: Grant) -> Json | None:
        return next((each for each in self._existing if each["name"].lower() == grant.name), None)

    def jobs(self, grant: Grant, principal: Principal, *after: Job | None) -> list[Job]:
        if self.has(principal.known, grant.role, grant.scope):
            return []
        group = grant.scope.scope
        self._places.append(str(group) if group in self._groups else f"/subscriptions/{group.subscription}")
        jobs = []
        # It outlives a deleted identity, and Azure lets nobody change it.
        if stale := self.named(grant):
            before = {"principal": principal_of(stale), "role": role_of(stale)}
            delete = partial(self._azure.unassign, grant.scope, grant.name)
            jobs.append(Job(Change("delete", KIND, grant.title, before, None), delete))

        def assign() -> None:
            self._azure.assign(grant.scope, grant.name, principal.known or principal.read(), grant.role)

        change = Change("create", KIND, grant.title, None, {"identity": grant.identity, "role": grant.role})
        return [*jobs, Job(change, assign, [*after, *jobs])]

    def checks(self) -> list[Check]:
        return [ROLE_RIGHTS.read(may_assign, self._azure, list(dict.fromkeys(self._places)))] if self._places else []


def may_assign(azure: Resources, places: list[str]) -> Check:
    allowed = in_parallel(partial(azure.may, f"{ids.ROLE_ASSIGNMENT}/write"), places)
    if denied := [place for place, may in zip(places, allowed, strict=True) if not may]:
        return ROLE_RIGHTS.failed(
            f"The Azure identity may not assign roles on {listing(denied)}.",
            "Give it the role User Access Administrator there, beside Contributor.",
        )
    return ROLE_RIGHTS.passed("The Azure identity may assign the roles.")
