# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Creating a cluster's Azure resources where they are absent, and only there."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial

from .._clients.azure_ids import ResourceId, region
from .._clients.azure_resources import Resources, noun, state_of
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import InputError
from .._core.input_values import text
from .._core.jobs import Job, in_parallel
from .._core.plan import Change
from .._core.run import Run
from .._core.text import listing
from .grants import Principal
from .tags import tags_for

GIVEN_EXIST = Rule("given_resources", "Each Azure resource that the task names, such as a VNet or a vault, exists.")
NETWORK_FITS = Rule("network_unchanged", "A VNet that exists already has the location and ranges that the task gives.")
NOT_DELETING = Rule("not_being_deleted", "Nothing that the cluster needs is being deleted.")


def read_tags(given: Json | None) -> dict[str, str]:
    return {key.strip(): text(value, key) for key, value in (given or {}).items()}


def location_of(given: str | None) -> str:
    if not (location := region(given or "")):
        raise InputError(
            "location was not given", "Give an Azure region. For a private cluster, the management cluster's."
        )
    return location


def link_body(vnet: ResourceId, tags: dict[str, str]) -> Json:
    properties = {"virtualNetwork": {"id": str(vnet)}, "registrationEnabled": False}
    return {"location": "global", "tags": tags, "properties": properties}


class Builder:
    """A second PUT would take away what a running cluster, or its user, has added to a resource."""

    def __init__(self, run: Run, azure: Resources, owner: str, location: str, tags: Json | None = None) -> None:
        """`tags` go on all that is created."""
        self._run, self._azure, self._location = run, azure, location
        self._tags = read_tags(tags) | tags_for(owner)
        self.live: dict[ResourceId, Json | None] = {}
        self.jobs: list[Job] = []
        self._deleting: list[str] = []

    def read(self, resources: Iterable[ResourceId]) -> None:
        unread = list(dict.fromkeys(resource for resource in resources if resource not in self.live))
        self.live |= zip(unread, in_parallel(self._azure.get, unread), strict=True)

    def group(self, group: ResourceId, tags: dict[str, str] | None = None) -> Job | None:
        return self.ensure(group, {"tags": (tags or {}) | self._tags})

    def link(self, link: ResourceId, vnet: ResourceId, *after: Job | None) -> Job | None:
        """That of a private DNS zone."""
        return self.ensure(link, link_body(vnet, self._tags), *after, vnet=vnet.short)

    def principal(self, identity: ResourceId) -> Principal:
        def read() -> str:
            return str(dig(self._azure.get(identity), "properties", "principalId"))

        return Principal(dig(self.live[identity], "properties", "principalId"), cache(read))

    def ensure(self, resource: ResourceId, body: Json, *after: Job | None, **shown: object) -> Job | None:
        """The job to wait for, if there is one."""
        live, kind = self.live[resource], noun(resource.kind)
        if live is None:
            is_part = len(resource.names) > 1
            whole = body if is_part else {"location": self._location, "tags": self._tags} | body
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
