"""The record of a run, and what is computed from it: modes, supplies, verdicts and the rollout."""

from dataclasses import asdict

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core.checks import Rule
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.module_utils._core.mode import Mode
from ansible_collections.runbook.openshift.plugins.module_utils._core.plan import Change, Kind, Plan
from ansible_collections.runbook.openshift.plugins.module_utils._core.runner import Call, changing, execute
from ansible_collections.runbook.openshift.plugins.plugin_utils._modes import mode_of, passes
from ansible_collections.runbook.openshift.plugins.plugin_utils._record import RunRecord
from ansible_collections.runbook.openshift.plugins.plugin_utils._rollout import Entrant, Rollout, order
from ansible_collections.runbook.openshift.plugins.plugin_utils._runbooks import RUNBOOKS, chosen_by_tags
from ansible_collections.runbook.openshift.plugins.plugin_utils._step import Step
from ansible_collections.runbook.openshift.plugins.plugin_utils._supplies import Supplies
from ansible_collections.runbook.openshift.plugins.plugin_utils._verdict import Scope, judge, planned_changes

POOL = Change("create", Kind.NODEPOOL, "infra", None, {"replicas": 2})
CLUSTER = Change("create", Kind.HOSTED_CLUSTER, "clusters/payments", None, {})


@pytest.fixture
def run(tmp_path):
    return RunRecord(tmp_path)


@pytest.fixture
def take(run):
    """Records a role's step, as a worker of its own would. It returns what that step was supplied with."""

    def take(title, mode, *changes, module="nodepool_set", **result):
        record, step = run.host("a"), Step("a", title, module, mode)
        supplies = Supplies.before(step, record)
        record.save(record.begin(step, in_role=True).ended({"changes": list(map(asdict, changes)), **result}))
        return supplies

    return take


@pytest.mark.parametrize(
    ("asked", "task", "whole", "mode"),
    [
        (None, False, False, Mode.APPLY),
        (None, True, False, Mode.CHECK),
        ("apply", True, False, Mode.CHECK),
        ("plan", False, False, Mode.PLAN),
        ("plan", True, True, Mode.CHECK),
        ("look", False, False, Mode.LOOK),
    ],
)
def test_the_variable_holds_a_task_back_and_never_frees_it(asked, task, whole, mode):
    assert mode_of(asked, task_in_check_mode=task, run_in_check_mode=whole) is mode


def test_a_mode_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="cannot be 'audit'"):
        mode_of("audit", task_in_check_mode=False, run_in_check_mode=False)


def test_steps_are_planned_first_unless_they_are_only_planned():
    assert passes(None, run_in_check_mode=False) == ["plan", "apply"]
    assert passes(None, run_in_check_mode=True) == ["plan"]
    assert passes("look", run_in_check_mode=False) == ["look"]


def carry_out(mode, *checks, **params):
    def make_plan(run):
        def apply():
            run.permit_write("a pool")
            run.record_change(POOL)
            return {"written": True}

        return Plan(list(checks), [POOL], {"written": False}, apply)

    call = Call({"skip_checks": [], **params}, set(), lambda *_: None, mode, diff=False, trace=False)
    return execute(changing(make_plan), call)


@pytest.mark.parametrize(
    ("mode", "written", "changed"),
    [(Mode.LOOK, False, False), (Mode.PLAN, False, False), (Mode.CHECK, False, True), (Mode.APPLY, True, True)],
)
def test_only_apply_writes(mode, written, changed):
    result = carry_out(mode)
    assert result["written"] is written
    assert result["changed"] is changed
    assert result["changes"] == [asdict(POOL)]


def test_what_stops_a_task_depends_on_its_mode():
    unread = Rule("quota", "").unknown("Not read.")
    no_right = Rule("node_rights", "", about_caller=True).failed("No right.", "")
    assert [mode for mode in Mode if "failure" in carry_out(mode, unread)] == [Mode.PLAN, Mode.APPLY]
    assert [mode for mode in Mode if "failure" not in carry_out(mode, no_right)] == [Mode.LOOK]


def test_a_change_that_an_earlier_step_makes_is_neither_listed_nor_checked_again():
    result = carry_out(Mode.PLAN, Rule("quota", "").failed("None left.", ""), planned_changes=[asdict(POOL)])
    assert (result["changes"], result["checks"]) == ([], [])


def test_a_plan_supplies_its_own_later_steps_and_no_other_plan(take):
    assert take("Pools", Mode.LOOK, POOL).changes == []
    assert take("Kata", Mode.LOOK).changes == [POOL]
    assert take("Kata", Mode.CHECK).changes == []
    take("Pools", Mode.PLAN, POOL)
    assert take("Pools", Mode.PLAN, POOL).changes == []
    take("Subnet", Mode.APPLY, module="private_link")
    assert take("Kata", Mode.PLAN).changes == []


def test_a_step_that_is_taken_leaves_the_plan(take, run):
    take("Cluster", Mode.PLAN, CLUSTER, module="hosted_cluster")
    take("Pools", Mode.PLAN, POOL)
    take("Cluster", Mode.APPLY, CLUSTER, module="hosted_cluster")
    assert planned_changes(run.host("a").latest_plan()) == ["create nodepool infra: replicas 2"]
    assert [(step.title, step.mode) for step in run.steps()] == [("Pools", Mode.PLAN), ("Cluster", Mode.APPLY)]


def test_a_new_plan_replaces_the_last(take, run):
    take("Pools", Mode.PLAN, POOL)
    take("Old infra pools", Mode.PLAN, POOL)
    take("Pools", Mode.PLAN)
    assert [step.title for step in run.steps()] == ["Pools"]


def test_a_pools_forecast_is_that_of_the_step_that_changes_it(take):
    take("Pools", Mode.PLAN, POOL, nodepools=[{"name": "infra", "replicas": 2}])
    take("Kata", Mode.PLAN, nodepools=[{"name": "infra", "replicas": 0}])
    assert take("Move", Mode.PLAN).nodepools == [{"name": "infra", "replicas": 2}]


def test_the_management_clusters_facts_fill_only_what_is_left_open(take):
    take("Subnet", Mode.APPLY, module="private_link", location="eastus2", nat_subnet_id="nat")
    supplies = take("Cluster", Mode.APPLY, module="hosted_cluster")
    assert supplies.complete({}, {"location": ""}) == {"location": "eastus2"}
    assert supplies.complete({}, {"location": "westeurope"}) == {"location": "westeurope"}
    assert supplies.complete({}, {"initial": {}}) == {"initial": {"endpoint_access_private_nat_subnet_id": "nat"}}


def test_nothing_is_planned_inside_a_cluster_that_is_only_planned(take):
    take("Cluster", Mode.PLAN, CLUSTER, module="hosted_cluster")
    supplies = take("Kubeconfig", Mode.PLAN, module="cluster_kubeconfig")
    check = supplies.missing_cluster(Step("a", "Pools", "nodepool_set", Mode.PLAN))
    assert (check.id, check.status) == ("cluster_exists", "deferred")
    assert supplies.missing_cluster(Step("a", "Peers", "private_link_peer", Mode.PLAN)) is None


def test_a_host_with_no_record_has_not_passed(run):
    judged = judge(run.host("a"), Scope(), "unknown", check_mode=False)
    assert (judged["verdict"], judged["failed"]) == ("unknown", True)


def test_a_verdict_on_one_module_is_on_its_last_task(take, run):
    warning = asdict(Rule("still_pinned", "").warned("Pinned.", ""))
    take("Move", Mode.APPLY, module="infra_placement", checks=[warning])
    assert judge(run.host("a"), Scope("infra_placement"), "warn", check_mode=False)["msg"] == "Pinned."
    assert (
        judge(run.host("a"), Scope("infra_placement", ["still_pinned"]), "warn", check_mode=False)["verdict"] == "pass"
    )
    take("Move", Mode.APPLY, module="infra_placement")
    assert judge(run.host("a"), Scope("infra_placement"), "warn", check_mode=False)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("pattern", "stage", "canaries", "rest"),
    [
        ("", "all", ["a"], ["b", "c"]),
        ("c,unchanged", "all", ["unchanged", "c"], ["a", "b"]),
        ("unchanged", "all", ["unchanged"], ["a", "b", "c"]),
        ("misspelt", "all", [], []),
        ("b,misspelt", "all", [], []),
        ("b", "canary", ["b"], []),
        ("in another job", "rollout", [], ["a", "b", "c"]),
    ],
)
def test_the_order_of_a_rollout(pattern, stage, canaries, rest):
    asked = []

    def matching(text):
        asked.append(text)
        return text.split(",")

    changing = [Entrant(host, pattern, stage, "changing") for host in "abc"]
    turns = order([Entrant("unchanged", pattern, stage, "unchanged"), *changing], matching)
    assert (turns.canaries, turns.rest) == (canaries, rest)
    assert len(asked) == len(set(asked))


def rollout_of(run, hosts, pattern="", unplanned=""):
    rollout = Rollout(run)
    for host in reversed(hosts):
        if host not in unplanned:
            rollout.enter(Entrant(host, pattern, "all", "changing"))
    return rollout, rollout.put_in_order(list(hosts), str.split)


def test_a_rollout_waits_for_its_canary_and_stops_past_its_threshold(run):
    rollout, turns = rollout_of(run, "abcd")
    assert turns.rest == ["b", "c", "d"]
    assert rollout.admit("b", "b", 9) == ["a"]
    assert rollout.admit("a", "a", 0) == []
    rollout.count_success("a")
    assert rollout.admit("b", "b", 0) == []
    rollout.count_failure("b")
    assert (rollout.admit("c", "c", 0), rollout.admit("c", "c", 1)) == (["b"], [])


def test_a_second_rollout_of_one_run_begins_afresh(run):
    rollout, _ = rollout_of(run, "ab")
    rollout.count_failure("a")
    rollout, _ = rollout_of(run, "abc")
    assert (rollout.has_failed("a"), rollout.admit("a", "a", 0)) == (False, [])
    rollout, _ = rollout_of(run, "abc", unplanned="c")
    assert rollout.admit("a", "a", 0) == ["c"]


def test_a_host_that_left_the_play_has_failed(run):
    rollout, _ = rollout_of(run, "abc")
    rollout.admit("a", "a", 0)
    rollout.count_success("a")
    rollout.admit("b", "b", 0)
    assert rollout.admit("c", "c", 0) == ["b"]
    assert "left the play" in run.host("b").steps[-1].error


def test_a_canary_that_never_came_through_its_plan_stops_all_whatever_the_threshold(run):
    rollout, turns = rollout_of(run, "ab", "b", unplanned="b")
    assert (turns.canaries, rollout.admit("a", "a", 9)) == ([], ["b"])


def test_a_canary_that_matches_nothing_fails_the_run(run):
    rollout, turns = rollout_of(run, "ab", "misspelt")
    assert (turns.canaries, turns.rest, rollout.has_failed("a")) == ([], [], True)
    assert [(check.id, check.status) for check in run.host("a").steps[0].checks] == [("canary", "fail")]


@pytest.mark.parametrize(
    ("variables", "names"),
    [
        ({}, []),
        ({"openshift_nodepools": [], "add_nodes_csv": " ", "private_cluster_base_domain": ""}, []),
        ({"openshift_nodepools": [{"name": "a"}]}, ["nodepools"]),
        ({"openshift_nodepools": [{"name": "a", "kata": "yes"}]}, ["nodepools", "kata"]),
        ({"nodepool_upgrade_version": 4.21, "nodepool_replace_pool": "a"}, ["nodepool_replace", "nodepool_upgrade"]),
        ({"kata_pools": "a, b"}, ["kata"]),
        ({"kata_state": "absent", "infra_nodes_state": "absent"}, ["kata", "infra_nodes"]),
        (
            {"add_nodes_config": "nodes.yaml", "private_cluster_base_domain": "a.example"},
            ["private_cluster", "add_nodes"],
        ),
    ],
)
def test_what_a_host_declares(variables, names):
    assert [runbook.name for runbook in RUNBOOKS if runbook.is_declared(variables.get)] == names


@pytest.mark.parametrize(
    ("tags", "skipped", "names"),
    [
        (["kata", "mine"], [], ["kata"]),
        (
            ["mine"],
            ["private_cluster", "add_nodes"],
            ["aro_hcp_cluster", "nodepools", "kata", "infra_nodes", "cluster_upgrade", "extra_steps"],
        ),
        (
            ["all"],
            ["kata"],
            [
                "private_cluster",
                "aro_hcp_cluster",
                "nodepools",
                "infra_nodes",
                "add_nodes",
                "cluster_upgrade",
                "extra_steps",
            ],
        ),
    ],
)
def test_tags_choose_runbooks(tags, skipped, names):
    chosen = chosen_by_tags({"ansible_run_tags": tags, "ansible_skip_tags": skipped})
    assert list(dict.fromkeys(runbook.tag for runbook in chosen)) == names
