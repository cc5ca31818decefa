"""The playbooks, through the real ansible-playbook."""

import json
import os
import re
import signal
import subprocess
import time

import pytest
import yaml

from sandbox.azure.arm import forbid
from sandbox.kubernetes.machines import Stage
from sandbox.openshift.sandboxed import NAMESPACE
from sandbox.processes import free_ports

ARO = ("--limit", "aro-lab")


@pytest.mark.oldest
def test_check_run_rerun_and_teardown(playbook, writes, aro, environment):
    del environment["ANSIBLE_PYTHON_INTERPRETER"]
    planned = playbook("lab", *ARO, "--check", "--diff")
    assert planned.changes[:2] == [("update", "workers"), ("create", "kata-nodepool")]
    assert planned.changes[-1] == ("prove", "runbook.openshift/kata=true")
    assert '+    "instance_type": "Standard_D4s_v5"' in planned.output
    assert playbook("lab_teardown", *ARO, "--check", "--diff").changes == []
    assert writes() == []

    first = playbook("lab", *ARO)
    assert first.changes == planned.changes
    assert [write.split()[0] for write in writes() if "/subscriptions/" in write] == ["PATCH", "PUT"]
    assert "kata-nodepool: done (2/2 nodes Ready, 2 VMs Succeeded)" in first.output
    assert "RETRYING" not in first.output
    assert first.report["verdict"] == "pass"
    traced = first.report["clusters"][0]["steps"][-1]["facts"]["nodes"]
    assert [(node["pool"], node["vm"]["instance_type"]) for node in traced] == [
        *[("kata-nodepool", "Standard_D4s_v5")] * 2,
        *[("workers", "Standard_D4s_v6")] * 3,
    ]
    assert aro.lab.pools["kata-nodepool"].properties["version"]["id"] == "4.21.3"

    assert playbook("lab", *ARO).changed == {"aro-lab": 0}
    assert writes() == []

    assert playbook("lab_teardown", *ARO).changes[-2:] == [("delete", NAMESPACE), ("delete", "kata-nodepool")]
    assert list(aro.lab.pools) == ["workers"]


def test_a_host_that_is_no_lab_gets_only_what_it_declares(playbook, writes, aro):
    aro.aro.seed_pool(aro.lab, "kata-nodepool", "Standard_D4s_v5", "4.21.3").tags["runbook-openshift-owner"] = "lab"
    assert playbook("lab_teardown", openshift_lab="false").changes == []
    aro.aro.remove_pool(aro.lab, aro.lab.pools["kata-nodepool"])
    assert playbook("aro_hcp_lab", openshift_lab="false", openshift_nodepools=[]).report["verdict"] == "pass"
    assert writes() == []


def test_teardown_spares_a_pool_that_the_lab_did_not_create(playbook, writes, aro):
    aro.aro.seed_pool(aro.lab, "kata-nodepool", "Standard_D4s_v5", "4.21.3")
    assert "was not created by owner 'lab'" in " ".join(playbook("lab_teardown", *ARO).output.split())
    assert writes() == []


def test_check_mode_issues_no_credential_and_a_real_run_does(playbook, writes, aro, tmp_path):
    variables = {"openshift_kubeconfig": tmp_path / "admin", "cluster_access_request_admin": True}
    variables["kata_pull_secret"] = aro.sandboxed.pull_secret_file.read_text()
    planned = playbook("aro_hcp_lab", "--check", "--diff", **variables)
    assert (planned.report["verdict"], writes()) == ("unknown", [])
    real = playbook("aro_hcp_lab", "-vvv", "--diff", **variables)
    assert (real.report["verdict"], real.changes[:3]) == ("pass", planned.changes)


BAD_INPUT = {
    "size": "does not support the VM size Standard_D2s_v5",
    "no credentials": "No Azure credentials were found",
    "another cluster": "The kubeconfig is for another cluster",
    "unreachable": "Could not reach the Kubernetes API",
    "403": "Azure answered 403 AuthorizationFailed",
    "not a list": "openshift_nodepools",
}


@pytest.mark.parametrize("case", BAD_INPUT)
def test_bad_input_fails_before_any_write_and_still_gives_a_report(case, playbook, writes, world, environment):
    variables = {
        "size": {"openshift_nodepools": [{"name": "small", "instance_type": "Standard_D2s_v5", "replicas": 1}]},
        "another cluster": {"openshift_kubeconfig": world.clusters["onprem"].admin_kubeconfig},
        "unreachable": {"openshift_host": f"https://127.0.0.1:{free_ports(1)[0]}"},
        "not a list": {"openshift_nodepools": {"name": "workers"}},
    }.get(case, {})
    if case == "no credentials":
        del environment["AZURE_SECRET"]
    if case == "403":
        world.azure.arm.faults.append(forbid("GET", "/usages"))
    played = playbook("aro_hcp_lab", fails=True, **variables)
    errors = [step["error"] for step in played.report["clusters"][0]["steps"] if step["error"]]
    assert len(errors) == 1
    assert errors[0].count(BAD_INPUT[case]) == 1
    verdict = "unknown" if case in ("no credentials", "unreachable", "403") else "fail"
    assert (played.report["verdict"], played.report["finished"], writes()) == (verdict, True, [])


def test_one_failed_host_does_not_stop_another(playbook, world, environment, tmp_path):
    groups = yaml.safe_load(world.inventory.read_bytes())
    groups["aro_hcp"]["hosts"]["a-typo"] = None
    (tmp_path / "two.yml").write_text(yaml.safe_dump(groups))
    environment["ANSIBLE_INVENTORY"] = str(tmp_path / "two.yml")
    played = playbook("aro_hcp_lab", "--check", fails=True)
    assert [(each["name"], each["verdict"]) for each in played.report["clusters"]] == [
        ("a-typo", "fail"),
        ("aro-lab", "deferred"),
    ]
    assert "The clusters there are: aro-lab" in played.output


@pytest.mark.oldest
def test_progress_is_live_and_an_interrupted_run_leaves_a_report_and_resumes(
    playbook, aro, environment, tmp_path, writes
):
    aro.aro.stuck_at = Stage.CREATING
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["ansible-playbook", "runbook.openshift.aro_hcp_lab"]
    with subprocess.Popen(command, env=environment, cwd=tmp_path, text=True, process_group=0, **streams) as run:
        line = next(line for line in run.stdout if "kata-nodepool: 0/2 nodes Ready, 2 VMs Creating" in line)
        aro.lab.pools["kata-nodepool"].group.stuck_at = Stage.READY
        # ansible-core deadlocks if a worker is killed in the instant between sending a line and unlocking its queue.
        time.sleep(0.3)
        os.killpg(run.pid, signal.SIGINT)
        run.communicate()
    assert re.fullmatch(r"\[aro-lab\] kata-nodepool: .*, \d+s\n", line)
    assert run.returncode != 0
    report = json.loads((tmp_path / "reports" / "report.json").read_bytes())
    assert (report["finished"], report["verdict"]) == (False, "unknown")
    assert report["clusters"][0]["steps"][-1]["outcome"] == "unfinished"
    assert "kata-nodepool" in [change["name"] for change in report["clusters"][0]["steps"][-1]["changes"]]

    writes()
    assert playbook("aro_hcp_lab").report["verdict"] == "pass"
    assert [write for write in writes() if "/subscriptions/" in write] == []


@pytest.mark.oldest
def test_no_secret_shows_and_a_clusters_text_stays_text(playbook, world, environment, tmp_path):
    kubeconfig = yaml.safe_load(world.clusters["aro-lab"].admin_kubeconfig.read_bytes())
    secrets = [environment.pop("AZURE_SECRET"), kubeconfig["users"][0]["user"]["client-key-data"]]
    (tmp_path / "vault.yml").write_text(
        yaml.safe_dump({"openshift_kubeconfig": kubeconfig, "openshift_secret": secrets[0]})
    )
    pool = world.azure.lab.pools["workers"]
    pool.operation.status, pool.complaint = "Failed", "{{ 7*7 }} <b>"
    played = playbook("aro_hcp_lab", "-vvv", "-e@vault.yml", fails=True, openshift_lab=False, openshift_nodepools=[])
    everything = played.output + "".join(path.read_text() for path in (tmp_path / "reports").iterdir())
    assert [secret for secret in secrets if secret in everything] == []
    assert "failed. {{ 7*7 }} <b>" in played.report["clusters"][0]["steps"][-1]["error"]


@pytest.mark.oldest
def test_modules_work_in_a_users_own_play(playbook, environment):
    defaults = {"group/runbook.openshift.azure": {"provider": "aro_hcp", "secret": environment.pop("AZURE_SECRET")}}
    listing = {"runbook.openshift.nodepool_info": {"cluster": "aro-lab", "query": "[0].version"}, "register": "found"}
    expectation = {"ansible.builtin.assert": {"that": "found.query_result == '4.21.3'"}}
    variants = [{}, {"delegate_to": "localhost"}, {"async": 60, "poll": 1}, {"no_log": True}]
    tasks = [task for variant in variants for task in (listing | variant, expectation)]
    played = playbook([{"module_defaults": defaults, "block": tasks}, {"runbook.openshift.report": None}])
    assert [step["module"] for step in played.report["clusters"][0]["steps"]] == ["nodepool_info"]
