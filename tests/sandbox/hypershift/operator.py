"""The HyperShift operator and the control plane operator: from a HostedCluster to an API server and nodes, and back."""

from __future__ import annotations

import base64
import json
import threading
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import Json
from ..background import only, set_on_change
from ..kubernetes.api import Api
from ..openshift.cluster_version import VERSION
from ..openshift.updates import offers
from . import releases
from .link import CONDITIONS, GUEST_FINALIZER, Links
from .objects import API, State, condition, hold, path_of, report
from .pools import FINALIZER, NodePools
from .validation import validate

if TYPE_CHECKING:
    from .management import ManagementCluster

_PREFIX = "hypershift.openshift.io"
DEPLOYMENT = "/apis/apps/v1/namespaces/hypershift/deployments/operator"
EXTERNAL_DNS = "/apis/apps/v1/namespaces/hypershift/deployments/external-dns"
SECONDS_TO_START, SECONDS_PER_STAGE, SECONDS_TO_DELETE_NODES = 4, 2, 8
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
    def __init__(self, management: ManagementCluster, api: Api) -> None:
        self._management, self.api = management, api
        self.links = Links(api, management.directory)
        self.turn = threading.RLock()
        # Faults: it does nothing, and the management cluster's subnet has no address left.
        self.paused = self.out_of_addresses = False
        self.pools = NodePools(management, api)
        # A fault: why the guest's ClusterVersion is not Upgradeable.
        self.not_upgradeable = ""
        self._applied: dict[str, Json] = {}
        self._since: dict[tuple[str, str], float] = {}
        changed = threading.Event()
        set_on_change(management.context, api, changed, f"{API}/hostedclusters", f"{API}/nodepools", only(DEPLOYMENT))
        management.context.reconcile(self.sync, lambda: api.written, changed)

    def sync(self) -> None:
        with self.turn:
            clusters = [] if self.paused else self.api.items(f"{API}/hostedclusters")
            if not self.paused and (operator := self.api.get(DEPLOYMENT)):
                self.announce(operator)
                for cluster in clusters:
                    self._reconcile(cluster, operator)

    def announce(self, operator: Json) -> None:
        data = {"supported-versions": json.dumps({"versions": releases.supported_by(operator)})}
        path = "/api/v1/namespaces/hypershift/configmaps/supported-versions"
        if self.api.get(path).get("data") != data:
            body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "supported-versions"}, "data": data}
            self.api.apply(path, body, "operator")

    def forget(self, cluster: Json) -> None:
        """Take away a cluster's nodes and control plane."""
        space = f"/api/v1/namespaces/{control_plane_of(cluster)}"
        self.pools.forget(cluster)
        for kind in ("services", "pods", "events"):
            self.api.delete(f"{space}/{kind}", gracePeriodSeconds=0)
        self._management.balance(control_plane_of(cluster), None)
        self.api.delete(space)
        # Kubernetes' own controller would take five seconds more.
        if found := self.api.get(space):
            self.api.request("PUT", f"{space}/finalize", found | {"spec": {"finalizers": []}}, ignore=(404, 409))
        self._applied.pop(cluster["metadata"]["uid"], None)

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
        if not self._write_back(cluster):
            return
        if not cluster.get("status", {}).get("version", {}).get("desired", {}).get("version"):
            report(self.api, cluster, {}, version=releases.before_the_api(cluster))
        validity = validate(cluster, releases.supported_by(operator))
        report(self.api, cluster, validity)
        uid = cluster["metadata"]["uid"]
        if validity["Progressing"][1] != "Blocked" and (uid in self._applied or self._start(cluster)):
            self._applied[uid] = cluster["spec"]
        if uid in self._applied:
            self._run_control_plane(cluster, self._applied[uid], links)
        elif validity["Progressing"][1] == "Blocked":
            report(self.api, cluster, {"Available": ("False", "WaitingForAvailable", validity["Progressing"][2])})
        else:
            report(self.api, cluster, _WAITING)

    def _run_control_plane(self, cluster: Json, applied: Json, links: list[Json]) -> None:
        """The control plane operator comes from the release, and knows only the last spec that was not blocked."""
        release = releases.look_up(applied["release"]["image"])
        assert release
        topology = applied["platform"]["azure"].get("topology", "Public") if release.minor >= 22 else "Public"
        routers = [] if topology == "Public" else _routers(cluster)
        for name in {*routers} - {link["metadata"]["name"] for link in links}:
            self._request_link(cluster, name)
        mirrored = {kind: _mirror(links, kind) for kind in CONDITIONS if links}
        up = "kubeconfig" in cluster["status"]
        starting = not up and self._age(cluster, "start") < SECONDS_TO_START
        if starting or (not up and len(links) < len(routers)):
            report(self.api, cluster, mirrored | _WAITING)
            return
        self._roll_out(cluster, release)
        if cluster["status"]["version"]["desired"]["version"]:
            self._publish(cluster, mirrored | {"Available": self._availability(cluster, topology)})
            linked = all(link.get("status", {}).get("baseDomainDNSZoneID") for link in links)
            self.pools.run(cluster, reachable=linked)

    def _roll_out(self, cluster: Json, release: releases.Release) -> None:
        """Each stage is a write of its own."""
        guest = self._management.version_operator(cluster["metadata"]["name"])
        is_first = len(cluster["status"]["version"]["history"]) == 1
        may_complete = self.pools.has_nodes(cluster) and (is_first or guest.applied == release.version)
        stage = releases.next_stage(cluster["status"], release, may_complete=may_complete)
        first = not cluster["status"]["version"]["desired"]["version"]
        which = [(field, value["history"][0]["state"], len(value["history"])) for field, value in stage.items()]
        if stage and (first or self._age(cluster, str(which)) >= SECONDS_PER_STAGE):
            report(self.api, cluster, {}, **stage)
        if (latest := cluster["status"]["version"]["history"][0]).get("version"):
            self._follow_guest(cluster, latest["version"])
            objection = self.not_upgradeable or guest.objection
            working = ("True", "ClusterOperatorsNotAvailable", f"Working towards {latest['version']}")
            done = ("False", "FromClusterVersion", f"Cluster version is {latest['version']}")
            held = ("False", "AdminAckRequired", objection)
            conditions = {
                "ClusterVersionProgressing": done if latest["state"] == "Completed" else working,
                "ClusterVersionUpgradeable": held if objection else ("True", "FromClusterVersion", ""),
            }
            report(self.api, cluster, conditions)

    def _follow_guest(self, cluster: Json, release: str) -> None:
        """The guest gets the release and the channel, and the HostedCluster shows what the guest is offered."""
        name, channel = cluster["metadata"]["name"], cluster["spec"].get("channel")
        if "kubeconfig" not in cluster["status"]:
            return
        self._management.version_operator(name).request(release)
        guest = self._management.guest(name)
        if guest.started and guest.api.get(VERSION)["spec"].get("channel") != channel:
            guest.api.patch(VERSION, {"spec": {"channel": channel}})
        lists = {key: value for key, value in offers(release, channel).items() if value or key == "availableUpdates"}
        shown = {key: value for key, value in cluster["status"]["version"].items() if not key.endswith("Updates")}
        report(self.api, cluster, {}, version=shown | lists)

    def _availability(self, cluster: Json, topology: str) -> State:
        """Nothing here looks at the Private Link. A public API is called by its public name."""
        host = _hostname(cluster, "APIServer")
        if topology != "Private" and _strategy(cluster, "APIServer")["type"] == "Route" and not self._resolves(host):
            said = f'Get "https://{host}:443/healthz": dial tcp: lookup {host}: no such host'
            return "False", "KASLoadBalancerNotReachable", said
        return "True", "AsExpected", "The hosted control plane is available"

    def _resolves(self, host: str) -> bool:
        """external-dns writes only to a zone whose own name passes its filter."""
        if not (deployment := self.api.get(EXTERNAL_DNS)):
            return False
        arguments = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
        filters = tuple(f".{each.partition('=')[2]}" for each in arguments if each.startswith("--domain-filter="))
        with self._management.context.lock:
            zones = [f".{zone['name']}" for zone in self._management.store.below("/subscriptions", "dnszones")]
        return any(host.endswith(zone) and zone.endswith(filters) for zone in zones)

    def _write_back(self, cluster: Json) -> bool:
        """With its finalizer the operator writes the whole object back, and so each quantity in canonical form."""
        size = cluster["spec"]["etcd"]["managed"]["storage"]["persistentVolume"].get("size", "")
        if not size.endswith("Mi") or int(size[:-2]) % 1024:
            return True
        volume = {"persistentVolume": {"size": f"{int(size[:-2]) // 1024}Gi"}}
        patch = {"spec": {"etcd": {"managed": {"storage": volume}}}}
        return bool(self.api.request("PATCH", path_of(cluster), patch, ignore=(404, 422)))

    def _age(self, cluster: Json, what: str) -> float:
        """Simulated seconds since that was first asked."""
        now = self._management.context.now()
        return now - self._since.setdefault((cluster["metadata"]["uid"], what), now)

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
        address = self._management.balance(namespace, name)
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

    def _publish(self, cluster: Json, conditions: dict[str, State]) -> None:
        name = cluster["metadata"]["name"]
        host = _hostname(cluster, "APIServer") or f"api.{name}.hypershift.local"
        if "kubeconfig" not in cluster["status"]:
            guest = self._management.guest(name, cluster["spec"]["infraID"], cluster["spec"]["clusterID"])
            self._management.version_operator(name).reset(cluster["status"]["version"]["desired"]["version"])
            text = guest.control_plane.kubeconfig(
                f"https://{host}:443", "system:admin", ["system:masters"]
            ).read_bytes()
            secret = {
                "metadata": {"name": f"{name}-admin-kubeconfig"},
                "data": {"kubeconfig": base64.b64encode(text).decode()},
            }
            self.api.create(f"/api/v1/namespaces/{cluster['metadata']['namespace']}/secrets", secret)
        report(
            self.api,
            cluster,
            conditions,
            kubeconfig={"name": f"{name}-admin-kubeconfig"},
            controlPlaneEndpoint={"host": host, "port": 443},
        )

    def _delete(self, cluster: Json, links: list[Json]) -> None:
        """The nodes go first, with no drain. The links go with the control plane."""
        if pools := self.pools.of(cluster):
            for pool in pools:
                self.api.delete(path_of(pool))
            if not self.pools.has_nodes(cluster) or self._age(cluster, "delete") >= SECONDS_TO_DELETE_NODES:
                self.pools.forget(cluster)
            return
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


def _mirror(links: list[Json], kind: str) -> State:
    found = [each for link in links if (each := condition(link, kind))]
    if failed := [each["message"] for each in found if each["status"] == "False"]:
        return "False", "AzureError", "; ".join(failed)
    return ("True", "AzureSuccess", "All is well") if found else ("Unknown", "StatusUnknown", "Condition not found")
