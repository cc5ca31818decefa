"""The HyperShift operator and the control plane operator: from a HostedCluster to an API server and nodes, and back."""

from __future__ import annotations

import base64
import threading
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import Json
from ..kubernetes.api import Api, timestamp
from .link import CONDITIONS, GUEST_FINALIZER, Links
from .objects import API, condition, hold, path_of, report
from .pools import FINALIZER, NodePools, version_in

if TYPE_CHECKING:
    from .site import Site

_PREFIX = "hypershift.openshift.io"
DEPLOYMENT = "/apis/apps/v1/namespaces/hypershift/deployments/operator"
_WAITING = {"Available": ("False", "WaitingForAvailable", "Waiting for hosted control plane to be healthy")}
_REFERENCES: list[Callable[[Json], Json]] = [
    lambda spec: spec["pullSecret"],
    lambda spec: spec.get("sshKey", {}),
    lambda spec: spec.get("serviceAccountSigningKey", {}),
    lambda spec: spec.get("secretEncryption", {}).get("aescbc", {}).get("activeKey", {}),
]


def control_plane_of(cluster: Json) -> str:
    return "{namespace}-{name}".format(**cluster["metadata"])


class HyperShift:
    def __init__(self, site: Site, api: Api) -> None:
        self._site, self.api = site, api
        self.links = Links(api, site.directory, lambda: site.subscription)
        self.turn = threading.RLock()
        # Faults: it does nothing, and the management cluster's subnet has no address left.
        self.paused = self.out_of_addresses = False
        self.pools = NodePools(site, api)
        self._started: set[str] = set()
        site.context.repeat(self.sync, min(0.5 * site.context.pace, 0.2))

    def sync(self) -> None:
        with self.turn:
            clusters = [] if self.paused else self.api.items(f"{API}/hostedclusters")
            if clusters and (operator := self.api.get(DEPLOYMENT)):
                for cluster in clusters:
                    self._reconcile(cluster, operator)
        if not clusters:
            self._site.context.stopped.wait(0.3)

    def forget(self, cluster: Json) -> None:
        """Take away a cluster's nodes and control plane."""
        space = f"/api/v1/namespaces/{control_plane_of(cluster)}"
        self.pools.forget(cluster)
        for kind in ("services", "pods", "events"):
            self.api.delete(f"{space}/{kind}", gracePeriodSeconds=0)
        self._site.balance(control_plane_of(cluster), None)
        self.api.delete(space)
        # Kubernetes' own controller would take five seconds more.
        if found := self.api.get(space):
            self.api.request("PUT", f"{space}/finalize", found | {"spec": {"finalizers": []}}, ignore=(404, 409))
        self._started.discard(cluster["metadata"]["uid"])

    def _reconcile(self, cluster: Json, operator: Json) -> None:
        links = self.api.items(f"{API}/namespaces/{control_plane_of(cluster)}/azureprivatelinkservices")
        for link in links:
            self.links.reconcile(cluster, link, operator)
        if "deletionTimestamp" in cluster["metadata"]:
            self._delete(cluster, links)
            return
        hold(self.api, cluster, FINALIZER)
        if not cluster["spec"].get("clusterID"):
            self.api.patch(path_of(cluster), {"spec": {"clusterID": str(uuid.uuid4())}})
            return
        if cluster["metadata"]["uid"] not in self._started and not self._start(cluster):
            return
        private = cluster["spec"]["platform"]["azure"].get("topology", "Public") != "Public"
        routers = _routers(cluster) if private else []
        for name in {*routers} - {link["metadata"]["name"] for link in links}:
            self._request_link(cluster, name)
        mirrored = {kind: _mirror(links, kind) for kind in CONDITIONS}
        linked = len(links) == len(routers) and all(link.get("status", {}).get("baseDomainDNSZoneID") for link in links)
        if linked or condition(cluster, "Available").get("status") == "True":
            self._publish(cluster, mirrored)
            self.pools.run(cluster)
        else:
            report(self.api, cluster, mirrored | _WAITING)

    def _start(self, cluster: Json) -> bool:
        metadata, namespace = cluster["metadata"], control_plane_of(cluster)
        secrets = f"/api/v1/namespaces/{metadata['namespace']}/secrets"
        for name in filter(None, (reference(cluster["spec"]).get("name") for reference in _REFERENCES)):
            if not self.api.get(f"{secrets}/{name}"):
                refusal = ("False", "ReconciliationError", f'Secret "{name}" not found')
                report(self.api, cluster, {"ReconciliationSucceeded": refusal} | _WAITING)
                return False
        report(self.api, cluster, {"ReconciliationSucceeded": ("True", "ReconciliatonSucceeded", "")})
        owner = {
            "apiVersion": cluster["apiVersion"],
            "kind": "HostedCluster",
            "name": metadata["name"],
            "uid": metadata["uid"],
        }
        labels = f"{_PREFIX}/auto-created-for-infra={cluster['spec']['infraID']},{_PREFIX}/safe-to-delete-with-cluster"
        for secret in self.api.items(f"{secrets}?labelSelector={labels}"):
            self.api.patch(f"{secrets}/{secret['metadata']['name']}", {"metadata": {"ownerReferences": [owner]}})
        self.api.create("/api/v1/namespaces", {"metadata": {"name": namespace}})
        selector = {"app": "kube-apiserver", "hypershift.openshift.io/control-plane-component": "kube-apiserver"}
        service = {"selector": selector, "ports": [{"port": 6443, "targetPort": "client"}]}
        container = {
            "name": "kube-apiserver",
            "image": "kube-apiserver",
            "ports": [{"name": "client", "containerPort": 6443}],
        }
        pod = {
            "metadata": {"name": f"kube-apiserver-{metadata['name']}", "labels": selector},
            "spec": {"containers": [container]},
        }
        # The API server may still remember a namespace of this name as ending.
        wanted: dict[str, Json] = {"services": {"metadata": {"name": "kube-apiserver"}, "spec": service}, "pods": pod}
        for kind, body in wanted.items():
            path = f"/api/v1/namespaces/{namespace}/{kind}"
            if not self.api.get(f"{path}/{body['metadata']['name']}") and not self.api.request(
                "POST", path, body, ignore=(403, 404)
            ):
                return False
        self._started.add(metadata["uid"])
        return True

    def _request_link(self, cluster: Json, name: str) -> None:
        namespace, azure = control_plane_of(cluster), cluster["spec"]["platform"]["azure"]
        space = f"/api/v1/namespaces/{namespace}"
        service = {"type": "LoadBalancer", "selector": {"app": name}, "ports": [{"port": 443}]}
        if self.api.create(f"{space}/services", {"metadata": {"name": name}, "spec": service}):
            return
        if self.out_of_addresses:
            about = {"kind": "Service", "namespace": namespace, "name": name}
            said = "Error syncing load balancer: SubnetIsFull: Subnet worker does not have enough capacity."
            event = {"involvedObject": about, "type": "Warning", "reason": "SyncLoadBalancerFailed", "message": said}
            self.api.create(f"{space}/events", {"metadata": {"name": name}, **event})
            return
        address = self._site.balance(namespace, name)
        self.api.patch(f"{space}/services/{name}/status", {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}})
        oauth = _hostname(cluster, "OAuthServer")
        spec = {
            "loadBalancerIP": address,
            "subscriptionID": azure["subscriptionID"],
            "resourceGroupName": azure["resourceGroup"],
            "location": azure["location"],
            "guestSubnetID": azure["subnetID"],
            "guestVNetID": azure["vnetID"],
            "baseDomain": oauth.partition(".")[2] if oauth else cluster["spec"]["dns"]["baseDomain"],
            **azure["private"]["privateLink"],
        }
        owner = {"hypershift.openshift.io/cluster": "{namespace}/{name}".format(**cluster["metadata"])}
        metadata = {"name": name, "annotations": owner, "finalizers": [GUEST_FINALIZER]}
        link = {
            "apiVersion": cluster["apiVersion"],
            "kind": "AzurePrivateLinkService",
            "metadata": metadata,
            "spec": spec,
        }
        self.api.create(f"{API}/namespaces/{namespace}/azureprivatelinkservices", link)

    def _publish(self, cluster: Json, mirrored: dict[str, tuple[str, str, str]]) -> None:
        name, status, image = (
            cluster["metadata"]["name"],
            cluster.get("status", {}),
            cluster["spec"]["release"]["image"],
        )
        host = _hostname(cluster, "APIServer") or f"api.{name}.hypershift.local"
        if "kubeconfig" not in status:
            guest = self._site.guest(name, cluster["spec"]["infraID"])
            text = guest.control_plane.kubeconfig(
                f"https://{host}:443", "system:admin", ["system:masters"]
            ).read_bytes()
            secret = {
                "metadata": {"name": f"{name}-admin-kubeconfig"},
                "data": {"kubeconfig": base64.b64encode(text).decode()},
            }
            self.api.create(f"/api/v1/namespaces/{cluster['metadata']['namespace']}/secrets", secret)
        history = [dict(each) for each in status.get("version", {}).get("history", [])]
        if not history or history[0]["image"] != image:
            history.insert(
                0,
                {
                    "image": image,
                    "version": version_in(image),
                    "state": "Partial",
                    "startedTime": timestamp(),
                    "completionTime": None,
                    "verified": False,
                },
            )
        elif history[0]["state"] != "Completed":
            history[0] |= {"state": "Completed", "completionTime": timestamp()}
        desired = {"image": image, "version": version_in(image)}
        report(
            self.api,
            cluster,
            mirrored | {"Available": ("True", "AsExpected", "The hosted control plane is available")},
            kubeconfig={"name": f"{name}-admin-kubeconfig"},
            controlPlaneEndpoint={"host": host, "port": 443},
            version={"desired": desired, "history": history, "availableUpdates": [], "observedGeneration": 1},
        )

    def _delete(self, cluster: Json, links: list[Json]) -> None:
        for link in links:
            self.api.delete(path_of(link))
        if not links and FINALIZER in cluster["metadata"].get("finalizers", []):
            self.forget(cluster)
            self.api.delete(
                "/api/v1/namespaces/{namespace}/secrets/{name}-admin-kubeconfig".format(**cluster["metadata"])
            )
            hold(self.api, cluster, FINALIZER, False)


def _strategy(cluster: Json, service: str) -> Json:
    ways: dict[str, Json] = {each["service"]: each["servicePublishingStrategy"] for each in cluster["spec"]["services"]}
    return ways[service]


def _hostname(cluster: Json, service: str) -> str:
    strategy = _strategy(cluster, service)
    return str((strategy.get("route") or strategy.get("loadBalancer") or {}).get("hostname", ""))


def _routers(cluster: Json) -> list[str]:
    return ["private-router"] + ["oauth-openshift"] * (_strategy(cluster, "OAuthServer")["type"] == "LoadBalancer")


def _mirror(links: list[Json], kind: str) -> tuple[str, str, str]:
    found = [each for link in links if (each := condition(link, kind))]
    if failed := [each["message"] for each in found if each["status"] == "False"]:
        return "False", "AzureError", "; ".join(failed)
    return ("True", "AzureSuccess", "All is well") if found else ("Unknown", "StatusUnknown", "Condition not found")
