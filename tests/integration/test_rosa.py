"""Provider rosa, against the simulated OCM."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import Stage
from sandbox.ocm.backend import CLUSTER_TAGS, SUBNETS, Policy, RosaCluster
from sandbox.ocm.frontend import error
from sandbox.ocm.releases import API_GATE, STS_GATE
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
    """Without access it cannot look at the pods of the nodes that go."""
    return partial(call, "nodepool", skip_checks=["pod_checks"])


def bodies(rosa, method):
    return [entry["body"] for entry in rosa.ocm.requests if entry["method"] == method and entry["body"]]


def old_pool(rosa, version="4.19.28"):
    return rosa.backend.seed_pool(rosa.hcp, "old", 1, version={"id": f"openshift-v{version}"})


def schedule(pool, wait, **more):
    """Somebody's policy to 4.19.30, which the simulator never starts. It returns the policy's document."""
    start = (datetime.now(UTC) + wait).strftime("%Y-%m-%dT%H:%M:%SZ")
    document = {"schedule_type": "manual", "version": "4.19.30", "next_run": start, "state": {"value": "scheduled"}}
    pool.policies.append(Policy(document | more, float("inf")))
    return pool.policies[-1].document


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
    assert (new["tags"], list(bodies(rosa, "POST")[-1]["aws_node_pool"]["tags"])) == ({}, ["runbook-openshift-owner"])
    assert not pool(name="bigger", tags=CLUSTER_TAGS)["changed"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (NEW | {"name": "Batch"}, "lower-case letters"),
        (NEW | {"instance_type": "Standard_D4s_v5"}, "is not an EC2 instance type"),
        (NEW | {"instance_type": "m5.xlarg"}, "m5.xlarg is not offered in us-east-1b"),
        (NEW | {"instance_type": "m6g.xlarge", "zone": "c"}, "of that size: m5.xlarge, r5.xlarge."),
        (
            NEW | {"cluster": "rosa-classic", "instance_type": "m6g.xlarge", "zone": None, "replicas": 3},
            "m6g.xlarge is not offered in us-east-1c",
        ),
        (NEW | {"replicas": 501}, "at most 500 nodes"),
        ({"name": "worker", "cluster": "rosa-classic", "autoscaling": {"min": 3, "max": 252}}, "at most 249 nodes"),
        (NEW | {"tags": {"aws:x": "y"}}, "tag aws:x has a reserved prefix"),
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


def test_rosa_needs_no_library_of_another_runbook(pool, environment, tmp_path):
    hidden = dict.fromkeys(["azure", "sushy", "werkzeug"])
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update({hidden})")
    environment["PYTHONPATH"] += f":{tmp_path}"
    assert [change["action"] for change in pool(**NEW, check=True)["changes"]] == ["create"]


def test_untainted_nodes_must_remain_after_each_request(call, writes):
    tainted = [{"name": f"workers-{index}", "taints": [TAINT]} for index in range(2)]
    assert "put it before this one" in call("nodepool_set", pools=[*tainted, NEW], fails=True)["msg"]
    assert writes() == []
    assert len(call("nodepool_set", pools=[NEW, *tainted])["changes"]) == 3


def test_a_cluster_that_is_not_ready_and_the_services_own_refusal(pool, rosa, writes):
    rosa.hcp.state = "hibernating"
    assert ("this one is hibernating" in pool(fails=True, **NEW)["msg"], writes()) == (True, [])
    rosa.hcp.state = "ready"
    rosa.ocm.faults.append(Fault("POST", "aws_inquiries", 403, error(403, "Forbidden")))
    refused = pool(fails=True, **NEW | {"instance_type": "m9.tiny"})
    assert refused["status"]["instance_type"] == "warn"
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
    pool(wait=False, **NEW)
    stuck = rosa.hcp.pools["batch"]
    eventually(lambda: "WaitingForNodeRef" in stuck.status()["message"], "the VM")
    assert "WaitingForAvailableMachines: WaitingForNodeRef" in pool(wait_timeout=1, fails=True, **NEW)["msg"]

    def health(**access):
        return call("nodepool_info", name="batch", **access)["nodepools"][0]["health"]

    inside = {"kubeconfig": rosa.hcp.inside.admin_kubeconfig}
    assert health()["status"] == "unknown"
    dead = health(**inside)
    assert (dead["status"], dead["cause"]) == (
        "fail",
        "0 of 1 nodes Ready. WaitingForAvailableMachines: WaitingForNodeRef.",
    )
    schedule(stuck, timedelta(0), state={"value": "started"})
    assert health(**inside)["status"] == "warn"
    stuck.policies.clear()
    stuck.groups[0].stuck_at = Stage.LABELLED
    eventually(lambda: stuck.groups[0].machines[0].published == Stage.LABELLED, "a node that is not Ready yet")
    assert health(**inside)["status"] == "warn"
    assert pool(name="batch", replicas=0)["nodepool"]["state"] == "succeeded"


def test_a_wait_ends_early_when_ec2_refuses_the_instances_or_the_cluster_goes(pool, rosa):
    rosa.backend.stuck_at = Stage.CREATING
    refused = pool(wait_timeout=10, fails=True, **NEW)
    assert (refused["failure"]["code"], refused["changed"]) == ("operation_failed", True)
    assert "InstanceProvisionFailed" in refused["msg"]
    assert "Service Quotas" in refused["msg"]
    rosa.hcp.state = "uninstalling"
    assert "the cluster is uninstalling" in pool(fails=True, **NEW)["msg"]


@pytest.mark.parametrize("flag", ["hosted_control_plane_enabled", "enabled"])
def test_a_pool_is_created_although_the_clusters_release_is_withdrawn(flag, pool, rosa):
    rosa.backend.withdrawn["4.19.30"] = flag
    made = pool(wait=False, **NEW)
    assert (made["nodepool"]["version"], made["status"]["version_available"]) == ("4.19.30", "pass")


def test_a_withdrawn_release_is_refused_only_where_the_task_names_it(pool, rosa):
    rosa.backend.withdrawn["4.19.28"] = "enabled"
    old_pool(rosa)
    assert pool(check=True, replaces="old", **NEW)["status"]["version_available"] == "warn"
    assert pool(version="4.19.28", fails=True, **NEW)["status"]["version_available"] == "fail"
    for name in [name for name in rosa.hcp.pools if name != "old"]:
        rosa.hcp.pools[name].document = rosa.hcp.pools[name].document | {"version": {"id": "openshift-v4.19.28"}}
    assert pool(wait=False, **NEW)["nodepool"]["version"] == "4.19.30"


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
    old_pool(rosa, "4.18.20")
    assert "it can reach: 4.19.30, 4.19.28." in pool(name="old", version="4.19.29", fails=True)["msg"]
    gated = pool(name="old", version="4.19.30", fails=True)["msg"]
    assert all(API_GATE[part] in gated for part in ("description", "warning_message", "documentation_url"))
    assert STS_GATE["description"] not in gated
    upgrade = partial(pool, name="old", version="4.19.30", agree_to_version_gates=True)
    assert (upgrade(check=True)["changed"], writes()) == (True, [])

    rosa.backend.upgrade_failure = "a node did not drain"
    assert "did not carry it out: a node did not drain" in upgrade(fails=True)["msg"]
    rosa.backend.upgrade_failure, group = "", rosa.hcp.pools["old"].groups[0]
    group.blocked = True
    assert upgrade(wait=False)["changed"]
    assert "already has an upgrade policy (manual, to 4.19.30, " in upgrade(version="4.19.28", fails=True)["msg"]
    writes()
    eventually(lambda: "delayed" in str(rosa.hcp.pools["old"].policies), "the policy's start")
    waited = upgrade(wait_timeout=1, fails=True)["msg"]
    assert "upgrading to 4.19.30" in waited
    assert "its upgrade policy is delayed (The upgrade takes longer than expected)" in waited
    group.blocked = False
    resumed = upgrade()
    assert (resumed["changed"], resumed["nodepool"]["version"], writes()) == (False, "4.19.30", [])


def test_an_upgrade_follows_the_clusters_channel_group_and_needs_no_agreement_to_an_sts_gate(pool, rosa):
    old_pool(rosa, "4.18.20")
    rosa.hcp.channel_group, rosa.hcp.agreements = "fast", {API_GATE["id"]}
    assert pool(name="old", version="4.19.27", wait=False)["changed"]
    assert rosa.hcp.agreements == {API_GATE["id"], STS_GATE["id"]}


def test_an_upgrade_that_ocm_refuses_in_a_dry_run_fails_check_mode(pool, rosa):
    old_pool(rosa)
    rosa.ocm.faults.append(Fault("POST", "upgrade_policies", 400, error(400, "The cluster has limited support")))
    assert "has limited support" in pool(name="old", version="4.19.30", check=True, fails=True)["msg"]


@pytest.mark.parametrize("kind", ["manual", "automatic"])
def test_an_upgrade_that_is_scheduled_for_a_later_day_is_not_taken_for_done(kind, pool, rosa, writes):
    policy = schedule(old_pool(rosa), timedelta(days=20), schedule_type=kind)
    upgrade = partial(pool, name="old", version="4.19.30")
    planned = upgrade(check=True, fails=True)
    assert planned["status"]["upgrade_policy"] == "fail"
    assert "old runs 4.19.28" in planned["msg"]
    assert f"{kind}, to 4.19.30, scheduled for {policy['next_run']}" in planned["msg"]
    left = upgrade(skip_checks=["upgrade_policy"])
    assert (left["changed"], left["nodepool"]["version"], writes()) == (False, "4.19.28", [])


def test_a_resumed_wait_says_when_the_upgrade_starts_and_ends_when_it_fails(pool, rosa):
    old = old_pool(rosa)
    policy = schedule(old, timedelta(minutes=9))
    upgrade = partial(pool, name="old", version="4.19.30", fails=True)
    assert f"its upgrade policy is scheduled for {policy['next_run']}" in upgrade(wait_timeout=1)["msg"]

    def fail_once_seen(exchange, _):
        if exchange["path"].endswith("upgrade_policies"):
            policy["state"] = {"value": "failed", "description": "a node did not drain"}
        return []

    rosa.ocm.validators.append(fail_once_seen)
    try:
        assert "did not carry it out: a node did not drain" in upgrade()["msg"]
    finally:
        rosa.ocm.validators.remove(fail_once_seen)


def test_nodes_are_traced_and_red_hats_own_are_no_strays(call, rosa, world):
    rosa.backend.seed_pool(rosa.classic, "my-worker", 1, "us-east-1a")
    result = call("node_trace_info", cluster="rosa-classic", kubeconfig=rosa.classic.inside.admin_kubeconfig)
    assert [node["pool"] for node in result["nodes"]] == [None] * 6 + ["my-worker"] + ["worker"] * 3
    assert all(node["provider_id"].endswith(node["vm"]["id"]) for node in result["nodes"])
    assert result["status"] == {"same_cluster": "pass", "node_pool": "pass"}
    other = call("node_trace_info", kubeconfig=rosa.classic.inside.admin_kubeconfig)
    assert other["status"] == {"same_cluster": "fail"}


def test_classics_webhook_stops_a_person_from_replacing_an_infra_pool_before_any_write(call, rosa, writes, tmp_path):
    inside = rosa.classic.inside
    rosa.backend.seed_pool(rosa.classic, "edge", 1, "us-east-1a", labels={"node-role.kubernetes.io/infra": ""})
    replace = partial(call, "nodepool_set", cluster="rosa-classic", pools=[{"name": "edge-2", "replaces": "edge"}])
    refused = replace(kubeconfig=inside.kubeconfig("carla", ["cluster-admins"]), fails=True)
    assert "Prevented from modifying Red Hat managed infra nodes" in refused["msg"]
    assert (refused["status"]["drain_rights"], writes()) == ("fail", [])
    # A colon in a kubeconfig's name would part two paths.
    robot = shutil.copy(inside.kubeconfig("system:serviceaccount:ops:ansible", ["cluster-admins"]), tmp_path / "robot")
    assert replace(kubeconfig=robot, check=True)["status"]["drain_rights"] == "pass"


def test_no_user_is_made_for_a_kubeconfig_unasked(call, tmp_path, writes):
    assert "has no user of ours" in call("cluster_kubeconfig", dest=tmp_path / "admin", fails=True)["msg"]
    assert writes() == []
    remedy = call("nodepool_info")["checks"][0]["remedy"]
    assert ("oc login" in remedy, "cluster_kubeconfig" in remedy) == (True, True)


def test_health_has_ocms_updates_dates_and_limited_support(module, rosa, hcp):
    def health(**options):
        return module("cluster_health_info", provider="rosa", cluster="rosa-hcp", kubeconfig=hcp.kubeconfig, **options)

    fresh = health(target_version="latest_patch")
    assert (fresh["verdict"], fresh["target_version"], fresh["blockers"]) == ("pass", "4.19.31", [])
    assert {"etcd_members", "machine_config_pools", "machines_running"}.isdisjoint(fresh["status"])
    reason = {"summary": "Cluster is unreachable", "details": "Restore the security group"}
    rosa.hcp.limited_support += [reason, {"summary": "Overridden", "details": "", "override": {"enabled": True}}]
    (limited,) = [check for check in health()["checks"] if check["id"] == "limited_support"]
    assert (limited["status"], limited["evidence"]["objects"]) == ("fail", ["Cluster is unreachable"])
    other = module("cluster_health_info", provider="rosa", cluster="rosa-classic", kubeconfig=hcp.kubeconfig)
    assert (other["status"], other["version"]) == ({"same_cluster": "fail"}, None)
