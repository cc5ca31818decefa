"""One story of upgrades on all five kinds of cluster, as a user with the least rights."""

from dataclasses import dataclass
from functools import partial

import pytest

from sandbox.hypershift.operator import DEPLOYMENT
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import NODES, kubelet_version
from sandbox.openshift.cluster_version import VERSION
from sandbox.openshift.residents import Residents
from sandbox.world import support_dates
from workloads import Apps

QUICK = {"pools": "now", "soak_seconds": 0, "settle_timeout": 60, "wait_timeout": 240, "end_of_life": support_dates()}
ROLES = ("runbook-audit", "runbook-alerts", "runbook-upgrade")


@dataclass
class Subject:
    upgrade: object
    inside: object
    operator: object
    # The release that it has, its next patch release if it takes requests for one, and its next minor one.
    releases: tuple


def subject_of(request, inside, operator, releases, call=None, **options):
    kubeconfig = request.getfixturevalue("user")(inside, *ROLES)
    call = call or request.getfixturevalue("module")
    return Subject(
        partial(call, "cluster_upgrade", kubeconfig=kubeconfig, **QUICK, **options), inside, operator, releases
    )


def standalone(request):
    datacenter = request.getfixturevalue("world").datacenter
    return subject_of(request, datacenter.cluster, datacenter.version_operator, ("4.20.8", "4.20.15", "4.21.5"))


def aro_hcp(request):
    aro = request.getfixturevalue("aro")
    releases = ("4.21.5", None, "4.22.1")
    return subject_of(request, aro.lab.inside, aro.version_operator, releases, provider="aro_hcp", cluster="aro-lab")


def on_rosa(request, cluster):
    releases = ("4.19.30", "4.19.31", "4.20.8")
    named = {"provider": "rosa", "cluster": cluster.name, "agree_to_version_gates": ["4.20"]}
    made = subject_of(request, cluster.inside, cluster.version_operator, releases, **named)
    request.getfixturevalue("rosa").platforms[cluster.name].settle()
    return made


def rosa_hcp(request):
    return on_rosa(request, request.getfixturevalue("rosa").hcp)


def rosa_classic(request):
    return on_rosa(request, request.getfixturevalue("rosa").classic)


def hypershift(request):
    private = request.getfixturevalue("private")
    private.prepare()
    operator = private.api.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]
    newer = {"containers": [operator | {"image": "hypershift-operator:4.23.0"}]}
    private.api.patch(DEPLOYMENT, {"spec": {"template": {"spec": newer}}})
    private.settle()
    private.cluster(node_pool_replicas=2)
    eventually(lambda: private.live["status"]["version"]["history"][0]["state"] == "Completed", "the first release")
    management, roles = private.management, (f"runbook-management-{each}" for each in ("audit", "change", "upgrade"))
    access = {"management_kubeconfig": request.getfixturevalue("user")(management.cluster, *roles)}
    guest, operator = management.guest("private-hc"), management.version_operator("private-hc")
    # Its pods were Pending for want of nodes, and the scheduler tries them again only after some seconds.
    Residents(guest, hosted=True).settle(guest.api)
    releases = ("4.22.1", "4.22.2", "4.23.0")
    return subject_of(request, guest, operator, releases, private, provider="hypershift", port_forward=True, **access)


@pytest.fixture(params=[standalone, aro_hcp, rosa_hcp, rosa_classic, hypershift])
def subject(request, world):
    made = request.param(request)
    yield made
    Apps(made.inside.api).clear()


def steps(result):
    return [(each["action"], each["kind"], each["name"]) for each in result["changes"]]


def failing(result):
    return [check["id"] for check in result["checks"] if check["status"] in ("fail", "unknown")]


def has_everywhere(api, release):
    kubelets = {node["status"]["nodeInfo"]["kubeletVersion"] for node in api.items(NODES)}
    return (api.get(VERSION)["status"]["desired"]["version"], kubelets) == (release, {kubelet_version(release)})


def test_a_cluster_is_refused_patched_stalled_resumed_and_then_left_alone(subject, writes):
    first, patch, minor = subject.releases
    series, api, apps = minor.rpartition(".")[0], subject.inside.api, Apps(subject.inside.api)
    apps.deploy(min_available=2)

    writes()
    for version in ("4.99", "4.12.3"):
        assert failing(subject.upgrade(version=version, fails=True)) == ["target_offered"]
    assert "Put it in quotes" in subject.upgrade(version=4.2, fails=True)["msg"]
    assert "version cannot be 'lattest'" in subject.upgrade(version="lattest", fails=True)["msg"]
    planned = subject.upgrade(version="latest_patch", check=True)
    assert (planned["changed"], planned["finished"]) == (True, False)
    assert [write for write in writes() if "portforward" not in write] == []

    with apps.watching() as serving:
        patched = subject.upgrade(version="latest_patch", approved_changes=planned["changes"])
        assert steps(patched) == steps(planned)
        assert (patched["previous_version"], patched["version"], patched["finished"]) == (first, patch or first, True)
        assert has_everywhere(api, patch or first)

        subject.operator.stalls_at = "network"
        stalled = subject.upgrade(version=series, settle_timeout=10, fails=True)
        assert stalled["failure"]["code"] == "upgrade_stalled", stalled["msg"]
        assert "operators, waiting for network. ClusterOperator network has been Degraded" in stalled["msg"]
        assert "its pods cannot pull their image" in stalled["msg"]

        subject.operator.stalls_at = ""
        resumed = subject.upgrade(version=series)
        assert (resumed["version"], resumed["finished"]) == (minor, True)
        assert has_everywhere(api, minor)
    assert (min(serving), len(serving) > 6) == (2, True)

    writes()
    again = subject.upgrade(version=series)
    assert (again["changed"], again["finished"], again["verdict"]) == (False, True, "pass")
    assert [write for write in writes() if "portforward" not in write] == []
