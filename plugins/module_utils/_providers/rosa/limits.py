# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What OCM would refuse, found without asking it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from ..._core.checks import Check, Rule
from ..._core.dicts import present
from ..._core.text import listing
from ..._core.versions import Version
from ..model import OWNER_TAG, Cluster, Pool, PoolAction
from ..rules import POOL_NAME, limits_check, surge_faults
from ..settings import Settings, bounds
from .wire import HCP, SYSTEM_TAGS, kind_of

UNTAINTED_POOL = Rule("untainted_pool", "ROSA keeps two untainted nodes (three on multi-AZ Classic) at every step.")

MAX_SECURITY_GROUPS = 10
MAX_DISK_GIB = 16384
MAX_TAGS = 25
MAX_TAG_KEY, MAX_TAG_VALUE = 128, 256
_TAG_SIGNS = "_.:/=+-@"
_NAME = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?")
_INSTANCE_TYPE = re.compile(r"[a-z][a-z0-9-]*\.[a-z0-9-]+")


def checks(steps: list[PoolAction], pools: list[Pool], cluster: Cluster) -> Iterator[Check]:
    for step in steps:
        if step.action == "create":
            yield _name(step.name, cluster)
        if step.action != "delete":
            faults = [*_faults(step, cluster), *_tag_faults(step), *_place_faults(step, pools, cluster)]
            yield limits_check(step.name, kind_of(cluster).title, faults)
    yield _untainted(steps, pools, cluster)


def subnet_in(zone: str, pools: list[Pool]) -> str | None:
    """OCM places an HCP pool by its subnet, and only the other pools show which subnet a zone has."""
    return next((pool.settings["subnet"] for pool in pools if pool.settings["zone"] == zone), None)


def zones_of(settings: Settings, pools: list[Pool], cluster: Cluster) -> list[str]:
    """Where a new pool's nodes will be. Empty for a subnet that no pool shows the zone of."""
    if subnet := settings.get("subnet"):
        return _zones([pool for pool in pools if pool.settings["subnet"] == subnet])
    if zone := settings.get("zone"):
        return [zone]
    return list(cluster.details["zones"])


def _zones(pools: list[Pool]) -> list[str]:
    zones = {pool.settings["zone"] for pool in pools}
    return sorted(zone for zone in zones if zone is not None)


def _name(name: str, cluster: Cluster) -> Check:
    hosted = kind_of(cluster) is HCP
    if _NAME.fullmatch(name) and not (hosted and len(name) > 15):
        return POOL_NAME.passed(f"{name} is a valid pool name.")
    return POOL_NAME.failed(
        f"'{name}' ({len(name)} characters) is not a valid pool name.",
        f"Use {'at most 15 ' if hosted else ''}lower-case letters, digits and hyphens, beginning with a letter "
        "and not ending with a hyphen.",
    )


def _faults(step: PoolAction, cluster: Cluster) -> Iterator[str]:
    fields, after = step.fields, step.after
    smallest_disk = 75 if kind_of(cluster) is HCP else 128
    instance_type, disk, price = fields.get("instance_type"), fields.get("disk_size_gib"), fields.get("spot_max_price")
    if instance_type is not None and not _INSTANCE_TYPE.fullmatch(instance_type):
        yield f"{instance_type} is not an EC2 instance type such as m5.xlarge"
    if disk is not None and not smallest_disk <= disk <= MAX_DISK_GIB:
        yield f"disk_size_gib must be from {smallest_disk} to {MAX_DISK_GIB}"
    if len(fields.get("security_groups", [])) > MAX_SECURITY_GROUPS:
        yield f"a pool has at most {MAX_SECURITY_GROUPS} security groups"
    if price is not None and not after.get("spot"):
        yield "spot_max_price needs spot"
    if price is not None and price <= 0:
        yield "spot_max_price must be more than 0"
    if fields.keys() & {"replicas", "autoscaling"} and bounds(after)[1] > _most_nodes(cluster):
        yield f"a pool of this cluster has at most {_most_nodes(cluster)} nodes"
    yield from surge_faults(after)


def _most_nodes(cluster: Cluster) -> int:
    if kind_of(cluster) is HCP:
        return 500
    return 249 if Version.of(cluster.version) >= Version(4, 14, 14) else 180


def _tag_faults(step: PoolAction) -> Iterator[str]:
    tags = present(step.fields.get("tags", {}))
    if step.owner:
        tags[OWNER_TAG] = step.owner
    if len(tags) > MAX_TAGS:
        yield f"a pool has at most {MAX_TAGS} tags, one of which names its owner"
    for key, value in tags.items():
        if key.lower().startswith(("aws:", *SYSTEM_TAGS)):
            yield f"tag {key} has a reserved prefix"
        elif not 0 < len(key) <= MAX_TAG_KEY or len(value) > MAX_TAG_VALUE:
            yield f"tag '{key}' needs a key of 1 to {MAX_TAG_KEY} characters, and a value of at most {MAX_TAG_VALUE}"
        elif not all(each in _TAG_SIGNS or unicodedata.category(each)[0] in "LNZ" for each in key + value):
            yield f"tag {key} and its value may have only letters, digits, spaces and {' '.join(_TAG_SIGNS)}"


def _place_faults(step: PoolAction, pools: list[Pool], cluster: Cluster) -> Iterator[str]:
    after, zones, multi_az = step.after, cluster.details["zones"], cluster.details["multi_az"]
    zone, placed = after.get("zone"), after.get("zone") or after.get("subnet")
    if kind_of(cluster) is not HCP:
        if multi_az and not placed and any(number % 3 for number in bounds(after)):
            yield "a pool across three zones needs node counts that are multiples of 3, or else a zone"
        if step.action == "create" and zone and not after.get("subnet") and zone not in zones:
            yield f"the cluster's zones are {listing(zones)}"
    elif step.action == "create" and not after.get("subnet"):
        known = _zones(pools)
        if zone and not subnet_in(zone, pools):
            yield f"no pool is in {zone} yet, so its subnet must be given (the pools are in {listing(known)})"
        elif not zone and len(known) > 1:
            yield f"a pool is in one zone, so zone or subnet must be given (the pools are in {listing(known)})"


def _untainted(steps: list[PoolAction], pools: list[Pool], cluster: Cluster) -> Check:
    """OCM judges each request by itself. They are sent in the list's order, deletions last."""
    hosted = kind_of(cluster) is HCP
    needed = 3 if cluster.details["multi_az"] and not hosted else 2

    def room(state: dict[str, Settings]) -> int:
        counts = [bounds(settings)[0] for settings in state.values() if settings and not settings.get("taints")]
        # A multi-AZ HCP cluster begins with one node in each of three pools, so there the pools count together.
        return sum(counts) if hosted else max(counts, default=0)

    state = {pool.name: pool.settings for pool in pools}
    for step in sorted(steps, key=lambda step: step.action == "delete"):
        before = room(state)
        state[step.name] = step.after
        if room(state) < min(needed, before):
            return UNTAINTED_POOL.failed(
                f"{step.name}: this would leave fewer than {needed} untainted nodes for OpenShift's own workloads.",
                "Add or grow an untainted pool first. In a list of pools, put it before this one.",
            )
    return UNTAINTED_POOL.passed("The untainted nodes that ROSA needs remain.")
