# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Deleting the resources that have our tag one by one, and then their resource group if nothing else is in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import Resources, id_of, noun, state_of
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.jobs import Job, Operation, carry_out, changes_of
from .._core.plan import Change, Effect, Plan
from .._core.run import Run
from .._core.text import listing
from .blockers import Locks
from .tags import owner

LEFT_BEHIND = Rule("left_behind", "Nothing of the cluster stays in Azure for lack of our tag, or because of a lock.")
CLUSTER_GONE = Rule("cluster_gone", "No cluster still runs on the identities or the infrastructure that are to go.")
GROUP_UNSHARED = Rule(
    "group_unshared", "A resource group that is to go holds only what is the cluster's, or is named as one to delete."
)


def title(resource: ResourceId) -> str:
    return f"{noun(resource.kind)} {'/'.join(resource.names)}"


def deletion(
    azure: Resources,
    found: Json,
    before: Json,
    after: Sequence[Job],
    send: Callable[[], Operation | None] | None = None,
) -> Job:
    """One that an earlier run has begun is only waited for."""
    target = id_of(found)
    if state_of(found) == "Deleting":
        return Job(None, partial(azure.settling, target, gone=True), after, f"{noun(target.kind)} {target.short}")
    change = Change("delete", noun(target.kind), target.short, before, None)
    return Job(change, send or partial(azure.delete, target), after)


def unlink(azure: Resources, link: Json) -> Job:
    """That of a private DNS zone."""
    vnet = ResourceId.of(link["properties"]["virtualNetwork"]["id"])
    return deletion(azure, link, {"vnet": vnet.short}, [])


class Removal:
    def __init__(self, run: Run, azure: Resources, own: str, group: ResourceId) -> None:
        self._run, self._azure, self._owner, self._group = run, azure, own, group
        self._held = azure.contents(group)
        self.jobs: list[Job] = []
        self.checks: list[Check] = []
        self.going: list[ResourceId] = []

    def ours(self, kind: str) -> list[ResourceId]:
        return [id_of(each) for each in self._held if id_of(each).kind == kind and owner(each) == self._owner]

    def delete(self, kind: str, after: Sequence[Job], only: ResourceId | None = None) -> list[Job]:
        """All of ours of one kind, or only that one."""
        jobs = []
        for target in (each for each in self.ours(kind) if only in (None, each)):
            is_zone = kind == ids.PRIVATE_ZONE
            links = [unlink(self._azure, link) for link in self._azure.within(target, ids.ZONE_LINK)] if is_zone else []
            # A group's list has no states, and can lag behind.
            if found := self._azure.get(target):
                jobs += [*links, deletion(self._azure, found, {"tag": self._owner}, [*after, *links])]
            self.going.append(target)
        self.jobs += jobs
        return jobs

    def delete_group(self) -> None:
        """After all other jobs."""
        found = self._azure.get(self._group)
        if not found or owner(found) != self._owner:
            return
        if others := self._others(self._held):
            summary = f"Resource group {self._group.group} stays, since it also holds {listing(others)}."
            self.checks.append(LEFT_BEHIND.warned(summary, "Delete the group yourself if nothing in it is needed."))
            return
        self.going.append(self._group)
        self.jobs.append(deletion(self._azure, found, {"tag": self._owner}, list(self.jobs), self._delete_if_empty))

    def plan(self, checks: list[Check]) -> Plan:
        def apply() -> Json:
            self._run.waiter().finish({"Azure": carry_out(self._run, self.jobs)})
            return {}

        locks = [Locks(self._azure).check(self.going)] if self.going else []
        guards = {Effect.CONTAINER_DELETED: self._guard}
        return Plan([*checks, *self.checks, *locks], changes_of(self.jobs), {}, apply, guards)

    def _guard(self, _changes: list[Change]) -> Iterator[Check]:
        yield GROUP_UNSHARED.passed(f"Resource group {self._group.group} holds only what is ours.")

    def _others(self, held: list[Json]) -> list[str]:
        """A DNS link is listed beside its zone, and a network interface beside its private endpoint."""
        staying = [
            each for each in held if id_of(each).top not in self.going and each.get("managedBy") not in self.going
        ]
        return sorted(title(id_of(each)) for each in staying)

    def _delete_if_empty(self) -> Operation | None:
        if others := self._others(self._azure.contents(self._group)):
            cause = f"Resource group {self._group.group} was not deleted, since it now holds {listing(others)}"
            raise RunbookError(cause, "Delete the group yourself if nothing in it is needed.", code="conflict")
        return self._azure.delete(self._group)
