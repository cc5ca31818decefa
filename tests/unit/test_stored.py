"""What users have stored opens whole. A sample is never edited: a new format gets a new one beside it."""

import base64
import json
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_state import RECORDS, HostStates
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.image_record import ImageRecord
from ansible_collections.runbook.openshift.plugins.module_utils._clients import kube_record
from ansible_collections.runbook.openshift.plugins.module_utils._clusters import additional_pull_secret, kubeconfig_file
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.private_link import subnet
from ansible_collections.runbook.openshift.plugins.module_utils._kube_objects.machine_config_pools import our_pause
from ansible_collections.runbook.openshift.plugins.module_utils._node_work.record import NodeRecord
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools import cluster_state, labels_and_taints
from ansible_collections.runbook.openshift.plugins.module_utils._placement.record import PlacementRecord
from ansible_collections.runbook.openshift.plugins.module_utils._upgrade import situation
from ansible_collections.runbook.openshift.plugins.plugin_utils._approved_plan import approved_by_host
from ansible_collections.runbook.openshift.plugins.plugin_utils._report import files, stored

SAMPLES = Path(__file__).with_name("stored")
TEXTS = json.loads((SAMPLES / "annotations-and-records.json").read_bytes())
TEXTS_0_2 = json.loads((SAMPLES / "annotations-and-records-0.2.json").read_bytes())


def content(text):
    return {key: value for key, value in json.loads(text).items() if key != "version"}


def config_map(name):
    metadata = {"name": "runbook-openshift-boot-worker-1", "creationTimestamp": "2026-12-26T10:00:00Z"}
    return {"metadata": metadata, "data": {"record": TEXTS[name]}}


def test_annotations():
    placed = PlacementRecord.of({"metadata": {"annotations": {"runbook.openshift/placement": TEXTS["placement"]}}})
    assert asdict(placed) == content(TEXTS["placement"])
    metadata = {"labels": {"team": "a"}, "annotations": {"runbook.openshift/pending-removal": TEXTS["pending-removal"]}}
    patch = labels_and_taints.NO_MARKS.patch(
        {"metadata": metadata, "spec": {"taints": [{"key": "t", "effect": "NoSchedule"}]}}
    )
    assert (patch["metadata"]["labels"], patch["spec"]) == ({"team": None}, {"taints": []})


def test_config_maps():
    for topic, shape in (("nodepools", cluster_state._RECORD), ("nat-subnets", subnet._SHAPE)):
        kube = SimpleNamespace(get=lambda _, name: config_map(name.removeprefix("runbook-openshift-")))
        assert kube_record.Record(kube, topic, shape).content == content(TEXTS[topic])
    kube = SimpleNamespace(items=lambda resource, **_: [config_map("boot")] * (resource == RECORDS))
    assert content(TEXTS["boot"]).items() <= HostStates(kube).records["worker-1"].items()


def cluster_with(text):
    found = config_map("boot") | {"data": {"record": text}}
    return SimpleNamespace(get=lambda *_: found, items=lambda resource, **_: [found] * (resource == RECORDS))


def test_the_config_maps_of_0_2():
    assert NodeRecord(cluster_with(TEXTS_0_2["nodes"]), {}).content == content(TEXTS_0_2["nodes"])
    upgrade = kube_record.Record(cluster_with(TEXTS_0_2["upgrade"]), "upgrade", situation._RECORD)
    assert upgrade.content == content(TEXTS_0_2["upgrade"])
    assert content(TEXTS_0_2["boot"]).items() <= HostStates(cluster_with(TEXTS_0_2["boot"])).records["worker-1"].items()


def test_the_annotations_of_0_2():
    pool = {"metadata": {"annotations": {"runbook.openshift/paused": TEXTS_0_2["paused"]}}, "spec": {"paused": True}}
    assert our_pause(pool) == ("2026-12-31T04:00:00Z", "4.20.8")

    config = json.dumps({"auths": {"registry.example": {"auth": "b2xkOm9sZA=="}}})
    secret = {
        "metadata": {"annotations": {"runbook.openshift/pull-secret": TEXTS_0_2["pull-secret"]}},
        "data": {".dockerconfigjson": base64.b64encode(config.encode()).decode()},
    }
    run, kube = SimpleNamespace(planned=lambda *_: []), SimpleNamespace(get=lambda *_: secret)
    merge = additional_pull_secret.Merge(run, kube, {"registry.example": {"auth": "bmV3Om5ldw=="}})
    assert merge.change.after == {"registries": ["registry.example"]}


def test_a_record_of_a_later_release_is_not_read_as_one_of_ours():
    kube = cluster_with('{"version": 2, "stage": "preparing"}')
    with pytest.raises(RunbookError, match="written by a later release"):
        _ = kube_record.Record(kube, "nodepools", {}).content
    with pytest.raises(RunbookError, match=r"runbook-openshift-boot-worker-1 .* written by a later release"):
        _ = HostStates(kube).records


@pytest.mark.parametrize("text", ["{", "7", "null"])
def test_a_damaged_record_is_refused_but_still_shows_that_its_host_was_booted(text):
    with pytest.raises(RunbookError, match="was edited"):
        _ = kube_record.Record(cluster_with(text), "nodepools", {}).content
    assert HostStates(cluster_with(text)).records["worker-1"]["stage"] == "booted"


def test_files():
    assert asdict(ImageRecord.read(SAMPLES / "node.iso.json")) == content((SAMPLES / "node.iso.json").read_text())
    found = kubeconfig_file.read(SAMPLES / "kubeconfig", "clusters/shop")
    assert (found.foreign, found.expires_at) == (False, "2026-12-27T10:00:00Z")


def test_a_report_is_rendered_again_and_serves_as_a_plan():
    path = str(SAMPLES / "report.json")
    assert "Update nodepool <b>workers</b>" in files.render(stored.read(path, {})[0])["html"]
    approved = approved_by_host(path, {})["aro-lab"]
    assert [change["after"] for change in approved["approved_changes"]] == [{"replicas": 3}]
    assert list(approved["approved_scope"]) == ["digest"]


def test_a_plan_of_0_2_keeps_its_digest_its_ids_and_its_waivers():
    path = str(SAMPLES / "report-0.2.json")
    report = stored.read(path, {})[0]
    pages = files.render(report)
    assert "CHG-1234" in pages["plan"]
    assert "Drain nodepool <b>workers</b>" in pages["html"]
    approved = approved_by_host(path, {})["aro-lab"]
    assert {change["action"] for change in approved["approved_changes"]} == {"create", "drain", "delete", "settle"}
    assert approved["approved_scope"]["digest"] == report["plan_digest"]
    assert approved["approved_scope"]["waivers"] == ["skip_checks=quota"]
    assert approved["approved_scope"]["ids"]["cluster_id"] == ["91d70dd8-0d33-58f2-a64e-f950733664be"]
