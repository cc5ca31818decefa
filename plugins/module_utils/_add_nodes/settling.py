# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a node has settled in its MachineConfigPool. A role label can bring a restart after it was first Ready."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import listing
from .._kube_objects import machine_config_pools as mcp
from .._kube_objects.nodes import ROLE_PREFIX, annotations_of, labels_of, name_of

ONE_POOL = Rule("one_machine_config_pool", "No host's labels put its node in two custom MachineConfigPools.")
POOL_RUNNING = Rule("machine_config_pool_running", "The MachineConfigPool that is to take a host is not paused.")

# After that, an update within its own pool is no longer a part of its join.
_NEW_FOR = timedelta(hours=1)


def pool_checks(name: str, labels: dict[str, str], node: Json | None, pools: list[Json]) -> Iterator[Check]:
    """`labels` are those that we will give it."""
    taking = mcp.pools_for((labels_of(node) if node else {f"{ROLE_PREFIX}worker": ""}) | labels, pools)
    if len(taking) > 1:
        yield ONE_POOL.failed(
            f"The labels of {name} select the MachineConfigPools {listing(map(name_of, taking))}. "
            "A node in two custom pools gets no configuration and no upgrade.",
            "Give it the role label of only one of them.",
        )
    elif taking and mcp.is_paused(taking[0]) and mcp.pool_name_of(node or {}) != name_of(taking[0]):
        yield POOL_RUNNING.warned(
            f"MachineConfigPool {name_of(taking[0])} is paused, so the join of {name} does not wait for it.",
            "The node may be drained and restarted when the pause is lifted.",
        )


def unsettled(node: Json, labels: dict[str, str], pools: list[Json]) -> str | None:
    """What the node still waits for. Its pool's own status lags, and counts other nodes, so it is not asked."""
    taking = mcp.pools_for(labels_of(node) | labels, pools)
    if len(taking) != 1:
        return None
    pool, wanted = name_of(taking[0]), dig(taking[0], "spec", "configuration", "name")
    age = datetime.now(UTC) - datetime.fromisoformat(node["metadata"]["creationTimestamp"])
    if age > _NEW_FOR and mcp.pool_name_of(node) == pool:
        return None
    is_current = all(_note(node, f"current{each}") == _note(node, f"desired{each}") for each in ("Config", "Image"))
    if not is_current or _note(node, "state") not in ("Done", ""):
        return f"the Machine Config Operator is updating it for MachineConfigPool {pool}"
    is_held = mcp.is_paused(taking[0]) or dig(node, "spec", "unschedulable")
    if is_held or _note(node, "currentConfig") == wanted:
        return None
    return f"it waits for its turn to get the configuration of MachineConfigPool {pool}"


def configuration_failure(node: Json) -> str | None:
    if (state := _note(node, "state")) in ("Degraded", "Unreconcilable"):
        return f"its machine configuration is {state} ({_note(node, 'reason') or 'no reason given'})"
    return None


def _note(node: Json, key: str) -> str:
    return annotations_of(node).get(f"machineconfiguration.openshift.io/{key}", "")
