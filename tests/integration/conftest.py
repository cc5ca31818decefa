import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from sandbox.kubernetes.api import eventually
from sandbox.world import World

PACE = 0.15
INFRA = "node-role.kubernetes.io/infra"


@pytest.fixture(scope="session")
def shared_world():
    with World(PACE) as world:
        yield world


@pytest.fixture
def world(shared_world):
    shared_world.reset()
    yield shared_world
    defects = list(shared_world.defects)
    shared_world.defects.clear()
    assert defects == []


@pytest.fixture
def aro(world):
    return world.azure


@pytest.fixture
def rosa(world):
    return world.rosa


@pytest.fixture
def hcp(rosa):
    """The cluster rosa-hcp, from within, with every workload rolled out."""
    inside = Inside(rosa)
    yield inside
    for path in reversed(inside.made):
        inside.api.delete(path, gracePeriodSeconds=0, propagationPolicy="Background")


class Inside:
    def __init__(self, rosa):
        self.rosa, self.cluster, self.platform = rosa, rosa.hcp.inside, rosa.platforms["rosa-hcp"]
        self.api, self.kubeconfig = self.cluster.api, self.cluster.admin_kubeconfig
        self.made = []
        self.platform.settle()

    def add_infra(self, zones="ab", labels=None, taints=None):
        """A Ready node in each zone. It returns their names."""
        marks = {
            "labels": {INFRA: ""} if labels is None else labels,
            "taints": [{"key": INFRA, "effect": "NoSchedule"}] if taints is None else taints,
        }
        names = []
        for zone in zones:
            name = f"own-{len(self.rosa.hcp.pools)}"
            pool = self.rosa.backend.seed_pool(self.rosa.hcp, name, 1, f"us-east-1{zone}", **marks)
            names.append(pool.groups[0].machines[0].name)
        for name in names:
            eventually(lambda name=name: "not-ready" not in str(self.api.get(f"/api/v1/nodes/{name}")["spec"]), name)
        return names

    def create(self, collection, body):
        """An object that is deleted after the test."""
        self.made.append(f"{collection}/{body['metadata']['name']}")
        return self.api.create(collection, body)

    def reader(self, name, *rules):
        """The kubeconfig of a user who may only read, each rule being API groups and resources."""
        rbac, verbs = "/apis/rbac.authorization.k8s.io/v1", ["get", "list", "watch"]
        rules = [{"apiGroups": groups, "resources": resources, "verbs": verbs} for groups, resources in rules]
        self.create(f"{rbac}/clusterroles", {"metadata": {"name": name}, "rules": rules})
        binding = {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": name}]}
        self.create(f"{rbac}/clusterrolebindings", {"metadata": {"name": name}, **binding})
        return self.cluster.kubeconfig(name)


@pytest.fixture
def writes(world):
    """Returns the writes that any server has logged since the test began, or since the last call."""
    servers = [*world.services, *world.clusters.values()]
    seen = [len(server.writes()) for server in servers]

    def new():
        logs = [server.writes() for server in servers]
        fresh = [write for log, start in zip(logs, seen, strict=True) for write in log[start:]]
        seen[:] = map(len, logs)
        return fresh

    return new


@pytest.fixture
def environment(world, tmp_path):
    """What commands run in. A test may edit it."""
    # ansible-core 2.16 looks for an async job in the account's home, but starts it in $HOME.
    return world.environment() | {"HOME": str(tmp_path), "ANSIBLE_ASYNC_DIR": str(tmp_path), "ANSIBLE_NOCOLOR": "1"}


@pytest.fixture
def module(environment, tmp_path):
    """Runs a module in a process of its own, as Ansible does, and returns its result."""

    def run(module_name, /, *, check=False, fails=False, **arguments):
        arguments |= {"_ansible_check_mode": check, "_ansible_diff": True}
        if module_name not in ("cluster_info", "boundary_info", "infra_placement", "infra_placement_info"):
            arguments = {"provider": "aro_hcp", "cluster": "aro-lab"} | arguments
        if not module_name.endswith("_info"):
            arguments.setdefault("wait_timeout", 90)
        command = [sys.executable, "-m", f"ansible_collections.runbook.openshift.plugins.modules.{module_name}"]
        given = json.dumps({"ANSIBLE_MODULE_ARGS": arguments}, default=str)
        done = subprocess.run(
            command, input=given, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
        result = json.loads(done.stdout)
        assert bool(result.get("failed")) == fails, result.get("msg")
        result["status"] = {check["id"]: check["status"] for check in result.get("checks", [])}
        return result

    return run


@dataclass
class Played:
    status: int
    output: str
    folder: Path

    @property
    def report(self):
        return json.loads((self.folder / "reports" / "report.json").read_bytes())

    @property
    def changes(self):
        steps = [step for cluster in self.report["clusters"] for step in cluster["steps"]]
        return [(change["action"], change["name"]) for step in steps for change in step["changes"]]

    @property
    def changed(self):
        """Each host's count in the recap."""
        recap = [line.split() for line in self.output.rpartition("PLAY RECAP")[2].splitlines() if "changed=" in line]
        return {words[0]: int(words[3].removeprefix("changed=")) for words in recap}


@pytest.fixture
def playbook(environment, tmp_path):
    """Runs the real ansible-playbook on one of our playbooks, or on a list of tasks for aro-lab."""

    def run(what, *flags, fails=False, **variables):
        if isinstance(what, list):
            (tmp_path / "play.yml").write_text(
                yaml.safe_dump([{"hosts": "aro-lab", "gather_facts": False, "tasks": what}])
            )
        name = "play.yml" if isinstance(what, list) else f"runbook.openshift.{what}"
        command = ["ansible-playbook", name, *flags, "--extra-vars", json.dumps(variables, default=str)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, env=environment, cwd=tmp_path, text=True, check=False, **streams)
        assert bool(done.returncode) == fails, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return Played(done.returncode, done.stdout, tmp_path)

    return run
