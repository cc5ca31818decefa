# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""`aro_hcp_cluster` with `state: absent`."""

from __future__ import annotations

from collections.abc import Iterator

from .._azure.blockers import Locks
from .._azure.tags import owner
from .._clients.azure import Operation
from .._clients.azure_resources import state_of
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import RunbookError
from .._core.plan import Change, Effect, Kind, Plan
from .._core.run import Run
from .._core.text import listing
from .._core.wait import Polled, Waiting, until
from . import follow
from .place import Place

CLUSTER_OWNED = Rule("cluster_owned", "An ARO HCP cluster that is to be deleted was created by this collection.")


def plan_removal(run: Run, place: Place) -> Plan:
    """The pools are not deleted first: the service refuses to delete the last one, and takes all along by itself."""
    live, change = place.live, None
    if live and state_of(live) != "Deleting":
        pools = place.api.pools(*place.address) if follow.is_created(live) else []
        managed = dig(live, "properties", "platform", "managedResourceGroup")
        holds = [f"nodepool {name}" for name in sorted(pool["name"] for pool in pools)]
        holds.append(f"resource group {managed}, with the disks of all volumes and the image registry's storage")
        before = {"created_at": dig(live, "systemData", "createdAt"), "holds": holds}
        change = Change("delete", Kind.ARO_CLUSTER, place.cluster.short, before, None)
    result = {"exists": False, "id": str(place.cluster), "resource_group": place.group.group}

    def guard(_changes: list[Change]) -> Iterator[Check]:
        if owner(live or {}) == place.owner:
            yield CLUSTER_OWNED.passed(f"This collection created cluster {place.cluster.name}.")
        else:
            summary = f"Cluster {place.cluster.short} lacks our tag, so something else has created it."
            yield CLUSTER_OWNED.failed(summary, f"To delete it all the same, put {CLUSTER_OWNED.id} in skip_checks.")
        yield Locks(place.azure).check([place.cluster])

    def apply() -> Json:
        run.waiter().finish({place.cluster.name: _delete(run, place, change)})
        return result

    return Plan([], [change] if change else [], result, apply, {Effect.CONTAINER_DELETED: guard})


def _delete(run: Run, place: Place, change: Change | None) -> Waiting[str]:
    def send() -> Operation | None:
        """A second request would be refused."""
        return place.api.delete_cluster(*place.address) if state_of(place.read()) not in (None, "Deleting") else None

    def pending() -> str | None:
        state = state_of(place.read())
        if state == "Failed":
            remedy = "Read its error in Azure's activity log, and run again. If it fails again, open a support case."
            raise RunbookError(
                f"The deletion of cluster {place.cluster.name} has failed", remedy, code="operation_failed"
            )
        if state:
            return state
        groups = place.managed_groups()
        return f"ARO HCP is removing resource group {listing(each.group for each in groups)}" if groups else None

    if change:
        yield from follow.request(run, change, send, "Deleting")
    yield from until(Polled(pending))
    return "deleted"
