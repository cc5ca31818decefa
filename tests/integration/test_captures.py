"""cluster_health_info on captures of real clusters, in a real API server. What is expected is model-labelled."""

import json
import re
from datetime import UTC, datetime

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._health.support import MAINTENANCE_ENDS
from sandbox.kubernetes.cluster import Cluster
from sandbox.openshift import crds
from sandbox.openshift.identity import create_namespaces
from sandbox.openshift.thanos import Thanos

CONFIG = "/apis/config.openshift.io/v1"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
COLLECTIONS = {
    **{
        plural: f"{CONFIG}/{plural}"
        for plural in ("clusterversions", "clusteroperators", "infrastructures", "featuregates", "networks")
    },
    "machineconfigpools": "/apis/machineconfiguration.openshift.io/v1/machineconfigpools",
    "nodes": "/api/v1/nodes",
    "pods": "/api/v1/namespaces/{}/pods",
}
# The last time that each capture mentions.
NOW = {
    "healthy": "2023-11-02T13:11:40Z",
    "dead-master": "2023-11-03T17:26:54Z",
    "master-cannot-pull": "2025-08-19T22:17:06Z",
    "paused-pool": "2024-02-07T16:31:09Z",
    "single-node": "2024-08-05T16:00:26Z",
    "config-rollout": "2024-12-10T18:45:51Z",
    "admin-gate": "2024-09-27T01:01:44Z",
    "monitoring-down": "2025-01-29T00:47:00Z",
    "old-lab": "2021-07-13T07:18:14Z",
}
TIME = re.compile(r'"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)"')


class Replay:
    """A control plane with no controller. Its user may read only the kinds that the capture has."""

    def __init__(self, context):
        self.cluster = cluster = Cluster(context, "captures")
        self.api, self._folder, self._loaded = cluster.api, context.upstream / "openshift" / "snapshots", []
        cluster.control_plane.stop_controllers()
        kinds = [f"{plural}.{path.split('/')[2]}" for plural, path in COLLECTIONS.items() if "openshift" in path]
        # Today's definitions refuse some values that old clusters have.
        crds.install(self.api, kinds, None)
        self._thanos = Thanos(cluster, self.api)
        subject = {"kind": "ServiceAccount", "namespace": "default", "name": "auditor"}
        binding = {"roleRef": {"kind": "ClusterRole", "name": "auditor"}, "subjects": [subject]}
        self.api.create(f"{RBAC}/clusterroles", {"metadata": {"name": "auditor"}})
        self.api.create(f"{RBAC}/clusterrolebindings", {"metadata": {"name": "auditor"}, **binding})
        create_namespaces(self.api, "default")
        self.kubeconfig = cluster.token_kubeconfig("auditor")

    def load(self, name, also_readable=()):
        """It returns the ends of support, moved by as much as every other time."""
        while self._loaded:
            self.api.delete(self._loaded.pop(), gracePeriodSeconds=0)
        shift = datetime.now(UTC) - datetime.fromisoformat(NOW[name])

        def moved(match):
            return f'"{(datetime.fromisoformat(match[1]) + shift):%Y-%m-%dT%H:%M:%SZ}"'

        readable = ["namespaces", *also_readable]
        for path in (self._folder / name).iterdir():
            document = json.loads(TIME.sub(moved, path.read_text()))
            if path.stem == "alerts":
                self._thanos.usual = document["data"]["alerts"]
                readable += ["routes", "prometheuses/api"]
            elif path.stem in COLLECTIONS:
                readable.append(path.stem)
                for each in document["items"]:
                    self._create(COLLECTIONS[path.stem], each)
        rules = [
            {"apiGroups": ["*"], "resources": readable, "verbs": ["get", "list"]},
            {
                "apiGroups": [""],
                "resources": ["configmaps"],
                "resourceNames": ["default-ingress-cert"],
                "verbs": ["get"],
            },
        ]
        self.api.patch(f"{RBAC}/clusterroles/auditor", {"rules": rules})
        return {series: str(end + shift) for series, end in MAINTENANCE_ENDS.items()}

    def _create(self, collection, body):
        metadata = body["metadata"]
        body["metadata"] = {key: metadata[key] for key in metadata.keys() & {"name", "labels", "annotations"}}
        if namespace := metadata.get("namespace"):
            create_namespaces(self.api, namespace)
            collection = collection.format(namespace)
            # The captures lack fields without which a pod is refused, and no check reads a pod's spec.
            containers = [{"name": each["name"], "image": "x"} for each in body["spec"]["containers"]]
            body["spec"] = {"containers": containers}
            body["metadata"].pop("annotations", None)
            body["status"].pop("qosClass", None)
        self.api.create(collection, body)
        self._loaded.append(f"{collection}/{metadata['name']}")


@pytest.fixture
def examine(world, module, upstream):
    if "captures" not in world.clusters:
        world.replay = Replay(world.context)
        world.clusters["captures"] = world.replay.cluster

    def run(name, **options):
        dates = world.replay.load(name)
        result = module("cluster_health_info", kubeconfig=world.replay.kubeconfig, end_of_life=dates, **options)
        problems = [check for check in result["checks"] if check["status"] in ("warn", "fail")]
        result["found"] = {(each["id"], each["status"]): each["evidence"].get("objects") for each in problems}
        result["said"] = " ".join(check["summary"] for check in result["checks"])
        # No capture has every kind.
        assert (result["status"]["health_rights"], result["verdict"] != "pass") == ("unknown", True)
        return result

    return run


def test_healthy(examine):
    result = examine("healthy")
    assert (result["found"], result["version"], result["updates"], result["upgrading"]) == ({}, "4.14.1", [], False)
    assert "33 of 33 ClusterOperators" in result["said"]
    assert "6 of 6 nodes are Ready" in result["said"]
    assert "Channel candidate-4.14 recommends no update" in result["said"]


def test_dead_master(examine):
    result = examine("dead-master")
    ill = ["control-plane-machine-set", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"]
    assert result["found"] == {("operators_available", "fail"): ill, ("release_applied", "fail"): None}
    assert re.search(r"The upgrade to 4.14.1 has run for 11\d minutes, and is stuck", result["said"])
    assert 'node "ip-10-0-12-74.ec2.internal" not ready' in result["said"]
    assert "quorum of 2 and 2 healthy members" in result["said"]


def test_master_cannot_pull(examine):
    result = examine("master-cannot-pull")
    node, pool = result["found"].pop(("machine_config_pools", "fail"))
    assert (node.endswith("-master-1"), pool) == (True, "master")
    assert result["found"] == {
        ("operators_available", "fail"): ["authentication", "machine-config", "openshift-apiserver"],
        ("release_applied", "fail"): None,
        ("updates_known", "warn"): None,
    }
    for words in (
        "is stuck at MachineConfigPool master",
        "with 1 of 3 nodes updated",
        "no update channel",
        "i/o timeout",
    ):
        assert words in result["said"]


def test_paused_pool(examine):
    result = examine("paused-pool")
    assert (result["found"], result["upgrading"]) == ({("machine_config_pools", "warn"): ["worker"]}, True)
    assert "worker is paused, so no update reaches its 3 nodes" in result["said"]
    assert {update["recommended"] for update in result["updates"]} == {True}


def test_single_node(examine):
    result = examine("single-node")
    assert result["found"] == {("updates_known", "warn"): None}
    assert "4.17.0-ec.0 not found" in result["said"]
    assert "network is Degraded, which is normal while the upgrade to 4.17.0-ec.0 runs" in result["said"]


def test_config_rollout(examine):
    result = examine("config-rollout")
    assert (result["found"], result["upgrading"]) == ({}, False)
    assert "worker is updating, with 0 of 3 nodes updated" in result["said"]
    assert examine("config-rollout", target_version="latest_patch")["blockers"] == ["no_rollout"]


def test_admin_gate(examine):
    result = examine("admin-gate")
    assert result["found"] == {("end_of_life", "warn"): ["4.12"], ("upgradeable", "warn"): ["version"]}
    assert "39 patch releases, up to 4.12.64, and 33 later releases" in result["said"]
    assert sum(not update["recommended"] for update in result["updates"]) == 20

    patch = examine("admin-gate", target_version="latest_patch")
    assert (patch["target_version"], patch["blockers"]) == ("4.12.64", [])
    assert (patch["status"]["target_offered"], patch["status"]["upgrade_readiness"]) == ("pass", "unknown")
    minor = examine("admin-gate", target_version="4.13")
    assert (minor["blockers"], minor["status"]["upgrade_readiness"]) == (["upgradeable"], "fail")
    assert "Kubernetes 1.26 and therefore OpenShift 4.13 remove several APIs" in minor["said"]
    risky = examine("admin-gate", target_version="4.12.51")
    assert (risky["blockers"], len(risky["found"]["target_offered", "fail"])) == (["target_offered"], 2)


def test_monitoring_down(examine):
    result = examine("monitoring-down")
    assert result["found"] == {
        ("release_applied", "fail"): None,
        ("alerts", "fail"): ["ClusterOperatorDown"],
        ("alerts", "warn"): ["PodDisruptionBudgetAtLimit"],
        ("upgradeable", "warn"): ["version"],
    }
    for words in ("monitoring is not available", "for openshift-monitoring/prometheus-k8s", "4 patch releases"):
        assert words in result["said"]


def test_old_lab(examine):
    result = examine("old-lab")
    assert result["found"] == {
        ("operators_available", "fail"): ["ingress"],
        ("platform_pods", "warn"): ["openshift-ingress/router-default-7bbdcfcf9b-7xdln"],
        ("upgradeable", "warn"): ["authentication", "etcd"],
        ("end_of_life", "warn"): ["4.7"],
    }
    assert "ingress has been Degraded for 8 hours" in result["said"]
    assert "free ports" in result["said"]
    assert "OpenShiftSDN" in examine("old-lab", target_version="4.17")["found"]["upgradeable", "fail"]


@pytest.mark.parametrize(
    ("name", "version", "state", "words"),
    [
        ("healthy", "4.14", "done", "has completed 4.14.1"),
        ("dead-master", "4.14.1", "stalled", "ClusterOperator control-plane-machine-set has been not Available"),
        ("master-cannot-pull", "4.20", "stalled", "master pool 1 of 3. MachineConfigPool master is Degraded"),
        ("paused-pool", "4.14", "moving", "moving: 4 of 33 operators."),
        ("single-node", "4.17", "moving", "operators, waiting for kube-apiserver"),
        ("config-rollout", "4.18", "moving", "moving: worker pool 0 of 3."),
    ],
)
def test_a_rollout_is_read_as_moving_stalled_or_done(examine, world, module, name, version, state, words):
    world.replay.load(name, ["infrastructures"])
    result = module("cluster_upgrade", kubeconfig=world.replay.kubeconfig, version=version, check=True)
    check = next(check for check in result["checks"] if check["id"] == "upgrade_progress")
    assert check["evidence"]["state"] == state
    assert words in check["summary"]
