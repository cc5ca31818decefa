# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the infra nodes' zones mean for the routers, and for the registry's spread over zones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from .._clients.kube import NODES
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import listing
from .._kube_objects.nodes import ROLE_PREFIX, ZONE_LABEL, is_ready, labels_of, taints_of
from .._kube_objects.taints import lasting, untolerated
from .._kube_objects.workloads import Workload, unschedulable
from . import scope
from .desired import DesiredPlacement
from .flavor import versions_of
from .planner import Outcome
from .targets import REGISTRY

INFRA_ZONES = Rule("infra_zones", "Every zone of the infra nodes also has untainted nodes.")
REGISTRY_SPREAD = Rule("registry_spread", "The registry's pods stay in different zones, and none is left Pending.")

# From here on the registry's spread leaves out the nodes whose taints it does not tolerate.
_HONOURS_TAINTS = (4, 23)


def move_checks(writing: list[Outcome], desired: DesiredPlacement, nodes: list[Json]) -> Iterator[Check]:
    infra = _zones(desired.nodes)
    serving = _zones(node for node in nodes if not lasting(taints_of(node)))
    if serving and (alone := sorted(infra.keys() - serving.keys())):
        yield INFRA_ZONES.warned(
            f"There are infra nodes in {listing(alone)}, but no untainted nodes. A router there gets traffic only if "
            "its load balancer covers that zone.",
            "Check the load balancer's zones, or keep infra nodes to the workers' zones with infra_nodes_zones.",
            zones=alone,
        )
    registry = next((outcome for outcome in writing if outcome.target is REGISTRY), None)
    if registry and _spreads(registry.live) and len(infra) > 1 and max(infra.values()) > 1:
        yield REGISTRY_SPREAD.warned(
            "A node selector ends the registry's spread over zones, so its pods may all come to run in one zone.",
            f"To prevent that, give {REGISTRY} topologySpreadConstraints of your own.",
        )


def revert_checks(view: View, outcomes: list[Outcome]) -> Iterator[Check]:
    for outcome in outcomes:
        if outcome.target is REGISTRY and outcome.writes and (zones := _holding(view, outcome.wanted)):
            yield REGISTRY_SPREAD.warned(
                f"The registry gets back its spread over zones, which counts the tainted nodes in {listing(zones)}. "
                "Some of its pods may stay Pending for as long as those nodes exist. They are not waited for.",
                "Remove those nodes, as the role infra_nodes does with its own, or add an untainted node there.",
                zones=zones,
            )


def held_back(view: View, workload: Workload) -> bool:
    """Whether it is the registry, and serves, but has pods that wait for a zone that they cannot go to."""
    if workload not in REGISTRY.slots[0].workloads:
        return False
    pods = scope.pods_of(view, workload)
    waiting = [pod for pod in pods if not is_ready(pod)]
    if not 0 < len(waiting) < len(pods) or not all(map(unschedulable, waiting)):
        return False
    return bool(_holding(view, scope.live_of(view, REGISTRY)))


def _holding(view: View, config: Json | None) -> list[str]:
    """The zones that the spread counts as empty. No other zone may then have a second pod."""
    if not _spreads(config) or min(versions_of(view))[:2] >= _HONOURS_TAINTS:
        return []
    tolerations = dig(config, "spec", "tolerations") or []
    workers = [node for node in view.items(NODES) if f"{ROLE_PREFIX}worker" in labels_of(node)]
    usable = _zones(node for node in workers if not untolerated(tolerations, lasting(taints_of(node))))
    if (dig(config, "spec", "replicas") or 0) <= len(usable):
        return []
    return sorted(_zones(workers).keys() - usable.keys())


def _spreads(config: Json | None) -> bool:
    """The operator sets its own spread only while neither of these is there, not even empty."""
    return all(dig(config, "spec", field) is None for field in ("nodeSelector", "topologySpreadConstraints"))


def _zones(nodes: Iterable[Json]) -> Counter[str]:
    return Counter(zone for node in nodes if (zone := labels_of(node).get(ZONE_LABEL)))
