"""Replies that upstream recorded from its real frontend, through our readers."""

import json

from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure import _explain
from ansible_collections.runbook.openshift.plugins.module_utils._core.dicts import present
from ansible_collections.runbook.openshift.plugins.module_utils._providers.aro_hcp import sizes, wire
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import PoolAction
from sandbox.azure import aro_rules
from sandbox.azure.aro_schema import AroSchema


def recorded(upstream, name):
    return json.loads((upstream / "aro" / f"{name}.json").read_bytes())


def test_a_cluster_that_was_never_installed(upstream):
    cluster = wire.read_cluster(recorded(upstream, "wire/cluster-get"))
    assert (cluster.name, cluster.state, cluster.version, cluster.api_url) == (
        "vc-cluster-03",
        "succeeded",
        "4.20",
        None,
    )
    assert cluster.details["managed_resource_group"] == "managed-rg-vc-03"


def test_an_autoscaled_pool_has_no_count(upstream):
    cluster = wire.read_cluster(recorded(upstream, "wire/cluster-get"))
    settings = present(wire.read_pool(recorded(upstream, "wire/nodepool-get"), cluster).settings)
    assert "replicas" not in settings
    assert settings["autoscaling"] == {"min": 1, "max": 5}
    assert (settings["instance_type"], settings["disk_size_gib"], settings["version"]) == (
        "Standard_D4s_v3",
        64,
        "4.20.8",
    )


def test_our_request_and_the_simulators_defaults_give_upstreams_pool(upstream):
    cluster = wire.read_cluster(recorded(upstream, "wire/cluster-get"))
    fields = {
        "instance_type": "Standard_D4s_v3",
        "version": "4.20.8",
        "autoscaling": {"min": 1, "max": 5},
        "auto_repair": True,
    }
    ours = wire.create_body(PoolAction("create", "basic-np", None, fields), cluster)["properties"]
    assert ours == recorded(upstream, "wire/nodepool-put-request")["properties"] | {"replicas": 0}
    stored = aro_rules.with_defaults(ours, cluster.details["subnet"]) | {"provisioningState": "Succeeded"}
    assert stored == recorded(upstream, "wire/nodepool-get")["properties"]


def test_every_detail_of_an_error_is_shown(upstream):
    several = recorded(upstream, "wire/error-multiple")
    assert all(f"{detail['message']} (id)" in _explain(several) for detail in several["error"]["details"])
    assert _explain(recorded(upstream, "wire/error-single")).endswith("nodePools/basic (name)")


def test_the_simulator_refuses_a_name_in_upstreams_words(upstream):
    details = recorded(upstream, "wire/error-multiple")["error"]["details"]
    assert list(aro_rules.name_problems("2long-and-not-valid-node-name")) == [
        (d["target"], d["message"]) for d in details
    ]


def test_the_sizes_are_upstreams(upstream):
    assert sorted(sizes.SIZES) == sorted(recorded(upstream, "vm-sizes"))
    assert set(aro_rules.SUPPORTED) <= set(sizes.SIZES)


def test_the_schema_check_accepts_upstreams_replies_and_finds_a_wrong_one(upstream):
    schema, pool = AroSchema(upstream), recorded(upstream, "wire/nodepool-get")
    status = recorded(upstream, "wire/operation-status")
    assert schema({"method": "GET", "path": status["id"], "status": 200, "body": None}, status) == []
    exchange = {"method": "GET", "path": pool["id"], "status": 200, "body": None}
    assert schema(exchange, pool) == []
    pool["properties"]["replicas"] = "2"
    assert "$.properties.replicas" in schema(exchange, pool)[0]
