"""A host's file of variables, as `adopt` compares it."""

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._adopt.host_vars import difference

FOUND = {"openshift_nodepools": [{"name": "workers", "replicas": 2}]}


@pytest.mark.parametrize(("replicas", "differs"), [("2", False), ('"2"', False), ("3", True), ('"3"', True)])
def test_a_number_in_quotes_is_the_same_number(tmp_path, replicas, differs):
    path = tmp_path / "shop.yml"
    path.write_text(f"\ufeffopenshift_nodepools:\r\n  - {{name: workers, replicas: {replicas}}}\r\n", "utf-8")
    assert bool(difference(path, FOUND, ("openshift_nodepools",))) == differs
