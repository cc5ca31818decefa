"""cluster_kubeconfig on ROSA, and a credential that is kept in memory."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import yaml

from sandbox.kubernetes.api import eventually

OURS = "runbook-openshift"
PASSWORD = "Chosen-by-the-user-1"


@pytest.fixture
def issue(module, hcp, tmp_path):
    return partial(module, "cluster_kubeconfig", provider="rosa", cluster="rosa-hcp", dest=tmp_path / "kubeconfig")


@pytest.fixture
def accounts(rosa):
    return rosa.access.accounts[rosa.hcp.id]


def actions(result):
    return [(change["action"], change["kind"]) for change in result["changes"]]


def test_break_glass(issue, module, rosa, accounts, writes, tmp_path):
    rosa.hcp.external_auth = True
    assert (actions(issue(check=True)), writes()) == ([("create", "kubeconfig")], [])
    result = issue(min_validity_minutes=30)
    life = datetime.fromisoformat(result["expires_at"]) - datetime.now(UTC)
    assert timedelta(minutes=145) < life <= timedelta(minutes=150)
    assert module("boundary_info", kubeconfig=tmp_path / "kubeconfig")["hosted"] is True
    assert (issue(min_validity_minutes=30)["changed"], len(accounts.break_glass)) == (False, 1)
    writes()
    assert (actions(issue(state="absent")), writes()) == ([("delete", "kubeconfig")], [])


@pytest.mark.oldest
def test_our_own_user_is_made_only_when_asked_and_can_be_removed(issue, module, rosa, accounts, writes, tmp_path):
    theirs = rosa.access.add_provider(rosa.hcp, "cluster-admin", {"cluster-admin": PASSWORD})
    refused = issue(fails=True)
    assert (refused["failure"]["code"], "create_user" in refused["msg"], writes()) == ("no_credentials", True, [])
    planned = [("create", "cluster user"), ("grant", "cluster user"), ("create", "kubeconfig")]
    assert (actions(issue(create_user=True, check=True)), writes()) == (planned, [])
    made = issue(create_user=True)
    assert actions(made) == planned
    assert module("infra_placement_info", kubeconfig=tmp_path / "kubeconfig")["status"]["cluster_flavor"] == "pass"
    (token,) = accounts.tokens
    assert token not in json.dumps(made)
    assert issue(create_user=True)["changed"] is False

    kept = (tmp_path / "kubeconfig").read_text()
    (tmp_path / "kubeconfig").unlink()
    assert actions(issue()) == [("update", "cluster user"), ("create", "kubeconfig")]
    assert actions(issue(state="absent")) == [("delete", "cluster user"), ("delete", "kubeconfig")]
    assert (list(accounts.providers), accounts.members, issue(state="absent")["changed"]) == ([theirs["id"]], {}, False)
    assert len(accounts.providers[theirs["id"]][1][0].passwords) == 1
    # The API server remembers a token's groups for ten seconds.
    eventually(lambda: module("boundary_info", kubeconfig_content=kept)["hosted"] is None, "the rights to end", pause=2)


def test_another_users_password_is_tried_once_and_never_set(issue, rosa, writes, tmp_path):
    rosa.access.add_provider(rosa.hcp, "people", {"auditor": PASSWORD})
    assert "refused user auditor" in issue(username="auditor", password="Not-the-password-1", fails=True)["msg"]
    assert (
        "cannot make the user auditor"
        in issue(username="auditor", password=PASSWORD, create_user=True, fails=True)["msg"]
    )
    assert (actions(issue(username="auditor", password=PASSWORD)), writes()) == ([("create", "kubeconfig")], [])
    assert yaml.safe_load((tmp_path / "kubeconfig").read_bytes())["users"][0]["user"]["token"].startswith("sha256~")


def test_a_namesake_gets_no_rights_and_a_shared_provider_is_not_deleted(issue, rosa, accounts):
    accounts.identities[OURS] = "company-ldap"
    assert "no token" in issue(create_user=True, wait_timeout=8, fails=True)["msg"]
    assert accounts.members == {}
    accounts.providers.clear()
    rosa.access.add_provider(rosa.hcp, OURS, {OURS: PASSWORD, "guest": PASSWORD})
    assert issue(state="absent", fails=True)["status"] == {"own_user": "fail"}


def test_an_audit_with_only_the_clouds_sign_in_leaves_no_credential(
    playbook, inventory, hcp, accounts, environment, tmp_path
):
    inventory({"rosa-hcp": {"openshift_kubeconfig": None}})
    environment["TMPDIR"] = str(tmp_path)
    del environment["KUBECONFIG"]
    checked = playbook("audit", "--check", cluster_access_create_user=True)
    attention = (tmp_path / "reports" / "report.md").read_text().partition("## Needs attention")[2].partition("##")[0]
    assert (checked.verdicts, accounts.providers, attention.count("**unknown**")) == ({"rosa-hcp": "unknown"}, {}, 1)
    assert "has no user of ours" in checked.output

    audited = playbook("audit", "-vvv", cluster_access_create_user=True)
    assert (audited.verdicts, audited.checks("alerts")["rosa-hcp"]["status"]) == ({"rosa-hcp": "pass"}, "pass")
    left = audited.output + "".join(path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file())
    (token,), ((_, (user,)),) = accounts.tokens, accounts.providers.values()
    assert (token in left, user.passwords[0][1] in left) == (False, False)
    playbook("cluster_access", cluster_access_state="absent")
    assert (accounts.providers, accounts.members) == ({}, {})


def test_a_credential_is_not_returned_to_a_task_that_would_show_it(playbook, writes):
    task = {"runbook.openshift.cluster_kubeconfig": {"provider": "aro_hcp", "cluster": "aro-lab"}}
    assert ("has no no_log" in playbook([task], fails=True).output, writes()) == (True, [])
