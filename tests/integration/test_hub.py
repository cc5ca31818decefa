"""Finding clusters on an ACM hub, and getting into them through it."""

import json
from functools import partial

import pytest
import yaml

from sandbox.acm.agents import ACCOUNTS
from tools.reference import ROOT

RBAC = "/apis/rbac.authorization.k8s.io/v1"
ROLES = list(yaml.safe_load_all((ROOT / "examples" / "rbac" / "cluster.yml").read_bytes()))


@pytest.fixture
def hub(world):
    world.hub.cluster.api.ready()
    world.clusters["onprem"].api.ready()
    return world.hub


@pytest.fixture
def through(module, hub):
    return partial(module, hub_kubeconfig=hub.kubeconfig, hub_cluster="factory")


def test_an_account_is_made_used_and_removed(through, hub, world, writes, user):
    through = partial(through, hub_kubeconfig=user(hub.cluster, "runbook-hub-audit", "runbook-hub-access"))
    through = partial(through, hub_service_account="runbook-openshift")
    unread = through("cluster_health_info")
    assert (unread["status"], "cluster_access_create_user" in str(unread["checks"])) == (
        {"cluster_access": "unknown"},
        True,
    )
    access = partial(through, "hub_access", cluster_roles=ROLES[:2])
    assert (len(access(check=True)["changes"]), writes()) == (2, [])
    assert access()["status"] == {"hub_objects_owned": "pass", "hub_agent": "pass", "hub_rights": "pass"}
    assert access()["changed"] is False
    assert (
        hub.cluster.api.get(f"{ACCOUNTS.format('factory')}/runbook-openshift")["spec"]["rotation"]["validity"]
        == "1h0m0s"
    )
    health = through("cluster_health_info", cluster_id=world.clusters["onprem"].uuid)
    assert (health["status"]["alerts"], health["status"]["nodes_ready"], "health_rights" in health["status"]) == (
        "pass",
        "pass",
        False,
    )

    assert [change["kind"] for change in access(cluster_roles=ROLES[:1])["changes"]] == ["ManifestWork"]
    assert through("cluster_health_info")["status"]["alerts"] == "unknown"
    assert (len(access(state="absent")["changes"]), access(state="absent")["changed"]) == (2, False)
    assert "runbook-openshift:" not in json.dumps(world.clusters["onprem"].api.items(f"{RBAC}/clusterroles"))


def test_what_is_refused_before_any_write(through, hub, world, writes):
    access = partial(through, "hub_access", cluster_roles=ROLES[:1], fails=True)
    theirs = {"apiVersion": "authentication.open-cluster-management.io/v1beta1", "kind": "ManagedServiceAccount"}
    hub.cluster.api.create(ACCOUNTS.format("factory"), theirs | {"metadata": {"name": "ci"}, "spec": {"rotation": {}}})
    assert access(hub_service_account="ci", state="absent")["status"]["hub_objects_owned"] == "fail"
    assert access(hub_cluster="edge")["status"]["hub_agent"] == "fail"
    assert access(cluster_id=world.clusters["rosa-hcp"].uuid)["status"]["cluster_id"] == "fail"
    assert (access(hub_cluster="typo")["failure"]["code"], writes()) == ("not_found", [])


def test_a_hub_token_opens_a_cluster_that_has_bound_its_name(through, hub, world, user):
    kubeconfig, cluster = user(hub.cluster, "runbook-hub-audit"), world.clusters["onprem"]
    user(cluster, "runbook-audit")
    name = "cluster:hub:system:serviceaccount:default:runbook-hub-audit"
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "runbook-audit"},
        "subjects": [{"kind": "User", "name": name}],
    }
    cluster.api.create(f"{RBAC}/clusterrolebindings", {"metadata": {"name": "from-the-hub"}, **binding})
    health = partial(through, "cluster_health_info", hub_kubeconfig=kubeconfig, alerts="skip")
    assert (health()["status"]["operators_available"], "health_rights" in health()["status"]) == ("pass", False)
    assert "needs a token and a direct connection" in str(health(alerts="route")["checks"])


def test_from_a_hubs_kubeconfig_to_an_audit_and_an_inventory(playbook, hub, environment, tmp_path, writes):
    (tmp_path / "inventory").mkdir()
    source = {"plugin": "runbook.openshift.clusters", "sources": [{"hub_kubeconfig": str(hub.kubeconfig)}]}
    (tmp_path / "inventory" / "fleet.openshift.yml").write_text(yaml.safe_dump(source))
    environment["ANSIBLE_INVENTORY"] = str(tmp_path / "inventory")
    dates = {"audit_end_of_life": {"4.20": "2099-01-01"}}
    audited = playbook("audit", "--limit=factory,edge", cluster_access_create_user=True, fails=True, **dates)
    assert audited.verdicts == {"factory": "pass", "edge": "fail"}
    assert "Cluster edge is not available on the hub" in audited.output
    writes()
    playbook("adopt", "--limit=factory", adopt_dir="inventory")
    variables = yaml.safe_load((tmp_path / "inventory" / "host_vars" / "factory.yml").read_bytes())
    assert (variables, writes()) == ({"openshift_cluster_id": hub.managed["factory"].uuid}, [])
