"""Provider rosa, against the simulated OCM."""

import json
from functools import partial

import pytest

from sandbox.kubernetes.machines import Stage
from sandbox.ocm.backend import SUBNETS, RosaCluster
from sandbox.ocm.frontend import error
from sandbox.web import Fault

NEW = {"name": "batch", "instance_type": "m5.xlarge", "zone": "us-east-1b", "replicas": 1}
TAINT = {"key": "team", "value": "", "effect": "NoSchedule"}


@pytest.fixture
def call(module, environment):
    """With no access to the inside of the cluster, unless a test gives it."""
    del environment["KUBECONFIG"]
    return partial(module, provider="rosa", cluster="rosa-hcp")


@pytest.fixture
def pool(call):
    return partial(call, "nodepool")


def bodies(rosa, method):
    return [entry["body"] for entry in rosa.ocm.requests if entry["method"] == method and entry["body"]]


@pytest.mark.oldest
@pytest.mark.parametrize("name", ["rosa-hcp", "rosa-classic"])
def test_the_same_options_create_change_and_delete_both_kinds_of_pool(name, pool, rosa, world, writes):
    inside = world.clusters[name]
    pool = partial(pool, cluster=name, kubeconfig=inside.admin_kubeconfig)
    wanted = NEW | {"instance_type": " M5.2xlarge", "zone": "B", "disk_size_gib": "200", "tags": {"cost": 7}}
    wanted |= {"security_groups": "sg-2, sg-1", "spot": True, "spot_max_price": "0.25", "labels": {"tier": "a"}}
    assert (pool(check=True, **wanted)["changed"], writes()) == (True, [])
    made = pool(**wanted)["nodepool"]
    assert [made[key] for key in ("zone", "tags", "security_groups", "spot_max_price", "ready_nodes", "owner")] == [
        *("us-east-1b", {"cost": "7"}, ["sg-1", "sg-2"], 0.25, 1, "runbook.openshift")
    ]
    writes()
    assert (pool(**wanted)["changed"], writes()) == (False, [])

    changed = pool(name="batch", autoscaling={"min": 2, "max": 3}, labels={}, taints=[TAINT])["nodepool"]
    assert (changed["ready_nodes"], changed["replicas"], changed["taints"]) == (2, None, [TAINT])
    node = inside.api.get(f"/api/v1/nodes/{made['nodes'][0]}")
    assert ("tier" in node["metadata"]["labels"], node["spec"]["taints"]) == (
        False,
        [{"key": "team", "effect": "NoSchedule"}],
    )
    assert any("/nodes/" in write for write in writes()) == (name == "rosa-hcp")
    assert pool(name="batch", replicas=0)["nodepool"]["autoscaling"] is None
    assert bodies(rosa, "PATCH")[-1] == {"replicas": 0}
    assert pool(name="batch", state="absent")["changed"]
    assert not pool(name="batch", state="absent")["changed"]


def test_hcp_extras_change_in_place_and_are_inherited_by_a_replacement(pool, rosa):
    extras = {"max_surge": "20 %", "drain_timeout_minutes": 30, "auto_repair": False, "tuning_configs": ["tuned-1"]}
    assert pool(name="workers-0", **extras)["changed"]
    assert bodies(rosa, "PATCH")[-1]["management_upgrade"] == {"max_surge": "20%", "max_unavailable": "0"}
    assert not pool(name="workers-0", **extras)["changed"]
    new = pool(name="bigger", replaces="workers-0", instance_type="m5.2xlarge", zone="us-east-1c")["nodepool"]
    assert [new[key] for key in extras] == ["20%", 30, False, ["tuned-1"]]
    assert SUBNETS[new["subnet"]] == "us-east-1c"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (NEW | {"name": "Batch"}, "lower-case letters"),
        (NEW | {"instance_type": "Standard_D4s_v5"}, "is not an EC2 instance type"),
        (NEW | {"zone": None}, "zone or subnet must be given"),
        (NEW | {"zone": "us-east-1f"}, "its subnet must be given"),
        (NEW | {"version": "4.19.31"}, "ahead of the control plane, which runs 4.19.30"),
        (NEW | {"disk_type": "Managed"}, "ROSA HCP has no disk_type"),
        (NEW | {"cluster": "rosa-classic", "auto_repair": True}, "ROSA Classic has no auto_repair"),
        (NEW | {"cluster": "rosa-classic", "zone": None}, "multiples of 3"),
        (NEW | {"cluster": "rosa-classic", "disk_size_gib": 100}, "from 128 to 16384"),
        ({"name": "workers-0", "tags": {"a": "b"}}, "cannot be changed on an existing pool"),
        ({"name": "worker", "cluster": "rosa-classic", "taints": [TAINT]}, "fewer than 3 untainted nodes"),
        (NEW | {"cluster": "x' OR name = 'rosa-hcp"}, "cannot be a ROSA cluster"),
        (NEW | {"cluster": "typo"}, "The clusters there are: rosa-classic, rosa-hcp."),
        (NEW | {"ocm_client_secret": "wrong-one"}, "401 Invalid client credentials"),
        (NEW | {"ocm_url": "http://127.0.0.1"}, "is not an HTTPS address"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_bad_input_gets_one_message_and_no_write(options, words, pool, writes):
    assert (pool(fails=True, **options)["msg"].count(words), writes()) == (1, [])


def test_untainted_nodes_must_remain_after_each_request(call, writes):
    tainted = [{"name": f"workers-{index}", "taints": [TAINT]} for index in range(2)]
    assert "put it before this one" in call("nodepool_set", pools=[*tainted, NEW], fails=True)["msg"]
    assert writes() == []
    assert len(call("nodepool_set", pools=[NEW, *tainted])["changes"]) == 3


def test_a_cluster_that_is_not_ready_and_the_services_own_refusal(pool, rosa, writes):
    rosa.hcp.state = "hibernating"
    assert ("this one is hibernating" in pool(fails=True, **NEW)["msg"], writes()) == (True, [])
    rosa.hcp.state = "ready"
    refused = pool(fails=True, **NEW | {"instance_type": "m9.tiny"})
    assert "400 CLUSTERS-MGMT-400: Machine type 'm9.tiny' is not supported (operation " in refused["msg"]
    assert not refused["changed"]


@pytest.mark.parametrize(
    ("fault", "posts"),
    [
        (Fault("POST", "node_pools", 0, times=1, handled=True), 1),
        (Fault("POST", "node_pools", 502, "<html>Bad gateway</html>", times=1, handled=True), 1),
        (Fault("POST", "node_pools", 503, error(503, "Unavailable"), times=1), 2),
        (Fault("GET", "node_pools", 429, error(429, "Slow down"), times=2), 1),
    ],
)
def test_a_post_is_repeated_only_when_it_did_not_work(fault, posts, pool, rosa, writes):
    rosa.ocm.faults.append(fault)
    assert pool(**NEW)["changed"]
    assert (len(writes()), fault.times) == (posts, 0)


def test_a_stuck_pool_times_out_with_the_services_words_and_can_still_be_changed(pool, call, rosa):
    rosa.backend.stuck_at = Stage.BOOTED
    result = pool(wait_timeout=2, fails=True, **NEW)
    assert "Minimum availability requires 1 replicas, current 0 available" in result["msg"]
    assert call("nodepool_info", name="batch")["nodepools"][0]["health"]["status"] == "warn"
    assert pool(name="batch", replicas=0)["nodepool"]["state"] == "succeeded"


def test_tokens_are_renewed_during_a_wait_and_a_rotated_offline_token_is_kept(pool, rosa):
    sso = rosa.ocm.sso
    sso.lifetime, sso.rotate, offline = 1, True, sso.offline_token
    result = pool(ocm_token=offline, **NEW)
    assert result["nodepool"]["state"] == "succeeded"
    assert offline != sso.offline_token
    assert not [token for token in (offline, sso.offline_token) if token in json.dumps(result)]


def test_ways_to_sign_in(call, rosa, environment, tmp_path):
    sso = rosa.ocm.sso
    rosa.ocm.faults.append(revoked := Fault("GET", "/clusters", 401, error(401, "Bearer token is expired"), times=1))
    assert (call("cluster_info")["verdict"], revoked.times) == ("pass", 0)

    access = sso.access_token()
    assert call("cluster_info", ocm_token=f" {access}\r\n")["verdict"] == "pass"
    sso.revoke_access_tokens()
    assert "A bare access token lasts 15 minutes" in call("cluster_info", ocm_token=access, fails=True)["msg"]

    del environment["OCM_CLIENT_ID"], environment["OCM_CLIENT_SECRET"]
    assert call("cluster_info", fails=True)["failure"]["code"] == "no_credentials"
    login = {
        "url": rosa.ocm.url,
        "token_url": sso.url,
        "refresh_token": sso.offline_token,
        "client_id": "cloud-services",
    }
    environment["OCM_CONFIG"] = str(tmp_path / "ocm.json")
    (tmp_path / "ocm.json").write_text(json.dumps(login), "utf-8-sig")
    assert call("cluster_info")["verdict"] == "pass"


def test_clusters_are_paged_and_a_shared_name_is_refused(call, rosa):
    twins = [RosaCluster("twin", rosa.hcp.inside, hosted=True, id=f"twin{number}") for number in range(3)]
    rosa.backend.clusters += twins
    listed = call("cluster_info", cluster=None, query="[].[name, hosted]")["query_result"]
    assert listed == [["rosa-classic", False], ["rosa-hcp", True], *[["twin", True]] * 3]
    assert "twin0, twin1, twin2" in call("cluster_info", cluster="twin", fails=True)["msg"]
    assert call("cluster_info", cluster="twin1")["clusters"][0]["id"] == "twin1"


def test_an_upgrade_needs_a_path_and_an_agreement_and_is_resumed(pool, rosa, writes):
    rosa.backend.seed_pool(rosa.hcp, "old", 1, version={"id": "openshift-v4.18.20"})
    assert "it can reach: 4.19.30, 4.19.28." in pool(name="old", version="4.19.29", fails=True)["msg"]
    assert "removes some Kubernetes APIs" in pool(name="old", version="4.19.30", fails=True)["msg"]
    upgrade = partial(pool, name="old", version="4.19.30", agree_to_version_gates=True)
    assert (upgrade(check=True)["changed"], writes()) == (True, [])

    rosa.backend.upgrade_failure = "a node did not drain"
    assert "did not carry it out: a node did not drain" in upgrade(fails=True)["msg"]
    rosa.backend.upgrade_failure, group = "", rosa.hcp.pools["old"].groups[0]
    group.blocked = True
    assert upgrade(wait=False)["changed"]
    assert "already has an upgrade policy (manual, to 4.19.30)" in upgrade(version="4.19.28", fails=True)["msg"]
    writes()
    assert "upgrading to 4.19.30" in upgrade(wait_timeout=1, fails=True)["msg"]
    group.blocked = False
    resumed = upgrade()
    assert (resumed["changed"], resumed["nodepool"]["version"], writes()) == (False, "4.19.30", [])


def test_nodes_are_traced_and_red_hats_own_are_no_strays(call, rosa, world):
    rosa.backend.seed_pool(rosa.classic, "my-worker", 1, "us-east-1a")
    result = call("node_trace_info", cluster="rosa-classic", kubeconfig=rosa.classic.inside.admin_kubeconfig)
    assert [node["pool"] for node in result["nodes"]] == [None] * 6 + ["my-worker"] + ["worker"] * 3
    assert all(node["provider_id"].endswith(node["vm"]["id"]) for node in result["nodes"])
    assert result["status"] == {"same_cluster": "pass", "node_pool": "pass"}
    other = call("node_trace_info", kubeconfig=rosa.classic.inside.admin_kubeconfig)
    assert other["status"] == {"same_cluster": "fail"}


def test_no_admin_kubeconfig_is_issued(call, tmp_path):
    assert "Sign in with 'oc login'" in call("cluster_kubeconfig", dest=tmp_path / "admin", fails=True)["msg"]
