"""The playbook add_nodes for twenty hosts, beside the same for one."""

from __future__ import annotations

import json
import statistics
from collections.abc import Iterator

from sandbox.world import World

from .measure import ROUNDS, Shell


def add(world: World, shell: Shell) -> Iterator[str]:
    datacenter, times = world.datacenter, {1: list[float](), 20: list[float]()}
    datacenter.cluster.api.ready()
    for _ in range(ROUNDS):
        for number, seconds in times.items():
            datacenter.reset()
            hosts = {"add_nodes_hosts": [datacenter.host(each) for each in range(1, number + 1)]}
            (shell.folder / "hosts.json").write_text(json.dumps(hosts))
            seconds.append(shell.seconds("ansible-playbook runbook.openshift.add_nodes -e @hosts.json"))
            if len(datacenter.cluster.api.items("/api/v1/nodes?labelSelector=sandbox/added")) != number:
                raise SystemExit(f"Not all of {number} hosts joined.")
    one, twenty = map(statistics.median, times.values())
    yield f"add_nodes: one host {one:.0f} s, twenty hosts {twenty:.0f} s, or {twenty / one:.1f} times as long"
