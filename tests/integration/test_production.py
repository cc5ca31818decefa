"""The playbook production, and plans that are approved."""

import ipaddress

import pytest

from sandbox.azure import aro_backend
from sandbox.binaries import ensure_ssh
from sandbox.hypershift.management import MANAGEMENT_VNET
from sandbox.kubernetes.machines import Stage
from sandbox.processes import free_ports

ROLES = ("runbook-audit", "runbook-change")


def test_all_four_runbooks_are_planned_held_to_that_plan_and_verified(
    playbook, inventory, user, world, hcp, private, onprem, writes, monkeypatch
):
    kata = {"name": "kata", "instance_type": "Standard_D4s_v5", "replicas": 1, "kata": True}
    pools = [{"name": "workers", "version": "latest_patch"}, kata]
    inventory(
        {
            "aro-lab": {"openshift_kubeconfig": user(world.clusters["aro-lab"], *ROLES), "openshift_nodepools": pools},
            "rosa-hcp": {"openshift_kubeconfig": user(hcp.cluster, *ROLES), "infra_nodes_state": "present"},
            "private-hc": {},
            "onprem": {},
        }
    )
    planned = playbook("production", "--check")
    assert writes() == []
    chosen = next(
        change["after"]["address_prefix"]
        for cluster in planned.report["clusters"]
        for step in cluster["steps"]
        for change in step["changes"]
        if "address_prefix" in (change["after"] or {}) and change["name"].endswith("pls-nat-subnet")
    )

    # Since the approval a patch has been released, and a range has come free that would be chosen first.
    monkeypatch.setattr("sandbox.azure.aro_frontend.RELEASES", (*aro_backend.RELEASES, "4.21.9"))
    del private.store.items[f"{MANAGEMENT_VNET}/subnets/master".lower()]
    done = playbook(
        "production", openshift_approved_plan=planned.keep(), nodepools_soak_seconds=0, production_batch_size="100%"
    )
    assert world.azure.lab.pools["workers"].group.version == "4.21.5"
    assert ipaddress.ip_network(private.store.get(private.nat)["properties"]["addressPrefix"]) == ipaddress.ip_network(
        chosen
    )
    drift = {host: check["status"] for host, check in done.checks("drift").items()}
    assert drift == {"aro-lab": "warn", "rosa-hcp": "pass", "private-hc": "pass", "onprem": "pass"}
    assert done.checks("drift")["aro-lab"]["evidence"]["changes"] == [
        "upgrade nodepool workers: version 4.21.5 -> 4.21.9"
    ]
    assert "kata-nodepool" not in world.azure.lab.pools
    assert (
        done.output.index("[aro-lab] create nodepool")
        < done.output.index("PLAY [Change the other")
        < done.output.index("[rosa-hcp] create nodepool")
    )


def fleet(*names, **own):
    """Hosts that share one cluster, each with a pool of its own."""
    pool = {"instance_type": "Standard_D4s_v5", "replicas": 1}
    return {
        name: {"openshift_nodepools": [{"name": name, **pool}], "nodepools_wait_timeout": 20} | own.get(name, {})
        for name in names
    }


@pytest.mark.oldest
def test_one_cluster_that_cannot_be_checked_stops_all_unless_allowed(playbook, inventory, aro, writes):
    inventory(fleet("one", "two", two={"openshift_host": f"https://127.0.0.1:{free_ports(1)[0]}"}))
    stopped = playbook("production", fails=True)
    assert (stopped.verdicts, writes()) == ({"one": "warn", "two": "unknown"}, [])
    assert "A run would make 1 change: create nodepool one" in stopped.checks("drift")["one"]["summary"]
    page = (stopped.folder / "reports" / "report.html").read_text()
    assert (
        page.index("Needs attention")
        < page.index('<table class="grid">')
        < page.index(">two</a>")
        < page.index(">one</a>")
    )
    playbook("production", fails=True, production_max_failures="1")
    assert list(aro.lab.pools) == ["workers", "one"]


def test_a_failed_canary_stops_the_rest_whatever_the_threshold(playbook, inventory, aro):
    aro.aro.stuck_at = Stage.BOOTED
    inventory(fleet("one", "two", two={"nodepools_wait_timeout": 1}))
    played = playbook("production", fails=True, production_canary="two", production_max_failures=5)
    assert (list(aro.lab.pools), played.verdicts["two"]) == (["workers", "two"], "fail")
    assert "the rollout has stopped at two" in played.output


def test_production_fail_on_says_which_finding_fails_a_canary(playbook, inventory, aro):
    aro.aro.seed_pool(aro.lab, "unlisted", "Standard_D4s_v5", "4.21.3")
    inventory(fleet("one", "two"))
    played = playbook("production", fails=True, production_fail_on="warn")
    assert list(aro.lab.pools) == ["workers", "unlisted", "one"]
    assert played.verdicts == {"one": "warn", "two": "warn"}


def test_batches_go_in_the_inventorys_order_and_stop_past_the_threshold(playbook, inventory, aro):
    hasty = {"nodepools_wait_timeout": 0, "production_stage": "rollout"}
    # Its fork is the last to finish.
    slow = hasty | {"production_stage": "{{ lookup('ansible.builtin.pipe', 'sleep 0.5; echo rollout') }}"}
    inventory(fleet("one", "two", "three", one=slow, two=hasty, three={"production_stage": "rollout"}))
    playbook("production", fails=True, production_batch_size=1, production_max_failures=1)
    assert list(aro.lab.pools) == ["workers", "one", "two"]


def test_a_cluster_that_has_waited_for_the_canary_is_planned_again_before_its_first_write(playbook, inventory, aro):
    # Its last step can be planned in the preflight, and no longer when its turn comes.
    late = {"nodepool_upgrade_version": "{{ '4.99.0' if 'runbook_rest' in group_names else '4.21.3' }}"}
    late["nodepool_upgrade_pools"] = ["workers"]
    inventory(fleet("one", "two", "typo", two=late, typo={"production_stage": "cannary"}))
    played = playbook("production", fails=True, production_max_failures=1)
    assert list(aro.lab.pools) == ["workers", "one"]
    assert "4.99.0" in played.output.partition("PLAY [Change the other")[2]
    assert "production_stage cannot be 'cannary'" in str(played.report)


def test_a_change_outside_the_approved_plan_is_refused_before_any_write(playbook, inventory, writes):
    inventory(fleet("one"))
    plan = playbook("nodepools", "--check", nodepools_skip_checks=["approved_plan"]).keep()
    assert (
        "would overwrite the approved plan"
        in playbook("production", fails=True, openshift_approved_plan="reports/report.json").output
    )
    inventory(fleet("one", "two"))
    refused = playbook("production", fails=True, openshift_approved_plan=plan, nodepools_skip_checks=["approved_plan"])
    assert {host: check["status"] for host, check in refused.checks("approved_plan").items()} == {
        "one": "pass",
        "two": "fail",
    }
    assert writes() == []


def test_under_no_log_a_run_still_changes_and_still_fails(playbook, inventory, environment, aro):
    environment["ANSIBLE_NO_LOG"] = "true"
    pools = [{"name": "unspoken", "instance_type": "Standard_D4s_v5", "replicas": 1}]
    inventory({"one": {"openshift_nodepools": pools}})
    changed = playbook("production")
    assert list(aro.lab.pools) == ["workers", "unspoken"]
    assert changed.changes == [("create", "(hidden)")]
    assert "unspoken" not in changed.output + "".join(path.read_text() for path in changed.folder.glob("reports/*"))

    audited = playbook("audit", fails=True, openshift_host=f"https://127.0.0.1:{free_ports(1)[0]}")
    assert audited.verdicts == {"one": "unknown"}


@pytest.mark.oldest
def test_a_canary_that_cannot_be_reached_or_is_not_there_stops_all(playbook, inventory, writes, environment):
    far = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_ports(1)[0]}
    far |= {"ansible_ssh_executable": str(ensure_ssh() / "ssh"), "ansible_ssh_args": "-F /dev/null"}
    inventory(fleet("prod", "staging", staging=far))
    environment["ANSIBLE_STRATEGY"] = "free"
    played = playbook("production", fails=True, production_canary="staging", production_max_failures=5)
    assert "the rollout has stopped at staging" in played.output
    assert "Connection refused" in (played.folder / "reports" / "report.md").read_text()

    limited = playbook("production", "--limit=prod", fails=True, production_canary="staging", production_max_failures=5)
    assert limited.checks("canary")["prod"]["status"] == "fail"
    assert writes() == []


def test_a_canary_with_nothing_to_change_is_judged_all_the_same(playbook, inventory, aro):
    blind = {"openshift_nodepools": [], "openshift_host": f"https://127.0.0.1:{free_ports(1)[0]}"}
    inventory(fleet("prod", "staging", staging=blind))
    played = playbook("production", fails=True, production_canary="staging", production_max_failures=5)
    assert list(aro.lab.pools) == ["workers"]
    assert played.checks("declared")["staging"]["summary"] == "The host declares nothing to change."

    inventory(fleet("prod", "staging", staging={"openshift_nodepools": []}))
    playbook("production", production_canary="staging")
    assert list(aro.lab.pools) == ["workers", "prod"]


def test_a_misspelt_variable_is_a_finding_and_a_misspelt_guard_stops_the_run(playbook, inventory, writes):
    inventory(fleet("one", "two", two={"openshift_nodepools": [], "openshift_node_pools": [{"name": "workers"}]}))
    played = playbook("nodepools", "--check")
    assert {host: check["status"] for host, check in played.checks("variable_names").items()} == {"two": "warn"}
    stopped = playbook("nodepools", fails=True, openshift_aproved_plan=played.keep())
    assert "was openshift_approved_plan meant?" in stopped.output
    assert "An approved plan is required" in playbook("nodepools", fails=True, openshift_require_plan=True).output
    assert "[deadline]" in playbook("nodepools", fails=True, openshift_deadline="2020-01-01T04:00Z").output
    assert writes() == []


def test_a_plan_gets_its_own_credential_and_holds_a_replacement_and_an_upgrade(playbook, inventory, aro, tmp_path):
    aro.aro.seed_pool(aro.lab, "old", "Standard_D4s_v5", "4.21.3", replicas=1)
    admin = tmp_path / "new-admin"
    host = {"openshift_kubeconfig": str(admin), "cluster_access_request_admin": True, "openshift_nodepools": []}
    host |= {"nodepool_replace_pool": "old", "nodepool_replace_name": "new", "nodepool_upgrade_version": "latest_patch"}
    inventory({"aro-lab": host | {"nodepools_soak_seconds": 0, "openshift_cluster_id": aro.lab.inside.uuid}})
    window = {"openshift_require_plan": True, "openshift_change_ticket": "CHG-7"}
    planned = playbook("production", "--check", openshift_plan_valid_hours=1, **window)
    assert ("upgrade", "workers") in planned.changes
    assert ("upgrade", "old") not in planned.changes
    assert planned.checks("pools_exist")["aro-lab"]["status"] == "deferred"
    assert planned.report["plan_digest"] in planned.output

    # As in AAP, where each job has a new pod.
    admin.unlink()
    done = playbook("production", openshift_approved_plan=planned.keep(), **window)
    assert {name: pool.group.version for name, pool in aro.lab.pools.items()} == {"workers": "4.21.5", "new": "4.21.5"}
    assert (done.report["ticket"], done.report["approved_plan_digests"]) == ("CHG-7", [planned.report["plan_digest"]])
    assert done.checks("declared")["aro-lab"]["evidence"] == {"runbooks": ["nodepool_replace", "nodepool_upgrade"]}
    assert f"working on ARO HCP cluster aro-lab (cluster ID {aro.lab.inside.uuid})" in done.output

    admin.unlink()
    assert playbook("audit", audit_drift=False).changes == [("create", str(admin))]
