"""The management cluster's side: the NAT subnet and the operator."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.azure.arm import SUBSCRIPTION
from sandbox.azure.identities import READER
from sandbox.azure.login import OPERATOR_CLIENT_ID
from sandbox.azure.network import POLICIES
from sandbox.hypershift.management import MANAGEMENT_GROUP, MANAGEMENT_VNET, subnet, vnet
from sandbox.hypershift.operator import DEPLOYMENT
from sandbox.hypershift.program import RELEASE_VARIABLE
from sandbox.kubernetes.api import eventually
from sandbox.openshift.identity import CONFIG
from sandbox.openshift.operator import rolled_out
from sandbox.web import Fault

LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
SECURED = f"{MANAGEMENT_GROUP}/providers/Microsoft.Network/networkSecurityGroups/nsg"
CLIENT = "aaaaaaaa-0000-4000-8000-000000000001"
DNS = DEPLOYMENT.replace("operator", "external-dns")


def calls(private):
    log = private.management.folder / "hypershift-calls.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def container(private, name="operator"):
    return private.api.get(DEPLOYMENT.replace("operator", name))["spec"]["template"]["spec"]["containers"][0]


@pytest.fixture
def creds(private):
    return private.variables["private_link_operator"]["azure_private_creds"]


def edited(path, **keys):
    with open(path) as file:
        return json.dumps(json.load(file) | keys)


def test_subnet_is_made_kept_and_deleted(private, writes):
    before, planned = private.azure(), private("private_link", check=True)
    assert (planned["address_prefix"], planned["nat_subnet_id"], writes()) == ("10.0.2.0/24", private.nat, [])
    assert private("private_link")["changes"] == planned["changes"]
    assert private.store.get(private.nat)["properties"] == {
        "addressPrefix": "10.0.2.0/24",
        POLICIES: "Disabled",
        "provisioningState": "Succeeded",
    }
    writes()
    assert (private("private_link", name=" PLS-NAT-subnet")["changed"], writes()) == (False, [])
    assert private("private_link", state="absent")["changed"]
    assert (
        private.azure(),
        private.api.items(LEASES + "?fieldSelector=metadata.name=runbook-openshift-nat-subnet"),
    ) == (before, [])


@pytest.mark.oldest
def test_the_policy_is_set_without_losing_other_settings(private, world):
    private.store.seed(SECURED, {"location": "eastus2"})
    own = {
        "addressPrefixes": ["10.0.8.0/24"],
        "networkSecurityGroup": {"id": SECURED},
        "serviceEndpoints": [{"service": "Microsoft.Storage"}],
    }
    private.store.seed(private.nat, {"properties": own})
    # As if someone had written between our read and our write.
    world.azure.arm.faults.append(
        Fault("PUT", "pls-nat-subnet", 412, {"error": {"code": "PreconditionFailed"}}, times=1)
    )
    assert private("private_link")["changes"][0]["after"] == {"network_policies": "Disabled"}
    stored = private.store.get(private.nat)["properties"]
    assert (own | {POLICIES: "Disabled"}).items() <= stored.items()
    assert "addressPrefix" not in stored
    assert private("private_link", state="absent", fails=True)["status"]["subnet_owned"] == "fail"


@pytest.mark.parametrize(
    ("prefix", "said"),
    [
        (
            "10.0.1.128/25",
            "10.0.1.128/25 overlaps subnet worker (10.0.1.0/24) of VNet management-vnet. 10.0.2.0/24 is free.",
        ),
        ("10.1.64.0/24", "not within the address space of VNet management-vnet (10.0.0.0/16). 10.0.2.0/24 is free."),
        ("10.0.2.7/24", "address_prefix cannot be '10.0.2.7/24'"),
    ],
)
def test_a_range_that_cannot_be_used(private, writes, prefix, said):
    assert said in private("private_link", address_prefix=prefix, fails=True)["msg"]
    assert writes() == []


@pytest.mark.oldest
def test_a_full_vnet_grows_only_on_request(private):
    private.store.seed(
        MANAGEMENT_VNET, vnet("10.0.0.0/16", subnet("worker", "10.0.0.0/17"), subnet("master", "10.0.128.0/17"))
    )
    assert "set grow_address_space, which would add 10.1.0.0/24" in private("private_link", fails=True)["msg"]
    assert [each["kind"] for each in private("private_link", grow_address_space=True)["changes"]] == ["VNet", "subnet"]
    grown = private.store.get(MANAGEMENT_VNET)["properties"]
    assert grown["addressSpace"]["addressPrefixes"] == ["10.0.0.0/16", "10.1.0.0/24"]
    assert [each["name"] for each in grown["subnets"]] == ["worker", "master", "pls-nat-subnet"]


def test_several_vnets_are_listed(private):
    private.store.seed(f"{MANAGEMENT_VNET}-2", vnet("10.9.0.0/16"))
    assert "are: management-vnet, management-vnet-2." in private("private_link", fails=True)["msg"]
    assert private("private_link", vnet_name="Management-VNet", check=True)["nat_subnet_id"] == private.nat


def test_other_management_clusters_are_refused(private, module, world):
    assert "No management cluster was named" in module("private_link", fails=True)["msg"]
    other = world.clusters["onprem"].admin_kubeconfig
    assert "runs on platform None" in private("private_link", management_kubeconfig=other, fails=True)["msg"]
    infrastructure, node = (
        private.api.get(f"{CONFIG}/infrastructures/cluster"),
        {"name": "aks", "labels": {"kubernetes.azure.com/cluster": "x"}},
    )
    private.api.delete(f"{CONFIG}/infrastructures/cluster")
    private.api.create("/api/v1/nodes", {"metadata": node})
    try:
        assert "is AKS: it has no Infrastructure" in private("hypershift_operator", fails=True)["msg"]
    finally:
        private.api.delete("/api/v1/nodes/aks")
        private.api.create(f"{CONFIG}/infrastructures", infrastructure | {"metadata": {"name": "cluster"}})


def test_the_operator_keeps_its_settings(private, writes, creds, tmp_path, world, environment):
    environment[RELEASE_VARIABLE] = "5.1"
    (tmp_path / "ca.pem").write_bytes(world.context.authority.certificate.read_bytes())
    own = (
        "--hcp-egress-block-cidrs=10.1.0.0/16",
        "--hcp-egress-block-cidrs=10.2.0.0/16",
        "--registry-overrides=a=b,c=d",
    )
    switches = ("--enable-etcd-recovery=false", "--tech-preview-no-upgrade=true", "--platform-monitoring=None")
    webhooks = ("--enable-conversion-webhook=false", "--disable-capi-conversion-webhook")
    bundle = f"--additional-trust-bundle={tmp_path}/ca.pem"
    private.management.install_operator(private.api, *own, *switches, *webhooks, bundle, release="5.1")
    # Behind a cluster-wide proxy, the operator gives itself these.
    proxies = [{"name": name, "value": "proxy.example"} for name in ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")]
    pod = {"spec": {"template": {"spec": {"containers": [{"name": "operator", "env": proxies}]}}}}
    private.api.apply(DEPLOYMENT, {"apiVersion": "apps/v1", "kind": "Deployment", **pod}, "hypershift-operator")
    writes()
    before, dns = container(private), container(private, "external-dns")
    assert (private("hypershift_operator", azure_private_creds=creds, check=True)["changed"], writes()) == (True, [])
    private("hypershift_operator", azure_private_creds=creds)
    after = container(private)
    assert after["args"] == [each.replace("platform=None", "platform=Azure") for each in before["args"]]
    assert [each["name"] for each in after["env"] if each not in before["env"]] == [
        "AZURE_RESOURCE_GROUP",
        "AZURE_CREDENTIALS_FILE",
    ]
    assert all(each in after["env"] for each in before["env"])
    assert (after["image"], container(private, "external-dns")) == (before["image"], dns)
    assert (
        "openshift.io/cluster-monitoring" not in private.api.get("/api/v1/namespaces/hypershift")["metadata"]["labels"]
    )
    assert "trusted-ca'" in str(private.api.get(DEPLOYMENT)["spec"])
    assert world.azure.arm.login.secret not in str(calls(private))

    writes()
    with open(creds) as file:
        saved = "\ufeff" + "".join(f"{key}: {value} \r\n" for key, value in json.load(file).items())
    variables = {"additional_operator_env_vars": {"B": "", "HYPERSHIFT_FEATURESET": "TechPreviewNoUpgrade"}}
    for same in ({"azure_private_creds_content": saved}, {"azure_pls_resource_group": "MANAGEMENT-RG", **variables}):
        assert (private("hypershift_operator", **same)["changed"], writes()) == (False, [])

    private("hypershift_operator", external_dns_interval="5m")
    assert container(private, "external-dns")["args"] == [each.replace("=1m", "=5m") for each in dns["args"]]
    assert container(private) == after


def test_the_way_to_sign_in_changes(private, creds, world, workload_identity):
    private.install()
    rotated, world.azure.arm.login.operator_secrets = edited(creds, clientSecret="rotated"), {"rotated"}
    expired = private("hypershift_operator", azure_private_creds=creds)
    assert (expired["changed"], expired["status"]["operator_sign_in"]) == (False, "warn")
    generation = private.api.get(DEPLOYMENT)["metadata"]["generation"]
    result = private("hypershift_operator", azure_private_creds_content=rotated)
    deployment = private.api.get(DEPLOYMENT)
    assert "kubectl.kubernetes.io/restartedAt" in deployment["spec"]["template"]["metadata"]["annotations"]
    assert (deployment["metadata"]["generation"] > generation, "rotated" in str(result["changes"])) == (True, False)
    secret = private.api.get("/api/v1/namespaces/hypershift/secrets/hypershift-operator-azure-credentials")
    assert b"rotated" in base64.b64decode(secret["data"]["credentials"])

    # As after an interruption between the new Secret and the restart.
    private.api.patch(DEPLOYMENT, {"metadata": {"annotations": {"runbook.openshift/restart-pending": "true"}}})
    assert (private("hypershift_operator")["changes"][0]["action"], len(calls(private))) == ("restart", 1)

    identity = {"azure_pls_managed_identity_client_id": CLIENT.upper(), "azure_pls_subscription_id": CLIENT}
    assert (
        f"is in subscription {private.management.subscription}"
        in private("hypershift_operator", **identity, fails=True)["msg"]
    )
    identity["azure_pls_subscription_id"] = private.management.subscription
    for lack in ("has no pod identity webhook", "has no public issuer"):
        assert lack in private("hypershift_operator", **identity, fails=True)["msg"]
        workload_identity()
    flags = private("hypershift_operator", **identity)["flags"]
    assert (flags["azure-pls-managed-identity-client-id"], "azure-private-secret" in flags) == (CLIENT, False)


def test_what_stops_an_install(private, creds, writes):
    def refusal(**options):
        return private("hypershift_operator", fails=True, **options)["msg"]

    assert "no way to sign in" in refusal()
    assert "exclude each other" in refusal(azure_private_creds=creds, azure_private_secret="x")
    assert "go together" in refusal(azure_pls_managed_identity_client_id=CLIENT)
    assert "There is no Secret hypershift/own with the key credentials" in refusal(azure_private_secret="own")
    assert "The program /missing was not found" in refusal(azure_private_creds=creds, hypershift_binary="/missing")
    assert "AADSTS7000215" in refusal(azure_private_creds_content=edited(creds, clientSecret="expired"))
    guests = edited(creds, subscriptionId=SUBSCRIPTION)
    assert f"is in subscription {private.management.subscription}" in refusal(azure_private_creds_content=guests)
    for roles in ({}, {MANAGEMENT_GROUP: READER}):
        private.management.directory.operator_roles = roles
        assert f"[operator_rights] The operator's service principal {OPERATOR_CLIENT_ID}" in refusal(
            azure_private_creds=creds
        )
    # The sign-in cannot be tried from everywhere, which stops nothing.
    untried = private(
        "hypershift_operator", azure_private_creds=creds, authority_host="https://127.0.0.1:1", check=True
    )
    assert untried["status"]["operator_sign_in"] == "warn"
    private.management.install_operator(private.api, "--limit-crd-install=AWS", "--additional-operator-env-vars=A=1")
    private.api.patch(
        DEPLOYMENT,
        {
            "metadata": {
                "annotations": {"hypershift.openshift.io/install-cli-version": "x. Latest supported OCP: 4.23.0"}
            }
        },
    )
    said = refusal(azure_private_creds=creds)
    assert all(
        each in said for each in ("Set limit_crd_install to AWS,Azure", "variable A", "replace the CRDs of 4.23")
    )
    private.management.install_operator(private.api, "--private-platform=AWS")
    assert "serves private clusters on AWS" in refusal(azure_private_creds=creds)
    assert (writes(), calls(private)) == ([], [])


def test_the_image_and_the_crds_move_to_a_new_release_together(private, creds, writes):
    private.management.install_operator(private.api, release="4.21")
    said = private("hypershift_operator", azure_private_creds=creds, fails=True)["msg"]
    assert ("[operator_image]" in said, "Set hypershift_image" in said, writes()) == (True, True, [])

    forced = private("hypershift_operator", azure_private_creds=creds, skip_checks=["operator_image"], fails=True)
    assert (forced["changes"][0]["before"]["crds"], forced["changes"][0]["after"]["crds"]) == ("4.21", "4.22")
    assert forced["failure"]["code"] == "operation_failed"
    assert 'CrashLoopBackOff: Unsupported private platform: "Azure"' in forced["msg"]

    slow = private("hypershift_operator", hypershift_image="mistyped:4.22.0", wait_timeout=3, fails=True)
    assert slow["failure"]["code"] == "timeout"
    eventually(lambda: "ImagePullBackOff" in str(private.api.items("/api/v1/namespaces/hypershift/pods")), "the pod")
    assert "ImagePullBackOff: Back-off pulling" in private("hypershift_operator", wait_timeout=0, fails=True)["msg"]
    private("hypershift_operator", hypershift_image="hypershift-operator:4.22.3")

    private.api.patch(DEPLOYMENT, {"spec": {"replicas": 0}})
    assert "is scaled to 0 replicas" in private("hypershift_operator", fails=True)["msg"]
    private.api.delete(DEPLOYMENT)
    assert private("hypershift_operator", azure_private_creds=creds, fails=True)["status"]["operator_image"] == "fail"


def test_new_credentials_restart_external_dns(private, creds):
    private.install()
    wrong = {"external_dns_credentials": creds}
    assert (
        "lack resourceGroup, aadClientId, aadClientSecret" in private("hypershift_operator", **wrong, fails=True)["msg"]
    )
    crashed = private("hypershift_operator", **wrong, skip_checks=["external_dns_settings"], fails=True)
    assert "no credentials provided for Azure API" in crashed["msg"]

    right = edited(creds, resourceGroup="dns-rg", aadClientId=CLIENT, aadClientSecret="new")
    generations = [private.api.get(each)["metadata"]["generation"] for each in (DNS, DEPLOYMENT)]
    private("hypershift_operator", external_dns_credentials_content=right)
    dns, operator = private.api.get(DNS), private.api.get(DEPLOYMENT)
    assert (dns["metadata"]["generation"] > generations[0], rolled_out(dns)) == (True, True)
    assert operator["metadata"]["generation"] == generations[1]
    assert not private("hypershift_operator", external_dns_credentials_content=right)["changed"]

    private.api.delete(DNS)
    said = private("hypershift_operator", external_dns_credentials_content=right, fails=True)["msg"]
    assert "external_dns_provider and external_dns_domain_filter" in said


def test_a_setting_that_the_program_ignores_is_not_reported_as_made(private):
    private.install()
    result = private("hypershift_operator", additional_operator_env_vars={"MY_NAME": "other"}, fails=True)
    assert "'hypershift install' ran, but did not set MY_NAME" in result["msg"]


@pytest.mark.parametrize("variables", [{"A": 'x,"y"=$(z)', "B": 7, "C": "-<b>{{ 7*7 }}|'\nnext"}, {"A": '"x" "y"'}])
def test_flags_and_variables_stay_text(private, creds, variables):
    options = {"additional_operator_env_vars": variables, "hypershift_image": "--help;$(z)", "wait": False}
    private("hypershift_operator", azure_private_creds=creds, **options)
    found = {each["name"]: each["value"] for each in container(private)["env"] if each["name"] in variables}
    assert found == {name: str(value) for name, value in variables.items()}
    assert container(private)["image"] == options["hypershift_image"]


def test_concurrent_runs_do_the_work_once(private, creds, world):
    # The holder of this one was killed.
    private.api.create(
        LEASES,
        {
            "metadata": {"name": "runbook-openshift-operator"},
            "spec": {"holderIdentity": "dead", "leaseDurationSeconds": 3},
        },
    )
    seen = len(world.azure.arm.writes())
    for name, options in {"private_link": {}, "hypershift_operator": {"azure_private_creds": creds}}.items():
        with ThreadPoolExecutor() as pool:
            results = [pool.submit(private, name, **options) for _ in range(3)]
        assert sorted(each.result()["changed"] for each in results) == [False, False, True]
    assert (len(world.azure.arm.writes()) - seen, len(calls(private))) == (1, 1)
    eventually(lambda: not private.api.get(f"{LEASES}/runbook-openshift-operator"), "the Lease to go", 1)


def test_a_subnet_that_is_gone_is_forgotten_so_that_its_namesake_is_not_ours(private):
    private("private_link")
    del private.store.items[private.nat.lower()]
    assert [change["kind"] for change in private("private_link", state="absent")["changes"]] == ["subnet record"]
    private.prepare()
    assert private("private_link", state="absent", fails=True)["status"]["subnet_owned"] == "fail"
