# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which of the operators' objects are in use on a cluster, and whether their operators can read them."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import DAEMON_SETS, DEPLOYMENTS, PODS, STATEFUL_SETS
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.text import listing
from .._core.versions import Version
from .._kube_objects.nodes import name_of
from .._kube_objects.workloads import Workload, is_live, workload_of
from . import monitoring_keys, monitoring_types
from .fields import PlacementField
from .go_yaml import Unreadable
from .targets import CONFIG_KEY, DNS, INGRESS_CONTROLLERS, MONITORING, REGISTRY, USER_WORKLOADS, Target, ingress

MONITORING_CONFIG = Rule("monitoring_config", "The monitoring operator of this release accepts the stored config.")

_KINDS = {"Deployment": DEPLOYMENTS, "StatefulSet": STATEFUL_SETS, "DaemonSet": DAEMON_SETS}


def targets_of(view: View, component: str, controllers: list[str] | None = None) -> list[Target]:
    """With `controllers` None, every IngressController."""
    if component != "ingress":
        return [target for target in (MONITORING, USER_WORKLOADS, REGISTRY, DNS) if target.component == component]
    return [ingress(name) for name in (ingress_controllers(view) if controllers is None else controllers)]


def ingress_controllers(view: View) -> list[str]:
    try:
        return sorted(map(name_of, view.items(INGRESS_CONTROLLERS)))
    except ApiError as error:
        if error.status == 404:
            return []
        raise


def live_of(view: View, target: Target) -> Json | None:
    return view.get(target.resource, target.name)


def idle(view: View, target: Target) -> str | None:
    """Why an edit would have no effect."""
    if target is USER_WORKLOADS:
        on = MONITORING.settings(live_of(view, MONITORING)).get("enableUserWorkload") is True
        return None if on else "user workload monitoring is off"
    live = live_of(view, target)
    if not target.embedded and live is None:
        return f"there is no {target}"
    state = dig(live, "spec", "managementState")
    return f"{target} is {state}" if state in ("Removed", "Unmanaged") else None


def slots_of(target: Target, versions: list[Version]) -> list[PlacementField]:
    if not target.embedded:
        return list(target.slots)
    keys = monitoring_keys.placeable(target.component, versions)
    return [slot for slot in target.slots if slot.selector[0] in keys]


def workloads_of(view: View, slot: PlacementField) -> Iterator[tuple[Workload, Json]]:
    """Those that exist."""
    for workload in slot.workloads:
        for found in view.items(_KINDS[workload.kind].within(workload.namespace)):
            if name_of(found) == workload.name:
                yield workload, found


def pods_of(view: View, workload: Workload) -> list[Json]:
    """Less those that are terminating, as an old router does for up to an hour."""
    return [pod for pod in view.items(PODS.within(workload.namespace)) if is_live(pod) and workload_of(pod) == workload]


def nodes_needed(view: View, slot: PlacementField) -> int:
    """The replicas of one workload refuse to share a node."""
    return max([1, *(found["spec"].get("replicas", 1) for _, found in workloads_of(view, slot))])


def invalid(target: Target, cause: str) -> Check:
    return MONITORING_CONFIG.failed(
        f"{CONFIG_KEY} of {target} cannot be used: {cause.rstrip('.')}.",
        f"Correct it with 'oc -n {target.resource.namespace} edit configmap {target.name}'. Then run again.",
    )


def config_check(target: Target, live: Json | None, version: Version) -> Check:
    if target is MONITORING and live and dig(live, "data", CONFIG_KEY) is None:
        return invalid(target, "the key is missing, which the operator treats as an error (an empty value would do)")
    try:
        settings = target.settings(live)
    except Unreadable as error:
        return invalid(target, error.cause)
    unknown = dict(monitoring_keys.unknown_keys(target.component, settings, version))
    mistyped = list(monitoring_types.mistyped(target.component, settings, version))
    names = listing(f"{key} (spelt {right})" if right else key for key, right in unknown.items())
    # Older operators take a key in any letter case, so ours would stand beside it as a duplicate.
    if any(unknown.values()) or (unknown and version[:2] >= monitoring_keys.STRICT):
        return invalid(target, f"OpenShift {version.series} does not accept the key {names}")
    if refused := [each for each in mistyped if not each.unquoted or version[:2] >= monitoring_types.STRICT]:
        return invalid(target, listing(map(str, refused)))
    if unknown:
        return MONITORING_CONFIG.warned(
            f"OpenShift {version.series} ignores the key {names} in {target}. It is kept as it is.",
            "Remove it before the upgrade to 4.18, which rejects it.",
        )
    if mistyped:
        return MONITORING_CONFIG.warned(
            f"In {target}, {listing(map(str, mistyped))}. OpenShift {version.series} still reads it.",
            "Correct it before the upgrade to 4.19, which rejects it.",
        )
    return MONITORING_CONFIG.passed(f"{target} is valid for OpenShift {version.series}, two levels deep.")
