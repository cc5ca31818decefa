# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a MachineConfigPool says of its nodes, and whose pause it has."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from typing import NamedTuple

from .._core.dicts import Json, condition, dig
from .._core.text import timestamp
from .fit import matches_selector
from .nodes import annotations_of, labels_of, managers_of, name_of

PAUSE = "runbook.openshift/paused"
_MANAGER = "runbook.openshift"
_REQUIRED = "operator.machineconfiguration.openshift.io/required-for-upgrade"


class Pause(NamedTuple):
    since: str
    # The release that the cluster had then, which the pool's nodes keep.
    release: str


def is_paused(pool: Json) -> bool:
    return bool(dig(pool, "spec", "paused"))


def is_required(pool: Json) -> bool:
    """Whether the upgrade of the control plane waits for it."""
    return _REQUIRED in labels_of(pool) or name_of(pool) in ("master", "arbiter")


def size_of(pool: Json) -> int:
    return dig(pool, "status", "machineCount") or 0


def updated_of(pool: Json) -> int:
    return dig(pool, "status", "updatedMachineCount") or 0


def is_settled(pool: Json) -> bool:
    """A pool that was paused says `Updated` until its controller has seen the change."""
    status = pool.get("status") or {}
    return (
        status.get("observedGeneration", 0) >= pool["metadata"].get("generation", 0)
        and condition(pool, "Updating").get("status") != "True"
        and updated_of(pool) == size_of(pool)
    )


def pool_name_of(node: Json) -> str:
    """A node's configuration is named `rendered-<pool>-<hash>`. It is empty for a node that has none."""
    config = annotations_of(node).get("machineconfiguration.openshift.io/currentConfig", "")
    return config.removeprefix("rendered-").rpartition("-")[0]


def pools_for(labels: dict[str, str], pools: list[Json]) -> list[Json]:
    """The pool that takes a node with these labels. If it returns several, no pool takes it."""
    matching = {name_of(pool): pool for pool in pools if matches_selector(dig(pool, "spec", "nodeSelector"), labels)}
    if "master" in matching:
        return [matching["master"]]
    return [pool for name, pool in matching.items() if name != "worker"] or list(matching.values())


def our_pause(pool: Json) -> Pause | None:
    """Whoever lifts our pause and sets their own leaves our annotation behind, but becomes the field's manager."""
    if not is_paused(pool) or managers_of(pool, "paused") - {_MANAGER}:
        return None
    try:
        note = json.loads(annotations_of(pool)[PAUSE])
        return Pause(str(note["since"]), str(note["release"]))
    except (LookupError, TypeError, ValueError, RecursionError):
        return None


def pausing(pool: Json, release: str) -> Json | None:
    """The patch that pauses it, unless somebody has."""
    note = json.dumps({"version": 1, "since": timestamp(datetime.now(UTC)), "release": release})
    return None if is_paused(pool) else {"metadata": {"annotations": {PAUSE: note}}, "spec": {"paused": True}}


def unpausing(pool: Json) -> Json | None:
    """The patch that lifts our own pause."""
    return {"metadata": {"annotations": {PAUSE: None}}, "spec": {"paused": False}} if our_pause(pool) else None
