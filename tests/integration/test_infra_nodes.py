"""The playbook infra_nodes, through the real ansible-playbook."""

from functools import partial

import pytest

from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM

INFRA = "node-role.kubernetes.io/infra"
POOLS = ["infra-a", "infra-b", "infra-c"]
HCP = ("--limit", "rosa-hcp")


@pytest.mark.oldest
def test_check_run_rerun_and_teardown(playbook, hcp, rosa, writes):
    planned = playbook("lab", "--limit", "rosa", "--check", "--diff")
    assert planned.changes[:4] == [*(("create", name) for name in POOLS), ("update", "monitoring/prometheusOperator")]
    checks = [check for step in planned.report["clusters"][1]["steps"] for check in step["checks"]]
    assert {each["id"] for each in checks if each["status"] == "deferred"} == {
        "eligible_nodes",
        "infra_capacity",
        "volume_reach",
    }
    assert (planned.changed, writes()) == ({"rosa-classic": 0, "rosa-hcp": 2}, [])

    first = playbook("lab", "--limit", "rosa")
    assert (first.changes, first.changed) == (planned.changes, planned.changed)
    sent = [write.split()[0] for write in writes() if "leases" not in write]
    assert sent == ["POST"] * 3 + ["create"] + ["patch"] * 3
    assert [cluster["steps"][-1]["facts"]["flavor"] for cluster in first.report["clusters"]] == ["classic", "hcp"]
    assert "deferred" not in str(first.report)
    page = (first.folder / "reports" / "report.md").read_text()
    assert "| machine-config-daemon | tolerates every taint | absent |" in page
    before, after = page.split("before the move")[1].split("after the move")
    assert ("(infra): none" in before, "(worker): " in before, "(worker): " in after) == (True, True, False)

    again = playbook("infra_nodes", *HCP)
    assert (again.changed, again.report["verdict"], writes()) == ({"rosa-hcp": 0}, "pass", [])

    planned = playbook("lab_teardown", *HCP, "--check")
    assert writes() == []
    assert playbook("lab_teardown", "--limit", "rosa").changes == planned.changes
    assert planned.changes[-4:] == [("revert", "dns"), *(("delete", name) for name in POOLS)]
    assert not rosa.hcp.pools.keys() & set(POOLS)
    assert hcp.api.get(config_map_path(PLATFORM)) == {}


def test_the_settings_of_infra_pools_are_read_as_those_of_any_pool(module, hcp, writes):
    pools = partial(module, "infra_nodepools", provider="rosa", cluster="rosa-hcp", kubeconfig=hcp.kubeconfig)
    planned = pools(check=True, zones=" US-East-1a", settings={"vm_size": "m5.2xlarge", "replicas": "3"})
    assert [(each["name"], each["instance_type"], each["replicas"]) for each in planned["nodepools"]] == [
        ("infra-a", "m5.2xlarge", 3)
    ]
    refused = pools(fails=True, settings={"replica": 3})
    assert (refused["failure"]["code"], "replica." in refused["msg"], writes()) == ("invalid_input", True, [])


def test_a_host_that_asks_for_nothing_is_only_audited(playbook, hcp, writes):
    played = playbook("infra_nodes", *HCP, openshift_lab=False)
    assert [step["module"] for step in played.report["clusters"][0]["steps"]] == ["infra_placement_info"]
    assert writes() == []


def test_a_broken_config_stops_the_run_before_a_pool_is_created(playbook, hcp, writes):
    labels = {"monitoringconfigmaps.openshift.io/skip-validate-webhook": "true"}
    broken = {"metadata": {"name": PLATFORM, "labels": labels}, "data": {"config.yaml": "'{{ 7*7 }}': 1"}}
    hcp.api.create(config_map_path(PLATFORM).rpartition("/")[0], broken)
    played = playbook("infra_nodes", *HCP, fails=True, openshift_lab=False, infra_nodes_state="present")
    assert "does not accept the key {{ 7*7 }}" in played.report["clusters"][0]["steps"][-1]["error"]
    assert "create" not in (played.folder / "reports" / "report.md").read_text().partition("### Changes")[2]
    assert (played.changed, writes()) == ({"rosa-hcp": 0}, [])


def test_pools_stay_while_somebody_elses_setting_needs_them(playbook, hcp, rosa, writes):
    aws = {"instance_type": "m5.xlarge", "tags": {"runbook-openshift-owner": "infra_nodes"}}
    rosa.backend.seed_pool(rosa.hcp, "infra-a", 2, aws_node_pool=aws, labels={INFRA: ""})
    hcp.api.patch(f"{CONTROLLERS}/default", {"spec": {"nodePlacement": {"nodeSelector": {"matchLabels": {INFRA: ""}}}}})
    played = playbook("infra_nodes", *HCP, fails=True, infra_nodes_state="absent")
    assert (
        "The pools stay. Sent to the infra nodes by settings that this module did not make: ingress/default"
        in played.output
    )
    assert writes() == []


def test_another_clusters_kubeconfig_is_not_reverted(playbook, rosa, writes):
    other = rosa.classic.inside.admin_kubeconfig
    played = playbook("lab_teardown", *HCP, fails=True, openshift_kubeconfig=other)
    assert ("The kubeconfig is for another cluster" in played.output, writes()) == (True, [])


def test_infra_pools_are_upgraded_and_are_not_unlisted(playbook, hcp, rosa):
    aws = {"instance_type": "m5.xlarge", "tags": {"runbook-openshift-owner": "infra_nodes"}}
    rosa.backend.seed_pool(
        rosa.hcp, "infra-a", 2, aws_node_pool=aws, labels={INFRA: ""}, version={"id": "openshift-v4.19.28"}
    )
    declared = {"infra_nodes_state": "present", "infra_nodes_zones": ["us-east-1a"], "audit_drift_fails": True}
    declared["openshift_nodepools"] = [{"name": name} for name in rosa.hcp.pools if name != "infra-a"]
    played = playbook("audit", *HCP, fails=True, infra_nodes_pool={"version": "control_plane"}, **declared)
    assert ("upgrade", "infra-a") in played.changes
    assert played.checks("drift")["rosa-hcp"]["status"] == "fail"
    assert played.checks("unlisted_pools") == {}
