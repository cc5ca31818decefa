from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import NO_KVM
from sandbox.kubernetes.machines import NODES
from sandbox.openshift.identity import create_namespaces
from sandbox.openshift.sandboxed import CLASSES, CONFIGS, GROUPS, NAMESPACE, OLM, PACKAGE, ROLE
from workloads import Apps

POOL = {"name": "kata", "instance_type": "Standard_D4s_v5", "replicas": 1, "kata": True}
HARD = {"key": "kata", "value": "true", "effect": "NoSchedule"}


@pytest.fixture
def apps(aro):
    made = Apps(aro.lab.inside.api)
    yield made
    made.clear()


@pytest.fixture
def kata(module):
    return partial(module, "sandboxed_containers")


def tainted(apps):
    return {node["metadata"]["name"] for node in apps.api.items(NODES) if HARD in node["spec"].get("taints", [])}


def test_life_of_kata_with_a_scale_up_and_a_replacement(module, kata, apps, writes):
    module("nodepool", **POOL)
    writes()
    planned = kata(check=True)
    assert writes() == []
    made = kata()
    assert made["changes"] == planned["changes"]
    assert [list(node.values())[1:] for node in made["kata_nodes"]] == [[True, True, True]]
    assert any(write.startswith(f"create /api/v1/namespaces/{NAMESPACE}/pods") for write in writes())
    assert (kata()["changed"], writes()) == (False, [])

    # The list's own labels and taints leave Kata's alone.
    grown = module("nodepool", name="kata", replicas=2, labels={"team": "a"}, taints=[])["nodepool"]
    assert [change["action"] for change in kata()["changes"]] == ["prove"]
    assert (
        tainted(apps)
        == set(grown["nodes"])
        == {each["metadata"]["name"] for each in apps.api.items(f"{NODES}?labelSelector={ROLE}")}
    )
    apps.deploy("plain", replicas=4)
    apps.deploy(replicas=2, runtimeClassName="kata-isolated")
    assert (apps.nodes() <= tainted(apps), apps.nodes("plain") & tainted(apps)) == (True, set())

    heir = {"name": "kata-large", "replaces": "kata", "instance_type": "Standard_D8s_v5"}
    assert (
        "no nested virtualisation"
        in module("nodepool_set", pools=[heir | {"instance_type": "Standard_D4as_v4"}], fails=True)["msg"]
    )
    module("nodepool_set", pools=[heir], soak_seconds=0)
    kata()
    assert apps.nodes() <= tainted(apps)

    assert "These pods run under Kata: default/shop-" in kata(state="absent", fails=True)["msg"]
    apps.clear()
    removed = kata(state="absent")
    assert removed["changes"][-1]["kind"] == "namespace"
    assert (tainted(apps), apps.api.items(CLASSES), apps.api.items(f"{NODES}?labelSelector={ROLE}")) == (set(), [], [])
    assert not kata(state="absent")["changed"]


def test_refusals_come_before_any_write(module, kata, aro, writes):
    assert (
        module("nodepool", fails=True, **POOL | {"instance_type": "Standard_D4ps_v6"})["status"][
            "nested_virtualization"
        ]
        == "fail"
    )
    assert module("nodepool", fails=True, **POOL | {"taints": [HARD]})["status"]["kata_taint"] == "fail"
    assert "No node has the label runbook.openshift/kata=true" in kata(fails=True)["msg"]
    assert "every worker" in kata(node_selector={}, fails=True)["msg"]
    marks = {"labels": [{"key": "workload", "value": "kata"}], "taints": [HARD]}
    aro.aro.seed_pool(aro.lab, "by-hand", "Standard_D4as_v4", "4.21.3", replicas=1, **marks)
    status = kata(node_selector={"workload": "kata"}, catalog_source="mirror", fails=True)["status"]
    assert {key for key in status if status[key] == "fail"} == {
        "nested_virtualization",
        "kata_taint",
        "operator_catalog",
    }
    assert writes() == []


def test_the_taint_trap_is_real(kata, aro):
    marks = {"labels": [{"key": "workload", "value": "kata"}], "taints": [HARD]}
    aro.aro.seed_pool(aro.lab, "by-hand", "Standard_D4s_v5", "4.21.3", replicas=1, **marks)
    stuck = kata(node_selector={"workload": "kata"}, skip_checks=["kata_taint"], wait_timeout=10, fails=True)
    assert "waiting_to_install" in stuck["msg"]


def test_a_node_that_cannot_run_a_pod_is_not_called_done_by_a_second_run(module, kata, apps):
    node = module("nodepool", **POOL)["nodepool"]["nodes"][0]
    apps.api.patch(f"{NODES}/{node}", {"metadata": {"annotations": {NO_KVM: ""}}})
    for _ in range(2):
        assert "Could not access KVM kernel module" in kata(fails=True)["msg"]
    eventually(lambda: "kata-probe" not in str(apps.api.items(f"/api/v1/namespaces/{NAMESPACE}/pods")), "the pod's end")


def test_what_somebody_else_installed_is_used_and_stays(module, kata, apps):
    module("nodepool", **POOL)
    create_namespaces(apps.api, NAMESPACE)
    apps.api.create(
        GROUPS, {"apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup", "metadata": {"name": "theirs"}}
    )
    spec = {"name": PACKAGE, "channel": "stable", "source": "redhat-operators"}
    subscription = {
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "Subscription",
        "metadata": {"name": "theirs"},
    }
    apps.api.create(f"{OLM}/subscriptions", subscription | {"spec": spec})
    assert [change["kind"] for change in kata()["changes"]] == ["configmap", "kataconfig", "runtimeclass", "kata nodes"]
    apps.api.patch(f"{CONFIGS}/kata", {"metadata": {"labels": None}})
    assert kata(node_selector={"kubernetes.io/os": "linux"}, fails=True)["status"]["kata_config"] == "fail"
    assert [change["kind"] for change in kata(state="absent")["changes"]] == ["node", "runtimeclass"]
    assert (len(apps.api.items(CONFIGS)), len(apps.api.items(f"{OLM}/subscriptions"))) == (1, 1)
