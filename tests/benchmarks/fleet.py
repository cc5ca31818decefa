"""Finding a thousand clusters, auditing a hundred, and rolling a change out to both numbers."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

import yaml

import released
from sandbox import Json
from sandbox.azure.aro_backend import HcpCluster
from sandbox.ocm import frontend
from sandbox.ocm.backend import RosaCluster
from sandbox.world import World

from .measure import Shell, medians

HOSTS = int(os.environ.get("BENCH_HOSTS") or 100)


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
    found, bare = medians(shell.seconds, (ours, start))
    yield f"1,000 clusters: {found:.1f} s, which is {found - bare:.1f} s beyond Ansible's start ({found / bare:.1f}x)"


def audit(world: World, shell: Shell) -> Iterator[str]:
    world.clusters["rosa-hcp"].api.ready()
    variables = yaml.safe_load(world.inventory.read_bytes())["rosa"]["hosts"]["rosa-hcp"]
    variables["openshift_nodepools"] = [{"name": "workers-0", "replicas": 2}]
    command = _playbook_on("audit", HOSTS, variables, shell)
    seconds = []
    for each in (shell.with_released_collection(), shell):
        seconds.append(each.processor_seconds(command))
        verdicts = [cluster["verdict"] for cluster in each.report()["clusters"]]
        if verdicts != ["warn"] * HOSTS:
            raise SystemExit(f"The audit did not warn of each host's drift: {verdicts}")
    before, now = seconds
    page = (shell.folder / "reports" / "report.html").stat().st_size / 1e6
    yield (
        f"audit of {HOSTS} hosts: {now:.1f} s of CPU, and {before:.1f} s at {released.COMMIT}; "
        f"1/{before / now:.1f} of it (limit: 1/6). Its page has {page:.1f} MB"
    )


def production(world: World, shell: Shell) -> Iterator[str]:
    """Each host has the same change planned. The canary makes it, so the others take their turns with nothing to do."""
    world.rosa.ocm.validators.clear()
    # With no access to the cluster's API, a host costs only a few requests to OCM.
    shell = Shell(shell.folder, {name: value for name, value in shell.environment.items() if name != "KUBECONFIG"})
    variables = {
        "openshift_provider": "rosa",
        "openshift_nodepools": [{"name": "workers-0", "auto_repair": False}],
        "openshift_fail_on": "never",
        "production_fail_on": "never",
    }
    # Ansible itself gives each host's task the lists of all hosts.
    bare = {"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.debug": {}}] * 4}
    (shell.folder / "bare.json").write_text(json.dumps([bare]))
    seconds, bare_seconds = [], []
    for size in (HOSTS, 10 * HOSTS):
        world.rosa.reset()
        seconds.append(shell.processor_seconds(_playbook_on("production", size, variables, shell)))
        clusters = shell.report()["clusters"]
        rolled_out = [each for each in clusters if any(_applied_pools(step) for step in each["steps"])]
        if len(rolled_out) != size:
            raise SystemExit(f"Only {len(rolled_out)} of {size} hosts had their turn.")
        bare_seconds.append(shell.processor_seconds("ansible-playbook -i hosts.json bare.json"))
    few, many = seconds
    yield (
        f"production: {few:.1f} s of CPU for {HOSTS} clusters, and {many:.1f} s for {10 * HOSTS}; "
        f"{many / few:.1f} times as much (linear: at most 10)"
    )
    few, many = bare_seconds
    yield f"four debug tasks on the same hosts: {few:.1f} s and {many:.1f} s; {many / few:.1f} times as much"


def _applied_pools(step: Json) -> bool:
    return bool(step["module"] == "nodepool_set" and not step["check_mode"])


def _playbook_on(playbook: str, size: int, variables: Json, shell: Shell) -> str:
    """The command that runs it on so many hosts, which are all one ROSA cluster."""
    variables = variables | {"ansible_connection": "local", "openshift_cluster": "rosa-hcp"}
    hosts = {"rosa": {"hosts": {f"cluster-{number}": variables for number in range(size)}}}
    (shell.folder / "hosts.json").write_text(json.dumps(hosts))
    return f"ansible-playbook -i hosts.json runbook.openshift.{playbook}"
