# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""ARO HCP clusters from their creation to their deletion."""

from __future__ import annotations

import threading
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

from flask import Response, request

from .. import Json
from ..kubernetes.cluster import Cluster
from ..openshift.cluster_version import VersionOperator
from ..web import reply
from . import aro_cluster_rules as rules
from .arm import ArmError
from .aro_backend import PROVIDER, RELEASES, SECONDS_ACCEPTED, TERMINAL, Backend, HcpCluster, Operation
from .aro_frontend import Frontend, check_parent, json_body, versioned
from .aro_rules import merged, refuse
from .identities import READER, Directory
from .store import group_of, parent_of

SECONDS_TO_PROVISION, SECONDS_TO_DELETE = 10, 5
# How long the managed group, and the link on the integration subnet, outlast the cluster.
SECONDS_TO_CLEAN_UP = 8
# The operators that the service tests, and where.
_ON_VNET = (
    "cluster-api-azure",
    "control-plane",
    "cloud-controller-manager",
    "ingress",
    "file-csi-driver",
    "cloud-network-config",
)
_ON_SECURITY_GROUP = ("control-plane", "cloud-controller-manager", "file-csi-driver")


@dataclass
class NewCluster(HcpCluster):
    """`properties` are those that it was asked for, with the defaults."""

    properties: Json = field(default_factory=dict)
    identity: Json = field(default_factory=dict)
    has_address: bool = False
    auths: dict[str, tuple[Json, Operation]] = field(default_factory=dict)

    @property
    def managed_group(self) -> str:
        return str(self.properties["platform"]["managedResourceGroup"])

    @property
    def subnet(self) -> str:
        return str(self.properties["platform"]["subnetId"])

    @property
    def integration_subnet(self) -> str:
        return str(self.properties["platform"]["vnetIntegrationSubnetId"])

    @property
    def prefix(self) -> str:
        return self.properties["dns"].get("baseDomainPrefix") or super().prefix

    def document(self) -> Json:
        document = super().document()
        usual, own = document["properties"], deepcopy(self.properties)
        own |= {"provisioningState": self.state, "status": usual["status"]}
        own["version"]["id"] = usual["version"]["id"]
        if self.has_address:
            own |= {"dns": usual["dns"], "console": usual["console"]}
            own["api"]["url"], own["platform"]["issuerUrl"] = usual["api"]["url"], usual["platform"]["issuerUrl"]
        else:
            own["status"]["activeVersions"] = []
        return document | {"identity": self.identity, "properties": own}

    def auth_document(self, name: str) -> Json:
        properties, operation = self.auths[name]
        return super().auth_document(name) | {"properties": properties | {"provisioningState": operation.status}}


class Lifecycle:
    """`inside` gives the Kubernetes side of a new cluster, from its name, its release and its managed group."""

    def __init__(
        self,
        frontend: Frontend,
        backend: Backend,
        directory: Directory,
        inside: Callable[[str, str, str], tuple[Cluster, VersionOperator]],
    ) -> None:
        self._frontend, self._backend, self._directory, self._inside = frontend, backend, directory, inside
        self._store = directory.store
        self._context = self._store.context
        # For each cluster that has gone, when the rest of it goes.
        self._remains: list[tuple[float, NewCluster]] = []
        # A fault: the message with which each creation fails.
        self.failure = ""
        cluster = f"/resourceGroups/{{}}/{PROVIDER}/hcpOpenShiftClusters/{{}}"
        self._store.arm.route("PUT", cluster, versioned(self._put))
        self._store.arm.route("DELETE", cluster, versioned(self._delete))
        self._store.arm.route("PUT", cluster + "/externalAuths/{}", versioned(self._put_auth))
        self._store.guards.append(self._deny)
        frontend.patch_settings = self._patch
        self._context.ticks.append(self._tick)

    def reset(self) -> None:
        self._remains, self.failure = [], ""

    def _put(self, group: str, name: str) -> Response:
        body, others = json_body(), self._backend.clusters
        for cluster in others:
            if (cluster.resource_group.lower(), cluster.name.lower()) == (group.lower(), name.lower()):
                _require_idle(cluster)
                refuse([("properties.platform", "Forbidden: field is immutable")])
        properties = rules.with_defaults(name, body.get("properties", {}))
        refuse(list(rules.problems(name, group, body, properties, [each.document() for each in others])))
        version = properties["version"]["id"]
        release = max((each for each in RELEASES if each.startswith(f"{version}.")), default=RELEASES[-1])
        inside, operator = self._inside(name, release, properties["platform"]["managedResourceGroup"])
        cluster = NewCluster(
            name, group, inside, version, "Accepted", version_operator=operator, tags=body.get("tags", {})
        )
        cluster.properties, cluster.identity, cluster.update = (
            properties,
            body["identity"],
            self._backend.begin("create"),
        )
        cluster.max_nodes_total = properties["autoscaling"].get("maxNodesTotal", 0)
        others.append(cluster)
        return reply(cluster.document(), 201, self._frontend.headers(cluster.update, location=False))

    def _patch(self, cluster: HcpCluster, body: Json) -> None:
        if isinstance(cluster, NewCluster):
            properties = merged(cluster.properties, body.get("properties", {}))
            refuse(list(rules.change_problems(cluster.properties, properties, cluster.version)))
            cluster.properties, cluster.max_nodes_total = properties, properties["autoscaling"].get("maxNodesTotal", 0)
        cluster.tags = merged(cluster.tags, body.get("tags") or {})
        cluster.state, cluster.update = "Accepted", self._backend.begin("settings")

    def _delete(self, group: str, name: str) -> Response:
        try:
            cluster = self._frontend.cluster(group, name)
        except ArmError:
            return reply(None, 204)
        if cluster.state == "Deleting":
            raise ArmError(409, "Conflict", "Resource is already deleting")
        if cluster.update and not cluster.update.end_time:
            cluster.update.end("Canceled", "Canceled", "This operation was superseded by another")
        cluster.state, cluster.update = "Deleting", self._backend.begin("delete")
        cluster.update.status = "Deleting"
        for pool in cluster.pools.values():
            pool.operation = self._backend.begin("delete")
            pool.operation.status = "Deleting"
        return reply(None, 202, self._frontend.headers(cluster.update))

    def _put_auth(self, group: str, cluster_name: str, name: str) -> Response:
        cluster, properties = self._frontend.cluster(group, cluster_name), json_body()["properties"]
        assert isinstance(cluster, NewCluster)
        is_new = name not in cluster.auths
        if not is_new and cluster.auths[name][1].status not in TERMINAL:
            raise ArmError(409, "Conflict", 'Cannot update resource while resource is "updating"')
        check_parent(cluster, "create")
        refuse(list(rules.auth_problems(name, properties, cluster.external_auths)))
        properties["claim"]["mappings"]["username"].setdefault("prefixPolicy", "None")
        operation = self._backend.begin("auth")
        cluster.auths[name], cluster.external_auths = (properties, operation), [name]
        return reply(
            cluster.auth_document(name), 201 if is_new else 200, self._frontend.headers(operation, location=False)
        )

    def _deny(self, path: str) -> None:
        if request.method != "GET" and self._store.get(group_of(path)).get("managedBy"):
            raise ArmError(403, "DenyAssignmentAuthorizationFailed", "The access is denied by a deny assignment.")

    def _tick(self) -> None:
        with self._context.lock:
            now = self._context.now()
            for cluster in list(self._backend.clusters):
                operation = cluster.update
                if operation and not operation.end_time and now >= operation.began + SECONDS_ACCEPTED:
                    self._advance(cluster, operation, now - operation.began)
            for operation in self._backend.operations.values():
                if operation.kind == "auth" and not operation.end_time and now >= operation.began + 3:
                    operation.end("Succeeded")
            for due, gone in [each for each in self._remains if each[0] <= now]:
                self._store.remove(_managed_group(gone))
                self._store.items.get(gone.integration_subnet.lower(), {}).get("properties", {}).pop(
                    "serviceAssociationLinks", None
                )
                self._remains.remove((due, gone))

    def _advance(self, cluster: HcpCluster, operation: Operation, age: float) -> None:
        if operation.kind == "settings":
            cluster.state = "Succeeded" if age > 3 * SECONDS_ACCEPTED else "Updating"
        elif operation.kind == "create" and isinstance(cluster, NewCluster):
            self._provision(cluster, age)
        elif operation.kind == "delete" and age > SECONDS_TO_DELETE:
            # The nodes of a cluster that goes are not drained.
            for pool in list(cluster.pools.values()):
                self._backend.remove_pool(cluster, pool)
            self._backend.clusters.remove(cluster)
            if isinstance(cluster, NewCluster):
                self._remains.append((self._context.now() + SECONDS_TO_CLEAN_UP, cluster))
            operation.end("Succeeded")
        if operation.kind in ("settings", "create") and cluster.state in TERMINAL:
            operation.end(cluster.state, "InternalServerError" if cluster.state == "Failed" else "", self.failure)

    def _provision(self, cluster: NewCluster, age: float) -> None:
        """What Cluster Service refuses stays Accepted, and nobody is told."""
        is_too_old = cluster.properties["api"]["visibility"] == "Private" and cluster.version < "4.22"
        subnet = self._store.items.get(cluster.integration_subnet.lower(), {}).get("properties", {})
        is_offered = any(each.startswith(f"{cluster.version}.") for each in RELEASES)
        if is_too_old or not is_offered or "hcpOpenShiftClusters" not in str(subnet.get("delegations")):
            return
        if not cluster.has_address:
            cluster.state, cluster.has_address = "Provisioning", True
            subnet["serviceAssociationLinks"] = [{"id": f"{cluster.integration_subnet}/serviceAssociationLinks/aro"}]
            group = _managed_group(cluster)
            self._store.seed(group, {"location": "eastus2", "managedBy": cluster.id})
            interface = {
                "location": "eastus2",
                "properties": {"ipConfigurations": [{"subnet": {"id": cluster.subnet}}]},
            }
            self._store.seed(f"{group}/providers/Microsoft.Network/networkInterfaces/node-nic", interface)
            threading.Thread(target=self._context.attempt, args=(lambda: cluster.inside.api,), daemon=True).start()
        cluster.complaint = self._complaint(cluster)
        if self.failure and age > SECONDS_TO_PROVISION:
            cluster.state = "Failed"
        elif not cluster.complaint and age > SECONDS_TO_PROVISION and cluster.inside.started:
            cluster.state = "Succeeded"

    def _complaint(self, cluster: NewCluster) -> str:
        platform = cluster.properties["platform"]
        identities = platform["operatorsAuthentication"]["userAssignedIdentities"]
        operators, service = identities["controlPlaneOperators"], identities["serviceManagedIdentity"]
        if missing := [each for each in (service, *operators.values()) if not self._store.get(each)]:
            return f"Managed identities not found: {', '.join(missing)}"

        def roles(identity: str | None, scope: str) -> list[str]:
            return (
                self._directory.roles(self._store.get(identity)["properties"]["principalId"], scope) if identity else []
            )

        places = [(name, parent_of(cluster.subnet)) for name in _ON_VNET]
        places += [(name, platform["networkSecurityGroupId"]) for name in _ON_SECURITY_GROUP]
        lacking = {name for name, scope in places if not roles(operators.get(name), scope)}
        lacking |= {"service" for each in operators.values() if READER not in roles(service, each)}
        return f"Control plane operators missing required permissions: {sorted(lacking)}" if lacking else ""


def _managed_group(cluster: HcpCluster) -> str:
    return f"/subscriptions/{cluster.subscription}/resourceGroups/{cluster.managed_group}"


def _require_idle(cluster: HcpCluster) -> None:
    if cluster.state not in TERMINAL:
        raise ArmError(409, "Conflict", f'Cannot update resource while resource is "{cluster.state.lower()}"')
