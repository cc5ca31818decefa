"""The routes of Microsoft.RedHatOpenShift. Clusters can be read but not created, changed or deleted."""

from __future__ import annotations

import base64
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import yaml
from cryptography import x509
from flask import Response, request

from .. import Json
from ..kubernetes.control_plane import encoded, kubeconfig_of
from ..pki import subject
from ..web import reply
from . import aro_rules
from .arm import REGION, SUBSCRIPTION, Arm, ArmError, page
from .aro_backend import PROVIDER, RELEASES, TERMINAL, Backend, HcpCluster, Operation, Pool

API_VERSIONS = ("2026-09-01-preview", "2026-10-01")
_LOCATION = f"/subscriptions/{SUBSCRIPTION}/{PROVIDER}/locations/{REGION}"
_ADMIN = subject("system:customer-break-glass:system-admin", ["system:masters"])


class Frontend:
    def __init__(self, arm: Arm, backend: Backend) -> None:
        self._arm, self._backend = arm, backend
        # For a PATCH of anything but the version.
        self.patch_settings: Callable[[HcpCluster, Json], None]
        clusters, location = f"/resourceGroups/{{}}/{PROVIDER}/hcpOpenShiftClusters", f"/{PROVIDER}/locations/{{}}"
        routes: list[tuple[str, str, Callable[..., Response]]] = [
            ("GET", f"/{PROVIDER}/hcpOpenShiftClusters", self._clusters),
            ("GET", clusters, self._clusters),
            ("GET", clusters + "/{}", lambda group, name: reply(self.cluster(group, name).document())),
            ("PATCH", clusters + "/{}", self._patch_cluster),
            ("POST", clusters + "/{}/requestAdminCredential", self._credential),
            ("POST", clusters + "/{}/revokeCredentials", self._revoke),
            ("GET", clusters + "/{}/externalAuths", self._external_auths),
            ("GET", clusters + "/{}/nodePools", self._pools),
            ("GET", clusters + "/{}/nodePools/{}", self._get),
            ("PUT", clusters + "/{}/nodePools/{}", self._put),
            ("PATCH", clusters + "/{}/nodePools/{}", self._patch),
            ("DELETE", clusters + "/{}/nodePools/{}", self._delete),
            ("GET", location + "/hcpOpenShiftVersions", self._versions),
            ("GET", location + "/hcpOperationStatuses/{}", self._status),
            ("GET", location + "/hcpOperationResults/{}", self._result),
        ]
        for method, template, handler in routes:
            arm.route(method, template, versioned(handler))

    def _clusters(self, group: str | None = None) -> Response:
        clusters = [each for each in self._backend.clusters if each.subscription == request.path.split("/")[2].lower()]
        return page([each.document() for each in clusters if not group or each.resource_group.lower() == group.lower()])

    def cluster(self, group: str, name: str, asked_for: str | None = None) -> HcpCluster:
        for cluster in self._backend.clusters:
            if (cluster.resource_group.lower(), cluster.name.lower()) == (group.lower(), name.lower()):
                return cluster
        raise _not_found(group, asked_for or name)

    def _pool(self, group: str, cluster_name: str, name: str) -> tuple[HcpCluster, Pool]:
        cluster = self.cluster(group, cluster_name, f"nodePools/{name}")
        if name.lower() not in cluster.pools:
            raise _not_found(group, f"nodePools/{name}")
        return cluster, cluster.pools[name.lower()]

    def _patch_cluster(self, group: str, name: str) -> Response:
        cluster, wanted = self.cluster(group, name), json_body().get("properties", {}).get("version", {}).get("id")
        if cluster.state not in TERMINAL:
            raise ArmError(409, "Conflict", f'Cannot update resource while resource is "{cluster.state.lower()}"')
        if not wanted:
            self.patch_settings(cluster, json_body())
            assert cluster.update
            return reply(cluster.document(), 202, self.headers(cluster.update))
        pools = {
            pool.name: [pool.properties["version"]["id"], *pool.active_versions] for pool in cluster.pools.values()
        }
        aro_rules.refuse(list(aro_rules.upgrade_problems(wanted, cluster.version, cluster.coming, pools, RELEASES)))
        cluster.update = self._backend.begin("update")
        if wanted == cluster.version:
            cluster.update.end("Succeeded")
        else:
            cluster.coming, cluster.state = wanted, "Updating"
        return reply(cluster.document(), 202, self.headers(cluster.update))

    def _external_auths(self, group: str, name: str) -> Response:
        cluster = self.cluster(group, name)
        return page([cluster.auth_document(name) for name in cluster.external_auths])

    def _pools(self, group: str, name: str) -> Response:
        cluster = self.cluster(group, name)
        return page([self._shown(cluster, pool) for pool in cluster.pools.values()])

    def _get(self, *address: str) -> Response:
        return reply(self._shown(*self._pool(*address)))

    def _put(self, group: str, cluster_name: str, name: str) -> Response:
        cluster, body = self.cluster(group, cluster_name, f"nodePools/{name}"), _pool_body()
        if pool := cluster.pools.get(name.lower()):
            # Only these survive being left out.
            kept = {
                "version": {"id": pool.properties["version"]["id"]},
                "platform": {"subnetId": pool.properties["platform"]["subnetId"]},
            }
            properties = aro_rules.merged(aro_rules.with_defaults(kept, cluster.subnet), body.get("properties", {}))
            self._update(cluster, pool, properties, body.get("tags", pool.tags))
            return reply(self._shown(cluster, pool), 200, self.headers(pool.operation, location=False))
        properties = aro_rules.with_defaults(body.get("properties", {}), cluster.subnet)
        missing = [] if body.get("location") else [("location", "Required value")]
        aro_rules.refuse([*aro_rules.name_problems(name), *missing, *aro_rules.problems(properties, cluster.subnet)])
        if cluster.state == "Accepted" and "url" not in cluster.document()["properties"]["api"]:
            raise ArmError(500, "InternalServerError", "Internal server error.")
        check_parent(cluster, "create")
        pool = self._backend.add_pool(cluster, name, properties, body.get("tags") or {})
        return reply(self._shown(cluster, pool), 201, self.headers(pool.operation, location=False))

    def _patch(self, *address: str) -> Response:
        (cluster, pool), body = self._pool(*address), _pool_body()
        properties = {"replicas": 0} | aro_rules.merged(pool.properties, body.get("properties", {}))
        self._update(cluster, pool, properties, aro_rules.merged(pool.tags, body.get("tags") or {}))
        return reply(self._shown(cluster, pool), 202, self.headers(pool.operation))

    def _update(self, cluster: HcpCluster, pool: Pool, properties: Json, tags: dict[str, str]) -> None:
        if pool.state not in TERMINAL:
            raise ArmError(409, "Conflict", f'Cannot update resource while resource is "{pool.state.lower()}"')
        check_parent(cluster, "update")
        properties = {key: value for key, value in properties.items() if key not in ("status", "provisioningState")}
        changes = aro_rules.change_problems(pool.properties, properties, cluster.version)
        aro_rules.refuse([*aro_rules.problems(properties, cluster.subnet), *changes])
        pool.properties, pool.tags, pool.operation = properties, tags, self._backend.begin("update")

    def _delete(self, *address: str) -> Response:
        try:
            cluster, pool = self._pool(*address)
        except ArmError:
            return reply(None, 204)
        if pool.state == "Deleting":
            raise ArmError(409, "Conflict", "Resource is already deleting")
        check_parent(cluster, "delete")
        if len(cluster.pools) == 1:
            aro_rules.refuse([("name", "Forbidden: The last node pool can not be deleted from a cluster.")])
        if pool.state not in TERMINAL:
            pool.operation.end("Canceled", "Canceled", "This operation was superseded by another")
        pool.operation = self._backend.begin("delete")
        pool.operation.status = "Deleting"
        return reply(None, 202, self.headers(pool.operation))

    def _credential(self, group: str, name: str) -> Response:
        cluster = self.cluster(group, name)
        signing_request = _signing_request(json_body().get("certificateSigningRequest"))
        _check_credentials(
            cluster, "request credential", "Cannot request credential while credentials are being revoked"
        )
        life, inside = timedelta(hours=24), cluster.inside
        certificate = inside.control_plane.authority.sign(_ADMIN, signing_request.public_key(), life)
        # Not a CA at all, but the tls.crt of the API server's own Secret.
        server = {"server": inside.url, "certificate-authority-data": encoded(inside.context.serving[0])}
        user = {"client-certificate-data": base64.b64encode(certificate).decode()}
        result = {
            "kubeconfig": yaml.safe_dump(kubeconfig_of("cluster", server, "admin", user)),
            "expirationTimestamp": (datetime.now(UTC) + life).strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        return reply(None, 202, self.headers(self._backend.begin("credential", result)))

    def _revoke(self, group: str, name: str) -> Response:
        """Only the operation is simulated: a real API server cannot be made to forget a certificate."""
        cluster = self.cluster(group, name)
        _check_credentials(cluster, "revoke credentials", "Credentials are already being revoked")
        cluster.revocation = self._backend.begin("revoke")
        return reply(None, 202, self.headers(cluster.revocation))

    def _versions(self, _region: str) -> Response:
        properties = {"channelGroup": "stable", "enabled": True, "endOfLifeTimestamp": "2030-01-01T00:00:00Z"}
        stable = [{"name": name, "properties": properties} for name in RELEASES]
        fast = [{"name": f"{name}-fast", "properties": {**properties, "channelGroup": "fast"}} for name in RELEASES]
        return reply(
            {"value": [{**each, "id": f"{_LOCATION}/hcpOpenShiftVersions/{each['name']}"} for each in stable + fast]}
        )

    def _status(self, _region: str, name: str) -> Response:
        if not (operation := self._backend.operations.get(name)):
            return reply(None, 404)
        body = {"id": f"{_LOCATION}/hcpOperationStatuses/{name}", "name": name, "status": operation.status}
        more = {"startTime": operation.start_time, "endTime": operation.end_time, "error": operation.error}
        return reply(body | {key: value for key, value in more.items() if value})

    def _result(self, _region: str, name: str) -> Response:
        if not (operation := self._backend.operations.get(name)):
            return reply(None, 404)
        if operation.status not in TERMINAL:
            return reply(None, 202, {"Location": self.headers(operation)["Location"]})
        if operation.status != "Succeeded":
            raise ArmError(500, "InternalServerError", "Internal server error.")
        if operation.kind in ("delete", "revoke"):
            return reply(None, 204)
        pools = (
            self._shown(c, p) for c in self._backend.clusters for p in c.pools.values() if p.operation is operation
        )
        return reply(operation.result or next(pools, None), 201 if operation.kind == "create" else 200)

    def headers(self, operation: Operation, *, location: bool = True) -> dict[str, str]:
        def url(kind: str) -> str:
            return f"{self._arm.url}{_LOCATION}/{kind}/{operation.id}?api-version={request.args['api-version']}"

        status = {"Azure-AsyncOperation": url("hcpOperationStatuses")}
        return status | {"Location": url("hcpOperationResults")} if location else status

    def _shown(self, cluster: HcpCluster, pool: Pool) -> Json:
        document = cluster.pool_document(pool, self._backend.compute)
        if request.args["api-version"].endswith("preview"):
            del document["properties"]["status"]["activeVersions"]
        return document


def versioned(handler: Callable[..., Response]) -> Callable[..., Response]:
    def checked(*arguments: str) -> Response:
        if (version := request.args["api-version"]) not in API_VERSIONS:
            # Resource Manager answers this before the provider can.
            message = (
                f"No registered resource provider found for location '{REGION}' and API version '{version}' for type "
                f"'hcpOpenShiftClusters'. The supported api-versions are '{', '.join(API_VERSIONS)}'."
            )
            raise ArmError(400, "NoRegisteredProviderFound", message)
        return handler(*arguments)

    return checked


def json_body() -> Json:
    if request.mimetype != "application/json":
        raise ArmError(415, "UnsupportedMediaType", f"The content media type '{request.mimetype}' is not supported.")
    if not isinstance(body := request.get_json(silent=True), dict):
        raise ArmError(
            400, "InvalidRequestContent", 'The request content was invalid and could not be deserialized: "JSON"'
        )
    return body


def _pool_body() -> Json:
    aro_rules.decode(body := json_body())
    return body


def _not_found(group: str, name: str) -> ArmError:
    message = f"The resource 'hcpOpenShiftClusters/{name}' under resource group '{group}' was not found."
    return ArmError(404, "ResourceNotFound", message)


def check_parent(cluster: HcpCluster, verb: str) -> None:
    if cluster.state in ("Provisioning", "Deleting"):
        raise ArmError(409, "Conflict", f"Cannot {verb} resource while parent resource is {cluster.state.lower()}")


def _check_credentials(cluster: HcpCluster, doing: str, while_revoking: str) -> None:
    if cluster.state not in TERMINAL:
        raise ArmError(409, "Conflict", f'Cannot {doing} while resource is "{cluster.state.lower()}"')
    if cluster.revocation and not cluster.revocation.end_time:
        raise ArmError(409, "Conflict", while_revoking, retry_after=10)


def _signing_request(text: str | None) -> x509.CertificateSigningRequest:
    def refusal(message: str) -> ArmError:
        return ArmError(400, "InvalidRequestContent", message, target="certificateSigningRequest")

    if not text:
        raise refusal("Required value")
    try:
        parsed = x509.load_pem_x509_csr(text.encode())
    except ValueError:
        raise refusal("failed to decode PEM block as CERTIFICATE REQUEST") from None
    if set(parsed.subject) != set(_ADMIN):
        raise refusal(f"subject common name must be {_ADMIN.rfc4514_string()}")
    return parsed
