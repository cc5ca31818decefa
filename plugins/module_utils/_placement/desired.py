# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where the user wants the platform's workloads, and what that means for one slot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from .._core.dicts import Json, present
from .._core.errors import InputError
from .._core.input_values import about
from .._kube_objects.fit import has_labels
from .._kube_objects.label_options import read_labels, read_tolerations
from .._kube_objects.nodes import INFRA, INFRA_TAINT, ROLE_PREFIX, taints_of
from .._kube_objects.taints import distinct, lasting, toleration_for, untolerated
from .fields import Placement, PlacementField
from .record import Edit

# Storage nodes carry the infra label too. These are tolerated only on request.
_RESERVED = (f"{ROLE_PREFIX}master", f"{ROLE_PREFIX}control-plane", "node.ocs.openshift.io/storage")


class InfraPlacementOptions(TypedDict):
    state: Literal["present", "absent"]
    components: list[str]
    ingress_controllers: list[str] | None
    node_selector: Json | None
    tolerations: list[Any] | None
    rollback_on_timeout: bool
    planned_nodepools: list[Json]


def read_options(options: InfraPlacementOptions) -> tuple[dict[str, str], list[Json] | None]:
    """The selector, and the tolerations if any were given."""
    with about("node_selector"):
        selector = {INFRA: ""} if options["node_selector"] is None else read_labels(options["node_selector"])
        if not selector:
            raise InputError("it is empty", "Give the infra nodes' labels, or leave it out.")
    with about("tolerations"):
        return selector, None if options["tolerations"] is None else read_tolerations(options["tolerations"])


@dataclass(frozen=True)
class DesiredPlacement:
    """`nodes` are those that the selector matches. With `given` None, the tolerations follow their taints."""

    selector: dict[str, str]
    given: list[Json] | None
    nodes: list[Json]

    @property
    def taints(self) -> list[Json]:
        """A taint that only some of the nodes have, as for maintenance, is meant to keep our workloads away too."""
        each_nodes = [lasting(taints_of(node)) for node in self.nodes]
        keys = [{taint["key"] for taint in taints} for taints in each_nodes]
        meant = (set.intersection(*keys) if keys else set()).difference(_RESERVED) | {INFRA, *self.selector}
        real = distinct(taint for taints in each_nodes for taint in taints if taint["key"] in meant)
        return real or ([INFRA_TAINT] if INFRA in self.selector else [])

    def placement(self, slot: PlacementField, now: Placement, earlier: Edit, replicas: int) -> tuple[Placement, Json]:
        """The new placement, and the selector that had to give way to it, if one did."""
        missing = self._missing(now)
        tolerations = [*(now.tolerations or slot.defaults), *missing] if missing else now.tolerations
        if not slot.selector:
            return Placement(now.selector, tolerations), {}
        outdated = {
            key: before
            for key, (before, after) in earlier.selector.items()
            if key not in self.selector and after is not None and now.selector.get(key) == after
        }
        theirs = present(now.selector | outdated)
        merged = theirs | self.selector
        contradicted = any(merged[key] != value and key not in earlier.selector for key, value in theirs.items())
        narrowed = sum(has_labels(node, merged) for node in self.nodes) < min(len(self.nodes), replicas)
        if merged != now.selector and (contradicted or narrowed):
            return Placement(self.selector, tolerations), theirs
        return Placement(merged, tolerations), {}

    def _missing(self, now: Placement) -> list[Json]:
        if self.given is not None:
            wanted = self.given
        else:
            permanent = [each for each in now.tolerations if each.get("tolerationSeconds") is None]
            wanted = list(map(toleration_for, untolerated(permanent, self.taints)))
        return [each for index, each in enumerate(wanted) if not now.has(each) and each not in wanted[:index]]
