# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Creating a cluster's Azure resources where they are absent, and only there."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, noun, state_of
from ..._core.checks import Check, Rule
from ..._core.dicts import Json
from ..._core.errors import InputError
from ..._core.input_values import text
from ..._core.jobs import Job, in_parallel
from ..._core.plan import Change, Kind
from ..._core.run import Run
from ..._core.text import listing
from ..private_link.rules import region
from .options import ResourceOptions
from .tags import tags_for

NOT_DELETING = Rule("not_being_deleted", "Nothing that the cluster needs is being deleted.")


def location_of(options: ResourceOptions) -> str:
    if not (location := region(options["location"] or "")):
        raise InputError(
            "location was not given", "Give an Azure region. For a private cluster, the management cluster's."
        )
    return location


class Builder:
    """A second PUT would take away what a running cluster, or its user, has added to a resource."""

    def __init__(self, run: Run, azure: Resources, owner: str, location: str) -> None:
        self._run, self._azure, self._owner, self._location = run, azure, owner, location
        self.live: dict[ResourceId, Json | None] = {}
        self.jobs: list[Job] = []
        self._deleting: list[str] = []

    def read(self, resources: Iterable[ResourceId]) -> None:
        unread = list(dict.fromkeys(resource for resource in resources if resource not in self.live))
        self.live |= zip(unread, in_parallel(self._azure.get, unread), strict=True)

    def group(self, group: ResourceId) -> Job | None:
        given = self._run.options(ResourceOptions)["resource_group_tags"] or {}
        tags = {key.strip(): text(value, key) for key, value in given.items()}
        return self.ensure(group, {"tags": tags | tags_for(self._owner)})

    def ensure(self, resource: ResourceId, body: Json, *after: Job | None, **shown: object) -> Job | None:
        """The job to wait for, if there is one."""
        live, kind = self.live[resource], noun(resource.kind)
        if live is None:
            # A subnet has neither a location nor tags.
            whole = body if kind == Kind.SUBNET else {"location": self._location, "tags": tags_for(self._owner)} | body
            change = Change("create", kind, resource.short, None, shown or {"location": whole.get("location")})
            return self.add(Job(change, partial(self._azure.put, resource, whole), after))
        if state_of(live) == "Failed":
            change = Change("retry", kind, resource.short, {"state": "Failed"}, {"state": "Succeeded"})
            return self.add(Job(change, partial(self._azure.put, resource, live), after))
        if state_of(live) == "Deleting":
            self._deleting.append(f"{kind} {resource.short}")
        elif state_of(live) not in (None, "Succeeded"):
            return self.add(Job(None, partial(self._azure.settling, resource), after, f"{kind} {resource.short}"))
        return None

    def coming(self, resource: ResourceId) -> bool:
        """Whether it exists, or would after the earlier tasks."""
        return bool(self.live[resource]) or self._run.already_planned(
            Change("create", noun(resource.kind), resource.short, None, None)
        )

    def add(self, job: Job) -> Job:
        self.jobs.append(job)
        return job

    def checks(self) -> list[Check]:
        if not self._deleting:
            return []
        return [NOT_DELETING.failed(f"Azure is deleting {listing(self._deleting)}.", "Run again when that has ended.")]
