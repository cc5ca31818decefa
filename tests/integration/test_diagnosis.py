"""Each way in which a Private Link sticks, provoked past the preflight, gets its own cause."""

import json
from pathlib import Path

import pytest

from sandbox.azure.arm import SUBSCRIPTION, ArmError, forbid
from sandbox.azure.identities import CREDENTIALS, NETWORK_CONTRIBUTOR, READER, ROLES
from sandbox.azure.network import POLICIES, connection
from sandbox.hypershift.link import BALANCER, DNS, ENDPOINT, SERVICE
from sandbox.hypershift.management import BASE_DOMAIN, DNS_GROUP, HUB, MANAGEMENT_GROUP, vnet
from sandbox.hypershift.objects import API, condition, report
from sandbox.kubernetes.api import eventually

UNCHECKED = ["operator_private", "nat_subnet_policy", "nat_subnet_vnet", "same_region", "dns_shadowing"]
ROUTER = f"{API}/namespaces/clusters-private-hc/azureprivatelinkservices/private-router"
GUEST_GROUP = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/private-hc-vnet-private-hc"
GUEST_VNET = f"{GUEST_GROUP}/providers/Microsoft.Network/virtualNetworks/private-hc-private-hc"


@pytest.fixture
def start(private):
    """Makes the cluster. Its Azure resources are there before, so that a test can damage them."""
    private.prepare()
    infra = private.infra()["infra"]

    def create(region="eastus2", **options):
        return private.cluster(
            **{"infra": infra | {"region": region}, "skip_checks": UNCHECKED, "wait": False} | options
        )

    return create


def refused(private, kind):
    eventually(lambda: condition(private.api.get(ROUTER), kind).get("status") == "False", f"{kind} to be False", 30)


def finding(private):
    result = private("private_link_info")
    service, check = result["services"][0], result["checks"][0]
    assert (result["ready"], check["status"]) == (False, "fail")
    return service["waiting_for"], service["cause"], f"{check['summary']} {check['remedy']}"


def test_the_load_balancer(private, start):
    private.operator.out_of_addresses = True
    private.management.install_operator(private.api)
    start()
    eventually(lambda: private.api.get("/api/v1/namespaces/clusters-private-hc/events/private-router"), "the event")
    _, cause, said = finding(private)
    assert (cause, "SubnetIsFull" in said) == ("load_balancer_address", True)

    private.operator.out_of_addresses = False
    eventually(lambda: private.api.get(ROUTER), "the request")
    assert finding(private)[:2] == (BALANCER, "operator_private")
    private.install("other-rg")
    _, cause, said = finding(private)
    assert (cause, "It is in management-rg" in said) == ("operator_resource_group", True)


def test_the_service(private, start, world):
    private.prepare(**{POLICIES: "Enabled"})
    stopped = start(wait=True, fails=True)
    assert stopped["failure"]["code"] == "operation_failed"
    assert "has privateLinkServiceNetworkPolicies Enabled" in stopped["msg"]
    assert "Run private_link with the name pls-nat-subnet" in stopped["msg"]
    eventually(lambda: condition(private.live, "Available")["status"] == "True", "the control plane")
    result = private("private_link_info", wait=True)
    assert [hop["status"] for hop in result["path"]] == ["pass", "deferred", "fail", "pass", "pass"]
    assert (result["services"][0]["waiting_for"], result["services"][0]["cause"]) == (SERVICE, "nat_subnet_policy")
    world.azure.arm.faults.append(forbid("GET", "loadBalancers"))
    assert private("private_link_info")["status"]["private_link"] == "unknown"
    world.azure.arm.faults.clear()

    private.management.directory.operator_roles[MANAGEMENT_GROUP] = READER
    private("private_link")
    eventually(lambda: "permission denied" in condition(private.api.get(ROUTER), SERVICE)["message"], "the refusal")
    # A role may be on its way, so the wait goes on.
    waited = private("private_link_info", wait=True, wait_timeout=1)
    assert any("Network Contributor" in line for line in waited["progress"])
    assert finding(private)[:2] == (SERVICE, "operator_rights")
    private.management.directory.operator_roles[MANAGEMENT_GROUP] = NETWORK_CONTRIBUTOR
    assert private("private_link_info", wait=True, wait_timeout=60)["ready"]


def test_an_operator_that_azure_turns_away_writes_no_condition(private, start, world, tmp_path):
    login, roles = world.azure.arm.login, private.management.directory.operator_roles
    login.operator_secrets = set()
    start()
    eventually(lambda: len(private.api.get(ROUTER).get("metadata", {}).get("finalizers", [])) == 2, "the finalizer")
    _, cause, said = finding(private)
    assert (cause, "AADSTS7000215" in said) == ("operator_sign_in", True)

    roles.clear()
    login.operator_secrets = {login.secret}
    assert finding(private)[:2] == (BALANCER, "operator_rights")
    assert not private.api.get(ROUTER).get("status")

    # With a role there too, Azure answers that the guests' subscription has no such resource group.
    roles[f"/subscriptions/{SUBSCRIPTION}"] = NETWORK_CONTRIBUTOR
    file = json.loads(Path(private.variables["private_link_operator"]["azure_private_creds"]).read_bytes())
    (tmp_path / "guests.json").write_text(json.dumps(file | {"subscriptionId": SUBSCRIPTION}))
    own = ("--private-platform=Azure", "--azure-pls-resource-group=management-rg", "--metrics-set=All")
    private.management.install_operator(private.api, *own, f"--azure-private-creds={tmp_path}/guests.json")
    refused(private, SERVICE)
    assert finding(private)[:2] == (BALANCER, "operator_subscription")

    old = (
        "--azure-private-secret=hypershift-operator-azure-credentials",
        "--hypershift-image=hypershift-operator:4.21",
    )
    private.management.install_operator(private.api, *own, *old)
    eventually(lambda: "CrashLoopBackOff" in str(private.api.items("/api/v1/namespaces/hypershift/pods")), "the crash")
    _, cause, said = finding(private)
    assert (cause, "Unsupported private platform" in said) == ("operator_down", True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"region": "westeurope"}, "same_region"),
        ({"endpoint_access_private_nat_subnet_id": f"{GUEST_VNET}/subnets/default"}, "nat_subnet_vnet"),
    ],
)
def test_a_service_in_the_wrong_place(private, start, options, cause):
    start(**options)
    refused(private, SERVICE)
    assert finding(private)[:2] == (SERVICE, cause)


def test_the_endpoint(private, start):
    roles = {each["id"]: each for each in private.store.below("/subscriptions", ROLES)}
    trust = next(each for each in private.store.below("/subscriptions", CREDENTIALS) if "cpo" in each["name"])
    for role in roles:
        private.store.remove(role)
    private.store.seed(trust["id"], {"properties": trust["properties"] | {"issuer": "https://other.example"}})
    start()
    refused(private, ENDPOINT)
    assert finding(private)[:2] == (ENDPOINT, "identity_federation")
    private.store.seed(trust["id"], trust)
    _, cause, said = finding(private)
    assert (cause, "no role on resource group private-hc-private-hc" in said) == ("identity_roles", True)

    for path, role in roles.items():
        reader = f"/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/{READER}"
        private.store.seed(path, {"properties": role["properties"] | {"roleDefinitionId": reader}})
    _, cause, said = finding(private)
    assert (cause, "allows Microsoft.Network/privateEndpoints/write" in said) == ("identity_roles", True)

    service = private.api.get(ROUTER)["status"]["privateLinkServiceID"]
    private.store.items[service.lower()]["properties"]["autoApproval"] = {"subscriptions": []}
    for path, role in roles.items():
        private.store.remove(path)
        private.store.seed(path, role)
    eventually(lambda: "NotApproved" in condition(private.api.get(ROUTER), ENDPOINT)["reason"], "the connection")
    _, cause, said = finding(private)
    assert (cause, f"lacks subscription {SUBSCRIPTION}" in said) == ("connection_pending", True)
    endpoint = private.store.items[private.store.below("/subscriptions", "privateendpoints")[0]["id"].lower()]
    connection(endpoint)["privateLinkServiceConnectionState"]["status"] = "Rejected"
    assert finding(private)[:2] == (ENDPOINT, "connection_rejected")


def test_a_hub_that_is_peered_with_the_same_range_cannot_take_the_cluster(private, start):
    def peer(own, remote):
        name = remote.rpartition("/")[2]
        private.store.seed(
            f"{own}/virtualNetworkPeerings/{name}", {"properties": {"remoteVirtualNetwork": {"id": remote}}}
        )

    start(wait=True)
    private.store.seed(f"{HUB}-first", vnet("10.0.0.0/16"))
    peer(HUB, f"{HUB}-first")
    with pytest.raises(ArmError, match="already peered"):
        peer(HUB, GUEST_VNET)
    said = private("private_link_peer", vnets=HUB, fails=True)["msg"]
    assert "[peer_range] VNet hub-rg/hub has the peering hub-first (10.0.0.0/16)" in said

    private.store.remove(f"{HUB}/virtualNetworkPeerings/hub-first")
    peer(HUB, GUEST_VNET)
    peer(GUEST_VNET, HUB)
    status = private("private_link_peer", vnets=HUB, check=True)["status"]
    assert (status["peer_range"], status["peering"]) == ("pass", "pass")
    private.store.seed(f"{HUB}-twin", vnet("10.50.0.0/16"))
    assert "has the peering hub (10.50.0.0/16)" in private("private_link_peer", vnets=f"{HUB}-twin", fails=True)["msg"]


def test_a_rival_zone(private, start):
    rival = f"{DNS_GROUP}/providers/Microsoft.Network/privateDnsZones/hcp.{BASE_DOMAIN}"
    private.store.seed(rival, {"location": "global"})
    private.store.seed(f"{rival}/virtualNetworkLinks/own", {"properties": {"virtualNetwork": {"id": GUEST_VNET}}})
    start()
    refused(private, DNS)
    assert condition(private.api.get(ROUTER), "AzurePrivateLinkServiceAvailable")["status"] == "True"
    kind, cause, said = finding(private)
    assert (kind, cause, f"dns-rg/hcp.{BASE_DOMAIN}" in said) == (DNS, "zone_conflict", True)


def test_shadowing_is_found_whether_or_not_the_operator_sees_it(private, start):
    start(external_dns_domain=BASE_DOMAIN, wait=True)
    result = private("private_link_info")
    assert (result["ready"], result["status"]["dns_shadowing"]) == (True, "fail")
    with private.operator.turn:
        private.operator.paused = True
    report(private.api, private.api.get(ROUTER), {DNS: ("False", "BaseDomainShadowsClusterDomain", "shadows")})
    assert finding(private)[:2] == (DNS, "dns_shadowing")
