# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What makes Azure refuse a deletion: a resource lock, or a network that something else still uses.

Azure finds the second only after it has deleted all else in a resource group, and has tried for a long time.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import Resources, id_of, noun
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import ApiError
from .._core.jobs import in_parallel
from .._core.text import listing

NOT_LOCKED = Rule("not_locked", "No Azure resource lock forbids a deletion.")
NETWORK_UNUSED = Rule("network_unused", "Nothing outside the cluster uses a subnet or security group that is to go.")

NETWORKS = (ids.VNET, ids.SECURITY_GROUP)
# The fields in which a subnet or a security group lists what uses it.
_USERS = ("ipConfigurations", "privateEndpoints", "networkInterfaces", "subnets")


class Locks:
    def __init__(self, azure: Resources) -> None:
        self._azure = azure
        self._by_group: dict[ResourceId, list[Json]] = {}
        self._error: ApiError | None = None

    def on(self, target: ResourceId) -> str | None:
        """A lock above it or within it, as a sentence names it. `check` tells when locks could not be read."""
        if target.scope not in self._by_group:
            try:
                self._by_group[target.scope] = self._azure.locks(target.scope)
            except ApiError as error:
                self._by_group[target.scope], self._error = [], error
        own = f"{target}/".lower()
        for lock in self._by_group[target.scope]:
            scope = lock["id"].rsplit("/", 4)[0]
            if own.startswith(f"{scope}/".lower()) or scope.lower().startswith(own):
                place = ResourceId.of(scope).short if "/resourcegroups/" in scope.lower() else "the subscription"
                return f"lock {lock['name']} on {place}"
        return None

    def check(self, to_delete: Iterable[ResourceId]) -> Check:
        locked = [
            f"The {lock} forbids deleting {noun(each.kind)} {each.short}."
            for each in to_delete
            if (lock := self.on(each))
        ]
        if locked:
            remedy = "Ask whoever set it whether it may go. 'az lock delete' removes it."
            return NOT_LOCKED.failed(" ".join(locked), remedy)
        if self._error:
            return NOT_LOCKED.unreadable(self._error)
        return NOT_LOCKED.passed("No lock protects what is to go.")


def unused(azure: Resources, networks: Iterable[ResourceId], going: Collection[ResourceId]) -> Check:
    """The resources and the resource groups in `going` are expected to go first."""
    used = []
    for network in filter(None, in_parallel(azure.get, networks)):
        parts = (network["properties"].get("subnets") or []) if id_of(network).kind == ids.VNET else [network]
        for part in parts:
            users = (id_of(each) for field in _USERS for each in part["properties"].get(field) or [])
            staying = (each for each in users if each.scope not in going and each.top not in going)
            if foreign := sorted({each.top.short for each in staying}):
                used.append(f"{noun(id_of(part).kind).capitalize()} {id_of(part).short} is used by {listing(foreign)}.")
    if used:
        return NETWORK_UNUSED.failed(" ".join(used), "Delete or move what uses it, and run again.")
    return NETWORK_UNUSED.passed("Nothing else uses the cluster's network.")
