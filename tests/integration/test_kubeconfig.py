import base64
import subprocess

import pytest
import yaml
from cryptography import x509

from sandbox.azure import aro_frontend
from sandbox.kubernetes.control_plane import encoded


@pytest.mark.oldest
def test_issued_once_then_reused(module, world, environment, writes, tmp_path):
    dest = tmp_path / "new" / "admin"
    assert module("cluster_kubeconfig", dest=dest, check=True)["changed"]
    assert (dest.exists(), writes()) == (False, [])
    first = module("cluster_kubeconfig", dest=dest)
    assert dest.stat().st_mode & 0o777 == 0o600
    assert yaml.safe_load(dest.read_bytes())["users"][0]["user"]["client-key-data"] not in str(first)
    assert world.clusters["aro-lab"].api.ready()
    for arguments in (["get", "nodes"], ["config", "set-context", "--current", "--namespace=default"]):
        subprocess.run(["oc", "--kubeconfig", dest, *arguments], env=environment, check=True, capture_output=True)

    writes()
    again = module("cluster_kubeconfig", dest=dest)
    assert (again["changed"], again["expires_at"]) == (False, first["expires_at"])
    dest.chmod(0o644)
    assert module("cluster_kubeconfig", dest=dest)["changes"][0]["before"] == {"mode": "0644"}
    assert (dest.stat().st_mode & 0o777, writes()) == (0o600, [])


@pytest.mark.oldest
def test_ca_data_without_a_root_works_as_it_does_with_oc(module, world, environment, proxy, tmp_path):
    dest, cluster = tmp_path / "admin", world.clusters["aro-lab"]
    module("cluster_kubeconfig", dest=dest)
    data = yaml.safe_load(dest.read_bytes())["clusters"][0]["cluster"]["certificate-authority-data"]
    assert all(each.subject != each.issuer for each in x509.load_pem_x509_certificates(base64.b64decode(data)))
    assert cluster.api.ready()
    subprocess.run(["oc", "--kubeconfig", dest, "get", "nodes"], env=environment, check=True, capture_output=True)
    assert module("nodepool_info", kubeconfig=dest)["verdict"] == "pass"
    # Only the watch can show the third node.
    through = f"http://127.0.0.1:{proxy.server_address[1]}"
    scaled = module("nodepool", name="workers", replicas=3, kubeconfig=dest, proxy=through)
    assert (scaled["nodepool"]["ready_nodes"], proxy.ports) == (3, {cluster.gate.port})


def test_replaced_when_about_to_expire_or_no_longer_accepted(module, world, tmp_path):
    dest = tmp_path / "admin"
    dest.touch()
    module("cluster_kubeconfig", dest=dest)
    assert module("cluster_kubeconfig", dest=dest, min_validity_minutes=25 * 60, check=True)["changed"]
    document = yaml.safe_load(dest.read_bytes())
    certificate, key = world.clusters["onprem"].control_plane.authority.issue("revoked")
    document["users"][0]["user"] = {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)}
    dest.write_text(yaml.safe_dump(document))
    assert module("cluster_kubeconfig", dest=dest)["changed"]
    assert module("boundary_info", kubeconfig=dest)["hosted"]


def test_an_api_version_that_cannot_issue_a_credential_is_named(module, monkeypatch):
    monkeypatch.setattr(aro_frontend, "API_VERSIONS", ("2026-06-30-preview",))
    refused = module("cluster_kubeconfig", dest="admin", aro_api_version="2026-06-30-preview", fails=True)
    assert (refused["failure"]["code"], "leave aro_api_version out" in refused["msg"]) == ("invalid_input", True)


def test_someone_elses_file_and_an_impossible_path_are_refused(module, world, writes, tmp_path):
    theirs = tmp_path / "config"
    theirs.write_bytes(content := world.clusters["onprem"].admin_kubeconfig.read_bytes())
    assert module("cluster_kubeconfig", dest=theirs, fails=True)["status"]["dest_owned"] == "fail"
    assert module("cluster_kubeconfig", dest=theirs / "below", fails=True)["status"]["dest_writable"] == "fail"
    assert (theirs.read_bytes(), writes()) == (content, [])
