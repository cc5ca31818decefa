from dataclasses import replace

import json_merge_patch
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools import planner
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.labels_and_taints import PENDING, Marks
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.spec import read_requests
from ansible_collections.runbook.openshift.plugins.module_utils._providers import azure_capacity as capacity
from ansible_collections.runbook.openshift.plugins.module_utils._providers.aro_hcp import wire
from ansible_collections.runbook.openshift.plugins.module_utils._providers.aro_hcp.provider import AroHcp
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import Cluster, Pool, PoolAction
from sandbox.azure import aro_rules

SUBNET = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/a"
CLUSTER = Cluster("c", "aro_hcp", "id", "succeeded", "4.21", None, "r", None, None, False, {"domain_prefix": "p"})
POLICY = planner.Policy(AroHcp.traits, lambda *_: "4.21.3", report_unlisted=True)

keys = st.sampled_from(["a", "b", "example.com/c"])
values = st.sampled_from(["", "x", True, 7])
labels = st.dictionaries(keys, values)
taints = st.lists(
    st.fixed_dictionaries({"key": keys, "value": values, "effect": st.sampled_from(["NoSchedule", "NoExecute"])}),
    unique_by=lambda taint: (taint["key"], taint["effect"]),
)
sizes = st.one_of(
    st.fixed_dictionaries({"replicas": st.integers(0, 3)}),
    st.fixed_dictionaries({"autoscaling": st.fixed_dictionaries({"min": st.integers(0, 2), "max": st.integers(2, 4)})}),
)
extras = st.fixed_dictionaries(
    {},
    optional={
        "labels": labels,
        "taints": taints,
        "version": st.sampled_from(["4.20.8", "v4.21.3"]),
        "drain_timeout_minutes": st.integers(0, 2),
        "tags": st.dictionaries(st.sampled_from(["team", "cost"]), st.sampled_from(["x", None])),
        "state": st.sampled_from(["present", "present", "absent"]),
    },
)
pool_lists = st.dictionaries(st.sampled_from(["np", "worker-np", "x"]), st.tuples(sizes, extras)).map(
    lambda pools: [{"name": n, "instance_type": "Standard_D4s_v5", **size, **more} for n, (size, more) in pools.items()]
)


class Service:
    """Applies our real request bodies by the simulator's rules, and is read by our real reader."""

    def __init__(self):
        self.documents = {}

    def pools(self):
        return [wire.read_pool(document, CLUSTER) for document in self.documents.values()]

    def converge(self, listed, policy=POLICY):
        steps = planner.plan(read_requests(listed), self.pools(), policy).steps
        for step in steps:
            if step.action == "delete":
                del self.documents[step.name]
            elif step.action != "keep":
                self.documents[step.name] = self._written(step)
        return [change for change in map(planner.change_of, steps) if change]

    def _written(self, step):
        body = wire.create_body(step, CLUSTER) if step.action == "create" else wire.update_patch(step)
        aro_rules.decode(body)
        blank = {"name": step.name, "id": step.name, "properties": aro_rules.with_defaults({}, SUBNET)}
        document = aro_rules.merged(self.documents.get(step.name, blank), body)
        assert not list(aro_rules.problems(document["properties"], SUBNET))
        document["properties"]["provisioningState"] = "Succeeded"
        return document


@given(pool_lists, pool_lists, st.booleans())
def test_applying_a_plan_and_planning_again_gives_nothing(first, second, prune):
    service, policy = Service(), replace(POLICY, prune=prune)
    service.converge(first)
    service.converge(second, policy)
    assert service.converge(second, policy) == []


@given(pool_lists, pool_lists)
def test_what_is_left_out_stays_as_it_is(first, second):
    service = Service()
    service.converge(first)
    before = {pool.name: pool for pool in service.pools()}
    service.converge(second)
    given_keys = {each["name"]: {"replicas", "autoscaling", *each} for each in second}
    for pool in service.pools():
        if old := before.get(pool.name):
            untouched = pool.settings.keys() - given_keys.get(pool.name, set())
            assert {key: pool.settings[key] for key in untouched} == {key: old.settings[key] for key in untouched}
            assert pool.owner == old.owner


def pool(name="np", state="succeeded", owner=None, **settings):
    empty = dict.fromkeys(wire.SETTINGS) | {"replicas": 2, "labels": {}, "taints": [], "tags": {}}
    return Pool(name, name, state, empty | settings, f"p-{name}", owner)


def plan(listed, pools, **policy):
    return planner.plan(read_requests(listed), pools, replace(POLICY, **policy))


@given(labels, taints, labels, taints, st.booleans())
def test_nodes_get_the_pools_marks_and_keep_all_others(old_labels, old_taints, new_labels, new_taints, interrupted):
    old, new = read_requests(
        [
            {"name": "a", "labels": old_labels, "taints": old_taints},
            {"name": "b", "labels": new_labels, "taints": new_taints},
        ]
    )
    foreign = {"key": "other", "value": "", "effect": "NoSchedule"}
    node = {
        "metadata": {"name": "n", "labels": {"other": "1", **old.wanted["labels"]}},
        "spec": {"taints": [foreign, *old.wanted["taints"]]},
    }
    marks = Marks.of(PoolAction("update", "np", pool(**old.wanted), new.wanted), new.wanted)
    node = json_merge_patch.merge(node, marks.note(node) or {})
    if interrupted:
        marks = Marks.of(PoolAction("keep", "np", pool(**new.wanted)), new.wanted)
    node = json_merge_patch.merge(node, marks.patch(node) or {})

    assert node["metadata"]["labels"] == {"other": "1", **new.wanted["labels"]}
    assert sorted(map(str, node["spec"]["taints"])) == sorted(map(str, [foreign, *new.wanted["taints"]]))
    assert PENDING not in node["metadata"].get("annotations", {})
    assert marks.patch(node) is None


def test_prune_deletes_only_its_owners_pools_and_never_a_replaced_one():
    pools = [pool("old", owner="me"), pool("spare", owner="me"), pool("theirs", owner="lab"), pool("by-hand")]
    planned = plan([{"name": "new", "replaces": "old"}], pools, prune=True, owner="me")
    assert [(step.action, step.name) for step in planned.steps] == [("create", "new"), ("delete", "spare")]
    assert planned.checks[0].evidence == {"pools": ["by-hand", "theirs"]}


def test_a_replacement_starts_from_the_old_pools_settings():
    old = pool("old", instance_type="Standard_D4s_v5", version="4.20.8", labels={"a": "b"}, zone="2")
    listed = {"name": "new", "replaces": "old", "instance_type": "Standard_D8s_v5", "autoscaling": {"min": 1, "max": 2}}
    assert plan([listed], [old]).steps[0].fields == {
        "instance_type": "Standard_D8s_v5",
        "version": "4.20.8",
        "zone": "2",
        "autoscaling": {"min": 1, "max": 2},
        "labels": {"a": "b"},
        "taints": [],
        "tags": {},
    }


def test_letter_case_is_no_difference():
    existing = pool("NP", subnet=SUBNET, tags={"Team": "a"})
    planned = plan([{"name": " np ", "subnet": SUBNET.upper(), "tags": {"team": "a"}}], [existing])
    assert ([step.action for step in planned.steps], planned.checks) == (["keep"], [])


def test_a_pool_that_is_being_deleted_is_not_deleted_again_but_can_be_created():
    leaving = [pool(state="deleting")]
    assert planner.change_of(plan([{"name": "np", "state": "absent"}], leaving).steps[0]) is None
    assert plan([{"name": "np"}], leaving).steps[0].action == "create"


@pytest.mark.parametrize(
    ("before", "fields", "running", "added"),
    [
        ({}, {"replicas": 5}, {}, 3),
        ({}, {"replicas": 1}, {}, 0),
        ({}, {"version": "4.21.5"}, {}, 1),
        ({}, {"replicas": None, "autoscaling": {"min": 1, "max": 6}}, {}, 4),
        ({"replicas": None, "autoscaling": {"min": 1, "max": 6}}, {"labels": {}}, {"np": 2}, 0),
        ({"replicas": None, "autoscaling": {"min": 1, "max": 6}}, {"replicas": 4, "autoscaling": None}, {"np": 3}, 1),
    ],
)
def test_quota_counts_only_added_nodes(before, fields, running, added):
    step = PoolAction("update", "np", pool(**before), fields)
    assert capacity.added_nodes(step, running) + capacity.spare_nodes(step) == added


def test_values_are_read_as_they_were_typed():
    typed = {
        "name": "np",
        "version": " V4.21.3 ",
        "zone": 1,
        "labels": {"on": True, "n": 3, "bare": None},
        "subnet": "",
    }
    typed |= {"taints": [{"key": " k ", "value": False, "effect": "noschedule"}] * 2, "disk_type": "ephemeral"}
    assert read_requests([typed])[0].wanted == {
        "version": "4.21.3",
        "zone": "1",
        "disk_type": "Ephemeral",
        "labels": {"on": "true", "n": "3", "bare": ""},
        "taints": [{"key": "k", "value": "false", "effect": "NoSchedule"}],
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"version": 4.2}, "all three parts"),
        ({"replicas": -1}, "0 or more"),
        ({"replicas": 0, "autoscaling": {"min": 1, "max": 2}}, "both given"),
        ({"autoscaling": {"min": 3, "max": 2}}, "min <= max"),
        ({"labels": {"a": 1.10}}, "in quotes"),
        ({"labels": {"a b": "c"}}, "not valid in Kubernetes"),
        ({"labels": {"a": "x" * 64}}, "not valid in Kubernetes"),
        ({"taints": [{"key": "a", "effect": "Never"}]}, "NoSchedule, PreferNoSchedule, NoExecute"),
        ({"taints": [{"key": "a", "value": v, "effect": "NoExecute"} for v in "xy"]}, "two values"),
        ({"taints": [{"key": f"k{n}", "effect": "NoExecute"} for n in range(51)]}, "limit is 50"),
        ({"name": " "}, "name is empty"),
    ],
)
def test_what_cannot_be_meant_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        read_requests([{"name": "np", **settings}])


def test_a_pool_is_listed_once():
    with pytest.raises(InputError, match="more than once: pool np"):
        read_requests([{"name": "np"}, {"name": "NP"}])


@pytest.mark.parametrize(("owner", "checks", "deleted"), [("lab", {}, ["np"]), ("other", {"pool_owner": "warn"}, [])])
def test_with_an_owner_only_that_owners_pool_is_deleted(owner, checks, deleted):
    planned = plan([{"name": "np", "state": "absent", "owner": "lab"}], [pool(owner=owner)])
    assert {check.id: check.status for check in planned.checks} == checks
    assert [step.name for step in planned.steps if step.action == "delete"] == deleted


def test_a_pool_that_is_not_in_the_list_is_named():
    (check,) = plan([{"name": "np"}], [pool(), pool("by-hand")]).checks
    assert (check.id, check.status, check.evidence) == ("unlisted_pools", "warn", {"pools": ["by-hand"]})
    assert plan([{"name": "np"}], [pool()]).checks == []
