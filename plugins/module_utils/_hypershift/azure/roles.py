# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The role assignments of a cluster's identities."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError
from ..._core.input_values import guid, one_of, words
from ..._core.jobs import Job, in_parallel
from ..._core.plan import LATER, Change
from ..._core.text import listing
from .naming import COMPONENTS, Naming
from .options import InfraOptions

IDENTITIES_EXIST = Rule("identities_exist", "Each client ID is that of a managed identity in the subscription.")
ROLE_RIGHTS = Rule(
    "role_rights", "The Azure identity may assign roles on each resource group that needs one.", about_caller=True
)

KIND = "role assignment"


def role_table(options: InfraOptions) -> dict[str, str]:
    """Each component's role definition."""
    roles = {key: component.role for key, component in COMPONENTS.items()}
    for key, role in (options["role_definitions"] or {}).items():
        roles[one_of("A key of role_definitions", *COMPONENTS)(key)] = guid(str(role).rpartition("/")[2], key)
    if "imageregistry" in map(str.lower, words(options["disable_cluster_capabilities"])):
        del roles["imageRegistry"]
    return roles


class Assignments:
    def __init__(
        self, azure: Resources, naming: Naming, scopes: Mapping[str, ResourceId], client_ids: dict[str, str]
    ) -> None:
        self._azure, self._naming, self._scopes, self._client_ids = azure, naming, scopes, client_ids
        self.checks: list[Check] = []

    def jobs(self, roles: dict[str, str], absent: Mapping[ResourceId, Job | None]) -> list[Job]:
        """`absent` has the resource groups that do not exist yet, each with the job that makes it."""
        groups = [group for group in dict.fromkeys(self._scopes.values()) if group not in absent]
        existing = dict(
            zip(groups, in_parallel(lambda group: self._azure.within(group, ids.ROLE_ASSIGNMENT), groups), strict=True)
        )
        principals = self._principals(roles)
        jobs, written = [], []
        for key, role in roles.items():
            for scope in dict.fromkeys(self._scopes[purpose] for purpose in COMPONENTS[key].scopes):
                if new := list(
                    self._assign(key, role, principals[key], scope, existing.get(scope, []), absent.get(scope))
                ):
                    jobs += new
                    written.append(scope)
        if jobs:
            places = [f"/subscriptions/{scope.subscription}" if scope in absent else str(scope) for scope in written]
            self.checks.append(ROLE_RIGHTS.read(self._may_assign, list(dict.fromkeys(places))))
        return jobs

    def _principals(self, roles: dict[str, str]) -> dict[str, str]:
        clients = {key: self._client_ids[key] for key in roles}
        real = set(clients.values()) - {LATER}
        found = self._azure.identities(self._scopes["main"], real) if real else {}
        if missing := [f"{key} ({client})" for key, client in clients.items() if client in real - found.keys()]:
            summary = f"The subscription has no managed identity for {listing(missing, 8)}."
            self.checks.append(IDENTITIES_EXIST.failed(summary, "Run hosted_cluster_iam, and use what it returns."))
        elif LATER in clients.values():
            self.checks.append(IDENTITIES_EXIST.deferred("An earlier step makes the identities."))
        return {key: dig(found, client, "properties", "principalId") or LATER for key, client in clients.items()}

    def _assign(
        self, key: str, role: str, principal: str, scope: ResourceId, existing: list[Json], group: Job | None
    ) -> Iterator[Job]:
        def grant(assignment: Json) -> tuple[str, str]:
            properties = assignment["properties"]
            return properties["principalId"].lower(), properties["roleDefinitionId"].rpartition("/")[2].lower()

        if (principal.lower(), role) in map(grant, existing):
            return
        target = self._naming.assignment(scope, COMPONENTS[key])
        # The name is the cluster's own. It outlives a deleted identity, and Azure lets nobody change it.
        for stale in (each for each in existing if each["name"].lower() == target.name):
            before = dict(zip(("principal", "role"), grant(stale), strict=True))
            yield (
                group := Job(Change("delete", KIND, target.short, before, None), partial(self._azure.delete, target))
            )
        definition = f"/subscriptions/{scope.subscription}/providers/Microsoft.Authorization/roleDefinitions/{role}"
        # With the type, Azure does not wait for a new identity to reach its directory.
        body = {
            "properties": {
                "principalId": principal,
                "principalType": "ServicePrincipal",
                "roleDefinitionId": definition,
            }
        }
        yield Job(
            Change("create", KIND, target.short, None, {"identity": key, "role": role}),
            partial(self._put, target, body),
            [group],
        )

    def _put(self, target: ResourceId, body: Json) -> None:
        try:
            self._azure.put(target, body)
        except ApiError as error:
            if error.code != "RoleAssignmentExists":
                raise

    def _may_assign(self, places: list[str]) -> Check:
        allowed = in_parallel(partial(self._azure.may, f"{ids.ROLE_ASSIGNMENT}/write"), places)
        if denied := [place for place, may in zip(places, allowed, strict=True) if not may]:
            return ROLE_RIGHTS.failed(
                f"The Azure identity may not assign roles on {listing(denied)}.",
                "Give it the role User Access Administrator there, beside Contributor.",
            )
        return ROLE_RIGHTS.passed("The Azure identity may assign the roles.")
