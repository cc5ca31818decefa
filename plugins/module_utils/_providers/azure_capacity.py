# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether Azure will supply the VMs. A pool is accepted regardless, and fails up to an hour later."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from .._clients.azure_compute import ComputeApi
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.text import listing
from .model import PoolAction
from .rules import QUOTA
from .settings import bounds

SIZE_AVAILABLE = Rule("size_available", "Azure offers the VM size to the subscription in the region and the zone.")


def added_nodes(step: PoolAction, running: Mapping[str, int]) -> int:
    """The most VMs that a step can add. Those that already run are in Azure's usage figure."""
    before, after = bounds(step.before), bounds(step.after)
    grows = after[0] > before[0] or after[1] > before[1]
    present = 0 if step.action == "create" else running.get(step.name, before[0])
    return max(after[1] - present, 0) if grows else 0


def spare_nodes(step: PoolAction) -> int:
    """The VMs that run beside the others during an upgrade."""
    most, surge = bounds(step.after)[1], step.after.get("max_surge") or "1"
    if not step.upgrades or (step.pool and step.pool.in_place):
        return 0
    return min(most, math.ceil(most * int(surge[:-1]) / 100) if "%" in surge else int(surge))


def adds(step: PoolAction, running: Mapping[str, int]) -> bool:
    return bool(added_nodes(step, running) or spare_nodes(step))


def checks(compute: ComputeApi, region: str, steps: list[PoolAction], running: Mapping[str, int]) -> Iterator[Check]:
    try:
        skus = {sku["name"].lower(): sku for sku in compute.sizes(region)}
    except ApiError as error:
        yield from (SIZE_AVAILABLE.unreadable(error), QUOTA.unreadable(error))
        return
    needed, spare = Counter[str](), Counter[str]()
    for step in steps:
        sku = skus.get((step.after["instance_type"] or "").lower())
        yield _availability(step, sku, region)
        if sku:
            vcpus, quotas = int(_capability(sku, "vCPUs") or 0), (sku["family"], "cores")
            needed += Counter(dict.fromkeys(quotas, vcpus * added_nodes(step, running)))
            # Pools are upgraded one after another.
            spare |= Counter(dict.fromkeys(quotas, vcpus * spare_nodes(step)))
    if needed + spare:
        yield QUOTA.read(lambda: _quota(needed + spare, compute.usages(region), region))


def _capability(sku: Json, name: str) -> str | None:
    return next((entry["value"] for entry in sku.get("capabilities") or [] if entry["name"] == name), None)


def _availability(step: PoolAction, sku: Json | None, region: str) -> Check:
    subject, zone = f"{step.name}: {step.after['instance_type']}", step.after.get("zone")
    if sku is None:
        return SIZE_AVAILABLE.failed(f"{subject} is not offered in {region}.", "Choose another size.")
    restrictions = sku.get("restrictions") or []
    offered = {name for place in sku.get("locationInfo") or [] for name in place.get("zones") or []}
    usable = sorted(offered - {name for rule in restrictions for name in dig(rule, "restrictionInfo", "zones") or []})
    if any(rule["type"] == "Location" for rule in restrictions) or (offered and not usable):
        reasons = listing({rule.get("reasonCode", "no reason given") for rule in restrictions})
        return SIZE_AVAILABLE.failed(
            f"{subject} is restricted for this subscription in {region} ({reasons}).",
            "Choose another size, or ask Azure support for access to this one.",
        )
    if zone and zone not in usable:
        return SIZE_AVAILABLE.failed(
            f"{subject} cannot be used in zone {zone} of {region}.",
            f"Leave zone out, or choose a usable one: {listing(usable)}.",
            usable_zones=usable,
        )
    if step.after.get("disk_type") == "Ephemeral" and _capability(sku, "EphemeralOSDiskSupported") != "True":
        return SIZE_AVAILABLE.failed(f"{subject} cannot have an ephemeral OS disk.", "Choose a size with a local disk.")
    return SIZE_AVAILABLE.passed(f"{subject} is available in {region}.", usable_zones=usable)


def _quota(needed: Counter[str], usages: list[Json], region: str) -> Check:
    free = {usage["name"]["value"].lower(): int(usage["limit"]) - int(usage["currentValue"]) for usage in usages}
    figures = {name: {"needed": vcpus, "free": free.get(name.lower())} for name, vcpus in needed.items()}
    short = [
        f"{'the regional total' if name == 'cores' else name} needs {vcpus} vCPUs and has {free[name.lower()]} free"
        for name, vcpus in needed.items()
        if vcpus > free.get(name.lower(), vcpus)
    ]
    if short:
        return QUOTA.failed(
            f"The quota in {region} is too small: {'; '.join(short)}.",
            "Request more quota in the Azure portal, or choose fewer nodes or another size family.",
            **figures,
        )
    if unlisted := [name for name in needed if name.lower() not in free]:
        return QUOTA.unknown(f"Azure lists no quota for {listing(unlisted)} in {region}.", "Look it up in the portal.")
    return QUOTA.passed(f"The quota in {region} has room for {needed['cores']} more vCPUs.", **figures)
