"""Every way in which a pool's nodes go gets the same pod checks, and one run at a time changes a cluster's pools."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import serves
from sandbox.kubernetes.machines import NODES, POOL_LABEL, Stage
from workloads import PODS, Apps

BATCH = {"name": "batch", "instance_type": "Standard_D4s_v5", "replicas": 2, "labels": {"use": "batch"}}
ON_BATCH = {"nodeSelector": {"use": "batch"}}
WORKERS = {"name": "workers"}
WAYS = {
    "absent": ("nodepool", {"name": "batch", "state": "absent"}),
    "to zero": ("nodepool", {"name": "batch", "replicas": 0}),
    "fewer": ("nodepool", {"name": "batch", "replicas": 1}),
    "a lower maximum": ("nodepool", {"name": "batch", "autoscaling": {"min": 1, "max": 1}}),
    "upgrade": ("nodepool", {"name": "batch", "version": "4.21.5"}),
    "prune": ("nodepool_set", {"pools": [WORKERS], "prune": True}),
    "staged upgrade": ("nodepool_set", {"pools": [WORKERS, {"name": "batch", "version": "4.21.5"}]}),
}


@pytest.fixture
def apps(aro):
    made = Apps(aro.lab.inside.api)
    made.clear()
    yield made
    made.clear()


def bare_pod(apps, name="notebook", **spec):
    container = {"name": name, "image": name, "volumeMounts": [{"name": "work", "mountPath": "/work"}]}
    body = {"containers": [container], "volumes": [{"name": "work", "emptyDir": {}}], **ON_BATCH, **spec}
    apps.api.create(PODS, {"metadata": {"name": name}, "spec": body})
    eventually(lambda: serves(apps.api.get(f"{PODS}/{name}")), name)


def failing(result):
    return {check["id"] for check in result["checks"] if check["status"] == "fail"}


def test_each_way_is_stopped_by_what_runs_on_the_pool(module, apps, writes):
    module("nodepool", **BATCH)
    apps.deploy("db", replicas=2, min_available=2, **ON_BATCH)
    bare_pod(apps)
    writes()
    for way, (name, options) in WAYS.items():
        homeless = {"pods_fit"} if way in ("absent", "to zero", "prune") else set()
        refused = module(name, fails=True, **options)
        assert failing(refused) == {"unmanaged_pods", "local_data", "disruption_budgets", *homeless}, way
    assert writes() == []

    waivers = {"allow_unmanaged_pods": True, "allow_local_data_namespaces": ["default"]}
    waived = module("nodepool", name="batch", state="absent", check=True, fails=True, **waivers)
    assert failing(waived) == {"disruption_budgets", "pods_fit"}


def test_without_cluster_access_they_are_unknown(module, aro, environment, writes):
    aro.aro.seed_pool(aro.lab, "batch", "Standard_D4s_v5", "4.21.3", replicas=2)
    aro.aro.seed_pool(aro.lab, "empty", "Standard_D4s_v5", "4.21.3", replicas=0)
    environment.pop("KUBECONFIG")
    for way, (name, options) in WAYS.items():
        if way != "prune":
            assert module(name, fails=True, **options)["status"]["pod_checks"] == "unknown", way
    assert writes() == []
    module("nodepool", name="empty", state="absent")
    module("nodepool", name="batch", state="absent", skip_checks=["pod_checks"])
    assert list(aro.lab.pools) == ["workers"]


def test_a_pool_goes_only_once_its_successor_is_there_and_after_another_look(module, apps, aro):
    module("nodepool", **BATCH)
    apps.deploy(replicas=1, **ON_BATCH)
    renamed = {"pools": [WORKERS, BATCH | {"name": "renamed", "replicas": 1}], "prune": True}
    assert module("nodepool_set", check=True, **renamed)["status"]["pods_fit"] == "deferred"

    aro.aro.stuck_at = Stage.BOOTED
    with ThreadPoolExecutor() as background:
        running = background.submit(module, "nodepool_set", fails=True, **renamed)
        eventually(lambda: "renamed" in aro.lab.pools, "the new pool")
        bare_pod(apps)
        aro.lab.pools["renamed"].group.stuck_at = Stage.READY
    assert "batch was left as it is. [unmanaged_pods]" in running.result()["msg"]
    assert sorted(aro.lab.pools) == ["batch", "renamed", "workers"]


def test_a_list_shrinks_a_pool_only_when_the_new_nodes_are_there(module, aro):
    aro.aro.stuck_at = Stage.BOOTED
    pools = [WORKERS | {"replicas": 0}, BATCH]
    stuck = module("nodepool_set", pools=pools, wait_timeout=1, fails=True)
    assert [change["name"] for change in stuck["changes"]] == ["batch"]
    assert module("nodepool_set", pools=pools, wait_timeout=1, fails=True)["changes"] == []
    aro.lab.pools["batch"].group.stuck_at = Stage.READY
    assert [pool["ready_nodes"] for pool in module("nodepool_set", pools=pools)["nodepools"]] == [0, 2]


def test_a_plan_does_not_approve_deleting_a_pool_that_has_grown_or_is_elsewhere(module, aro, hcp, writes):
    module("nodepool", **BATCH | {"replicas": 0})
    planned = module("nodepool", name="batch", state="absent", check=True)
    held = {"approved_changes": planned["changes"], "approved_scope": planned["scope"]}
    assert planned["scope"]["ids"]["cluster_id"] == [aro.lab.inside.uuid]
    module("nodepool", name="batch", replicas=1)
    writes()
    assert "differs from the plan: size" in module("nodepool", name="batch", state="absent", fails=True, **held)["msg"]

    pool = {"provider": "rosa", "name": "extra", "instance_type": "m5.xlarge", "zone": "us-east-1a", "replicas": 1}
    planned = module("nodepool", cluster="rosa-hcp", kubeconfig=hcp.kubeconfig, check=True, **pool)
    held = {"approved_changes": planned["changes"], "approved_scope": planned["scope"]}
    classic = hcp.rosa.classic.inside.admin_kubeconfig
    elsewhere = module("nodepool", cluster="rosa-classic", kubeconfig=classic, fails=True, **pool | held)
    assert "The approved plan is for another cluster" in elsewhere["msg"]

    pinned = {"kubeconfig": hcp.kubeconfig, "cluster_id": aro.lab.inside.uuid, "fails": True}
    assert module("infra_placement", **pinned)["status"]["cluster_id"] == "fail"
    assert module("infra_placement_info", **pinned)["failure"]["code"] == "wrong_cluster"
    assert writes() == []


def test_a_second_run_waits_for_the_first(module, aro, apps):
    aro.aro.stuck_at = Stage.BOOTED
    with ThreadPoolExecutor() as background:
        first = background.submit(module, "nodepool", **BATCH)
        eventually(lambda: "batch" in aro.lab.pools, "the new pool")
        waiting = module("nodepool", name="workers", replicas=3, wait_timeout=1, fails=True)
        aro.lab.pools["batch"].group.stuck_at = Stage.READY
    assert "waiting for another run" in waiting["msg"]
    assert waiting["changes"] == []
    assert first.result()["status"]["lease_rights"] == "pass"
    assert len(apps.api.items(f"{NODES}?labelSelector={POOL_LABEL}=k7arolab-workers")) == 2
    assert apps.api.get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/runbook-openshift-nodepools") == {}
