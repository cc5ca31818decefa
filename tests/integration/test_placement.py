"""infra_placement, with simulated operators in front of the real controllers and scheduler."""

import json
import subprocess
import threading
from functools import partial

import pytest
import yaml

from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube import Kube
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from ansible_collections.runbook.openshift.plugins.module_utils._placement import go_yaml
from ansible_collections.runbook.openshift.plugins.module_utils._placement.reconcile import plan_placement
from ansible_collections.runbook.openshift.plugins.module_utils._placement.targets import COMPONENTS
from ansible_collections.runbook.openshift.plugins.modules.infra_placement import SPEC
from sandbox.binaries import ensure_binaries
from sandbox.kubernetes.api import eventually
from sandbox.openshift.dns import DNSES
from sandbox.openshift.identity import CONFIG, conditions
from sandbox.openshift.ingress import CONTROLLERS, controller
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM, USER
from sandbox.openshift.registry import CONFIGS
from sandbox.web import Fault

INFRA = "node-role.kubernetes.io/infra"
MAP = config_map_path(PLATFORM)
OBJECTS = (MAP, config_map_path(USER), f"{CONTROLLERS}/default", f"{CONFIGS}/cluster", f"{DNSES}/default")


@pytest.fixture
def place(module, hcp):
    return partial(module, "infra_placement", kubeconfig=hcp.kubeconfig)


@pytest.fixture
def go_reads(tmp_path):
    """What the Go reader inside `oc` makes of a text. As a merge patch it loses its nulls, as an operator's does."""
    (tmp_path / "blank.json").write_text('{"apiVersion": "example.com/v1", "kind": "Blank"}')

    def read(text):
        command = [ensure_binaries() / "oc", "patch", "--local", "-f", "blank.json", "--type=merge", "-ojson"]
        patch = f"--patch={text if any(yaml.compose_all(text.replace(chr(9), ' '))) else '{}'}"
        done = subprocess.run(
            [*command, patch], env={"HOME": str(tmp_path)}, cwd=tmp_path, capture_output=True, check=True
        )
        return {key: value for key, value in json.loads(done.stdout).items() if key not in ("apiVersion", "kind")}

    return read


def store(hcp, data, **metadata):
    """Put a monitoring config there as it could have been before the webhook existed."""
    hcp.platform.webhook.faults.append(down := Fault("POST", "/", 503))
    hcp.api.request("POST", MAP.rpartition("/")[0], {"metadata": {"name": PLATFORM, **metadata}, "data": data})
    hcp.platform.webhook.faults.remove(down)


def settings(hcp):
    found = map(hcp.api.get, OBJECTS)
    return [(each.get("spec"), each.get("data"), each.get("metadata", {}).get("annotations")) for each in found]


def nodes_of(result, key="nodes"):
    return {node for each in result["platform_workloads"] if each["kind"] != "DaemonSet" for node in each[key]}


@pytest.mark.oldest
def test_move_rerun_and_move_back(place, hcp, writes):
    taints = [{"key": INFRA, "value": "reserved", "effect": effect} for effect in ("NoSchedule", "NoExecute")]
    infra = hcp.add_infra(taints=taints)
    store(hcp, {"config.yaml": "enableUserWorkload: true\n"})
    hcp.platform.settle()
    original = settings(hcp)

    planned = place(check=True)
    assert (len(planned["changes"]), writes(), settings(hcp)) == (16, [], original)
    moved = place()
    assert moved["changes"] == planned["changes"]
    assert (nodes_of(moved), nodes_of(moved, "nodes_before") & set(infra)) == (set(infra), set())
    assert set(infra) < set(moved["platform_workloads"][-1]["nodes"])
    assert "registry-http-secret" not in json.dumps(moved)
    assert [write.split()[0] for write in writes() if "daemonsets" not in write] == ["patch"] * 5

    assert (place()["changed"], writes()) == (False, [])
    back = place(state="absent")
    assert (nodes_of(back) & set(infra), settings(hcp)) == (set(), original)
    writes()
    assert (place(state="absent")["changed"], writes()) == (False, [])


RICH = """\
prometheusK8s:
  retention: 15d
  volumeClaimTemplate:
    spec: {storageClassName: gp3-csi, resources: {requests: {storage: 40Gi}}}
  remoteWrite:
  - url: https://one.example/write
    writeRelabelConfigs:
    - {sourceLabels: [__name__], regex: '(up|kube_.+)\\d{2}', action: keep}
  - url: https://two.example/write
    writeRelabelConfigs:
    - regex: "^tmp_\\\\w+: #x$"
      action: labeldrop
"""
SURVIVORS = {
    "empty string": "",
    "only comments": "# nothing yet\n",
    "null value": "prometheusK8s:\n",
    "JSON": '{\n\t"prometheusK8s": {"retention": "7d", "externalLabels": {"a": "y"}}\n}',
    "CRLF": RICH.replace("\n", "\r\n"),
    "comments and anchors": (
        "# one\nthanosQuerier: &small\n  resources: &size  # two\n    requests: {cpu: 5m, memory: 9Mi}\n"
        "metricsServer: *small\n# three\nkubeStateMetrics:\n  <<: *small\nnodeExporter:\n  resources: *size\n"
    ),
    "retention, claims and remote write": RICH,
    "look-alike scalars": (
        'prometheusK8s:\n  externalLabels:\n    a: "y"\n    b: "1e3"\n    c: "012"\n    d: 12:30\n    e: !!str on\n'
        "    f: 2024-01-02 03:04:05.50\n    g: >\n      folded\n      text\nnodeExporter: {maxProcs: 010}\n"
    ),
    "tabs and a closing marker": (
        'prometheusK8s:\t\n  retention:\t1d\t# one\n  logLevel: info\t\n  externalLabels: {a: "b\tc"}\n---\n# two\n'
    ),
    "braces": "prometheusK8s:\n  externalLabels:\n    a: '{{ 7*7 }}'\n    b: x{{ $labels.job }}\n",
}
REFUSED = {
    "no key": ({"config.yml": "enableUserWorkload: true"}, "the key is missing"),
    "duplicate": ({"config.yaml": "prometheusK8s: {retention: 1d}\nprometheusK8s: {}"}, "prometheusK8s is set twice"),
    "grafana": ({"config.yaml": "grafana:\n  enabled: false"}, "4.19 does not accept the key grafana"),
    "number": (
        {"config.yaml": "prometheusK8s:\n  externalLabels:\n    account: 123456789012\n"},
        "prometheusK8s.externalLabels.account must be text",
    ),
    "infra-logs": (
        {"config.yaml": f"prometheusK8s:\n  nodeSelector:\n    {INFRA}-logs: ''"},
        f"monitoring/prometheusK8s ({INFRA}-logs=)",
    ),
}


@pytest.fixture
def monitoring(place, hcp):
    """Edits with no operator behind them, which would only take time."""
    hcp.add_infra()
    hcp.platform.operators["monitoring"].paused = True
    return partial(place, components="monitoring", wait=False)


@pytest.mark.oldest
@pytest.mark.parametrize("text", SURVIVORS.values(), ids=SURVIVORS)
def test_a_stored_config_survives_a_move_and_a_move_back(text, monitoring, hcp, go_reads):
    store(hcp, {"config.yaml": text})
    meaning = go_reads(text)
    assert {key: value for key, value in go_yaml.read(text).items() if value is not None} == meaning
    monitoring()
    moved = hcp.api.get(MAP)["data"]["config.yaml"]
    placed = {key: part for key, part in go_reads(moved).items() if key != "nodeExporter"}
    assert [part.pop("nodeSelector") for part in placed.values()] == [{INFRA: ""}] * 9
    assert all(part.pop("tolerations") for part in placed.values())
    assert go_reads(moved) | placed == {key: {} for key in placed} | meaning
    monitoring(state="absent")
    back = hcp.api.get(MAP)["data"]["config.yaml"]
    assert go_reads(back) == meaning
    for comment in ("# nothing yet", "# one", "# two", "# three", "\r\n"):
        assert (comment in text) == (comment in moved) == (comment in back)


def test_no_config_at_all_is_created_and_deleted_again(monitoring, hcp):
    monitoring()
    assert "enableUserWorkload" not in hcp.api.get(MAP)["data"]["config.yaml"]
    assert monitoring(state="absent", check=True)["changed"]
    assert hcp.api.get(MAP)
    monitoring(state="absent")
    assert hcp.api.get(MAP) == {}


@pytest.mark.parametrize(("data", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_stored_config_is_refused_with_its_cause_and_nothing_is_written(data, cause, monitoring, hcp, writes):
    store(hcp, data)
    assert monitoring(components=COMPONENTS, fails=True)["msg"].count(cause) == 1
    assert writes() == []


def test_an_overridden_selector_is_replaced_and_comes_back(monitoring, hcp):
    store(hcp, data := REFUSED["infra-logs"][0])
    monitoring(skip_checks=["selector_conflict"])
    assert "infra-logs" not in hcp.api.get(MAP)["data"]["config.yaml"]
    assert not monitoring()["changed"]
    monitoring(state="absent")
    assert yaml.safe_load(hcp.api.get(MAP)["data"]["config.yaml"]) == yaml.safe_load(data["config.yaml"])


def test_an_ingress_controller_may_have_the_one_expression_that_its_operator_converts(monitoring, hcp):
    def plan(**term):
        selector = {"matchExpressions": [{"key": "kubernetes.io/os", **term}]}
        hcp.api.patch(f"{CONTROLLERS}/default", {"spec": {"nodePlacement": {"nodeSelector": selector}}})
        return monitoring(components=["ingress"], check=True, fails=None)["status"]["selector_conflict"]

    assert plan(operator="In", values=["linux"]) == "pass"
    assert plan(operator="In", values=["windows"]) == "fail"
    assert plan(operator="Exists") == "fail"


def test_the_webhook_is_asked_before_any_write(monitoring, hcp, writes, upstream):
    store(hcp, REFUSED["grafana"][0])
    result = monitoring(components=COMPONENTS, skip_checks="monitoring_config", fails=True)
    assert 'denied the request: failed to parse data at key "config.yaml"' in result["msg"]
    assert writes() == []


def test_an_old_release_gets_its_own_keys_and_keeps_an_unknown_one(monitoring, hcp):
    hcp.api.patch(f"{CONFIG}/clusterversions/version/status", {"status": {"desired": {"version": "4.14.9"}}})
    store(hcp, REFUSED["grafana"][0])
    assert monitoring()["status"]["monitoring_config"] == "warn"
    keys = yaml.safe_load(hcp.api.get(MAP)["data"]["config.yaml"]).keys()
    assert keys & {"grafana", "k8sPrometheusAdapter", "metricsServer"} == {"grafana", "k8sPrometheusAdapter"}


def test_a_concurrent_writer_loses_nothing(hcp, monkeypatch):
    hcp.add_infra()
    real, rivals = Kube.store, ["enableUserWorkload: false\n", "prometheusK8s: {retention: 9d}\n"]

    def overtaken(*arguments, dry_run=False):
        if rivals and not dry_run:
            hcp.api.create(MAP.rpartition("/")[0], {"metadata": {"name": PLATFORM}, "data": {"config.yaml": ""}})
            hcp.api.patch(MAP, {"data": {"config.yaml": hcp.api.get(MAP)["data"]["config.yaml"] + rivals.pop()}})
        real(*arguments, dry_run=dry_run)

    monkeypatch.setattr(Kube, "store", overtaken)
    given = {"kubeconfig": str(hcp.kubeconfig), "components": ["monitoring"], "wait": False}
    params = {name: option.get("default") for name, option in SPEC.items()} | given
    plan_placement(Run(params, lambda _: None, writable=True)).apply()
    config = yaml.safe_load(hcp.api.get(MAP)["data"]["config.yaml"])
    assert (config["enableUserWorkload"], config["prometheusK8s"]["retention"]) == (False, "9d")
    assert config["prometheusK8s"]["nodeSelector"] == {INFRA: ""}
    plan_placement(Run(params | {"state": "absent"}, lambda _: None, writable=True)).apply()
    assert hcp.api.get(MAP)["data"]["config.yaml"] == "prometheusK8s: {retention: 9d}\nenableUserWorkload: false\n"


def test_all_failed_preconditions_are_named_at_once(place, hcp, writes):
    _, cordoned = hcp.add_infra()
    hcp.api.patch(f"/api/v1/nodes/{cordoned}", {"spec": {"unschedulable": True}})
    hcp.api.patch(f"{CONFIGS}/cluster", {"metadata": {"annotations": {"meta.helm.sh/release-name": "day2"}}})
    hcp.api.patch(f"{CONFIGS}/cluster", {"spec": {"storage": {"s3": None, "emptyDir": {}}}})
    hcp.api.patch(f"{CONTROLLERS}/default", {"spec": {"endpointPublishingStrategy": {"type": "HostNetwork"}}})
    hcp.api.patch(f"{CONFIG}/clusterversions/version/status", {"status": {"conditions": conditions(Progressing=True)}})
    hcp.platform.operators["dns"].pause()
    hcp.platform.operators["dns"].report("Broken", "no pods", Degraded=True)
    result = place(fails=True)
    failed = {check["id"] for check in result["checks"] if check["status"] == "fail"}
    assert failed == {"eligible_nodes", "other_owner", "cluster_steady", "operator_health"}
    assert f"needs 2 nodes, one for each replica, and can use 1: {cordoned} is cordoned" in result["msg"]
    assert (result["status"]["router_endpoints"], result["status"]["data_loss"], writes()) == ("warn", "warn", [])


def test_bad_input(place, hcp, world, writes):
    hcp.add_infra(labels={INFRA: "true"})
    reader = hcp.reader("only-reads", (["*"], ["*"]))
    for options, words in [
        ({}, "have that label with another value"),
        ({"components": ["Ingress", "logging"]}, "components: a component cannot be 'logging'"),
        ({"ingress_controllers": ["internal"]}, "There is no IngressController internal"),
        ({"node_selector": {INFRA: True}, "tolerations": [{"key": "other"}]}, f"is tainted {INFRA}"),
        ({"node_selector": {INFRA: True}, "kubeconfig": reader}, 'User "only-reads" cannot patch resource "dnses"'),
    ]:
        assert words in place(fails=True, **options)["msg"]
    assert writes() == []


def test_pods_that_would_not_fit_are_refused(place, hcp, writes):
    hcp.add_infra()
    store(hcp, {"config.yaml": "prometheusK8s: {resources: {requests: {cpu: '1', memory: 6Gi}}}"})
    hcp.platform.settle()
    assert place(check=True)["status"]["infra_capacity"] == "pass"
    node = hcp.api.items(f"/api/v1/nodes?labelSelector={INFRA}")[0]["metadata"]["name"]
    container = {"name": "x", "image": "x", "resources": {"requests": {"memory": "10Gi"}}}
    hcp.create(
        "/api/v1/namespaces/default/pods",
        {"metadata": {"name": "big"}, "spec": {"nodeName": node, "containers": [container]}},
    )
    assert "prometheus-k8s asks for 1000m CPU and 6144 MiB on each of 2 nodes" in place(fails=True)["msg"]
    assert writes() == []


def test_a_volume_in_another_zone_is_refused_or_if_overridden_rolled_back(place, hcp, writes):
    store(hcp, {"config.yaml": RICH})
    hcp.platform.settle()
    hcp.add_infra(zones="aa")
    original = settings(hcp)
    refused = place(fails=True)["msg"]
    assert ("[volume_reach] The volume of openshift-monitoring/prometheus-k8s-" in refused, writes()) == (True, [])

    options = {"components": ["monitoring"], "skip_checks": ["volume_reach"], "wait_timeout": 20, "fails": True}
    result = place(rollback_on_timeout=True, **options)
    assert result["failure"]["code"] == "rolled_back"
    assert "pod openshift-monitoring/prometheus-k8s-" in result["msg"]
    assert "didn't match PersistentVolume's node affinity" in result["msg"]
    assert [change["action"] for change in result["changes"]] == ["update"] * 9 + ["revert"] * 9
    assert settings(hcp) == original
    assert hcp.platform.operators["monitoring"].sync()


def test_healthy_old_conditions_do_not_end_the_wait_and_a_rerun_resumes_it(place, hcp, writes):
    infra = hcp.add_infra()
    hcp.api.create(CONTROLLERS, controller("internal", {"domain": "internal.example"}))
    hcp.platform.settle()
    operator, options = hcp.platform.operators["ingress"], {"components": "ingress", "ingress_controllers": " Internal"}
    operator.paused = True
    result = place(wait_timeout=2, fails=True, **options)
    assert (result["failure"]["code"], result["changed"]) == ("timeout", True)
    assert "router-internal: its operator has not acted" in result["msg"]
    writes()
    operator.resume()
    assert (nodes_of(place(**options)), writes()) == (set(infra), [])
    assert "nodePlacement" not in hcp.api.get(f"{CONTROLLERS}/default")["spec"]

    operator.paused = True
    assert [change["name"] for change in place(state="absent", wait=False)["changes"]] == ["ingress/internal"]
    assert "its operator has not acted" in place(state="absent", wait_timeout=1, fails=True)["msg"]


def test_the_registry_does_not_hold_up_a_move_back_from_a_zone_that_has_only_infra_nodes(place, hcp):
    hcp.api.patch(f"{CONFIGS}/cluster", {"spec": {"replicas": 4}})
    hcp.rosa.backend.seed_pool(hcp.rosa.hcp, "more", 1)
    hcp.platform.settle()
    alone = hcp.add_infra(zones="aabbf")[-1]
    # An old pod in that zone would let the new ones through, if it happened to end last.
    hcp.api.patch(f"/api/v1/nodes/{alone}", {"spec": {"unschedulable": True}})
    moved = place(components="registry")
    assert (moved["status"]["infra_zones"], moved["status"]["registry_spread"]) == ("warn", "warn")

    back = place(components="registry", state="absent", wait_timeout=60)
    (warning,) = (check for check in back["checks"] if check["id"] == "registry_spread")
    assert (warning["status"], warning["evidence"]) == ("warn", {"zones": ["us-east-1f"]})
    assert "topology spread" in str(hcp.api.items("/api/v1/namespaces/openshift-image-registry/pods"))
    for pool in [pool for pool in hcp.rosa.hcp.pools.values() if pool.document.get("taints")]:
        hcp.rosa.backend.remove_pool(hcp.rosa.hcp, pool)
    hcp.platform.settle()


def test_a_dedicated_admin_can_audit_and_is_told_what_a_change_takes(place, module, hcp, writes):
    hcp.add_infra()
    usual = hcp.cluster.kubeconfig("dana", ["dedicated-admins"])
    assert "unknown" not in module("infra_placement_info", kubeconfig=usual)["status"].values()
    relabel = {"provider": "rosa", "cluster": "rosa-hcp", "name": "workers-0", "labels": {"a": "b"}}
    for refused in (place(kubeconfig=usual, fails=True), module("nodepool", kubeconfig=usual, fails=True, **relabel)):
        assert "'rosa grant user cluster-admin'" in refused["msg"]
    assert writes() == []
    assert place(kubeconfig=hcp.cluster.kubeconfig("carla", ["cluster-admins"]), check=True)["changed"]


def test_an_edit_that_is_undone_fails_at_once(place, hcp):
    hcp.add_infra()
    hcp.platform.operators["image-registry"].paused = True

    def undo():
        eventually(lambda: "nodeSelector" in hcp.api.get(f"{CONFIGS}/cluster")["spec"], "the edit")
        hcp.api.patch(f"{CONFIGS}/cluster", {"spec": {"nodeSelector": None}})

    threading.Thread(target=undo, daemon=True).start()
    assert "The placement of registry was undone meanwhile" in place(components="registry", fails=True)["msg"]


def test_what_is_switched_off_is_left_alone(place, hcp, writes):
    hcp.api.patch(f"{CONFIGS}/cluster", {"spec": {"managementState": "Removed"}})
    result = place(components=["registry", "user-workload-monitoring"])
    assert [check["summary"] for check in result["checks"] if check["id"] == "component_in_use"] == [
        "user_workload_monitoring is left alone: user workload monitoring is off.",
        "registry is left alone: image registry Config cluster is Removed.",
    ]
    assert (result["changed"], writes()) == (False, [])


@pytest.mark.parametrize("state", ["present", "absent"])
def test_classic_is_not_changed(state, module, rosa, writes):
    result = module("infra_placement", kubeconfig=rosa.classic.inside.admin_kubeconfig, state=state)
    assert (result["flavor"], result["changed"], writes()) == ("classic", False, [])
    assert "Hive would undo an edit" in result["msg"]
