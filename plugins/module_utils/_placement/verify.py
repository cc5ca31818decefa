# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a move is complete. Straight after a write, every status still describes the state before it."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import CLUSTER_OPERATORS, NODES
from .._clients.kube_watch import View
from .._core.dicts import Json, condition, dig
from .._core.errors import RunbookError
from .._kube_objects.fit import has_labels
from .._kube_objects.nodes import is_ready, name_of
from .._kube_objects.workloads import Workload, pod_spec_of, rolled_out, unschedulable
from . import scope, zones
from .fields import Placement
from .go_yaml import Unreadable
from .planner import PlacementEdit
from .targets import Target

_ROLLING = "rolling out"


def pending(view: View, target: Target, shifts: list[PlacementEdit]) -> str | None:
    """What is still to happen. A pod that cannot be scheduled is named before anything else."""
    _require_as_written(view, target, shifts)
    workloads = [(shift, *each) for shift in shifts for each in scope.workloads_of(view, shift.slot)]
    left = {workload: why for shift, workload, found in workloads if (why := _left(view, shift, workload, found))}
    if left and all(why == _ROLLING and zones.held_back(view, workload) for workload, why in left.items()):
        # Only the removal of the infra nodes can help, and that comes after this wait.
        return None
    if left:
        first = next(f"{workload.name}: {why}" for workload, why in left.items())
        return f"{len(workloads) - len(left)}/{len(workloads)} workloads in place; {next(_stuck(view, left), first)}"
    operator = view.get(CLUSTER_OPERATORS, target.operator)
    return operator_trouble(operator) if operator else None


def operator_trouble(operator: Json) -> str | None:
    for kind, healthy, word in (("Available", "True", "not Available"), ("Degraded", "False", "Degraded")):
        found = condition(operator, kind)
        if found.get("status", "False") != healthy:
            reason = found.get("message") or found.get("reason") or "it gives no reason"
            return f"the {name_of(operator)} operator is {word} ({reason.rstrip('.')})"
    return None


def _stuck(view: View, workloads: dict[Workload, str]) -> Iterator[str]:
    for workload in (workload for workload in workloads if workload.kind != "DaemonSet"):
        for pod in sorted(scope.pods_of(view, workload), key=name_of):
            if reason := unschedulable(pod):
                yield f"pod {workload.namespace}/{name_of(pod)} cannot be scheduled ({reason})"


def _left(view: View, shift: PlacementEdit, workload: Workload, found: Json) -> str | None:
    if not _carries(Placement.of(pod_spec_of(found)), shift):
        return "its operator has not acted"
    if not rolled_out(workload.kind, found):
        return _ROLLING
    # A DaemonSet's counters are per node. A pod that it made just before a node was tainted stays Pending for ever.
    if workload.kind == "DaemonSet":
        return None
    selected = {name_of(node) for node in view.items(NODES) if has_labels(node, shift.after.selector)}
    for pod in scope.pods_of(view, workload):
        if not is_ready(pod):
            return f"pod {name_of(pod)} is not Ready"
        if pod["spec"].get("nodeName") not in selected:
            return f"pod {name_of(pod)} is on {pod['spec'].get('nodeName')}, which is not selected"
    return None


def _carries(template: Placement, shift: PlacementEdit) -> bool:
    """Whether it has what is wanted, and nothing that was taken away. An operator adds defaults of its own."""
    defaults = {"kubernetes.io/os": "linux"} | ({} if shift.after.selector else {"node-role.kubernetes.io/worker": ""})
    labels = shift.before.selector.items() - shift.after.selector.items() - defaults.items()
    removed = [
        each for each in shift.before.tolerations if not shift.after.has(each) and each not in shift.slot.defaults
    ]
    return template.includes(shift.after) and not (
        labels & template.selector.items() or any(map(template.has, removed))
    )


def _require_as_written(view: View, target: Target, shifts: list[PlacementEdit]) -> None:
    live = scope.live_of(view, target)
    try:
        settings = target.settings(live)
    except Unreadable:
        settings = {}
    if undone := [shift.slot.name for shift in shifts if not shift.slot.read(settings).includes(shift.after)]:
        writers = [entry for entry in dig(live, "metadata", "managedFields") or [] if not entry.get("subresource")]
        last = max(writers, key=lambda entry: entry.get("time", ""))["manager"] if writers else "something"
        raise RunbookError(
            f"The placement of {undone[0]} was undone meanwhile: {last} has changed {target}",
            "Find out what manages that object, and make the change there.",
            code="conflict",
        )
