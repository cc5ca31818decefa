# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The role assignments of a cluster's identities."""

from __future__ import annotations

from collections.abc import Mapping

from ..._azure.grants import Grant, Grants, Principal
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources
from ..._core.checks import Check, Rule
from ..._core.dicts import dig
from ..._core.input_values import guid, one_of, words
from ..._core.jobs import Job
from ..._core.plan import LATER
from ..._core.text import listing
from .naming import COMPONENTS, KMS, Naming
from .options import InfraOptions

IDENTITIES_EXIST = Rule("identities_exist", "Each client ID is that of a managed identity in the subscription.")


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
        grants = Grants(self._azure, (each.scope for each in self._scopes.values() if each not in absent))
        principals, jobs = self._principals(roles), []
        for key, role in roles.items():
            component = COMPONENTS.get(key, KMS)
            for scope in dict.fromkeys(self._scopes[purpose] for purpose in component.scopes):
                grant = Grant(key, role, scope, self._naming.assignment(scope, component))
                jobs += grants.jobs(grant, Principal(principals[key]), absent.get(scope))
        self.checks += grants.checks()
        return jobs

    def _principals(self, roles: dict[str, str]) -> dict[str, str | None]:
        clients = {key: self._client_ids[key] for key in roles}
        real = set(clients.values()) - {LATER}
        found = self._azure.identities(self._scopes["main"], real) if real else {}
        if missing := [f"{key} ({client})" for key, client in clients.items() if client in real - found.keys()]:
            summary = f"The subscription has no managed identity for {listing(missing, 8)}."
            self.checks.append(IDENTITIES_EXIST.failed(summary, "Run hosted_cluster_iam, and use what it returns."))
        elif LATER in clients.values():
            self.checks.append(IDENTITIES_EXIST.deferred("An earlier step makes the identities."))
        return {key: dig(found, client, "properties", "principalId") for key, client in clients.items()}
