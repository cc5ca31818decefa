# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""node_remove and the playbook remove_nodes, on premises."""

import threading
from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import serves
from sandbox.kubernetes.machines import NODES
from sandbox.onprem.disks import system_on
from sandbox.onprem.machine_api import FOLLOWS_HOSTS, HOSTS, MACHINE_SETS, MACHINES, machine_api
from sandbox.onprem.oracle import INSTANCE, Oracle
from sandbox.onprem.prism import Prism
from sandbox.onprem.servers import CSRS
from sandbox.openshift.operator import workload, workload_path
from sandbox.web import Fault
from workloads import PODS, Apps

RACK = {"rack": "12"}
VOLUMES, CLAIMS = "/api/v1/persistentvolumes", "/api/v1/namespaces/default/persistentvolumeclaims"
SIGN_IN = {"username": "admin", "password": "secret"}


@pytest.fixture
def apps(onprem):
    made = Apps(onprem.api)
    yield made
    onprem.api.delete(workload_path("StatefulSet", "default"))
    made.clear()


@pytest.fixture
def remove(onprem, apps):
    return partial(onprem, "node_remove", soak_seconds=0, settle_timeout=60, wait_timeout=120)


def steps(result):
    return [f"{each['action']} {each['kind']} {each['name']}" for each in result["changes"]]


def summary(result, check_id):
    return next(check["summary"] for check in result["checks"] if check["id"] == check_id)


def node(onprem, name="worker-1"):
    return onprem.api.get(f"{NODES}/{name}")


def await_silence(onprem):
    eventually(lambda: "NodeStatusUnknown" in str(node(onprem)["status"]), "the node to be silent")


def claim(onprem, name, **volume):
    size = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    onprem.create(VOLUMES, {"metadata": {"name": name}, "spec": size | {"capacity": {"storage": "1Gi"}, **volume}})
    wanted = size | {"volumeName": name, "resources": {"requests": {"storage": "1Gi"}}}
    onprem.create(CLAIMS, {"metadata": {"name": name}, "spec": wanted})
    eventually(lambda: onprem.api.get(f"{CLAIMS}/{name}")["status"]["phase"] == "Bound", "the claim")


def test_add_replace_remove_and_add_again(playbook, onprem, writes):
    api, server = onprem.api, onprem.datacenter.servers[0]
    quick = {"add_nodes_join": {"monitor": False}, "remove_nodes_soak_seconds": 0, "add_nodes_wait_timeout": 120}
    add = partial(playbook, "add_nodes", add_nodes_only_hosts=["worker-1"], **quick)
    add()
    taints = [{"key": "gpu", "effect": "NoSchedule"}]
    api.patch(f"{NODES}/worker-1", {"metadata": {"labels": {"team": "blue"}}, "spec": {"taints": taints}})
    first = node(onprem)["status"]["nodeInfo"]["machineID"]

    replace = partial(playbook, "remove_nodes", "--limit=onprem", remove_nodes_names="worker-1", **quick)
    writes()
    assert "set remove_nodes_confirm to onprem" in replace(remove_nodes_confirm="other", fails=True).output
    replace = partial(replace, remove_nodes_confirm=" OnPrem ", remove_nodes_replace=True)
    planned = replace("--check")
    assert [action for action, _ in planned.changes[:6]] == ["cordon", "drain", "power off", "delete", "create", "boot"]
    assert writes() == []
    plan = planned.keep()
    assert replace(openshift_approved_plan=plan).changes == planned.changes
    new = node(onprem)
    assert (new["metadata"]["labels"]["team"], new["spec"]["taints"], server.boots) == ("blue", taints, 2)
    assert (new["status"]["nodeInfo"]["machineID"] == first, node(onprem, "worker-2")) == (False, {})
    assert "differs from the plan: uid" in " ".join(replace(openshift_approved_plan=plan, fails=True).output.split())
    api.patch(f"{NODES}/worker-1", {"metadata": {"labels": {"team": None}}})
    assert add().changes == []

    # The lab lists worker-2 too, which has become a node in another way.
    onprem.add_worker(2)
    teardown = partial(playbook, "lab_teardown", "--limit=onprem", **quick)
    assert "Erase its disks" in teardown().checks("disk_left")["onprem"]["remedy"]
    assert (node(onprem), bool(node(onprem, "worker-2")), api.items(CSRS)) == ({}, True, [])
    assert teardown().changes == []
    api.delete(f"{NODES}/worker-2")
    add()
    assert (server.boots, "taints" in node(onprem)["spec"]) == (3, False)


def test_a_dead_nodes_volume_never_has_two_writers(remove, onprem):
    api, bmc = onprem.api, onprem.add_worker(1, **RACK)
    claim(onprem, "ledger", nfs={"server": "192.0.2.7", "path": "/ledger"})
    pod = {"nodeSelector": RACK, "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "ledger"}}]}
    api.create(workload_path("StatefulSet", "default"), workload("StatefulSet", "db", {"app": "db"}, pod, replicas=1))
    old = eventually(lambda: (found := api.get(f"{PODS}/db-0")) and serves(found) and found, "the database")
    onprem.add_worker(2, **RACK)
    assert "still reports" in remove(nodes=["worker-1"], powered_off=["worker-1"], fails=True)["msg"]
    # It loses its network, and goes on running.
    bmc.server.kubelet.fall_silent()
    await_silence(onprem)
    power_at_deletion = []

    def watch():
        for event, _ in api.watch(f"{PODS}?labelSelector=app=db", old["metadata"]["resourceVersion"], 180):
            if event == "DELETED":
                return power_at_deletion.append(bmc.power)
        return None

    threading.Thread(target=watch, daemon=True).start()
    unproven = remove(nodes=["worker-1"], skip_checks=["power_proven"], fails=True)
    assert (unproven["status"]["power_proven"], unproven["changed"]) == ("fail", False)
    bmc.faults.append(Fault("POST", "Reset", 400, {"error": {"message": "Locked"}}))
    assert "Locked" in remove(hosts=[bmc.entry], fails=True)["msg"]
    assert "out-of-service" not in str(node(onprem)["spec"])
    bmc.faults.clear()

    assert steps(remove(hosts=[bmc.entry])) == [
        "power off host worker-1",
        "taint node worker-1",
        "delete node worker-1",
    ]
    eventually(lambda: Apps(api).nodes("db") == {"worker-2"}, "the database to move")
    assert power_at_deletion == ["Off"]
    assert not remove(hosts=[bmc.entry])["changed"]

    # Somebody switches it on again.
    bmc.server.start_from_disk()
    assert onprem("node_join", hosts=[bmc.entry], fails=True)["status"]["new_system"] == "fail"


def test_what_would_do_harm_is_refused_before_any_write(remove, onprem, writes):
    api, refused = onprem.api, partial(remove, fails=True)
    bmc, other = onprem.add_worker(1), onprem.add_worker(2)
    master = api.items(f"{NODES}?labelSelector=node-role.kubernetes.io/master")[0]["metadata"]["name"]
    assert refused(nodes=[master], skip_checks=["worker_only"])["status"]["worker_only"] == "fail"
    assert "has no node worker-9" in refused(nodes=["worker-9"])["msg"]
    assert "names no node" in refused(nodes=[""], hosts=[bmc.entry])["msg"]
    swapped = refused(hosts=[bmc.entry | {"redfish": other.entry["redfish"]}], skip_checks=["same_machine"])
    assert f"has the system UUID {bmc.server.uuid}, but the server at {other.url}" in summary(swapped, "same_machine")
    reader = onprem.reader("reads-all", (["*"], ["*"]))
    assert refused(hosts=[bmc.entry], kubeconfig=reader)["status"]["removal_rights"] == "fail"

    here = {"key": "kubernetes.io/hostname", "operator": "In", "values": ["worker-1"]}
    affinity = {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}}
    claim(onprem, "osd-0", local={"path": "/dev/sdb"}, nodeAffinity=affinity)
    api.patch(f"{NODES}/worker-1", {"metadata": {"labels": {"cluster.ocs.openshift.io/openshift-storage": ""}}})
    storage = refused(hosts=[bmc.entry])
    assert "Its claims: default/osd-0" in summary(storage, "odf_node")
    assert "the volume of claim default/osd-0" in summary(storage, "local_data")
    allowed = remove(hosts=[bmc.entry], skip_checks=["odf_node"], allow_local_data_namespaces=["default"], check=True)
    assert steps(allowed)[-1] == "delete node worker-1"
    assert (writes(), bmc.writes(), other.writes()) == ([], [], [])


def test_without_a_bmc_it_waits_for_a_person(remove, onprem, apps):
    bmc = onprem.add_worker(1, **RACK)
    apps.deploy(nodeSelector=RACK)
    onprem.add_worker(2, **RACK)
    onprem("node_boot", hosts=[onprem.host(2)], state="absent")
    with apps.watching() as serving:
        waiting = remove(nodes=["worker-1"], wait_timeout=15, fails=True)
    assert any("Switch its machine off now" in line for line in waiting["progress"])
    assert (min(serving), apps.nodes(), node(onprem)["spec"]["unschedulable"]) == (2, {"worker-2"}, True)
    bmc.server.power_off()
    assert steps(remove(nodes=["worker-1"]))[-1] == "delete node worker-1"
    onprem.api.delete(f"{NODES}/worker-2")
    assert remove(nodes=["worker-2"])["status"] == {"node_gone": "warn"}


def test_each_kind_of_machine_is_shut_down_or_has_its_power_cut(remove, onprem, world, tmp_path):
    bmcs = [onprem.add_worker(number) for number in (1, 2, 3, 4)]
    bmcs[1].server.hangs = True
    prism, oracle = Prism(world.context), Oracle(world.context, bmcs[3].server)
    vm = prism.add("worker-3", bmcs[2].server)
    onprem.api.patch(f"{NODES}/worker-4", {"spec": {"providerID": INSTANCE}})
    on_nutanix = {"hostname": "worker-3", "mac": bmcs[2].server.mac, "nutanix": SIGN_IN | {"address": prism.url}}
    hosts = [bmcs[0].entry, bmcs[1].entry, on_nutanix, {"hostname": "worker-4", "oci": oracle.settings(tmp_path)}]
    result = remove(hosts=hosts, shutdown_timeout=4)
    assert [each["through"] for each in result["removed"]] == ["redfish", "redfish", "nutanix", "oci"]
    assert ([each.power for each in bmcs[:2]], [len(each.writes()) for each in bmcs[:2]]) == (["Off", "Off"], [1, 2])
    assert (vm["powerState"], oracle.instance["lifecycleState"]) == ("OFF", "STOPPED")
    assert onprem.api.items(f"{NODES}?labelSelector=sandbox/added") == []
    assert onprem("node_boot", hosts=[on_nutanix], fails=True)["status"]["empty_disk"] == "fail"


def test_machines_and_hosts_go_without_a_wiped_disk_or_a_new_install(remove, onprem, world):
    api = onprem.api
    servers = {f"worker-{number}": onprem.add_worker(number).server for number in range(1, 6)}

    def some(*numbers):
        return {f"worker-{number}": servers[f"worker-{number}"] for number in numbers}

    def names(path):
        return [each["metadata"]["name"] for each in api.items(path)]

    with machine_api(world.context, api) as controllers:
        controllers.add(some(1, 2, 3), "metal")
        controllers.add(some(4), "following", {FOLLOWS_HOSTS: ""})
        controllers.add(some(5), "vms", vms=True)
        api.patch(f"{MACHINES}/worker-3/status", {"status": {"errorMessage": "It has failed."}})
        assert "might remove worker-3 instead" in summary(remove(nodes=["worker-1"], fails=True), "machine_set")
        api.patch(f"{MACHINES}/worker-3/status", {"status": {"errorMessage": None}})
        assert remove(nodes=["worker-5"], fails=True)["status"]["machine_kept"] == "fail"

        planned = remove(nodes=["worker-1", "worker-2", "worker-4", "worker-5"], destroy_machines=True, check=True)
        assert [step for step in steps(planned)[8:] if "worker-1" in step or "metal" in step][:5] == [
            *("power off host worker-1", "delete BareMetalHost worker-1", "update MachineSet metal"),
            *("delete Machine worker-1", "delete node worker-1"),
        ]
        given = {"destroy_machines": True, "approved_changes": planned["changes"]}
        assert sorted(steps(remove(nodes=list(some(1, 2, 4, 5)), **given))) == sorted(steps(planned))
        assert (names(MACHINES), names(HOSTS), controllers.short) == (["worker-3"], ["worker-3"], set())
        assert [each["spec"]["replicas"] for each in api.items(MACHINE_SETS)] == [0, 1, 0]
    assert [bool(system_on(each.disks)) for each in servers.values()] == [True, True, True, True, False]
