# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The nodes that planned pools will have, so that what is to run there can be checked before they exist."""

from __future__ import annotations

from .._core.dicts import Json, dig
from .label_options import read_labels, read_taints
from .nodes import HOSTNAME_LABEL, ROLE_PREFIX, SIZE_LABEL, ZONE_LABEL

MAX_NODES = 100


def planned_nodes(pools: list[Json]) -> list[Json]:
    """`pools` are as `nodepool_set` returns them. Their Ready nodes are real already, and are left out."""
    return [
        planned_node(pool, number)
        for pool in pools
        for fewest in [dig(pool, "autoscaling", "min") or pool.get("replicas") or 0]
        for number in range(pool.get("ready_nodes") or 0, min(fewest, MAX_NODES))
    ]


def planned_node(pool: Json, number: int, like: Json | None = None) -> Json:
    """`like` holds the labels that the platform gave a similar node."""
    name = f"planned-{pool.get('name')}-{number}"
    labels = {
        "kubernetes.io/os": "linux",
        f"{ROLE_PREFIX}worker": "",
        ZONE_LABEL: pool.get("zone") or "",
        **(like or {}),
    }
    labels |= {HOSTNAME_LABEL: name, SIZE_LABEL: pool.get("instance_type") or ""}
    return {
        "metadata": {"name": name, "labels": labels | read_labels(pool.get("labels") or {})},
        "spec": {"taints": read_taints(pool.get("taints") or [])},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    }
