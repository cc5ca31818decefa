# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the infra nodes can take the workloads: their number, their free room, and their zones."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from .._clients.kube import PODS
from .._clients.kube_watch import View
from .._clusters.volumes import demands
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.text import count, listing, show
from .._kube_objects.fit import meets, obstacle, requests_of
from .._kube_objects.nodes import ZONE_LABEL, labels_of, name_of
from .._kube_objects.packing import Packing
from .._kube_objects.workloads import UNFINISHED, Workload, pod_spec_of, workload_of
from . import scope
from .desired import DesiredPlacement
from .planner import PlacementEdit

ELIGIBLE_NODES = Rule("eligible_nodes", "Each replica has a node that is selected, Ready, uncordoned and tolerated.")
INFRA_CAPACITY = Rule("infra_capacity", "Those nodes have room for the requests of the pods that move.")
VOLUME_REACH = Rule("volume_reach", "Each pod that moves can have a node of its own that reaches its volumes.")


@dataclass(frozen=True)
class Mover:
    """A workload that is to move, with the nodes that its new pods may take."""

    workload: Workload
    found: Json
    nodes: list[Json]


def movers(view: View, shifts: list[PlacementEdit], desired: DesiredPlacement) -> list[Mover]:
    return [
        Mover(workload, found, [node for node in desired.nodes if not obstacle(spec, node)])
        for shift in shifts
        if shift.moves and shift.slot.selector
        for workload, found in scope.workloads_of(view, shift.slot)
        for spec in [pod_spec_of(found) | shift.after.pod_spec]
    ]


def eligible_nodes(view: View, shifts: list[PlacementEdit], desired: DesiredPlacement, all_nodes: list[Json]) -> Check:
    if not desired.nodes:
        near = [name_of(node) for node in all_nodes if desired.selector.keys() <= labels_of(node).keys()]
        remedy = f"{listing(near)} have that label with another value: give that as node_selector."
        return ELIGIBLE_NODES.failed(
            f"No node has the label {show(desired.selector)}.",
            remedy if near else "Add a pool with that label first, as the role infra_nodes does.",
        )
    for shift in shifts:
        needed = scope.nodes_needed(view, shift.slot)
        obstacles = {name_of(node): obstacle(shift.after.pod_spec, node) for node in desired.nodes}
        if (usable := sum(not each for each in obstacles.values())) < needed:
            others = [f"{name} is {why}" for name, why in obstacles.items() if why]
            return ELIGIBLE_NODES.failed(
                f"{shift.slot.name} needs {count(needed, 'node')}, one for each replica, and can use {usable}"
                + (f": {listing(others)}." if others else "."),
                "Add or repair infra nodes. To cross a taint that is in the way, give tolerations.",
                needed=needed,
                eligible=usable,
            )
    names = sorted(map(name_of, desired.nodes))
    return ELIGIBLE_NODES.passed(f"The {count(len(names), 'infra node')} can take every replica.", nodes=names)


def capacity(view: View, moving: list[Mover]) -> Check:
    """Largest first, each replica on the node with the most memory left, much as the scheduler spreads them."""
    packing = _without_movers(view, moving)
    asked = Counter[str]()
    for mover in sorted(moving, key=lambda mover: -requests_of(pod_spec_of(mover.found))["memory"]):
        need, replicas = requests_of(pod_spec_of(mover.found)), mover.found["spec"]["replicas"]
        roomy = [node for node in mover.nodes if not packing.shortage(need, node)]
        if len(roomy) < replicas:
            shown = sorted(mover.nodes, key=name_of)[:5]
            left = "; ".join(f"{name_of(node)} {_size(packing.free(node))}" for node in shown)
            return INFRA_CAPACITY.failed(
                f"{mover.workload} asks for {_size(need)} on each of {count(replicas, 'node')}, and there would be "
                f"room on {len(roomy)} (left: {left}).",
                "Use larger or more infra nodes. Monitoring's pods would otherwise push others out.",
            )
        replica = {"metadata": {"namespace": mover.workload.namespace}}
        for node in sorted(roomy, key=lambda node: -packing.free(node)["memory"])[:replicas]:
            packing.seat(replica, need, node)
            asked += need
    return INFRA_CAPACITY.passed(
        f"The infra nodes have room for the {_size(asked)} requested. Prometheus uses several times its part."
    )


def _without_movers(view: View, moving: list[Mover]) -> Packing:
    """The nodes that the movers may take, with the pods that stay there."""
    leaving = {mover.workload for mover in moving}
    nodes = {name_of(node): node for mover in moving for node in mover.nodes}
    staying: list[Json] = []
    for name in nodes:
        pods = view.kube.items(PODS, fieldSelector=f"spec.nodeName={name},{UNFINISHED}")
        staying += [pod for pod in pods if workload_of(pod) not in leaving]
    return Packing(list(nodes.values()), staying)


def _size(resources: Counter[str]) -> str:
    return f"{resources['cpu']}m CPU and {resources['memory'] // (1000 << 20)} MiB"


def volumes(view: View, moving: list[Mover]) -> Check:
    bound = 0
    for mover in moving:
        tied = {name_of(pod): demands(view, pod) for pod in scope.pods_of(view, mover.workload)}
        bound += sum(map(len, tied.values()))
        choices = {
            pod: [name_of(node) for node in mover.nodes if all(meets(node, each) for each in selectors)]
            for pod, selectors in tied.items()
            if selectors
        }
        if pod := _left_over(choices):
            terms = [term for each in tied[pod] for term in each["nodeSelectorTerms"]]
            places = [
                value for term in terms for each in term.get("matchExpressions", []) for value in each.get("values", [])
            ]
            zones = sorted({labels_of(node).get(ZONE_LABEL, "no zone") for node in mover.nodes})
            return VOLUME_REACH.failed(
                f"The volume of {mover.workload.namespace}/{pod} is tied to {listing(places)}, where no infra node "
                f"is free for it (they are in {listing(zones)}).",
                "Add an infra node there, or for a local volume leave that component out. No claim is ever deleted.",
            )
    if not bound:
        return VOLUME_REACH.passed("No pod that moves has a volume that is tied to a zone or a node.")
    return VOLUME_REACH.passed(f"Infra nodes can reach the {count(bound, 'volume')} tied to a zone or a node.")


def _left_over(choices: dict[str, list[str]]) -> str | None:
    """A pod that gets no node of its own however the others choose (bipartite matching)."""
    taken: dict[str, str] = {}

    def seat(pod: str, tried: set[str]) -> bool:
        for node in choices[pod]:
            if node not in tried:
                tried.add(node)
                if node not in taken or seat(taken[node], tried):
                    taken[node] = pod
                    return True
        return False

    return next((pod for pod in sorted(choices) if not seat(pod, set())), None)
