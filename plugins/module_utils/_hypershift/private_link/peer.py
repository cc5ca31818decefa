# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `private_link_peer`: a cluster's private zones, linked to other VNets."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from ipaddress import IPv4Network
from typing import Literal, TypedDict

from ..._azure import ranges
from ..._azure.builder import link_body
from ..._azure.removal import unlink
from ..._azure.tags import owner, owner_of, tags_for
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of, state_of
from ..._clients.management import Hosted
from ..._core.checks import Check, Rule
from ..._core.claims import claim
from ..._core.dicts import Json
from ..._core.errors import InputError
from ..._core.input_values import about, words
from ..._core.jobs import Job, carry_out, changes_of, in_parallel
from ..._core.plan import Change, Kind, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..._providers.hypershift.wire import AzureCluster
from . import peering, rules

ZONES_EXIST = Rule("dns_zones", "The cluster's private DNS zones exist.")
PEER_RANGE = Rule(
    "peer_range",
    "A peer VNet exists, and neither it nor the cluster's VNet overlaps the other, or a VNet peered with the other.",
)
PEER_ZONES = Rule("peer_zones", "A peer VNet links no other private zone with the name of one of the cluster's.")
LINK_OWNED = Rule("link_owned", "A DNS link that is to be deleted was made by this collection for this cluster.")

KIND = "DNS link"
MAX_VNETS = 100


class PrivateLinkPeerOptions(TypedDict):
    vnets: list[str]
    create_peering: bool
    state: Literal["present", "absent"]


@dataclass(frozen=True)
class _Guest:
    """What linking needs to know of a cluster, be it real or only planned."""

    owner: str
    vnet: ResourceId
    zones: list[ResourceId]
    planned: bool = False


def plan_peers(run: Run) -> Plan:
    with about("vnets"):
        peers = list(
            dict.fromkeys(ResourceId.of(text, ids.VNET) for text in words(run.options(PrivateLinkPeerOptions)["vnets"]))
        )
    if len(peers) > MAX_VNETS:
        raise InputError(f"vnets has more than {MAX_VNETS} entries", "Use Azure DNS Private Resolver for so many.")
    azure, guest = Resources(run), _guest(run, Hosted.of(run))
    if guest.vnet in peers:
        raise InputError(f"{guest.vnet.short} is the cluster's own VNet", "Leave it out of vnets.")

    found = in_parallel(lambda zone: azure.within(zone, ids.ZONE_LINK) if azure.get(zone) else None, guest.zones)
    links = {
        (zone, rules.linked_vnet(link)): link
        for zone, own in zip(guest.zones, found, strict=True)
        for link in own or []
    }
    pairs = [(zone, peer) for peer in peers for zone in guest.zones]
    if run.options(PrivateLinkPeerOptions)["state"] == "absent":
        to_delete = [links[pair] for pair in pairs if pair in links]
        checks, jobs, rows = [_owned(to_delete, guest.owner)], [unlink(azure, link) for link in to_delete], []
    else:
        missing = [zone.name for zone, own in zip(guest.zones, found, strict=True) if own is None]
        checks = [_zones_exist(guest, missing), *_peer_checks(run, azure, guest, peers)]
        checks.append(PEER_ZONES.read(_unrivalled, azure, guest, peers))
        names = {pair: id_of(links[pair]) if pair in links else _link_id(*pair) for pair in pairs}
        jobs = [job for pair in pairs if (job := _link(azure, guest, names[pair], pair[1], links.get(pair)))]
        rows = [{"zone": zone.name, "vnet": str(peer), "name": link.name} for (zone, peer), link in names.items()]

    halves = _peerings(run, azure, guest, peers, checks)

    def apply() -> Json:
        run.waiter().finish({"DNS links": carry_out(run, jobs), "peering": carry_out(run, halves)})
        return {"links": rows}

    result: Json = {"links": rows}
    if guest.planned:
        result["claims"] = list(_claims(run, azure, guest, peers))
    return Plan(checks, changes_of(jobs + halves), result, apply)


def _peerings(run: Run, azure: Resources, guest: _Guest, peers: list[ResourceId], checks: list[Check]) -> list[Job]:
    """It adds to `checks`. The peers take turns, since each writes to the cluster's VNet."""
    options = run.options(PrivateLinkPeerOptions)
    jobs: list[Job] = []
    if not options["create_peering"] or any(check.id == PEER_RANGE.id and check.status == "fail" for check in checks):
        return jobs
    for peer in peers:
        if options["state"] == "absent":
            own, findings = peering.disconnect(azure, guest.vnet, peer, both=True)
            checks += findings
        else:
            own, finding = peering.connect(azure, guest.vnet, peer)
            checks.append(finding)
        for job in own:
            job.after = list(jobs)
            jobs.append(job)
    return jobs


def _claims(run: Run, azure: Resources, guest: _Guest, peers: list[ResourceId]) -> Iterator[Json]:
    space = _space(run, guest, azure.get(guest.vnet))
    for peer in peers:
        yield from (claim(guest.owner, f"the DNS zone {zone.name} in VNet {peer.short}") for zone in guest.zones)
        # Two clusters in one VNet share its peering.
        yield from (claim(str(guest.vnet), f"addresses that VNet {peer.short} can peer with", block) for block in space)


def _space(run: Run, guest: _Guest, live: Json | None) -> list[IPv4Network]:
    planned = [each for each in run.planned(Kind.VNET, "create") if each["name"] == guest.vnet.short]
    return ranges.space_of(live) if live else ranges.ipv4(each["after"]["address_space"] for each in planned)


def _guest(run: Run, hosted: Hosted) -> _Guest:
    for change in run.planned(Kind.HOSTED_CLUSTER, "create"):
        if change["name"] == str(hosted):
            after = change["after"]
            group = ResourceId.of(after["resource_group"])
            zones = [group.child(ids.PRIVATE_ZONE, name) for name in after["dns_zones"]]
            return _Guest(owner_of(hosted.name, after["infra_id"]), ResourceId.of(after["vnet"]), zones, planned=True)
    cluster = AzureCluster.of(hosted.read())
    return _Guest(owner_of(cluster.name, cluster.infra_id), cluster.vnet, cluster.zones)


def _link_id(zone: ResourceId, peer: ResourceId) -> ResourceId:
    """VNets in different resource groups may share a name."""
    return zone.child(
        ids.ZONE_LINK, f"{peer.name.lower()}-{hashlib.sha256(str(peer).lower().encode()).hexdigest()[:6]}"
    )


def _link(azure: Resources, guest: _Guest, target: ResourceId, peer: ResourceId, live: Json | None) -> Job | None:
    if live is None:
        change = Change("create", KIND, target.short, None, {"vnet": peer.short})
        return Job(change, partial(azure.put, target, link_body(peer, tags_for(guest.owner))))
    if state_of(live) == "Failed":
        change = Change("retry", KIND, target.short, {"state": "Failed"}, {"state": "Succeeded"})
        return Job(change, partial(azure.put, target, live))
    return (
        None
        if state_of(live) == "Succeeded"
        else Job(None, partial(azure.settling, target), title=f"{KIND} {target.short}")
    )


def _zones_exist(guest: _Guest, missing: list[str]) -> Check:
    if not missing:
        return ZONES_EXIST.passed(f"The cluster has the zones {listing(zone.name for zone in guest.zones)}.")
    if guest.planned:
        return ZONES_EXIST.deferred(f"The zones {listing(missing)} come with the cluster.")
    return ZONES_EXIST.failed(
        f"Zone {listing(missing)} does not exist yet.", "private_link_info says what it waits for."
    )


def _peer_checks(run: Run, azure: Resources, guest: _Guest, peers: list[ResourceId]) -> Iterator[Check]:
    own, *others = in_parallel(azure.get, [guest.vnet, *peers])
    space = _space(run, guest, own)
    for peer, vnet in zip(peers, others, strict=True):
        yield (check := _apart(peer, vnet, guest.vnet, space, ranges.peered_ranges(own, peer) if own else {}))
        if (
            vnet
            and check.status == "pass"
            and not (guest.planned or run.options(PrivateLinkPeerOptions)["create_peering"])
        ):
            yield peering.peered_check(guest.vnet, peer, vnet)


def _apart(
    peer: ResourceId, vnet: Json | None, own: ResourceId, space: list[IPv4Network], own_peers: dict[IPv4Network, str]
) -> Check:
    if not vnet:
        return PEER_RANGE.failed(
            f"There is no VNet {peer.short} in subscription {peer.subscription}.", "Correct vnets."
        )
    theirs, their_peers = ranges.space_of(vnet), ranges.peered_ranges(vnet, own)
    free = ranges.range_to_add(theirs, their_peers, space)
    remedy = f"Before the cluster is made, give its VNet another range with vnet_cidr. {free} is free."
    if shared := [str(block) for block in theirs if any(map(block.overlaps, space))]:
        return PEER_RANGE.failed(
            f"VNet {peer.short} ({listing(shared)}) overlaps the cluster's VNet ({listing(map(str, space))}), "
            "so Azure cannot peer them.",
            remedy,
        )
    if rivals := _overlapping(their_peers, space):
        return PEER_RANGE.failed(
            f"VNet {peer.short} has the peering {rivals}, which overlaps the cluster's VNet "
            f"({listing(map(str, space))}), so Azure cannot peer it with that too.",
            remedy,
        )
    if rivals := _overlapping(own_peers, theirs):
        return PEER_RANGE.failed(
            f"The cluster's VNet has the peering {rivals}, which overlaps VNet {peer.short}, "
            "so Azure cannot peer it with that too.",
            "Leave that VNet out of vnets, or remove that peering.",
        )
    return PEER_RANGE.passed(f"VNet {peer.name} does not overlap the cluster's VNet.")


def _overlapping(peered: dict[IPv4Network, str], space: list[IPv4Network]) -> str:
    return ", ".join(f"{name} ({block})" for block, name in peered.items() if any(map(block.overlaps, space)))


def _unrivalled(azure: Resources, guest: _Guest, peers: list[ResourceId]) -> Check:
    if rivals := rules.rival_zones(azure, guest.zones, peers):
        return PEER_ZONES.failed(
            "; ".join(f"VNet {vnet.short} already links the zone {zone.short}" for vnet, zone in rivals)
            + ". Azure allows only one of a name.",
            "Give each cluster an external DNS domain of its own, or remove that link.",
        )
    return PEER_ZONES.passed("No peer links another zone of the same name.")


def _owned(links: list[Json], own: str) -> Check:
    if foreign := [id_of(link).short for link in links if owner(link) != own]:
        return LINK_OWNED.failed(
            f"Someone else made the link {listing(foreign)}.",
            "To delete it all the same, put link_owned in skip_checks.",
        )
    return LINK_OWNED.passed("Each link to delete is one of ours.")
