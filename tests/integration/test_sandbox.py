"""The sandbox itself: its command, and that its ARO HCP has the real one's traps."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
import requests
from azure.core.exceptions import HttpResponseError, ResourceExistsError
from azure.identity import ClientSecretCredential
from azure.mgmt.redhatopenshifthcp import RedHatOpenShiftHcpMgmtClient

from sandbox.azure.arm import SUBSCRIPTION
from sandbox.azure.login import CLIENT_ID, TENANT
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import pod_path, serves
from sandbox.kubernetes.machines import Stage

RUN = Path(__file__).parents[1] / "sandbox" / "run"
LAB = ("aro-lab-rg", "aro-lab")


def processes_in(folder):
    table = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True).stdout
    return [line for line in table.splitlines() if f"={folder}" in line]


def test_the_command_runs_in_the_callers_folder_and_nothing_starts_unneeded(tmp_path):
    script = 'pwd; ls "$SANDBOX_DIR"/*/*.log; exit 7'
    done = subprocess.run([RUN, "--", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (7, f"{tmp_path}\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_second_sandbox_runs_beside_ours_and_leaves_no_process(world, tmp_path, number):
    script = 'until oc get nodes >/dev/null; do :; done; echo "$SANDBOX_DIR"; exec sleep 600'
    options = {
        "env": os.environ | {"TMPDIR": str(tmp_path)},
        "stdout": subprocess.PIPE,
        "text": True,
        "process_group": 0,
    }
    with subprocess.Popen([RUN, "--", "sh", "-c", script], **options) as other:
        folder = other.stdout.readline().strip()
        running = processes_in(folder)
        os.killpg(other.pid, number)
    assert len(running) == 4
    assert other.returncode != 0
    eventually(lambda: not processes_in(folder), "its processes to end", 10)
    assert Path(folder).exists() == (number == signal.SIGKILL)


@pytest.fixture
def pools(world):
    """The SDK with its own pollers, which the collection does not use."""
    arm, trust = world.azure.arm, {"connection_verify": str(world.context.authority.certificate)}
    credential = ClientSecretCredential(
        TENANT, CLIENT_ID, arm.login.secret, authority=arm.url, disable_instance_discovery=True, **trust
    )
    options = {"base_url": arm.url, "credential_scopes": [f"{arm.url}/.default"], "polling_interval": 0.1}
    return RedHatOpenShiftHcpMgmtClient(credential, SUBSCRIPTION, **options, **trust).node_pools


def patch(pools, **properties):
    return pools.begin_update(*LAB, "workers", {"properties": properties}).result().as_dict()["properties"]


def test_a_partial_put_resets_and_leaving_autoscaling_drops_to_zero(pools, aro):
    # Without other nodes, the platform's PodDisruptionBudgets would keep the last node for ever.
    aro.aro.seed_pool(aro.lab, "other", "Standard_D4s_v5", "4.21.3", replicas=2)
    patch(pools, labels=[{"key": "a", "value": ""}])
    body = {"location": "eastus2", "properties": {"platform": {"vmSize": "Standard_D4s_v6"}}}
    reset = pools.begin_create_or_update(*LAB, "workers", body).result().as_dict()["properties"]
    assert (reset["replicas"], "labels" in reset, reset["version"]["id"]) == (0, False, "4.21.3")
    patch(pools, autoScaling={"min": 1, "max": 2})
    assert patch(pools, autoScaling=None)["replicas"] == 0


@pytest.mark.parametrize(
    ("properties", "code", "message"),
    [
        ({"platform": {"vmSize": "Standard_D8s_v6"}}, "MultipleErrorsOccurred", "properties.platform.vmSize"),
        ({"autoScaling": {"min": 1, "max": 2}}, "InvalidRequestContent", "cannot specify replicas"),
        ({"auto_repair": True}, "InvalidRequestContent", "could not be deserialized"),
        ({"autoRepair": None}, "InvalidRequestContent", "cannot be null"),
        ({"version": {"id": "4.22.1"}}, "InvalidRequestContent", "cannot exceed control plane version"),
        ({"version": {"id": "4.21.9"}}, "InvalidRequestContent", "not found in Cincinnati"),
    ],
)
def test_refusals(pools, properties, code, message):
    with pytest.raises(HttpResponseError, match=message) as caught:
        patch(pools, **properties)
    assert caught.value.error.code == code


def test_an_upgrade_succeeds_before_its_nodes_roll_and_a_downgrade_is_accepted(pools, aro):
    aro.lab.pools["workers"].group.stuck_at = Stage.CREATING
    pools.begin_update(*LAB, "workers", {"properties": {"version": {"id": "4.20.8"}}}).wait()
    assert aro.lab.pools["workers"].state == "Succeeded"
    assert [machine.version for machine in aro.lab.pools["workers"].group.machines][:2] == ["4.21.3"] * 2


def test_a_busy_pool_refuses_a_patch_and_a_deletion_cancels_its_operation(pools, aro):
    with pytest.raises(HttpResponseError, match="last node pool"):
        pools.begin_delete(*LAB, "workers")
    # Without nodes to go to, the routers' budget would hold the deletion for ever.
    aro.aro.seed_pool(aro.lab, "other", "Standard_D4s_v5", "4.21.3", replicas=2)
    aro.lab.pools["workers"].group.stuck_at = Stage.CREATING
    scaling = pools.begin_update(*LAB, "workers", {"properties": {"replicas": 3}})
    with pytest.raises(ResourceExistsError, match="Cannot update resource while"):
        patch(pools, replicas=1)
    pools.begin_delete(*LAB, "workers").result()
    with pytest.raises(HttpResponseError, match="superseded"):
        scaling.result()


def test_a_request_needs_a_token(world, aro):
    reply = requests.get(f"{aro.arm.url}{aro.lab.id}", verify=world.context.authority.certificate, timeout=10)
    assert (reply.status_code, reply.headers["X-Ms-Error-Code"]) == (401, "InvalidAuthenticationToken")


def test_a_run_of_the_image_pruner_finishes_and_a_catalogs_pod_comes_back(aro):
    api, batch = aro.lab.inside.api, "/apis/batch/v1/namespaces/openshift-image-registry"
    job = api.get(f"{batch}/cronjobs/image-pruner")["spec"]["jobTemplate"]["spec"]
    api.create(f"{batch}/jobs", {"metadata": {"name": "midnight"}, "spec": job})
    eventually(lambda: api.get(f"{batch}/jobs/midnight")["status"].get("succeeded"), "the Job")
    api.delete(f"{batch}/jobs/midnight", propagationPolicy="Background")

    def catalogs():
        pods = api.items("/api/v1/namespaces/openshift-marketplace/pods?labelSelector=olm.catalogSource=site-operators")
        return list(filter(serves, pods))

    first = eventually(catalogs, "the catalog's pod")[0]
    api.delete(pod_path(first))
    assert eventually(catalogs, "its successor")[0]["metadata"]["uid"] != first["metadata"]["uid"]


def test_a_kubelet_takes_back_the_node_controllers_mark_on_a_healthy_pod(aro):
    api = aro.lab.inside.api
    path = "/api/v1/namespaces/openshift-monitoring/pods/prometheus-k8s-0"
    eventually(lambda: serves(api.get(path)), "the pod")
    marked = api.patch(f"{path}/status", {"status": {"conditions": [{"type": "Ready", "status": "False"}]}})
    assert not serves(marked)
    eventually(lambda: serves(api.get(path)), "the kubelet's report")


def test_an_evicted_pod_ends_only_after_its_budget_has_seen_it_go(aro):
    cluster, api = aro.lab.inside, aro.lab.inside.api
    path = "/api/v1/namespaces/openshift-monitoring/pods/prometheus-k8s-0"
    budget = "/apis/policy/v1/namespaces/openshift-monitoring/poddisruptionbudgets/prometheus-k8s"
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "prometheus-k8s-0"}}
    with cluster.control_plane.controllers_paused():
        api.request("POST", f"{path}/eviction", eviction)
        time.sleep(1)
        assert "deletionTimestamp" in api.get(path).get("metadata", {})
    eventually(lambda: api.get(budget)["status"]["disruptionsAllowed"], "the budget", 100)
