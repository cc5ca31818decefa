"""The hosted cluster itself: its preflight, its life, access to it, and its end."""

import base64
import json

import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from sandbox.azure.arm import OTHER_SUBSCRIPTION, SUBSCRIPTION
from sandbox.azure.features import ENCRYPTION_AT_HOST
from sandbox.azure.identities import ROLES
from sandbox.azure.login import CLIENT_ID, TENANT
from sandbox.azure.network import LINKS, POLICIES
from sandbox.hypershift.management import BASE_DOMAIN, HUB, RELEASE, vnet
from sandbox.hypershift.objects import API
from sandbox.hypershift.operator import DEPLOYMENT, EXTERNAL_DNS
from sandbox.hypershift.releases import Release
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.control_plane import encoded

SECRETS = "/api/v1/namespaces/clusters/secrets"
MAIN = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/private-hc-private-hc"
ZONE = f"{MAIN}/providers/Microsoft.Network/privateDnsZones/private-hc.hypershift.local"
TUNNEL = {"provider": "hypershift", "port_forward": True}


def link(private, zone, name, to):
    body = {"location": "global", "properties": {"virtualNetwork": {"id": to}}}
    private.store.seed(f"{zone}/virtualNetworkLinks/{name}", body)


def with_image(deployment, image):
    deployment["spec"]["template"]["spec"]["containers"][0]["image"] = image
    return {"spec": deployment["spec"]}


def secrets(private):
    return {each["metadata"]["name"]: each["data"] for each in private.api.items(SECRETS)}


def test_each_gotcha_stops_it_before_a_write(private, writes, tmp_path, upstream):
    infra = private.infra()["infra"]
    writes()

    def failed(**options):
        result = private.cluster(**{"infra": infra} | options, fails=True)
        return {name for name, status in result["status"].items() if status == "fail"}

    assert failed() == {"operator_private", "nat_subnet_policy"}
    private.prepare(**{POLICIES: "Enabled"})
    assert failed() == {"nat_subnet_policy"}
    private.prepare()
    assert failed(external_dns_domain="Sandbox.Example.") == {"dns_shadowing"}
    assert failed(endpoint_access_private_nat_subnet_id=infra["subnetID"]) == {"nat_subnet_vnet"}
    assert failed(infra=infra | {"region": "West Europe"}) == {"same_region"}
    assert failed(root_disk_size=4) == {"write_accepted"}
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "other.key").write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*form))
    assert failed(sa_token_issuer_private_key_path="other.key", pull_secret="missing.json") == {
        "oidc_issuer",
        "pull_secret",
    }
    assert "would be Public for ever" in private.cluster(infra=infra, endpoint_access="", fails=True)["msg"]
    assert "Use one throughout" in private.cluster(infra=infra, infra_id="other", fails=True)["msg"]
    assert writes() == []


def test_what_the_api_accepts_but_would_never_come_up_is_refused(private, writes, monkeypatch):
    private.prepare()
    infra = private.infra()["infra"]
    writes()

    def failed(**options):
        result = private.cluster(infra=infra, fails=True, **options)
        return {check["id"]: check["summary"] for check in result["checks"] if check["status"] == "fail"}

    private.management.features.states[ENCRYPTION_AT_HOST] = "NotRegistered"
    with monkeypatch.context() as patch:
        patch.delitem(private.management.public_key, "kid")
        said = failed(
            release_image=Release("4.21.5").tagged,
            cluster_cidr="10.0.0.0/14",
            node_pool_replicas=500,
            endpoint_access="PublicAndPrivate",
            external_dns_domain="hcp.other.example",
        )
    assert said.keys() == {
        *("release_private", "cluster_ranges", "quota", "encryption_at_host", "external_dns", "oidc_issuer")
    }
    assert "the nodes' subnet 10.0.0.0/24" in said["cluster_ranges"]
    assert "only for hcp.sandbox.example" in said["external_dns"]

    # That resource group has the parent zone alone, which does not pass the filter.
    private.store.seed(f"{HUB.partition('/virtualNetworks')[0]}/dnszones/{BASE_DOMAIN}", {"location": "global"})
    account = {"credentials": json.dumps({"subscriptionId": SUBSCRIPTION, "resourceGroup": "hub-rg"})}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "dns-credentials"}, "stringData": account}
    private.api.apply("/api/v1/namespaces/hypershift/secrets/dns-credentials", secret, "test")
    plain = {"node_pool_replicas": 1, "encryption_at_host": "Disabled", "endpoint_access": "PublicAndPrivate"}
    said = failed(release_image=Release("5.1.0").tagged, instance_type="Standard_D5s_v5", **plain)
    assert said.keys() == {"release_supported", "size_available", "external_dns"}
    assert "no public DNS zone for hcp.sandbox.example in resource group hub-rg" in said["external_dns"]
    private.api.delete(EXTERNAL_DNS)
    assert "runs no external-dns" in failed(**plain)["external_dns"]
    assert writes() == []


def test_a_release_given_by_tag_comes_up_and_moves_only_forward(private, writes):
    private.prepare()
    options = {"infra": private.infra()["infra"], "node_pool_replicas": 1, "etcd_storage_size": "8192Mi"}
    assert private.cluster(**options, release_image=Release("4.22.1").tagged)["available"]
    assert private.live["status"]["version"]["history"][0]["image"] == Release("4.22.1").pinned
    writes()
    again = private.cluster(**options, release_image=Release("4.22.1").tagged)
    assert (again["changed"], again["verdict"], again.get("progress")) == (False, "pass", None)

    def move(version, **options):
        return private("hosted_cluster", release_image=Release(version).tagged, **options)

    assert move("4.22.0", fails=True)["status"]["release_downgrade"] == "fail"
    assert writes() == []
    stopped = move("4.21.5", skip_checks=["release_downgrade", "release_private"], fails=True)
    assert (stopped["failure"]["code"], "y-stream downgrade" in stopped["msg"]) == ("operation_failed", True)

    private.operator.not_upgradeable = "An administrator has to acknowledge removed APIs."
    assert move("4.22.1")["verdict"] == "pass"
    private.api.patch(DEPLOYMENT, with_image(private.api.get(DEPLOYMENT), "hypershift-operator:5.0.0"))
    private.operator.announce(private.api.get(DEPLOYMENT))
    assert "[upgrade_ready]" in move("5.0.0", fails=True)["msg"]
    stopped = move("5.0.0", skip_checks=["upgrade_ready"], fails=True)
    assert (stopped["failure"]["code"], "acknowledge removed APIs" in stopped["msg"]) == ("operation_failed", True)

    # A patch release is not held back.
    assert any("upgrading to 4.22.2" in line for line in move("4.22.2")["progress"])
    latest = private.live["status"]["version"]["history"][0]
    assert (latest["version"], latest["state"]) == ("4.22.2", "Completed")


def test_a_configuration_that_the_operator_refuses_ends_the_wait(private):
    private.prepare()
    stopped = private.cluster(service_cidr="10.133.0.0/16", skip_checks=["cluster_ranges"], fails=True)
    assert stopped["failure"]["code"] == "operation_failed"
    assert all(each in stopped["msg"] for each in ("ValidConfiguration", "10.133.0.0/16 and 10.132.0.0/14"))


def test_a_release_that_is_missing_or_too_old_ends_the_wait(private):
    private.prepare()
    stopped = private.cluster(release_image=Release("4.22.9").tagged, node_pool_replicas=-1, fails=True)
    assert (stopped["failure"]["code"], "manifest unknown" in stopped["msg"]) == ("operation_failed", True)
    stopped = private("hosted_cluster", release_image=Release("4.21.5").pinned, fails=True)
    assert (stopped["status"]["release_private"], stopped["failure"]["code"]) == ("warn", "operation_failed")
    assert "4.21.5 has no private clusters" in stopped["msg"]


def test_azures_refusal_of_a_vm_ends_the_wait(private):
    private.prepare()
    private.management.features.states[ENCRYPTION_AT_HOST] = "NotRegistered"
    stopped = private.cluster(node_pool_replicas=1, skip_checks=["encryption_at_host"], fails=True)
    assert stopped["failure"]["code"] == "operation_failed"
    assert "Azure refuses a VM (InvalidParameter): The property 'securityProfile.encryptionAtHost'" in stopped["msg"]
    assert "is not enabled for this subscription" in private("nodepool_info", **TUNNEL)["checks"][-1]["summary"]

    pool = {"name": "second", "instance_type": "Standard_D4s_v5", "replicas": 1, "version": "4.22.1", **TUNNEL}
    assert private("nodepool", **pool, fails=True)["status"]["encryption_at_host"] == "fail"
    private.management.compute.restrict("Standard_D4s_v5")
    stopped = private("nodepool", **pool, encryption_at_host=False, skip_checks=["size_available"], fails=True)
    assert stopped["failure"]["code"] == "operation_failed"
    assert "Azure refuses a VM (SkuNotAvailable)" in stopped["msg"]

    # With no node, an upgrade ends on the management cluster.
    private("hosted_cluster", release_image=Release("4.22.2").tagged, node_pool_replicas=0, skip_checks=["pod_checks"])
    status = private.live["status"]
    assert [status[side]["history"][0]["state"] for side in ("controlPlaneVersion", "version")] == [
        "Completed",
        "Partial",
    ]


def test_every_option_is_accepted_under_strict_validation(private, world, upstream):
    private.prepare()
    options = yaml.safe_load("""
        {endpoint_access: publicandprivate, oauth_publishing_strategy: loadbalancer, kas_dns_name: API.example.com.,
         fips: "yes", control_plane_availability_policy: HighlyAvailable,
         infra_availability_policy: HighlyAvailable, network_type: Other, cluster_cidr: 10.140.0.0/14,
         service_cidr: [172.29.0.0/16], machine_cidr: 10.0.0.0/16, etcd_storage_size: 16Gi,
         etcd_storage_class: fast, olm_catalog_placement: Guest, feature_set: TechPreviewNoUpgrade, labels: {a: 1},
         disable_cluster_capabilities: imageregistry, annotations: {b: true}, pods_labels: {c: d},
         node_selector: {e: f}, tolerations: [{key: g, effect: noschedule}],
         image_content_sources: [{source: a.example/x, mirrors: [b.example/x]}], node_pool_replicas: "1",
         availability_zones: [1, "2"], arch: ARM64, instance_type: Standard_D4pds_v5, node_upgrade_type: inplace,
         auto_repair: true,
         root_disk_size: 64, disk_storage_account_type: standard_lrs, enable_ephemeral_disk: true,
         encryption_at_host: disabled, diagnostics_storage_account_type: usermanaged,
         diagnostics_storage_account_uri: "https://x.blob.core.windows.net/", marketplace_publisher: azureopenshift,
         marketplace_offer: aro4, marketplace_sku: aro_422, marketplace_version: 422.1.1, image_generation: gen2,
         ssh_key_content: "ssh-ed25519 AAAA\\r\\n"}
    """)
    options |= {
        "additional_trust_bundle": world.context.authority.certificate,
        "disk_encryption_set_id": f"{MAIN}/providers/Microsoft.Compute/diskEncryptionSets/own",
        "endpoint_access_private_additional_allowed_subscriptions": OTHER_SUBSCRIPTION.upper() + ", ",
        "infra": private.infra()["infra"],
    }
    made = private.cluster(**options)
    assert [each["name"] for each in made["changes"][-2:]] == ["clusters/private-hc-1", "clusters/private-hc-2"]
    created = [each for each in private.management.cluster.writes() if "/hostedclusters?" in each]
    assert "fieldValidation=Strict" in created[-1]
    assert [(each["name"], each["ready"]) for each in private("private_link_info")["services"]] == [
        ("private-router", True),
        ("oauth-openshift", True),
    ]
    again = private.cluster(**options)
    assert (again["changed"], again["verdict"]) == (False, "pass")


def test_the_runbooks_own_flags_use_one_infra_id(private, world, environment, tmp_path):
    """Step 5 without an infra file, from files as an editor on Windows saves them."""
    private.prepare()
    identities = private.iam(infra_id="x1")["workload_identities"]
    infra = private.infra(infra_id="x1", workload_identities=identities, assign_identity_roles=False)["infra"]
    creds = {
        "subscriptionId": SUBSCRIPTION,
        "tenantId": TENANT,
        "clientId": CLIENT_ID,
        "clientSecret": environment.pop("AZURE_SECRET"),
    }
    with (
        open(private.variables["private_cluster_pull_secret"]) as pull,
        open(private.variables["private_cluster_signing_key"]) as key,
    ):
        (tmp_path / "key").write_text(key.read(), "utf-8-sig", newline="\r\n")
        for name, document in {"creds": creds, "identities": identities, "pull": json.load(pull)}.items():
            (tmp_path / name).write_text(json.dumps(document, indent="\t"), "utf-16", newline="\r\n")
    result = private.cluster(
        infra_id="x1",
        azure_creds="creds",
        location="East US 2",
        base_domain=BASE_DOMAIN,
        pull_secret="pull",
        resource_group_name=infra["resourceGroupName"],
        vnet_id=infra["vnetID"],
        subnet_id=infra["subnetID"],
        network_security_group_id=infra["securityGroupID"],
        dns_zone_rg_name="dns-rg",
        workload_identities_file="identities",
        assign_service_principal_roles=True,
        sa_token_issuer_private_key_path="key",
        diagnostics_storage_account_type="Managed",
        endpoint_access_private_nat_subnet_id=private.nat.lower(),
    )
    assert (result["available"], len(private.names(ROLES)), private.names("publicipaddresses")) == (True, 18, ["x1"])
    assert base64.b64decode(secrets(private)["private-hc-pull-secret"][".dockerconfigjson"]).startswith(b'{"auths"')
    assert creds["clientSecret"] not in json.dumps(result)


def test_a_creation_that_stopped_before_its_pool_is_completed(private):
    private.prepare()
    private.operator.paused = True
    private.cluster(node_pool_replicas=-1, wait=False)
    resumed = private("hosted_cluster", initial={"node_pool_replicas": 2, "endpoint_access": "Public"}, wait=False)
    assert [(each["kind"], each["after"]["replicas"]) for each in resumed["changes"]] == [("nodepool", 2)]


def test_changes_that_a_cluster_can_and_cannot_have(private, writes):
    private.prepare()
    infra = private.infra()["infra"]
    private.cluster(infra=infra, generate_ssh=True, node_pool_replicas=1)
    before = secrets(private)
    assert (
        len(base64.b64decode(before["private-hc-etcd-encryption-key"]["key"])),
        list(before["private-hc-ssh-key"]),
    ) == (32, ["id_rsa", "id_rsa.pub"])
    writes()
    assert (private.cluster(infra=infra, generate_ssh=True, node_pool_replicas=1)["changed"], writes()) == (False, [])

    said = private("hosted_cluster", endpoint_access="Public", external_dns_domain="x.example", fips=True, fails=True)[
        "msg"
    ]
    assert all(
        each in said
        for each in ("endpoint_access is Private, not Public", "external_dns_domain is hcp.", "fips is false")
    )
    assert "has the same resource group" in private.cluster(cluster="twin", infra=infra, fails=True)["msg"]
    assert writes() == []

    release, pull = RELEASE.replace("22.1", "22.2"), '{"auths": {"other.example": {"auth": "YTpi"}}}'
    changed = private(
        "hosted_cluster",
        endpoint_access="PublicAndPrivate",
        release_image=release,
        pull_secret_content=pull,
        node_pool_replicas=2,
        endpoint_access_private_additional_allowed_subscriptions=[OTHER_SUBSCRIPTION],
    )
    assert [each["kind"] for each in changed["changes"]] == ["Secret", "hosted cluster", "nodepool"]
    assert (changed["endpoint_access"], private.live["status"]["version"]["history"][0]["state"]) == (
        "PublicAndPrivate",
        "Completed",
    )
    assert private.api.get(f"{API}/namespaces/clusters/nodepools/private-hc")["status"]["replicas"] == 2
    assert [name for name, data in secrets(private).items() if data != before[name]] == ["private-hc-pull-secret"]
    private("hosted_cluster", endpoint_access="Private", endpoint_access_private_additional_allowed_subscriptions=[])
    assert private.live["spec"]["platform"]["azure"]["private"]["privateLink"] == {"natSubnetID": private.nat}

    private.api.delete(f"{SECRETS}/private-hc-etcd-encryption-key")
    assert private.cluster(infra=infra, fails=True)["status"]["keys_present"] == "fail"
    assert "private-hc-etcd-encryption-key" not in secrets(private)


@pytest.mark.oldest
def test_access(private, module, tmp_path, writes):
    private.prepare()
    private.cluster(node_pool_replicas=2)
    listed = module("cluster_info", provider="hypershift", management_kubeconfig=private.kubeconfig)["clusters"]
    assert [(each["id"], each["private"], each["state"], each["version"]) for each in listed] == [
        ("clusters/private-hc", True, "succeeded", "4.22.1")
    ]

    for forward, server in {
        False: f"https://api-private-hc.hcp.{BASE_DOMAIN}:443",
        True: "https://localhost:6443",
    }.items():
        options = {"provider": "hypershift", "dest": "admin", "port_forward": forward}
        assert [private("cluster_kubeconfig", **options)["changed"] for _ in range(2)] == [True, False]
        assert yaml.safe_load((tmp_path / "admin").read_bytes())["clusters"][0]["cluster"]["server"] == server
    assert (tmp_path / "admin").stat().st_mode & 0o777 == 0o600

    assert "the API lists 2 nodes" in private("cluster_info", **TUNNEL)["checks"][-1]["summary"]
    assert [each["pool"] for each in private("node_trace_info", **TUNNEL, kubeconfig="admin")["nodes"]] == [
        "private-hc"
    ] * 2
    assert private("nodepool_info", **TUNNEL)["nodepools"][0]["ready_nodes"] == 2
    # The management cluster's CA data may lack a root too.
    rootless = yaml.safe_load(private.kubeconfig.read_bytes())
    rootless["clusters"][0]["cluster"]["certificate-authority-data"] = encoded(private.management.context.serving[0])
    (tmp_path / "rootless").write_text(yaml.safe_dump(rootless))
    assert private("boundary_info", **TUNNEL, management_kubeconfig="rootless")["hosted"] is True
    assert private("infra_placement_info", port_forward=True)["flavor"] == "hcp"
    assert "401" in private("boundary_info", **TUNNEL, api_key="not-a-token")["checks"][0]["summary"]
    eventually(lambda: not private.management.forwards.open, "each tunnel to end with its task", 5)

    rbac = "/apis/rbac.authorization.k8s.io/v1"
    rule = {
        "apiGroups": ["", "hypershift.openshift.io"],
        "resources": ["hostedclusters", "secrets", "services", "pods"],
        "verbs": ["get", "list"],
    }
    private.api.create(f"{rbac}/clusterroles", {"metadata": {"name": "reader"}, "rules": [rule]})
    binding = {"roleRef": {"kind": "ClusterRole", "name": "reader"}, "subjects": [{"kind": "User", "name": "reader"}]}
    private.api.create(f"{rbac}/clusterrolebindings", {"metadata": {"name": "reader"}, **binding})
    refused = private("cluster_info", **TUNNEL, management_kubeconfig=private.management.cluster.kubeconfig("reader"))[
        "checks"
    ][-1]
    assert (refused["status"], "pods/portforward" in refused["remedy"]) == ("unknown", True)


def test_peers_and_a_destroy_that_is_resumed(private, writes):
    private.prepare()
    before = private.azure()
    private.cluster(node_pool_replicas=1)
    link(private, ZONE, "peered-vnet-link", HUB.lower())
    linked = private("private_link_peer", vnets=[HUB.upper(), HUB])
    assert (len(linked["changes"]), [each["name"] for each in linked["links"]].count("peered-vnet-link")) == (2, 1)
    writes()
    assert not private("private_link_peer", vnets=HUB)["changed"]
    assert private("private_link_peer", vnets=HUB, state="absent", fails=True)["status"] == {"link_owned": "fail"}

    rival = f"{HUB.partition('/virtualNetworks')[0]}/privateDnsZones/hcp.{BASE_DOMAIN}"
    private.store.seed(f"{HUB}2", vnet("10.0.128.0/17"))
    private.store.seed(rival, {"location": "global"})
    link(private, rival, "own", f"{HUB}2")
    said = private("private_link_peer", vnets=f"{HUB}2", fails=True)["msg"]
    assert "(10.0.128.0/17) overlaps the cluster's VNet" in said
    assert "already links the zone hub-rg/hcp." in said.partition("[peer_zones]")[2]
    private.store.remove(rival)
    private.store.remove(f"{HUB}2")
    assert private.infra(state="absent", fails=True)["status"]["cluster_gone"] == "fail"
    assert private("private_link", state="absent", fails=True)["status"]["subnet_unused"] == "fail"
    assert private("hosted_cluster", state="absent", infra_id="other", fails=True)["status"]["immutable"] == "fail"
    planned = private("hosted_cluster", state="absent", check=True)
    assert planned["status"]["delete_rights"] == "pass"
    assert writes() == []

    private.operator.paused = True
    stopped = private("hosted_cluster", state="absent", wait_timeout=3, fails=True)
    assert ("Do not remove the finalizers" in stopped["msg"], len(private.names(ROLES))) == (True, 18)
    assert "removing the nodes of private-hc" in stopped["msg"]
    assert stopped["changes"] == planned["changes"][:3]
    assert private.live["metadata"]["finalizers"] == [
        "hypershift.openshift.io/finalizer",
        "openshift.io/destroy-cluster",
    ]
    # A link that comes now blocks the operator until a run removes it.
    link(private, ZONE, "late", HUB)
    private.operator.paused = False
    eventually(lambda: "private-router-vnet-link" not in private.names(LINKS), "the operator to reach the zone")
    assert private("hosted_cluster", state="absent")["changes"][0]["name"].endswith("/late")
    assert (private.azure(), private.live, secrets(private)) == (before, {}, {})
    assert not private("hosted_cluster", state="absent")["changed"]
