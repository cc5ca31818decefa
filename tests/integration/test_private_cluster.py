"""The playbooks for private clusters, through the real ansible-playbook."""

import json
from pathlib import Path

import pytest

from sandbox.hypershift.management import HUB, vnet

ONLY = ("--limit", "private-hc")


def test_check_run_rerun_and_teardown(playbook, private, writes):
    private.store.seed(HUB, vnet("10.0.0.0/16"))
    before, own = private.azure(), {"private_cluster_vnet_cidr": "10.20.0.0/16", "private_access_kubeconfig": "admin"}
    planned = playbook("lab", *ONLY, "--check", "--diff", **own)
    assert (planned.report["verdict"], planned.changed, writes()) == ("deferred", {"private-hc": 7}, [])
    plan = planned.changes

    # As from Vault.
    secrets = {
        name: Path(private.variables[name]).read_text()
        for name in ("private_cluster_pull_secret", "private_cluster_signing_key")
    }
    first = playbook("lab", *ONLY, "-vvv", **own, **secrets)
    assert (first.changes, first.changed) == (plan, {"private-hc": 7})
    assert all(
        each in first.output for each in ("3/5 conditions, next AzurePrivateDNSAvailable", "Traced 2 nodes to 1 pool")
    )
    hidden = [
        secrets["private_cluster_signing_key"].splitlines()[1],
        "c2FuZGJveA",
        private.management.store.arm.login.secret,
    ]
    assert not [each for each in hidden if each in first.output.partition("PLAY [")[2] + json.dumps(first.report)]
    assert ("deferred" in str(first.report), (first.folder / "admin").exists()) == (False, True)
    page = (first.folder / "reports" / "report.html").read_text()
    assert all(
        f"<b>{hop}</b>" in page
        for hop in ("Workers", "Private endpoint", "Private Link service", "Load balancer", "API server")
    )

    # The role's own defaults are only for a new cluster.
    private("hosted_cluster", endpoint_access="PublicAndPrivate", node_pool_replicas=3)
    writes()
    assert (playbook("private_cluster", **own).changed, writes()) == ({"private-hc": 0}, [])
    assert playbook("private_cluster_destroy", private_cluster_confirm_destroy="").changes == []
    assert playbook("lab_teardown", *ONLY, openshift_lab=False).changes == []
    assert (
        "Nothing was destroyed"
        in playbook("private_cluster_destroy", fails=True, private_cluster_confirm_destroy="other").output
    )
    plan = playbook("private_cluster_destroy", "--check").changes
    assert writes() == []
    assert playbook("lab_teardown", *ONLY).changes == plan
    after = private.azure()
    assert after.pop(private.nat.lower())
    assert (after, private.live) == (before, {})


@pytest.mark.oldest
def test_a_fault_in_the_last_step_stops_the_first_write(playbook, private, writes):
    private.store.seed(HUB, vnet("10.0.0.0/16"))
    played = playbook("private_cluster", fails=True)
    assert "[peer_range] VNet hub-rg/hub (10.0.0.0/16) overlaps" in played.output
    assert (played.changed, writes()) == ({"private-hc": 0}, [])


def test_a_vnet_in_the_pods_range_stops_it_before_the_vnet_exists(playbook, private, writes):
    played = playbook("private_cluster", fails=True, private_cluster_vnet_cidr="10.132.0.0/16")
    assert ("overlaps the nodes' subnet 10.132.0.0/24" in played.output, writes()) == (True, [])


def test_what_cannot_be_read_stops_it_too(playbook, private, writes, world):
    played = playbook("private_cluster", fails=True, private_cluster_oidc_issuer_url="https://127.0.0.1:1/oidc")
    assert ("[oidc_issuer] No answer from https://127.0.0.1:1" in played.output, writes()) == (True, [])


def test_a_creation_that_stopped_half_way_is_destroyed(playbook, private):
    before = private.azure()
    private.infra()
    playbook("private_cluster_destroy")
    assert private.azure() == before


def test_a_dictionary_of_options_cannot_destroy(playbook, writes):
    refused = playbook("private_cluster", fails=True, private_link_subnet={"state": "absent"})
    assert "sets state, which is the role's to set" in refused.report["clusters"][0]["steps"][-1]["error"]
    assert writes() == []
