"""`infra_placement` with nothing to change, and the audit of a large cluster."""

from __future__ import annotations

import json
import os
import re
import statistics
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from sandbox import Json
from sandbox.kubernetes.cluster import Cluster
from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM
from sandbox.openshift.registry import CONFIGS

from . import crowd
from .measure import ROUNDS, Shell

INFRA = "node-role.kubernetes.io/infra"
SMALL, LARGE = 1_000, 10_000
# Only the times of the large audit and its peers, in one turn.
QUICK = bool(os.environ.get("BENCH_QUICK"))
# The unfinished pods that have no toleration with the infra key, which is what the runbook's first command lists.
_QUERY = (
    '.items[] | select(.status.phase | IN("Running", "Pending"))'
    f' | select(any(.spec.tolerations[]?; .key == "{INFRA}") | not)'
    ' | [.metadata.namespace, .metadata.name, .spec.nodeName // "-"] | @tsv'
)


def no_change(shell: Shell, cluster: Cluster) -> Iterator[str]:
    if QUICK:
        return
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


class Times(NamedTuple):
    """Seconds on the clock, and of CPU in a command's own processes and in the servers that answer it."""

    clock: float
    own: float
    servers: float


def audit(shell: Shell, cluster: Cluster) -> Iterator[str]:
    ours = shell.playbook("audit", [{"runbook.openshift.infra_placement_info": {}}])
    peer = f"oc get pods -A -o json | jq -r '{_QUERY}' | sort | column -t > peer.txt"
    download = "oc get --raw /api/v1/pods > pods.json"
    commands = {"the whole audit": ours, "oc | jq": peer, "the bare download": download}
    crowd.add_nodes(cluster.api)
    crowd.add_namespaces(cluster.api)
    crowd.add_pods(cluster.api, range(SMALL))
    small = None if QUICK else shell.compare(ours)[0]
    crowd.add_pods(cluster.api, range(SMALL, LARGE))

    workloads = _workloads_listed(shell, ours)
    mine, theirs, bare = times = _median_times(shell, list(commands.values()))
    counts = {sum(row["pods"] for row in workloads), (shell.folder / "peer.txt").read_text().count("team-")}
    if counts != {LARGE}:
        raise SystemExit(f"Both should have listed {LARGE} pods, and listed {counts}.")

    kilobytes = (shell.folder / "pods.json").stat().st_size / LARGE / 1000
    yield f"{crowd.NODES} nodes and {LARGE} pods of {kilobytes:.1f} KB in {len(workloads)} workloads"
    for name, each in zip(commands, times, strict=True):
        yield f"{name:30} {each.clock:5.1f} s; of CPU {each.own:5.1f} s, and {each.servers:4.1f} s in the servers"
    yield f"  {theirs.clock / mine.clock:.1f} times as fast (target: 5)"
    with_servers = (theirs.own + theirs.servers) / (mine.own + mine.servers)
    yield f"  1/{theirs.own / mine.own:.1f} of the CPU time, and 1/{with_servers:.1f} with that of the servers"
    yield f"  {mine.clock / bare.clock:.1f} times the time of the bare download"
    if small is None:
        return
    my_memory, their_memory, bare_memory = map(shell.megabytes, commands.values())
    yield f"  {my_memory:.0f} MB, against {their_memory:.0f} MB for oc | jq and {bare_memory:.0f} MB for the download"
    yield f"  1/{their_memory / my_memory:.1f} of the memory (target: 1/10)"
    yield f"  {mine.clock / small.seconds:.1f} times the time for {SMALL} pods (limit: 10)"
    yield f"  {my_memory / small.megabytes:.1f} times the memory for {SMALL} pods (limit: 2)"


def _workloads_listed(shell: Shell, command: str) -> list[Json]:
    """Those of the crowd, without the platform's own."""
    result = re.search(r"^ok: \[localhost\] => (.*)", shell.run(f"{command} -v"), re.MULTILINE)
    rows = json.loads(result[1])["workloads_not_tolerating"] if result else []
    return [row for row in rows if row["namespace"].startswith("team-")]


def _median_times(shell: Shell, commands: list[str]) -> list[Times]:
    """The commands take turns."""
    turns: dict[str, list[Times]] = {command: [] for command in commands}
    for _ in range(1 if QUICK else ROUNDS):
        for command in commands:
            turns[command].append(_times(shell, command))
    return [Times(*map(statistics.median, zip(*each, strict=True))) for each in turns.values()]


def _times(shell: Shell, command: str) -> Times:
    servers = psutil.Process().children(recursive=True)

    def servers_seconds() -> float:
        return float(sum(each.cpu_times().user + each.cpu_times().system for each in servers))

    start, servers_before = time.perf_counter(), servers_seconds()
    own = shell.processor_seconds(command)
    return Times(time.perf_counter() - start, own, servers_seconds() - servers_before)
