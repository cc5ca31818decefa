# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An ARO HCP cluster, from an empty subscription and back."""

import base64
import json

import pytest

from sandbox.azure.arm import SUBSCRIPTION
from sandbox.azure.identities import IDENTITIES, ROLES
from sandbox.hypershift.management import subnet, vnet
from sandbox.openshift.global_pull_secret import ADDITIONAL, auths_of

NETWORK = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/hub-rg/providers/Microsoft.Network"
VAULT = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/hub-rg/providers/Microsoft.KeyVault/vaults/shared"
OWN_NETWORK = {
    "subnet_id": f"{NETWORK}/virtualNetworks/own/subnets/nodes",
    "integration_subnet_id": f"{NETWORK}/virtualNetworks/own/subnets/link",
}
DELEGATED = {"delegations": [{"properties": {"serviceName": "Microsoft.RedHatOpenShift/hcpOpenShiftClusters"}}]}
AUTH = {"issuer_url": "https://login.example/v2.0", "console_client_id": "app", "console_client_secret": "s3cret-42"}


def bring_network(store, *, delegated=True, **nodes):
    store.seed(f"{NETWORK}/networkSecurityGroups/own", {"location": "eastus2"})
    nodes = subnet("nodes", "10.8.0.0/24", networkSecurityGroup={"id": f"{NETWORK}/networkSecurityGroups/own"}, **nodes)
    link = subnet("link", "10.8.1.0/24", **(DELEGATED if delegated else {}))
    store.seed(f"{NETWORK}/virtualNetworks/own", vnet("10.8.0.0/16", nodes, link))


def failed(result):
    return {name for name, status in result["status"].items() if status == "fail"}


def test_one_approval_takes_an_empty_subscription_to_a_finished_lab_and_back(
    playbook, inventory, new_aro, writes, world
):
    pools = [{"name": "main", "instance_type": "Standard_D4s_v5", "replicas": 2, "labels": {"tier": "web"}}]
    inventory({"aro-new": {"openshift_nodepools": pools}})
    before = new_aro.azure()
    planned = playbook("lab", "--check")
    assert writes() == []
    for change in ("aro-new-rg/aro-new", "main", "kata-nodepool", "kata-isolated"):
        assert ("create", change) in planned.changes
    assert planned.checks("cluster_state")["aro-new"]["status"] == "deferred"

    first = playbook("lab", openshift_approved_plan=planned.keep(), openshift_require_plan=True)
    assert set(planned.changes) <= set(first.changes)
    assert (len(new_aro.names(IDENTITIES)), len(new_aro.names(ROLES))) == (13, 28)
    assert (sorted(new_aro.live.pools), "a Kata pod ran" in first.output) == (["kata-nodepool", "main"], True)
    writes()
    assert (playbook("lab").changed, writes()) == ({"aro-new": 0}, [])

    refused = playbook("aro_hcp_cluster_destroy", fails=True, aro_hcp_cluster_confirm_destroy="aro-lab")
    assert "Nothing was destroyed" in refused.output
    planned = playbook("aro_hcp_cluster_destroy", "--check")
    assert writes() == []
    assert playbook("lab_teardown", openshift_approved_plan=planned.keep()).changes == planned.changes
    assert (new_aro.azure(), new_aro.live) == (before, None)


@pytest.mark.oldest
def test_a_location_and_a_version_are_enough_where_no_provider_is_registered(playbook, inventory, new_aro, world):
    inventory(
        {"aro-new": {"aro_hcp_cluster_pull_secret": "", "aro_hcp_cluster_infra": {"vault_visibility": "private"}}}
    )
    world.private.providers.unregister("Microsoft.RedHatOpenShift", "Microsoft.KeyVault")
    before = new_aro.azure()
    assert ("register", "Microsoft.KeyVault") in playbook("aro_hcp_cluster").changes
    assert (list(new_aro.live.pools), new_aro.names("privateendpoints")) == (["workers"], ["aro-new-vault"])
    playbook("aro_hcp_cluster_destroy")
    assert new_aro.azure() == before


def test_what_the_service_would_sit_on_is_refused_first(new_aro, writes, world):
    infra = new_aro.infra()["infra"]
    writes()

    def refusal(**options):
        return failed(new_aro.create(**{"infra": infra, "fails": True} | options))

    assert refusal(api_visibility="private") == {"aro_version"}
    assert refusal(version="4.29") == {"aro_version"}
    assert refusal(pod_cidr="10.0.0.0/14") == refusal(machine_cidr="10.9.0.0/16") == {"aro_ranges"}
    assert refusal(managed_resource_group="hub-rg") == refusal(managed_resource_group="mrg-aro-lab") == {"aro_unshared"}
    assert "YAML reads 4.20 as 4.2" in new_aro.create(infra=infra, version=4.20, fails=True)["msg"]
    misspelt = infra | {"data_plane_identities": {"disk": infra["service_identity"]}}
    assert "data_plane_identities lacks" in new_aro.create(infra=misspelt, fails=True)["msg"]
    new_aro.store.remove(new_aro.store.below(infra["key_vault_id"], ROLES)[0]["id"])
    assert refusal() == {"aro_infra"}
    assert failed(new_aro.infra(cluster="other", location="Mars Central", fails=True)) == {"aro_region"}
    assert failed(new_aro.infra(vnet_cidr="10.3.0.0/16", fails=True)) == {"network_unchanged"}
    assert failed(new_aro.infra(vault_visibility="Private", fails=True)) == {"aro_vault"}
    world.private.directory.may_assign = False
    assert failed(new_aro.infra(fails=True)) == {"role_rights"}
    world.private.directory.may_assign = True
    world.private.providers.unregister("Microsoft.Storage")
    world.private.directory.limited[f"/subscriptions/{SUBSCRIPTION}"] = []
    assert "resource_providers" in failed(new_aro.infra(fails=True))
    assert writes() == []


def test_a_creation_that_lacks_a_role_says_so_and_goes_on_once_that_is_repaired(new_aro, playbook, inventory, writes):
    infra = new_aro.infra()["infra"]
    new_aro.create(infra=infra, wait_timeout=1, fails=True)
    ingress = new_aro.store.get(infra["control_plane_identities"]["ingress"])["properties"]["principalId"]
    (role,) = (
        each for each in new_aro.store.below(new_aro.group, ROLES) if each["properties"]["principalId"] == ingress
    )
    new_aro.store.remove(role["id"])
    new_aro.live.state = "Provisioning"
    stuck = new_aro.cluster(wait_timeout=5, fails=True)
    assert (
        "RequirementsValid is False: Control plane operators missing required permissions: ['ingress']" in stuck["msg"]
    )

    inventory({"aro-new": {}})
    writes()
    playbook("aro_hcp_cluster")
    assert [write.rpartition("/")[2] for write in writes() if write.startswith("PUT")] == [role["name"], "workers"]


def test_a_failed_creation_gives_the_services_reason_and_is_not_repeated(new_aro, aro):
    aro.lifecycle.failure = "[hypershiftHostedCluster] etcd has no quorum"
    assert "etcd has no quorum" in new_aro.create(fails=True)["msg"]
    assert new_aro.cluster()["status"]["cluster_state"] == "warn"


def test_what_can_change_is_changed_once_and_the_rest_is_refused(new_aro, module, aro, writes, tmp_path):
    """KUBECONFIG is for another cluster."""
    secrets = {"pull_secret": aro.sandboxed.pull_secret_file, "external_auth": AUTH}
    made = new_aro.create(max_nodes_total=9, authorized_cidrs=["127.0.0.1"], tags={"team": "a"}, **secrets)
    api = new_aro.live.inside.api
    console = api.get("/api/v1/namespaces/openshift-config/secrets/entra-console-openshift-console")
    assert (base64.b64decode(console["data"]["clientSecret"]), "s3cret-42" in json.dumps(made)) == (b"s3cret-42", False)
    assert "registry.redhat.io" in auths_of(api.get(ADDITIONAL))
    assert (
        new_aro.cluster(**secrets)["changed"],
        new_aro.cluster(check=True, **secrets)["status"]["cluster_access"],
    ) == (False, "warn")

    module("cluster_kubeconfig", cluster="aro-new", dest=tmp_path / "admin")
    wanted = secrets | {
        "kubeconfig": tmp_path / "admin",
        "max_nodes_total": "20",
        "authorized_cidrs": [],
        "tags": {"cost": 7},
    }
    wanted |= {"external_auth": {"cli_client_id": "cli", "groups_claim": "groups"}, "revoke_credentials": "INC-1"}
    writes()
    planned = new_aro.cluster(check=True, **wanted)
    assert writes() == []
    assert new_aro.cluster(**wanted)["changes"] == planned["changes"]
    assert [change["action"] for change in planned["changes"]] == ["update", "update", "revoke"]
    auth = new_aro.live.auths["entra"][0]
    assert ([each["clientId"] for each in auth["clients"]], auth["issuer"]["audiences"]) == (["app", "cli"],) * 2
    assert ({"team": "a", "cost": "7"}.items() <= new_aro.live.tags.items(), new_aro.live.max_nodes_total) == (True, 20)
    writes()
    assert not new_aro.cluster(**wanted | {"version": "4.20", "location": "East US 2"})["changed"]

    assert new_aro.cluster(check=True, authorized_cidrs="192.0.2.0/24")["status"]["aro_api_access"] == "warn"
    assert "pod_cidr is 10.128.0.0/14, not 10.64.0.0/14" in new_aro.cluster(pod_cidr="10.64.0.0/14", fails=True)["msg"]
    assert "cluster_upgrade" in new_aro.cluster(version="4.22", fails=True)["msg"]
    assert "from 4.22 on" in new_aro.cluster(key_version="a" * 32, fails=True)["msg"]
    assert failed(new_aro.cluster(external_auth=AUTH | {"name": "second"}, fails=True)) == {"aro_external_auth"}
    mirrors = [{"source": "quay.io/a", "mirrors": ["mirror.example/a"]}]
    assert "[pod_checks]" in new_aro.cluster(image_digest_mirrors=mirrors, fails=True)["msg"]
    other = aro.lab.inside.admin_kubeconfig
    assert failed(new_aro.cluster(kubeconfig=other, fails=True, **secrets)) == {"same_cluster"}
    assert writes() == []


def test_a_network_and_a_vault_that_are_given_get_only_roles_and_a_key(new_aro, writes):
    store, options = new_aro.store, OWN_NETWORK | {"key_vault_id": VAULT}
    assert failed(new_aro.infra(fails=True, **options)) == {"given_resources"}
    store.seed(VAULT, {"location": "eastus2", "properties": {"tenantId": "t", "sku": {}}})
    bring_network(store, delegated=False)
    assert (failed(new_aro.infra(fails=True, **options)), writes()) == ({"aro_network", "aro_vault"}, [])

    store.items[VAULT.lower()]["properties"]["enableRbacAuthorization"] = True
    store.seed(f"{NETWORK}/routeTables/own", {"location": "eastus2"})
    bring_network(store, routeTable={"id": f"{NETWORK}/routeTables/own"})
    before = new_aro.azure()
    infra = new_aro.infra(**options)["infra"]
    assert (infra["machine_cidr"], len(store.below(f"{NETWORK}/routeTables/own", ROLES))) == ("10.8.0.0/16", 1)
    new_aro.create(infra=infra)
    assert failed(new_aro.infra(cluster="second", fails=True, **OWN_NETWORK)) == {"aro_unshared"}
    assert failed(new_aro.infra(fails=True)) == {"immutable"}
    assert failed(new_aro.infra(state="absent", fails=True, **options)) == {"cluster_gone"}

    new_aro.cluster(state="absent")
    assert new_aro.infra(state="absent", **options)["status"]["left_behind"] == "warn"
    assert new_aro.azure().keys() - before.keys() == {f"{VAULT}/keys/aro-new-etcd".lower()}


def test_only_what_is_ours_is_deleted(new_aro, module, writes):
    assert failed(module("aro_hcp_cluster", cluster="aro-lab", state="absent", fails=True)) == {"cluster_owned"}
    assert module("aro_hcp_infra", cluster="aro-lab")["infra"] is None
    assert (module("aro_hcp_infra", cluster="aro-lab", state="absent")["changes"], writes()) == ([], [])

    store, version = new_aro.store, new_aro.infra()["infra"]["key_version"]
    network = f"{new_aro.group}/providers/Microsoft.Network"
    store.seed(f"{network}/virtualNetworks/aro-new-vnet/subnets/theirs", subnet("theirs", "10.0.7.0/24"))
    store.locks.add(new_aro.group)
    assert failed(new_aro.infra(state="absent", fails=True)) == {"network_unused", "not_locked"}
    store.locks.clear()
    store.remove(f"{network}/virtualNetworks/aro-new-vnet/subnets/theirs")
    store.seed(f"{network}/publicIPAddresses/theirs", {"location": "eastus2"})
    assert new_aro.infra(state="absent", purge_vault=False)["status"]["left_behind"] == "warn"
    assert [each["name"] for key, each in store.items.items() if "aro-new-rg" in key] == ["aro-new-rg", "theirs"]

    assert new_aro.infra()["infra"]["key_version"] == version, "the deleted vault is recovered"
    store.items[f"{network}/networkSecurityGroups/aro-new-nsg".lower()]["tags"] = {}
    assert failed(new_aro.infra(fails=True)) == {"infra_owned"}


def test_two_new_clusters_on_one_subnet_stop_before_the_first_write(playbook, inventory, new_aro, world, writes):
    bring_network(new_aro.store)
    own = world.azure.new_host_variables() | {"aro_hcp_cluster_infra": OWN_NETWORK, "openshift_resource_group": ""}
    own |= {"openshift_nodepools": [], "kata_pull_secret": ""}
    inventory({"aro-new": own, "twin": own | {"openshift_cluster": "twin"}})
    played = playbook("production", fails=True)
    assert ("[clusters_apart] This run also creates the cluster of host" in played.output, writes()) == (True, [])
