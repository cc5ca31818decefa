"""The cluster `hub`: a multicluster engine, with its cluster-proxy and the clusters that it manages."""

from __future__ import annotations

import socket
import ssl
import uuid

from .. import Json
from ..front import Request
from ..gate import Gate
from ..kubernetes.api import Api
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import Group
from ..openshift import crds
from ..openshift.identity import Identity, create_namespaces
from ..openshift.residents import Residents
from ..openshift.thanos import publish_route, reviewed_user
from ..openshift.updates import condition
from .agents import ACCOUNTS, AGENT_NAMESPACE, WORKS, Agents

VERSION = "4.21.5"
CLUSTERS = "/apis/cluster.open-cluster-management.io/v1/managedclusters"
_KINDS = (
    *("managedclusters.cluster", "managedclusteraddons.addon"),
    *("managedserviceaccounts.authentication", "manifestworks.work"),
)


class Hub:
    def __init__(self, clusters: dict[str, Cluster]) -> None:
        self.cluster = hub = clusters["hub"]
        # Those whose agents are at work, by their names on the hub.
        self.managed = {"local-cluster": hub, "factory": clusters["onprem"], "billing": clusters["rosa-hcp"]}
        self._agents: Agents | None = None
        workers = Group("worker", 2, VERSION, lambda _: ({}, ""), {"node-role.kubernetes.io/worker": ""}, hosted=False)
        hub.fleet.add(workers)
        hub.fleet.fill(workers)
        identity = Identity(hub, VERSION, {"type": "None"}, hosted=False)
        hub.installers += [identity.install, Residents(hub, hosted=False).install, self._install]
        self.kubeconfig = hub.admin_kubeconfig

    def reset(self) -> None:
        if self._agents:
            api = self.cluster.api
            for name in self.managed:
                for collection in (WORKS, ACCOUNTS):
                    api.delete(collection.format(name))
            self._agents.settle()

    def _install(self, api: Api) -> None:
        kinds = [f"{kind}.open-cluster-management.io" for kind in _KINDS]
        crds.install(api, [*kinds, "multiclusterengines.multicluster.openshift.io"], self.cluster.context.upstream)
        engine = {
            "apiVersion": "multicluster.openshift.io/v1",
            "kind": "MultiClusterEngine",
            "metadata": {"name": "engine"},
        }
        api.create(
            "/apis/multicluster.openshift.io/v1/multiclusterengines", engine | {"spec": {"targetNamespace": "mce"}}
        )
        create_namespaces(api, "mce")
        gate = Gate(lambda: 0)
        gate.front = self._proxy
        self.cluster.context.services.append(gate)
        publish_route(api, "mce", "cluster-proxy-addon-user", f"https://127.0.0.1:{gate.port}")
        for name, cluster in self.managed.items():
            address = None if name == "factory" else cluster.url
            _register(api, name, "OpenShift", {"id.openshift.io": cluster.uuid, "apiserverurl.openshift.io": address})
        _register(api, "edge", "OpenShift", {"id.openshift.io": str(uuid.uuid5(uuid.NAMESPACE_DNS, "edge"))}, "Unknown")
        _register(api, "eks", "EKS", {"product.open-cluster-management.io": "EKS"})
        _register(api, "imported", "auto-detect", {}, None)
        self._agents = Agents(self.cluster.context, api, self.managed)

    def _proxy(self, raw: socket.socket) -> None:
        """It ignores client certificates, and its own refusals are plain text."""
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*self.cluster.router_certificate)
        with tls.wrap_socket(raw, server_side=True) as client:
            asked = Request.read(client)
            name, _, path = asked.path[1:].partition("/")
            if not (cluster := self.managed.get(name)):
                asked.answer(502, "proxy to anp-proxy-server failed because No agent available")
                return
            token = asked.header("authorization").removeprefix("Bearer ")
            if not (token and reviewed_user(cluster.api, token)):
                if not (user := token and reviewed_user(self.cluster.api, token)):
                    asked.answer(
                        401, "authentication failed: token is neither valid for managed cluster nor hub cluster"
                    )
                    return
                is_account = user["username"].startswith("system:serviceaccount:")
                asked.impersonate(cluster, f"{'cluster:hub:' * is_account}{user['username']}", user.get("groups", []))
            asked.path = f"/{path}"
            asked.forward(cluster)


def _register(api: Api, name: str, vendor: str, claims: Json, available: str | None = "True") -> None:
    """A cluster whose agent has never reported has no status."""
    create_namespaces(api, name)
    body: Json = {"apiVersion": "cluster.open-cluster-management.io/v1", "kind": "ManagedCluster"}
    body |= {"metadata": {"name": name, "labels": {"vendor": vendor}}, "spec": {"hubAcceptsClient": True}}
    if not available:
        api.create(CLUSTERS, body)
        return
    listed = [{"name": key, "value": value} for key, value in claims.items() if value]
    state = condition("ManagedClusterConditionAvailable", True) | {"status": available}
    api.create(CLUSTERS, body | {"status": {"clusterClaims": listed, "conditions": [state]}})
    version = "addon.open-cluster-management.io/v1alpha1"
    addon = {"apiVersion": version, "kind": "ManagedClusterAddOn", "metadata": {"name": "managed-serviceaccount"}}
    status = {"namespace": AGENT_NAMESPACE, "conditions": [state | {"type": "Available"}]}
    api.create(f"/apis/{version}/namespaces/{name}/managedclusteraddons", addon | {"spec": {}, "status": status})
