"""The inventory plugin, through ansible-inventory."""

import json
import subprocess

import pytest
import yaml

from sandbox.azure.arm import OTHER_SUBSCRIPTION, SUBSCRIPTION, forbid
from sandbox.azure.aro_backend import HcpCluster
from tools.reference import ROOT

MANAGED = [{"provider": "aro_hcp"}, {"provider": "rosa"}]


@pytest.fixture
def discover(environment, tmp_path):
    def run(*flags, fails=False, **settings):
        path = tmp_path / "fleet.openshift.yml"
        path.write_text(yaml.safe_dump({"plugin": "runbook.openshift.clusters", "sources": MANAGED} | settings))
        environment["ANSIBLE_INVENTORY"] = str(path)
        streams = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        done = subprocess.run(["ansible-inventory", "--list", *flags], env=environment, check=False, **streams)
        assert (bool(done.returncode), "Traceback" in done.stderr) == (fails, False), done.stderr
        if fails:
            return " ".join(done.stderr.split())
        return json.loads(done.stdout, object_hook=lambda each: each.get("__ansible_unsafe", each))

    return run


def test_a_discovered_fleet_is_grouped_audited_and_never_torn_down(
    discover, playbook, private, user, world, writes, environment
):
    private.prepare()
    private.cluster(node_pool_replicas=1)
    example = yaml.safe_load((ROOT / "examples" / "fleet.openshift.yml").read_bytes())
    example["sources"][2]["management_kubeconfig"] = str(private.kubeconfig)
    example["sources"][3]["hub_kubeconfig"] = str(world.hub.kubeconfig)
    world.hub.cluster.api.ready()
    found = discover(**example)
    groups = {name: found[name]["hosts"] for name in ("aro_hcp", "rosa", "private_clusters", "acm", "region_eastus2")}
    assert {name: sorted(hosts) for name, hosts in groups.items()} == {
        "aro_hcp": ["aro-lab"],
        "rosa": ["rosa-classic", "rosa-hcp"],
        "private_clusters": ["private-hc"],
        "acm": ["edge", "factory", "imported", "local-cluster", "rosa-hcp"],
        "region_eastus2": ["aro-lab", "private-hc"],
    }
    merged = found["_meta"]["hostvars"]["rosa-hcp"]
    assert (merged["openshift_hub_cluster"], merged["openshift_provider"]) == ("billing", "rosa")
    assert merged["openshift_context_server"] == world.clusters["rosa-hcp"].url
    writes()
    for name in ("lab_teardown", "private_cluster_destroy", "nodepools"):
        assert set(playbook(name).changed.values()) == {0}
    access = {
        "openshift_management_kubeconfig": user(private.management.cluster, "runbook-management-audit"),
        "openshift_kubeconfig": user(private.management.guest("private-hc"), "runbook-audit", "runbook-alerts"),
    }
    audited = playbook("audit", "--limit=private-hc", **access)
    assert (audited.verdicts, [write for write in writes() if "portforward" not in write]) == (
        {"private-hc": "pass"},
        [],
    )


@pytest.mark.oldest
def test_filters_the_cache_and_a_clusters_text(discover, aro, environment, tmp_path, monkeypatch):
    document = aro.lab.document()
    monkeypatch.setattr(aro.lab, "document", lambda: document | {"tags": {"team": "{{ 7*7 }}"}})
    settings = {"cache": True, "cache_plugin": "ansible.builtin.jsonfile", "cache_connection": str(tmp_path / "cache")}
    settings |= {"filters": ["openshift_info.hosted | default(true)"], "compose": {"team": "openshift_info.tags.team"}}
    first = discover(**settings)
    assert (sorted(first["_meta"]["hostvars"]), first["_meta"]["hostvars"]["aro-lab"]["team"]) == (
        ["aro-lab", "rosa-hcp"],
        "{{ 7*7 }}",
    )
    aro.arm.faults.append(forbid("GET", "hcpOpenShiftClusters"))
    assert discover(**settings) == first
    command = ["ansible", "aro-lab", "-m", "debug", "-a", "msg={{team}}/{{openshift_info.tags.team}}"]
    said = subprocess.run(
        command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=True
    )
    assert "{{ 7*7 }}/{{ 7*7 }}" in said.stdout
    stored = json.dumps(first) + "".join(path.read_text() for path in (tmp_path / "cache").iterdir())
    assert [name for name in ("AZURE_SECRET", "OCM_CLIENT_SECRET") if environment[name] in stored] == []
    assert "403 AuthorizationFailed" in discover(fails=True)


def test_all_subscriptions(discover, aro, environment):
    aro.aro.clusters.append(HcpCluster("far", "other-rg", aro.lab.inside, subscription=OTHER_SUBSCRIPTION))
    assert discover(sources=MANAGED[:1])["aro_hcp"]["hosts"] == ["aro-lab"]
    del environment["AZURE_SUBSCRIPTION_ID"]
    hosts = discover(sources=[{"provider": "aro_hcp", "subscription_id": "All"}])["_meta"]["hostvars"]
    subscriptions = {name: own["openshift_subscription_id"] for name, own in hosts.items()}
    assert subscriptions == {"aro-lab": SUBSCRIPTION, "far": OTHER_SUBSCRIPTION}


def test_what_would_give_a_wrong_fleet_is_an_error(discover, aro):
    assert "holds a secret: ocm_token" in discover(sources=[{"provider": "rosa", "ocm_token": "x"}], fails=True)
    assert "fails for aro-lab" in discover(filters=["typo == 1"], fails=True)
    aro.aro.clusters.append(HcpCluster("aro-lab", "other-rg", aro.lab.inside))
    assert "Two clusters would be the host aro-lab" in discover(fails=True)
    named = discover(sources=MANAGED[:1], hostname="openshift_resource_group ~ '.' ~ openshift_cluster")
    assert named["aro_hcp"]["hosts"] == ["aro-lab-rg.aro-lab", "other-rg.aro-lab"]
