"""Audits, the example inventories, and what AAP does with our playbooks."""

import html
import json
import re
import shutil
import subprocess
from xml.etree.ElementTree import fromstring, parse

import pytest
import yaml

from ansible_collections.runbook.openshift.plugins.plugin_utils._report import stored
from sandbox.processes import free_ports
from sandbox.web import Fault
from tools import aap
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


@pytest.mark.parametrize("name", [pytest.param("nodepools", marks=pytest.mark.oldest), "production", "audit"])
def test_survey_answers_work_as_strings(name, playbook):
    answers = {each["variable"]: str(each["default"]) for each in aap.survey(name)["survey_spec"]["spec"]}
    assert playbook(name, "--check", "--limit=aro-lab", **answers).changes == [("update", "workers")]


def test_the_workflows_nodes_run_on_two_workers_and_end_in_one_report(inventory, environment, aro, tmp_path):
    pool = {"instance_type": "Standard_D4s_v5", "replicas": 1}
    hosts = ["one", "two"]
    inventory({name: {"openshift_nodepools": [{"name": name, **pool}]} for name in hosts})
    artifacts, pools = {}, {}

    def start(node, limit):
        """The worker's folder is gone when it ends, as a job's pod is."""
        folder = tmp_path / f"{node['identifier']}-{limit}"
        shutil.copytree(ROOT / "aap" / "playbooks", folder / "project")
        (folder / "env").mkdir()
        (folder / "env" / "extravars").write_text(json.dumps(artifacts | node["extra_data"]))
        (folder / "env" / "cmdline").write_text(f"--limit {limit}" + " --check" * (node.get("job_type") == "check"))
        name = node["unified_job_template"].removeprefix("OpenShift ")
        line = f"ansible-runner transmit . -p {name}.yml | ansible-runner worker | ansible-runner process out"
        return folder, subprocess.Popen(
            line, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        )

    nodes = yaml.safe_load((ROOT / "aap/vars/templates.yml").read_bytes())["controller_workflows"][0][
        "simplified_workflow_nodes"
    ]
    for node in (node for node in nodes if "approval_node" not in node):
        for folder, job in [start(node, limit) for limit in (["all"] if node["job_slice_count"] == 1 else hosts)]:
            output = job.communicate()[0]
            assert (folder / "out" / "artifacts" / "rc").read_text() == "0", output
            events = [json.loads(path.read_bytes()) for path in (folder / "out" / "artifacts" / "job_events").iterdir()]
            artifacts |= next(each for each in events if each["event"] == "playbook_on_stats")["event_data"][
                "artifact_data"
            ]
            assert environment["AZURE_SECRET"] not in json.dumps(events)
        pools[node["identifier"]] = list(aro.lab.pools)[1:]

    assert [pools[name] for name in ("plan", "canary", "rollout")] == [[], ["one"], ["one", "two"]]
    assert sum(name.startswith("runbook_report_plan_") for name in artifacts) == 2
    [merged] = stored.read("artifact:report", artifacts)
    made = {
        cluster["name"]: [
            change["name"] for step in cluster["steps"] if not step["check_mode"] for change in step["changes"]
        ]
        for cluster in merged["clusters"]
    }
    assert (made, merged["finished"]) == ({"one": ["one"], "two": ["two"]}, True)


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
