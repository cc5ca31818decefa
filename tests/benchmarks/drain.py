# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan of a drain in a large cluster."""

from __future__ import annotations

from collections.abc import Iterator

from sandbox.world import World

from . import crowd
from .measure import Shell

PODS, DRAINED = 10_000, 5


def plan(world: World, _: Shell) -> Iterator[str]:
    cluster = world.clusters["onprem"]
    shell = crowd.direct_shell(world, cluster)
    crowd.stop_controllers(world, cluster)
    crowd.add_nodes(cluster.api)
    crowd.add_namespaces(cluster.api)
    crowd.add_pods(cluster.api, range(PODS))
    options = {"nodes": [f"crowd-{number}" for number in range(DRAINED)], "kubeconfig": shell.environment["KUBECONFIG"]}
    ours = f"{shell.playbook('drain', [{'runbook.openshift.node_drain': options}])} --check"
    moving = PODS // crowd.NODES * DRAINED
    if f"The other nodes can take the {moving} pods" not in (output := shell.run(f"{ours} -v")):
        raise SystemExit(f"The plan did not place every pod:\n{output[-3000:]}")
    yield f"The plan to drain {DRAINED} of {crowd.NODES} nodes, with {PODS} pods"
    yield f"  {shell.megabytes(ours):.0f} MB of memory (limit: 200)"
