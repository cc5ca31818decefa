"""cluster_health_info in the sandbox, and the audit that is run every night."""

import json
from datetime import date, timedelta
from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import set_ready
from sandbox.openshift.identity import CONFIG, conditions
from sandbox.openshift.operator import workload
from sandbox.openshift.thanos import alert
from sandbox.world import support_dates

WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
CONSOLE = f"{CONFIG}/clusteroperators/console/status"
UNDECLARED = {"add_nodes_hosts": []}


@pytest.fixture
def health(onprem):
    thanos = "/apis/apps/v1/namespaces/openshift-monitoring/deployments/thanos-querier"
    eventually(lambda: onprem.api.get(thanos)["status"].get("readyReplicas"), "Thanos")
    return partial(onprem, "cluster_health_info", end_of_life=support_dates())


@pytest.fixture
def workers(onprem):
    """Their names. Whatever a test does to them, or to the console, is undone."""
    names = [
        each["metadata"]["name"]
        for each in onprem.api.items("/api/v1/nodes?labelSelector=node-role.kubernetes.io/worker")
    ]
    yield names
    for name in names:
        set_ready(onprem.api, name, True)
        onprem.api.patch(f"/api/v1/nodes/{name}", {"spec": {"unschedulable": None}})
    onprem.api.patch(CONSOLE, {"status": {"conditions": conditions()}})


def problems(result):
    found = (check for check in result["checks"] if check["status"] != "pass")
    return {(check["id"], check["status"]): check["evidence"].get("objects") for check in found}


def blocking_budget(onprem, name):
    labels = {"app": name}
    onprem.create("/apis/apps/v1/namespaces/default/deployments", workload("Deployment", name, labels, {}, replicas=1))
    onprem.create(
        BUDGETS, {"metadata": {"name": name}, "spec": {"minAvailable": 1, "selector": {"matchLabels": labels}}}
    )
    eventually(lambda: onprem.api.get(f"{BUDGETS}/{name}")["status"]["currentHealthy"], name)


@pytest.mark.oldest
def test_a_fresh_cluster_has_no_finding_with_either_kind_of_credential(health, onprem, user, writes):
    for kubeconfig in (onprem.kubeconfig, user(onprem.datacenter.cluster, "runbook-audit")):
        result = health(kubeconfig=kubeconfig)
        assert (problems(result), result["health"], result["version"], writes()) == ({}, "pass", "4.20.8", [])
        assert {"alerts", "etcd_members", "certificates_valid", "pending_csrs", "claims_bound"} <= result[
            "status"
        ].keys()
    assert problems(health(kubeconfig=kubeconfig, target_version="4.21")) == {
        ("target_offered", "fail"): None,
        ("upgrade_readiness", "fail"): ["target_offered"],
    }


def test_each_fault_is_named_with_its_objects(health, onprem, workers):
    set_ready(onprem.api, workers[0], False)
    onprem.api.patch(f"/api/v1/nodes/{workers[1]}", {"spec": {"unschedulable": True}})
    onprem.api.patch(CONSOLE, {"status": {"conditions": conditions("Down", "no route", Available=False)}})
    onprem.datacenter.cluster.alerts += [alert("etcdNoLeader", "critical"), alert("Own", "critical", namespace="shop")]
    rule = {"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["things"]}
    for name, policy in (("strict", "Fail"), ("lenient", "Ignore")):
        hook = {"name": f"{name}.example.com", "rules": [rule], "failurePolicy": policy, "sideEffects": "None"}
        hook |= {
            "clientConfig": {"service": {"namespace": "default", "name": "gone"}},
            "admissionReviewVersions": ["v1"],
        }
        onprem.create(WEBHOOKS, {"metadata": {"name": name}, "webhooks": [hook]})
    result = health(fail_on="fail", fails=True)
    assert problems(result) == {
        ("nodes_ready", "fail"): [workers[0]],
        ("nodes_schedulable", "warn"): [workers[1]],
        ("operators_available", "fail"): ["console"],
        ("webhooks_answer", "warn"): ["strict"],
        ("alerts", "fail"): ["etcdNoLeader"],
    }
    assert all(check["remedy"] for check in result["checks"] if check["status"] != "pass")


def test_what_cannot_be_read_is_one_finding(health, onprem, user):
    cluster = onprem.datacenter.cluster
    user(cluster, "runbook-audit")
    assert problems(health(kubeconfig=cluster.kubeconfig("nobody"))) == {("cluster_access", "unknown"): None}
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "runbook-audit"},
        "subjects": [{"kind": "User", "name": "cert"}],
    }
    onprem.create("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {"metadata": {"name": "cert"}, **binding})
    with_certificate = partial(health, kubeconfig=cluster.kubeconfig("cert"))
    result = with_certificate(rotated_certificates=True)
    assert problems(result) == {("alerts", "unknown"): None, ("health_rights", "unknown"): ["certificates_valid"]}
    assert problems(with_certificate(alerts="skip")) == {}


def test_an_audit_fails_a_broken_cluster_that_has_no_provider(playbook, inventory, health, onprem, workers):
    inventory({"onprem": UNDECLARED})
    assert playbook("audit", audit_fail_on="warn").verdicts == {"onprem": "pass"}
    set_ready(onprem.api, workers[0], False)
    broken = playbook("audit", fails=True)
    assert broken.verdicts == {"onprem": "fail"}
    assert f"Node {workers[0]} has not been Ready" in broken.output


def test_accepted_findings_and_the_baseline(playbook, inventory, health, onprem, workers, tmp_path):
    inventory({"onprem": UNDECLARED})
    audit = partial(playbook, "audit", audit_fail_on="warn", audit_baseline="reports/report.json")
    blocking_budget(onprem, "legacy")
    onprem.api.patch(f"/api/v1/nodes/{workers[1]}", {"spec": {"unschedulable": True}})
    until = date.today() + timedelta(days=9)
    accepted = [
        {"check": "disruption_budgets", "objects": "default/leg*", "reason": "Goes in March", "until": until},
        {"check": "nodes_schedulable", "reason": "A disk is on order", "until": until},
    ]
    first = audit(audit_accepted=accepted)
    assert (first.verdicts, first.report["baseline"]["generated_at"]) == ({"onprem": "pass"}, None)
    page = (tmp_path / "reports" / "report.html").read_text()
    assert f"This is accepted until {until}: Goes in March." in page.partition("Accepted findings")[2]

    onprem.api.patch(f"/api/v1/nodes/{workers[1]}", {"spec": {"unschedulable": None}})
    blocking_budget(onprem, "orders")
    second = audit(audit_accepted=accepted, fails=True)
    since = {
        key: [(each["id"], each["objects"]) for each in second.report["baseline"][key]] for key in ("new", "fixed")
    }
    assert since == {
        "new": [("disruption_budgets", ["default/orders"])],
        "fixed": [("nodes_schedulable", [workers[1]])],
    }
    assert "1 new finding, 1 fixed." in second.output

    blind = audit(openshift_kubeconfig="missing", fails=True).report
    assert ([each["id"] for each in blind["baseline"]["not_checked"]], blind["baseline"]["fixed"]) == (
        ["disruption_budgets"],
        [],
    )
    assert json.dumps(blind["clusters"]).count("does not exist") == 1
