"""node_image, with the real oc."""

import base64
import hashlib
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.onprem.datacenter import VERSION
from sandbox.onprem.joiner import TOKEN
from sandbox.onprem.registry import Registry
from sandbox.onprem.servers import register
from sandbox.openshift.identity import CONFIG


def building(api):
    spaces = [each["metadata"] for each in api.items("/api/v1/namespaces")]
    return [each["name"] for each in spaces if "node-joiner" in each["name"] and "deletionTimestamp" not in each]


def test_built_once_and_again_when_stale(onprem, tmp_path, writes):
    hosts = [onprem.host(1), onprem.host(2, dns="192.0.2.53", root_device_hints={"min_size_gigabytes": "100"})]
    iso, record = tmp_path / "out" / "a.iso", tmp_path / "out" / "a.iso.json"

    def build(listed=hosts, **options):
        return onprem("node_image", hosts=listed, dest="out/a.iso", **options)

    def stale(*listed, **options):
        return [each["before"]["state"] for each in build(*listed, check=True, **options)["changes"]]

    planned = build(check=True)
    assert (writes(), iso.parent.exists()) == ([], False)
    built = build()
    assert (built["changes"], built["sha256"]) == (planned["changes"], hashlib.sha256(iso.read_bytes()).hexdigest())
    assert built["expires_at"] == onprem.api.get(TOKEN)["metadata"]["annotations"]["expiresAt"]
    assert {path.name: path.stat().st_mode & 0o777 for path in iso.parent.iterdir()} == {
        "a.iso": 0o600,
        "a.iso.json": 0o600,
    }
    assert onprem.datacenter.joiner.configs[0]["hosts"][1]["rootDeviceHints"] == {"minSizeGigabytes": 100}
    assert ("Rendering ISO ignition" in str(built["progress"]), building(onprem.api)) == (True, [])

    writes()
    register(onprem.api, "worker-1", hosts[0]["ip"])
    assert (build()["changed"], writes()) == (False, [])
    # As version 0.1.0 wrote it.
    written = json.loads(record.read_bytes())
    del written["inputs"]["IP version"]
    record.write_text(json.dumps(written))
    assert stale() == []
    onprem.datacenter.configure(onprem.api, families=(4, 6))
    assert stale() == ["built with another IP version"]
    onprem.datacenter.configure(onprem.api)
    assert stale([*hosts, onprem.host(3)]) == ["built for other hosts"]
    assert stale(ssh_key_content="ssh-ed25519 AAAA") == ["built with another settings"]
    onprem.create(
        "/api/v1/namespaces/openshift-config/configmaps", {"metadata": {"name": "user-ca-bundle"}, "data": {"a": ""}}
    )
    assert stale() == ["built with another trust bundle"]
    onprem.api.delete(onprem.made[0])
    iso.write_bytes(b"half")
    assert stale() == ["damaged"]
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"expires_at": "2026-01-01T00:00:00Z"}))
    assert stale() == ["valid only until 2026-01-01T00:00:00Z"]
    assert build()["hostnames"] == ["worker-2"]
    assert (build(state="absent")["changed"], list(iso.parent.iterdir())) == (True, [])


def test_pxe_files_for_another_architecture(onprem, tmp_path):
    options = {"pxe": True, "cpu_architecture": "AArch64", "boot_artifacts_base_url": "http://192.0.2.9/pxe"}
    built = onprem("node_image", hosts=[onprem.host(1)], dest="pxe", **options)
    ends = ("-initrd.img", "-rootfs.img", "-vmlinuz", ".ipxe")
    assert [each["path"] for each in built["files"]] == [f"{tmp_path}/pxe/node.aarch64{end}" for end in ends]


def test_what_stops_a_build_before_it_starts(onprem, world, environment, tmp_path, writes):
    def refusal(**options):
        return onprem("node_image", **{"hosts": [onprem.host(1)], "dest": "a.iso"} | options, fails=True)["msg"]

    assert "Use the module nodepool" in refusal(kubeconfig=world.clusters["aro-lab"].admin_kubeconfig)
    assert "is not trusted" in refusal(ca_cert=onprem.datacenter.cluster.control_plane.authority.certificate)
    assert "cannot be given s390x workers" in refusal(cpu_architecture="s390x")
    assert "[host_name] The name aaa" in refusal(hosts=[onprem.host(1, hostname=f"{'a' * 52}.example.com")])
    onprem.datacenter.configure(onprem.api, families=(4, 6))
    card = {"name": "eno1", "type": "ethernet", "ipv4": {"enabled": True, "dhcp": True}}
    assert "worker-1 gets no IPv6 address" in refusal(hosts=[onprem.host(1, network_config={"interfaces": [card]})])
    register(onprem.api, "old", onprem.host(1)["ip"])
    (tmp_path / "a.iso").write_text("mine")
    environment["PATH"] = str(tmp_path)
    said = refusal()
    assert all(
        each in said
        for each in (
            "as node old does",
            "oc was not found",
            "rsync is not installed",
            "Nothing shows that this module wrote",
        )
    )
    assert writes() == []


def test_a_cluster_whose_release_oc_must_pull(onprem, world):
    registry, settings = Registry(world.context, VERSION), "/api/v1/namespaces/openshift-config"
    images, release = (
        onprem.api.get(f"{settings}/configmaps/installer-images"),
        f"{CONFIG}/clusterversions/version/status",
    )
    auths = json.dumps({"auths": {registry.host: {"auth": base64.b64encode(b"mirror:secret").decode()}}})
    onprem.api.patch(f"{settings}/secrets/pull-secret", {"stringData": {".dockerconfigjson": auths}})
    onprem.api.patch(release, {"status": {"desired": {"image": registry.release}}})
    onprem.api.delete(f"{settings}/configmaps/installer-images")
    try:
        options = {"hosts": [onprem.host(1)], "dest": "a.iso"}
        said = onprem("node_image", **options, fails=True)["msg"]
        assert ("unable to read image" in said, "registry_ca_cert" in said) == (True, True)
        assert onprem("node_image", **options, registry_ca_cert=world.context.authority.certificate)["sha256"]
    finally:
        onprem.api.create(f"{settings}/configmaps", images | {"metadata": {"name": "installer-images"}})


@pytest.mark.parametrize("version", [VERSION, "4.17.9"])
def test_the_cause_of_a_failed_build(onprem, tmp_path, version):
    onprem.datacenter.configure(onprem.api, version=version)
    host = onprem.host(1, network_config={"interfaces": [{"name": "br0", "ipv6": {"enabled": True, "autoconf": True}}]})
    said = onprem("node_image", hosts=[host], dest="out/a.iso", fails=True)["msg"]
    assert "built: staticNetwork configuration is not valid: Autoconf without DHCP" in said
    assert (list((tmp_path / "out").iterdir()), len(onprem.datacenter.joiner.configs)) == ([], 1)


def test_a_failure_that_oc_does_not_notice_ends_the_wait(onprem):
    options = {"hosts": [onprem.host(1)], "dest": "a.iso", "ssh_key_content": "ssh-ed25519 AAAA", "wait_timeout": 40}
    said = onprem("node_image", **options, fails=True)["msg"]
    assert ("built: sshKey: Invalid value" in said, building(onprem.api)) == (True, [])


@pytest.mark.parametrize(("version", "lost"), [(VERSION, ["cat", "rsync"]), ("4.17.9", ["cat"])])
def test_a_build_whose_output_oc_loses_is_started_again(onprem, version, lost):
    onprem.datacenter.configure(onprem.api, version=version)
    onprem.datacenter.joiner.lost = lost.copy()
    built = onprem("node_image", hosts=[onprem.host(1)], dest="a.iso")
    assert (built["hostnames"], building(onprem.api)) == (["worker-1"], [])
    assert str(built["progress"]).count("starting it again") == len(lost)


def test_a_build_pod_that_cannot_start_says_why(onprem, environment, tmp_path):
    nodes = [f"/api/v1/nodes/{each['metadata']['name']}" for each in onprem.api.items("/api/v1/nodes")]
    progress = environment["RUNBOOK_PROGRESS_FILE"] = str(tmp_path / "progress")
    Path(progress).touch()

    def cordon(closed):
        for node in nodes:
            onprem.api.patch(node, {"spec": {"unschedulable": closed}})

    cordon(True)
    with ThreadPoolExecutor() as pool:
        built = pool.submit(onprem, "node_image", hosts=[onprem.host(1)], dest="a.iso")
        try:
            eventually(lambda: "pod cannot start: 0/5 nodes are available" in Path(progress).read_text(), "the reason")
        finally:
            cordon(False)
    assert built.result()["sha256"]


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_build_removes_its_own_namespace(onprem, environment, tmp_path, stop):
    onprem.datacenter.joiner.hangs = True
    other = onprem.create("/api/v1/namespaces", {"metadata": {"name": f"openshift-node-joiner-other{int(stop or 0)}"}})
    options = {"hosts": [onprem.host(1)], "dest": "out/a.iso", "kubeconfig": str(onprem.kubeconfig)}
    if stop:
        (tmp_path / "args").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": options}))
        command = [sys.executable, "-m", "ansible_collections.runbook.openshift.plugins.modules.node_image", "args"]
        with subprocess.Popen(command, env=environment, cwd=tmp_path) as child:
            eventually(
                lambda: (
                    "node-joiner" in str(onprem.api.items("/api/v1/pods?fieldSelector=status.phase=Pending"))
                    or onprem.datacenter.joiner.configs
                ),
                "the build",
            )
            child.send_signal(stop)
    else:
        assert "its namespace removed" in onprem("node_image", **options, wait_timeout=3, fails=True)["msg"]
    assert (building(onprem.api), list((tmp_path / "out").iterdir())) == ([other["metadata"]["name"]], [])
