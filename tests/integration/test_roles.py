"""Roles in a user's own play: together, in any order, with tags, and with each of their variables."""

from collections import Counter

import pytest

KATA = {"name": "kata", "instance_type": "Standard_D4s_v5", "replicas": 1, "kata": True}


def role(name, tasks_from="main", **keywords):
    return {"ansible.builtin.import_role": {"name": f"runbook.openshift.{name}", "tasks_from": tasks_from}, **keywords}


def titles(played, host="aro-lab"):
    [cluster] = [each for each in played.report["clusters"] if each["name"] == host]
    return [step["title"] for step in cluster["steps"]]


def test_kata_plans_its_pool_although_an_audit_has_planned_it(playbook):
    tasks = [role("audit"), role("kata"), role("report")]
    played = playbook(tasks, "--check", audit_fail_on="never", openshift_nodepools=[KATA])
    steps = {step["title"]: step for step in played.report["clusters"][0]["steps"]}
    assert [change["name"] for change in steps["Give the pools Kata's label and taint"]["changes"]] == ["kata"]
    assert played.changed == {"aro-lab": 2}


@pytest.mark.oldest
@pytest.mark.parametrize("separate", [False, True])
def test_no_variable_makes_an_audit_write(playbook, writes, separate):
    variables = {"openshift_nodepools": [KATA], "openshift_separate_python": separate}
    if not separate:
        variables["runbook_openshift_mode"] = "apply"
    played = playbook("audit", "--limit=aro-lab", **variables)
    assert played.checks("drift")["aro-lab"]["status"] == "warn"
    assert writes() == []
    if separate:
        assert played.changed == {"aro-lab": 0}
        assert played.checks("kata_rights") == {}


def test_an_audits_looks_sign_in_once_and_read_nothing_twice(module, world, hcp):
    for provider, name in (("aro_hcp", "aro-lab"), ("rosa", "rosa-hcp")):
        cluster = world.clusters[name]
        cluster.api.ready()
        before = [len(each.requests) for each in world.services], len(cluster.requests())
        result = module("audit_info", provider=provider, cluster=name, kubeconfig=cluster.admin_kubeconfig)
        sent = [entry for each, start in zip(world.services, before[0], strict=True) for entry in each.requests[start:]]
        asked = [(entry["path"], str(entry["query"])) for entry in sent]
        # The log has a stream twice: at its start, and at its end.
        asked += {entry["auditID"]: entry["requestURI"] for entry in cluster.requests()[before[1] :]}.values()
        assert [request for request, times in Counter(asked).items() if times > 1] == []
        assert sum(entry["path"].endswith("/token") for entry in sent) == 1
        modules = ["cluster_info", "cluster_health_info", "boundary_info", "nodepool_info", "node_trace_info"]
        assert [look["module"] for look in result["looks"]] == modules + ["infra_placement_info"] * (provider == "rosa")
        assert result["verdict"] in ("pass", "warn")


def test_a_look_that_fails_is_a_finding_of_the_audit(module):
    where = {"provider": "aro_hcp", "cluster": "a-typo"}
    assert module("audit_info", **where)["status"] == {"look_ended": "fail"}
    assert module("audit_info", **where, fail_on="fail", fails=True)["failure"] == {"code": "findings"}


def test_a_host_that_names_no_cluster_has_not_passed(playbook):
    played = playbook("audit", "--inventory=web-server,")
    assert played.checks("cluster_named")["web-server"]["status"] == "warn"
    assert "TASK [runbook.openshift.nodepools" not in played.output


@pytest.mark.oldest
def test_tags_choose_runbooks_and_hosts_keep_their_own_order(playbook, inventory, writes):
    plain = [{"name": "workers", "replicas": 3}]
    # The host that has only Kata is the first whose roles are included.
    inventory(
        {
            "only-kata": {"openshift_nodepools": [], "kata_pools": ["workers"]},
            "both": {"openshift_nodepools": [*plain, KATA]},
        }
    )
    whole = playbook("production", "--check", "--forks=1")
    assert titles(whole, "both")[:3] == [
        "Make the pools match the list",
        "Give the pools Kata's label and taint",
        "Make Kata match kata_state",
    ]
    assert "Make the pools match the list" not in titles(whole, "only-kata")

    pools = playbook("production", "--check", "--tags=nodepools")
    assert pools.changes == [("update", "workers"), ("create", "kata")]
    assert playbook("production", "--check", "--skip-tags=kata").changes == pools.changes
    assert "TASK [runbook.openshift.declared_state" not in playbook("production", "--tags=nodepool").output
    assert writes() == []


def test_a_role_by_itself_plans_every_step_before_its_first_write(playbook, writes):
    pool = {"instance_type": "Standard_D4s_v5", "replicas": 1}
    variables = {"openshift_nodepools": [{"name": "first", **pool}, KATA], "kata_catalog_source": "no-such-catalog"}
    played = playbook([role("declared_state")], fails=True, **variables)
    assert "[operator_catalog]" in played.output
    assert writes() == []
