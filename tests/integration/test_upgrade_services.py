"""What cluster_upgrade has to know of ROSA and ARO HCP."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from sandbox.ocm.backend import Policy
from sandbox.world import support_dates

QUICK = {"soak_seconds": 0, "settle_timeout": 60, "end_of_life": support_dates()}


@pytest.fixture(params=["rosa-hcp", "rosa-classic"])
def cluster(request, rosa):
    found = next(each for each in rosa.backend.clusters if each.name == request.param)
    found.inside.api.ready()
    rosa.platforms[found.name].settle()
    return found


def test_rosa_reports_another_policy_quotes_its_gates_and_a_failure(cluster, rosa, module, environment, writes):
    inside = partial(module, "cluster_upgrade", kubeconfig=cluster.inside.admin_kubeconfig, fails=True, **QUICK)
    upgrade = partial(inside, provider="rosa", cluster=cluster.name, version="4.19.31")
    assert "is upgraded by the service that runs it" in inside(version="4.19.31")["msg"]
    assert upgrade(kubeconfig=None, skip_checks=["same_cluster"])["status"]["same_cluster"] == "fail"
    del environment["KUBECONFIG"]
    assert upgrade(kubeconfig=None, skip_checks=["cluster_access"])["status"]["cluster_access"] == "unknown"
    assert upgrade(kubeconfig=None, check=True, fails=False)["changes"][0]["after"] == {"version": "4.19.31"}

    start = f"{datetime.now(UTC) + timedelta(days=20):%Y-%m-%dT%H:%M:%SZ}"
    theirs = {"id": "theirs", "schedule_type": "manual", "version": "4.19.31", "next_run": start}
    theirs |= {"upgrade_type": "ControlPlane" if cluster.hosted else "OSD", "state": {"value": "scheduled"}}
    cluster.policies.append(Policy(theirs, float("inf")))
    assert f"already has an upgrade policy (manual, to 4.19.31, scheduled for {start}" in upgrade()["msg"]
    cluster.policies.clear()

    cluster.version = "4.19.31"
    gated = upgrade(version="4.20")["msg"]
    assert "gate-4-20: OpenShift 4.20 removes some Kubernetes APIs. Workloads that still call them will fail" in gated
    assert ("Run 'rosa upgrade roles' before you agree" in gated) == (not cluster.hosted)
    if not cluster.hosted:
        assert "upgrades its nodes with the control plane" in upgrade(pools="later")["msg"]
    assert writes() == []

    cluster.version, rosa.backend.upgrade_failure = "4.19.30", "The cluster has a critical alert"
    assert "did not carry it out: The cluster has a critical alert" in upgrade()["msg"]


def test_aro_chooses_the_patch_needs_quota_for_the_surge_and_leaves_a_pinned_pool(aro, module, writes):
    named = {"provider": "aro_hcp", "cluster": "aro-lab", "kubeconfig": aro.lab.inside.admin_kubeconfig}
    upgrade = partial(module, "cluster_upgrade", version="4.22.7", pools="now", **named, **QUICK)
    said = [check["summary"] for check in upgrade(check=True)["checks"]]
    assert said[0].endswith("4.21.5 to 4.22. ARO HCP chooses the patch release, and upgrades to it by itself.")
    assert "The upgrade replaces 2 nodes: 2 of workers." in said
    aro.compute.limits["cores"] = aro.compute.used()["cores"]
    assert upgrade(fails=True)["status"]["quota"] == "fail"
    assert writes() == []

    pinned = partial(upgrade, declared_pools=[{"name": "Workers", "version": "v4.21.3"}])
    assert pinned(wait=False)["finished"] is False
    done = pinned()
    assert (done["version"], done["status"]["pools_left"]) == ("4.22.1", "warn")
    assert aro.lab.pools["workers"].active_versions == {"4.21.3"}
