"""Modules on a bastion, through a real sshd on loopback."""

import getpass
import os
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sandbox.binaries import ensure_ssh
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import Stage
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


def test_progress_and_the_trace_come_live_from_a_bastion(bastion, aro, world, environment, tmp_path, secrets):
    aro.lab.inside.api.ready()
    aro.aro.stuck_at = Stage.CREATING
    pool = {"provider": "aro_hcp", "cluster": "aro-lab", "name": "far", "instance_type": "Standard_D4s_v5"}
    pool |= {"replicas": 1, "kubeconfig": str(aro.lab.inside.admin_kubeconfig), "wait_timeout": 240}
    task = {"runbook.openshift.nodepool": pool, "environment": aro.environment() | {"NO_PROXY": "127.0.0.1"}}
    task["environment"]["REQUESTS_CA_BUNDLE"] = environment["REQUESTS_CA_BUNDLE"]
    play = {"hosts": "aro-lab", "gather_facts": False, "vars": bastion, "tasks": [task]}
    (tmp_path / "play.yml").write_text(yaml.safe_dump([play]))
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
