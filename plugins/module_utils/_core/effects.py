# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What each kind of change does to the world. The runner applies an effect's guards, whichever module planned it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .checks import Check
from .dicts import Json, dig
from .errors import RunbookError
from .plan import Change, Effect, Kind, OwnChange, Plan

_MADE = ("create", "retry", "delete")
_KEPT_UP = (*_MADE, "update")
# For each kind, the actions that have only the guards of any write.
_WRITES: dict[str, tuple[str, ...]] = {
    # On the machine that runs the task.
    Kind.KUBECONFIG: ("create", "update", "delete"),
    Kind.NODE_IMAGE: ("create", "update", "delete"),
    "bundle": ("create", "update"),
    "file": ("create", "update"),
    "host variables": ("create",),
    "image server": ("stop",),
    Kind.SIGNING_KEY: ("create",),
    # Ways into a cluster.
    "cluster user": ("create", "update", "grant", "delete"),
    **dict.fromkeys(["ManagedServiceAccount", "ManifestWork"], ("create", "update", "delete")),
    # Pools and nodes.
    Kind.NODEPOOL: ("create", "retry", "update", "uncordon"),
    Kind.SERVING_CERTIFICATE: ("approve",),
    "client certificate": ("approve",),
    "image": ("eject",),
    Kind.NODE: ("update", "release", "cordon"),
    "MachineSet": ("update",),
    "replacement": ("settle",),
    # Before an upgrade.
    Kind.CHANNEL: ("update",),
    Kind.VERSION_GATE: ("accept",),
    Kind.MACHINE_CONFIG_POOL: ("pause", "unpause"),
    # The platform's workloads.
    Kind.PLACEMENT: ("update", "revert"),
    "placement_record": ("delete",),
    # Kata.
    **dict.fromkeys(["namespace", "operatorgroup", "configmap", "subscription", "runtimeclass"], _MADE),
    "clusterserviceversion": ("delete",),
    "kata nodes": ("prove",),
    "kataconfig": _KEPT_UP,
    "secret": ("merge",),
    # A management cluster.
    Kind.HOSTED_CLUSTER: ("create", "update"),
    Kind.OPERATOR: ("create", "update", "restart"),
    "ConfigMap": ("create",),
    "Secret": _KEPT_UP,
    "subnet record": ("delete",),
    # Azure.
    Kind.RESOURCE_GROUP: ("create", "retry"),
    **dict.fromkeys([Kind.SUBNET, Kind.VNET, "federated credential"], _KEPT_UP),
    **dict.fromkeys(["DNS link", "private DNS zone", "identity", "role assignment"], _MADE),
    **dict.fromkeys(["load balancer", "network security group", "public IP"], _MADE),
    **dict.fromkeys(["peering", "private endpoint", "DNS zone group", "storage account", "blob container"], _MADE),
    "key vault": (*_MADE, "purge"),
    "vault key": ("create",),
    "resource provider": ("register",),
    Kind.ISSUER_DOCUMENT: ("create", "update"),
    # ARO HCP.
    Kind.ARO_CLUSTER: ("create", "update"),
    "external auth": ("create", "retry", "update"),
    "admin credentials": ("revoke",),
}
EFFECTS: dict[tuple[str, str], Effect] = {
    **{(action, kind): Effect.WRITE for kind, actions in _WRITES.items() for action in actions},
    ("delete", Kind.NODEPOOL): Effect.NODES_GO,
    ("drain", Kind.NODEPOOL): Effect.NODES_GO,
    ("upgrade", Kind.NODEPOOL): Effect.NODES_GO,
    ("upgrade", Kind.CONTROL_PLANE): Effect.NODES_GO,
    ("upgrade", Kind.MACHINE_CONFIG_POOL): Effect.NODES_GO,
    **{(action, Kind.NODE): Effect.NODES_GO for action in ("drain", "taint", "replace", "delete")},
    **{("delete", kind): Effect.NODES_GO for kind in ("Machine", "BareMetalHost")},
    ("power off", Kind.HOST): Effect.NODES_GO,
    ("uncordon", Kind.NODE): Effect.RETURN,
    ("boot", Kind.HOST): Effect.DISK_WRITTEN,
    ("record", Kind.HOST): Effect.NOTE,
    ("delete", Kind.RESOURCE_GROUP): Effect.CONTAINER_DELETED,
    ("delete", Kind.HOSTED_CLUSTER): Effect.CONTAINER_DELETED,
    ("delete", Kind.ARO_CLUSTER): Effect.CONTAINER_DELETED,
}
# A pool's settings that its nodes get only by being replaced or restarted.
_RESTARTING = {"version", "kubelet_configs"}


def effect_of(change: Change) -> Effect:
    if isinstance(change, OwnChange):
        return Effect.WRITE
    if (change.action, change.kind) == ("update", Kind.NODEPOOL) and (shrinks(change) or restarts(change)):
        return Effect.NODES_GO
    if (change.action, change.kind) == ("update", Kind.ARO_CLUSTER) and "image_digest_mirrors" in (change.after or {}):
        return Effect.NODES_GO
    if (change.action, change.kind) not in EFFECTS:
        raise _unguarded(change, "has no declared effect")
    return EFFECTS[change.action, change.kind]


def shrinks(change: Change) -> bool:
    return most_nodes(change.after) < most_nodes(change.before)


def restarts(change: Change) -> bool:
    return bool(_RESTARTING & (change.after or {}).keys())


def most_nodes(settings: Json | None) -> int:
    return int(dig(settings, "autoscaling", "max") or dig(settings, "replicas") or 0)


def guard_checks(plan: Plan, changes: Iterable[Change]) -> Iterator[Check]:
    """A plan that lacks the guard for one of its effects is refused, so that a new path cannot forget one."""
    by_effect: dict[Effect, list[Change]] = {}
    for change in changes:
        by_effect.setdefault(effect_of(change), []).append(change)
    for effect, own in by_effect.items():
        if effect in plan.guards:
            yield from plan.guards[effect](own)
        elif effect not in (Effect.WRITE, Effect.NOTE, Effect.RETURN):
            raise _unguarded(own[0], "has no guard")


def _unguarded(change: Change, why: str) -> RunbookError:
    return RunbookError(
        f"The change '{change.action} {change.kind}' {why}",
        "Nothing was changed. Please report this as a bug in runbook.openshift.",
        code="internal",
    )
