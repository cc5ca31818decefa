"""The playbook upgrade, on a standalone canary and an ARO HCP cluster."""

import re

QUICK = {"cluster_upgrade_soak_seconds": 0, "production_canary": "onprem"}


def table(played):
    """The rows of the fleet's table in the terminal, less the day on which support ends."""
    lines = played.output.partition("SUPPORT ENDS")[2].partition("Verdict")[0].strip().splitlines()[1:]
    return [[cell for cell in re.split(r" {2,}", line) if not re.match(r"\d{4}-", cell)] for line in lines]


def test_a_canary_that_breaks_stops_the_fleet_until_it_is_repaired(world, inventory, playbook, writes):
    operator = world.datacenter.version_operator
    inventory({"aro-lab": {"cluster_upgrade_version": "4.21"}, "onprem": {"cluster_upgrade_version": "latest_patch"}})

    planned = playbook("upgrade", "--check", **QUICK)
    assert table(planned) == [
        ["aro-lab", "4.21.5", "4.21.5", "4.21.5", "planned", "none"],
        ["onprem", "4.20.8", "4.20.15", "4.20.8", "planned", "none"],
    ]
    assert "[onprem] The upgrade drains and restarts 5 nodes: 3 of master, 2 of worker." in planned.output
    assert "| onprem | 4.20.8 | 4.20.15 | 4.20.8 |" in (planned.folder / "reports" / "report.md").read_text()
    assert "<td>4.20.8</td><td>4.20.15</td>" in (planned.folder / "reports" / "report.html").read_text()
    assert [write for write in writes() if "portforward" not in write] == []
    held = QUICK | {"openshift_approved_plan": planned.keep()}

    operator.breaks = "ingress"
    begun = playbook("upgrade", cluster_upgrade_wait=False, production_fail_on="never", **held)
    assert [row[4] for row in table(begun)] == ["planned", "under way"]
    for _ in range(2):
        stopped = playbook("upgrade", cluster_upgrade_settle_timeout=3, fails=True, **held)
        assert "The health gate failed after the upgrade to 4.20.15: ClusterOperator ingress" in stopped.output
        assert "[aro-lab] Not changed, since the rollout has stopped at onprem." in stopped.output
    assert table(stopped)[1][3:5] == ["4.20.15", "stopped"]
    assert (world.azure.arm.writes(), len(operator.machine_config.restarted)) == ([], 3)

    operator.repair()
    done = playbook("upgrade", **held)
    assert [row[3:] for row in table(done)] == [["4.21.5", "upgraded", "none"], ["4.20.15", "upgraded", "none"]]
    assert world.azure.lab.pools["workers"].active_versions == {"4.21.5"}

    def requests():
        return len(world.azure.arm.requests) + sum(len(each.requests()) for each in world.clusters.values())

    # The new release is offered only a later one that has a risk.
    writes()
    counts = [requests()]
    assert [row[4] for row in table(playbook("upgrade", **QUICK))] == ["up to date"] * 2
    assert writes() == []
    counts.append(requests())
    inventory({"aro-lab": {}, "onprem": {}})
    playbook("audit", audit_drift=False)
    assert counts[1] - counts[0] < requests() - counts[1]
