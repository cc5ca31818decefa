"""Each way in which a Private Link sticks, provoked past the preflight, gets its own cause."""

import pytest

from sandbox.azure.arm import SUBSCRIPTION, forbid
from sandbox.azure.identities import CREDENTIALS, ROLES
from sandbox.azure.network import POLICIES, connection
from sandbox.hypershift.link import BALANCER, DNS, ENDPOINT, SERVICE
from sandbox.hypershift.objects import API, condition, report
from sandbox.hypershift.site import BASE_DOMAIN, DNS_GROUP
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
    private.site.install_operator(private.api)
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
    stopped = start(wait=True, wait_timeout=4, fails=True)
    assert "has privateLinkServiceNetworkPolicies Enabled" in stopped["msg"]
    assert any("Run private_link with the name pls-nat-subnet" in line for line in stopped["progress"])
    eventually(lambda: condition(private.live, "Available")["status"] == "True", "the control plane")
    result = private("private_link_info")
    assert [hop["status"] for hop in result["path"]] == ["pass", "deferred", "fail", "pass", "pass"]
    assert (result["services"][0]["waiting_for"], result["services"][0]["cause"]) == (SERVICE, "nat_subnet_policy")
    world.azure.arm.faults.append(forbid("GET", "loadBalancers"))
    assert private("private_link_info")["status"]["private_link"] == "unknown"
    world.azure.arm.faults.clear()

    private.operator.links.denied = True
    private("private_link")
    assert finding(private)[:2] == (SERVICE, "operator_rights")
    private.operator.links.denied = False
    assert private("private_link_info", wait=True, wait_timeout=60)["ready"]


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

    service = private.api.get(ROUTER)["status"]["privateLinkServiceID"]
    private.store.items[service.lower()]["properties"]["autoApproval"] = {"subscriptions": []}
    for path, role in roles.items():
        private.store.seed(path, role)
    eventually(lambda: "NotApproved" in condition(private.api.get(ROUTER), ENDPOINT)["reason"], "the connection")
    _, cause, said = finding(private)
    assert (cause, f"lacks subscription {SUBSCRIPTION}" in said) == ("connection_pending", True)
    endpoint = private.store.items[private.store.below("/subscriptions", "privateendpoints")[0]["id"].lower()]
    connection(endpoint)["privateLinkServiceConnectionState"]["status"] = "Rejected"
    assert finding(private)[:2] == (ENDPOINT, "connection_rejected")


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
