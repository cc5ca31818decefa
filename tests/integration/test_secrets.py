"""Every playbook, failing and passing, as AAP would run it at its most talkative. Each secret is a host variable."""

import json
import re
import subprocess
import uuid
from pathlib import Path

import pytest
import yaml

from tools.reference import ROOT

HASTY = dict.fromkeys((f"{role.name}_wait_timeout" for role in (ROOT / "roles").iterdir()), 0)
WRONG = f"wrong-{uuid.uuid4()}"
REFUSED = dict.fromkeys(("openshift_secret", "openshift_ocm_client_secret", "openshift_api_key"), WRONG)
# In an order in which each has work to do, with the variables that make it fail.
FAILING = {
    "nodepools": HASTY,
    "aro_hcp_lab": HASTY,
    "aro_hcp_cluster": HASTY,
    "infra_nodes": HASTY,
    "private_cluster": HASTY,
    "add_nodes": {"add_nodes_defaults": {"redfish": {"username": "admin", "password": WRONG}}},
    "maintain_nodes": {"maintain_nodes_names": ["missing"]},
    "remove_nodes": {"add_nodes_defaults": {"redfish": {"username": "admin", "password": WRONG}}},
    "lab": REFUSED,
    "upgrade": REFUSED | {"cluster_upgrade_version": "latest_patch"},
    "audit": REFUSED,
    "production": REFUSED,
    "adopt": REFUSED | {"adopt_dir": "adopted"},
    "cluster_access": REFUSED | {"cluster_access_create_user": True, "cluster_access_password": WRONG},
    "merge_reports": {"report_merge": ["missing.json"]},
    "bundle": {"bundle_playbooks": "missing"},
    "private_cluster_destroy": HASTY,
    "aro_hcp_cluster_destroy": HASTY,
    "lab_teardown": HASTY,
}
# The bundle's own test looks into the archive, which needs the package index.
PASSING = {
    "merge_reports": ['-e{"report_merge":["reports/report.json"]}'],
    "bundle": ["--check"],
    "upgrade": ["--limit=onprem", "-ecluster_upgrade_version=4.20.8"],
    "adopt": ["-eadopt_dir=adopted"],
}
ALWAYS = {
    "nodepools": ["--limit=!aro-new"],
    "aro_hcp_lab": ["--limit=!aro-new"],
    "maintain_nodes": [
        "--limit=onprem",
        "-emaintain_nodes_names=worker-1 maintain_nodes_tasks=tasks.yml maintain_nodes_soak_seconds=0",
    ],
    "remove_nodes": [
        "--limit=onprem",
        "-eremove_nodes_names=worker-1 remove_nodes_confirm=onprem remove_nodes_soak_seconds=0",
    ],
}


@pytest.fixture
def vaulted(world, environment):
    """The inventory with each credential's content in place of its path, and none in the environment."""
    groups = world.groups(with_new_host=True)
    shared = {
        "openshift_secret": environment.pop("AZURE_SECRET"),
        "openshift_ocm_client_secret": environment.pop("OCM_CLIENT_SECRET"),
    }
    for host in (host for group in groups.values() for host in group["hosts"].values()):
        for holder in (host, host.get("private_link_operator", {})):
            names = [name for name in holder if name.endswith(("kubeconfig", "secret", "signing_key", "creds"))]
            holder.update(
                {
                    name: Path(holder[name]).read_text()
                    for name in names
                    if "private_access" not in name and Path(holder[name]).exists()
                }
            )
        host.update(shared)
    path = world.folder / "vaulted.yml"
    path.write_text(yaml.safe_dump(groups))
    environment["ANSIBLE_INVENTORY"] = str(path)


@pytest.fixture
def sweep(world, environment, secrets, tmp_path, vaulted):
    """Runs a playbook twice, failing and passing, and searches all that it has printed or left."""
    # The modules' command lines, and all that is left in a temporary folder, end up where we look.
    environment |= {"SANDBOX_WIRE": json.dumps({"log": str(tmp_path / "wire.log")}), "TMPDIR": str(tmp_path)}
    environment |= {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "tests" / "faults" / "callback_plugins")}
    environment["RUNBOOK_TRACE"] = str(tmp_path / "trace.log")

    def run(name, *always):
        (world.folder / "failing.json").write_text(json.dumps(FAILING[name]))
        (tmp_path / "play.yml").write_text(f"- import_playbook: runbook.openshift.{name}\n")
        for fails, flags in ((True, [f"-e@{world.folder}/failing.json"]), (False, PASSING.get(name, []))):
            line = " ".join(f"'{flag}'" for flag in ("-vvv", "--diff", *always, *flags))
            command = ["ansible-runner", "run", ".", "--playbook=play.yml", f"--cmdline={line}"]
            options = {"env": environment, "cwd": tmp_path, "stdin": subprocess.DEVNULL, "text": True}
            done = subprocess.run(command, capture_output=True, check=False, **options)
            assert bool(done.returncode) == fails, f"{name}: {done.stdout[-6000:]}"
            assert "Traceback" not in done.stdout
            text = "".join(path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file())
            assert (secrets(text), WRONG in text) == ([], False), f"after {name}"

    return run


def test_a_sample_shows_or_leaves_no_secret(sweep, world, tmp_path):
    assert FAILING.keys() == {path.stem for path in (ROOT / "playbooks").iterdir()}
    world.clusters["aro-lab"].api.ready()
    sweep("production", "--limit=aro-lab")
    assert "/token " in (tmp_path / "trace.log").read_text()


@pytest.mark.thorough
@pytest.mark.timeout(3600)
def test_no_playbook_shows_or_leaves_a_secret(sweep, world, tmp_path, record_property):
    world.start_clusters()
    (tmp_path / "tasks.yml").write_text("- ansible.builtin.debug: {var: maintain_nodes_node}\n")
    for name in FAILING:
        sweep(name, *ALWAYS.get(name, []))
    assert '["command"' in (tmp_path / "wire.log").read_text()
    trace = (tmp_path / "trace.log").read_text()
    for path in ("/token ", "/subscriptions/", "/api/clusters_mgmt/", "/api/v1/nodes", "/redfish/v1/", "/portforward?"):
        assert path in trace
    assert [value for value in re.findall(r"[?&](?:s|h|c|continue)=([^& ]*)", trace) if value != "*"] == []
    events = list(tmp_path.glob("artifacts/*/job_events/*"))
    assert len(events) > 1000
    record_property("secrets", f"{2 * len(FAILING)} runs and {len(events)} events showed no secret")
