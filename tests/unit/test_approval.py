"""What an approved plan covers, and the other guards that the runner applies to any write."""

import ast
import json
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.runbook.openshift.plugins.module_utils._clients import azure_ids
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_resources import _KINDS
from ansible_collections.runbook.openshift.plugins.module_utils._core.approval import approval
from ansible_collections.runbook.openshift.plugins.module_utils._core.checks import Rule
from ansible_collections.runbook.openshift.plugins.module_utils._core.deadline import require_time
from ansible_collections.runbook.openshift.plugins.module_utils._core.effects import EFFECTS, effect_of
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError, RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.mode import Mode
from ansible_collections.runbook.openshift.plugins.module_utils._core.plan import LATER, Change, Effect, Kind, Plan
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from ansible_collections.runbook.openshift.plugins.module_utils._core.runner import Call, changing, execute, looking
from tools.reference import ROOT

ONE, OTHER = "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"
# The collection reads these, and never writes one.
OPERATORS_OWN = (azure_ids.LINK_SERVICE, azure_ids.ENDPOINT, azure_ids.PUBLIC_ZONE)
CREATE = Change("create", "nodepool", "big", None, {"replicas": 1, "taints": ["a:NoSchedule"], "id": LATER})
DRAIN = Change("drain", "nodepool", "old", {"nodes": ["n1"]}, None)
DELETE = Change("delete", "nodepool", "old", {"replicas": 2, "labels": {}, "version": "4.21.3"}, None)
GROUP = Change("delete", "resource group", "rg", {"tag": "a/a", "holds": ["VNet a", "public IP a"]}, None)
SCALE = Change(
    "update", "nodepool", "big", {"replicas": 2, "labels": {"a": "1"}}, {"replicas": 3, "labels": {"b": "2"}}
)
UPGRADE = Change("upgrade", "nodepool", "big", {"version": "4.21.3"}, {"version": "4.21.5"})


def stored(*changes):
    return json.loads(json.dumps(list(map(asdict, changes))))


def but(change, before=None, after=None, without=None):
    def side(values, more):
        return values and {key: value for key, value in (values | (more or {})).items() if key != without}

    return Change(change.action, change.kind, change.name, side(change.before, before), side(change.after, after))


def is_approved(changes, plan, pool_of_node=None):
    return [check.status for check in approval(changes, stored(*plan), pool_of_node or {})] == ["pass"]


@pytest.mark.parametrize(
    ("approved", "change", "covered"),
    [
        (CREATE, but(CREATE, after={"id": "any"}), True),
        (CREATE, but(CREATE, without="taints"), False),
        (CREATE, but(CREATE, after={"spot": True}), False),
        (SCALE, SCALE, True),
        (SCALE, but(SCALE, before={"replicas": 9}), False),
        (SCALE, but(SCALE, after={"replicas": 4}), False),
        (SCALE, but(SCALE, without="labels"), False),
        (DELETE, but(DELETE, {"replicas": 1, "version": "4.21.5"}), True),
        (DELETE, but(DELETE, {"replicas": 40}), False),
        (DELETE, but(DELETE, {"autoscaling": {"min": 0, "max": 3}}, without="replicas"), False),
        (DELETE, but(DELETE, {"labels": {"use": "database"}}), False),
        (but(DELETE, {"tags": {"a": "1"}}), but(DELETE, {"tags": {}}), True),
        (DELETE, but(DELETE, {"tags": {"keep": "yes"}}), False),
        (DRAIN, but(DRAIN, {"nodes": ["n2", "n3"]}), True),
        (GROUP, but(GROUP, {"holds": ["VNet a"]}), True),
        (GROUP, but(GROUP, {"holds": ["VNet a", "identity finance"]}), False),
        (GROUP, but(GROUP, {"tag": "b/b"}), False),
        (UPGRADE, Change("upgrade", "nodepool", "big", None, UPGRADE.after), True),
        (UPGRADE, Change("upgrade", "nodepool", "big", None, {"version": "4.22.0"}), False),
    ],
)
def test_a_change_is_compared_whole_and_a_deletion_may_only_hold_less(approved, change, covered):
    assert is_approved([change], [approved]) is covered


def test_a_replacement_is_one_unit():
    plan = [CREATE, DRAIN, DELETE]
    assert is_approved([DRAIN, DELETE], plan)
    [check] = approval([DELETE], stored(*plan), {})
    assert "only as part of a replacement" in check.summary
    assert not is_approved([DRAIN, DELETE], [DELETE])


@pytest.mark.parametrize(
    ("before", "after", "pool", "covered"),
    [
        ({"a": "1"}, {"b": "2"}, "big", True),
        ({}, {"b": "2"}, "big", True),
        ({}, {"b": "2"}, "another", False),
        ({}, {"b": "3"}, "big", False),
        ({"theirs": "1"}, {"b": "2"}, "big", False),
    ],
)
def test_a_pools_change_covers_whichever_nodes_it_has(before, after, pool, covered):
    node = Change("update", "node", "new-node", {"labels": before}, {"labels": after})
    assert is_approved([node], [SCALE], {"new-node": pool}) is covered


def test_a_boot_is_held_to_its_disk_unless_the_plan_is_of_the_first_release():
    old = Change("boot", "host", "w", None, {"through": "redfish", "mac": "m", "power": "on"})
    boot = but(old, after={"root_device": "deviceName=/dev/sda", "network": "DHCP"})
    assert is_approved([boot], [old])
    assert not is_approved([but(boot, after={"root_device": "deviceName=/dev/sdb"})], [boot])


def carry_out(changes, mode=Mode.APPLY, *, cluster=ONE, guards=None, present=True, **params):
    """The result, and the changes that were sent."""
    sent = []

    def read_id():
        if cluster is None:
            raise ApiError("Refused", code="Forbidden", status=403)
        return cluster

    def make_plan(run):
        def apply():
            for change in changes:
                run.permit_write(change.name)
                sent.append(change)
                run.record_change(change)
            return {}

        run.works_on("cluster_id", "cluster shop", read_id)
        return Plan([], changes, {}, apply, dict.fromkeys(Effect, lambda _: []) if guards is None else guards)

    call = Call({"skip_checks": [], **params}, set(), lambda *_: None, mode, False, False, lambda: present)
    return execute(changing(make_plan), call), sent


def held_to(planned):
    scope = planned.get("scope", {"ids": {}, "waivers": []})
    return {"approved_changes": json.loads(json.dumps(planned["changes"])), "approved_scope": scope | {"digest": "d"}}


NAMES = st.sampled_from(["a", "b"])
POOLS = st.fixed_dictionaries(
    {"replicas": st.integers(0, 3)}, optional={"taints": st.just(["t"]), "spot": st.booleans()}
)
HOLDINGS = st.fixed_dictionaries({"holds": st.lists(st.sampled_from("xyz"), unique=True)})
CHANGES = st.one_of(
    st.builds(Change, st.just("create"), st.just("nodepool"), NAMES, st.none(), POOLS),
    st.builds(Change, st.just("update"), st.just("nodepool"), NAMES, POOLS, POOLS),
    st.builds(Change, st.just("delete"), st.just("nodepool"), NAMES, POOLS, st.none()),
    st.builds(Change, st.just("drain"), st.just("nodepool"), NAMES, st.just({"nodes": []}), st.none()),
    st.builds(Change, st.just("delete"), st.just("resource group"), NAMES, HOLDINGS, st.none()),
)
WAIVERS = st.lists(st.sampled_from(["quota", "local_data"]), unique=True)


def drifted(change):
    """The same step in a later world."""
    values = HOLDINGS if change.kind == "resource group" else POOLS
    sides = [
        st.just(side) | values if side and "nodes" not in side else st.just(side)
        for side in (change.before, change.after)
    ]
    return st.builds(Change, st.just(change.action), st.just(change.kind), st.just(change.name), *sides)


def is_within(change, approved):
    if (change.action, change.kind, change.name) != (approved.action, approved.kind, approved.name):
        return False
    if change.action == "update":
        keys = change.after.keys() | approved.after.keys()
        return change.after == approved.after and all(
            change.before.get(key) == approved.before.get(key) for key in keys
        )
    if change.action != "delete":
        return change == approved
    if change.kind == "resource group":
        return set(change.before["holds"]) <= set(approved.before["holds"])
    same = change.before | {"replicas": 0} == approved.before | {"replicas": 0}
    return same and change.before["replicas"] <= approved.before["replicas"]


@given(st.lists(CHANGES, min_size=1, max_size=3), WAIVERS, st.data())
def test_for_any_plan_and_any_later_world_what_is_applied_was_approved(plan, waivers, data):
    planned, nothing = carry_out(plan, Mode.CHECK, skip_checks=waivers)
    assert nothing == []
    assert carry_out(plan, skip_checks=waivers, **held_to(planned))[1] == plan

    later = data.draw(st.lists(st.sampled_from(plan).flatmap(drifted) | CHANGES, max_size=2))
    cluster, used = data.draw(st.sampled_from([ONE, ONE, ONE, OTHER, None])), data.draw(st.just(waivers) | WAIVERS)
    _, sent = carry_out(later, cluster=cluster, skip_checks=used, **held_to(planned))
    for change in sent:
        assert any(is_within(change, approved) for approved in plan)
        assert cluster == ONE
        assert set(used) <= set(waivers)
        if (change.action, change.kind) == ("delete", "nodepool"):
            drains = [{each.name for each in side if each.action == "drain"} for side in (plan, sent)]
            assert (change.name in drains[0]) == (change.name in drains[1])


def test_a_plan_names_its_cluster_and_its_waivers():
    planned, _ = carry_out([CREATE], Mode.CHECK, skip_checks=[" Quota "], allow_local_data_namespaces=["dev-*"])
    waivers = ["allow_local_data_namespaces=dev-*", "skip_checks=quota"]
    assert planned["scope"] == {"ids": {"cluster_id": [ONE]}, "waivers": waivers}
    assert "is for another cluster" in carry_out([CREATE], cluster=OTHER, **held_to(planned))[0]["msg"]
    refused, _ = carry_out([CREATE], allow_local_data=True, skip_checks=["approved_plan"], **held_to(planned))
    assert "does not have the waiver allow_local_data, skip_checks=approved_plan" in refused["msg"]
    done, _ = carry_out([CREATE], **held_to(planned))
    assert done["progress"][0] == f"working on cluster shop (cluster ID {ONE})"
    assert [check["evidence"] for check in done["checks"]] == [{"plan_digest": "d"}]


def test_a_plan_of_the_first_release_says_what_it_cannot_vouch_for():
    done, sent = carry_out([CREATE], approved_changes=stored(CREATE), approved_scope={"digest": "d"})
    assert {check["id"]: check["status"] for check in done["checks"]} == {"approved_plan": "pass", "plan_scope": "warn"}
    assert sent == [CREATE]


def test_a_required_plan_stops_only_a_real_change():
    assert [mode for mode in Mode if "failure" in carry_out([CREATE], mode, require_plan=True)[0]] == [
        Mode.PLAN,
        Mode.APPLY,
    ]
    assert "failure" not in carry_out([], require_plan=True)[0]
    note = Change("record", "host", "w", None, {})
    assert carry_out([note], require_plan=True)[1] == [note]


@pytest.mark.parametrize(
    ("cluster", "status"), [(ONE, "pass"), (ONE.upper(), "pass"), (OTHER, "fail"), (None, "unknown")]
)
def test_a_pinned_cluster(cluster, status):
    result, sent = carry_out([CREATE], cluster=cluster, cluster_id=f" {ONE.upper()} ")
    assert [(check["id"], check["status"]) for check in result["checks"]] == [("cluster_id", status)]
    assert bool(sent) is (status == "pass")


def test_a_look_at_another_cluster_returns_nothing_of_it():
    def look(run):
        run.works_on("cluster_id", "cluster shop", lambda: OTHER)
        return {"nodes": ["theirs"]}, []

    params = {"query": None, "fail_on": "never", "cluster_id": ONE}
    result = execute(looking(look), Call(params, set(), print, Mode.LOOK, False, False))
    assert result["failure"] == {"code": "wrong_cluster"}
    assert "nodes" not in result


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()


def test_no_change_starts_after_the_deadline():
    assert carry_out([CREATE], deadline=in_hours(1))[1] == [CREATE]
    late, sent = carry_out([CREATE], deadline=in_hours(-1))
    assert "[deadline] The deadline" in late["msg"]
    assert sent == []
    assert "failure" not in carry_out([], deadline=in_hours(-1))[0]
    with pytest.raises(RunbookError, match="so the upgrade of b was not started"):
        require_time(Run({"deadline": "2020-01-01 04:00 utc", "skip_checks": []}, print), "the upgrade of b")


@pytest.mark.parametrize(("given", "said"), [("2099-03-06 04:00", "has no time zone"), ("04:00", "cannot be '04:00'")])
def test_a_deadline_that_is_ambiguous(given, said):
    assert said in carry_out([CREATE], deadline=given)[0]["msg"]


def test_nothing_is_sent_once_the_controller_has_gone():
    result, sent = carry_out([CREATE], present=False)
    assert result["failure"] == {"code": "cancelled"}
    assert sent == []


@pytest.mark.parametrize(
    ("change", "effect"),
    [
        (CREATE, Effect.WRITE),
        (SCALE, Effect.WRITE),
        (but(SCALE, after={"replicas": 1}), Effect.NODES_GO),
        (but(SCALE, after={"replicas": None, "autoscaling": {"min": 0, "max": 1}}), Effect.NODES_GO),
        (but(SCALE, after={"version": "4.21.5"}), Effect.NODES_GO),
        (but(SCALE, after={"kubelet_configs": ["pids"]}), Effect.NODES_GO),
        (DRAIN, Effect.NODES_GO),
        (DELETE, Effect.NODES_GO),
        (UPGRADE, Effect.NODES_GO),
        (GROUP, Effect.CONTAINER_DELETED),
        (Change("boot", "host", "w", None, {}), Effect.DISK_WRITTEN),
    ],
)
def test_an_effect_gets_its_guard_and_is_refused_without_one(change, effect):
    assert effect_of(change) is effect
    objection = {effect: lambda changes: [Rule("quota", "").failed(changes[0].name, "")]}
    assert carry_out([change], guards=objection)[1] == []
    assert bool(carry_out([change], guards={})[1]) is (effect is Effect.WRITE)


def test_a_kind_of_change_with_no_declared_effect_is_never_sent():
    result, sent = carry_out([Change("format", "disk", "sda", None, None)])
    assert "'format disk' has no declared effect" in result["msg"]
    assert sent == []


def spellings(node, constants):
    """The texts that an expression can be, as far as the source alone shows."""
    match node:
        case ast.Constant(value=text):
            return [text]
        case ast.IfExp(body=one, orelse=other):
            return spellings(one, constants) + spellings(other, constants)
        case ast.Attribute(value=ast.Name(id="Kind"), attr=name):
            return [Kind[name]]
        case ast.Name(id=name) if name in constants:
            return spellings(constants[name], constants)
    return []


def test_every_kind_of_change_in_the_source_has_a_declared_effect():
    found = {("delete", each.noun) for kind, each in _KINDS.items() if kind not in OPERATORS_OWN}
    for path in (ROOT / "plugins" / "module_utils").rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        constants = {ast.unparse(each.targets[0]): each.value for each in tree.body if isinstance(each, ast.Assign)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Change" and node.args:
                actions, kinds = (spellings(each, constants) for each in node.args[:2])
                found |= {(action, kind) for action in actions for kind in kinds}
    assert len(found) > 45
    assert found - EFFECTS.keys() == set()
