"""Where a module runs: in a fork of Ansible's worker, or in a Python of its own. No test here starts a cluster."""

import os
import re
import signal
import socket
import subprocess
import time

import pytest
import yaml

from sandbox.web import Fault

pytestmark = pytest.mark.oldest

SHOW = {"runbook.openshift.cluster_info": {"provider": "aro_hcp", "cluster": "aro-lab"}}
SEPARATE = {"vars": {"openshift_separate_python": "yes"}}
TRACE_LINE = r"(GET|POST) https://127\.0\.0\.1:\d+/\S* \d{3} \d+ms retries=\d id=\S+"


def expect(*conditions):
    return {"ansible.builtin.assert": {"that": list(conditions)}}


def packed(output):
    """The names of the tasks whose module Ansible has packed and started."""
    return [part.partition("]")[0] for part in output.split("TASK [") if "Using module file" in part]


@pytest.fixture
def scratch(environment, tmp_path):
    """Gives the modules' scratch folders."""
    (tmp_path / "tmp").mkdir()
    environment["TMPDIR"] = str(tmp_path / "tmp")
    return lambda: list((tmp_path / "tmp").glob(".runbook-scratch-*"))


@pytest.fixture
def silent(world):
    """A server that never answers, and a task that asks it with an embedded key."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        url = f"https://127.0.0.1:{server.getsockname()[1]}"
        kubeconfig = world.clusters["aro-lab"].control_plane.kubeconfig(url, "patient")
        yield server, {"runbook.openshift.infra_placement_info": {"kubeconfig": str(kubeconfig)}}


def test_both_places_give_the_same_results_and_the_same_trace(playbook, aro, environment, tmp_path, secrets):
    environment |= {"RUNBOOK_TRACE": "trace.log", "ANSIBLE_LOG_PATH": str(tmp_path / "ansible.log")}
    aro.arm.faults.append(Fault("GET", "openShiftClusters", 503, times=1))
    missing = {"runbook.openshift.cluster_info": {"provider": "aro_hcp", "cluster": "{{ '{' ~ '{ 7*7 }' ~ '}' }}"}}
    misspelt = {"runbook.openshift.cluster_info": {"provider": "aro_hcp", "clutser": "aro-lab"}}
    tasks = []
    for name, task in {"shown": SHOW, "missing": missing, "misspelt": misspelt}.items():
        tasks += [
            task | {"name": name, "register": "near", "ignore_errors": True},
            task | {"name": f"{name} apart", "register": "far", "ignore_errors": True} | SEPARATE,
            expect(*(f"near.get('{key}') == far.get('{key}')" for key in ("clusters", "failed", "msg", "failure"))),
            expect("'trace' not in near and 'trace' not in far", "near.clusters is defined or near is failed"),
        ]
        if name == "missing":
            tasks += [{"ansible.builtin.set_fact": {"said": "{{ near.msg }}"}}, expect("'7*7' in said")]
    other_path = {"name": "another path", "environment": {"PYTHONPATH": str(tmp_path)}}
    earlier = len(aro.arm.requests)
    played = playbook([*tasks, SHOW | other_path, SHOW | {"delegate_to": "localhost"}], "-vvv")

    assert packed(played.output) == ["shown apart", "missing apart", "misspelt apart", "another path"]
    lines = (tmp_path / "trace.log").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(rf"\S+ \[aro-lab\] {TRACE_LINE}", line)] == []
    assert len(lines) == len(aro.arm.requests[earlier:]) - 1 == len(re.findall(TRACE_LINE, played.output))
    assert sum("retries=1" in line for line in lines) == 1
    assert secrets("".join(lines)) == []
    assert " azure." not in (tmp_path / "ansible.log").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="su would ask for a password")
def test_with_become_a_change_is_made_and_recorded(playbook, aro, environment):
    environment["ANSIBLE_BECOME_ALLOW_SAME_USER"] = "true"
    # su keeps the environment, which has the sign-in.
    become = {"name": "as root", "become": True, "become_method": "su"}
    pool = {"provider": "aro_hcp", "cluster": "aro-lab", "name": "workers", "tags": {"team": "a"}}
    del environment["KUBECONFIG"]
    played = playbook([{"runbook.openshift.nodepool": pool} | become, {"runbook.openshift.report": None}], "-vvv")
    assert (packed(played.output), played.changes) == (["as root"], [("update", "workers")])
    assert aro.lab.pools["workers"].tags["team"] == "a"


def test_a_home_that_cannot_be_written_is_not_needed(playbook, environment, tmp_path):
    environment |= {"HOME": os.devnull, "ANSIBLE_HOME": str(tmp_path), "ANSIBLE_REMOTE_TMP": str(tmp_path)}
    played = playbook([SHOW, SHOW | SEPARATE, {"runbook.openshift.report": None}])
    assert played.report["verdict"] == "pass"


def test_an_item_of_a_loop_leaves_nothing_to_the_next(playbook, environment, scratch, world):
    signed_in = {"AZURE_SECRET": environment.pop("AZURE_SECRET")}
    looped = {"loop": [0, 1], "register": "looped", "ignore_errors": True}
    no_cluster = world.clusters["aro-lab"].control_plane.kubeconfig(world.azure.arm.url, "lost")
    playbook(
        [
            SHOW | looped | {"environment": "{{ [signed_in, {}][item] }}", "vars": {"signed_in": signed_in}},
            expect("looped.results[0].clusters | length == 1", "looped.results[1].failure.code == 'no_credentials'"),
            {"runbook.openshift.infra_placement_info": {"kubeconfig": str(no_cluster)}} | looped,
            expect("looped.results[0].checks == looped.results[1].checks", "'404' in looped.results[1] | string"),
        ]
    )
    assert scratch() == []


def test_a_tasks_timeout_ends_its_module(playbook, silent, scratch):
    server, task = silent
    played = playbook([task | {"timeout": 5}], fails=True)
    assert re.search(r"5 second|\(5\)", played.output)
    assert scratch() == []
    with server.accept()[0] as connection:
        connection.settimeout(5)
        while connection.recv(4096):
            pass


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_the_module_and_no_key_is_on_the_disk(silent, scratch, environment, tmp_path, number):
    server, task = silent
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "aro-lab", "gather_facts": False, "tasks": [task]}]))
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = ["ansible-playbook", "play.yml"]
    with subprocess.Popen(command, env=environment, cwd=tmp_path, process_group=0, **quiet) as run:
        connection = server.accept()[0]
        folders = scratch()
        time.sleep(0.3)
        os.killpg(run.pid, number)
    assert folders == []
    assert run.returncode != 0
    with connection:
        connection.settimeout(10)
        while connection.recv(4096):
            pass


def test_any_task_removes_the_secrets_that_a_killed_run_left(module, scratch, tmp_path):
    left = tmp_path / "tmp" / ".runbook-scratch-0"
    left.mkdir()
    (left / "kubeconfig").write_text("left")
    module("cluster_info", provider="aro_hcp")
    assert not left.exists()
