# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The nodes that planned pools will have, so that a move can be checked before they exist."""

from __future__ import annotations

from .._core.data import Json
from .._providers.model import bounds
from .._scheduling.given import read_labels, read_taints
from .._scheduling.nodes import ROLE_PREFIX, ZONE_LABEL

MAX_NODES = 100


def planned_nodes(pools: list[Json]) -> list[Json]:
    """`pools` are as `nodepool_set` returns them. Their Ready nodes are real already, and are left out."""
    return [
        _node(pool, number)
        for pool in pools
        for number in range(pool.get("ready_nodes") or 0, min(bounds(pool)[0], MAX_NODES))
    ]


def _node(pool: Json, number: int) -> Json:
    labels = {"kubernetes.io/os": "linux", f"{ROLE_PREFIX}worker": "", ZONE_LABEL: pool.get("zone") or ""}
    return {
        "metadata": {
            "name": f"planned-{pool.get('name')}-{number}",
            "labels": labels | read_labels(pool.get("labels") or {}),
        },
        "spec": {"taints": read_taints(pool.get("taints") or [])},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    }
