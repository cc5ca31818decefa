"""Each health check's fault and its false alarm, where they depend on an age that a real API server would not take."""

import base64
import json
from datetime import UTC, date, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from fake_kube import FakeKube, holding

from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube import Greeting
from ansible_collections.runbook.openshift.plugins.module_utils._core.accepted import accept, read_acceptances
from ansible_collections.runbook.openshift.plugins.module_utils._core.checks import Check
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version
from ansible_collections.runbook.openshift.plugins.module_utils._health import (
    certificates,
    extensions,
    nodes,
    olm,
    operators,
    release,
    support,
    updates,
    upgrade,
    workloads,
)
from ansible_collections.runbook.openshift.plugins.module_utils._health.cluster import Inspected
from ansible_collections.runbook.openshift.plugins.plugin_utils._report.baseline import baseline_of, compare

NOW = datetime(2026, 6, 1, tzinfo=UTC)
MCO = "machineconfiguration.openshift.io"
NEXT_MINOR = updates.Target("4.21.3", Version.of("4.21.3"))


def ago(minutes):
    return (NOW - timedelta(minutes=minutes)).isoformat()


def state(kind, status, minutes=600, message=""):
    return {"type": kind, "status": str(status), "lastTransitionTime": ago(minutes), "message": message}


def thing(name, *conditions, age=9000, spec=None, metadata=None, **status):
    own = {"name": name, "namespace": "openshift-x", "creationTimestamp": ago(age), **(metadata or {})}
    return {"metadata": own, "spec": spec or {}, "status": {"conditions": list(conditions), **status}}


class Kube(FakeKube):
    configuration = holding(FakeKube, cert_file=None)

    def greeting(self):
        return Greeting(NOW, None)

    def list_fields(self, resource, _shape, keep, **_):
        return list(map(keep, self.items(resource)))


def cluster(*conditions, version="4.20.8", upgrading=False, topology="HighlyAvailable", spec=None, **lists):
    history = [{"state": "Partial" if upgrading else "Completed", "startedTime": ago(30)}, {"state": "Completed"}]
    conditions = [*conditions, state("Available", True), state("Progressing", upgrading)]
    own = thing(
        "version", *conditions, spec=spec, desired={"version": version, "image": "r.example/release@x"}, history=history
    )
    infrastructure = thing("cluster", controlPlaneTopology=topology)
    return Inspected(Kube(clusterversions=[own], infrastructures=[infrastructure], **lists), None)


def verdicts(checks):
    return [(check.id, check.status, *check.evidence.get("objects", [])) for check in checks]


UPDATING = {"annotations": {f"{MCO}/state": "Working"}}
NO_NETWORK = "NetworkReady=false reason:NetworkPluginNotReady"


@pytest.mark.parametrize(
    ("node", "status"),
    [
        (thing("n", state("Ready", "Unknown", 1)), "fail"),
        (thing("n", state("Ready", False, 1), spec={"unschedulable": True}), "fail"),
        (thing("n", state("Ready", False, 1, NO_NETWORK), age=2), "pass"),
        (thing("n", state("Ready", False, 20, NO_NETWORK), age=20), "fail"),
        (thing("n", state("Ready", "Unknown", 5), metadata=UPDATING), "pass"),
        (thing("n", state("Ready", "Unknown", 45), metadata=UPDATING), "fail"),
        (thing("n", state("Ready", False, 2), spec={"taints": [{"key": "ToBeDeletedByClusterAutoscaler"}]}), "pass"),
    ],
)
def test_a_node_that_is_not_ready(node, status):
    assert nodes.readiness(cluster(nodes=[node]))[0].status == status


def test_pressure_and_a_pool_that_cannot_start():
    full = thing("full", state("Ready", True), state("DiskPressure", True), spec={"unschedulable": True})
    new = thing("new", state("Ready", True), state("NetworkUnavailable", True), age=1)
    pool = thing("worker", state("Updating", True, 90), machineCount=2, unavailableMachineCount=1)
    found = cluster(nodes=[full, new], machineconfigpools=[pool])
    assert verdicts(nodes.pressure(found)) == [("node_pressure", "warn", "full")]
    assert verdicts(nodes.machine_config_pools(found)) == [("machine_config_pools", "warn", "worker")]


@pytest.mark.parametrize(
    ("conditions", "upgrading", "status"),
    [
        ([state("Available", False, 0)], False, "fail"),
        ([state("Available", False, 1)], True, "pass"),
        ([state("Available", False, 10)], True, "warn"),
        ([state("Available", False, 25)], True, "fail"),
        ([state("Available", True), state("Degraded", True, 1)], False, "warn"),
        ([state("Available", True), state("Degraded", True, 45)], True, "fail"),
        ([state("Available", True), state("Progressing", True, 5)], False, "pass"),
        ([state("Available", True), state("Progressing", True, 90)], False, "warn"),
    ],
)
def test_an_operator_is_given_time_only_while_something_moves(conditions, upgrading, status):
    found = cluster(upgrading=upgrading, clusteroperators=[thing("dns", *conditions)])
    assert operators.operators(found)[0].status == status


@pytest.mark.parametrize(
    ("failing", "upgrading", "status"),
    [
        (state("Failing", True, 1), True, "pass"),
        (state("Failing", True, 30), True, "fail"),
        (state("Failing", "Unknown"), True, "warn"),
        (state("Failing", True, 1), False, "fail"),
    ],
)
def test_failing_flickers_in_a_sound_upgrade(failing, upgrading, status):
    assert verdicts(release.applied(cluster(failing, upgrading=upgrading))) == [("release_applied", status)]


def test_a_refused_upgrade_stays_armed():
    found = cluster(state("ReleaseAccepted", False), spec={"desiredUpdate": {"version": "4.21.3"}})
    assert verdicts(release.accepted(found)) == [("release_accepted", "warn")]


@pytest.mark.parametrize(
    ("minutes", "upgrading", "status"), [(1, False, "fail"), (3, True, "pass"), (60, True, "fail")]
)
def test_a_missing_member_of_etcd(minutes, upgrading, status):
    etcd = thing("cluster", state("EtcdMembersAvailable", True), state("EtcdMembersDegraded", True, minutes))
    assert operators.etcd(cluster(upgrading=upgrading, etcds=[etcd]))[0].status == status


def test_machines(upstream):
    real = json.loads((upstream / "openshift/snapshots/loose-objects/machines.json").read_bytes())["items"]
    others = [
        thing("new", phase="Provisioned", age=5),
        thing("stuck", phase="Provisioned"),
        thing("bad", phase="Failed", age=1),
    ]
    assert verdicts(nodes.machines(cluster(machines=real + others))) == [("machines_running", "warn", "bad", "stuck")]


def test_pending_requests_are_counted_by_node():
    def request(node, age, *conditions):
        subject = x509.Name.from_rfc4514_string(f"CN=system:node:{node},O=system:nodes")
        signed = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(KEY, hashes.SHA256())
        text = base64.b64encode(signed.public_bytes(serialization.Encoding.PEM))
        return thing("csr", *conditions, age=age, spec={"signerName": "kubernetes.io/kubelet-serving", "request": text})

    every = [request("a", 40), request("a", 25), request("b", 2), request("c", 40, state("Approved", True))]
    (check,) = nodes.pending_csrs(cluster(certificatesigningrequests=every))
    assert (check.status, check.summary) == ("warn", "Node a has 2 pending CertificateSigningRequests.")


KEY = ec.generate_private_key(ec.SECP256R1())


@pytest.mark.parametrize(
    ("life", "left", "status"),
    [(365, 40, "pass"), (365, 20, "warn"), (30, 7, "pass"), (30, 2, "warn"), (90, -1, "fail")],
)
def test_a_certificate_is_judged_by_its_life(life, left, status):
    name, end = x509.Name.from_rfc4514_string("CN=api"), NOW + timedelta(days=left)
    builder = x509.CertificateBuilder(name, name, KEY.public_key(), 1, end - timedelta(days=life), end)
    found = cluster()
    found.greeting = Greeting(NOW, builder.sign(KEY, hashes.SHA256()).public_bytes(serialization.Encoding.DER))
    assert certificates.certificates(found, rotated=False)[0].status == status


def budget(name, allowed, healthy, needed, expected, minutes=600, labels=None):
    spec = {"selector": {"matchLabels": labels or {"app": name}}}
    counts = {
        "disruptionsAllowed": allowed,
        "currentHealthy": healthy,
        "desiredHealthy": needed,
        "expectedPods": expected,
    }
    return thing(name, state("DisruptionAllowed", bool(allowed), minutes), spec=spec, **counts)


def test_budgets():
    every = [
        *(budget("fine", 1, 2, 1, 2), budget("unused", 0, 0, 1, 0), budget("rolling", 0, 1, 1, 2, minutes=2)),
        *(
            budget("strict", 0, 2, 2, 2, minutes=0),
            budget("ill", 0, 1, 1, 2),
            budget("kubevirt-disruption-budget-x", 0, 1, 1, 1),
        ),
    ]
    blocking = ("disruption_budgets", "warn", "openshift-x/ill", "openshift-x/strict")
    assert verdicts(workloads.budgets(cluster(poddisruptionbudgets=every))) == [blocking]
    assert workloads.budgets(cluster(poddisruptionbudgets=every, topology="SingleReplica")) == []
    both = [every[0], budget("tier", 1, 2, 1, 2, labels={"tier": "web"})]
    pod = thing("p", metadata={"labels": {"app": "fine", "tier": "web"}})
    twice = ("disruption_budgets", "warn", "openshift-x/fine", "openshift-x/tier")
    assert verdicts(workloads.budgets(cluster(poddisruptionbudgets=both, pods=[pod]))) == [twice]


def test_the_platforms_pods_and_claims():
    def pod(name, not_ready_for, restarts=0, waiting=None, crashed=None):
        container = {"name": "c", "restartCount": restarts, "state": {"waiting": waiting and {"reason": waiting}}}
        container["lastState"] = {"terminated": crashed and {"exitCode": 1, "startedAt": ago(crashed)}}
        spec = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "wanted"}}]}
        return thing(name, state("Ready", False, not_ready_for), spec=spec, containerStatuses=[container])

    pods = [
        *(
            pod("looping", 30, 9, "CrashLoopBackOff"),
            pod("between-crashes", 0, 40, crashed=6),
            pod("no-image", 30, 0, "ErrImagePull"),
        ),
        *(pod("starting", 1, 2, "CrashLoopBackOff"), pod("long-ago", 0, 40, crashed=900)),
    ]
    claims = [thing("wanted", phase="Pending"), thing("unused", phase="Pending"), thing("lost", phase="Lost")]
    found = cluster(pods=pods, namespaces=[thing("openshift-x"), thing("shop")], persistentvolumeclaims=claims)
    ill = [f"openshift-x/{name}" for name in ("between-crashes", "looping", "no-image")]
    assert verdicts(workloads.platform_pods(found)) == [("platform_pods", "warn", *ill)]
    assert verdicts(workloads.claims(found)) == [("claims_bound", "warn", "openshift-x/lost", "openshift-x/wanted")]


def test_aggregated_apis():
    every = [thing("down", state("Available", False)), thing("restarting", state("Available", False, 1))]
    assert verdicts(extensions.api_services(cluster(apiservices=every))) == [("api_services", "warn", "down")]


def test_operators_from_olm():
    def operator(name, phase, minutes, limit=None):
        properties = f'{{"properties": [{{"type": "olm.maxOpenShiftVersion", "value": {limit}}}]}}'
        notes = {"annotations": {"operatorframework.io/properties": properties}} if limit else {}
        return thing(name, metadata=notes, phase=phase, lastTransitionTime=ago(minutes))

    installed = [
        operator("bad", "Failed", 5),
        operator("new", "Pending", 5, '"4.21"'),
        operator("old", "Succeeded", 99, "4.20"),
    ]
    found = cluster(clusterserviceversions=installed, subscriptions=[thing("sub", state("ResolutionFailed", True))])
    assert verdicts(olm.olm_operators(found)) == [("olm_operators", "warn", "openshift-x/bad", "openshift-x/sub")]
    (check,) = upgrade.olm_max_version(found, NEXT_MINOR)
    assert (check.id, check.summary) == ("olm_max_version", "Operator openshift-x/old works only up to OpenShift 4.20.")


def test_removed_apis_count_only_for_real_clients_and_the_versions_in_between():
    def counter(name, removal, user):
        hours = [{"byNode": [{"byUser": [{"username": user, "userAgent": "x", "requestCount": 3}]}]}]
        return thing(name, removedInRelease=removal, last24h=hours)

    every = [
        counter("used", "1.34", "ci"),
        counter("later", "1.35", "ci"),
        counter("swept", "1.34", "system:kube-controller-manager"),
    ]
    found = cluster(apirequestcounts=every)
    assert verdicts(upgrade.removed_apis(found, None)) == [("removed_apis", "warn", "used")]
    assert verdicts(upgrade.removed_apis(found, NEXT_MINOR)) == [("removed_apis", "fail", "used")]
    assert upgrade.removed_apis(found, updates.Target("4.20.9", Version.of("4.20.9"))) == []


def test_gates_overrides_and_skew():
    gates = {"metadata": {"name": "admin-gates"}, "data": {"ack-4.20-a": "A", "ack-4.20-b": "B", "ack-4.19-c": "C"}}
    answers = {"metadata": {"name": "admin-acks"}, "data": {"ack-4.20-a": "true", "ack-4.20-b": "True"}}
    found = cluster(state("Upgradeable", False), configmaps=[gates, answers])
    assert verdicts(upgrade.upgradeable(found, NEXT_MINOR)) == [("upgradeable", "fail", "ack-4.20-b")]
    overridden = cluster(spec={"overrides": [{"kind": "Deployment", "name": "dns-operator", "unmanaged": True}]})
    patch = updates.Target("4.20.9", Version.of("4.20.9"))
    assert verdicts(upgrade.upgradeable(overridden, patch)) == [("upgradeable", "fail", "dns-operator")]
    old = [thing(version, nodeInfo={"kubeletVersion": version}) for version in ("v1.32.1", "v1.33.1")]
    assert verdicts(upgrade.kubelet_skew(cluster(nodes=old), NEXT_MINOR)) == [("kubelet_skew", "fail", "v1.32.1")]


def test_a_disconnected_cluster_is_not_told_to_find_a_channel():
    mirror = {"spec": {"imageDigestMirrors": [{"source": "r.example/release", "mirrors": ["m.example/release"]}]}}
    assert updates.updates_known(cluster(imagedigestmirrorsets=[mirror]))[0].status == "pass"
    assert updates.offered(cluster(imagedigestmirrorsets=[mirror])) is None


@pytest.mark.parametrize(
    ("version", "own", "status"),
    [
        ("4.20.8", {}, "pass"),
        ("4.17.1", {}, "warn"),
        ("4.17.1", {"4.17": "2027/01/01"}, "pass"),
        ("4.20.8", {"4.20": date(2026, 7, 1)}, "warn"),
        ("5.1.0", {}, "pass"),
    ],
)
def test_the_end_of_support(version, own, status):
    assert support.end_of_life(cluster(version=version), support.read_dates(own))[0].status == status


def test_an_outdated_table_is_unknown():
    found = cluster(version="5.1.0")
    found.now = datetime(2028, 1, 1, tzinfo=UTC)
    assert support.end_of_life(found, {})[0].status == "unknown"


@pytest.mark.parametrize("value", [4.2, "4", "4.20.x", "newest"])
def test_a_target_that_is_ambiguous_is_refused(value):
    with pytest.raises(InputError, match="target_version"):
        updates.read_target(value)


def test_values_as_people_type_them():
    assert list(map(updates.read_target, (" V4.20.8 ", "Latest Patch", "", None))) == [
        "4.20.8",
        "latest_patch",
        None,
        None,
    ]
    for dates in ({"4.2": "2027-01-01"}, {"4.20": "01/02/2027"}):
        with pytest.raises(InputError):
            support.read_dates(dates)


def acceptance(days, objects=None):
    until = datetime.now(UTC).date() + timedelta(days=days)
    return read_acceptances([{"check": " Alerts", "objects": objects, "reason": "Known.", "until": str(until)}])


def test_an_acceptance_covers_only_its_objects_and_its_days():
    firing = Check("alerts", "fail", "Firing.", "", {"objects": ["A", "B"]})
    accepted = accept(firing, acceptance(0))
    assert (accepted.status, accepted.evidence["accepted"]["status"]) == ("pass", "fail")
    partly = accept(firing, acceptance(5, ["a"]))
    assert (partly.status, partly.evidence["not_accepted"]) == ("fail", ["B"])
    ended = accept(accept(firing, acceptance(-1)), acceptance(-1))
    assert (ended.status, ended.summary.count("Its acceptance ended")) == ("fail", 1)
    assert accept(Check("alerts", "unknown", "Unread."), acceptance(5, ["*"])).status == "unknown"


def test_a_baseline_ignores_counts_and_notices_what_got_worse():
    def report(*checks):
        entries = [{"id": key, "status": status, "summary": summary, "evidence": {}} for key, status, summary in checks]
        return {"generated_at": "x", "clusters": [{"name": "shop", "steps": [{"outcome": "ok", "checks": entries}]}]}

    then = report(
        ("drift", "warn", "A run would make 1 change: a."),
        ("pool_health", "warn", "workers-1: slow."),
        ("alerts", "fail", "Firing."),
    )
    now = report(("drift", "warn", "A run would make 2 changes: a, b."), ("pool_health", "fail", "workers-1: dead."))
    found = compare(baseline_of([then]), now["clusters"])
    assert [[each["id"] for each in found[key]] for key in ("new", "fixed", "not_checked")] == [
        ["pool_health"],
        [],
        ["alerts"],
    ]
