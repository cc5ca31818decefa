# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A private cluster with no issuer, no identity for the operator and no peering beforehand."""

from ipaddress import ip_network

import pytest

from sandbox.azure.arm import SUBSCRIPTION
from sandbox.azure.identities import ROLES
from sandbox.azure.network import PEERINGS
from sandbox.hypershift.management import HUB, RELEASE, vnet

VAULT = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/hub-rg/providers/Microsoft.KeyVault/vaults/keys"
PEER = "Microsoft.Network/virtualNetworks/peer/action"
FROM_NOTHING = {
    "private_cluster_oidc_issuer_url": "",
    "private_cluster_signing_key": "",
    "private_access_create_peering": True,
}


def states(private):
    return [each["properties"]["peeringState"] for each in private.store.below("/subscriptions", PEERINGS)]


def test_one_approval_takes_it_from_nothing_and_a_destroy_back(playbook, inventory, private, workload_identity, writes):
    workload_identity()
    workload_identity()
    private.store.seed(HUB, vnet("10.0.0.0/16"))
    pools = [
        {"name": "private-hc", "labels": {"a": "1"}},
        {"name": "big", "instance_type": "Standard_D8s_v5", "replicas": 1},
    ]
    own = {"private_link_operator": {}, "private_link_create_identity": True, "openshift_nodepools": pools}
    inventory({"private-hc": FROM_NOTHING | own | {"private_cluster_remove_nat_subnet": True}})
    before = private.azure()
    with_kata = playbook(
        "production",
        "--check",
        kata_pools=["big"],
        kata_pull_secret=private.management.folder / "red-hat-pull-secret.json",
    )
    assert ("create", "kata-isolated") in with_kata.changes
    planned = playbook("production", "--check")
    assert ({("update", "private-hc"), ("create", "big")} <= set(planned.changes), writes()) == (True, [])

    first = playbook("production", openshift_approved_plan=planned.keep())
    assert set(planned.changes) <= set(first.changes)
    assert (states(private), "/blob/privatehc" in private.live["spec"]["issuerURL"]) == (["Connected"] * 2, True)
    # As in a second AAP job, which has none of the first one's files.
    (first.folder / "private-hc-signing-key.pem").unlink()
    writes()
    assert (playbook("private_cluster").changed, writes()) == ({"private-hc": 0}, [])

    planned = playbook("private_cluster_destroy", "--check")
    assert playbook("private_cluster_destroy", openshift_approved_plan=planned.keep()).changes == planned.changes
    identity = {"management_kubeconfig": private.kubeconfig, "state": "absent"}
    assert (
        private._module("hypershift_operator_identity", fails=True, **identity)["status"]["identity_unused"] == "fail"
    )
    private.install()
    private._module("hypershift_operator_identity", **identity)
    assert private.azure() == before


def test_no_issuer_is_made_for_identities_that_trust_another(playbook, inventory, private, writes):
    private.iam()
    inventory({"private-hc": FROM_NOTHING | {"private_access_create_peering": False}})
    writes()
    refused = playbook("private_cluster", fails=True)
    assert ("private_cluster_oidc_issuer_url" in refused.output, writes()) == (True, [])
    assert list(refused.folder.glob("*.pem")) == []


def test_two_new_clusters_fit_one_hub_unless_they_are_given_the_same_range(playbook, inventory, world, private, writes):
    twin = private.variables | {"openshift_cluster": "twin", "openshift_kubeconfig": "", "openshift_nodepools": []}
    twin |= {"private_cluster_external_dns_domain": "two.sandbox.example", "private_access_kubeconfig": "twin"}
    inventory({"private-hc": FROM_NOTHING, "twin": twin | FROM_NOTHING})
    steps = [step for each in playbook("production", "--check").report["clusters"] for step in each["steps"]]
    one, other = (
        ip_network(each["after"]["address_space"])
        for step in steps
        for each in step["changes"]
        if each["kind"] == "VNet"
    )
    assert not one.overlaps(other)
    refused = playbook("production", fails=True, private_cluster_vnet_cidr="10.20.0.0/16")
    assert ("[clusters_apart]" in refused.output, "addresses that VNet hub-rg/hub" in refused.output) == (True, True)
    assert writes() == []


def test_the_half_that_is_another_teams_is_left_to_them_and_a_rebuild_mends_ours(private, world):
    private.prepare()
    private.cluster(node_pool_replicas=0)
    limited, options = world.private.directory.limited, {"vnets": [HUB], "create_peering": True}
    limited[HUB] = [PEER]
    assert "az network vnet peering create" in str(private("private_link_peer", **options)["warnings"])
    assert states(private) == ["Initiated"]
    limited.clear()
    private("private_link_peer", **options)
    private.store.remove(private.store.below("/subscriptions", PEERINGS)[0]["id"])
    assert states(private) == ["Disconnected"]
    private("private_link_peer", **options)
    assert states(private) == ["Connected"] * 2
    assert private("private_link", state="absent", keep_if_used=True)["changes"] == []
    private("private_link_peer", state="absent", **options)
    assert states(private) == []


def test_an_identity_of_somebody_elses_gets_no_rights(private, module, workload_identity, writes):
    private.prepare()
    options = {"management_kubeconfig": private.kubeconfig, "nat_subnet_id": private.nat}
    assert module("hypershift_operator_identity", fails=True, **options)["status"]["operator_sign_in"] == "fail"
    workload_identity()
    workload_identity()
    private.store.seed(
        module("hypershift_operator_identity", check=True, **options)["identity_id"], {"location": "eastus2"}
    )
    assert (module("hypershift_operator_identity", fails=True, **options)["status"]["identity_owned"], writes()) == (
        "fail",
        [],
    )


@pytest.mark.usefixtures("upstream")
def test_etcd_is_encrypted_with_a_key_that_outlasts_the_cluster(private):
    private.store.seed(
        VAULT, {"location": "eastus2", "properties": {"tenantId": "t", "sku": {}, "enableRbacAuthorization": True}}
    )
    private.store.seed(f"{VAULT}/keys/etcd", {"properties": {"kty": "RSA"}})
    key = private.store.get(f"{VAULT}/keys/etcd")["properties"]["keyUriWithVersion"]
    private.management.install_operator(private.api, release="5.1")
    before, identities = private.azure(), private.iam(enable_kms=True)["workload_identities"]
    wrong = private.infra(workload_identities=identities, encryption_key_id=key[:-32] + "0" * 32, fails=True)
    assert wrong["status"]["encryption_key"] == "fail"
    infra = private.infra(workload_identities=identities, encryption_key_id=key)["infra"]
    assert len(private.store.below(VAULT, ROLES)) == 1

    options = {"infra": infra, "encryption_key_id": key, "endpoint_access": "Public", "wait": False}
    options |= {"endpoint_access_private_nat_subnet_id": None, "external_dns_domain": None}
    assert private.cluster(fails=True, **options)["status"]["encryption_key"] == "fail"
    options["release_image"] = RELEASE.replace("4.22.1", "4.23.0")
    private.cluster(**options)
    encryption = private.live["spec"]["secretEncryption"]
    assert (encryption["type"], encryption["kms"]["azure"]["workloadIdentity"]) == (
        "kms",
        {"clientID": identities["kmsClientID"]},
    )
    assert not private.cluster(**options)["changed"]
    private("hosted_cluster", state="absent")
    assert private.azure() == before
