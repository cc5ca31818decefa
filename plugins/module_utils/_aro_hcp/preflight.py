# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What must hold before an ARO HCP cluster is created. Where the service itself objects, it often says nothing."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import IPv4Network
from itertools import combinations

from .._azure import ranges, resource_providers
from .._azure.builder import Builder
from .._azure.grants import KIND as ASSIGNMENT
from .._azure.grants import Grants
from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import noun
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.plan import Kind
from .._core.run import Run
from .._core.text import count, listing
from .._core.versions import Version
from .layout import Layout
from .network_rules import UNSHARED, network_check, unshared_check
from .place import NAMESPACE, Place

VERSION = Rule("aro_version", "ARO HCP offers the version in the region, and that version has what the task asks for.")
RANGES = Rule("aro_ranges", "The ranges of pods, services and machines do not overlap, and the last holds the subnets.")
INFRA_READY = Rule("aro_infra", "The cluster's network, key and identities exist, and the identities have their roles.")
FIRST_PRIVATE = Version.of("4.22")


def service_is_registered(run: Run) -> bool:
    return NAMESPACE not in (each["name"] for each in run.planned(resource_providers.KIND, "register"))


def creation_checks(run: Run, place: Place, layout: Layout, settings: Json) -> Iterator[Check]:
    builder = Builder(run, place.azure, place.owner, settings["location"])
    key = layout.vault.child(ids.VAULT_KEY, settings["key_name"])
    managed = ResourceId(place.azure.subscription, settings["managed_resource_group"])
    needed = [place.group, *layout.resources, key]
    builder.read([*needed, *layout.groups, managed])
    yield VERSION.read(_version, run, place, settings)
    yield network_check(place, layout, settings["location"], builder.live)
    yield _ranges(run, layout, settings, builder)
    yield INFRA_READY.read(_infra, run, place, layout, builder, needed)
    if builder.live[managed] or managed in (place.group, *layout.groups):
        remedy = "Give another managed_resource_group. If a deleted cluster has left it, wait until it has gone."
        yield UNSHARED.failed(
            f"ARO HCP has to create resource group {managed.group} itself, but that is taken.", remedy
        )
    else:
        yield unshared_check(place, layout, managed.group)


def _version(run: Run, place: Place, settings: Json) -> Check:
    version, channel = settings["version"], settings["channel_group"]
    if settings["api_visibility"] == "Private" and Version.of(version) < FIRST_PRIVATE:
        return VERSION.failed(
            f"A private API needs {FIRST_PRIVATE.series} or later. ARO HCP would accept {version}, and never begin.",
            f"Give version {FIRST_PRIVATE.series} or later, or api_visibility Public.",
        )
    if not service_is_registered(run):
        return VERSION.deferred(f"ARO HCP lists its versions once an earlier step has registered {NAMESPACE}.")
    releases = [each for each in place.api.versions(settings["location"]) if each["properties"]["enabled"]]
    offered = {Version.of(each["name"]) for each in releases if each["properties"]["channelGroup"] == channel}
    series = list(dict.fromkeys(each.series for each in sorted(offered) if each >= Version.of("4.20")))
    if version not in series:
        summary = f"ARO HCP has no release of {version} in the {channel} channel group in {settings['location']}."
        return VERSION.failed(summary, f"Give one of {listing(series, 10)}.")
    return VERSION.passed(f"ARO HCP offers {version} in {settings['location']}.")


def _ranges(run: Run, layout: Layout, settings: Json, builder: Builder) -> Check:
    own = {name: IPv4Network(settings[name]) for name in ("machine_cidr", "pod_cidr", "service_cidr")}
    faults = [
        f"{name} {block} overlaps {other_name} {other}"
        for (name, block), (other_name, other) in combinations(own.items(), 2)
        if block.overlaps(other)
    ]
    planned = {each["name"]: dig(each, "after", "address_prefix") for each in run.planned(Kind.SUBNET, "create")}
    live = builder.live[layout.subnet]
    prefixes = ranges.prefixes_of(live) if live else ranges.ipv4([planned.get(layout.subnet.short)])
    if outside := [str(prefix) for prefix in prefixes if not prefix.subnet_of(own["machine_cidr"])]:
        faults.append(f"the nodes' subnet {listing(outside)} is not within machine_cidr {own['machine_cidr']}")
    if faults:
        summary = f"The cluster's network would not work: {'; '.join(faults)}."
        return RANGES.failed(summary, "Give other ranges. They cannot be changed later.")
    return RANGES.passed("The ranges of pods, services and machines do not overlap.")


def _infra(run: Run, place: Place, layout: Layout, builder: Builder, needed: list[ResourceId]) -> Check:
    """With a role missing, the service neither fails nor finishes."""
    remedy = "Run aro_hcp_infra first, and give what it returns as infra."
    if missing := [f"{noun(each.kind)} {each.short}" for each in needed if not builder.coming(each)]:
        return INFRA_READY.failed(f"Azure has no {listing(missing)}.", remedy)
    wanted = layout.grants(place.azure, builder.live[layout.subnet])
    grants = Grants(place.azure, (grant.scope.scope for _, grant in wanted))
    coming = {each["name"] for each in run.planned(ASSIGNMENT, "create")}
    lacking = [
        f"{identity.name} on {noun(grant.scope.kind)} {grant.scope.name}"
        for identity, grant in wanted
        if grant.title not in coming
        and not grants.has(builder.principal(identity).known, grant.role, grant.scope, or_inherits=True)
    ]
    if lacking:
        summary = f"The identities lack {count(len(lacking), 'role assignment')}: {listing(lacking, 3)}."
        return INFRA_READY.failed(summary, remedy, roles=lacking)
    if coming:
        return INFRA_READY.deferred("An earlier step makes the cluster's infrastructure.")
    return INFRA_READY.passed("The network, the key and the identities with their roles are there.")
