import json
from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import NO_KVM
from sandbox.kubernetes.machines import NODES
from sandbox.openshift.global_pull_secret import ADDITIONAL, SECRETS, auths_of, pull_secret
from sandbox.openshift.identity import create_namespaces
from sandbox.openshift.sandboxed import CLASSES, CONFIGS, GROUPS, NAMESPACE, OLM, PACKAGE, REGISTRY, ROLE
from workloads import Apps

POOL = {"name": "kata", "instance_type": "Standard_D4s_v5", "replicas": 1, "kata": True}
HARD = {"key": "kata", "value": "true", "effect": "NoSchedule"}


@pytest.fixture
def apps(aro):
    made = Apps(aro.lab.inside.api)
    yield made
    made.clear()


@pytest.fixture
def kata(module, aro):
    return partial(module, "sandboxed_containers", pull_secret=aro.sandboxed.pull_secret_file)


@pytest.fixture
def pool(module, aro):
    return partial(module, "nodepool", kata_pull_secret=aro.sandboxed.pull_secret_file, **POOL)


def tainted(apps):
    return {node["metadata"]["name"] for node in apps.api.items(NODES) if HARD in node["spec"].get("taints", [])}


def test_life_of_kata_with_a_scale_up_and_a_replacement(module, pool, kata, apps, writes):
    pool()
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

    new_pool = {"name": "kata-large", "replaces": "kata", "instance_type": "Standard_D8s_v5"}
    assert (
        "no nested virtualisation"
        in module("nodepool_set", pools=[new_pool | {"instance_type": "Standard_D4as_v4"}], fails=True)["msg"]
    )
    module("nodepool_set", pools=[new_pool], soak_seconds=0)
    kata()
    assert apps.nodes() <= tainted(apps)

    assert "These pods run under Kata: default/shop-" in kata(state="absent", fails=True)["msg"]
    apps.clear()
    removed = kata(state="absent")
    assert removed["changes"][-1]["kind"] == "namespace"
    assert (tainted(apps), apps.api.items(CLASSES), apps.api.items(f"{NODES}?labelSelector={ROLE}")) == (set(), [], [])
    assert not kata(state="absent")["changed"]


def test_the_pull_secret_is_checked_before_the_pool_is_paid_for(pool, kata, aro, apps, user, writes, tmp_path):
    (tmp_path / "other").write_text('{"auths": {"quay.io": {"auth": "b3RoZXI6b25l"}, "registry.redhat.io": {}}}')
    for given in (None, "other"):
        assert "no pull secret for registry.redhat.io" in pool(kata_pull_secret=given, fails=True)["msg"]
    assert "kata_pull_secret: missing cannot be read" in pool(kata_pull_secret="missing", fails=True)["msg"]
    workers = {"node_selector": {"kubernetes.io/os": "linux"}, "fails": True}
    assert kata(pull_secret=None, **workers)["status"]["kata_pull_secret"] == "fail"
    reader = user(aro.lab.inside, "runbook-audit")
    assert pool(kata_pull_secret=None, kubeconfig=reader, fails=True)["status"]["kata_pull_secret"] == "unknown"
    assert "additional-pull-secret" in kata(kubeconfig=reader, **workers)["msg"]
    apps.api.create(SECRETS, pull_secret("additional-pull-secret", {f"https://{REGISTRY}": {"auth": "YTpi"}}))
    assert (pool(kata_pull_secret=None, check=True)["status"]["kata_pull_secret"], writes()) == ("pass", [])


def test_a_refused_pull_secret_stops_the_wait_and_a_good_one_joins_the_entries_of_others(kata, aro, apps, user):
    theirs = {"quay.io": {"auth": "dGhlaXJzOnF1YXk="}, "shop.example": {"username": "a", "password": "b"}}
    apps.api.create(SECRETS, pull_secret("additional-pull-secret", theirs))
    least = user(aro.lab.inside, "runbook-audit", "runbook-change")
    kata = partial(kata, node_selector={"kubernetes.io/os": "linux"}, isolate=False, kubeconfig=least)
    revoked = "cmV2b2tlZDp0b2tlbg=="
    saved = "\ufeff" + json.dumps({"auths": {REGISTRY: {"auth": revoked}}}, indent=2).replace("\n", "\r\n")
    stopped = kata(pull_secret_content=saved, channel="typo", fails=True)
    assert (stopped["failure"]["code"], "Correct channel" in stopped["msg"]) == ("operation_failed", True)
    assert revoked not in json.dumps(stopped)
    stopped = kata(pull_secret_content=saved, fails=True)
    assert (stopped["failure"]["code"], "BundleUnpackFailed" in stopped["msg"]) == ("operation_failed", True)

    made = kata()
    assert [(change["action"], change["kind"]) for change in made["changes"][:2]] == [
        ("merge", "secret"),
        ("retry", "subscription"),
    ]
    assert "somebody else's credentials for quay.io" in str(made["checks"])
    assert auths_of(apps.api.get(ADDITIONAL)) == theirs | {REGISTRY: {"auth": aro.sandboxed.auth}}
    assert not kata()["changed"]


def test_refusals_come_before_any_write(pool, kata, aro, writes):
    assert pool(fails=True, instance_type="Standard_D4ps_v6")["status"]["nested_virtualization"] == "fail"
    assert pool(fails=True, taints=[HARD])["status"]["kata_taint"] == "fail"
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
    stuck = partial(kata, node_selector={"workload": "kata"}, skip_checks=["kata_taint"], wait_timeout=5, fails=True)
    eventually(lambda: "waiting_to_install" in stuck()["msg"], "the install to stick")


def test_a_node_that_cannot_run_a_pod_is_not_called_done_by_a_second_run(pool, kata, apps):
    node = pool()["nodepool"]["nodes"][0]
    apps.api.patch(f"{NODES}/{node}", {"metadata": {"annotations": {NO_KVM: ""}}})
    for _ in range(2):
        assert "Could not access KVM kernel module" in kata(fails=True)["msg"]
    eventually(lambda: "kata-probe" not in str(apps.api.items(f"/api/v1/namespaces/{NAMESPACE}/pods")), "the pod's end")


def test_what_somebody_else_installed_is_used_and_stays(pool, kata, apps):
    pool()
    create_namespaces(apps.api, NAMESPACE)
    apps.api.create(
        GROUPS, {"apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup", "metadata": {"name": "theirs"}}
    )
    spec = {"name": PACKAGE, "channel": "stable", "source": "redhat-operators"}
    # Theirs has had a pull secret from the start.
    auths = json.loads(kata.keywords["pull_secret"].read_bytes())["auths"]
    apps.api.create(SECRETS, pull_secret("additional-pull-secret", auths))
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
