# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""`aro_hcp_infra` with `state: absent`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from .._azure import blockers
from .._azure.grants import Grants, revocation
from .._azure.removal import CLUSTER_GONE, LEFT_BEHIND, Removal
from .._azure.tags import owner
from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId, region
from .._clients.azure_resources import Resources, id_of, state_of
from .._core.checks import Check
from .._core.dicts import dig
from .._core.jobs import Job
from .._core.plan import Kind, Plan
from .._core.run import Run
from .._core.text import listing
from .layout import Layout
from .place import Place
from .vault import DeletedVault, key_of


def plan_removal(run: Run, place: Place, layout: Layout, location: str | None, *, purge: bool) -> Plan:
    azure, removal = place.azure, Removal(run, place.azure, place.owner, place.group)
    wanted = [grant for _, grant in layout.grants(azure, azure.get(layout.subnet))]
    grants = Grants(azure, (grant.scope.scope for grant in wanted))
    # The service needs the identities and their roles until it has let go of the subnet.
    released = Job(None, partial(_Release, azure, layout.integration_subnet), title="ARO HCP to release its subnet")
    roles = [revocation(azure, grant, released) for grant in wanted if grants.named(grant)]
    if roles or removal.ours(ids.IDENTITY) or removal.ours(ids.VNET):
        removal.jobs += [released, *roles]
    first = list(removal.jobs)
    removal.delete(ids.IDENTITY, first)
    endpoints = removal.delete(ids.ENDPOINT, first)
    zones = removal.delete(ids.PRIVATE_ZONE, first + endpoints)
    vaults = removal.delete(ids.VAULT, first + endpoints)
    vnets = removal.delete(ids.VNET, first + endpoints + zones)
    removal.delete(ids.SECURITY_GROUP, first + vnets)
    if layout.is_vault_given:
        _note_key(removal, place, layout)
    elif purge:
        _purge(removal, place, layout, location, vaults)
    removal.delete_group()
    checks = [_gone(run, place)] if roles or removal.going else []
    if networks := [each for each in removal.going if each.kind in blockers.NETWORKS]:
        checks.append(blockers.NETWORK_UNUSED.read(_unused, place, layout, networks, removal.going))
    return removal.plan(checks)


@dataclass(frozen=True)
class _Release:
    azure: Resources
    subnet: ResourceId

    def finished(self) -> bool:
        return not dig(self.azure.get(self.subnet), "properties", "serviceAssociationLinks")


def _gone(run: Run, place: Place) -> Check:
    is_planned = any(each["name"] == place.cluster.short for each in run.planned(Kind.ARO_CLUSTER, "delete"))
    is_deleting = state_of(place.live) == "Deleting"
    if is_planned or (is_deleting and run.check_mode):
        return CLUSTER_GONE.deferred("An earlier step deletes the cluster.")
    if place.live:
        summary = f"ARO HCP cluster {place.cluster.short} still exists, and needs its identities and its key."
        return CLUSTER_GONE.failed(summary, "Run aro_hcp_cluster with state absent first.")
    return CLUSTER_GONE.passed("The cluster has gone.")


def _unused(place: Place, layout: Layout, networks: list[ResourceId], going: list[ResourceId]) -> Check:
    """A VNet takes along the subnets and the peerings that others have added."""
    properties = dig(place.azure.get(layout.vnet), "properties") if layout.vnet in going else None
    parts = [id_of(each) for key in ("subnets", "virtualNetworkPeerings") for each in dig(properties, key) or []]
    if added := [each.name for each in parts if each not in (layout.subnet, layout.integration_subnet)]:
        summary = f"VNet {layout.vnet.short} has subnets or peerings that are not ours: {listing(added)}."
        return blockers.NETWORK_UNUSED.failed(summary, "Delete them, and run again.")
    endpoints = [place.azure.get(each) for each in going if each.kind == ids.ENDPOINT]
    interfaces = [
        id_of(each) for endpoint in endpoints for each in dig(endpoint, "properties", "networkInterfaces") or []
    ]
    resources = [each for each in going if each.kind != ids.GROUP]
    return blockers.unused(place.azure, networks, [*resources, *interfaces, *place.managed_groups()])


def _purge(removal: Removal, place: Place, layout: Layout, location: str | None, deletions: list[Job]) -> None:
    """It comes before the group's deletion, so that a later run still finds the region."""
    live = place.azure.get(layout.vault)
    known = dig(live, "location") or location or dig(place.azure.get(place.group), "location")
    if not known:
        return
    deleted = DeletedVault(place.azure, layout.vault, region(known))
    found = live or deleted.read()
    if not found or owner(found) != place.owner:
        return
    if dig(found, "properties", "enablePurgeProtection") or found.get("purgeProtectionEnabled"):
        summary = (
            f"Key vault {layout.vault.name} has purge protection, so Azure keeps it for a while after its deletion."
        )
        removal.checks.append(
            LEFT_BEHIND.warned(summary, "Nothing needs doing. A new cluster of this name recovers it.")
        )
    else:
        removal.jobs.append(deleted.purge(deletions))


def _note_key(removal: Removal, place: Place, layout: Layout) -> None:
    key = key_of(place, layout)
    if place.azure.get(key):
        remedy = f"Delete it with 'az keyvault key delete --vault-name {layout.vault.name} --name {key.name}'."
        removal.checks.append(
            LEFT_BEHIND.warned(f"The key {key.name} stays in your vault {layout.vault.name}.", remedy)
        )
