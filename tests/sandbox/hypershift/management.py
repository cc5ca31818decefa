"""A HyperShift management cluster on Azure, and all else that the private cluster `private-hc` needs beforehand."""

from __future__ import annotations

import base64
import hashlib
import json
from functools import cached_property

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .. import Json
from ..azure import network
from ..azure.arm import OTHER_SUBSCRIPTION, REGION, SUBSCRIPTION, Arm
from ..azure.compute import Compute
from ..azure.features import Features
from ..azure.identities import NETWORK_CONTRIBUTOR, Directory
from ..azure.login import OPERATOR_CLIENT_ID, TENANT
from ..azure.providers import Providers
from ..azure.storage import Storage
from ..azure.store import GROUP, Quick, Store
from ..azure.vaults import Vault
from ..kubernetes.api import Api
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import Group, Machine
from ..kubernetes.streams import Stream
from ..openshift import crds
from ..openshift.cluster_version import VersionOperator
from ..openshift.identity import CONFIG, Identity
from ..openshift.residents import Residents
from ..web import reply
from . import manifests, program
from .objects import API, path_of
from .operator import HyperShift

NAME, BASE_DOMAIN = "private-hc", "sandbox.example"
RELEASE = "registry.example/ocp-release:4.22.1-multi"
MANAGEMENT_GROUP = f"/subscriptions/{OTHER_SUBSCRIPTION}/resourceGroups/management-rg"
MANAGEMENT_VNET = f"{MANAGEMENT_GROUP}/providers/Microsoft.Network/virtualNetworks/management-vnet"
DNS_GROUP = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/dns-rg"
HUB = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/hub-rg/providers/Microsoft.Network/virtualNetworks/hub"
_BALANCER = f"{MANAGEMENT_GROUP}/providers/Microsoft.Network/loadBalancers/management-internal"
_CRDS = [f"{plural}.hypershift.openshift.io" for plural in ("hostedclusters", "nodepools", "azureprivatelinkservices")]


def subnet(name: str, prefix: str, **more: object) -> Json:
    return {"name": name, "properties": {"addressPrefix": prefix, **more}}


def vnet(space: str, *subnets: Json) -> Json:
    return {"location": REGION, "properties": {"addressSpace": {"addressPrefixes": [space]}, "subnets": list(subnets)}}


class ManagementCluster:
    """The management cluster has a subscription of its own, and its operator serves only public clusters."""

    subscription = OTHER_SUBSCRIPTION

    def __init__(self, arm: Arm, compute: Compute, clusters: dict[str, Cluster]) -> None:
        self.context, self._clusters, self.cluster = arm.context, clusters, clusters["management"]
        self.store, self.compute = Store(arm), compute
        self.store.kinds[GROUP] = Quick(self.store)
        network.install(self.store)
        self.directory = Directory(self.store)
        self.features, self.providers = Features(arm), Providers(arm)
        self.vaults, self.storage = Vault(self.store), Storage(self.store)
        arm.has_group = lambda path: path.lower() in self.store.items
        self._operator: HyperShift | None = None
        self._version_operators: dict[str, VersionOperator] = {}
        self._seen: object = None
        self._seed()

        self.issuer, self.folder = f"{arm.url}/oidc", self.context.folder
        discovery = {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/openid/v1/jwks"}
        arm.app.add_url_rule("/oidc/.well-known/openid-configuration", "discovery", lambda: reply(discovery))
        arm.app.add_url_rule("/oidc/openid/v1/jwks", "keys", lambda: reply({"keys": [self.public_key]}))
        self._key = rsa.generate_private_key(65537, 2048)
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        credentials = {
            "subscriptionId": self.subscription,
            "tenantId": TENANT,
            "clientId": OPERATOR_CLIENT_ID,
            "clientSecret": arm.login.secret,
        }
        (self.folder / "signing.key").write_bytes(self._key.private_bytes(*form))
        (self.folder / "operator-credentials.json").write_text(json.dumps(credentials))
        (self.folder / "pull-secret.json").write_text(
            json.dumps({"auths": {"registry.example": {"auth": "c2FuZGJveA=="}}})
        )

        def describe(machine: Machine) -> tuple[dict[str, str], str]:
            return {}, f"azure://{MANAGEMENT_GROUP}/providers/Microsoft.Compute/virtualMachines/{machine.name}"

        workers = Group("worker", 1, "4.21.5", describe, {"node-role.kubernetes.io/worker": ""}, hosted=False)
        self.cluster.fleet.add(workers)
        self.cluster.fleet.fill(workers)
        platform = {
            "type": "Azure",
            "azure": {"resourceGroupName": "management-rg", "networkResourceGroupName": "management-rg"},
        }
        self.cluster.installers += [
            Identity(self.cluster, "4.21.5", platform, hosted=False).install,
            self._install,
        ]
        self.forwards = self.cluster.streams
        self.forwards.handlers[""] = self._forward

    @property
    def operator(self) -> HyperShift:
        self.cluster.api.ready()
        assert self._operator
        return self._operator

    def host_variables(self) -> Json:
        return {
            "openshift_provider": "hypershift",
            "openshift_management_kubeconfig": str(self.cluster.admin_kubeconfig),
            "openshift_port_forward": True,
            "private_link_operator": {"azure_private_creds": str(self.folder / "operator-credentials.json")},
            "private_cluster_base_domain": BASE_DOMAIN,
            "private_cluster_external_dns_domain": f"hcp.{BASE_DOMAIN}",
            "private_cluster_release_image": RELEASE,
            "private_cluster_pull_secret": str(self.folder / "pull-secret.json"),
            "private_cluster_oidc_issuer_url": self.issuer,
            "private_cluster_signing_key": str(self.folder / "signing.key"),
            "private_cluster_confirm_destroy": NAME,
            "private_access_peer_vnets": [HUB],
            # Not in the caller's folder: the file is of no use once this world has ended.
            "private_access_kubeconfig": str(self.folder / f"{NAME}-kubeconfig"),
        }

    def guest(self, name: str, infra_id: str = "", cluster_id: str = "") -> Cluster:
        if name not in self._clusters:
            self._clusters[name] = Cluster(self.context, name)
        guest = self._clusters[name]
        guest.uuid = cluster_id or guest.uuid
        if infra_id and guest.started:
            guest.api.patch(f"{CONFIG}/infrastructures/cluster/status", {"status": {"infrastructureName": infra_id}})
            guest.api.patch(f"{CONFIG}/clusterversions/version", {"spec": {"clusterID": guest.uuid}})
        elif infra_id:
            guest.installers[:] = [Identity(guest, "4.22.1", {"type": "Azure"}, hosted=True, infra_id=infra_id).install]
            guest.installers += [self.version_operator(name).install, Residents(guest, hosted=True).install]
        return guest

    def version_operator(self, name: str) -> VersionOperator:
        if name not in self._version_operators:
            self._version_operators[name] = VersionOperator(self.guest(name), "4.22.1", hosted=True)
        return self._version_operators[name]

    def balance(self, namespace: str, service: str | None) -> str:
        """The cloud controller: an address for a Service, or none any more for a whole namespace."""
        with self.context.lock:
            balancer = self.store.get(_BALANCER)
            frontends = balancer["properties"]["frontendIPConfigurations"]
            taken = {each["properties"]["privateIPAddress"] for each in frontends}
            address = next(each for host in range(4, 255) if (each := f"10.0.1.{host}") not in taken)
            if service:
                frontends.append(_frontend(f"{namespace}.{service}", address))
            else:
                frontends[:] = [each for each in frontends if not each["name"].startswith(f"{namespace}.")]
            self.store.seed(_BALANCER, balancer)
            return address

    def install_operator(self, api: Api, *flags: str, release: str = program.RELEASE) -> None:
        """As its administrator did, with these flags too."""
        dns = (
            "provider=azure",
            f"domain-filter=hcp.{BASE_DOMAIN}",
            "txt-owner-id=first-owner",
            "secret=dns-credentials",
        )
        usual = [
            f"--hypershift-image=hypershift-operator:{release}.0",
            "--metrics-set=SRE",
            *(f"--external-dns-{each}" for each in dns),
        ]
        for each in program.render(["install", *usual, *flags], release):
            api.apply(manifests.address(each), each, "hypershift")

    def reset(self, *, force: bool = False) -> None:
        """Only after a use, since the operator's pods are made anew."""
        if self._operator and (force or self._seen != len(self.cluster.requests())):
            self._clear(self._operator)
            self._seen = len(self.cluster.requests())
        self._seed()

    @cached_property
    def public_key(self) -> Json:
        """As ccoctl publishes it, under the ID that the API server writes into each token."""
        public = self._key.public_key()
        der = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        kid = base64.urlsafe_b64encode(hashlib.sha256(der).digest()).decode().rstrip("=")
        return {**jwt.algorithms.RSAAlgorithm.to_jwk(public, as_dict=True), "use": "sig", "alg": "RS256", "kid": kid}

    def _forward(self, stream: Stream) -> None:
        port, guest = int(stream.query["port"][0]), self._clusters[stream.pod.removeprefix("kube-apiserver-")]
        stream.forward(port, {6443: guest.gate.port}[port])

    def _install(self, api: Api) -> None:
        crds.install(api, _CRDS, self.context.upstream)
        self.install_operator(api)
        self._operator = HyperShift(self, api)

    def _clear(self, operator: HyperShift) -> None:
        api = operator.api
        with operator.turn:
            clusters = api.items(f"{API}/hostedclusters")
            for each in (*api.items(f"{API}/azureprivatelinkservices"), *api.items(f"{API}/nodepools"), *clusters):
                api.patch(path_of(each), {"metadata": {"finalizers": None}})
                api.delete(path_of(each))
            for cluster in clusters:
                operator.forget(cluster)
            for path in (
                "clusters/secrets",
                "clusters/configmaps",
                "hypershift/secrets",
                "kube-system/configmaps/runbook-openshift-nat-subnets",
            ):
                api.delete(f"/api/v1/namespaces/{path}")
            api.delete("/apis/apps/v1/namespaces/hypershift/deployments")
            self.install_operator(api)
            operator.paused = operator.out_of_addresses = False
            operator.not_upgradeable = ""
        for name in ("hypershift-calls.jsonl", f"{NAME}-kubeconfig"):
            (self.folder / name).unlink(missing_ok=True)

    def _seed(self) -> None:
        with self.context.lock:
            self.store.items.clear()
            self.store.operations.clear()
            self.store.locks.clear()
            self.directory.reset()
            self.directory.operator_roles[MANAGEMENT_GROUP] = NETWORK_CONTRIBUTOR
            self.features.reset()
            self.providers.reset()
            self.vaults.deleted.clear()
            for group in (MANAGEMENT_GROUP, DNS_GROUP, HUB.partition("/providers")[0]):
                self.store.seed(group, {"location": REGION})
            for zone in (BASE_DOMAIN, f"hcp.{BASE_DOMAIN}"):
                self.store.seed(f"{DNS_GROUP}/providers/Microsoft.Network/dnszones/{zone}", {"location": "global"})
            self.store.seed(HUB, vnet("10.50.0.0/16", subnet("default", "10.50.0.0/24")))
            self.store.seed(
                MANAGEMENT_VNET, vnet("10.0.0.0/16", subnet("master", "10.0.0.0/24"), subnet("worker", "10.0.1.0/24"))
            )
            frontends = {"frontendIPConfigurations": [_frontend("api", "10.0.1.4")]}
            self.store.seed(_BALANCER, {"location": REGION, "properties": frontends})


def _frontend(name: str, address: str) -> Json:
    return {
        "name": name,
        "properties": {"privateIPAddress": address, "subnet": {"id": f"{MANAGEMENT_VNET}/subnets/worker"}},
    }
