"""Replacements and staged upgrades, with the real scheduler and eviction API."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import complete, serves
from sandbox.kubernetes.machines import NODES, POOL_LABEL, Stage
from sandbox.openshift.movers import Database, Virtualization
from sandbox.openshift.operator import apart, workload, workload_path
from workloads import BUDGETS, JOBS, PODS, Apps

NEW_POOL = {"name": "large", "replaces": "workers", "instance_type": "Standard_D8s_v5"}


@pytest.fixture
def apps(aro):
    made = Apps(aro.lab.inside.api)
    made.clear()
    yield made
    made.clear()


@pytest.fixture
def converge(module):
    def run(**options):
        patience = {"soak_seconds": 0, "settle_timeout": 4 if options.get("fails") else 60}
        return module("nodepool_set", **patience | options)

    return run


def cordoned(apps):
    return sorted(
        node["metadata"]["labels"][POOL_LABEL] for node in apps.api.items(NODES) if node["spec"].get("unschedulable")
    )


def steps(result):
    return [(change["action"], change["name"]) for change in result["changes"]]


def test_a_blocked_drain_names_pod_and_budget_and_is_undone_or_resumed(converge, apps, aro):
    aro.aro.seed_pool(aro.lab, "big-workers", "Standard_D4s_v5", "4.21.3", replicas=1)
    apps.deploy(min_available=3, nodeSelector={"node.kubernetes.io/instance-type": "Standard_D4s_v6"})
    new_pool = {"name": "large", "replaces": "workers", "disk_size_gib": 128}
    blocked = converge(pools=[new_pool], fails=True)
    assert (blocked["failure"]["code"], blocked["status"]["disruption_budgets"]) == ("drain_blocked", "warn")
    assert "pod default/shop-" in blocked["msg"]
    assert "PodDisruptionBudget default/shop, which needs 3 healthy and has 3" in blocked["msg"]
    assert (sorted(aro.lab.pools), cordoned(apps)) == (["big-workers", "large", "workers"], ["k7arolab-workers"] * 2)

    assert steps(converge(pools=[new_pool], undo=True)) == [
        ("uncordon", "workers"),
        ("drain", "large"),
        ("delete", "large"),
    ]
    assert (sorted(aro.lab.pools), cordoned(apps)) == (["big-workers", "workers"], [])
    assert not converge(pools=[new_pool], undo=True)["changed"]

    converge(pools=[new_pool], fails=True)
    apps.api.patch(f"{BUDGETS}/shop", {"spec": {"minAvailable": 2}})
    assert steps(converge(pools=[new_pool])) == [("drain", "workers"), ("delete", "workers"), ("settle", "large")]

    # A later pool of the old name is not the one that was meant.
    aro.aro.seed_pool(aro.lab, "workers", "Standard_D4s_v5", "4.21.3", replicas=1)
    again = converge(pools=[new_pool], prune=True)
    assert (again["changed"], again["status"]["replaced_pool"]) == (False, "warn")


def test_a_workload_without_a_budget_loses_one_pod_at_most_and_keeps_the_old_pool(converge, apps, aro):
    apps.deploy(fails_on="Standard_D8s_v5")
    with apps.watching() as counts:
        for _ in range(2):
            assert "is not Ready" in converge(pools=[NEW_POOL], fails=True)["msg"]
    assert (min(counts), "workers" in aro.lab.pools) == (2, True)
    converge(pools=[NEW_POOL], undo=True)
    eventually(lambda: len(apps.api.items(PODS)) == 3 and apps.nodes(), "the pods")
    assert list(aro.lab.pools) == ["workers"]


def test_a_second_run_does_not_forget_what_the_first_broke(converge, apps, aro):
    apps.deploy(replicas=1, fails_on="Standard_D8s_v5")
    assert converge(pools=[NEW_POOL], fails=True)["failure"]["code"] == "drain_blocked"
    assert (
        "Deployment default/shop has 0 of 1 pods Ready. No pool was deleted"
        in converge(pools=[NEW_POOL], fails=True)["msg"]
    )
    assert "workers" in aro.lab.pools


MISFITS = {
    "not selected": ({"nodeSelector": {"node.kubernetes.io/instance-type": "Standard_D4s_v6"}}, {}),
    "tainted team": ({}, {"taints": [{"key": "team", "effect": "NoSchedule"}]}),
    "beside a pod that it avoids": ({"affinity": apart({"app": "shop"})}, {"replicas": 1}),
}


@pytest.mark.parametrize("reason", MISFITS)
def test_pods_that_would_not_fit_stop_it_before_a_pool_is_paid_for(reason, converge, apps, writes):
    pod, pool = MISFITS[reason]
    apps.deploy(replicas=2, **pod)
    result = converge(pools=[NEW_POOL | pool], fails=True)
    assert (result["status"]["pods_fit"], reason in result["msg"], writes()) == ("fail", True, [])


def test_a_zonal_volume_needs_a_node_in_its_zone(converge, apps, aro, writes):
    properties = {"vmSize": "Standard_D4s_v5", "availabilityZone": "1"}
    aro.aro.seed_pool(aro.lab, "zonal", "Standard_D4s_v5", "4.21.3", replicas=1, platform=properties)
    claims, size = "/api/v1/namespaces/default/persistentvolumeclaims", {"storage": "1Gi"}
    zone = {"key": "topology.disk.csi.azure.com/zone", "operator": "In", "values": ["eastus2-1"]}
    affinity = {"required": {"nodeSelectorTerms": [{"matchExpressions": [zone]}]}}
    common = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    volume = {"capacity": size, "csi": {"driver": "disk", "volumeHandle": "a"}, "nodeAffinity": affinity}
    apps.api.create("/api/v1/persistentvolumes", {"metadata": {"name": "disk"}, "spec": common | volume})
    apps.api.create(claims, {"metadata": {"name": "data"}, "spec": common | {"resources": {"requests": size}}})
    apps.deploy(replicas=1, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
    new_pool = {"name": "moved", "replaces": "zonal", "instance_type": "Standard_D8s_v5"}
    assert "out of reach of its volume" in converge(pools=[new_pool | {"zone": 2}], fails=True)["msg"]
    assert (converge(pools=[new_pool], check=True)["status"]["pods_fit"], writes()) == ("deferred", [])


def test_room_is_checked_on_the_real_nodes_before_the_first_is_cordoned(converge, apps):
    apps.deploy(replicas=2, requests="3000m 1Gi")
    result = converge(pools=[NEW_POOL | {"instance_type": "Standard_D2s_v6"}], fails=True)
    assert ("2 short of cpu" in result["msg"], steps(result), cordoned(apps)) == (True, [("create", "large")], [])


def test_bare_pods_and_local_data_stop_it_unless_allowed(converge, apps, aro, writes):
    apps.deploy(replicas=1, volumes=[{"name": "scratch", "emptyDir": {}}])
    apps.api.create(PODS, {"metadata": {"name": "bare"}, "spec": {"containers": [{"name": "a", "image": "a"}]}})
    eventually(lambda: apps.api.get(f"{PODS}/bare")["status"]["phase"] == "Running", "the pod")
    aro.compute.limits["standardDSv5Family"] = 8
    status = converge(pools=[NEW_POOL], fails=True)["status"]
    assert ({key for key in status if status[key] == "fail"}, writes()) == (
        {"unmanaged_pods", "local_data", "quota"},
        [],
    )
    aro.compute.reset()
    assert converge(pools=[NEW_POOL], allow_unmanaged_pods=True, allow_local_data="yes", check=True)["changed"]
    converge(pools=[NEW_POOL], allow_unmanaged_pods_namespaces=["default"], allow_local_data_namespaces="ci, def*")
    assert list(aro.lab.pools) == ["large"]


def test_a_job_is_waited_for_and_so_is_a_pod_that_comes_during_the_health_gate(converge, apps, aro):
    api, inside, old = apps.api, aro.lab.inside, aro.lab.pools["workers"].group
    program = {"containers": [{"name": "a", "image": "a"}]}
    job = {"backoffLimit": 0, "template": {"spec": program | {"restartPolicy": "Never"}}}
    api.create(JOBS, {"metadata": {"name": "migration"}, "spec": job})
    running = eventually(lambda: list(filter(serves, api.items(PODS))), "the Job")[0]
    assert converge(pools=[NEW_POOL], check=True)["status"]["running_jobs"] == "warn"

    def on_old_nodes():
        """Less the pods that end with their node."""
        pods = api.items("/api/v1/pods?labelSelector=app!=kas-connection-checker,!k8s-app")
        pods = [pod for pod in pods if "DaemonSet" not in str(pod["metadata"].get("ownerReferences"))]
        return [pod["metadata"]["name"] for pod in pods if pod["spec"].get("nodeName", "").startswith(old.label)]

    def looks():
        return sum("/daemonsets" in each["requestURI"] for each in inside.requests())

    with ThreadPoolExecutor() as background:
        run = background.submit(converge, pools=[NEW_POOL])
        eventually(lambda: on_old_nodes() == [running["metadata"]["name"]], "all else to leave", pause=0.3)
        # This holds the gate shut.
        unhealthy = workload("Deployment", "unhealthy", {"app": "unhealthy"}, {"nodeSelector": {"no": "where"}})
        api.create(workload_path("Deployment", "default"), unhealthy)
        before = looks()
        complete(api, running)
        eventually(lambda: looks() > before, "the gate", pause=0.3)
        with inside.context.lock:
            old.replicas = 3
            inside.fleet.fill(old)
        api.create(PODS, {"metadata": {"name": "late"}, "spec": program | {"nodeName": old.machines[2].name}})
        api.delete(workload_path("Deployment", "default", "unhealthy"))
        eventually(lambda: len(cordoned(apps)) == 3, "the new node's cordon")
        assert (aro.lab.pools["workers"].state, serves(api.get(f"{PODS}/late"))) == ("Succeeded", True)
        api.delete(f"{PODS}/late")
        assert f"waiting for pod default/{running['metadata']['name']} to finish" in str(run.result()["progress"])
    status = api.get(f"{JOBS}/migration")["status"]
    assert (status.get("succeeded"), status.get("failed"), list(aro.lab.pools)) == (1, None, ["large"])


def test_databases_virtual_machines_and_the_registry_follow_a_pool_to_another_zone(converge, apps, aro, writes):
    context, new_pool = aro.lab.inside.context, NEW_POOL | {"zone": 2}
    database, machines = Database(context, apps.api), Virtualization(context, apps.api)
    upgrade = partial(converge, pools=[], upgrade_version="latest_patch")
    with database.running(sorted(node["metadata"]["name"] for node in apps.api.items(NODES))), machines.running("vm"):
        machines.stuck.add("vm")
        refused = upgrade(fails=True)
        assert (refused["status"]["disruption_budgets"], refused["status"]["vm_migration"]) == ("warn", "fail")
        assert "VMI vm is configured with an eviction strategy but is not live-migratable" in refused["msg"]
        machines.stuck.clear()
        planned = converge(pools=[new_pool], check=True)
        assert (planned["status"]["vm_migration"], machines.evacuated, writes()) == ("pass", set(), [])
        assert "openshift-image-registry/image-registry-" in str(planned["warnings"])

        with apps.watching("/api/v1/namespaces/openshift-image-registry/pods") as registries:
            done = converge(pools=[new_pool])
        places = {pod["spec"]["nodeName"] for pod in (database.primary(), *machines.launchers())}
    assert (places <= set(done["nodepools"][0]["nodes"]), len(machines.evacuated)) == (True, 1)
    assert (min(registries), list(aro.lab.pools)) == (1, ["large"])
    assert (
        apps.api.get(workload_path("Deployment", "openshift-image-registry", "image-registry"))["status"][
            "readyReplicas"
        ]
        == 2
    )


def test_a_list_that_would_fight_itself_is_refused(converge, writes):
    assert "would be made again" in converge(pools=[NEW_POOL, {"name": "Workers", "replicas": 3}], fails=True)["msg"]
    listed = [{"name": "workers", "version": "4.21.3"}]
    assert "the list gives workers 4.21.3" in converge(pools=listed, upgrade_version="latest patch", fails=True)["msg"]
    assert writes() == []


def test_a_failed_canary_stops_the_other_pools_in_a_second_run_too(converge, apps, aro):
    canary = aro.aro.seed_pool(aro.lab, "canary", "Standard_D4s_v5", "4.21.3", replicas=1)
    apps.deploy(replicas=1, fails_on="v1.34.5", nodeSelector={POOL_LABEL: "k7arolab-canary"})
    upgrade = partial(converge, pools=[], upgrade_version="latest_patch")
    for _ in range(2):
        failed = upgrade(fails=True)
        assert "after the upgrade of canary canary: Deployment default/shop has 0 of 1" in failed["msg"]
        assert "Not upgraded: workers" in failed["msg"]
        assert (canary.group.version, aro.lab.pools["workers"].group.version) == ("4.21.5", "4.21.3")
    apps.api.delete(workload_path("Deployment", "default", "shop"))
    assert steps(upgrade()) == [("upgrade", "workers")]
    assert not upgrade()["changed"]


def test_an_operation_that_succeeds_early_ends_no_wait_not_even_a_resumed_one(converge, aro, monkeypatch):
    document = aro.lab.pool_document

    def without_versions(*arguments):
        found = document(*arguments)
        del found["properties"]["status"]["activeVersions"]
        return found

    monkeypatch.setattr(aro.lab, "pool_document", without_versions)
    pool, listed = aro.lab.pools["workers"], [{"name": "workers", "version": "4.21.5"}]
    pool.group.stuck_at = Stage.CREATING
    for _ in range(2):
        assert "upgrading to 4.21.5" in converge(pools=listed, wait_timeout=3, fails=True)["msg"]
        assert pool.state == "Succeeded"
    pool.group.stuck_at = Stage.READY
    assert steps(converge(pools=listed)) == [("upgrade", "workers")]
    assert [machine.version for machine in pool.group.machines] == ["4.21.5"] * 2


def test_an_upgrade_checks_budgets_and_spare_quota_first(converge, apps, aro, writes):
    apps.deploy(replicas=1, min_available=1)
    aro.compute.limits["StandardDsv6Family"] = 8
    status = converge(pools=[{"name": "workers", "version": "4.21.5"}], fails=True)["status"]
    assert (status["disruption_budgets"], status["quota"], writes()) == ("fail", "fail", [])


@pytest.mark.oldest
def test_the_playbook_takes_one_list_in_one_order(playbook, apps, aro, writes):
    for name in ("canary", "spare", "by-hand"):
        aro.aro.seed_pool(aro.lab, name, "Standard_D4s_v5", "4.21.3", replicas=1)
    aro.lab.pools["spare"].tags["runbook-openshift-owner"] = "runbook.openshift"
    apps.deploy(min_available=2)
    listed = [
        {"name": "canary", "version": "latest_patch", "autoscaling": {"min": 1, "max": 3}},
        NEW_POOL,
        {"name": "sandboxed", "instance_type": "Standard_D4s_v5", "replicas": 1, "kata": True},
    ]
    run = partial(playbook, "nodepools", openshift_nodepools=listed, nodepools_prune="true", nodepools_soak_seconds="0")
    planned = run("--limit=aro-lab", "--check")
    assert planned.changes[:8] == [
        *[("update", "canary"), ("create", "large"), ("create", "sandboxed")],
        *[("drain", "workers"), ("delete", "workers"), ("settle", "large"), ("upgrade", "canary"), ("delete", "spare")],
    ]
    assert writes() == []
    with apps.watching() as counts:
        done = run("--limit=aro-lab")
    assert (done.changes, min(counts)) == (planned.changes, 2)
    assert "Not in the list, and left alone: by-hand" in " ".join(done.output.split())

    # The autoscaler has added a node.
    aro.lab.pools["canary"].group.replicas = 2
    eventually(lambda: aro.lab.pools["canary"].group.settled, "the node")
    writes()
    assert (run("--limit=aro-lab").changed, writes()) == ({"aro-lab": 0}, [])


def test_beside_terraform_a_replacement_only_drains(converge, apps, aro, writes):
    apps.deploy(min_available=2)
    drain = partial(converge, pools=[{"name": "large", "replaces": "workers"}], drain_only=True)
    assert "with drain_only no pool is created" in drain(skip_checks=["replaced_pool"], fails=True)["msg"]
    aro.aro.seed_pool(aro.lab, "large", "Standard_D8s_v5", "4.21.3", replicas=2)
    assert steps(drain()) == [("drain", "workers")]
    assert (cordoned(apps), [write for write in writes() if "/subscriptions/" in write]) == (
        ["k7arolab-workers"] * 2,
        [],
    )
    assert all("-large-" in name for name in apps.nodes())
    assert (drain()["changed"], writes()) == (False, [])
    assert (steps(drain(undo=True)), cordoned(apps)) == ([("uncordon", "workers")], [])
    assert sorted(aro.lab.pools) == ["large", "workers"]


def test_one_node_of_a_managed_pool_cannot_be_chosen_for_removal(module, aro, writes):
    inside = aro.lab.inside
    named = {"provider": "aro_hcp", "cluster": "aro-lab", "kubeconfig": inside.admin_kubeconfig}
    refused = module("node_remove", nodes=[inside.api.items(NODES)[0]["metadata"]["name"]], fails=True, **named)
    assert (refused["status"]["node_replaceable"], writes()) == ("fail", [])
    assert "ARO HCP has no request that replaces or removes one chosen node" in refused["msg"]
