"""Audits, the example inventories, and what AAP does with our playbooks."""

import html
import re
import shutil
from xml.etree.ElementTree import fromstring, parse

import pytest

from sandbox.processes import free_ports
from sandbox.web import Fault
from tools.reference import ROOT


def test_an_audit_needs_only_the_right_to_read_and_goes_on_past_what_it_cannot(
    playbook, inventory, user, world, hcp, writes, tmp_path
):
    reader = {"openshift_kubeconfig": user(world.clusters["aro-lab"], "runbook-audit")}
    pools = [{"name": "workers", "replicas": 2, "labels": {"a": "b"}, "version": "4.21.5"}]
    hosts = {
        "aro-lab": reader | {"openshift_nodepools": pools},
        "settled": reader | {"openshift_nodepools": [{"name": "workers", "replicas": 2}]},
        "rosa-hcp": {"openshift_kubeconfig": user(hcp.cluster, "runbook-audit"), "infra_nodes_state": "present"},
    }
    inventory(hosts | {"cut-off": {"openshift_cloud_environment": f"https://127.0.0.1:{free_ports(1)[0]}"}})
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    copy = {"report_copy_host": "localhost", "report_copy_dir": tmp_path / "kept", "awx_job_id": 7}
    played = playbook("audit", fails=True, report_customer="Example <Corp>", report_logo="logo.svg", **copy)
    assert played.verdicts == {"aro-lab": "warn", "settled": "pass", "rosa-hcp": "warn", "cut-off": "unknown"}
    drift = played.checks("drift")
    assert [drift[host]["status"] for host in ("aro-lab", "settled", "rosa-hcp", "cut-off")] == [
        "warn",
        "pass",
        "warn",
        "unknown",
    ]
    assert "upgrade nodepool workers: version 4.21.3 -> 4.21.5" in drift["aro-lab"]["evidence"]["changes"]
    assert (set(played.changed.values()), writes()) == ({0}, [])
    suites = parse(tmp_path / "kept" / "7" / "report.xml").getroot()
    assert [suite.get("name") for suite in suites if suite.get("errors") != "0"] == ["cut-off"]
    page = (tmp_path / "reports" / "report.html").read_text()
    assert ("Example &lt;Corp&gt;" in page, '<img src="data:image/svg+xml;base64,' in page) == (True, True)
    playbook("audit", "--limit=aro-lab", fails=True, audit_fail_on="warn")


def test_each_example_inventory_plans_its_runbook(playbook, world, hcp, private, onprem, environment, tmp_path, writes):
    (tmp_path / ".kube").mkdir()
    for name, cluster in {
        "shop": "aro-lab",
        "billing": "rosa-hcp",
        "management": "management",
        "factory": "onprem",
    }.items():
        shutil.copy(world.clusters[cluster].admin_kubeconfig, tmp_path / ".kube" / name)
    for name in ("operator-credentials.json", "pull-secret.json", "signing.key"):
        shutil.copy(world.folder / name, tmp_path)
    host = onprem.host(3)
    ours = {
        "shop:": "aro-lab:",
        "production": "aro-lab-rg",
        "kata_pull_secret: ~/pull-secret.json": f"kata_pull_secret: {world.azure.sandboxed.pull_secret_file}",
        "billing:": "rosa-hcp:",
        "https://oidc.example/payments": private.management.issuer,
        "example.com": "sandbox.example",
        "52:54:00:aa:00:03": host["mac"],
        "bmc-3.example": host["redfish"]["address"],
    }
    folder = shutil.copytree(ROOT / "examples" / "inventory", tmp_path / "inventory")
    for path in folder.iterdir():
        text = path.read_text()
        for theirs, own in ours.items():
            text = text.replace(theirs, own)
        path.write_text(text)
    environment["ANSIBLE_INVENTORY"] = str(folder)
    planned = playbook("production", "--check", bmc_password=onprem.datacenter.bmc.password)
    wanted = {("create", "sandboxed"), ("create", "infra-a"), ("create", "clusters/payments"), ("boot", "worker-3")}
    assert (wanted - set(planned.changes), writes()) == (set(), [])


@pytest.mark.oldest
@pytest.mark.parametrize("name", ["audit", "production"])
def test_a_services_text_stays_text_in_every_file(name, playbook, inventory, aro, tmp_path):
    text = "=-<script>A{{ 7*7 }}Z {% raw %} \"a\" 'b' | ]]> &lt;\nnext"
    aro.lab.pools["workers"].tags["team"] = text
    aro.arm.faults.append(Fault("GET", "/usages", 400, {"error": {"code": "Odd", "message": text}}))
    pools = [{"name": "workers", "tags": {"team": "other"}}]
    inventory(
        {
            "aro-lab": {"openshift_nodepools": pools},
            "refused": {"openshift_nodepools": [{"name": "workers", "replicas": 9}]},
        }
    )
    played = playbook(name, "--diff", fails=True, report_junit_fail_on="warn", report_artifact="plan")
    assert played.verdicts == {"aro-lab": "warn", "refused": "unknown"}
    assert text in played.checks("quota")["refused"]["summary"]
    assert text in played.checks("drift")["aro-lab"]["evidence"]["changes"][0]
    files = {path.suffix: path.read_text() for path in (tmp_path / "reports").iterdir()}
    assert "A49Z" not in played.output + "".join(files.values())
    assert (text in html.unescape(files[".html"]), "<script>" in files[".html"]) == (True, False)
    line = text.replace("\n", " ")
    assert any(line in case.get("name") for case in fromstring(files[".xml"]).iter("testcase"))
    assert (line in re.sub(r"\\(.)", r"\1", files[".md"]), "<script>" in files[".md"]) == (True, False)
