from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator

from sandbox.ocm.backend import ZONES
from sandbox.world import World

from . import azure, crowd, drain, fleet, health, lab, nodes, placement, subnet
from .measure import Shell

MEASURES = {
    "azure": azure.create,
    "aro": azure.create_aro_infra,
    "inventory": fleet.inventory,
    "audit": fleet.audit,
    "production": fleet.production,
    "health": health.large_cluster,
    "drain": drain.plan,
    "lab": lab.rerun,
    "nodes": nodes.add,
    "subnet": subnet.no_change,
}
# These measure CPU time alone, and so need not wait as long for the simulators.
CPU_ONLY = ("audit", "production", "lab")


def results(world: World) -> Iterator[str]:
    hcp, cluster = world.rosa.hcp, world.clusters["rosa-hcp"]
    marks = {"labels": {placement.INFRA: ""}, "taints": [{"key": placement.INFRA, "effect": "NoSchedule"}]}
    for zone in ZONES:
        world.rosa.backend.seed_pool(hcp, f"infra-{zone[-1]}", 1, zone, **marks)
    shell = crowd.direct_shell(world, cluster)
    yield from placement.no_change(shell, cluster)
    crowd.stop_controllers(world, cluster)
    yield from placement.audit(shell, cluster)


if __name__ == "__main__":
    chosen = sys.argv[1:] or [*MEASURES, "placement"]
    for name, measure in MEASURES.items():
        if name in chosen:
            with World(pace=0.15 if name in CPU_ONLY else 1.0) as sandbox:
                print(*measure(sandbox, Shell(sandbox.folder, sandbox.environment())), sep="\n", flush=True)
    if "placement" not in chosen:
        sys.exit()
    if missing := [program for program in ("jq", "column") if not shutil.which(program)]:
        raise SystemExit(f"Install {' and '.join(missing)}, which the peer needs.")
    with World(pace=0.15) as sandbox:
        for line in results(sandbox):
            print(line, flush=True)
