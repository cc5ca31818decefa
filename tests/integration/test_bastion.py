"""Modules on a bastion, through a real sshd on loopback."""

import getpass
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from sandbox.binaries import ensure_ssh
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import NODES, Stage
from sandbox.processes import free_ports

pytestmark = pytest.mark.oldest


def as_root_without_its_account(command, folder):
    """As root, sshd wants an account named sshd and the folder /var/empty. Only it can see the ones that it gets."""
    accounts = folder / "passwd"
    accounts.write_text(Path("/etc/passwd").read_text() + "sshd:x:65533:65534::/nonexistent:/bin/false\n")
    (folder / "var" / "empty").mkdir(0o755, parents=True)
    steps = [["mount", "--bind", str(accounts), "/etc/passwd"], ["mount", "--bind", str(folder / "var"), "/var"]]
    script = " && ".join(map(shlex.join, [*steps, ["exec", *command]]))
    return ["unshare", "--mount", "sh", "-c", script]


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def bastion(tmp_path):
    """The variables of a host that is reached through it."""
    programs, (port,) = ensure_ssh(), free_ports(1)
    for key in ("host", "user"):
        subprocess.run([programs / "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": tmp_path / "host",
        "AuthorizedKeysFile": tmp_path / "user.pub",
        "StrictModes": "no",
        "PasswordAuthentication": "no",
        "PidFile": "none",
    }
    (tmp_path / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    command = [str(programs / "sshd"), "-D", "-e", "-f", str(tmp_path / "sshd_config")]
    if os.geteuid() == 0:
        command = as_root_without_its_account(command, tmp_path)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: server.poll() is not None or listens(port), "sshd")
            assert server.poll() is None
            yield {
                "ansible_connection": "ssh",
                "ansible_host": "127.0.0.1",
                "ansible_port": port,
                "ansible_user": getpass.getuser(),
                "ansible_ssh_private_key_file": str(tmp_path / "user"),
                "ansible_ssh_executable": str(programs / "ssh"),
                "ansible_ssh_args": f"-F /dev/null -o UserKnownHostsFile={tmp_path / 'known_hosts'}",
                "ansible_ssh_transfer_method": "piped",
                "ansible_remote_tmp": str(tmp_path / "remote"),
                "ansible_python_interpreter": sys.executable,
            }
        finally:
            server.send_signal(signal.SIGTERM)


def save_play(folder, aro, environment, module, arguments, variables):
    own = {"provider": "aro_hcp", "cluster": "aro-lab", "kubeconfig": str(aro.lab.inside.admin_kubeconfig)}
    task = {
        f"runbook.openshift.{module}": own | arguments,
        "environment": aro.environment() | {"NO_PROXY": "127.0.0.1"},
    }
    task["environment"]["REQUESTS_CA_BUNDLE"] = environment["REQUESTS_CA_BUNDLE"]
    play = {"hosts": "aro-lab", "gather_facts": False, "vars": variables, "tasks": [task]}
    (folder / "play.yml").write_text(yaml.safe_dump([play]))


def test_ctrl_c_stops_further_writes_with_pipelining(bastion, aro, environment, tmp_path):
    aro.lab.inside.api.ready()
    aro.aro.stuck_at = Stage.BOOTED
    # The module inherits this, which tells it from every other process.
    marker = f"RUNBOOK_HEARTBEAT_FILE={bastion['ansible_remote_tmp']}".encode()

    def module_runs():
        for path in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if marker in path.read_bytes():
                    return True
        return False

    options = {"pools": [{"name": "large", "replaces": "workers", "replicas": 2}], "soak_seconds": 0}
    save_play(tmp_path, aro, environment, "nodepool_set", options, bastion | {"ansible_pipelining": True})
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(["ansible-playbook", "play.yml"], env=environment, cwd=tmp_path, text=True, **streams) as run:
        assert any("create nodepool large" in line for line in run.stdout)
        # ansible-core deadlocks if a worker is killed in the instant between sending a line and unlocking its queue.
        assert any("2 VMs Succeeded" in line for line in run.stdout)
        time.sleep(0.3)
        os.killpg(run.pid, signal.SIGINT)
    assert module_runs()
    aro.lab.pools["large"].group.stuck_at = Stage.READY
    eventually(lambda: not module_runs(), "the end of the module", 120)
    assert list(aro.lab.pools) == ["workers", "large"]
    assert [node for node in aro.lab.inside.api.items(NODES) if node["spec"].get("unschedulable")] == []


def test_progress_and_the_trace_come_live_from_a_bastion(bastion, aro, world, environment, tmp_path, secrets):
    aro.lab.inside.api.ready()
    aro.aro.stuck_at = Stage.CREATING
    pool = {"name": "far", "instance_type": "Standard_D4s_v5", "replicas": 1, "wait_timeout": 240}
    save_play(tmp_path, aro, environment, "nodepool", pool, bastion)
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment["RUNBOOK_TRACE"] = "trace.log"
    lines, traced_by_then = [], ""
    with subprocess.Popen(["ansible-playbook", "play.yml"], env=environment, cwd=tmp_path, text=True, **streams) as run:
        for line in run.stdout:
            lines.append(line)
            if "far: 0/1 nodes Ready, 1 VM Creating" in line:
                traced_by_then = (tmp_path / "trace.log").read_text()
                aro.lab.pools["far"].group.stuck_at = Stage.READY
    output = "".join(lines)
    assert run.returncode == 0, output
    assert output.count("[aro-lab] create nodepool far") == output.count("far: done") == 1
    assert "PUT https://" in traced_by_then
    assert (tmp_path / "remote").is_dir()
    assert secrets(output + (tmp_path / "trace.log").read_text()) == []
