"""Today's code on a cluster that the released collection has changed."""

import pytest

import released
from sandbox.openshift.dns import DNSES
from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM
from sandbox.openshift.registry import CONFIGS

# Two playbooks in one process share one report, and so make one plan.
BOTH = ("infra_nodes", "runbook.openshift.nodepools", "--limit=rosa-hcp")
APPS = {"name": "apps", "instance_type": "m5.xlarge", "zone": "us-east-1a", "replicas": 1, "labels": {"tier": "web"}}
FIRST = {"infra_nodes_state": "present", "infra_nodes_zones": ["us-east-1b"], "openshift_nodepools": [APPS]}
LATER = FIRST | {
    "infra_nodes_state": "absent",
    "openshift_nodepools": [APPS | {"labels": {"tier": "shop"}}, APPS | {"name": "batch"}],
}


@pytest.mark.skipif(not released.in_history(), reason=released.MISSING)
def test_its_pools_and_its_move_are_kept_and_its_plan_takes_the_move_back(
    playbook, environment, hcp, rosa, writes, tmp_path
):
    def placement():
        paths = (f"{CONTROLLERS}/default", f"{DNSES}/default", f"{CONFIGS}/cluster")
        return [hcp.api.get(path)["spec"] for path in paths]

    original, today = placement(), dict(environment)
    environment |= released.install(tmp_path / "released")
    made = playbook(*BOTH, "-vv", **FIRST)
    assert f"task path: {tmp_path}/released/" in made.output
    assert {("create", "infra-b"), ("create", "apps"), ("update", "dns")} <= set(made.changes)
    assert placement() != original
    planned = playbook(*BOTH, "--check", **LATER)
    plan = planned.keep()
    environment |= today

    writes()
    assert playbook(*BOTH, **FIRST).changes == []
    assert writes() == []

    done = playbook(*BOTH, openshift_approved_plan=plan, **LATER)
    assert done.checks("approved_plan")["rosa-hcp"]["status"] == "pass"
    assert done.changes == planned.changes
    assert placement() == original
    assert hcp.api.get(config_map_path(PLATFORM)) == {}
    assert sorted(rosa.hcp.pools) == ["apps", "batch", "workers-0", "workers-1", "workers-2"]
