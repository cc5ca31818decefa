"""Users put check ids in skip_checks and search reports for them, so a test holds each id to its check."""

import re

from ansible_collections.runbook.openshift.plugins.plugin_utils._report.titles import TITLES
from tools.reference import ROOT, check_meanings


def test_every_check_has_a_title_in_the_report():
    assert TITLES.keys() - {"task_ended"} == check_meanings().keys()


def test_every_check_id_is_named_in_a_test():
    """As a string of its own, or in brackets as a refusal has it. A word in a sentence does not count."""
    tests = "\n".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    named = {*re.findall(r'"(\w+)"', tests), *re.findall(r"(?<=[\" ])\[(\w+)\]", tests)}
    assert sorted(check_meanings().keys() - named) == []
