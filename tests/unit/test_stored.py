"""What users have stored opens whole. A sample is never edited: a new format gets a new one beside it."""

import json
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_state import RECORDS, HostStates
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.image_record import ImageRecord
from ansible_collections.runbook.openshift.plugins.module_utils._clients import kube_record
from ansible_collections.runbook.openshift.plugins.module_utils._clusters import kubeconfig_file
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools import labels_and_taints
from ansible_collections.runbook.openshift.plugins.module_utils._placement.record import PlacementRecord
from ansible_collections.runbook.openshift.plugins.plugin_utils._report import files, stored

SAMPLES = Path(__file__).with_name("stored")
TEXTS = json.loads((SAMPLES / "annotations-and-records.json").read_bytes())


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
    for topic in ("nodepools", "nat-subnets"):
        kube = SimpleNamespace(get=lambda _, name: config_map(name.removeprefix("runbook-openshift-")))
        assert kube_record.Record(kube, topic).content == content(TEXTS[topic])
    kube = SimpleNamespace(items=lambda resource, **_: [config_map("boot")] * (resource == RECORDS))
    assert content(TEXTS["boot"]).items() <= HostStates(kube).records["worker-1"].items()


def test_files():
    assert asdict(ImageRecord.read(SAMPLES / "node.iso.json")) == content((SAMPLES / "node.iso.json").read_text())
    found = kubeconfig_file.read(SAMPLES / "kubeconfig", "clusters/shop")
    assert (found.foreign, found.expires_at) == (False, "2026-12-27T10:00:00Z")


def test_a_report_is_rendered_again_and_serves_as_a_plan():
    path = str(SAMPLES / "report.json")
    assert "Update nodepool <b>workers</b>" in files.render(stored.read(path, {})[0])["html"]
    assert [change["after"] for change in stored.approved_changes(path, {}, "aro-lab")] == [{"replicas": 3}]
