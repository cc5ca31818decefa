"""Editing the operators' settings, and taking the edit back, with no cluster."""

import copy
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError, RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version
from ansible_collections.runbook.openshift.plugins.module_utils._kube_objects.fit import requests_of
from ansible_collections.runbook.openshift.plugins.module_utils._kube_objects.workloads import rolled_out
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.infra_zones import infra_pools
from ansible_collections.runbook.openshift.plugins.module_utils._placement import (
    go_yaml,
    monitoring_keys,
    owners,
    planner,
    scope,
    targets,
)
from ansible_collections.runbook.openshift.plugins.module_utils._placement.desired import DesiredPlacement, read_options
from ansible_collections.runbook.openshift.plugins.module_utils._placement.record import ANNOTATION, PlacementRecord

INFRA = "node-role.kubernetes.io/infra"
OURS = {"key": INFRA, "operator": "Exists", "effect": "NoSchedule"}
MASTER = {"key": "node-role.kubernetes.io/master", "operator": "Exists"}


def node(*taints, **labels):
    taints = [dict(zip(("key", "value", "effect"), taint.split(" "), strict=True)) for taint in taints]
    return {"metadata": {"name": "n", "labels": {INFRA: "", "os": "linux", **labels}}, "spec": {"taints": taints}}


DESIRED = DesiredPlacement({INFRA: ""}, None, [node(f"{INFRA}  NoSchedule")] * 2)


def config_map(text):
    return {"metadata": {"name": "x", "annotations": {}}, "data": {"config.yaml": text}}


def resource(spec):
    return {"metadata": {"name": "x", "annotations": {}}, "spec": spec}


def move(target, live, desired=DESIRED):
    return planner.move(target, live, desired, {slot.name: 2 for slot in target.slots[:3]})


def undo(target, live):
    return planner.undo(target, live, PlacementRecord.of(live), PlacementRecord())


def text_of(outcome):
    return outcome.wanted["data"]["config.yaml"]


tolerations = st.lists(
    st.sampled_from([OURS, MASTER, {"key": "a", "value": "yes"}, {"operator": "Exists"}]), unique_by=str
)
selectors = st.dictionaries(st.sampled_from([INFRA, "os", "other"]), st.sampled_from(["", "linux", "012"]))
parts = st.none() | st.fixed_dictionaries(
    {},
    optional={"nodeSelector": st.none() | selectors, "tolerations": st.none() | tolerations, "logLevel": st.just("on")},
)
configs = st.dictionaries(st.sampled_from(["prometheusK8s", "alertmanagerMain", "thanosQuerier"]), parts)
writers = st.sampled_from(
    [
        json.dumps,
        yaml.safe_dump,
        lambda config: yaml.safe_dump(config, default_flow_style=True),
        lambda config: yaml.safe_dump(config, indent=4, explicit_start=True).replace("\n", " # note\r\n"),
    ]
)


@given(configs, writers)
def test_a_move_is_idempotent_and_its_undoing_restores_the_meaning(config, write):
    live = config_map(write(config))
    moved = move(targets.MONITORING, live)
    for slot in targets.MONITORING.slots[:3]:
        placed = slot.read(go_yaml.read(text_of(moved)))
        assert placed.selector[INFRA] == ""
        assert all(each in placed.tolerations for each in slot.read(config).tolerations)
    assert not move(targets.MONITORING, moved.wanted).writes
    back = undo(targets.MONITORING, moved.wanted)
    assert go_yaml.read(text_of(back)) == config
    assert back.wanted["metadata"] == live["metadata"]


WRITTEN_BY_HAND = """\
# Owner: the platform team
enableUserWorkload: yes
prometheusK8s:
  retention: 15d  # agreed with security
  externalLabels: {on_call: "y", shift: 12:30, since: 2024-01-02T03:04:05Z, cost: '1e3'}
  remoteWrite:
    - url: "https://metrics.example/{{ tenant }}"
      writeRelabelConfigs:
        - regex: '(up|node_.+)#\\d'

# Alerts
alertmanagerMain:
  tolerations:
    - key: team
      operator: Exists
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_text_written_by_hand_only_gains_lines_and_comes_back_as_it_was(newline):
    original = WRITTEN_BY_HAND.replace("\n", newline)
    moved = move(targets.MONITORING, config_map(original))
    remaining = iter(text_of(moved).splitlines(keepends=True))
    assert all(line in remaining for line in original.splitlines(keepends=True))
    assert text_of(undo(targets.MONITORING, moved.wanted)) == original


def test_what_an_alias_shares_is_not_changed_for_its_other_users():
    text = (
        "thanosQuerier: &common\n  nodeSelector: &labels {os: linux}  # shared\n"
        "alertmanagerMain:\n  <<: *common\n  enabled: true\n"
        "prometheusK8s:\n  nodeSelector: *labels\n  externalLabels: *labels\n"
    )
    moved = move(targets.MONITORING, config_map(text))
    config = yaml.safe_load(text_of(moved))
    assert config["prometheusK8s"]["externalLabels"] == config["thanosQuerier"]["nodeSelector"] == {"os": "linux"}
    assert config["alertmanagerMain"]["nodeSelector"] == {"os": "linux", INFRA: ""}
    back = text_of(undo(targets.MONITORING, moved.wanted))
    assert yaml.safe_load(back) == yaml.safe_load(text)
    assert "&labels {os: linux}  # shared\n" in back


def test_edits_and_comments_that_others_made_since_the_move_stay():
    moved = move(targets.MONITORING, None).wanted
    theirs = "prometheusK8s:\n  retention: 30d\n  nodeSelector:\n    disk: fast\n"
    text = moved["data"]["config.yaml"].replace("prometheusK8s:\n  nodeSelector:\n", theirs)
    moved["data"]["config.yaml"] = text.replace("alertmanagerMain:", "# ask before changing\nalertmanagerMain:")
    back = text_of(undo(targets.MONITORING, moved))
    assert yaml.safe_load(back) == yaml.safe_load(theirs)
    assert "# ask before changing" in back


def test_only_what_the_move_created_is_deleted():
    assert undo(targets.MONITORING, move(targets.MONITORING, None).wanted).wanted is None
    empty = {"metadata": {"name": "x", "annotations": {}}, "data": {}}
    assert undo(targets.USER_WORKLOADS, move(targets.USER_WORKLOADS, empty).wanted).wanted == empty
    shared = move(targets.MONITORING, None).wanted
    shared["data"]["notes"] = "theirs"
    assert undo(targets.MONITORING, shared).wanted["data"] == {"config.yaml": "", "notes": "theirs"}


def test_dns_keeps_the_master_toleration_for_as_long_as_it_has_a_list():
    moved = move(targets.DNS, resource({})).wanted
    assert moved["spec"] == {"nodePlacement": {"tolerations": [MASTER, OURS]}}
    assert undo(targets.DNS, moved).wanted["spec"] == {}
    moved["spec"]["nodePlacement"]["tolerations"].append({"key": "gpu"})
    assert undo(targets.DNS, moved).wanted["spec"]["nodePlacement"]["tolerations"] == [MASTER, {"key": "gpu"}]


def test_a_second_selector_replaces_the_first_and_the_original_still_comes_back():
    original = resource({"nodeSelector": {"os": "linux"}, "httpSecret": "hush"})
    first = move(targets.REGISTRY, original)
    second = move(
        targets.REGISTRY,
        first.wanted,
        DesiredPlacement({"edge": "true"}, None, [node("edge true NoExecute", edge="true")] * 2),
    )
    assert second.wanted["spec"]["nodeSelector"] == {"os": "linux", "edge": "true"}
    assert not second.shifts[0].displaced
    assert "hush" not in str(first.changes("update")) + second.wanted["metadata"]["annotations"][ANNOTATION]
    assert (
        planner.undo(targets.REGISTRY, second.wanted, second.made, PlacementRecord.of(first.wanted)).wanted
        == first.wanted
    )
    assert undo(targets.REGISTRY, second.wanted).wanted == original


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ([[]], ["INFRA:NoSchedule"]),
        ([["INFRA reserved NoSchedule", "INFRA reserved NoExecute"]], ["INFRA:NoSchedule", "INFRA:NoExecute"]),
        (
            [["dedicated infra NoSchedule"], ["dedicated infra NoSchedule", "repair  NoSchedule"]],
            ["dedicated:NoSchedule"],
        ),
        (
            [["INFRA  NoSchedule", "node.kubernetes.io/unschedulable  NoSchedule", "a  PreferNoSchedule"]],
            ["INFRA:NoSchedule"],
        ),
        ([["node.ocs.openshift.io/storage true NoSchedule"]], ["INFRA:NoSchedule"]),
    ],
)
def test_tolerations_fit_the_taints_that_are_meant_for_these_workloads(nodes, expected):
    desired = DesiredPlacement(
        {INFRA: ""}, None, [node(*(each.replace("INFRA", INFRA) for each in taints)) for taints in nodes]
    )
    found = move(targets.REGISTRY, resource({}), desired).wanted["spec"]["tolerations"]
    assert [f"{each['key']}:{each['effect']}".replace(INFRA, "INFRA") for each in found] == expected


def test_a_placement_made_by_hand_is_left_as_it_is():
    by_hand = resource({"nodeSelector": {INFRA: ""}, "tolerations": [{"key": INFRA, "value": "reserved"}]})
    assert not move(
        targets.REGISTRY, by_hand, DesiredPlacement({INFRA: ""}, None, [node(f"{INFRA} reserved NoSchedule")])
    ).writes


def test_a_record_in_format_1_is_read_and_others_are_refused():
    stored = (
        '{"version":1,"edits":{"registry":{"selector":{"a":["old","new"],"b":["gone",null]},'
        '"tolerations":[{"key":"t","operator":"Exists"}],"blanks":[[["tolerations"],[]]]}},"created":null}'
    )
    live = resource({"nodeSelector": {"a": "new"}, "tolerations": [{"key": "t", "operator": "Exists"}]})
    live["metadata"]["annotations"][ANNOTATION] = stored
    assert undo(targets.REGISTRY, live).wanted == resource(
        {"nodeSelector": {"a": "old", "b": "gone"}, "tolerations": []}
    )
    for text, cause in ((stored.replace(":1,", ":2,"), "later format"), (stored[:-9], "damaged"), ("[]", "damaged")):
        live["metadata"]["annotations"][ANNOTATION] = text
        with pytest.raises(RunbookError, match=cause):
            PlacementRecord.of(live)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("text", "version", "status", "words"),
    [
        ("grafana: {enabled: false}", "4.17", "warn", "ignores the key grafana"),
        ("grafana: {enabled: false}", "5.3", "fail", "does not accept the key grafana"),
        ("prometheusk8s: {}", "4.14", "fail", "prometheusk8s (spelt prometheusK8s)"),
        ("prometheusOperatorAdmissionWebhook: {nodeSelector: {}}", "4.18", "fail", "Webhook.nodeSelector"),
        ("http: &a {noProxy: x}\nnodeExporter: {<<: *a, noProxy: y}", "4.19", "fail", "noProxy is set twice"),
        (
            "telemeterClient:\n\ttoken: hush",
            "4.19",
            "fail",
            "not one valid YAML document (see line 2, which has a tab)",
        ),
        ("- hush", "4.19", "fail", "not a mapping of settings"),
        ("prometheusK8s: hush", "4.19", "fail", "prometheusK8s is not a mapping"),
        ("prometheusK8s: {nodeSelector: {infra: yes}}", "4.19", "fail", "may lack its quotes"),
        ("a: " + "[" * 5000, "4.19", "fail", "nested more than 50"),
        ("a: &a [*a]", "4.19", "fail", "nested more than 50"),
        (BOMB, "4.19", "fail", "more than 200,000 values"),
        ("# " + "[" * 60 + "\nenableUserWorkload: true", "4.19", "pass", "is valid"),
        ('\ufeff{\n\t"enableUserWorkload": true\n}', "4.19", "pass", "is valid"),
    ],
    ids=lambda value: value[:20],
)
def test_a_stored_config_is_judged_as_its_release_would(text, version, status, words):
    check = scope.config_check(targets.MONITORING, config_map(text), Version.of(version))
    assert (check.status, "hush" in check.summary) == (status, False)
    assert words in check.summary


def test_the_key_table_is_upstreams(upstream):
    table = json.loads((upstream / "openshift" / "monitoring-placement-keys.json").read_bytes())
    for target in (targets.MONITORING, targets.USER_WORKLOADS):
        ours = {slot.selector[0]: [f"{each.kind}/{each.name}" for each in slot.workloads] for slot in target.slots}
        assert ours == table["workloads"][target.name]
        for name, release in table["versions"].items():
            version, theirs = Version.of(name), release[target.name]
            fields = {key: set(value or ()) for key, value in theirs["fields"].items()}
            assert monitoring_keys.accepted(target.component, version) == fields
            assert monitoring_keys.placeable(target.component, [version]) == set(theirs["place"])
            assert (version[:2] >= monitoring_keys.STRICT) == (release["unknown_or_duplicate_key"] == "rejected")


def test_during_an_upgrade_only_keys_that_both_releases_accept_are_written():
    assert "metricsServer" not in monitoring_keys.placeable("monitoring", [Version.of("4.16"), Version.of("4.14")])
    both = monitoring_keys.placeable("monitoring", [Version.of("4.16"), Version.of("4.15")])
    assert {"metricsServer", "k8sPrometheusAdapter"} <= both


@pytest.mark.parametrize(
    ("metadata", "owner"),
    [
        ({"labels": {"hive.openshift.io/managed": "true"}}, "Hive"),
        ({"annotations": {"argocd.argoproj.io/tracking-id": "app:/x"}}, "Argo CD"),
        ({"labels": {"kustomize.toolkit.fluxcd.io/name": "infra"}}, "Flux"),
        ({"annotations": {"meta.helm.sh/release-name": "infra"}}, "Helm"),
        (
            {
                "managedFields": [
                    {"manager": "config-policy-controller", "fieldsV1": {"f:spec": {"f:nodePlacement": {}}}}
                ]
            },
            "ACM",
        ),
        (
            {
                "managedFields": [
                    {"manager": "config-policy-controller", "fieldsV1": {"f:spec": {"f:defaultCertificate": {}}}}
                ]
            },
            None,
        ),
        ({"labels": {"app.kubernetes.io/managed-by": "cluster-monitoring-operator"}}, None),
    ],
)
def test_other_owners(metadata, owner):
    assert owners.check(targets.ingress("default"), {"metadata": metadata}).evidence.get("owner") == owner


@pytest.mark.parametrize(
    "toleration",
    [
        {"key": "a", "operator": "exists", "value": "b"},
        {"value": "b"},
        {"key": "a", "tolerationSeconds": 5},
        {"key": "a b"},
    ],
)
def test_a_toleration_that_no_pod_may_have_is_refused(toleration):
    with pytest.raises(InputError, match=r"^tolerations: "):
        read_options({"node_selector": None, "tolerations": [toleration]})


def test_a_new_pod_that_cannot_be_scheduled_is_no_rollout_although_the_old_one_is_available():
    status = {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1}
    deployment = {"metadata": {"generation": 2}, "spec": {"replicas": 1}, "status": status}
    assert not rolled_out("Deployment", deployment)
    status["replicas"] = 1
    assert rolled_out("Deployment", deployment)


def test_requests_are_the_schedulers():
    def container(cpu, **more):
        return {"resources": {"requests": {"cpu": cpu}}, **more}

    starting = [container("100m", restartPolicy="Always"), container("1")]
    assert requests_of({"containers": [container("200m"), {}], "initContainers": starting})["cpu"] == 1100


def pool(name, zone, owner=None, **settings):
    return {"name": name, "zone": zone, "owner": owner, "labels": {}, "taints": [], "replicas": 1, **settings}


def test_infra_pools_fill_the_zones_that_have_none_and_keep_edits_made_by_hand():
    ours = pool("infra-b", "us-east-1b", "infra_nodes", labels={INFRA: "", "team": "x"}, replicas=4)
    existing = [pool("mine", "us-east-1a", labels={INFRA: ""}), ours, pool("workers", "us-east-1c")]
    untouched = copy.deepcopy(existing)
    kept, new = infra_pools(existing, [], {"instance_type": ""})
    assert (kept["name"], kept["labels"], "replicas" in kept) == ("infra-b", ours["labels"], False)
    assert (new["name"], new["replicas"], new["instance_type"], existing) == ("infra-c", 1, "m5.xlarge", untouched)
    assert infra_pools([pool("workers", "us-east-1c")], [], {})[0]["replicas"] == 2
    with pytest.raises(RunbookError, match="pool infra-c already"):
        infra_pools([pool("infra-c", "us-east-1c")], [], {})


def test_infra_pools_go_only_where_untainted_nodes_are():
    gpu = {"taints": [{"key": "gpu", "value": "", "effect": "NoSchedule"}]}
    existing = [
        pool("workers", "us-east-1a", taints=[{"key": "soft", "value": "", "effect": "PreferNoSchedule"}]),
        pool("gpu", "us-east-1d", **gpu),
        pool("idle", "us-east-1e", replicas=None, autoscaling={"min": 0, "max": 3}, ready_nodes=0),
        pool("off", "us-east-1f", replicas=0),
    ]
    assert [(each["name"], each["replicas"]) for each in infra_pools(existing, [], {})] == [("infra-a", 2)]
    existing[2]["ready_nodes"] = 1
    assert [each["name"] for each in infra_pools(existing, [], {})] == ["infra-a", "infra-e"]
    assert [each["name"] for each in infra_pools(existing[1:2], [], {})] == ["infra-d"]


def test_infra_pools_that_exist_stay_as_they_are_in_any_zone():
    marks = {"labels": {INFRA: ""}, "taints": [{"key": INFRA, "value": "", "effect": "NoSchedule"}]}
    existing = [pool("workers", "us-east-1a"), pool("gpu", "us-east-1f", replicas=0)]
    existing += [pool(f"infra-{zone}", f"us-east-1{zone}", "infra_nodes", **marks) for zone in "af"]
    assert infra_pools(existing, [], {}) == [
        {"name": f"infra-{zone}", "zone": f"us-east-1{zone}", "owner": "infra_nodes", **marks} for zone in "af"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "enableUserWorkload: true\n---\n",
        "---\nenableUserWorkload: true\n...\n--- # end\n\n",
        "enableUserWorkload:\ttrue\t\r\n",
        "\ufeffenableUserWorkload: true\t# why\tnot\n",
    ],
)
def test_tabs_between_words_and_a_closing_marker_mean_nothing(text):
    assert go_yaml.read(text) == {"enableUserWorkload": True}
    back = undo(targets.MONITORING, move(targets.MONITORING, config_map(text)).wanted)
    assert go_yaml.read(text_of(back)) == {"enableUserWorkload": True}
    assert text_of(back).count("---") == text.count("---")


def test_a_tab_within_a_value_stays():
    assert go_yaml.read("a:\t'b\tc'\nd: |\t\n  e\tf\t\n") == {"a": "b\tc", "d": "e\tf\t\n"}


@pytest.mark.parametrize(
    ("text", "words"),
    [("a:\n\tb: 1\n", "line 2, which has a tab"), ("a:\n-\tb\n", "line 2"), ("a: 1\n---\nb: 2\n", "one valid YAML")],
)
def test_a_tab_that_indents_and_a_second_document_are_refused(text, words):
    with pytest.raises(go_yaml.Unreadable, match=words):
        go_yaml.read(text)


@pytest.mark.parametrize(
    ("text", "release", "status", "words"),
    [
        ('enableUserWorkload: "true"', "4.14", "fail", "enableUserWorkload must be true or false"),
        ("prometheusK8s: {externalLabels: {account: 123}}", "4.19", "fail", "externalLabels.account must be text"),
        ("prometheusK8s: {externalLabels: {account: 123}}", "4.18", "warn", "externalLabels.account must be text"),
        ("prometheusK8s: {retention: 15}", "4.19", "fail", "prometheusK8s.retention must be text"),
        ("prometheusK8s: {retention: [15d]}", "4.18", "fail", "prometheusK8s.retention must be text"),
        ("prometheusK8s: {remoteWrite: {url: x}}", "4.19", "fail", "remoteWrite must be a list"),
        ("alertmanagerMain: {secrets: [a, 1]}", "4.19", "fail", "secrets[1] must be text"),
        ("nodeExporter: {maxProcs: '2'}", "4.19", "fail", "maxProcs must be a whole number"),
        ("nodeExporter: on", "4.19", "fail", "nodeExporter must be a mapping"),
        ("nodeExporter: {maxProcs: 2.0, resources: null}\nhttp:\nenableUserWorkload: y", "4.19", "pass", "is valid"),
    ],
)
def test_a_value_of_the_wrong_type_is_named(text, release, status, words):
    check = scope.config_check(targets.MONITORING, config_map(text), Version.of(release))
    assert (check.status, words in check.summary) == (status, True)


def test_a_declared_list_that_speaks_of_infra_pools_is_not_contradicted():
    infra = {"node-role.kubernetes.io/infra": ""}
    workers = {"name": "workers", "zone": "us-east-1a", "owner": None, "labels": {}, "replicas": 2}
    ours = workers | {"name": "infra-a", "owner": "infra_nodes", "labels": infra}
    for entry in (
        {"name": "edge", "labels": infra},
        {"name": "Infra-A", "replicas": 5},
        {"name": "b", "replaces": "infra-a"},
    ):
        assert infra_pools([workers, ours], [], {"replicas": 1}, [{"name": "workers"}, entry]) == [entry]
    assert infra_pools([workers], [], {}, [{"name": "infra-a", "state": "absent"}]) == []
