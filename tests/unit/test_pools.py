import json
import re

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._kube_objects.kata import supports_nested_virt
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.spec import SETTING_OPTIONS
from ansible_collections.runbook.openshift.plugins.module_utils._providers.aro_hcp.provider import AroHcp
from ansible_collections.runbook.openshift.plugins.module_utils._providers.hypershift import pools
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import PoolAction
from ansible_collections.runbook.openshift.plugins.module_utils._providers.rosa.wire import CLASSIC, HCP
from tools.reference import ROOT

CLUSTER = {
    "apiVersion": "hypershift.openshift.io/v1beta1",
    "metadata": {"name": "c"},
    "spec": {"release": {"image": "release:4.22.1-multi"}, "platform": {"azure": {"subnetID": "subnet"}}},
    "status": {"version": {"history": [{"version": "4.22.0", "image": "release@sha256:0"}]}},
}


def test_the_documented_table_is_what_each_provider_supports():
    rows = re.findall(
        r"^\| (`.*`) \| (\w+) \| (\w+) \| (\w+) \| (\w+) \|$", (ROOT / "docs/node-pools.md").read_text(), re.MULTILINE
    )
    documented = {option: cells for options, *cells in rows for option in re.findall(r"\w+", options)}
    providers = [
        (AroHcp.traits.settings, set(AroHcp.traits.settings) - AroHcp.traits.immutable),
        (HCP.settings, HCP.mutable),
        (CLASSIC.settings, CLASSIC.mutable),
        (pools.MUTABLE + pools.FIXED, pools.MUTABLE),
    ]
    assert documented == {
        option: ["yes" if option in mutable else "fixed" if option in known else "no" for known, mutable in providers]
        for option in SETTING_OPTIONS
    }


def test_nested_virtualisation_agrees_with_upstreams_table(upstream):
    sizes = json.loads((upstream / "aro" / "vm-sizes.json").read_bytes())
    assert {size: supports_nested_virt(size) for size in sizes} == {
        size: facts["nestedVirtualization"] for size, facts in sizes.items()
    }


@pytest.mark.parametrize(
    ("size", "verdict"), [("m5.metal", True), ("m7i.metal-24xl", True), ("m5.xlarge", False), ("Standard_M8ms", None)]
)
def test_nested_virtualisation_elsewhere(size, verdict):
    assert supports_nested_virt(size) is verdict


def test_a_node_pool_reads_back_as_written_and_its_replacement_keeps_what_has_no_option():
    releases = pools.Releases(CLUSTER)
    fields = {"instance_type": "Standard_D4s_v5", "autoscaling": {"min": 1, "max": 2}, "version": "4.22.0", "zone": "1"}
    fields |= {"disk_type": "Ephemeral", "encryption_at_host": False, "max_surge": "20%", "max_unavailable": "1"}
    fields |= {"drain_timeout_minutes": 90, "taints": [{"key": "a", "value": "", "effect": "NoSchedule"}]}
    old = pools.new_pool(PoolAction("create", "old", None, fields, "me"), CLUSTER, [], releases)
    old["metadata"]["namespace"], old["spec"]["config"] = "clusters", [{"name": "chrony"}]
    assert {key: pools.read_pool(old, releases).settings[key] for key in fields} == fields

    fields = {"instance_type": "Standard_D4ps_v6", "replicas": 1, "version": "4.22.2"}
    spec = pools.new_pool(PoolAction("create", "new", None, fields, "me", "old"), CLUSTER, [old], releases)["spec"]
    assert (spec["config"], spec["arch"], "autoScaling" in spec) == ([{"name": "chrony"}], "arm64", False)
    assert spec["release"]["image"] == "release:4.22.2-multi"
