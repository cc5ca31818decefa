"""Finding a thousand clusters beside Ansible's own start, and auditing a hundred beside ten."""

from __future__ import annotations

import json
import statistics
from collections.abc import Iterator

import yaml

from sandbox.azure.aro_backend import HcpCluster
from sandbox.ocm import frontend
from sandbox.ocm.backend import RosaCluster
from sandbox.world import World

from .measure import ROUNDS, Shell


def inventory(world: World, shell: Shell) -> Iterator[str]:
    frontend.PAGE_CAP = 100
    # Holding each answer to upstream's schema is the simulators' time, not ours.
    for service in world.services:
        service.validators.clear()
    lab, hcp = world.azure.lab, world.rosa.hcp
    world.azure.aro.clusters = [HcpCluster(f"aro-{number}", lab.resource_group, lab.inside) for number in range(500)]
    world.rosa.backend.clusters = [RosaCluster(f"rosa-{number}", hcp.inside, hosted=True) for number in range(500)]
    sources = [{"provider": "aro_hcp"}, {"provider": "rosa"}]
    (shell.folder / "fleet.openshift.yml").write_text(
        json.dumps({"plugin": "runbook.openshift.clusters", "sources": sources})
    )
    ours, start = (f"ansible-inventory --graph -i {source}" for source in ("fleet.openshift.yml", "one,"))
    assert shell.run(ours).count("  |--") - 3 == 1000
    found, bare = map(
        statistics.median, zip(*((shell.seconds(ours), shell.seconds(start)) for _ in range(ROUNDS)), strict=True)
    )
    yield f"1,000 clusters: {found:.1f} s, which is {found - bare:.1f} s beyond Ansible's start ({found / bare:.1f}x)"


def audit(world: World, shell: Shell) -> Iterator[str]:
    seconds = {size: shell.seconds(_audit_of(size, world, shell)) for size in (10, 100)}
    page = (shell.folder / "reports" / "report.html").stat().st_size / 1e6
    yield (
        f"audit: {seconds[10]:.0f} s for 10 hosts, {seconds[100]:.0f} s for 100 ({seconds[100] / seconds[10]:.1f}x); "
        f"its page has {page:.1f} MB"
    )


def worker(world: World, shell: Shell) -> Iterator[str]:
    command = _audit_of(10, world, shell)
    forked = shell.processor_seconds(command)
    separate = shell.processor_seconds(f"{command} -e openshift_separate_python=true")
    yield (
        f"audit of 10 hosts: {forked:.0f} s of CPU from Ansible's worker, and {separate:.0f} s with a Python for each "
        f"module ({separate / forked:.1f}x)"
    )


def _audit_of(size: int, world: World, shell: Shell) -> str:
    """The command that audits so many hosts, which are all one ROSA cluster."""
    variables = yaml.safe_load(world.inventory.read_bytes())["rosa"]["hosts"]["rosa-hcp"]
    variables |= {"openshift_cluster": "rosa-hcp", "openshift_nodepools": [{"name": "workers-0", "replicas": 2}]}
    world.clusters["rosa-hcp"].api.ready()
    hosts = {"rosa": {"hosts": {f"cluster-{number}": variables for number in range(size)}}}
    (shell.folder / "hosts.json").write_text(json.dumps(hosts))
    return "ansible-playbook -i hosts.json runbook.openshift.audit"
