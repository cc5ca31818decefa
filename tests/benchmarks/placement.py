"""`infra_placement` with nothing to change, and the audit of a large cluster."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from sandbox import Json
from sandbox.kubernetes.cluster import Cluster
from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM
from sandbox.openshift.registry import CONFIGS

from . import crowd
from .measure import Shell

INFRA = "node-role.kubernetes.io/infra"
SMALL, LARGE = 1_000, 10_000
# The unfinished pods that have no toleration with the infra key, which is what the runbook's first command lists.
_QUERY = (
    '.items[] | select(.status.phase | IN("Running", "Pending"))'
    f' | select(any(.spec.tolerations[]?; .key == "{INFRA}") | not)'
    ' | [.metadata.namespace, .metadata.name, .spec.nodeName // "-"] | @tsv'
)


def no_change(shell: Shell, cluster: Cluster) -> Iterator[str]:
    ours = shell.playbook("place", [{"runbook.openshift.infra_placement": {}}])
    shell.run(ours)
    config, router, registry = map(
        cluster.api.get, (config_map_path(PLATFORM), f"{CONTROLLERS}/default", f"{CONFIGS}/cluster")
    )
    tasks = [
        {"kubernetes.core.k8s_info": {"kind": "Node", "label_selectors": [INFRA]}},
        _patch(config, data=config["data"]),
        _patch(router, spec={"nodePlacement": router["spec"]["nodePlacement"]}),
        _patch(registry, spec={key: registry["spec"][key] for key in ("nodeSelector", "tolerations")}),
    ]
    peer = shell.playbook("core", tasks)
    writes = []
    for command in (ours, peer):
        before = len(cluster.writes())
        if "changed=0" not in shell.run(command):
            raise SystemExit(f"{command} changed something.")
        writes.append(len(cluster.writes()) - before)
    mine, theirs = shell.compare(ours, peer)
    yield f"infra_placement, no change     {mine.seconds:5.1f} s, {writes[0]} writes"
    yield f"k8s_info and three k8s tasks   {theirs.seconds:5.1f} s, {writes[1]} writes"
    yield f"  {theirs.seconds / mine.seconds:.1f} times as fast (target: 2)"


def _patch(live: Json, **fields: Json) -> Json:
    metadata = {key: value for key, value in live["metadata"].items() if key in ("name", "namespace")}
    definition = {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": metadata, **fields}
    return {"kubernetes.core.k8s": {"definition": definition, "merge_type": "merge"}}


def audit(shell: Shell, cluster: Cluster) -> Iterator[str]:
    ours = shell.playbook("audit", [{"runbook.openshift.infra_placement_info": {}}])
    peer = f"oc get pods -A -o json | jq -r '{_QUERY}' | sort | column -t"
    download = "oc get --raw /api/v1/pods > pods.json"
    crowd.add_nodes(cluster.api)
    crowd.add_pods(cluster.api, range(SMALL))
    (small,) = shell.compare(ours)
    crowd.add_pods(cluster.api, range(SMALL, LARGE))

    result = re.search(r"^ok: \[localhost\] => (.*)", shell.run(f"{ours} -v"), re.MULTILINE)
    rows = json.loads(result[1])["workloads_not_tolerating"] if result else []
    counts = {sum(row["pods"] for row in rows if row["namespace"].startswith("team-")), shell.run(peer).count("team-")}
    if counts != {LARGE}:
        raise SystemExit(f"Both should have listed {LARGE} pods, and listed {counts}.")

    mine, theirs, bare = shell.compare(ours, peer, download)
    size = (shell.folder / "pods.json").stat().st_size
    yield f"{crowd.NODES} nodes and {LARGE} pods of {size / LARGE / 1000:.1f} KB, besides the platform's own"
    for name, cost in {"the whole audit": mine, "oc | jq": theirs, "the bare download": bare}.items():
        yield f"{name:30} {cost.seconds:5.1f} s, {cost.megabytes:4.0f} MB"
    yield f"  {theirs.seconds / mine.seconds:.1f} times as fast (target: 4)"
    yield f"  1/{theirs.megabytes / mine.megabytes:.1f} of the memory (target: 1/10)"
    yield f"  {mine.seconds / bare.seconds:.1f} times the time of the bare download"
    yield f"  {mine.seconds / small.seconds:.1f} times the time for {SMALL} pods (limit: 10)"
    yield f"  {mine.megabytes / small.megabytes:.1f} times the memory for {SMALL} pods (limit: 2)"
