# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The peering of a cluster's VNet with another. It has a half on each, and the other half is often another team's."""

from __future__ import annotations

import hashlib
from functools import partial

from ..._azure.removal import LEFT_BEHIND, deletion
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of, noun, state_of
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError
from ..._core.jobs import Job
from ..._core.plan import Change

PEERING = Rule("peering", "A peer VNet has a connected peering with the cluster's VNet.")
_WRITE, _DELETE, _PEER = f"{ids.PEERING}/write", f"{ids.PEERING}/delete", f"{ids.VNET}/peer/action"


def half_on(vnet: Json | None, remote: ResourceId) -> Json | None:
    """Whatever its name."""
    halves = dig(vnet, "properties", "virtualNetworkPeerings") or []
    return next((each for each in halves if remote == dig(each, "properties", "remoteVirtualNetwork", "id")), None)


def peered_check(own: ResourceId, peer: ResourceId, vnet: Json) -> Check:
    if dig(half_on(vnet, own), "properties", "peeringState") == "Connected":
        return PEERING.passed(f"VNet {peer.name} is peered with the cluster's.")
    return PEERING.warned(
        f"VNet {peer.name} will resolve the cluster's names, but has no connected peering with VNet {own.short}.",
        "Set create_peering (in roles: private_access_create_peering), unless a hub or a VPN routes between them.",
    )


def connect(azure: Resources, own: ResourceId, peer: ResourceId) -> tuple[list[Job], Check]:
    """Our half comes first, so that a destroy finds the other through it."""
    sides = [(own, peer, half_on(azure.get(own), peer)), (peer, own, half_on(azure.get(peer), own))]
    stale = [half for _, _, half in sides if half and _is_broken(half)]
    due = [(vnet, remote) for vnet, remote, half in sides if not half or half in stale]
    if not due:
        waits = [
            Job(None, partial(azure.settling, id_of(half)), title="the peering")
            for _, _, half in sides
            if half and state_of(half) != "Succeeded"
        ]
        return waits, PEERING.passed(f"VNet {peer.name} is peered with the cluster's.")
    if foreign := [
        half for vnet, remote, half in sides if half and half in stale and id_of(half) != _our_half(vnet, remote)
    ]:
        summary = f"Peering {id_of(foreign[0]).short} is disconnected, and somebody else has made it."
        return [], PEERING.failed(summary, "Have it deleted, and run again. Azure cannot connect it again.")
    rights = {own: azure.may(_PEER, peer), peer: azure.may(_WRITE, peer)}
    jobs: list[Job] = []
    for half in (each for each in stale if rights[id_of(each).parent]):
        jobs.append(deletion(azure, half, {"state": "Disconnected"}, list(jobs)))
    if any(not rights[id_of(half).parent] for half in stale):
        rights[own] = False
    for vnet, remote in (pair for pair in due if rights[pair[0]]):
        target = _our_half(vnet, remote)
        body = {"properties": {"remoteVirtualNetwork": {"id": str(remote)}, "allowVirtualNetworkAccess": True}}
        change = Change("create", noun(ids.PEERING), target.short, None, {"remote_vnet": remote.short})
        jobs.append(Job(change, partial(azure.put, target, body), list(jobs)))
    if commands := [_command(vnet, remote) for vnet, remote in due if not rights[vnet]]:
        summary = f"The Azure identity may not finish the peering with VNet {peer.short}, so no traffic flows yet."
        remedy = (
            f"Ask its owners to delete any disconnected peering with the cluster, and to run: {'; '.join(commands)}"
        )
        return jobs, PEERING.warned(summary, remedy)
    return jobs, PEERING.passed(f"The Azure identity may peer VNet {peer.name} with the cluster's.")


def disconnect(azure: Resources, own: ResourceId, peer: ResourceId, *, both: bool) -> tuple[list[Job], list[Check]]:
    """Only the halves that we made. Ours goes with its VNet, unless `both` is set."""
    jobs: list[Job] = []
    checks = []
    try:
        theirs = azure.get(_our_half(peer, own))
        is_allowed = not theirs or azure.may(_DELETE, peer)
    except ApiError as error:
        if error.status != 403:
            raise
        theirs, is_allowed = None, False
    if not is_allowed:
        summary = f"The Azure identity may not delete a peering on VNet {peer.short}, so its half stays."
        checks.append(LEFT_BEHIND.warned(summary, f"Ask its owners to delete the peering with VNet {own.short}."))
    elif theirs:
        jobs.append(deletion(azure, theirs, {"remote_vnet": own.short}, []))
    if ours := azure.get(_our_half(own, peer)) if both else None:
        jobs.append(deletion(azure, ours, {"remote_vnet": peer.short}, list(jobs)))
    return jobs, checks


def _is_broken(half: Json) -> bool:
    return half["properties"].get("peeringState") == "Disconnected" or state_of(half) in ("Failed", "Deleting")


def _our_half(vnet: ResourceId, remote: ResourceId) -> ResourceId:
    """A peering has no tags, so its name shows that it is ours."""
    digest = hashlib.sha256(str(remote).lower().encode()).hexdigest()[:6]
    return vnet.child(ids.PEERING, f"runbook-openshift-{remote.name.lower()[:50]}-{digest}")


def _command(vnet: ResourceId, remote: ResourceId) -> str:
    return (
        f"az network vnet peering create --subscription {vnet.subscription} --resource-group '{vnet.group}' "
        f"--vnet-name {vnet.name} --name to-{remote.name} --remote-vnet '{remote}' --allow-vnet-access"
    )
