"""A hosted cluster's identities and infrastructure in Azure."""

import json
import uuid
from importlib import import_module

import flask
import pytest
import yaml

from sandbox.azure.arm import SUBSCRIPTION
from sandbox.azure.identities import CREDENTIALS, IDENTITIES, ROLES
from sandbox.azure.store import kind_of
from sandbox.hypershift.management import DNS_GROUP, HUB, subnet, vnet
from sandbox.web import Fault

DEMO = {"cluster": "demo", "infra_id": "x1"}
GROUPS = f"/subscriptions/{SUBSCRIPTION}/resourceGroups"
VNET = f"{GROUPS}/demo-vnet-x1/providers/Microsoft.Network/virtualNetworks/demo-x1"
BALANCER = f"{GROUPS}/demo-x1/providers/Microsoft.Network/loadBalancers/x1"
SCOPES = {
    "cloud-provider": "demo-x1 demo-nsg-x1 demo-vnet-x1",
    "ingress": "demo-x1 demo-vnet-x1 dns-rg",
    "cpo": "demo-x1 demo-nsg-x1 demo-vnet-x1",
    "azure-file": "demo-x1 demo-nsg-x1 demo-vnet-x1",
    "azure-disk": "demo-x1",
    "cncc": "demo-x1 demo-vnet-x1",
    "ciro": "demo-x1",
    "capz": "demo-x1 demo-vnet-x1",
}
MODELS = {
    "virtualnetworks": "network VirtualNetwork",
    "virtualnetworks/subnets": "network Subnet",
    "networksecuritygroups": "network NetworkSecurityGroup",
    "publicipaddresses": "network PublicIPAddress",
    "loadbalancers": "network LoadBalancer",
    "privatednszones": "privatedns PrivateZone",
    "privatednszones/virtualnetworklinks": "privatedns VirtualNetworkLink",
    "resourcegroups": "resource.resources ResourceGroup",
    IDENTITIES: "msi Identity",
    CREDENTIALS: "msi FederatedIdentityCredential",
    ROLES: "authorization RoleAssignmentCreateParameters",
}


def untag(private):
    """As if the hypershift program had made everything."""
    for resource in private.store.items.values():
        resource.pop("tags", None)


def leaves(value, path=""):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    return {(path, value)} if items is None else {leaf for key, item in items for leaf in leaves(item, f"{path}/{key}")}


@pytest.mark.oldest
def test_names_files_and_removal(private, world, writes, tmp_path):
    before, arm = private.azure(), world.azure.arm
    seen, arm.latency = len(arm.requests), 0.03
    planned = private.iam(**DEMO, output_file="identities.json", check=True)
    assert (planned["workload_identities"]["disk"], writes()) == ({"clientID": "(known after apply)"}, [])
    assert private.iam(**DEMO, output_file="identities.json")["changes"] == planned["changes"]
    options = DEMO | {"workload_identities_file": "identities.json", "output_file": "infra.json"}
    planned = private.infra(**options, check=True)
    assert private.infra(**options)["changes"] == planned["changes"]
    assert {each["status"] for each in arm.requests[seen:] if each["method"] == "PUT"} == {201}

    suffixes = [
        "cloud-provider",
        "control-plane-operator",
        "disk",
        "file",
        "image-registry",
        "ingress",
        "network",
        "node-pool-mgmt",
    ]
    assert private.names(IDENTITIES) == [f"demo-{each}-x1" for each in suffixes]
    ends = [f"{kind}-fed-id-{part}" for kind in ("disk", "file") for part in ("node", "operator", "controller")]
    ends += [f"{each}-fed-id" for each in ("ingress", "cloud-provider", "node-pool-mgmt", "network", "cpo")]
    assert private.names(CREDENTIALS) == sorted(
        f"demo-{end}" for end in (*ends, "image-registry-fed-id-registry", "image-registry-fed-id-operator")
    )
    roles = [f"x1-{part}-{GROUPS}/{group}" for part, groups in SCOPES.items() for group in groups.split()]
    assert (len(roles), private.names(ROLES)) == (
        18,
        sorted(str(uuid.uuid5(uuid.NAMESPACE_DNS, each)) for each in roles),
    )

    text = (tmp_path / "identities.json").read_text()
    assert list(json.loads(text)) == [
        "imageRegistry",
        "ingress",
        "file",
        "disk",
        "nodePoolManagement",
        "cloudProvider",
        "network",
        "controlPlaneOperator",
    ]
    assert (text.startswith('{\n  "imageRegistry": {\n'), text[-1]) == (True, "}")
    infra = yaml.safe_load((tmp_path / "infra.json").read_bytes())
    assert (infra["region"], infra["subnetID"], infra["workloadIdentities"]) == (
        "eastus2",
        f"{VNET}/subnets/default",
        json.loads(text),
    )
    assert (list(infra), (tmp_path / "infra.json").stat().st_mode & 0o777) == (sorted(infra), 0o600)

    # Each field that we sent is one that the SDK's own model has. The newest models keep any field.
    for request in (each for each in arm.requests[seen:] if each["method"] == "PUT"):
        package, name = MODELS[kind_of(request["path"])].split()
        model = getattr(import_module(f"azure.mgmt.{package}.models"), name)
        if hasattr(model, "deserialize"):
            assert leaves(request["body"]) <= leaves(model.deserialize(request["body"]).serialize())

    writes()
    assert not private.iam(**DEMO, output_file="identities.json")["changed"]
    assert (private.infra(**options)["changed"], writes()) == (False, [])
    planned = private.infra(**DEMO, state="absent", check=True)
    assert "identity demo-disk-x1" in planned["changes"][18]["before"]["holds"]
    assert private.infra(**DEMO, state="absent")["changes"] == planned["changes"]
    assert private.azure() == before


def test_what_was_added_later_stays_and_what_is_missing_returns(private):
    private.infra(**DEMO, vnet_cidr="10.20.0.0/22")
    private.store.seed(f"{VNET}/subnets/own", subnet("own", "10.20.1.0/24"))
    private.store.items[BALANCER.lower()]["properties"]["loadBalancingRules"] = [{"name": "router"}]
    private.store.items[BALANCER.lower()]["properties"]["provisioningState"] = "Failed"
    private.store.remove(f"{GROUPS}/demo-x1/providers/Microsoft.ManagedIdentity/userAssignedIdentities/demo-disk-x1")
    changes = [(each["action"], each["kind"]) for each in private.infra(**DEMO)["changes"]]
    assert changes == [("retry", "load balancer"), ("delete", "role assignment"), ("create", "role assignment")]
    assert private.store.get(BALANCER)["properties"]["loadBalancingRules"] == [{"name": "router"}]
    assert [each["name"] for each in private.store.get(VNET)["properties"]["subnets"]] == ["default", "own"]
    refused = private.infra(**DEMO, vnet_cidr="10.0.0.0/16", fails=True)
    assert refused["status"]["network_unchanged"] == "fail"
    assert "has the range 10.20.0.0/22, not 10.0.0.0/16" in refused["msg"]


def test_throttling_and_a_time_out_are_resumed(private, world):
    arm, error = (
        world.azure.arm,
        {"error": {"code": "SubscriptionRequestsThrottled", "message": "Please try again after 1"}},
    )
    arm.faults.append(Fault("PUT", "demo-cpo-fed-id", 429, error, times=5, headers={"Retry-After": "1"}))
    unknown = {"error": {"code": "PrincipalNotFound", "message": "It does not exist in the directory."}}
    arm.faults.append(Fault("PUT", "dns-rg/.*roleAssignments", 400, unknown, times=2))
    identities = private.iam(**DEMO)["workload_identities"]
    stopped = private.infra(**DEMO, workload_identities=identities, wait_timeout=0, fails=True)
    rest = private.infra(**DEMO, workload_identities=identities)
    assert stopped["failure"]["code"] == "timeout"
    assert (len(private.names(CREDENTIALS)), len(stopped["changes"]) + len(rest["changes"])) == (13, 27)


def test_a_write_that_names_a_busy_resource_is_sent_again(private, world):
    private.infra(**DEMO)
    private.store.remove(BALANCER)
    arm, address = world.azure.arm, private.store.below("/subscriptions", "publicipaddresses")[0]["id"].lower()
    seen = len(arm.requests)

    def someone_else(path):
        """Their update of the address lasts from our first try to our second."""
        if flask.request.method == "PUT" and path.lower() == BALANCER.lower():
            tried = any(each["method"] == "PUT" for each in arm.requests[seen:])
            private.store.items[address]["properties"]["provisioningState"] = "Succeeded" if tried else "Updating"

    private.store.guards.append(someone_else)
    try:
        private.infra(**DEMO)
    finally:
        private.store.guards.remove(someone_else)
    assert [each["status"] for each in arm.requests[seen:] if each["method"] == "PUT"] == [400, 201]


@pytest.mark.parametrize(("code", "status"), [("ResourceGroupNotFound", "pass"), ("InvalidResourceType", "unknown")])
def test_a_group_that_has_just_gone_has_no_locks(private, world, code, status):
    private.infra(**DEMO)
    world.azure.arm.faults.append(Fault("GET", "demo-vnet-x1/.*/locks", 404, {"error": {"code": code, "message": "?"}}))
    assert private.infra(**DEMO, state="absent", check=True)["status"]["not_locked"] == status


def test_what_blocks_a_deletion_is_named(private, writes):
    before = private.azure()
    private.infra(**DEMO)
    nic = f"{HUB.partition('/virtualNetworks')[0]}/networkInterfaces/jump-host"
    attached = {"location": "eastus2", "properties": {"subnet": {"id": f"{VNET}/subnets/default"}}}
    private.store.seed(nic, attached)
    private.store.locks |= {BALANCER, DNS_GROUP}
    writes()
    said = private.infra(**DEMO, state="absent", fails=True)["msg"]
    assert "[not_locked] The lock keep on demo-x1/x1 forbids deleting resource group demo-x1." in said
    assert "[network_unused] Subnet demo-vnet-x1/demo-x1/default is used by hub-rg/jump-host." in said
    assert writes() == []

    # Azure deletes what it can, and gives up later. The role in the locked DNS group does not hold up the rest.
    private.store.locks.remove(BALANCER)
    forced = private.infra(**DEMO, state="absent", skip_checks=["network_unused"], fails=True)
    assert all(each in forced["msg"] for each in ("ResourceGroupDeletionBlocked", "jump-host", "Delete or move"))
    assert (forced["status"]["left_behind"], len(private.names(ROLES))) == ("warn", 1)

    # One in a group of the cluster's may yet go with the cluster.
    private.store.remove(nic)
    private.store.locks.clear()
    private.store.seed(f"{GROUPS}/demo-x1", {"location": "eastus2"})
    private.store.seed(f"{GROUPS}/demo-x1/providers/Microsoft.Network/networkInterfaces/own", attached)
    stopped = private.infra(**DEMO, state="absent", fails=True)
    assert (stopped["failure"]["code"], "is used by demo-x1/own" in stopped["msg"]) == ("conflict", True)
    private.store.remove(f"{GROUPS}/demo-x1")
    private.infra(**DEMO, state="absent")
    assert private.azure() == before


def test_a_group_that_holds_anything_else_goes_only_by_name_and_as_approved(private, writes):
    before = private.azure()
    private.infra(**DEMO)
    network = "providers/Microsoft.Network"
    made_by_operators = {"location": "eastus2", "tags": {"kubernetes.io_cluster.x1": "owned"}}
    private.store.seed(f"{GROUPS}/demo-x1/{network}/publicIPAddresses/router", made_by_operators)
    named = DEMO | {"state": "absent", "delete_resource_groups": ["demo-vnet-x1"]}
    planned = private.infra(**named, check=True)

    private.store.seed(f"{GROUPS}/demo-vnet-x1/{network}/publicIPAddresses/vpn", {"location": "eastus2"})
    writes()
    refused = private.infra(**DEMO, state="absent", fails=True)
    assert "[group_unshared] Resource group demo-vnet-x1 also holds" in refused["msg"]
    assert "public IP router" not in refused["msg"]
    stale = private.infra(**named, approved_changes=planned["changes"], fails=True)
    assert "differs from the plan: public IP vpn" in stale["msg"]
    assert writes() == []
    private.infra(**named)
    assert private.azure() == before


def test_what_stops_the_infrastructure(private, writes, tmp_path):
    identities = private.iam(**DEMO)["workload_identities"]
    (tmp_path / "notes").write_text("mine: true")
    writes()

    def refusal(**options):
        return private.infra(**DEMO | {"workload_identities": identities} | options, fails=True)["msg"]

    said = refusal(base_domain="Other.Example.")
    assert "[public_zone] There is no public DNS zone other.example in the subscription" in said
    assert "[given_resources] Azure has no elsewhere" in refusal(resource_group_name="elsewhere")
    assert "holds something other than an earlier output" in refusal(output_file="notes")
    assert "no managed identity for disk" in refusal(
        workload_identities=identities | {"disk": {"clientID": SUBSCRIPTION}}
    )
    private.management.directory.may_assign = False
    assert "User Access Administrator" in refusal()
    assert "calls itself" in private.iam(**DEMO, oidc_issuer_url=f"{private.management.issuer}/", fails=True)["msg"]
    result = private.iam(**DEMO, oidc_issuer_url=f"{private.management.issuer}-typo", fails=True)
    assert (result["status"], writes()) == ({"oidc_issuer": "fail", "federation": "fail"}, [])


def test_a_group_of_the_users_keeps_all_that_is_not_ours(private):
    private.store.seed(f"{GROUPS}/shared", {"location": "eastus2"})
    private.store.seed(f"{GROUPS}/shared/providers/Microsoft.Network/virtualNetworks/x1-lookalike", vnet("10.7.0.0/16"))
    before, shared = private.azure(), DEMO | {"resource_group_name": "shared"}
    identities = private.iam(**shared, enable_kms=True)["workload_identities"]
    made = private.infra(**shared, workload_identities=identities)
    assert (made["infra"]["kmsClientID"], len(private.names(ROLES)), len(private.names(CREDENTIALS))) == (
        identities["kmsClientID"],
        9,
        14,
    )
    private.infra(**shared, state="absent")
    private.iam(**shared, state="absent")
    assert private.azure() == before


def test_untagged_groups_go_only_by_name(private):
    before = private.azure()
    private.infra(**DEMO)
    untag(private)
    refused = private.infra(**DEMO, state="absent", delete_resource_groups=["dns-rg", "management-rg"], fails=True)
    assert "dns-rg, management-rg is not the cluster's" in refused["msg"]
    kept = private.infra(**DEMO, state="absent")
    assert ({each["kind"] for each in kept["changes"]}, kept["status"]["left_behind"]) == ({"role assignment"}, "warn")
    assert not private.iam(**DEMO, state="absent")["changed"]
    private.infra(**DEMO, state="absent", delete_resource_groups="Demo-x1; demo-vnet-x1 demo-nsg-x1")
    assert private.azure() == before


def test_the_dns_group_stays_even_with_our_tag(private):
    own = DEMO | {"resource_group_name": "dns-rg"}
    private.store.items[DNS_GROUP.lower()]["tags"] = {"runbook-openshift-cluster": "demo/x1"}
    result = private.infra(**own, state="absent", delete_resource_groups=["dns-rg"], skip_checks=["groups_named"])
    assert (result["changed"], bool(private.store.get(DNS_GROUP))) == (False, True)
