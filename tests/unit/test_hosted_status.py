"""What a hosted cluster's status means: its release, its refusals, and when a wait for it is over."""

from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.cluster import release, wait_ready
from ansible_collections.runbook.openshift.plugins.module_utils._providers.hypershift import refusals
from ansible_collections.runbook.openshift.plugins.module_utils._providers.hypershift.pools import read_pool
from ansible_collections.runbook.openshift.plugins.module_utils._providers.hypershift.releases import Releases

AZURE = {"location": "eastus2", "subscriptionID": "s", "resourceGroup": "g"} | dict.fromkeys(
    ("subnetID", "securityGroupID"), "/subscriptions/s/resourceGroups/g"
)
WELL = {"Available": ("True", "AsExpected", ""), "Progressing": ("False", "AsExpected", "")}
PAUSED = {"ReconciliationActive": ("False", "", ""), "Progressing": ("False", "Blocked", "paused")}
NO_TOKEN = {"ValidGeneratedPayload": ("False", "NotFound", 'Secret "token-a" not found')}
OPERATOR = SimpleNamespace(get=lambda *_: {"data": {"supported-versions": '{"versions": ["5.1", "5.0", "4.22"]}'}})


def listed(conditions):
    return [
        {"type": kind, "status": status, "reason": reason, "message": message, "observedGeneration": 2}
        for kind, (status, reason, message) in conditions.items()
    ]


def cluster(image="r:4.22.1-multi", history=("4.22.1",), conditions=None, offered=(), generation=2, **metadata):
    """A version that ends with a question mark is Partial."""
    entries = [
        {"version": version, "image": f"mirror@sha256:{version}", "state": "Partial" if partial else "Completed"}
        for version, partial, _ in (each.partition("?") for each in history)
    ]
    updates = [{"version": each, "image": f"r@sha256:{each}"} for each in offered]
    return {
        "metadata": {"name": "c", "generation": generation, **metadata},
        "spec": {"release": {"image": image}, "platform": {"azure": AZURE}, "services": []},
        "status": {
            "conditions": listed(WELL | (conditions or {})),
            "version": {"desired": entries[0], "history": entries, "availableUpdates": updates},
        },
    }


def pool(conditions=None, version="4.22.1", nodes=1):
    return {
        "metadata": {"name": "a", "namespace": "clusters", "generation": 2},
        "spec": {
            "clusterName": "c",
            "replicas": 1,
            "release": {"image": f"r:{version}"},
            "management": {"upgradeType": "Replace"},
        },
        "status": {"replicas": nodes, "conditions": listed(conditions or {})},
    }


def machines(reason, *lines):
    message = "\n".join(["2 of 2 machines are not ready", *lines])
    return pool({"AllMachinesReady": ("False", reason, message), "Ready": ("False", "", "Too few")}, nodes=0)


@pytest.mark.parametrize(
    ("live", "image", "stopped"),
    [
        (cluster(), "r:4.22.2-x86_64", {}),
        (cluster(), "r:5.0.0", {}),
        (cluster(), "r@sha256:4.22.1", {}),
        (cluster(), "r:4.22.0", {"release_downgrade": "fail"}),
        (cluster(), "r:4.22.1-rc.1", {"release_downgrade": "fail"}),
        (cluster(history=["4.22.0-rc.9"]), "r:4.22.0-rc.10", {}),
        (cluster(history=["4.22.1", "4.22.0"]), "r@sha256:4.22.0", {"release_downgrade": "fail"}),
        (cluster(), "r:5.1.0", {"upgrade_path": "fail"}),
        (cluster(), "r:latest", {"upgrade_path": "unknown"}),
        (cluster(), "r@sha256:4.22.3", {"upgrade_path": "unknown"}),
        (cluster(offered=["4.22.3"]), "r@sha256:4.22.3", {}),
        (cluster(offered=["4.22.3"]), "r:4.22.2", {"upgrade_path": "fail"}),
        (cluster(history=["5.1.0"]), "r:5.2.0", {"release_supported": "fail", "upgrade_path": "fail"}),
        (cluster(history=["4.22.1?"]), "r:4.22.2", {}),
        (cluster(history=["4.22.1?", "4.22.0"]), "r:4.22.2", {"upgrade_ready": "fail"}),
        (cluster(conditions={"Degraded": ("True", "", "")}), "r:4.22.2", {"upgrade_ready": "fail"}),
        (cluster(conditions={"Available": ("False", "", "")}), "r:4.22.2", {"upgrade_ready": "fail"}),
        (cluster(conditions={"ClusterVersionUpgradeable": ("Unknown", "", "")}), "r:5.0.0", {"upgrade_ready": "fail"}),
        (
            cluster(
                conditions={"ClusterVersionUpgradeable": ("False", "", "")},
                annotations={"hypershift.openshift.io/force-upgrade-to": "r:5.0.0"},
            ),
            "r:5.0.0",
            {},
        ),
    ],
)
def test_which_release_may_follow(run_with, live, image, stopped):
    checks = release.checks(run_with(), OPERATOR, cluster(image), live, [pool(version="4.21.0")])
    assert {check.id: check.status for check in checks if check.status != "pass"} == stopped


@pytest.mark.parametrize(
    ("live", "over"),
    [
        (cluster(), True),
        (cluster(history=["4.22.1?"]), True),
        (cluster(generation=3), False),
        (cluster(conditions={"Progressing": ("True", "Progressing", "")}), False),
        (cluster(history=["4.22.1?", "4.22.0"]), False),
        (cluster(conditions={"Progressing": ("False", "Blocked", "no route to the registry")}), False),
        (cluster(conditions=PAUSED), True),
        (cluster("r:4.22.2", conditions=PAUSED), False),
    ],
)
def test_when_the_wait_is_over(run_with, live, over):
    assert wait_ready.Readiness(run_with(), "clusters/c", live, [pool()], ["a"]).is_over() is over


@pytest.mark.parametrize(
    ("kind", "live"),
    [
        ("ReconciliationSucceeded", {"conditions": {"Available": ("False", "", "Waiting")}}),
        ("ReconciliationSucceeded", {"conditions": {"Progressing": ("True", "", "")}}),
        ("ClusterVersionSucceeding", {"conditions": {}, "history": ["4.22.1?", "4.22.0"]}),
    ],
)
def test_a_wait_that_stands_still_says_why(kind, live):
    stuck = cluster(**live | {"conditions": live["conditions"] | {kind: ("False", "", "its own words")}})
    assert "(its own words" in wait_ready._unavailable(stuck, [pool()])


@pytest.mark.parametrize(
    ("conditions", "state"),
    [
        (NO_TOKEN, "creating"),
        ({"ValidReleaseImage": ("False", "ValidationFailed", "failed to look up release image: EOF")}, "creating"),
        ({"ValidReleaseImage": ("False", "ValidationFailed", "the latest version supported is")}, "failed"),
        (NO_TOKEN | {"ValidMachineConfig": ("False", "ValidationFailed", "no such ConfigMap")}, "failed"),
    ],
)
def test_only_a_lasting_refusal_fails_a_pool(conditions, state):
    assert read_pool(pool(conditions, nodes=0), Releases(cluster())).state == state


@pytest.mark.parametrize(
    ("found", "said", "seconds"),
    [
        (machines("Failed", "Machine x: Failed: PUT", "ERROR CODE: SubnetIsFull"), "refuses a VM (SubnetIsFull)", 0),
        (machines("Failed", "Machine x: Failed: PUT", "ERROR CODE: AuthorizationFailed"), "(AuthorizationFailed)", 300),
        (machines("Failed", "Machine x: Failed: no such size."), "a machine has failed: no such size", 300),
        (machines("Failed", "... too many similar errors"), "azuremachines -n clusters-c", 300),
        (machines("Waiting", "Machine x: NoNode", "Machine y: NoNode"), "2 of 2 machines are not ready: NoNode", None),
        (pool({"ClusterNetworkCIDRConflict": ("True", "", "collides")}), "collides", None),
    ],
)
def test_a_pools_own_reason_comes_first(found, said, seconds):
    refusal = refusals.pool_refusal(found)
    assert (said in refusals.pool_complaints(found)[0], refusal and refusal.seconds) == (True, seconds)


def test_a_refusal_from_before_the_run_gets_time_for_the_next_attempt(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(refusals, "time", clock)
    quota, passing = refusals.Refusal("quota", ""), refusals.Refusal("outage", "", refusals.PASSING_SECONDS)
    fixed = refusals.Refusal("overlap", "", external=False)
    patience = refusals.Patience({"old": quota, "fixed": fixed})
    subjects, ended = {"old": quota, "new": quota, "fixed": fixed, "passing": passing, "cured": passing}, {}
    for now in range(0, 1000, 60):
        for name, refusal in subjects.items():
            if patience.has_run_out(name, None if (name, now) == ("cured", 240) else refusal):
                ended.setdefault(name, now)
    assert ended == {"new": 0, "fixed": 0, "passing": 300, "cured": 600, "old": 660}
