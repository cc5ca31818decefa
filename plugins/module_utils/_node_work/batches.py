# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The look behind `node_drain_info`: the order in which nodes are taken out of service."""

from __future__ import annotations

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.run import Run
from .._core.text import count, listing
from .._health.node_states import is_cordoned
from .._kube_objects.nodes import is_control_plane, is_ready
from .choice import ChoiceOptions, chosen
from .cluster import NodeCluster
from .emptying import own_uncordon

MAINTENANCE = Rule("maintenance", "Always. It says which nodes a maintenance still has to take.")


class NodeDrainInfoOptions(ChoiceOptions):
    batch_size: int
    reason: str


def look_at_nodes(run: Run) -> tuple[Json, list[Check]]:
    options = run.options(NodeDrainInfoOptions)
    if options["batch_size"] < 1:
        raise InputError(f"batch_size cannot be {options['batch_size']}", "Give 1 or more.")
    cluster = NodeCluster(run)
    names = chosen(cluster)
    maintenance = {"reason": options["reason"].strip(), "nodes": names}
    done = cluster.record.done_of(maintenance)
    left = [name for name in names if name not in done or cluster.record.stage(name)]
    # Those that are out of service come back before another goes.
    begun = [name for name in left if cluster.record.stage(name)]
    waiting = [name for name in left if name not in begun]
    batches = [batch for part in (begun, waiting) for batch in _batches(cluster, part, options["batch_size"])]
    summary = (
        f"The maintenance takes {count(len(left), 'node')}, {options['batch_size']} at a time: {listing(left, 20)}."
    )
    check = MAINTENANCE.passed(summary)
    if done:
        check = MAINTENANCE.warned(
            f"An earlier run has finished {listing(done, 20)}. {summary}", "To begin anew, give another reason."
        )
    if cluster.record.error:
        check = MAINTENANCE.unreadable(cluster.record.error)
    rows = [_row(name, cluster.nodes[name]) for name in names]
    return {"cordons": rows, "batches": batches, "maintenance": maintenance}, [check]


def _batches(cluster: NodeCluster, names: list[str], size: int) -> list[list[str]]:
    """Each control-plane node goes alone, after the workers."""
    workers = [name for name in names if not is_control_plane(cluster.nodes[name])]
    together = [workers[start : start + size] for start in range(0, len(workers), size)]
    return together + [[name] for name in names if name not in workers]


def _row(name: str, node: Json) -> Json:
    return {
        "name": name,
        "ready": is_ready(node),
        "cordoned": is_cordoned(node),
        "own_cordon": bool(own_uncordon(node)),
    }
