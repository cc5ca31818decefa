"""The checks of a cluster's state, its kubeconfig, its pools, Kata and placement."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from fake_kube import FakeKube, holding, named, outcome, statuses

from ansible_collections.runbook.openshift.plugins.module_utils._clusters import hosted_kubeconfig, kubeconfig
from ansible_collections.runbook.openshift.plugins.module_utils._clusters.listing import state_check
from ansible_collections.runbook.openshift.plugins.module_utils._clusters.node_trace import machines_are_workers
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version
from ansible_collections.runbook.openshift.plugins.module_utils._kata import objects, preflight
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools import health, health_gate, labels_and_taints
from ansible_collections.runbook.openshift.plugins.module_utils._placement import findings, reconcile, targets
from ansible_collections.runbook.openshift.plugins.module_utils._placement.flavor import flavor_check
from ansible_collections.runbook.openshift.plugins.module_utils._placement.record import ANNOTATION
from ansible_collections.runbook.openshift.plugins.module_utils._providers.control_plane import Consent
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import Cluster, Machine, Pool
from ansible_collections.runbook.openshift.plugins.module_utils._providers.registry import PROVIDERS
from ansible_collections.runbook.openshift.plugins.module_utils._providers.rosa.gates import Refusal
from ansible_collections.runbook.openshift.plugins.module_utils._providers.rosa.upgrades import Upgrade
from ansible_collections.runbook.openshift.plugins.plugin_utils._report import document

CLUSTER = Cluster("shop", "rosa", "id", "succeeded", "4.21", None, "region", None, None, False, {})


def node(ready="True"):
    return named("a", status={"conditions": [{"type": "Ready", "status": ready}]})


@pytest.mark.parametrize(
    ("provider", "state", "status"),
    [
        ("rosa", "succeeded", "pass"),
        ("rosa", "updating", "warn"),
        ("rosa", "creating", "fail"),
        ("rosa", "deleting", "fail"),
        ("aro_hcp", "failed", "warn"),
        ("hypershift", "failed", "fail"),
    ],
)
def test_which_states_of_a_cluster_stop_a_change(provider, state, status):
    service = holding(PROVIDERS[provider], run=Run({}, print))
    check = state_check(service, replace(CLUSTER, provider=provider, state=state))
    assert outcome(check) == ("cluster_state", status)


@pytest.mark.parametrize(
    ("provider_id", "pool", "status"), [("vm-a", None, "pass"), ("vm-b", "workers", "pass"), ("vm-b", None, "warn")]
)
def test_a_vm_is_a_node_or_part_of_a_pool(provider_id, pool, status):
    machine = Machine("vm", "id", provider_id, pool, "m5.xlarge", None, None)
    assert outcome(machines_are_workers([machine], [{"spec": {"providerID": "VM-A"}}])) == ("vms_are_workers", status)


@pytest.mark.parametrize(("check_mode", "status"), [(True, "deferred"), (False, "fail")])
def test_a_hosted_cluster_without_its_admin_kubeconfig(check_mode, status):
    check = hosted_kubeconfig._unpublished(SimpleNamespace(check_mode=check_mode), "clusters/shop")
    assert outcome(check) == ("kubeconfig_published", status)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(200, ("credential_accepted", "pass")), (503, ("credential_accepted", "warn")), (401, None)],
)
def test_a_stored_credential_is_kept_unless_the_cluster_refuses_it(answer, expected, monkeypatch, run_with, tmp_path):
    def get(*_):
        if answer != 200:
            raise ApiError("No", code="refused", status=answer)

    monkeypatch.setattr(kubeconfig, "Kube", lambda *_: SimpleNamespace(get=get))
    check = kubeconfig._probe(run_with(), tmp_path / "kubeconfig")
    assert (check and outcome(check)) == expected


@pytest.mark.parametrize(("state", "status"), [("succeeded", "pass"), ("failed", "fail")])
def test_a_pools_health_follows_its_last_operation(state, status):
    pool = Pool("workers", "id", state, {"replicas": 0}, "workers")
    assert outcome(health.diagnose(pool, [], []).check(pool)) == ("pool_health", status)


@pytest.mark.parametrize(
    ("kube", "status"),
    [(FakeKube(nodes=[node()]), "pass"), (FakeKube(nodes=[node("False")]), "warn"), (None, "unknown")],
)
def test_the_health_gate_says_what_is_unhealthy_before_a_change(kube, status, run_with):
    assert outcome(health_gate.Gate(run_with(), kube).check()) == ("health_gate", status)


@pytest.mark.parametrize(("tolerations", "status"), [([{"key": "gpu", "operator": "Exists"}], "pass"), ([], "fail")])
def test_a_no_execute_taint_may_evict_no_pod(tolerations, status):
    kube = FakeKube(pods=[named("web", spec={"tolerations": tolerations})])
    check = labels_and_taints._eviction(kube, {"a": [{"key": "gpu", "effect": "NoExecute"}]})
    assert outcome(check) == ("eviction", status)


@pytest.mark.parametrize(
    ("sts_only", "agreed", "status"), [(False, False, "fail"), (False, True, "pass"), (True, False, "pass")]
)
def test_a_version_gate_needs_agreement_unless_it_is_about_sts(sts_only, agreed, status):
    def rehearse(*_):
        refusal = Refusal.__new__(Refusal)
        refusal.details = [{"kind": "VersionGate", "id": "gate", "sts_only": sts_only}]
        raise refusal

    upgrade = Upgrade(SimpleNamespace(rehearse=rehearse), "", "shop", "4.20.1", Consent(to_all=agreed))
    assert outcome(upgrade._accepted()) == ("version_gates", status)


@pytest.mark.parametrize(
    ("lists", "mode", "status"),
    [({}, objects.MODE, "pass"), ({}, "MachineConfig", "fail"), ({"machineconfigs": []}, None, "fail")],
)
def test_kata_is_installed_only_through_a_daemon_set(lists, mode, status):
    state = SimpleNamespace(kube=FakeKube(**lists), gates={"data": {objects.MODE_KEY: mode}})
    assert outcome(preflight._mode(state)) == ("kata_mode", status)


@pytest.mark.parametrize(("runtime", "status"), [(None, "pass"), (objects.ISOLATED_CLASS, "fail")])
def test_kata_is_not_removed_under_a_pod(runtime, status):
    state = SimpleNamespace(kube=FakeKube(pods=[named("web", spec={"runtimeClassName": runtime})]), config=None)
    assert outcome(preflight._no_pods(state)) == ("kata_pods", status)


@pytest.mark.parametrize(("verb", "status"), [("create", "pass"), ("delete", "fail")])
def test_only_removing_kata_needs_the_right_to_delete(verb, status):
    state = SimpleNamespace(kube=FakeKube(["delete"]), config=None)
    assert outcome(preflight.rights(state, verb)) == ("kata_rights", status)


def test_the_flavor_is_in_the_evidence():
    check = flavor_check("hcp")
    assert outcome(check) == ("cluster_flavor", "pass")
    assert check.evidence == {"flavor": "hcp"}


def test_an_unknown_toleration_operator_is_a_warning():
    assert statuses(findings.operators(set())) == {}
    assert statuses(findings.operators({"Gt"})) == {"toleration_operators": "warn"}


@pytest.mark.parametrize(
    ("record", "expected"), [('{"version": 1, "edits": {}, "created": null}', {}), ("{", {"placement_record": "fail"})]
)
def test_a_move_with_a_damaged_record_is_not_taken_back(record, expected):
    live = {"metadata": {"name": "cluster", "annotations": {ANNOTATION: record}}, "spec": {}}
    view = SimpleNamespace(get=lambda *_: live)
    placing = holding(reconcile._Placing, _view=view, _present=False, _versions=[Version(4, 19, 0)], _checks=[])
    placing._planned(targets.REGISTRY)
    assert statuses(placing._checks) == expected


@pytest.mark.parametrize(("pinned", "status"), [(False, "pass"), (True, "warn")])
def test_a_selector_that_stays_after_a_revert_is_a_warning(pinned, status):
    placing = holding(reconcile._Placing, _placements=lambda _: [{"name": "registry", "pinned": pinned}])
    assert outcome(placing._still_pinned([])) == ("still_pinned", status)


def test_a_cluster_on_which_no_job_reported_is_unknown():
    report = document.build([], title="Audit", check_mode=False, finished=True, expected=["shop"])
    (check,) = report["clusters"][0]["steps"][0]["checks"]
    assert (check["id"], check["status"]) == ("reported", "unknown")
    assert report["verdict"] == "unknown"
