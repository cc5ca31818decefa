# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The infra pools that a cluster needs: one in each zone that runs workloads, since volumes cannot leave theirs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .._core.dicts import Json
from .._core.errors import RunbookError
from .._kube_objects.nodes import INFRA, INFRA_TAINT
from .._kube_objects.taints import lasting
from .._providers.settings import bounds

OWNER = "infra_nodes"
DEFAULT_INSTANCE_TYPE = "m5.xlarge"


def infra_pools(existing: list[Json], zones: list[str], settings: Json, declared: Sequence[Json] = ()) -> list[Json]:
    """A list for `nodepool_set`. A zone that has somebody else's infra pool gets none.

    If the declared list of pools has anything to say of infra pools, it says everything.
    """
    infra = {pool["name"].lower() for pool in existing if INFRA in pool["labels"]}
    if listed := [
        pool
        for pool in declared
        if INFRA in (pool.get("labels") or {})
        or infra & {str(pool.get(key)).strip().lower() for key in ("name", "replaces")}
    ]:
        return listed
    ours = [pool for pool in existing if pool["owner"] == OWNER]
    theirs = [pool for pool in existing if pool["owner"] != OWNER]
    covered = {pool["zone"] for pool in theirs if INFRA in pool["labels"] and bounds(pool)[1]}
    given = [zone.strip().lower() for zone in zones if zone.strip()]
    wanted = list(dict.fromkeys(given)) or _default_zones(existing)
    dropped = {str(pool.get("name" if pool.get("state") == "absent" else "replaces")).lower() for pool in declared}
    pools = []
    for zone in (zone for zone in wanted if zone not in covered):
        # us-east-1a gives infra-a.
        name = "infra-" + re.sub(r"^([a-z]+-)+\d+-?", "", zone) if zone else "infra"
        if name in dropped:
            continue
        if any(pool["name"] == name for pool in theirs):
            raise RunbookError(
                f"There is a pool {name} already that has no infra nodes, and that infra_nodes did not create",
                "Give it the infra label and taint yourself, or leave its zone out of infra_nodes_zones.",
            )
        current = next((pool for pool in ours if pool["name"] == name), None)
        pools.append({**_settings(current, len(wanted), settings), "name": name, "zone": zone, "owner": OWNER})
    return pools


def _default_zones(existing: list[Json]) -> list[str]:
    """Those with untainted nodes. A zone that has an infra pool already keeps it."""
    untainted = [pool for pool in existing if not lasting(pool.get("taints") or [])]
    serving = [pool for pool in untainted if bounds(pool)[0] or pool.get("ready_nodes")]
    infra = [pool for pool in existing if pool["owner"] == OWNER or (INFRA in pool["labels"] and bounds(pool)[1])]
    return sorted({pool["zone"] for pool in [*(serving or untainted or existing), *infra]}, key=str)


def _settings(current: Json | None, zones: int, given: Json) -> Json:
    """The defaults apply at creation only, so a pool that was scaled by hand stays so."""
    given = {key: value for key, value in given.items() if value not in (None, "")}
    defaults: Json = {}
    if current is None:
        defaults |= {} if given.keys() & {"instance_type", "vm_size"} else {"instance_type": DEFAULT_INSTANCE_TYPE}
        defaults |= {} if "autoscaling" in given else {"replicas": 1 if zones > 1 else 2}
    labels = {**(current or {}).get("labels", {}), **given.get("labels", {}), INFRA: ""}
    taints = given.get("taints") or (current or {}).get("taints") or [INFRA_TAINT]
    return defaults | given | {"labels": labels, "taints": taints}
