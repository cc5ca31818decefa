"""The rules of a drain on hand-made pods, and its timing on a clock of the test's own."""

from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core import wait
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError, RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from ansible_collections.runbook.openshift.plugins.module_utils._kube_objects.local_data import data_volumes
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools import drain
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.capacity_check import Fit, future_nodes
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.data_loss_checks import (
    AllowOptions,
    loss_checks,
)
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.drain_checks import cordon_refusal, slim
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.eviction_checks import hold_checks
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import Pool

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
SAFE = "cluster-autoscaler.kubernetes.io/safe-to-evict"
READY = [{"type": "Ready", "status": "True"}]
PENDING = {"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False", "message": "no room"}]}


def node(name, zone="a", labels=None, **spec):
    metadata = {"name": name, "labels": {HOST: name, ZONE: zone, **(labels or {})}}
    return {"metadata": metadata, "spec": spec, "status": {"conditions": READY, "allocatable": {"pods": "9"}}}


def pod(name, on="old", kind="StatefulSet", namespace="shop", labels=None, annotations=None, **spec):
    """Pods whose names differ only after the hyphen are one workload."""
    group = "postgresql.cnpg.io" if kind == "Cluster" else "apps"
    owner = {"apiVersion": f"{group}/v1", "kind": kind, "name": name.partition("-")[0], "controller": True}
    metadata = {"name": name, "namespace": namespace, "uid": name, "ownerReferences": [owner] if kind else []}
    metadata |= {"labels": labels or {"app": owner["name"]}, "annotations": annotations or {}}
    status = {"phase": "Running", "conditions": READY} if on else PENDING
    return slim({"metadata": metadata, "spec": {"nodeName": on, "containers": [{}], **spec}, "status": status})


def cluster(karpenter=False, **lists):
    return SimpleNamespace(items=lambda resource: lists.get(resource.plural, []), serves=lambda _: karpenter)


def task(**params):
    return Run({"skip_checks": [], "settle_timeout": 600} | params, print)


def verdicts(checks):
    return {check.id: check.status for check in checks}


EMPTY, HOST_PATH = {"emptyDir": {}}, {"hostPath": {"path": "/var/lib/a"}}
VOLUMES = [
    ("work", EMPTY, {}, True),
    ("tmp", EMPTY, {}, True),
    ("tmp", {"emptyDir": {"medium": "Memory"}}, {}, False),
    ("audit-log", EMPTY, {"namespace": "openshift-monitoring"}, False),
    ("prometheus-k8s-db", EMPTY, {"namespace": "openshift-monitoring"}, False),
    ("prometheus-k8s-db", EMPTY, {}, True),
    ("ca-trust-extracted", EMPTY, {"namespace": "openshift-image-registry"}, False),
    ("registry-storage", EMPTY, {"namespace": "openshift-image-registry"}, True),
    ("tmp", EMPTY, {"namespace": "openshift-service-ca"}, False),
    ("wal", EMPTY, {"namespace": "openshift-logging"}, True),
    ("ceph-daemon-data", HOST_PATH, {"namespace": "openshift-storage"}, True),
    ("work", HOST_PATH, {"annotations": {SAFE: "true"}}, False),
    ("work", EMPTY, {"annotations": {f"{SAFE}-local-volumes": "cache, work"}}, False),
    ("work", EMPTY, {"annotations": {f"{SAFE}-local-volumes": "cache"}}, True),
    ("workspace", EMPTY, {"kind": "TaskRun", "restartPolicy": "Never"}, False),
    ("results", HOST_PATH, {"kind": "Job", "restartPolicy": "Never"}, True),
    ("buildcachedir", HOST_PATH, {"kind": "Build", "restartPolicy": "Never"}, False),
    ("scratch-data", EMPTY, {"kind": "Cluster"}, False),
    ("pgdata", EMPTY, {"kind": "Cluster"}, True),
]


@pytest.mark.parametrize(("name", "source", "traits", "holds_data"), VOLUMES)
def test_scratch_space_is_told_from_data(name, source, traits, holds_data):
    assert data_volumes(pod("a", volumes=[{"name": name, **source}], **traits)) == [name] * holds_data


def allowed(**params):
    return Run(params, print).options(AllowOptions)


def test_a_waiver_covers_only_the_namespaces_that_it_names():
    pods = [pod("a", kind=None, namespace=each, volumes=[{"name": "v", **EMPTY}]) for each in ("dev-1", "ci", "shop")]

    def checks(**params):
        return list(loss_checks(cluster(), pods, [], allowed(**params)))

    unmanaged, data = checks(allow_local_data_namespaces=[" Dev-*; ci"], allow_unmanaged_pods=True)
    assert (unmanaged.status, data.status, data.evidence) == ("pass", "fail", {"pods": ["shop/a"]})
    assert "put shop in allow_local_data_namespaces" in data.remedy
    assert verdicts(checks(allow_unmanaged_pods_namespaces=["*"])) == {"unmanaged_pods": "pass", "local_data": "fail"}


@pytest.mark.parametrize(
    ("key", "value", "found"),
    [(HOST, "old", 1), ("topology.topolvm.io/node", "old", 1), (HOST, "b", 0), (ZONE, "a", 0)],
)
def test_a_volume_that_is_tied_to_a_node_is_local_data_even_without_a_pod(key, value, found):
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}
    spec = {
        "claimRef": {"namespace": "shop", "name": "db"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }
    kube = cluster(persistentvolumes=[{"spec": spec, "status": {"phase": "Bound"}}])
    checks = loss_checks(kube, [], [node("old")], allowed())
    assert [(each.status, "claim shop/db" in each.summary) for each in checks] == [("fail", True)] * found


@pytest.mark.parametrize(
    ("name", "pods", "status"),
    [
        ("db-primary", [pod("db-1", kind="Cluster"), pod("db-2", kind="Cluster", labels={"app": "replica"})], "warn"),
        ("db-primary", [pod("db-1", kind="Cluster")], "fail"),
        ("db", [pod("db-1"), pod("db-2", on=None)], "warn"),
        ("db", [pod("db-1")], "fail"),
    ],
)
def test_a_budget_stops_an_upgrade_only_if_nothing_will_lift_it(name, pods, status):
    budget = {"metadata": {"name": name, "namespace": "shop"}, "spec": {"selector": {"matchLabels": {"app": "db"}}}}
    kube = cluster(poddisruptionbudgets=[budget | {"status": {"currentHealthy": 1, "desiredHealthy": 1}}])
    assert verdicts(hold_checks(task(), kube, pods[:1], pods, ours=False)) == {"disruption_budgets": status}


@pytest.mark.parametrize("ours", [True, False])
def test_the_plan_names_what_a_drain_will_meet(ours):
    anywhere = {"tolerations": [{"operator": "Exists"}]}
    pods = [pod("job", restartPolicy="Never"), pod("marked", annotations={SAFE: "false"}), pod("agent", **anywhere)]
    pods.append(pod("checker", namespace="kube-system", **anywhere))
    checks = hold_checks(task(), cluster(), pods, pods, ours=ours)
    # Our drain waits for such pods, and the service's would evict them.
    status = "warn" if ours else "fail"
    assert {check.id: (check.status, check.evidence["pods"]) for check in checks if check.status != "pass"} == {
        "running_jobs": (status, ["shop/job"]),
        "do_not_evict": (status, ["shop/marked"]),
        "cordon_tolerated": ("warn", ["shop/agent"]),
    }


def test_a_job_of_the_platforms_does_not_stop_the_services_drain():
    pods = [pod("job", namespace="openshift-image-registry", restartPolicy="Never")]
    assert verdicts(hold_checks(task(), cluster(), pods, pods, ours=False))["running_jobs"] == "warn"


def test_a_cordon_that_a_webhook_denies_is_found_by_a_dry_run():
    nodes = {"a": node("a"), "b": node("b"), "c": node("c", labels={"node-role.kubernetes.io/infra": ""})}
    tried = []

    def store(_, name, live, wanted, *, dry_run):
        tried.append((name, wanted["spec"], dry_run))
        if name == "c":
            raise ApiError('admission webhook "node-validation" denied the request', code="Forbidden", status=403)

    check = cordon_refusal(SimpleNamespace(get=lambda _, name: nodes[name], store=store), list(nodes.values()))
    assert tried == [(name, {"unschedulable": True}, True) for name in "bc"]
    assert (check.status, "node-validation" in check.summary) == ("fail", True)


def test_a_node_that_has_just_become_ready_counts_in_the_fit():
    new = node("new")
    new["spec"] = {"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]}
    assert fit([pod("a")], [node("old")], [new]).status == "pass"


def fit(pods, old, nodes, reserve=None, karpenter=False):
    return Fit(SimpleNamespace(kube=cluster(karpenter)), pods, old, {}).check(nodes, reserve or {})


@pytest.mark.parametrize(
    ("label", "status"),
    [
        ("kubevirt.io/schedulable", "deferred"),
        ("cpu-model.node.kubevirt.io/Skylake", "deferred"),
        ("cluster.ocs.openshift.io/openshift-storage", "fail"),
        ("node-role.kubernetes.io/storage", "fail"),
    ],
)
def test_new_nodes_get_the_labels_that_programs_set_and_none_that_people_did(label, status):
    old, settings = [node("old", labels={label: "true"})], {"labels": {}, "replicas": 1}
    future = future_nodes("new", settings, [], Pool("old", "", "succeeded", settings, "old"), old)
    assert fit([pod("a", nodeSelector={label: "true"})], old, future).status == status


def test_a_node_that_is_starting_stands_for_its_zone():
    old, settings = [node("old", "b")], {"labels": {}, "replicas": 2}
    own = [node("ready", "a"), node("starting", "b") | {"status": {"allocatable": {"pods": "9"}}}]
    future = future_nodes("new", settings, own, Pool("old", "", "succeeded", settings, "old"), old)
    assert fit([pod("a", nodeSelector={ZONE: "b"})], old, own + future).status == "pass"


def test_pods_that_end_on_their_node_need_no_other():
    pinned = {"nodeSelector": {HOST: "old"}}
    pods = [pod("a", labels={"app": "rook-ceph-crashcollector"}, **pinned), pod("b", restartPolicy="Never", **pinned)]
    pods.append(pod("c", labels={"kubevirt.io": "hotplug-disk"}, **pinned))
    assert fit(pods, [node("old")], [node("new")]).status == "pass"


def test_a_pod_that_an_autoscaler_may_find_a_node_for_is_a_warning():
    case = [pod("a", nodeSelector={"gpu": ""})], [node("old")], [node("new")]
    assert fit(*case, {"cpus": [node("planned")]}).status == "fail"
    assert "the autoscaler of gpus" in fit(*case, {"gpus": [node("planned", labels={"gpu": ""})]}).remedy
    assert fit(*case, karpenter=True).status == "warn"


@pytest.mark.parametrize(
    ("zone", "policy", "tainted_zone", "status"),
    [
        ("a", "Ignore", "a", "pass"),
        ("b", "Ignore", "b", "warn"),
        ("b", "Ignore", "c", "fail"),
        ("b", "Honor", "c", "pass"),
    ],
)
def test_spread_counts_cordoned_and_tainted_nodes(zone, policy, tainted_zone, status):
    rule = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "nodeTaintsPolicy": policy}
    rule["labelSelector"] = {"matchLabels": {"app": "web"}}
    pods = [pod(f"web-{number}", topologySpreadConstraints=[rule]) for number in (1, 2)]
    nodes = [node("new", zone), node("infra", tainted_zone, taints=[{"key": "infra", "effect": "NoSchedule"}])]
    assert fit(pods, [node("old")], nodes).status == status


class Stage:
    """Each step of a drain takes a second here. `answer` plays the API's part in an eviction."""

    def __init__(self, monkeypatch):
        self.now, self.pods, self.answer, self.items = 0, [], self.remove, lambda _: []
        monkeypatch.setattr(drain, "Watched", lambda *_, **__: lambda: list(self.pods))
        for user in (drain, wait):
            monkeypatch.setattr(user, "time", SimpleNamespace(monotonic=lambda: self.now))

    def remove(self, victim):
        self.pods.remove(victim)

    def evict(self, victim):
        self.answer(victim)

    def refuse(self, status, words):
        def answer(_):
            raise ApiError(f"Could not evict: {status} {words}", "Grant that right.", code="refused", status=status)

        self.answer = answer

    def drain(self, each_second=lambda: None, **params):
        """The uids that were evicted, or else what blocked it."""
        made = drain.Drain(task(**params), self, lambda: [node("old", unschedulable=True)])
        try:
            for _ in made.finish(RunbookError):
                self.now += 1
                assert self.now < 5000
                each_second()
        except RunbookError as error:
            return error.cause
        return made.evicted


@pytest.fixture
def stage(monkeypatch):
    return Stage(monkeypatch)


def test_a_machine_that_has_left_is_progress_and_so_is_a_long_migration(stage):
    stage.pods = [pod(f"vm{number}", kind="VirtualMachineInstance", restartPolicy="Never") for number in range(30)]
    stage.refuse(429, 'admission webhook "kubevirt.io" denied the request: Evacuation in progress')
    assert (stage.drain(lambda: stage.now % 30 or stage.pods.pop()), stage.now) == (set(), 900)

    stage.pods = [pod(f"vm-{place}", place, "VirtualMachineInstance") for place in ("old", "new")]
    assert (stage.drain(lambda: stage.now == 2000 and stage.pods.pop(0)), stage.now) == (set(), 2000)


@pytest.mark.parametrize("status", [400, 403, 429])
def test_a_blocked_drain_gives_a_webhooks_own_words(stage, status):
    stage.pods = [pod("kafka")]
    stage.refuse(status, words := 'admission webhook "drain-cleaner" denied the request: it will be rolled')
    assert (stage.drain(), stage.now) == (f"pod shop/kafka is held: {words}.", 601)


def test_a_namespace_that_is_being_deleted_is_waited_for(stage):
    stage.pods = [pod("web")]
    stage.refuse(403, "unable to create new content in namespace shop because it is being terminated")
    assert stage.drain(lambda: stage.now == 5 and stage.pods.pop()) == set()
    stage.pods = [pod("web")]
    stage.refuse(403, "cannot create resource pods/eviction")
    assert (stage.drain(), stage.now) == ("Could not evict: 403 cannot create resource pods/eviction.", 5)


def test_an_eviction_that_meets_a_conflict_is_sent_again(stage):
    stage.pods = [pod("web")]
    stage.refuse(409, "Operation cannot be fulfilled on poddisruptionbudgets.policy")
    assert stage.drain(lambda: setattr(stage, "answer", stage.remove)) == {"web"}


@pytest.mark.parametrize(
    "traits",
    [
        {"kind": "Job", "restartPolicy": "OnFailure"},
        {"kind": "Build", "restartPolicy": "Never"},
        {"kind": "TaskRun", "restartPolicy": "Never", "annotations": {SAFE: "false"}},
        {"labels": {"cluster.x-k8s.io/drain": "wait-completed"}},
    ],
)
def test_a_run_has_more_time_than_a_blocked_pod(stage, traits):
    stage.pods = [pod("run", **traits)]
    assert (stage.drain(lambda: stage.now == 2000 and stage.pods.pop()), stage.now) == (set(), 2000)
    stage.pods = [pod("run", **traits)]
    assert stage.drain(skip_checks=["running_jobs"]) == {"run"}


@pytest.mark.parametrize("mark", [{SAFE: "False"}, {"karpenter.sh/do-not-disrupt": "true"}])
def test_a_pod_that_asks_to_stay_is_not_evicted_unless_overridden(stage, mark):
    stage.pods = [pod("web", annotations=mark)]
    assert f"pod shop/web asks not to be evicted ({next(iter(mark))}" in stage.drain()
    assert stage.drain(skip_checks=["do_not_evict"]) == {"web"}


def test_pods_that_come_back_do_not_keep_a_drain_going(stage):
    def comes_back(victim):
        stage.remove(victim)
        stage.pods.append(victim | {"metadata": victim["metadata"] | {"uid": victim["metadata"]["uid"] + "+"}})

    stage.answer = comes_back
    stage.pods = [pod(f"agent-{number}", tolerations=[{"operator": "Exists"}]) for number in (1, 2)]
    assert stage.drain() == {"agent-1", "agent-2"}
    stage.pods = [pod("pinned")]
    assert "pod shop/pinned keeps coming back" in stage.drain()
