# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Plans: the shape of everything that a module changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from .checks import Check
from .dicts import Json, dig, present
from .text import show


class Kind(StrEnum):
    """The kinds of change on which a later step's plan relies. The words are stored in reports and approved plans."""

    ARO_CLUSTER = "ARO HCP cluster"
    CHANNEL = "channel"
    CONTROL_PLANE = "control plane"
    HOST = "host"
    HOSTED_CLUSTER = "hosted cluster"
    ISSUER_DOCUMENT = "issuer document"
    KUBECONFIG = "kubeconfig"
    MACHINE_CONFIG_POOL = "MachineConfigPool"
    NODE = "node"
    NODE_IMAGE = "node image"
    NODEPOOL = "nodepool"
    OPERATOR = "operator"
    PLACEMENT = "placement"
    RESOURCE_GROUP = "resource group"
    SERVING_CERTIFICATE = "serving certificate"
    SIGNING_KEY = "signing key"
    SUBNET = "subnet"
    VERSION_GATE = "version gate"
    VNET = "VNet"


class Effect(Enum):
    """What a change does to the world. `effects.py` has that of each kind of change."""

    # It only notes what was seen, for a later guard. It needs no approval.
    NOTE = auto()
    # It puts back in service what an approved change took out. So it needs no approval, and no deadline stops it.
    RETURN = auto()
    WRITE = auto()
    # They are deleted, replaced or restarted, and their pods are evicted.
    NODES_GO = auto()
    DISK_WRITTEN = auto()
    CONTAINER_DELETED = auto()


@dataclass(frozen=True)
class Change:
    """One step. Action, kind and name identify it from one run to the next."""

    action: str
    kind: str
    name: str
    before: Json | None
    after: Json | None

    def sentence(self) -> str:
        if self.before is None or self.after is None:
            # What goes with something that is deleted.
            shown = self.after or present({"holds": dig(self.before, "holds") or None})
            details = [f"{key} {show(value)}" for key, value in shown.items()]
        else:
            details = [f"{key} {show(self.before.get(key))} -> {show(value)}" for key, value in self.after.items()]
        return f"{self.action} {self.kind} {self.name}" + (f": {', '.join(details)}" if details else "")


class OwnChange(Change):
    """One that a user's own tasks make. Its words mean nothing to us."""


# The preconditions of all of a plan's changes that have one effect.
Guard = Callable[[list[Change]], Iterable[Check]]


@dataclass
class Plan:
    """What a changing module found and would do.

    `result` is returned in check mode. `apply` runs otherwise, with no changes too, so that a wait is resumed;
    what it returns replaces `result`.
    """

    checks: list[Check]
    changes: list[Change]
    result: Json
    apply: Callable[[], Json]
    guards: Mapping[Effect, Guard] = field(default_factory=dict)
    # The pool of each node whose change only follows that pool's.
    pool_of_node: Mapping[str, str] = field(default_factory=dict)
    # It keeps other runs out while the changes are made. It yields false if one of them has outdated this plan.
    exclusive: Callable[[], AbstractContextManager[bool]] | None = None


PLANNED_OPTIONS: Json = {"planned_changes": {"type": "list", "elements": "dict", "default": []}}
PLANNED_CLUSTER_OPTIONS: Json = {"planned_cluster": {"type": "dict"}}
# In place of a value that exists only once a change has been made.
LATER = "(known after apply)"


def diff(changes: Iterable[Change]) -> list[Json]:
    return [
        {
            "before_header": f"{change.kind} {change.name}",
            "after_header": f"{change.kind} {change.name}",
            "before": change.before or "",
            "after": change.after or "",
        }
        for change in changes
    ]
