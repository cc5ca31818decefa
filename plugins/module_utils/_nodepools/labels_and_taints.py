# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool's labels and taints on the nodes that it already has.

The service puts them on a node once, when it joins. We touch only keys that the pool has or had. Once the pool is
changed, nothing there shows what it had, so keys to remove are first noted on each node.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from .._clients.kube import NODES, PODS, Kube
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.plan import Change
from .._core.text import count, listing
from .._kube_objects import kata
from .._kube_objects.nodes import labels_of, name_of, taints_of
from .._kube_objects.taints import taint_text, untolerated
from .._providers.model import PoolAction
from .._providers.settings import Settings

NODE_RIGHTS = Rule(
    "node_rights", "The Kubernetes user may patch nodes, when labels or taints have to reach them.", about_caller=True
)
EVICTION = Rule("eviction", "A NoExecute taint on live nodes evicts no pod. It would ignore PodDisruptionBudgets.")

PENDING = "runbook.openshift/pending-removal"


def _slot(taint: Json) -> str:
    """A node has at most one taint of a key and an effect."""
    return f"{taint['key']}:{taint['effect']}"


def _keys(settings: Settings) -> set[str]:
    """Label keys and taint slots, which cannot be confused: a label key has no colon."""
    return {*settings.get("labels", {}), *map(_slot, settings.get("taints", []))}


@dataclass(frozen=True)
class Marks:
    labels: dict[str, str]
    taints: list[Json]
    dropped: frozenset[str]
    kept: frozenset[str]

    @classmethod
    def of(cls, step: PoolAction, wanted: Settings) -> Marks:
        kept = frozenset(_keys(step.after))
        dropped = frozenset(_keys(step.before)) - kept
        if kata.LABEL in dropped:
            dropped |= {_slot(kata.HARD_TAINT)}
        return cls(wanted.get("labels", {}), wanted.get("taints", []), dropped, kept)

    def note(self, node: Json) -> Json | None:
        """The patch that notes on a node what is about to be dropped from its pool."""
        if self.dropped <= _pending(node):
            return None
        record = json.dumps({"version": 1, "keys": sorted(self.dropped | _pending(node))})
        return {"metadata": {"annotations": {PENDING: record}}}

    def patch(self, node: Json) -> Json | None:
        labels, taints = self._edits(node)
        metadata: Json = {"labels": labels} if labels else {}
        if PENDING in (dig(node, "metadata", "annotations") or {}):
            metadata["annotations"] = {PENDING: None}
        patch: Json = {"metadata": metadata} if metadata else {}
        if taints is not None:
            patch["spec"] = {"taints": taints}
        return patch or None

    def change(self, node: Json) -> Change | None:
        labels, taints = self._edits(node)
        before: Json = {}
        after: Json = {}
        if labels:
            before["labels"] = {key: labels_of(node)[key] for key in labels if key in labels_of(node)}
            after["labels"] = {key: value for key, value in labels.items() if value is not None}
        if taints is not None:
            old, new = set(map(taint_text, taints_of(node))), set(map(taint_text, taints))
            before["taints"], after["taints"] = sorted(old - new), sorted(new - old)
        return Change("update", "node", name_of(node), before, after) if after else None

    def new_taints(self, node: Json) -> list[Json]:
        there = set(map(taint_text, taints_of(node)))
        return [taint for taint in self.taints if taint_text(taint) not in there]

    def _edits(self, node: Json) -> tuple[dict[str, str | None], list[Json] | None]:
        """Labels to set or (None) remove, and the whole new list of taints if it changes."""
        gone = (self.dropped | _pending(node)) - self.kept
        current = labels_of(node)
        labels: dict[str, str | None] = {key: value for key, value in self.labels.items() if current.get(key) != value}
        labels |= dict.fromkeys(sorted(gone & current.keys()))
        new = self.new_taints(node)
        staying = [taint for taint in taints_of(node) if _slot(taint) not in gone | set(map(_slot, new))]
        return labels, staying + new if new or staying != taints_of(node) else None


NO_MARKS = Marks({}, [], frozenset(), frozenset())


def _pending(node: Json) -> set[str]:
    try:
        return set(json.loads(node["metadata"]["annotations"][PENDING])["keys"])
    except (LookupError, TypeError, ValueError):
        return set()


def checks(kube: Kube, edits: list[tuple[Marks, Json]]) -> Iterator[Check]:
    """`edits` are the nodes that will be patched."""
    purpose = f"change the labels and taints of {count(len(edits), 'node')}"
    yield rights_check(NODE_RIGHTS, kube, purpose, [Right("patch", NODES)])
    evicting = {
        name_of(node): taints
        for marks, node in edits
        if (taints := [taint for taint in marks.new_taints(node) if taint["effect"] == "NoExecute"])
    }
    if evicting:
        yield EVICTION.read(_eviction, kube, evicting)


def _eviction(kube: Kube, taints: dict[str, list[Json]]) -> Check:
    victims = [
        f"{pod['metadata']['namespace']}/{name_of(pod)}"
        for node in taints
        for pod in kube.items(PODS, fieldSelector=f"spec.nodeName={node},status.phase=Running")
        if untolerated(pod["spec"].get("tolerations") or [], taints[node])
    ]
    if not victims:
        return EVICTION.passed("No running pod would be evicted by the NoExecute taint.")
    return EVICTION.failed(
        f"The NoExecute taint would evict {count(len(victims), 'pod')} at once, ignoring PodDisruptionBudgets: "
        f"{listing(victims)}.",
        "Drain the nodes first or use NoSchedule. To evict them, put eviction in skip_checks.",
        pods=victims[:50],
    )
