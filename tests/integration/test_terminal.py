"""How much a run prints."""

import re

# How many of these there are depends on the speed of the cluster.
WAIT = re.compile(r", \d+s$")


def test_an_apply_on_one_cluster_and_a_healthy_audit_are_short(playbook, inventory, hcp):
    inventory({"rosa-hcp": {"openshift_lab": False}})
    audited = playbook("audit")
    assert (audited.report["verdict"], len(audited.output.splitlines()) <= 40) == ("pass", True)

    pools = [{"name": "big-0", "replaces": "workers-0", "instance_type": "m5.2xlarge"}]
    pools += [{"name": "workers-1"}, {"name": "workers-2"}]
    declared = {"openshift_nodepools": pools, "infra_nodes_state": "present", "nodepools_soak_seconds": 0}
    plan = playbook("production", "--check", **declared).keep()
    applied = playbook("production", openshift_approved_plan=plan, **declared)
    lines = applied.output.splitlines()
    assert (len(applied.changes), applied.checks("drift")["rosa-hcp"]["status"]) == (19, "pass")
    assert sum(line.startswith("TASK [") for line in lines) <= 30
    assert len([line for line in lines if not WAIT.search(line)]) <= 135
    assert sum("update placement monitoring/" in line for line in lines) == 1
