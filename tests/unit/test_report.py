import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from ansible_collections.runbook.openshift.plugins.filter.problems import problems
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.module_utils._core.mode import Mode
from ansible_collections.runbook.openshift.plugins.module_utils._core.plan import Change
from ansible_collections.runbook.openshift.plugins.plugin_utils._approved_plan import approved_by_host
from ansible_collections.runbook.openshift.plugins.plugin_utils._record import RunRecord
from ansible_collections.runbook.openshift.plugins.plugin_utils._report import document, files, stored, summary, view
from ansible_collections.runbook.openshift.plugins.plugin_utils._step import Step, look_key
from ansible_collections.runbook.openshift.plugins.plugin_utils._verdict import Scope, judge, note_drift

HOSTILE = "<script>x</script> {{ 7*7 }} | [a](b) *c*\n# d"


def check(status, summary="fine"):
    return {"id": "some_check", "status": status, "summary": summary, "remedy": "Do this.", "evidence": {"k": summary}}


@pytest.fixture
def evidence(tmp_path):
    return RunRecord(tmp_path / "evidence")


def record(evidence, host, module="x_info", **result):
    own, step = evidence.host(host), Step(host, "A task", module)
    if step.is_look:
        step = replace(step, key=look_key(module, {}))
    own.save(own.begin(step).ended(result))


def build(evidence, finished=True):
    return document.build(evidence.steps(), title="T", check_mode=False, finished=finished)


def test_the_verdict_is_the_worst_and_is_never_pass_without_grounds(evidence):
    assert build(evidence)["verdict"] == "unknown"
    record(evidence, "a", checks=[check("pass")])
    assert (build(evidence)["verdict"], build(evidence, finished=False)["verdict"]) == ("pass", "unknown")
    evidence.host("b").begin(Step("b", "Interrupted", "nodepool"))
    record(evidence, "c", checks=[check("warn")])
    evidence.host("d").stopped("Not one of ours", "undefined variable")
    assert [cluster["verdict"] for cluster in build(evidence)["clusters"]] == ["pass", "unknown", "warn", "fail"]


def test_a_second_look_replaces_the_first_but_changes_add_up(evidence):
    for status in ("fail", "pass"):
        record(evidence, "a", checks=[check(status)])
        record(evidence, "a", "nodepool", invocation={"module_args": {"kubeconfig": "private"}})
    report = build(evidence)
    assert report["verdict"] == "pass"
    assert [step["module"] for step in report["clusters"][0]["steps"]] == ["nodepool", "x_info", "nodepool"]
    assert "private" not in json.dumps(report)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_text_stays_text_and_the_page_needs_no_network(evidence):
    change = {"action": "update", "kind": "nodepool", "name": HOSTILE, "before": {"a": HOSTILE}, "after": None}
    node = {"name": HOSTILE, "pool": HOSTILE, "ready": True, "vm": None}
    facts = {"hosted": True, "topology": HOSTILE, "api_url": HOSTILE, "nodes": [node]}
    for host in (HOSTILE, "other"):
        record(evidence, host, checks=[check("fail", HOSTILE)], changes=[change], **facts)
    rendered = files.render(build(evidence))
    page = Page(rendered["html"])
    assert not page.tags & {"script", "link", "iframe"}
    assert page.links == ["#cluster-1", "#cluster-2"]
    assert HOSTILE in page.text
    assert "url(" not in rendered["html"]
    assert r"\<script\>x\</script\> {{ 7\*7 }} \| \[a\](b) \*c\* \# d" in rendered["md"]
    assert "<script>" not in rendered["md"]


@pytest.mark.parametrize(
    ("hosted", "caption"), [(True, "The boundary"), (False, "No boundary"), (None, "Boundary unknown")]
)
def test_the_picture_claims_only_what_was_found(evidence, hosted, caption):
    record(evidence, "a", hosted=hosted, topology=None, api_url=None, clusters=[{"provider": "aro_hcp"}])
    text = Page(files.render(build(evidence))["html"]).text
    assert caption in text
    assert ("Red Hat's side" in text) == bool(hosted)


@pytest.mark.parametrize(
    ("fail_on", "check_mode", "expected"),
    [("warn", False, 3), (" Unknown", False, 2), ("unknown", True, 1), ("fail", False, 1), ("never", False, 0)],
)
def test_problems(fail_on, check_mode, expected):
    checks = [check(status, status) for status in ("pass", "deferred", "warn", "unknown", "fail")]
    assert (
        problems(checks, fail_on, check_mode) == ["warn Do this.", "unknown Do this.", "fail Do this."][3 - expected :]
    )


def test_what_could_not_be_asked_is_unknown_unless_it_left_a_change_half_done(evidence):
    failure = {"failed": True, "msg": "no route", "failure": {"code": "unreachable", "unreadable": True}}
    change = {"action": "create", "kind": "nodepool", "name": "a", "before": None, "after": {}}
    record(evidence, "a", **failure)
    record(evidence, "b", "nodepool", changes=[change], **failure)
    found = {"failed": True, "msg": "No access.", "failure": {"code": "findings"}, "verdict": "unknown"}
    record(evidence, "c", checks=[check("unknown", "No access.")], **found)
    assert [cluster["verdict"] for cluster in build(evidence)["clusters"]] == ["unknown", "fail", "unknown"]


def test_the_grid_has_a_cell_for_what_decided_each_verdict(evidence):
    record(evidence, "a", checks=[check("pass")])
    record(evidence, "b", checks=[check("pass")])
    evidence.host("b").stopped("Show the cluster", "There is no such cluster.")
    page = files.render(build(evidence))["html"]
    assert re.findall(r'<th class="subject">([\w ]+)', page) == ["Change control", "Your own checks"]
    assert re.findall(r'<td class="cell ?(\w*)"', page) == ["fail", "pass", "", "pass"]


def test_junit_keeps_text_as_text_and_fails_at_the_chosen_status(evidence):
    record(
        evidence,
        "a",
        checks=[check(status, f"{status} {HOSTILE}\x00") for status in ("pass", "warn", "unknown", "fail")],
    )
    suites = fromstring(files.render(build(evidence), junit_fail_on="unknown")["xml"])
    assert [suites.get(key) for key in ("tests", "skipped", "errors", "failures")] == ["4", "1", "1", "1"]
    assert "<script>x</script> {{ 7*7 }}" in suites.find(".//failure").get("message")


def test_slices_merge_through_their_artifacts_and_a_lost_one_shows(tmp_path):
    variables = {}
    for host in "ab":
        own = RunRecord(tmp_path / host)
        record(own, host, checks=[check("pass", HOSTILE)])
        variables |= stored.artifact(build(own), "Audit")
    assert (len(variables), "{{" in json.dumps(variables)) == (2, False)
    others = stored.read("artifact:audit", variables)
    merged = document.build([], title="T", check_mode=False, finished=True, others=others, expected="abc")
    assert [(each["name"], each["verdict"]) for each in merged["clusters"]] == [
        ("a", "pass"),
        ("b", "pass"),
        ("c", "unknown"),
    ]
    with pytest.raises(InputError, match="not the report of a finished --check run"):
        approved_by_host("artifact:audit", variables)
    with pytest.raises(InputError, match="No earlier job has left artifact:plan"):
        stored.read("artifact:plan", variables)


def plan_file(tmp_path, **provenance):
    scope = {"ids": {"cluster_id": ["one"]}, "waivers": ["skip_checks=quota"]}
    change = Change("create", "nodepool", "a", None, {"replicas": 1})
    step = Step("shop", "T", "nodepool", Mode.CHECK, outcome="ok", changes=[change], facts={"scope": scope})
    about = document.Provenance(user="ops", ticket="CHG-7", collection_version="1.2.3", **provenance)
    plan = document.build([step], title="T", check_mode=True, finished=True, provenance=about)
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    return plan, str(tmp_path / "plan.json")


def test_a_plan_carries_what_a_change_board_asks_for(tmp_path):
    plan, path = plan_file(tmp_path, valid_hours="24")
    for page in map(files.render(plan).get, ("html", "md")):
        assert all(
            text in page for text in ("ops", "CHG-7", "1.2.3", plan["plan_digest"], plan["expires_at"], "=quota")
        )
    scope = approved_by_host(path, {})["shop"]["approved_scope"]
    assert scope == {"ids": {"cluster_id": ["one"]}, "waivers": ["skip_checks=quota"], "digest": plan["plan_digest"]}


def test_a_plan_that_has_expired_or_was_edited_is_refused(tmp_path):
    with pytest.raises(InputError, match="expired at"):
        approved_by_host(plan_file(tmp_path, valid_hours="0")[1], {})
    plan, path = plan_file(tmp_path)
    with pytest.raises(InputError, match="expired at"):
        approved_by_host(path, {}, valid_hours=0)
    with pytest.raises(InputError, match="cannot be 'a day'"):
        approved_by_host(path, {}, valid_hours="a day")
    (tmp_path / "plan.json").write_text(json.dumps(plan).replace('"replicas": 1', '"replicas": 9'))
    with pytest.raises(InputError, match="was edited"):
        approved_by_host(path, {})


def test_a_step_under_no_log_counts_but_shows_no_value(evidence):
    changes = [
        {"action": "create", "kind": "nodepool", "name": name, "before": None, "after": {"owner": "unspoken"}}
        for name in ("unspoken-1", "unspoken-2")
    ]
    own = evidence.host("a")
    step = own.begin(Step("a", "A task", "nodepool_set", Mode.LOOK, no_log=True), in_role=True)
    own.save(step.ended({"checks": [check("warn", "unspoken")], "changes": changes, "nodepools": ["unspoken"]}))
    own.stopped("An assertion", "It quotes: unspoken", no_log=True)
    note_drift(own)
    judged = judge(own, Scope(), "warn", check_mode=False)
    assert (judged["failed"], judged["planned"]) == (True, 2)
    assert "unspoken" not in judged["msg"] + "".join(files.render(build(evidence), junit_fail_on="warn").values())


def test_a_plan_is_summed_up_with_only_what_differs_and_what_is_destructive(evidence):
    old = {"instance_type": "m5.xlarge", "replicas": 2, "zone": "a", "labels": {}}
    planned = [
        Change("create", "nodepool", "big", None, old | {"instance_type": "m5.2xlarge"}),
        Change("delete", "nodepool", "small", old, None),
        Change("settle", "replacement", "big", None, {"replaces": "small"}),
        *(Change("create", "role assignment", f"group/{number}", None, {"role": "r"}) for number in range(40)),
    ]
    for host in ("a", "b"):
        evidence.host(host).save(
            Step(host, "Plan", "nodepool_set", Mode.CHECK, outcome="ok", severity="pass", changes=planned)
        )
    report = document.build(evidence.steps(), title="t", check_mode=True, finished=True)
    assert summary.lines(view.arrange(report), ["a", "b"], Path("reports"))[:5] == [
        "Plan for a, b: 41 to create, 0 to change, 1 to destroy.",
        "  + create nodepool big: instance_type m5.xlarge -> m5.2xlarge",
        "  - delete nodepool small  [TAKES NODES OUT OF SERVICE]",
        "  + create 40 role assignments",
        "Verdict: pass. Everything checked is in order.",
    ]
    form = files.render(report)["plan"]
    assert (report["plan_digest"] in form, form.count("create nodepool big")) == (True, 1)


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (Change("create", "Secret", "pull", None, {}), "absent", "-"),
        (Change("delete", "Machine", "one", {}, None), "-", "absent"),
        (Change("drain", "nodepool", "old", {"nodes": 2}, None), "nodes: 2", "-"),
        (Change("boot", "host", "worker", None, {"with": "redfish"}), "-", "with: redfish"),
    ],
)
def test_only_what_does_not_exist_is_shown_as_absent(evidence, change, before, after):
    evidence.host("a").save(Step("a", "Apply", "nodepool_set", outcome="changed", severity="pass", changes=[change]))
    pages = files.render(build(evidence))
    assert f"{change.name} | {before} | {after} |" in pages["md"]
    assert pages["html"].count(">absent<") == [before, after].count("absent")
