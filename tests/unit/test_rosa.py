from datetime import UTC, datetime, timedelta

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError
from ansible_collections.runbook.openshift.plugins.module_utils._core.text import timestamp
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import OWNER_TAG, Pool, PoolAction
from ansible_collections.runbook.openshift.plugins.module_utils._providers.rosa import limits, progress, wire
from ansible_collections.runbook.openshift.plugins.module_utils._providers.rosa.policies import Policy

HCP = wire.read_cluster({"id": "1", "name": "shop", "hypershift": {"enabled": True}, "version": {"raw_id": "4.19.9"}})
POOL = {"id": "batch", "replicas": 1, "version": {"id": "openshift-v4.19.9-eus"}}
NEW = {"instance_type": "m5.xlarge", "replicas": 1, "subnet": "subnet-1"}


def faults(cluster=HCP, **fields):
    checks = limits.checks([PoolAction("create", "batch", None, NEW | fields, "me")], [], cluster)
    return " ".join(check.summary for check in checks if check.status == "fail")


def test_a_cluster_without_a_state_is_not_taken_for_ready():
    assert (HCP.state, HCP.details["service_state"]) == ("updating", "unknown")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": {}}, "lacks the field 'version.id'"),
        ({"autoscaling": {"min_replicas": 1, "max_replicas": 2}}, "lacks the field 'max_replica'"),
        ({"taints": [{"key": "a"}]}, "lacks the field 'effect'"),
        ({"aws_node_pool": {"spot_market_options": {"max_price": "cheap"}}}, "has an unexpected value"),
    ],
)
def test_an_incomplete_reply_is_named(change, words):
    with pytest.raises(ApiError, match=f"OCM's reply for pool batch of cluster shop {words}"):
        wire.read_pool(POOL | change, HCP, {})


@pytest.mark.parametrize(("price", "text"), [(0.25, "0.25"), (0.00005, "0.00005"), (2.0, "2.0")])
def test_a_node_pools_spot_price_is_sent_as_text_and_read_as_a_number(price, text):
    body = wire.create_body(PoolAction("create", "batch", None, NEW | {"spot": True, "spot_max_price": price}), HCP)
    assert body["aws_node_pool"]["spot_market_options"] == {"max_price": text}
    assert wire.read_pool(POOL | body, HCP, {}).settings["spot_max_price"] == price


def test_the_clusters_tags_are_not_the_pools_and_do_not_make_it_ours():
    inherited = {"team": "a", "stage": "test", OWNER_TAG: "runbook.openshift"}
    pool = wire.read_pool(POOL | {"aws_node_pool": {"tags": inherited | {"team": "b"}}}, HCP, inherited)
    assert (pool.settings["tags"], pool.owner) == ({"team": "b"}, None)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tags": {"AWS:x": "y"}}, "reserved prefix"),
        ({"tags": {"red-hat-managed": "true"}}, "reserved prefix"),
        ({"tags": {"a": "#"}}, "only letters, digits, spaces"),
        ({"tags": {"a" * 129: ""}}, "a key of 1 to 128"),
        ({"tags": {"a": "b" * 257}}, "at most 256"),
        ({"tags": dict.fromkeys(map(str, range(25)), "")}, "at most 25 tags"),
        ({"spot": True, "spot_max_price": 0.0}, "more than 0"),
    ],
)
def test_what_ocm_would_refuse(fields, words):
    assert words in faults(**fields)


def test_what_is_just_within_the_limits():
    tags = dict.fromkeys(map(str, range(22)), "") | {"Köln 1_.:/=+-@": "東京", "a" * 128: "b" * 256}
    assert faults(tags=tags, replicas=500) == ""


@pytest.mark.parametrize(("version", "most"), [("4.14.13", 180), ("4.14.14", 249)])
def test_classics_node_limit_follows_its_release(version, most):
    classic = wire.read_cluster({"id": "1", "name": "shop", "version": {"raw_id": version}})
    assert faults(classic, replicas=most) == ""
    assert f"at most {most} nodes" in faults(classic, replicas=most + 1)


@pytest.mark.parametrize(
    ("state", "minutes", "due"),
    [
        ("scheduled", 9, True),
        ("pending", -5, True),
        ("scheduled", 11, False),
        ("delayed", 99, True),
        ("failed", 0, False),
    ],
)
def test_only_a_policy_that_has_started_or_soon_will_is_waited_for(state, minutes, due):
    assert Policy("manual", "4.19.9", state, "", datetime.now(UTC) + timedelta(minutes=minutes)).due is due


@pytest.mark.parametrize(("minutes", "new"), [(2, True), (11, False)])
def test_a_node_is_new_for_some_minutes(minutes, new):
    joined = timestamp(datetime.now(UTC) - timedelta(minutes=minutes))
    assert progress.is_new({"metadata": {"creationTimestamp": joined}}) is new


@pytest.mark.parametrize(("left", "status"), [(2, "pass"), (1, "fail")])
def test_two_untainted_nodes_must_remain(left, status):
    pool = Pool("workers", "workers", "succeeded", {"replicas": 3}, "workers")
    check = limits._untainted([PoolAction("update", "workers", pool, {"replicas": left})], [pool], HCP)
    assert (check.id, check.status) == ("untainted_pool", status)
