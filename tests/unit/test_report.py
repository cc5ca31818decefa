import json
from html.parser import HTMLParser

import pytest

from ansible_collections.runbook.openshift.plugins.filter.problems import problems
from ansible_collections.runbook.openshift.plugins.plugin_utils._evidence import Evidence
from ansible_collections.runbook.openshift.plugins.plugin_utils._report import document, files

HOSTILE = "<script>x</script> {{ 7*7 }} | [a](b) *c*\n# d"


def check(status, summary="fine"):
    return {"id": "some_check", "status": status, "summary": summary, "remedy": "Do this.", "evidence": {"k": summary}}


@pytest.fixture
def evidence(tmp_path):
    return Evidence(tmp_path / "evidence")


def record(evidence, host, module="x_info", **result):
    evidence.end(evidence.begin(host, "A task", module, {}, False), result)


def build(evidence, finished=True):
    return document.build(evidence.steps(), title="T", check_mode=False, finished=finished)


def test_the_verdict_is_the_worst_and_is_never_pass_without_grounds(evidence):
    assert build(evidence)["verdict"] == "unknown"
    record(evidence, "a", checks=[check("pass")])
    assert (build(evidence)["verdict"], build(evidence, finished=False)["verdict"]) == ("pass", "unknown")
    evidence.begin("b", "Interrupted", "nodepool", {}, False)
    record(evidence, "c", checks=[check("warn")])
    evidence.stopped("d", "Not one of ours", "undefined variable")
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
