"""One suite for all providers: the same options, and the same results."""

from dataclasses import dataclass
from functools import partial

import pytest

from sandbox.hypershift.management import RELEASE
from sandbox.hypershift.objects import API
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import serves
from workloads import ROUTERS, Apps

QUICK = {"soak_seconds": 0, "settle_timeout": 30, "report_unlisted": False}


@dataclass
class Subject:
    call: object
    inside: object
    small: dict
    large: str
    versions: tuple
    lacking: dict


def least(request, cluster):
    return request.getfixturevalue("user")(cluster, "runbook-audit", "runbook-change")


def aro_hcp(request):
    inside = request.getfixturevalue("aro").lab.inside
    call = partial(request.getfixturevalue("module"), kubeconfig=least(request, inside))
    return Subject(
        call, inside, {"instance_type": "Standard_D4s_v5"}, "Standard_D8s_v5", ("4.21.3", "4.21.5"), {"spot": True}
    )


def rosa(request):
    inside = request.getfixturevalue("hcp").cluster
    call = partial(
        request.getfixturevalue("module"), provider="rosa", cluster="rosa-hcp", kubeconfig=least(request, inside)
    )
    small = {"instance_type": "m5.xlarge", "zone": "a"}
    return Subject(call, inside, small, "m5.2xlarge", ("4.19.28", "4.19.30"), {"disk_type": "Ephemeral"})


def hypershift(request):
    private = request.getfixturevalue("private")
    private.prepare()
    private.cluster(release_image=RELEASE.replace("4.22.1", "4.22.0"), node_pool_replicas=1)

    def states():
        return [each["state"] for each in private.live["status"]["version"]["history"]]

    # A rollout that is overtaken stays Partial for ever.
    eventually(lambda: states() == ["Completed"], "the first release")
    private.api.patch(f"{API}/namespaces/clusters/hostedclusters/private-hc", {"spec": {"release": {"image": RELEASE}}})
    eventually(lambda: states() == ["Completed"] * 2, "the upgrade")
    roles = ("runbook-management-audit", "runbook-management-change")
    access = {"management_kubeconfig": request.getfixturevalue("user")(private.management.cluster, *roles)}
    access["kubeconfig"] = least(request, private.management.guest("private-hc"))
    call = partial(private, provider="hypershift", port_forward=True, **access)
    small = {"instance_type": "Standard_D4s_v5"}
    return Subject(
        call,
        private.management.guest("private-hc"),
        small,
        "Standard_D8s_v5",
        ("4.22.0", "4.22.1"),
        {"tags": {"a": "b"}},
    )


@pytest.fixture(params=[aro_hcp, rosa, hypershift])
def subject(request, world):
    made = request.param(request)
    yield made
    Apps(made.inside.api).clear()


def test_a_pool_is_created_changed_traced_and_deleted(subject, writes):
    pool = partial(subject.call, "nodepool", name="extra")
    wanted = subject.small | {"replicas": 1, "labels": {"a": "1"}, "disk_size_gib": 200, "drain_timeout_minutes": 90}
    writes()
    planned = pool(check=True, **wanted)
    assert "has no " + next(iter(subject.lacking)) in pool(fails=True, **wanted | subject.lacking)["msg"]
    assert writes() == []
    made = pool(**wanted)
    assert made["changes"] == planned["changes"]
    assert {key: made["nodepool"][key] for key in wanted if key != "zone"} == {
        key: wanted[key] for key in wanted if key != "zone"
    }
    assert (made["nodepool"]["ready_nodes"], made["nodepool"]["owner"]) == (1, "runbook.openshift")
    writes()
    assert (pool(**wanted)["changed"], writes()) == (False, [])
    assert pool(instance_type=subject.large, fails=True)["status"]["immutable"] == "fail"
    assert pool(version="4.99.0", fails=True)["status"]["version_skew"] == "fail"

    scaling = {
        "autoscaling": {"min": 2, "max": 3},
        "labels": {"b": "2"},
        "taints": [{"key": "t", "effect": "PreferNoSchedule"}],
    }
    assert pool(**scaling)["nodepool"]["ready_nodes"] == 2
    assert not pool(**scaling)["changed"]
    listed = subject.call("nodepool_info", name="extra")
    assert (listed["verdict"], listed["nodepools"][0]["replicas"]) == ("pass", None)
    traced = [node for node in subject.call("node_trace_info")["nodes"] if node["pool"] == "extra"]
    assert [({"a", "b"} & node["labels"].keys(), node["vm"]["instance_type"]) for node in traced] == [
        ({"b"}, subject.small["instance_type"])
    ] * 2
    assert pool(replicas=1)["nodepool"]["ready_nodes"] == 1
    # On the cluster that has one other node, second replicas have moved in and now have no place to go.
    assert pool(state="absent", skip_checks=["pods_fit"])["changed"]
    assert not pool(state="absent")["changed"]


def replace_the_workers(call, inside, large):
    """Every pool that the cluster came with. It returns the checks' statuses, and the counts of serving routers."""
    old = call("nodepool_info")["nodepools"]
    new_pools = [
        {"name": f"new-{index}", "replaces": pool["name"], "instance_type": large} for index, pool in enumerate(old)
    ]
    with Apps(inside.api).watching(ROUTERS) as routers:
        done = call("nodepool_set", pools=new_pools, **QUICK)
    assert [pool["name"] for pool in call("nodepool_info")["nodepools"]] == [new_pool["name"] for new_pool in new_pools]
    assert min(routers) >= 1
    assert done["status"]["pods_fit"] == "pass"
    return done["status"], routers


def test_the_default_workers_are_replaced_with_no_waiver_while_a_router_serves(subject):
    """The hosted cluster has one node, so the second of each pair of replicas is Pending, before and after."""
    eventually(lambda: any(map(serves, subject.inside.api.items(ROUTERS))), "a router")
    upgrade = subject.call("nodepool_set", pools=[], upgrade_version="control_plane", check=True, **QUICK)
    status, routers = replace_the_workers(subject.call, subject.inside, subject.large)
    assert (status["metrics_history"], len(routers) > 2) == ("warn", True)
    assert "fail" not in upgrade["status"].values()


def test_the_default_workers_of_rosa_classic_are_replaced_with_no_waiver(module, rosa, user):
    inside = rosa.classic.inside
    kubeconfig = user(inside, "runbook-audit", "runbook-change")
    replace_the_workers(
        partial(module, provider="rosa", cluster="rosa-classic", kubeconfig=kubeconfig), inside, "m5.2xlarge"
    )


def test_two_of_three_pods_serve_throughout_a_replacement_and_an_upgrade(subject, writes):
    old, new = subject.versions
    subject.call("nodepool", name="app", replicas=2, version=old, labels={"tier": "app"}, **subject.small)
    apps = Apps(subject.inside.api)
    apps.deploy(min_available=2, nodeSelector={"tier": "app"})
    converge = partial(subject.call, "nodepool_set", **QUICK)
    new_pool = {"name": "app-large", "replaces": "app", "instance_type": subject.large}
    for pool, actions in (
        (new_pool, ["create", "drain", "delete", "settle"]),
        (new_pool | {"version": "control_plane"}, ["upgrade"]),
    ):
        before = apps.nodes()
        writes()
        planned = converge(pools=[pool], check=True)
        assert ([change["action"] for change in planned["changes"]], writes()) == (actions, [])
        with apps.watching() as counts:
            done = converge(pools=[pool])
        assert done["changes"] == planned["changes"]
        assert (min(counts), len(counts) > 6) == (2, True)
        assert apps.nodes() <= set(done["nodepools"][0]["nodes"]) - before
        writes()
        assert (converge(pools=[pool])["changed"], writes()) == (False, [])
    assert [done["nodepools"][0][key] for key in ("active_versions", "labels", "ready_nodes")] == [
        [new],
        {"tier": "app"},
        2,
    ]
