"""Every reader, on files as people save them and on files past the limits."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.hosts import read_hosts
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.nmstate import read_network_config
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_signin import read_credentials
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_config import KubeTarget
from ansible_collections.runbook.openshift.plugins.module_utils._core import files
from ansible_collections.runbook.openshift.plugins.module_utils._core.credential_files import read_pull_secret
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.module_utils._core.input_files import given_document
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.files import read_identities
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.naming import COMPONENTS

GUID, MAC = "c1000000-0000-4000-8000-00000000000a", "52:54:00:aa:00:01"
NO_HOSTS = dict.fromkeys(("hosts", "hosts_csv", "hosts_csv_ignore", "nodes_config", "host_defaults"))
NETWORK = {"interfaces": [{"name": "eth0", "type": "ethernet", "mac-address": MAC}]}
KUBECONFIG = {
    "clusters": [{"name": "a", "cluster": {"server": "https://api.example:6443"}}],
    "users": [{"name": "a", "user": {"token": "t"}}],
    "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
    "current-context": "a",
}
READERS = {
    "hosts CSV": (f"Host,MAC\nworker-1,{MAC}\n", lambda path: read_hosts(NO_HOSTS | {"hosts_csv": path})),
    "nodes-config.yaml": (
        yaml.safe_dump({"hosts": [{"hostname": "w", "interfaces": [{"name": "eth0", "macAddress": MAC}]}]}),
        lambda path: read_hosts(NO_HOSTS | {"nodes_config": path}),
    ),
    "NMState": (yaml.safe_dump(NETWORK), read_network_config),
    "Azure credentials": (
        json.dumps(dict.fromkeys(("subscriptionId", "tenantId", "clientId", "clientSecret"), GUID), indent=2),
        lambda path: read_credentials({"azure_creds": path}, "azure_creds"),
    ),
    "identities": (
        json.dumps({key: {"clientID": GUID} for key in COMPONENTS}, indent=2),
        lambda path: read_identities(given_document({"file": path}, "file")),
    ),
    "infra": ("infraID: a\nregion: eastus2\n", lambda path: given_document({"infra_json": path}, "infra_json")),
    "pull secret": (
        json.dumps({"auths": {"registry.example": {"auth": "YTpi"}}}, indent=2),
        lambda path: read_pull_secret({"pull_secret": path}),
    ),
    "kubeconfig": (yaml.safe_dump(KUBECONFIG), lambda path: KubeTarget({"kubeconfig": path}).configuration().host),
}
VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "empty lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "stray spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "title": lambda text: f"# From the platform team\n{text}".encode(),
}
_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
_MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 12))
PAST_LIMITS = {
    "aliases": (_ALIASES, "more than 200,000 values"),
    "merges": (_MERGES, "more than 200,000 values"),
    "a cycle": ("a: &a [*a]", "more than 50 levels"),
    "brackets": ("[" * 100_000, "more than 50 levels"),
    "mappings": ("{a: " * 60 + "}" * 60, "more than 50 levels"),
    "size": ("#" * 5_000_000, "larger than"),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("reader", READERS)
def test_a_variant_gives_the_clean_result(reader, variant, tmp_path):
    text, read = READERS[reader]
    (tmp_path / "clean").write_text(text)
    (tmp_path / "saved").write_bytes(VARIANTS[variant](text))
    assert read(str(tmp_path / "saved")) == read(str(tmp_path / "clean")) is not None


@pytest.mark.parametrize("reader", sorted(READERS.keys() - {"hosts CSV"}))
@pytest.mark.parametrize("kind", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused(kind, reader, tmp_path):
    (tmp_path / "file").write_text(PAST_LIMITS[kind][0])
    with pytest.raises(InputError, match=PAST_LIMITS[kind][1]):
        READERS[reader][1](str(tmp_path / "file"))


def test_an_alias_bomb_is_refused_within_a_memory_cap():
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (150 << 20,) * 2);"
        f"from {given_document.__module__} import parse; parse(sys.stdin.buffer.read(), 'It')"
    )
    done = subprocess.run([sys.executable, "-c", script], input=_MERGES, capture_output=True, text=True, check=False)
    assert "InputError: It has more than 200,000 values" in done.stderr


def test_scratch_files_are_private_and_a_killed_runs_are_swept_but_not_a_live_ones(tmp_path):
    (tmp_path / ".secret.draft-0").write_text("left")
    (tmp_path / ".runbook-scratch-0").mkdir()
    (tmp_path / ".runbook-scratch-0" / "kubeconfig").write_text("left")
    with files.private_folder(tmp_path) as live:
        (live / "kubeconfig").write_text("in use")
        files.sweep(tmp_path)
        files.write_atomically(tmp_path / "secret", "new", 0o600)
        assert {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {
            live.name: 0o700,
            "secret": 0o600,
        }


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch])
def test_an_empty_scratch_file_is_swept_once_it_is_old_unless_its_run_lives(tmp_path, make):
    new, old = tmp_path / ".runbook-scratch-new", tmp_path / ".runbook-scratch-old"
    with files.private_folder(tmp_path) as live:
        make(new)
        make(old)
        os.utime(old, (0, 0))
        os.utime(live, (0, 0))
        files.sweep(tmp_path)
        assert set(tmp_path.iterdir()) == {new, live}


def test_a_pipe_with_a_scratch_name_does_not_stall_the_sweep(tmp_path):
    os.mkfifo(pipe := tmp_path / ".runbook-scratch-0")
    script = f"import sys, pathlib; from {files.__name__} import sweep; sweep(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, timeout=60)
    assert pipe.is_fifo()


def test_a_kubeconfigs_key_outlasts_a_killed_run_only_until_the_next(tmp_path):
    keyed = KUBECONFIG | {"users": [{"name": "a", "user": {"client-key-data": "a2V5"}}]}
    script = (
        f"import os, sys; from {KubeTarget.__module__} import KubeTarget;"
        "KubeTarget({'kubeconfig_content': sys.stdin.read()}).configuration();"
    )

    def left_after(ending):
        options = {"input": json.dumps(keyed), "text": True, "env": os.environ | {"TMPDIR": str(tmp_path)}}
        subprocess.run([sys.executable, "-c", script + ending], check=True, **options)
        return [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]

    if sys.platform == "linux":
        assert left_after("os._exit(0)") == []
    # As on macOS, which has no files in memory.
    script = f"import ctypes; ctypes.CDLL.memfd_create = None; {script}"
    assert left_after("os._exit(0)") == ["key"]
    assert (left_after("sys.exit(0)"), list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("registry", [{"auth": ""}, {"email": "a@example.com"}, "YTpi"])
def test_a_pull_secret_without_a_login_is_refused(registry):
    with pytest.raises(InputError, match="names no registry with an 'auth'"):
        read_pull_secret({"pull_secret_content": json.dumps({"auths": {"registry.example": registry}})})
