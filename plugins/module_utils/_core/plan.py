# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Plans: the shape of everything that a module changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum

from .checks import Check
from .dicts import Json, dig, present
from .text import show


class Kind(StrEnum):
    """The kinds of change on which a later step's plan relies. The words are stored in reports and approved plans."""

    HOST = "host"
    HOSTED_CLUSTER = "hosted cluster"
    KUBECONFIG = "kubeconfig"
    NODE_IMAGE = "node image"
    NODEPOOL = "nodepool"
    OPERATOR = "operator"
    RESOURCE_GROUP = "resource group"
    SERVING_CERTIFICATE = "serving certificate"
    SUBNET = "subnet"
    VNET = "VNet"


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


PLANNED_OPTIONS: Json = {"planned_changes": {"type": "list", "elements": "dict", "default": []}}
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
