# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Holding a task's changes to a plan that was approved earlier."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from .checks import Check, Rule
from .dicts import Json, dig
from .effects import most_nodes
from .plan import LATER, Change, Kind, OwnChange
from .text import count, listing

APPROVED_PLAN = Rule(
    "approved_plan",
    "The approved plan has every change, this cluster and these waivers. `skip_checks` does not override this.",
)
PLAN_AGAIN = "Plan again with --check, and have that approved."

# Keys of `after` that the plans of an earlier release lack, by kind. Such a plan still approves the step.
_NEWER_KEYS: dict[str, tuple[str, ...]] = {
    Kind.HOST: ("erases", "disks", "root_device", "network"),
    Kind.NODE_IMAGE: ("installs",),
}
# Keys of `before` that list what a deletion takes with it.
_CONTENTS = ("holds", "files")
# A pool's change covers whichever nodes it has by then. Its size is compared by itself.
_NOT_COMPARED = ("nodes", "version", "replicas", "autoscaling")


def approval(changes: list[Change], approved: list[Json], pool_of_node: Mapping[str, str]) -> Iterable[Check]:
    def is_approved(change: Change) -> bool:
        if isinstance(change, OwnChange):
            return any(covers(each, change) for each in approved)
        if _lacks_its_drain(change, changes, approved):
            return False
        if change.kind == "node" and change.name in pool_of_node:
            pool = find(approved, "update", Kind.NODEPOOL, pool_of_node[change.name])
            if any(_follows(change, each) for each in pool):
                return True
        # Those of a later step are not known when a plan is made. The plan's waivers say which gates it agrees to.
        if change.kind in (Kind.CHANNEL, Kind.VERSION_GATE):
            return any(each.get("kind") == Kind.CONTROL_PLANE for each in approved)
        return any(covers(each, change) for each in approved)

    if new := [_described(change, changes, approved) for change in changes if not is_approved(change)]:
        return [APPROVED_PLAN.failed(f"The approved plan does not have: {listing(new)}.", PLAN_AGAIN, changes=new[:50])]
    return [APPROVED_PLAN.passed(f"The approved plan has the {count(len(changes), 'change')}.")] if changes else []


def find(changes: list[Json], action: str, kind: str, name: str) -> list[Json]:
    return [
        each for each in changes if (each.get("action"), each.get("kind"), each.get("name")) == (action, kind, name)
    ]


def covers(approved: Json, change: Change) -> bool:
    """The same step, from and to the same values. A deletion may hold less than it did."""
    return bool(find([approved], change.action, change.kind, change.name)) and not _differences(approved, change)


def _differences(approved: Json, change: Change) -> list[str]:
    """The keys in which a change goes beyond the approved one of its name."""
    wanted = json.loads(json.dumps(asdict(change)))
    before, after = _mapping(approved.get("before")), _mapping(approved.get("after"))
    if change.after is None:
        return _growth(before, wanted["before"] or {}, is_pool=change.kind == Kind.NODEPOOL)
    keys = {*after, *wanted["after"]} - {key for key in _NEWER_KEYS.get(change.kind, ()) if key not in after}
    if change.kind == Kind.OPERATOR and change.action == "update":
        # That takes several writes, so an interrupted run leaves a part of it.
        keys &= wanted["after"].keys()
    # What is left of an upgrade that the service has accepted has no `before`.
    is_resumed = change.action == "upgrade" and change.before is None

    def is_same(key: str) -> bool:
        if LATER in str(after.get(key)):
            return True
        same_start = is_resumed or LATER in str(before.get(key)) or before.get(key) == dig(wanted, "before", key)
        return bool(same_start and after.get(key) == wanted["after"].get(key))

    return sorted(key for key in keys if not is_same(key))


def _growth(then: Json, now: Json, *, is_pool: bool) -> list[str]:
    """The keys in which something that is to go is more, or other, than it was."""
    grown = ["size"] if is_pool and most_nodes(now) > most_nodes(then) else []
    for key in sorted({*then, *now}):
        if LATER in str(then.get(key)) or (is_pool and key in _NOT_COMPARED):
            continue
        if key in _CONTENTS:
            grown += [str(each) for each in now.get(key) or [] if each not in (then.get(key) or [])]
        elif key == "tags":
            # The first release also showed the tags that a ROSA pool has from its cluster.
            if not _mapping(now.get(key)).items() <= _mapping(then.get(key)).items():
                grown.append(key)
        elif then.get(key) != now.get(key):
            grown.append(key)
    return grown


def _lacks_its_drain(change: Change, changes: list[Change], approved: list[Json]) -> bool:
    """A replacement is approved as one unit. Its deletion alone is another change."""
    if (change.action, change.kind) != ("delete", Kind.NODEPOOL):
        return False
    is_drained = any((each.action, each.name) == ("drain", change.name) for each in changes)
    return not is_drained and bool(find(approved, "drain", Kind.NODEPOOL, change.name))


def _follows(node: Change, pool: Json) -> bool:
    """Whether a node gets only labels and taints that its pool gets, and loses only those that its pool loses."""
    labels, old_labels = (_mapping(dig(pool, side, "labels")) for side in ("after", "before"))
    taints, old_taints = (set(dig(pool, side, "taints") or []) for side in ("after", "before"))
    new_labels = dig(node.after, "labels") or {}
    dropped_labels = (dig(node.before, "labels") or {}).keys() - new_labels.keys()
    return (
        new_labels.items() <= labels.items()
        and dropped_labels <= old_labels.keys() - labels.keys()
        and set(dig(node.after, "taints") or []) <= taints
        and set(dig(node.before, "taints") or []) <= old_taints - taints
    )


def _described(change: Change, changes: list[Change], approved: list[Json]) -> str:
    if _lacks_its_drain(change, changes, approved):
        return f"{change.sentence()} (it has that only as part of a replacement)"
    if alike := find(approved, change.action, change.kind, change.name):
        return f"{change.sentence()} (this differs from the plan: {listing(_differences(alike[0], change))})"
    return change.sentence()


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
