"""Variables that are nearly ours, and which variables a bundle hands over."""

import re
from types import SimpleNamespace

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.plugin_utils._handover import Handover
from ansible_collections.runbook.openshift.plugins.plugin_utils._variables import (
    known_names,
    misspelt,
    name_checks,
    refuse_misspelt_guards,
)
from tools.reference import ROOT

pytestmark = pytest.mark.oldest


@pytest.mark.parametrize(
    ("name", "meant", "status"),
    [
        ("openshift_node_pools", "openshift_nodepools", "warn"),
        ("infra_node_state", "infra_nodes_state", "warn"),
        ("nodepool_prune", "nodepools_prune", "warn"),
        ("openshift_aproved_plan", "openshift_approved_plan", "fail"),
        ("openshift_approval_plan", "openshift_approved_plan", "fail"),
        ("opneshift_deadline", "openshift_deadline", "fail"),
        ("openshift_clusterID", "openshift_cluster_id", "fail"),
        ("production_cannary", "production_canary", "fail"),
    ],
)
def test_a_name_that_is_nearly_ours(name, meant, status):
    found = misspelt([name], None)
    assert found == {name: meant}
    assert [(check.id, check.status) for check in name_checks(found)] == [("variable_names", status)]
    if status == "fail":
        with pytest.raises(InputError, match=f"was {meant} meant"):
            refuse_misspelt_guards([name], lambda _: None)
    assert misspelt([name], f"other, {name}") == {}


def test_a_users_own_names_are_left_alone():
    own = ["openshift_version", "openshift_cluster_name", "openshift_cluster_ip", "openshift_nodes", "cluster_name"]
    assert misspelt([*own, *known_names(), "openshift_approved_plans"], None) == {}


def test_every_variable_that_the_yaml_reads_is_known():
    texts = [path.read_text() for folder in ("roles", "playbooks") for path in (ROOT / folder).rglob("*.yml")]
    used = {name for text in texts for name in re.findall(r"(?<![.\w])openshift_\w+", text)}
    assert used - known_names() == set()


def test_a_bundle_has_only_known_variables_and_nothing_from_a_vault(tmp_path):
    secrets = [("default", VaultSecret(b"a password"))]
    (tmp_path / "vault.yml").write_bytes(VaultLib(secrets).encrypt("tenant: hush\nopenshift_client_id: hush\n"))
    (tmp_path / "vars.yml").write_text(
        'openshift_aws_secret_access_key: "{{ vault_aws }}"\n'
        'openshift_subscription_id: "{{ vault_subscription }}"\n'
        'indirect: "{{ tenant }}"\n'
        'openshift_tenant: "{{ indirect }}"\n'
        "openshift_cluster: shop\n"
    )
    loader = DataLoader()
    loader.set_vault_secrets(secrets)
    raw = {**loader.load_from_file(str(tmp_path / "vault.yml")), **loader.load_from_file(str(tmp_path / "vars.yml"))}
    handover = Handover(SimpleNamespace(raw_get=lambda _: raw), {"all": ["a"]}, lambda value, _: str(value))
    withheld = ["openshift_client_id", "openshift_subscription_id", "openshift_tenant"]
    assert handover.inventory["all"]["hosts"]["a"] == {
        "openshift_cluster": "shop",
        **{name: {"__secret__": f"secret_a_{name}"} for name in withheld},
    }
    assert handover.left_out == {"openshift_aws_secret_access_key", "indirect", "tenant"}
