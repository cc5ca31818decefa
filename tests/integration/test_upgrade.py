"""cluster_upgrade on a standalone cluster: its guards, its windows, and what it takes back."""

from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import NODES, set_ready
from sandbox.openshift.cluster_version import ACKS, GATES, VERSION
from sandbox.openshift.identity import MACHINE_CONFIG_POOLS
from sandbox.openshift.updates import image_of
from sandbox.world import support_dates
from workloads import BUDGETS, PODS, Apps

GATE = "ack-4.20-removed-apis-in-4.21"
WORKER = f"{MACHINE_CONFIG_POOLS}/worker"


@pytest.fixture
def upgrade(onprem):
    quick = {"soak_seconds": 0, "settle_timeout": 60, "wait_timeout": 240, "end_of_life": support_dates()}
    yield partial(onprem, "cluster_upgrade", **quick)
    Apps(onprem.api).clear()


@pytest.fixture
def operator(onprem):
    return onprem.datacenter.version_operator


def steps(result):
    return [f"{each['action']} {each['kind']} {each['name']}" for each in result["changes"]]


def summary(result, check_id):
    return next(check["summary"] for check in result["checks"] if check["id"] == check_id)


def workers(api):
    return [node["metadata"]["name"] for node in api.items(f"{NODES}?labelSelector=node-role.kubernetes.io/worker")]


def add_gate(onprem, operator):
    onprem.api.patch(GATES, {"data": {GATE: "Kubernetes 1.34 removes some APIs. See https://docs.example/apis."}})
    eventually(lambda: operator.objection, "the gate to count")


def test_a_risk_and_a_gate_are_shown_in_full_and_accepted_only_by_name(upgrade, onprem, operator, writes):
    add_gate(onprem, operator)
    risky = partial(upgrade, version="4.20.16")
    refused = risky(skip_checks=["upgrade_risks", "target_offered"], accept_risks=["Other", "4.21"], fails=True)
    assert "SlowBondFailover: Some clusters suffer from SlowBondFailover. (https://issues.example/" in refused["msg"]
    assert "OnlyOnAnotherCloud" not in refused["msg"]
    for names in (["slowbondfailover"], "SlowBondFailover, Other", ["4.20"]):
        assert risky(accept_risks=names, check=True)["status"]["upgrade_risks"] == "warn"
    assert "cannot accept everything" in risky(accept_risks=True, fails=True)["msg"]
    assert upgrade(version="latest_patch", accept_risks=["4.20"], check=True)["target_version"] == "4.20.15"

    minor = partial(upgrade, version="4.21")
    refused = minor(skip_checks=["version_gates"], agree_to_version_gates=["4.20"], fails=True)
    assert f"{GATE}: Kubernetes 1.34 removes some APIs. See https://docs.example/apis." in refused["msg"]
    assert "Put it in quotes" in minor(agree_to_version_gates=[4.21], fails=True)["msg"]
    assert steps(minor(agree_to_version_gates=[GATE], check=True)) == [
        "update channel stable-4.21",
        f"accept version gate {GATE}",
        "upgrade control plane to 4.21",
    ]
    assert writes() == []


def test_what_stands_in_the_way_stops_it_before_any_write(upgrade, onprem, operator, user, writes):
    api, apps, patch = onprem.api, Apps(onprem.api), partial(upgrade, version="4.20.15", fails=True)
    assert (
        "4.20.99 is not offered to this cluster, which has 4.20.8. It is offered: 4.20.15."
        in patch(version="4.20.99")["msg"]
    )
    assert patch(cluster_id="0" * 32)["status"]["cluster_id"] == "fail"
    assert patch(deadline="2020-01-01T00:00Z")["status"]["deadline"] == "fail"
    assert "The task names no cluster" in patch(kubeconfig=None)["msg"]
    auditor = patch(kubeconfig=user(onprem.datacenter.cluster, "runbook-audit"))
    assert "patch clusterversions" in summary(auditor, "upgrade_rights")
    assert "pool_order names wrker" in patch(pool_order=["wrker"])["msg"]
    assert patch(version="4.21", pools="later", approved_changes=[])["status"]["approved_plan"] == "fail"

    apps.deploy(
        replicas=2,
        min_available=2,
        volumes=[{"name": "files", "emptyDir": {}}, {"name": "host", "hostPath": {"path": "/a"}}],
    )
    held = patch()
    assert (held["status"]["disruption_budgets"], held["status"]["local_data"]) == ("fail", "fail")
    assert "(in files)" in held["msg"]
    apps.clear()

    api.patch(f"{MACHINE_CONFIG_POOLS}/master", {"spec": {"paused": True}})
    set_ready(api, workers(api)[0], False)
    ill = patch()
    set_ready(api, workers(api)[0], True)
    assert (ill["status"]["nodes_ready"], ill["status"]["cluster_state"]) == ("fail", "fail")

    operator.pull_error = "no such host"
    api.patch(VERSION, {"spec": {"desiredUpdate": {"image": image_of("4.20.16")}}})
    armed = patch(version="4.21", skip_checks=["other_upgrade"])
    assert f"Somebody has asked ClusterVersion for {image_of('4.20.16')}" in armed["msg"]
    assert writes() == []


def test_what_was_prepared_for_a_refused_upgrade_is_taken_back(upgrade, onprem, operator):
    def settings():
        pool = onprem.api.get(WORKER)
        record = onprem.api.get("/api/v1/namespaces/kube-system/configmaps/runbook-openshift-upgrade")
        return (
            onprem.api.get(VERSION)["spec"],
            pool["spec"].get("paused", False),
            pool["metadata"].get("annotations"),
            record,
        )

    before = settings()
    unknown = upgrade(version="4.21.99", settle_timeout=4, fails=True)
    assert "4.21.99 is not offered to this cluster" in unknown["msg"]
    assert steps(unknown) == ["update channel stable-4.21", "update channel stable-4.20"]
    assert settings() == before

    operator.pull_error = "no such host"
    refused = upgrade(version="4.20.15", pools="now", settle_timeout=3, fails=True)
    assert (refused["failure"]["code"], "no such host" in refused["msg"]) == ("upgrade_refused", True)
    assert steps(refused)[-1] == "unpause MachineConfigPool worker"
    assert (settings(), operator.release) == (before, "4.20.8")


def test_two_minor_versions_in_one_window_and_the_pools_in_the_next(upgrade, onprem, operator):
    api, restarted = onprem.api, operator.machine_config.restarted
    add_gate(onprem, operator)
    api.patch(VERSION, {"spec": {"desiredUpdate": {"version": "4.20.8", "force": True}}})
    infra, worker = workers(api)
    api.patch(f"{NODES}/{infra}", {"metadata": {"labels": {"node-role.kubernetes.io/infra": ""}}})
    pool = {"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool"}
    api.create(MACHINE_CONFIG_POOLS, pool | {"metadata": {"name": "infra"}, "spec": {}})
    eventually(lambda: infra in restarted and operator.is_done, "the infra node to change its pool")
    restarted.clear()

    assert upgrade(version="4.23", pools="later", fails=True)["status"]["target_offered"] == "fail"
    first = partial(upgrade, version="4.22", pools="later", agree_to_version_gates=[GATE])
    planned = first(check=True)
    assert summary(planned, "upgrade_steps").startswith(
        "The control plane goes from 4.20.8 to 4.21, then to 4.22. What"
    )
    assert summary(planned, "upgrade_restarts") == "The upgrade drains and restarts 3 nodes: 3 of master."
    done = first(approved_changes=planned["changes"])
    assert steps(done) == steps(planned)
    assert (done["version"], len(restarted), {infra, worker} & set(restarted)) == ("4.22.1", 6, set())
    assert (api.get(VERSION)["spec"]["desiredUpdate"]["force"], api.get(ACKS)["data"]) == (False, {GATE: "true"})
    assert any("of 15 operators, waiting for" in line for line in done["progress"])
    assert any("master pool" in line for line in done["progress"])
    audit = onprem("cluster_health_info", end_of_life=support_dates())
    assert "An upgrade by this collection paused MachineConfigPool worker" in summary(audit, "machine_config_pools")
    assert (first()["changed"], first()["status"]["pools_left"]) == (False, "warn")
    assert upgrade(version="4.23", pools="later", fails=True)["status"]["pool_skew"] == "fail"

    restarted.clear()
    second = partial(upgrade, version="4.22", pools="now")
    begun = second(wait=False)
    assert (steps(begun), begun["finished"]) == (["upgrade MachineConfigPool worker"], False)
    assert api.get(f"{MACHINE_CONFIG_POOLS}/infra")["spec"]["paused"]
    assert (second()["finished"], restarted) == (True, [worker, infra])
    api.patch(f"{NODES}/{infra}", {"metadata": {"labels": {"node-role.kubernetes.io/infra": None}}})
    assert not second()["changed"]


def test_a_stall_is_named_and_somebody_elses_pause_is_never_lifted(upgrade, onprem, operator):
    api, apps, patch = onprem.api, Apps(onprem.api), partial(upgrade, version="4.20.15")
    api.patch(VERSION, {"spec": {"desiredUpdate": {"version": "4.20.15"}}})
    api.patch(WORKER, {"spec": {"paused": True}})
    operator.machine_config.degraded_pool = "master"
    apps.deploy(replicas=3, min_available=3, nodeSelector={"node-role.kubernetes.io/master": ""})
    eventually(lambda: api.get(f"{MACHINE_CONFIG_POOLS}/master")["status"]["unavailableMachineCount"], "a drain")
    assert "Somebody else's upgrade to 4.20.15 is running" in upgrade(version="4.21", fails=True)["msg"]

    held = patch(stall_timeout=6, fails=True)
    assert (held["failure"]["code"], held["changed"]) == ("upgrade_stalled", False)
    assert "master pool 0 of 3; the drain of master-" in held["msg"]
    assert "is held by PodDisruptionBudget default/shop" in held["msg"]

    api.delete(BUDGETS)
    degraded = patch(settle_timeout=2, fails=True)
    assert "is Degraded: failed to pull the image: no such host." in degraded["msg"]

    operator.machine_config.degraded_pool = ""
    done = patch(pools="now")
    assert (done["version"], summary(done, "pools_left")) == (
        "4.20.15",
        "Pool worker stays at 4.20.8, since somebody else has paused it.",
    )
    assert api.get(WORKER)["spec"]["paused"]
    assert len(api.items(PODS)) == 3
