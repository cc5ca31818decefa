# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""node_drain and the playbook maintain_nodes, with the real scheduler and eviction API."""

import random
import re
import subprocess
from functools import partial

import pytest
import yaml

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import complete
from sandbox.kubernetes.machines import NODES, set_ready
from sandbox.openshift.identity import ETCDS
from sandbox.openshift.operator import apart
from sandbox.openshift.updates import condition
from workloads import BUDGETS, PODS, Apps

RACK = {"rack": "12"}
RECORD = "/api/v1/namespaces/kube-system/configmaps/runbook-openshift-nodes"


@pytest.fixture
def apps(onprem):
    made = Apps(onprem.api)
    yield made
    made.clear()
    for name in cordoned(onprem.api):
        onprem.api.patch(f"{NODES}/{name}", {"spec": {"unschedulable": None}})


@pytest.fixture
def drain(onprem, apps):
    def run(*nodes, **options):
        patience = {"soak_seconds": 0, "settle_timeout": 4 if options.get("fails") else 60}
        return onprem("node_drain", nodes=list(nodes), **patience | options)

    return run


def cordoned(api):
    return [node["metadata"]["name"] for node in api.items(NODES) if node["spec"].get("unschedulable")]


def named(api, role):
    return [node["metadata"]["name"] for node in api.items(f"{NODES}?labelSelector=node-role.kubernetes.io/{role}")]


def steps(result):
    return [f"{each['action']} {each['name']}" for each in result["changes"]]


def summary(result, check_id):
    return next(check["summary"] for check in result["checks"] if check["id"] == check_id)


def test_a_drain_keeps_a_workload_up_and_only_our_cordon_is_lifted(drain, onprem, apps, user, writes):
    api = onprem.api
    onprem.add_worker(1, **RACK)
    apps.deploy(nodeSelector=RACK, volumes=[{"name": "logs", "hostPath": {"path": "/var/log"}}])
    onprem.add_worker(2, **RACK)
    operator = partial(drain, kubeconfig=user(onprem.datacenter.cluster, "runbook-audit", "runbook-change"))
    planned = operator(" Node/Worker-1 ", check=True)
    assert (steps(planned), writes()) == (["cordon worker-1", "drain worker-1"], [])
    with apps.watching() as serving:
        assert operator("worker-1", approved_changes=planned["changes"])["changes"] == planned["changes"]
    assert (min(serving), apps.nodes()) == (2, {"worker-2"})
    writes()
    assert (operator("worker-1")["changed"], writes()) == (False, [])

    api.patch(f"{NODES}/worker-2", {"spec": {"unschedulable": True}})
    set_ready(api, "worker-1", False)
    assert (
        "waiting for worker-1 to be Ready" in drain("worker-1", state="schedulable", wait_timeout=2, fails=True)["msg"]
    )
    set_ready(api, "worker-1", True)
    late = {"approved_changes": [], "deadline": "2020-01-01T00:00Z"}
    back = operator(node_selector={"rack": 12}, state="schedulable", **late)
    assert (steps(back), back["status"]["own_cordon"]) == (["uncordon worker-1"], "warn")
    assert (cordoned(api), api.get(RECORD)) == (["worker-2"], {})

    assert steps(drain("worker-1", state="cordoned")) == ["cordon worker-1"]
    for unschedulable in (None, True):
        api.patch(f"{NODES}/worker-1", {"spec": {"unschedulable": unschedulable}})
    assert not drain("worker-1", state="schedulable")["changed"]
    assert cordoned(api) == ["worker-1", "worker-2"]


def test_what_would_do_harm_is_refused_before_any_write(drain, onprem, apps, user, writes):
    api, refused = onprem.api, partial(drain, fails=True)
    masters, workers = named(api, "master"), named(api, "worker")
    assert (
        f"has no node {workers[0]}x. Check the cluster and the name. Its nodes include {workers[0]}"
        in (refused(f"{workers[0]}x")["msg"])
    )
    assert "No node has the labels rack=13" in refused(node_selector={"rack": 13})["msg"]
    assert "Every node has the labels" in refused(node_selector={"kubernetes.io/arch": "amd64"})["msg"]
    assert "every node of the cluster" in refused(*masters, *workers)["msg"]
    assert "either nodes or node_selector" in refused()["msg"]
    assert "The task names no cluster" in refused(workers[0], kubeconfig=None)["msg"]
    auditor = user(onprem.datacenter.cluster, "runbook-audit")
    assert refused(workers[0], kubeconfig=auditor)["status"]["drain_rights"] == "fail"
    assert refused(workers[0], deadline="2020-01-01T00:00Z")["status"]["deadline"] == "fail"
    assert refused(workers[0], approved_changes=[])["status"]["approved_plan"] == "fail"

    assert summary(refused(*workers), "last_router_node").startswith("No other node can run router-default")
    assert summary(refused(*masters[:2]), "etcd_quorum").startswith("Only 1 of 3 control-plane nodes would stay")
    assert drain(masters[0], check=True)["status"]["etcd_quorum"] == "pass"
    api.patch(f"{NODES}/{masters[1]}", {"spec": {"unschedulable": True}})
    assert f"Out of service already: {masters[1]}." in refused(masters[0])["msg"]
    api.patch(f"{NODES}/{masters[1]}", {"spec": {"unschedulable": None}})
    healthy = api.get(f"{ETCDS}/cluster")["status"]
    ill = condition("EtcdMembersDegraded", True, "UnhealthyMembers", f"2 of 3 are available, {masters[2]} is unhealthy")
    api.patch(f"{ETCDS}/cluster/status", {"status": {"conditions": [ill]}})
    verdicts = [drain(name, check=True, fails=None)["status"]["etcd_quorum"] for name in (masters[0], masters[2])]
    api.patch(f"{ETCDS}/cluster/status", {"status": healthy})
    assert verdicts == ["fail", "pass"]

    bmc = onprem.add_worker(1, **RACK)
    apps.deploy(replicas=1, nodeSelector=RACK)
    assert refused("worker-1")["status"]["pods_fit"] == "fail"
    bmc.server.power_off()
    eventually(lambda: "Unknown" in str(api.get(f"{NODES}/worker-1")["status"]), "the node to be silent")
    assert "worker-1 does not report" in summary(refused("worker-1"), "node_at_rest")
    assert writes() == []


def test_a_replica_may_wait_for_its_node_and_a_blocked_drain_is_resumed(drain, onprem, apps):
    for number in (1, 2):
        onprem.add_worker(number, **RACK)
    apps.deploy(replicas=2, min_available=2, nodeSelector=RACK, affinity=apart({"app": "shop"}))
    blocked = drain("worker-1", fails=True)
    assert (blocked["failure"]["code"], cordoned(onprem.api)) == ("drain_blocked", ["worker-1"])
    assert "is held by PodDisruptionBudget default/shop" in blocked["msg"]
    onprem.api.delete(BUDGETS)
    resumed = drain("worker-1")
    assert (steps(resumed), resumed["status"]["pods_fit"], apps.nodes()) == (["drain worker-1"], "warn", {"worker-2"})
    assert drain("worker-2", fails=True)["status"]["pods_fit"] == "fail"
    assert steps(drain("worker-2", skip_checks=["pods_fit"])) == ["cordon worker-2", "drain worker-2"]
    drain("worker-1", "worker-2", state="schedulable")
    assert apps.nodes() == {"worker-1", "worker-2"}


@pytest.mark.oldest
def test_maintenance_goes_batch_by_batch_and_resumes(playbook, onprem, apps, writes, tmp_path):
    master = named(onprem.api, "master")[0]
    for number in (1, 2, 3):
        onprem.add_worker(number, **RACK)
    apps.deploy(min_available=2, nodeSelector=RACK)
    look = "oc get nodes --field-selector=spec.unschedulable=true -o name --kubeconfig={{ openshift_kubeconfig }}"
    tasks = [
        {"ansible.builtin.fail": {"msg": "No firmware"}, "when": "maintain_nodes_node == broken | default('')"},
        {"ansible.builtin.shell": "echo {{ maintain_nodes_node }} $(" + look + ") >> " + str(tmp_path / "log")},
    ]
    (tmp_path / "firmware.yml").write_text(yaml.safe_dump(tasks))
    variables = {"maintain_nodes_names": f"{master}, worker-1 worker-2;worker-3", "maintain_nodes_soak_seconds": 0}
    run = partial(playbook, "maintain_nodes", maintain_nodes_tasks="firmware.yml", **variables)
    assert "one cluster at a time" in run("--limit=onprem,aro-lab", fails=True).output
    run = partial(run, "--limit=onprem")
    assert "There is no file" in run(maintain_nodes_tasks="typo.yml", fails=True).output
    planned = run("--check")
    assert [name for action, name in planned.changes if action == "uncordon"] == [
        *("worker-1", "worker-2", "worker-3", master)
    ]
    assert (writes(), (tmp_path / "log").exists()) == ([], False)

    run = partial(run, openshift_approved_plan=planned.keep())
    assert "No firmware" in run(broken="worker-2", fails=True).output
    assert cordoned(onprem.api) == ["worker-2"]
    assert "An earlier run has finished worker-1." in run().checks("maintenance")["onprem"]["summary"]
    order = ("worker-1", "worker-2", "worker-3", master)
    assert (tmp_path / "log").read_text().splitlines() == [f"{name} node/{name}" for name in order]
    assert (cordoned(onprem.api), onprem.api.get(RECORD)) == ([], {})


def random_pod(chance, name, owners):
    volumes = {
        "none": [],
        "disk": [{"name": "files", "emptyDir": {}}],
        "limited": [{"name": "tmp", "emptyDir": {"sizeLimit": "1Gi"}}],
        "host": [{"name": "logs", "hostPath": {"path": "/var/log"}}],
        "config": [{"name": "config", "configMap": {"name": "shop"}}],
    }
    spec = {
        "nodeName": "worker-1",
        "restartPolicy": chance.choice(["Always", "Always", "Never"]),
        "volumes": volumes[chance.choice(list(volumes))],
        "containers": [{"name": "main", "image": "shop"}],
    }
    metadata = {"name": name, "ownerReferences": chance.choice(owners)}
    if chance.random() < 0.1:
        metadata["annotations"] = {"kubernetes.io/config.mirror": "1"}
        metadata["ownerReferences"] = []
        spec["volumes"] = []
    return {"metadata": metadata, "spec": spec}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_what_oc_adm_drain_refuses_is_refused_or_waited_for(seed, drain, onprem, environment):
    api, chance = onprem.api, random.Random(seed)
    onprem.add_worker(1)
    holder = onprem.create("/api/v1/namespaces/default/configmaps", {"metadata": {"name": f"holder-{seed}"}})
    held = {"apiVersion": "v1", "kind": "ConfigMap", "name": f"holder-{seed}", "uid": holder["metadata"]["uid"]}
    owners = [[], [held], [held | {"controller": True}], [held | {"controller": True}]]
    for number in range(40):
        pod = api.create(PODS, random_pod(chance, f"pod-{number}", owners))
        eventually(lambda number=number: api.get(f"{PODS}/pod-{number}")["status"]["phase"] == "Running", "the pod")
        if chance.random() < 0.15:
            complete(api, pod)

    command = ["oc", f"--kubeconfig={onprem.kubeconfig}", "adm", "drain", "worker-1", "--dry-run=client"]
    said = subprocess.run(
        [*command, "--ignore-daemonsets"], env=environment, capture_output=True, text=True, check=False
    )
    theirs = set(re.findall(r"default/pod-\d+", said.stderr))
    checks = drain("worker-1", check=True, fails=True)["checks"]

    def pods(*ids):
        return {name for check in checks if check["id"] in ids for name in check["evidence"].get("pods", [])}

    refused, waited_for = pods("unmanaged_pods", "local_data"), pods("running_jobs")
    assert len(theirs) > 10
    # `oc` lets a pod go once it has finished, and our drain waits for that.
    assert theirs - waited_for == refused
