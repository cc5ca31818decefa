# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the service would refuse or never finish, found without asking it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches

from ..._core.checks import Check, Rule
from ..._core.text import listing
from ..._core.versions import Version
from ..model import Cluster, PoolAction
from ..rules import INSTANCE_TYPE, POOL_NAME, limits_check
from ..settings import bounds
from .sizes import SIZES

SCALE_FROM_ZERO = Rule(
    "scale_from_zero", "An ARO HCP pool that may autoscale to 0 is not updated without a node: that would never end."
)

OLDEST_VERSION = "4.20.8"
_NAME = re.compile(r"[a-zA-Z]([-a-zA-Z0-9]{0,13}[a-zA-Z0-9])?")
_SUBNET = re.compile(r"(/subscriptions/[^/]+/resourcegroups/[^/]+/providers/[^/]+/virtualnetworks/[^/]+)/subnets/[^/]+")
_RESERVED_KEYS = ("node-role.kubernetes.io/master", "node-role.kubernetes.io/worker")
_MACHINE_ROLE_KEYS = ("machine.openshift.io/cluster-api-machine-role", "machine.openshift.io/cluster-api-machine-type")


def checks(step: PoolAction, cluster: Cluster) -> Iterator[Check]:
    if step.action == "create":
        yield _name(step.name)
        if size := step.fields.get("instance_type"):
            yield _size(step.name, size)
    yield limits_check(step.name, "ARO HCP", list(_faults(step, cluster)))


def zero_checks(step: PoolAction, count_nodes: Callable[[], int]) -> Iterator[Check]:
    if not step.after.get("autoscaling") or bounds(step.after)[0]:
        return
    if step.action != "create":
        yield SCALE_FROM_ZERO.read(lambda: _has_node(step.name, count_nodes()))
    if step.fields.get("autoscaling"):
        yield SCALE_FROM_ZERO.warned(
            f"{step.name}: with a min of 0, ARO HCP either keeps one node all the same, or cannot update the pool "
            "while it has none.",
            "Give autoscaling a min of 1. To run no node, give replicas: 0.",
        )


def _has_node(name: str, nodes: int) -> Check:
    if nodes:
        return SCALE_FROM_ZERO.passed(f"{name} has a node, so its update can end.")
    return SCALE_FROM_ZERO.failed(
        f"{name} has no node and a min of 0. ARO HCP would not end this update, nor take another, until a node comes.",
        "In the same change, give autoscaling a min of 1, or give replicas.",
    )


def _name(name: str) -> Check:
    if _NAME.fullmatch(name):
        return POOL_NAME.passed(f"{name} is a valid pool name.")
    return POOL_NAME.failed(
        f"'{name}' ({len(name)} characters) is not a valid pool name.",
        "Use at most 15 letters, digits and hyphens, beginning with a letter and not ending with a hyphen.",
    )


def _size(name: str, size: str) -> Check:
    if size in SIZES:
        return INSTANCE_TYPE.passed(f"{name}: ARO HCP supports {size}.")
    similar = get_close_matches(size, SIZES, 4) or ["Standard_D4s_v5", "Standard_D8s_v5"]
    return INSTANCE_TYPE.failed(
        f"{name}: ARO HCP does not support the VM size {size}.",
        f"Choose one such as {listing(similar)}. If the service has added it since, put instance_type in skip_checks.",
        similar=similar,
    )


def _faults(step: PoolAction, cluster: Cluster) -> Iterator[str]:
    fields, after = step.fields, step.after
    ephemeral = after.get("disk_type") == "Ephemeral"
    largest_disk = 2040 if ephemeral else 4095
    if bounds(after)[1] > 200 and not after.get("zone"):
        yield "a pool without a zone has at most 200 nodes"
    disk, subnet = fields.get("disk_size_gib"), fields.get("subnet")
    if disk is not None and not 64 <= disk <= largest_disk:
        yield f"disk_size_gib must be from 64 to {largest_disk}"
    if ephemeral and after.get("auto_repair") is False:
        yield "an ephemeral disk needs auto_repair"
    if Version.of(fields.get("version", OLDEST_VERSION)) < Version.of(OLDEST_VERSION):
        yield f"the oldest version for a pool is {OLDEST_VERSION}"
    if subnet is not None and _network(subnet) != _network(cluster.details["subnet"]):
        yield f"the subnet must be in the cluster's virtual network, as {cluster.details['subnet']} is"
    # The API accepts these two. They are refused behind it, and the operation then never ends.
    if subnet is not None and subnet.lower() == (cluster.details["integration_subnet"] or "").lower():
        yield "the cluster's integration subnet cannot hold nodes"
    if (total := cluster.details["max_nodes_total"]) and fields.get("autoscaling") and bounds(after)[0] > total:
        yield f"autoscaling's min is above the cluster's maxNodesTotal, which is {total}"
    for key, value in fields.get("labels", {}).items():
        if key in _RESERVED_KEYS or (key in _MACHINE_ROLE_KEYS and value in ("master", "infra")):
            yield f"the label {key}={value} is reserved"


def _network(subnet: str) -> str | None:
    match = _SUBNET.fullmatch(subnet.lower())
    return match[1] if match else None
