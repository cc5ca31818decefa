import pytest

from sandbox.azure.arm import forbid
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import NODES, Stage
from sandbox.web import Fault
from workloads import Apps

NEW = {"name": "extra", "instance_type": "Standard_D4s_v5", "replicas": 1}


@pytest.fixture
def api(world):
    return world.clusters["aro-lab"].api


def nodes(api, pool="workers"):
    return api.items(f"{NODES}?labelSelector=hypershift.openshift.io/nodePool=k7arolab-{pool}")


@pytest.mark.oldest
def test_life_of_a_pool(module, aro, writes):
    wanted = NEW | {
        "instance_type": "standard_d4s_v5",
        "zone": "eastus2-2",
        "labels": {"a": "b", "c": ""},
        "tags": {"team": "x"},
    }
    planned = module("nodepool", check=True, **wanted)
    assert (planned["changed"], planned["nodepool"]["version"], writes()) == (True, "4.21.3", [])
    created = module("nodepool", **wanted)
    assert created["changes"] == planned["changes"]
    assert (created["nodepool"]["ready_nodes"], created["nodepool"]["zone"]) == (1, "2")
    writes()
    assert (module("nodepool", **wanted)["changed"], writes()) == (False, [])

    scaling = module("nodepool", name="extra", autoscaling={"min": 2, "max": 3})["nodepool"]
    assert (scaling["replicas"], scaling["ready_nodes"], scaling["labels"]) == (None, 2, {"a": "b", "c": ""})
    fixed = module("nodepool", name="extra", replicas="1", tags={"team": None, "cost": 7})["nodepool"]
    assert (fixed["autoscaling"], fixed["ready_nodes"], fixed["tags"]) == (None, 1, {"cost": "7"})
    assert fixed["owner"] == "runbook.openshift"

    assert module("nodepool", name="extra", state="absent")["nodepool"] is None
    assert list(aro.lab.pools) == ["workers"]
    assert not module("nodepool", name="extra", state="absent")["changed"]


@pytest.mark.parametrize("api_version", [None, "2026-09-01-preview"])
def test_an_upgrade_is_done_when_the_nodes_are_replaced(module, aro, api, api_version):
    old = {node["metadata"]["name"] for node in nodes(api)}
    result = module("nodepool", name="workers", version="4.21.5", aro_api_version=api_version)
    assert [machine.version for machine in aro.lab.pools["workers"].group.machines] == ["4.21.5"] * 2
    assert result["nodepool"]["ready_nodes"] == 2
    assert not old & set(result["nodepool"]["nodes"])


def test_labels_and_taints_reach_live_nodes_of_this_pool_only(module, aro, api):
    aro.aro.seed_pool(aro.lab, "big-workers", "Standard_D4s_v5", "4.21.3", replicas=1)
    api.patch(f"{NODES}/{nodes(api)[0]['metadata']['name']}", {"metadata": {"labels": {"by-hand": "1"}}})
    taint = {"key": "t", "value": "1", "effect": "NoSchedule"}
    marked = module("nodepool", name="workers", labels={"a": "1", "b": "2"}, taints=[taint])
    assert [change["kind"] for change in marked["changes"]] == ["nodepool", "node", "node"]
    assert all(node["metadata"]["labels"]["a"] == "1" and taint in node["spec"]["taints"] for node in nodes(api))
    assert "a" not in nodes(api, "big-workers")[0]["metadata"]["labels"]

    # The pool takes the removal, but the run ends before the nodes are told.
    aro.arm.faults.append(Fault("PATCH", "workers", 400, times=1, handled=True))
    module("nodepool", name="workers", labels={"b": "2"}, taints=[], fails=True)
    resumed = module("nodepool", name="workers", labels={"b": "2"}, taints=[])
    assert [change["before"] for change in resumed["changes"]] == [
        {"labels": {"a": "1"}, "taints": ["t=1:NoSchedule"]}
    ] * 2
    assert [{"a", "b", "by-hand"} & node["metadata"]["labels"].keys() for node in nodes(api)] == [
        {"b", "by-hand"},
        {"b"},
    ]
    assert not any(taint in node["spec"].get("taints", []) for node in nodes(api))


def test_a_no_execute_taint_does_not_evict_unasked(module, api, writes):
    spec = {"nodeName": nodes(api)[0]["metadata"]["name"], "containers": [{"name": "a", "image": "a"}]}
    api.create("/api/v1/namespaces/default/pods", {"metadata": {"name": "shop"}, "spec": spec})
    eventually(lambda: api.get("/api/v1/namespaces/default/pods/shop")["status"]["phase"] == "Running", "the pod")
    result = module("nodepool", name="workers", taints=[{"key": "t", "effect": "NoExecute"}], fails=True)
    assert "pods at once, ignoring PodDisruptionBudgets: default/shop, " in result["msg"]
    assert writes() == []


def test_a_user_who_may_not_patch_nodes_is_stopped_first(module, world, api, writes):
    rbac = "/apis/rbac.authorization.k8s.io/v1"
    rule = {"apiGroups": [""], "resources": ["nodes"], "verbs": ["get", "list", "watch"]}
    api.create(f"{rbac}/clusterroles", {"metadata": {"name": "see-nodes"}, "rules": [rule]})
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "see-nodes"},
        "subjects": [{"kind": "User", "name": "viewer"}],
    }
    api.create(f"{rbac}/clusterrolebindings", {"metadata": {"name": "viewer"}, **binding})
    viewer = world.clusters["aro-lab"].kubeconfig("viewer")
    result = module("nodepool", name="workers", labels={"a": "b"}, kubeconfig=viewer, fails=True)
    assert (result["status"]["node_rights"], writes()) == ("fail", [])


REFUSALS = [
    (NEW | {"name": "a-name-that-is-too-long"}, {"pool_name"}, "at most 15"),
    (NEW | {"instance_type": "Standard_D4_v5"}, {"instance_type"}, "such as Standard_D4s_v5"),
    (NEW | {"instance_type": "Standard_L8s_v3"}, {"size_available"}, "not offered in eastus2"),
    (NEW | {"instance_type": "Standard_E4s_v5"}, {"size_available"}, "NotAvailableForSubscription"),
    (NEW | {"zone": 3}, {"size_available"}, "a usable one: 1, 2"),
    (NEW | {"replicas": 26}, {"quota"}, "standardDSv5Family needs 104 vCPUs and has 100 free"),
    (NEW | {"version": "4.22.1"}, {"version_skew"}, "ahead of the control plane"),
    (NEW | {"version": "4.21.99"}, {"version_available"}, "4.21.5, 4.21.3"),
    (
        NEW | {"version": "4.19.7", "labels": {"node-role.kubernetes.io/master": ""}},
        {"pool_limits"},
        "4.20.8; the label",
    ),
    (NEW | {"name": "x_y", "disk_size_gib": 10, "replicas": 99}, {"pool_name", "pool_limits", "quota"}, "from 64"),
    ({"name": "worker", "replicas": 3}, {"required_settings"}, "The pools are: workers"),
    ({"name": "workers", "version": "4.20.15"}, {"downgrade"}, "downgrade from 4.21.3"),
    ({"name": "workers", "vm_size": "Standard_D8s_v6", "replicas": 3}, {"immutable"}, "'replaces: workers'"),
    ({"name": "workers", "state": "absent"}, {"last_pool", "pods_fit"}, "Create another pool first"),
]


@pytest.mark.parametrize(("arguments", "failed", "message"), REFUSALS, ids=[message for *_, message in REFUSALS])
def test_refused_before_any_write(module, aro, writes, arguments, failed, message):
    aro.compute.restrict("Standard_E4s_v5")
    aro.compute.restrict("Standard_D4s_v5", "3")
    result = module("nodepool", fails=True, **arguments)
    # These would also restart Prometheus, whose metrics are in an emptyDir.
    warned = {"metrics_history"} if failed & {"downgrade", "last_pool"} else set()
    assert {check["id"] for check in result["checks"] if check["status"] != "pass"} - warned == failed
    assert message in result["msg"]
    assert (result["changed"], result["failure"], writes()) == (False, {"code": "preflight"}, [])


def test_what_cannot_be_read_stops_a_real_run_unless_overridden(module, aro):
    aro.arm.faults.append(forbid("GET", "/usages"))
    assert module("nodepool", check=True, **NEW)["verdict"] == "unknown"
    assert module("nodepool", fails=True, **NEW)["status"]["quota"] == "unknown"
    assert module("nodepool", skip_checks="quota", wait=False, **NEW)["status"]["quota"] == "warn"


def test_the_services_own_refusal_is_shown_in_full(module):
    result = module("nodepool", fails=True, skip_checks=["pool_name"], **NEW | {"name": "2long-and-not-valid"})
    assert "may not be more than 15 bytes (id); Invalid value" in result["msg"]
    assert not result["changed"]


def test_a_busy_pool_is_waited_out_and_not_written_to(module, aro, writes):
    group = aro.lab.pools["workers"].group
    group.stuck_at = Stage.BOOTED
    module("nodepool", name="workers", replicas=3, wait=False)
    writes()
    # One node has no room for the second replicas of the platform's workloads.
    one = {"name": "workers", "replicas": 1, "skip_checks": ["pods_fit"]}
    stuck = module("nodepool", **one, wait_timeout=1, fails=True)
    assert "waiting for an earlier operation" in stuck["msg"]
    assert (stuck["changed"], [each for each in writes() if "leases" not in each]) == (False, [])
    group.stuck_at = Stage.READY
    aro.arm.faults.append(Fault("PATCH", "workers", 409, {"error": {"code": "Conflict", "message": "busy"}}, times=1))
    assert module("nodepool", **one)["nodepool"]["ready_nodes"] == 1


def test_a_time_out_fails_and_a_rerun_resumes_with_a_watch(module, aro, world, writes):
    group, cluster = aro.lab.pools["workers"].group, world.clusters["aro-lab"]
    group.stuck_at, start = Stage.LABELLED, len(cluster.requests())
    result = module("nodepool", name="workers", replicas=3, wait_timeout=4, fails=True)
    assert "still waiting for workers: 2/3 nodes Ready, 3 VMs Succeeded" in result["msg"]
    assert (result["changed"], result["failure"]["code"]) == (True, "timeout")
    verbs = [entry["verb"] for entry in cluster.requests()[start:]]
    assert (verbs.count("list"), "watch" in verbs) == (1, True)
    group.stuck_at = Stage.READY
    writes()
    resumed = module("nodepool", name="workers", replicas=3)
    assert (resumed["changed"], resumed["nodepool"]["ready_nodes"], writes()) == (False, 3, [])


def test_a_failed_pool_gives_its_cause_and_is_retried_only_once_its_nodes_are_there(module, aro, api, writes):
    aro.compute.limits["standardDSv5Family"] = 0
    failed = module("nodepool", skip_checks=["quota"], fails=True, **NEW)
    assert "ended as Failed: [clusterServiceNodePoolStatus] <no_message>" in failed["msg"]
    assert "insufficient quota for VM size" in failed["msg"]
    assert any("insufficient quota" in line for line in failed["progress"])

    writes()
    for more in ({}, {"labels": {"a": "b"}}):
        refused = module("nodepool", fails=True, skip_checks=["quota"], wait_timeout=1, **NEW | more)
        assert (refused["status"].get("failed_pool"), writes()) == ("fail", [])
        assert "Request more vCPU quota" in refused["msg"]
    assert module("nodepool", check=True, **NEW | {"replicas": 0})["changed"]

    aro.compute.reset()
    eventually(lambda: [node for node in nodes(api, "extra") if "KubeletReady" in str(node)], "the node")
    assert "its nodes are Ready now" in module("nodepool_info", name="extra")["checks"][-1]["summary"]
    again = module("nodepool", **NEW)
    assert ([change["action"] for change in again["changes"]], again["nodepool"]["ready_nodes"]) == (["retry"], 1)


def age(pool):
    """As if its last request had been sent long ago."""
    pool.operation.start_time = "2021-01-01T00:00:00Z"
    pool.created_at = min(pool.created_at, pool.operation.start_time)


def test_a_pool_that_is_refused_behind_the_api_is_not_waited_for(module, aro, writes):
    aro.lab.max_nodes_total = 3
    wanted = {"name": "extra", "instance_type": "Standard_D4s_v5", "autoscaling": {"min": 4, "max": 5}}
    said = module("nodepool", fails=True, subnet="Integration", wait_timeout=1, **wanted)["msg"]
    assert ("maxNodesTotal, which is 3" in said, "integration subnet" in said, writes()) == (True, True, [])

    assert module("nodepool", skip_checks=["pool_limits"], wait=False, **wanted)["nodepool"]["state"] == "creating"
    age(aro.lab.pools["extra"])
    health = module("nodepool_info", name="extra")["nodepools"][0]["health"]
    assert (health["status"], "state: absent" in health["remedy"]) == ("fail", True)
    for more in ({}, {"autoscaling": {"min": 1, "max": 2}}):
        stopped = module("nodepool", fails=True, wait_timeout=20, **wanted | more)
        assert (stopped["failure"]["code"], "state: absent" in stopped["msg"]) == ("operation_failed", True)
    assert module("nodepool", name="extra", state="absent")["changed"]


def test_an_autoscaled_pool_without_a_node_is_not_locked(module, aro, environment, writes):
    wanted = {"name": "extra", "instance_type": "Standard_D4s_v5", "autoscaling": {"min": 0, "max": 2}}
    aro.aro.scales_from_zero = True
    assert module("nodepool", **wanted)["status"].get("scale_from_zero") == "warn"
    aro.aro.seed_pool(aro.lab, "locked", "Standard_D4s_v5", "4.21.3", autoScaling={"min": 0, "max": 2})
    module("nodepool", name="locked", labels={"a": "b"}, skip_checks=["scale_from_zero"], wait=False)
    age(aro.lab.pools["locked"])
    assert "only once that has a node" in module("nodepool", name="locked", wait_timeout=1, fails=True)["msg"]
    writes()
    for _ in ("by its nodes", "by its VMs"):
        refused = module("nodepool", fails=True, labels={"a": "b"}, wait_timeout=1, **wanted)
        assert (refused["status"]["scale_from_zero"], writes()) == ("fail", [])
        environment.pop("KUBECONFIG", None)
    assert module("nodepool", name="extra", autoscaling={"min": 1, "max": 2})["nodepool"]["state"] == "succeeded"


def test_a_pool_without_nodes_is_at_its_version(module, aro):
    aro.aro.seed_pool(aro.lab, "parked", "Standard_D4s_v5", "4.21.3").active_versions = {"4.21.3"}
    assert module("nodepool", name="parked", version="4.21.5")["nodepool"]["active_versions"] == ["4.21.3"]
    assert module("nodepool_info", name="parked")["verdict"] == "pass"


def test_an_update_that_is_overdue_shows_its_cause(module, aro):
    aro.compute.refusing = True
    module("nodepool", name="workers", replicas=3, wait=False)
    age(aro.lab.pools["workers"])
    assert "Azure Policy" in module("nodepool", name="workers", replicas=3, wait_timeout=1, fails=True)["msg"]
    assert "Azure Policy" in module("nodepool_info")["checks"][-1]["remedy"]


def test_a_wait_names_the_budget_that_holds_a_node(module, aro, api):
    aro.aro.seed_pool(aro.lab, "held", "Standard_D4s_v5", "4.21.3", replicas=1)
    apps = Apps(api)
    apps.deploy(replicas=1, min_available=1, nodeSelector={"hypershift.openshift.io/nodePool": "k7arolab-held"})
    held = {"name": "held", "skip_checks": ["disruption_budgets", "pods_fit"]}
    module("nodepool", **held, replicas=0, wait=False)
    eventually(lambda: nodes(api, "held")[0]["spec"].get("unschedulable"), "the cordon")
    waits = [{"replicas": 0}, {"replicas": 1}, {"state": "absent"}]
    said = [module("nodepool", **held, wait_timeout=1, fails=True, **each)["msg"] for each in waits]
    apps.clear()
    assert ["PodDisruptionBudget default/shop" in each for each in said] == [True] * 3, said


def test_a_wait_survives_an_outage(module, aro):
    aro.arm.faults.append(Fault("GET", "hcpOperationStatuses", 502, "<html>Bad gateway</html>", times=5))
    assert module("nodepool", **NEW)["nodepool"]["state"] == "succeeded"


def test_the_default_kubeconfig_is_not_used_for_another_cluster(module, world, environment, tmp_path):
    other = world.clusters["onprem"]
    del environment["KUBECONFIG"]
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube" / "config").write_bytes(other.admin_kubeconfig.read_bytes())
    asked = len(other.requests())
    result = module("nodepool", **NEW)
    assert (result["status"]["cluster_access"], result["nodepool"]["ready_nodes"]) == ("warn", None)
    assert (result["nodepool"]["state"], len(other.requests())) == ("succeeded", asked)


def test_a_set_adds_up_quota_and_counts_all_deletions(module, aro, writes):
    two = [NEW | {"name": name, "replicas": 13} for name in ("a", "b")]
    assert "needs 104 vCPUs" in module("nodepool_set", pools=two, fails=True)["msg"]
    aro.aro.seed_pool(aro.lab, "other", "Standard_D4s_v5", "4.21.3")
    both = [{"name": name, "state": "absent"} for name in ("workers", "other")]
    assert module("nodepool_set", pools=both, fails=True)["status"]["last_pool"] == "fail"
    assert writes() == []


def test_a_set_deletes_nothing_until_the_rest_is_ready(module, aro):
    # The platform's budgets would hold the old nodes if there was no node for each second replica.
    pools = [{"name": "workers", "state": "absent"}, NEW | {"replicas": 2}]
    aro.aro.stuck_at = Stage.BOOTED
    stuck = module("nodepool_set", pools=pools, wait=False, wait_timeout=1, fails=True)
    assert [change["action"] for change in stuck["changes"]] == ["create"]

    # The next run may find one node Ready, and the other at any stage of its start.
    group = aro.lab.pools["extra"].group
    first, second = eventually(lambda: len(group.machines) == 2 and group.machines, "the machines")
    first.stage = Stage.READY
    # Until it has its pool's label, the pool is not known to have a second zone.
    for stage, status in ((Stage.REGISTERED, "warn"), (Stage.LABELLED, "pass")):
        group.stuck_at = stage
        eventually(lambda: second.published == group.stuck_at, "the second node")
        assert module("nodepool_set", pools=pools, check=True)["status"]["pods_fit"] == status
    group.stuck_at = Stage.READY
    assert [pool["name"] for pool in module("nodepool_set", pools=pools)["nodepools"]] == ["extra"]
    assert list(aro.lab.pools) == ["extra"]
