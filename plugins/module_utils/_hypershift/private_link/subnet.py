# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `private_link`: the NAT subnet in the management cluster's VNet."""

from __future__ import annotations

import re
from copy import deepcopy
from dataclasses import dataclass, field
from ipaddress import IPv4Network
from typing import Literal, TypedDict

from ..._azure import ranges
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of, state_of
from ..._clients.kube import Kube
from ..._clients.kube_lease import exclusively, lease_check
from ..._clients.kube_record import Record
from ..._clients.management import all_hosted_clusters, open_management
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError, InputError, RunbookError
from ..._core.input_values import network
from ..._core.jobs import Job, carry_out, changes_of
from ..._core.plan import Change, Kind, Plan
from ..._core.run import Run
from ..._core.shapes import Maybe
from ..._core.text import listing
from ..._core.wait import Waiter
from ..azure.management_network import find_management_network

MANAGEMENT_VNET = Rule("management_vnet", "Exactly one VNet is the management cluster's.")
NAT_RANGE = Rule("nat_range", "The NAT subnet's range lies in the VNet's address space, and overlaps no other subnet.")
SUBNET_OWNED = Rule("subnet_owned", "A NAT subnet that is to be deleted was made by this module.")
SUBNET_UNUSED = Rule("subnet_unused", "No hosted cluster or Azure resource uses a NAT subnet that is to be deleted.")

KIND = Kind.SUBNET
POLICIES = "privateLinkServiceNetworkPolicies"
# A subnet cannot be tagged, so those that we made are listed here.
_RECORD, _SHAPE = "nat-subnets", {"subnets": Maybe([str])}
_TRIES = 5


class PrivateLinkOptions(TypedDict):
    name: str
    address_prefix: str | None
    grow_address_space: bool
    vnet_name: str | None
    keep_if_used: bool
    state: Literal["present", "absent"]


@dataclass
class _Decision:
    checks: list[Check]
    result: Json = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)


def plan_subnet(run: Run) -> Plan:
    subnet = _NatSubnet(run, open_management(run))
    first = subnet.decide()

    def apply() -> Json:
        if not first.jobs:
            return first.result
        waiter = run.waiter()
        with exclusively(subnet.kube, "nat-subnet", waiter):
            return subnet.converge(waiter)

    checks = first.checks + ([lease_check(subnet.kube)] if first.jobs else [])
    return Plan(checks, changes_of(first.jobs), first.result, apply)


class _NatSubnet:
    def __init__(self, run: Run, kube: Kube) -> None:
        self._run, self.kube, self._azure = run, kube, Resources(run)
        self._options = run.options(PrivateLinkOptions)
        self._name = self._options["name"].strip()
        if not re.fullmatch(r"[A-Za-z0-9]([-\w.]{0,78}\w)?", self._name):
            raise InputError(f"A subnet cannot be named '{self._name}'", "Use up to 80 letters, digits and hyphens.")
        given = (self._options["address_prefix"] or "").strip()
        prefix = network(given, "address_prefix") if given else None
        if prefix and not (isinstance(prefix, IPv4Network) and prefix.prefixlen <= 29):
            raise InputError(f"address_prefix cannot be {prefix}", "Give an IPv4 range of /29 or larger.")
        self._prefix: IPv4Network | None = prefix  # type: ignore[assignment]
        self._management_network, self._platform = find_management_network(kube)

    def converge(self, waiter: Waiter) -> Json:
        """Decide again: another run may have done the work, or someone may have changed the VNet."""
        for _ in range(_TRIES):
            decision = self.decide()
            if bad := [each for each in decision.checks if each.status == "fail" and not self._run.overrides(each.id)]:
                raise RunbookError(f"The VNet has changed meanwhile. {bad[0].summary}", bad[0].remedy, code="conflict")
            try:
                waiter.finish({"NAT subnet": carry_out(self._run, decision.jobs)})
            except ApiError as error:
                if error.status != 412:
                    raise
            else:
                return decision.result
        raise RunbookError("Something else keeps changing the management cluster's VNet", "Run again.", code="conflict")

    def decide(self) -> _Decision:
        if not self._management_network:
            return _Decision([self._platform])
        vnet, check = self._vnet(
            self._management_network.vnets(self._azure), self._management_network.network_group_name
        )
        if not vnet:
            return _Decision([self._platform, check])
        subnets = vnet["properties"].get("subnets") or []
        live = next((each for each in subnets if each["name"].lower() == self._name.lower()), None)
        target = id_of(vnet).child(ids.SUBNET, live["name"] if live else self._name)
        if self._options["state"] == "absent":
            decision = self._remove(target, live) if live else self._forget(target)
        else:
            decision = self._adjust(target, live) if live else self._add(target, vnet)
        decision.checks[:0] = [self._platform, check]
        decision.result |= {
            "nat_subnet_id": str(target),
            "vnet_id": str(target.parent),
            "location": vnet["location"],
            "management_resource_group": self._management_network.group_name,
        }
        return decision

    def _vnet(self, vnets: list[Json], group: str) -> tuple[Json | None, Check]:
        wanted = (self._options["vnet_name"] or "").strip()
        found = [each for each in vnets if wanted.lower() in ("", each["name"].lower())]
        if len(found) == 1:
            summary = f"The management cluster's VNet is {found[0]['name']}, in {found[0]['location']}."
            return found[0], MANAGEMENT_VNET.passed(summary)
        problem = "has several VNets" if found else f"has no VNet {wanted}".strip()
        return None, MANAGEMENT_VNET.failed(
            f"The management cluster's resource group {group} {problem}.",
            f"Give vnet_name. Those that we can read there are: {listing((each['name'] for each in vnets), 20)}.",
        )

    def _add(self, target: ResourceId, vnet: Json) -> _Decision:
        chosen = self._run.approved_value(KIND, target.short, "address_prefix")
        wanted = self._prefix or (IPv4Network(chosen) if chosen else None)
        prefix, check = _choose(vnet, wanted, grow=self._options["grow_address_space"])
        if not prefix:
            return _Decision([check])
        jobs = []
        if not any(prefix.subnet_of(block) for block in ranges.space_of(vnet)):
            grown = deepcopy(vnet)
            space = grown["properties"]["addressSpace"]["addressPrefixes"]
            before, after = {"address_space": list(space)}, {"address_space": [*space, str(prefix)]}
            space.append(str(prefix))
            change = Change("update", Kind.VNET, target.parent.short, before, after)
            jobs.append(Job(change, lambda: self._azure.put(target.parent, grown)))
        body = {"properties": {"addressPrefix": str(prefix), POLICIES: "Disabled"}}
        noted = Job(None, lambda: self._note(target, ours=True), list(jobs), "the record")
        change = Change(
            "create", KIND, target.short, None, {"address_prefix": str(prefix), "network_policies": "Disabled"}
        )
        jobs += [noted, Job(change, lambda: self._azure.put(target, body), [noted])]
        return _Decision([check], {"address_prefix": str(prefix)}, jobs)

    def _adjust(self, target: ResourceId, live: Json) -> _Decision:
        prefixes, policies = ranges.prefixes_of(live), live["properties"].get(POLICIES, "Enabled")
        check = NAT_RANGE.passed(f"Subnet {target.name} has the range {listing(map(str, prefixes))}.")
        if self._prefix and self._prefix not in prefixes:
            check = NAT_RANGE.failed(
                f"Subnet {target.name} exists with the range {listing(map(str, prefixes))}, not {self._prefix}.",
                "Leave address_prefix out to use it as it is, or give another name.",
            )
        jobs = []
        if state_of(live) == "Updating":
            jobs.append(Job(None, lambda: self._azure.settling(target), title=f"subnet {target.short}"))
        if policies != "Disabled" or state_of(live) == "Failed":

            def disable() -> Json:
                # A PUT replaces the subnet: its security group, route table and the rest must be sent again.
                now = self._azure.get(target) or live
                return now | {"properties": now["properties"] | {POLICIES: "Disabled"}}

            change = Change(
                "update", KIND, target.short, {"network_policies": policies}, {"network_policies": "Disabled"}
            )
            jobs.append(Job(change, lambda: self._azure.put(target, disable()), list(jobs)))
        return _Decision([check], {"address_prefix": str(prefixes[0]) if prefixes else None}, jobs)

    def _remove(self, target: ResourceId, live: Json) -> _Decision:
        owned = SUBNET_OWNED.passed(f"This module made subnet {target.name}.")
        if not self._is_ours(target):
            owned = SUBNET_OWNED.failed(
                f"Nothing shows that this module made subnet {target.name}.",
                "To delete it all the same, put subnet_owned in skip_checks.",
            )
        path = ("spec", "platform", "azure", "private", "privateLink", "natSubnetID")
        going = self._run.planned(Kind.HOSTED_CLUSTER, "delete")
        clusters = [
            "{namespace}/{name}".format(**each["metadata"])
            for each in all_hosted_clusters(self.kube)
            if target == dig(each, *path)
        ]
        users = [name.partition("/")[2] for name in clusters if name not in (each["name"] for each in going)]
        services = [each["id"].split("/")[8] for each in live["properties"].get("ipConfigurations") or []]
        held = [item for each in going for item in each["before"].get("holds", [])]
        users += [name for name in services if f"Private Link service {name}" not in held]
        if self._options["keep_if_used"] and (users or owned.status == "fail"):
            reason = f"{listing(users)} still uses it" if users else "this module did not make it"
            return _Decision([SUBNET_UNUSED.passed(f"Subnet {target.name} stays, since {reason}.")])
        unused = SUBNET_UNUSED.passed(f"Nothing uses subnet {target.name}.")
        if users:
            unused = SUBNET_UNUSED.failed(f"Subnet {target.name} is used by {listing(users)}.", "Destroy those first.")
        change = Change(
            "delete", KIND, target.short, {"address_prefix": listing(map(str, ranges.prefixes_of(live)))}, None
        )
        gone = Job(change, lambda: self._azure.delete(target))
        return _Decision(
            [owned, unused], {}, [gone, Job(None, lambda: self._note(target, ours=False), [gone], "the record")]
        )

    def _forget(self, target: ResourceId) -> _Decision:
        """Left in the record, its name would make the next subnet of that name ours."""
        if not self._is_ours(target):
            return _Decision([])
        change = Change("delete", "subnet record", target.short, {}, None)
        return _Decision([], {}, [Job(change, lambda: self._note(target, ours=False))])

    def _note(self, target: ResourceId, *, ours: bool) -> None:
        def noted(content: Json) -> Json:
            subnets, entry = set(content.get("subnets", [])), {str(target).lower()}
            return {"subnets": sorted(subnets | entry if ours else subnets - entry)}

        Record(self.kube, _RECORD, _SHAPE).edit(noted)

    def _is_ours(self, target: ResourceId) -> bool:
        record = Record(self.kube, _RECORD, _SHAPE)
        subnets = record.content.get("subnets", [])
        if record.error:
            raise record.error
        return str(target).lower() in subnets


def _choose(vnet: Json, wanted: IPv4Network | None, *, grow: bool) -> tuple[IPv4Network | None, Check]:
    name, space, taken, peered = (
        vnet["name"],
        ranges.space_of(vnet),
        ranges.subnets_of(vnet),
        ranges.peered_ranges(vnet),
    )
    free, extra = ranges.free_range(space, taken), ranges.range_to_add(space, peered)
    offer = f"{free} is free." if free else f"Nothing is free: set grow_address_space, which would add {extra}."
    prefix = wanted or free or (extra if grow else None)
    whole = f"VNet {name} ({listing(map(str, space))})"
    if not prefix:
        return None, NAT_RANGE.failed(f"The subnets of {whole} leave no room for a NAT subnet.", offer)
    if clashes := [f"{subnet} ({used})" for used, subnet in taken.items() if used.overlaps(prefix)]:
        return None, NAT_RANGE.failed(f"{prefix} overlaps subnet {listing(clashes)} of VNet {name}.", offer)
    if any(prefix.subnet_of(block) for block in space):
        return prefix, NAT_RANGE.passed(f"{prefix} is free in {whole}.")
    if not grow or any(prefix.overlaps(block) for block in space):
        growing = "" if grow or not free else " Or set grow_address_space."
        return None, NAT_RANGE.failed(f"{prefix} is not within the address space of {whole}.", offer + growing)
    if clashes := [f"{peer} ({used})" for used, peer in peered.items() if used.overlaps(prefix)]:
        return None, NAT_RANGE.failed(f"{prefix} overlaps peering {listing(clashes)}.", f"{extra} could be added.")
    if peered:
        summary = f"{prefix} is added to {whole}, which its peers do not learn by themselves."
        return prefix, NAT_RANGE.warned(summary, "Afterwards run 'az network vnet peering sync' on each peer.")
    return prefix, NAT_RANGE.passed(f"{prefix} can be added to {whole}.")
