"""A provider is its class and its entry in the registry: everything else follows from those."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def seen():
    """In a process of its own, because the plugins read the registry when they are imported."""
    program = Path(__file__).with_name("fake_provider.py")
    return json.loads(subprocess.run([sys.executable, program], stdout=subprocess.PIPE, check=True).stdout)


def test_modules_take_its_name_and_its_options(seen):
    assert seen["spec"]["provider"]["choices"][-1] == "fake"
    assert seen["documented"]["provider"]["choices"] == seen["spec"]["provider"]["choices"]
    assert seen["spec"]["fake_token"] == {"type": "str", "no_log": True}


def test_a_host_in_its_group_gets_its_name_and_its_options(seen):
    assert [group for group, provider in seen["groups"].items() if provider == "fake"] == ["fake", "fake_edge"]
    assert seen["arguments"] == {"provider": "fake", "cluster": "edge", "fake_project": "shop"}


def test_its_clusters_are_discovered_with_its_groups_and_variables(seen):
    assert [host["groups"] for host in seen["hosts"]] == [["fake"], ["fake", "fake_edge"]]
    variables = seen["hosts"][1]["variables"]
    assert variables.pop("openshift_info")["provider"] == "fake"
    assert variables == {
        "ansible_connection": "local",
        "openshift_provider": "fake",
        "openshift_cluster": "shop/edge",
        "openshift_fake_project": "shop",
    }


def test_the_state_of_its_clusters_is_judged(seen):
    assert seen["statuses"] == ["pass", "warn"]
