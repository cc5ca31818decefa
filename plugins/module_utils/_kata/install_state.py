# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a cluster has of Kata."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, TypedDict

from .._clients.kube import NAMESPACES, NODES, Kube
from .._clients.kube_tunnel import target_of
from .._clusters.kata_operator import NAMESPACE, PACKAGE, items_if_served, subscription_in
from .._core.dicts import Json, dig
from .._core.errors import InputError
from .._core.plan import Change
from .._core.run import Run
from .._kube_objects import kata
from .._kube_objects.fit import has_labels
from .._kube_objects.label_options import read_labels
from .._kube_objects.nodes import annotations_of, labels_of, name_of, taints_of
from .._kube_objects.taints import taint_text
from . import objects, olm
from .objects import PROVEN, STATE_LABEL

TAINTED, OPEN = "tainted", "open"


class SandboxedContainersOptions(TypedDict):
    state: Literal["present", "absent"]
    node_selector: Json | None
    isolate: bool
    channel: str
    catalog_source: str
    probe_image: str | None
    planned_nodepools: list[Json]


class KataState:
    def __init__(self, run: Run) -> None:
        given = run.options(SandboxedContainersOptions)["node_selector"]
        self.selector = {kata.LABEL: "true"} if given is None else read_labels(given)
        if not self.selector:
            raise InputError("node_selector is empty, which would install Kata on every worker", "Give a label.")
        self._run = run
        # A cluster that is only planned has nothing.
        kube = None if run.planned_cluster else self.kube
        self.snapshot = kube.snapshot(NODES) if kube else ([], "")
        self.nodes = self.snapshot[0]
        self.namespace = self.config = self.isolated_class = self.gates = self.group = self.subscription = None
        if kube:
            self.namespace = kube.get(NAMESPACES, NAMESPACE)
            self.config = next(iter(items_if_served(kube, objects.CONFIGS)), None)
            self.isolated_class = kube.get(objects.RUNTIME_CLASSES, objects.ISOLATED_CLASS)
        if kube and self.namespace:
            self.gates = kube.get(objects.GATES, objects.GATES_NAME)
            self.group = next(iter(items_if_served(kube, objects.GROUPS)), None)
            self.subscription = subscription_in(kube)
        # A Subscription of ours that has failed is made anew, with the task's channel and catalog.
        self.subscribes = not self.subscription or (
            objects.is_ours(self.subscription) and olm.has_failed(self.subscription)
        )

    @cached_property
    def kube(self) -> Kube:
        return Kube(self._run, target_of(self._run))

    def selected(self, nodes: list[Json]) -> list[Json]:
        return [node for node in nodes if has_labels(node, self.selector)]

    def operator_versions(self) -> list[Json]:
        found = items_if_served(self.kube, objects.VERSIONS) if self.namespace else []
        return [each for each in found if name_of(each).startswith(f"{PACKAGE}.")]


def is_installed(node: Json) -> bool:
    return labels_of(node).get(STATE_LABEL) == "installed"


def selector_of(config: Json | None) -> Json:
    return {key: value for key, value in (dig(config, "spec", "kataConfigPoolSelector") or {}).items() if value}


def other_taints(node: Json) -> list[Json]:
    """Without the one that we set."""
    ours = annotations_of(node).get(PROVEN) == TAINTED
    return [each for each in taints_of(node) if not (ours and taint_text(each) == taint_text(kata.HARD_TAINT))]


def admit(node: Json, isolate: bool) -> Json | None:
    """The patch for a node on which a Kata pod has run. A taint that somebody else set stays theirs."""
    others = other_taints(node)
    taints = isolate and not any((each["key"], each["effect"]) == ("kata", "NoSchedule") for each in others)
    mark, wanted = (TAINTED, [*others, kata.HARD_TAINT]) if taints else (OPEN, others)
    if annotations_of(node).get(PROVEN) == mark and len(wanted) == len(taints_of(node)):
        return None
    return {"metadata": {"annotations": {PROVEN: mark}}, "spec": {"taints": wanted}}


def release(node: Json) -> Json | None:
    if PROVEN not in annotations_of(node):
        return None
    return {"metadata": {"annotations": {PROVEN: None}}, "spec": {"taints": other_taints(node)}}


def release_change(node: Json) -> Change:
    return Change("release", "node", name_of(node), {"kata": True}, {"kata": False})
