import pytest

from sandbox.azure.arm import forbid
from sandbox.azure.aro_backend import HcpCluster
from sandbox.kubernetes.machines import NODES, Stage, set_ready
from sandbox.processes import free_ports
from sandbox.web import Fault

LAB = {"provider": "aro_hcp", "cluster": "aro-lab"}


def test_look_alikes_do_not_fool_the_proof(module, world):
    api = world.clusters["aro-lab"].api
    node = api.items(NODES)[0]["metadata"]["name"]
    spec = {"nodeName": node, "containers": [{"name": "shell", "image": "a"}]}
    api.create("/api/v1/namespaces/openshift-etcd/pods", {"metadata": {"name": "etcd-backup"}, "spec": spec})
    result = module("boundary_info", **LAB)
    assert (result["hosted"], result["platform"], result["verdict"]) == (True, "Azure", "pass")
    ignored = next(c["evidence"]["look_alikes_ignored"] for c in result["checks"] if c["id"] == "no_control_plane_pods")
    assert "kube-system/kube-apiserver-proxy-" in ignored
    assert "openshift-etcd/etcd-backup" in ignored

    api.patch(f"{NODES}/{node}", {"metadata": {"labels": {"node-role.kubernetes.io/control-plane": ""}}})
    labelled = module("boundary_info")
    assert (labelled["hosted"], labelled["status"]["no_control_plane_nodes"]) == (True, "warn")


def test_the_console_is_degraded_until_there_is_external_auth(module, aro):
    def finding(**options):
        return next(each for each in module("boundary_info", **options)["checks"] if each["id"] == "cluster_operators")

    expected, unasked = finding(**LAB), finding()
    assert (expected["status"], "no external auth" in expected["summary"]) == ("pass", True)
    assert (unasked["status"], "external auth" in unasked["remedy"]) == ("warn", True)
    aro.lab.external_auths = ["entra"]
    assert finding(**LAB)["status"] == "warn"


def test_a_cluster_whose_requirements_are_not_met_is_the_customers_to_fix(module, aro):
    aro.lab.state = "Failed"
    assert "activity log" in module("cluster_info", **LAB)["checks"][0]["remedy"]
    aro.lab.complaint = "Control plane operators missing required permissions: ingress"
    for aro.lab.state, status in (("Failed", "warn"), ("Succeeded", "warn"), ("Provisioning", "fail")):
        check = module("cluster_info", **LAB)["checks"][0]
        assert (check["status"], aro.lab.complaint in check["summary"]) == (status, True)
        assert "support" not in check["remedy"]
    assert "Set aro_api_version" in module("cluster_info", aro_api_version="2030-01-01", fails=True, **LAB)["msg"]


def test_a_standalone_cluster_is_not_hosted(module, world):
    result = module("boundary_info", kubeconfig=world.clusters["onprem"].admin_kubeconfig)
    assert result["hosted"] is False
    assert result["status"] == {
        **dict.fromkeys(("control_plane_topology", "no_control_plane_nodes", "no_control_plane_pods"), "fail"),
        "no_machine_config_api": "fail",
        "cluster_operators": "pass",
    }


def test_what_may_not_be_read_is_unknown(module, world):
    result = module("boundary_info", kubeconfig=world.clusters["aro-lab"].kubeconfig("nobody"))
    assert (result["hosted"], result["verdict"]) == (None, "unknown")
    assert [name for name, status in result["status"].items() if status != "unknown"] == ["no_machine_config_api"]
    assert module("boundary_info", host=f"127.0.0.1:{free_ports(1)[0]}")["hosted"] is None


@pytest.mark.oldest
def test_aaps_token_credential_and_an_address_that_differs(module, world, environment):
    cluster = world.clusters["aro-lab"]
    environment |= {"K8S_AUTH_HOST": cluster.url.replace("127.0.0.1", "localhost")}
    environment |= {"K8S_AUTH_API_KEY": cluster.control_plane.admin_token}
    assert "is not trusted" in module("boundary_info")["checks"][0]["summary"]
    environment["K8S_AUTH_SSL_CA_CERT"] = environment["REQUESTS_CA_BUNDLE"]
    assert module("boundary_info", **LAB)["status"]["same_cluster"] == "pass"


def test_clusters_are_listed_across_pages_and_found_by_name(module, aro):
    aro.arm.groups.add("fleet")
    aro.aro.clusters += [HcpCluster(f"c{number:02}", "fleet", aro.lab.inside) for number in range(45)]
    assert module("cluster_info", provider="aro_hcp", query="length(@)")["query_result"] == 46
    found = module("cluster_info", provider="aro_hcp", cluster=" C44 ")["clusters"]
    assert [(each["name"], each["resource_group"]) for each in found] == [("c44", "fleet")]
    aro.aro.clusters.append(HcpCluster("aro-lab", "fleet", aro.lab.inside))
    assert "Give resource_group" in module("cluster_info", fails=True, **LAB)["msg"]
    assert "Check resource_group" in module("cluster_info", resource_group="nope", fails=True, **LAB)["msg"]
    assert "query cannot be used" in module("cluster_info", provider="aro_hcp", query="[", fails=True)["msg"]


@pytest.mark.parametrize(
    ("stage", "cause", "responsible"),
    [
        (None, "Azure has not made 1 VM", "customer"),
        (Stage.CREATING, "Azure could not provision k7arolab-workers-", "customer"),
        (Stage.BOOTED, "1 VM did not join", "customer"),
        (Stage.LABELLED, "Joined but not Ready", "customer"),
    ],
)
def test_an_unhealthy_pool_is_explained(module, world, aro, stage, cause, responsible):
    pool, cluster = aro.lab.pools["workers"], world.clusters["aro-lab"]
    assert cluster.api.ready()
    with world.context.lock:
        aro.compute.failing = True
        # There is room for the third VM, but the service also wants room for the two that run.
        aro.compute.limits["StandardDsv6Family"] = 12
        pool.properties["replicas"] = pool.group.replicas = 3
        pool.group.blocked, pool.group.stuck_at = stage is None, stage or Stage.CREATING
        cluster.fleet.tick()
        pool.group.machines[-1].born -= Stage.READY
    result = module("nodepool_info")
    health = result["nodepools"][0]["health"]
    assert (result["verdict"], health["responsible"]) == ("fail", responsible)
    assert health["cause"].startswith("2 of 3 nodes Ready")
    assert cause in health["cause"]
    assert "insufficient quota" in result["nodepools"][0]["conditions"][0]["message"]
    assert not health["remedy"].startswith("Request more")


def test_a_succeeded_pool_is_not_called_healthy_unseen(module, aro, environment):
    aro.compute.limits["StandardDsv6Family"] = 12
    assert module("nodepool_info", name="WORKERS")["verdict"] == "warn"
    del environment["KUBECONFIG"]
    assert module("nodepool_info")["nodepools"][0]["health"]["status"] == "unknown"


@pytest.mark.oldest
def test_nodes_are_traced_to_the_right_pool_and_vm(module, world, aro):
    zonal = {"vmSize": "Standard_D8s_v5", "availabilityZone": "2"}
    aro.aro.seed_pool(aro.lab, "Big-Workers", "", "4.21.3", replicas=1, platform=zonal)
    api = world.clusters["aro-lab"].api
    set_ready(api, aro.lab.pools["big-workers"].group.machines[0].name, False)
    result = module("node_trace_info")
    assert [(n["pool"], n["ready"], n["zone"], n["vm"]["instance_type"]) for n in result["nodes"]] == [
        ("Big-Workers", False, "eastus2-2", "Standard_D8s_v5"),
        *[("workers", True, None, "Standard_D4s_v6")] * 2,
    ]
    assert {node["fault_domain"] for node in result["nodes"]} == {None, "0", "1"}
    assert all(vm["node"] == vm["name"] for vm in result["vms"])
    aro.arm.faults.append(forbid("GET", "virtualMachines"))
    assert module("node_trace_info")["status"]["node_vm"] == "unknown"


def test_a_secret_that_a_service_repeats_is_hidden_on_every_ansible_core(module, aro, environment):
    echo = {"error": {"code": "Odd", "message": f"You sent {environment['AZURE_SECRET']}"}}
    aro.arm.faults.append(Fault("GET", "nodePools", 400, echo))
    assert "You sent ********" in module("nodepool_info", fails=True)["msg"]
