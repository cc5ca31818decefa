"""OCM's clusters_mgmt API: clusters, versions, machine types, both kinds of pool, and the upgrades of node pools."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime

from flask import Response, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from . import releases, rules
from .backend import INSTALLER_ROLE, REGION, SUBNETS, ZONES, Backend, Policy, Pool, RosaCluster
from .releases import ROOT, numbers
from .rules import Refusal, require
from .sso import Sso

# Small, so that every client has to page. The service's is 100.
PAGE_CAP = 2


def error(status: int, reason: str, details: list[Json] | None = None) -> Json:
    return {
        "kind": "Error",
        "id": str(status),
        "href": f"{ROOT}/errors/{status}",
        "code": f"CLUSTERS-MGMT-{status}",
        "reason": reason,
        "operation_id": str(uuid.uuid4()),
        **({"details": details} if details else {}),
    }


class Ocm(Service):
    def __init__(self, context: Context, backend: Backend) -> None:
        super().__init__(context, "ocm")
        self.sso, self._backend = Sso(self), backend
        app, cluster = self.app, f"{ROOT}/clusters/<cluster_id>"
        pools = f"{cluster}/<any(node_pools, machine_pools):kind>"
        app.before_request(self._authenticate)
        app.register_error_handler(Refusal, lambda no: reply(error(no.status, no.reason, no.details), no.status))
        app.get(f"{ROOT}/clusters")(self._clusters)
        app.get(f"{ROOT}/versions")(self._versions)
        app.get(f"{ROOT}/versions/<version_id>")(self._version)
        app.post(f"{ROOT}/aws_inquiries/machine_types")(self._machine_types)
        app.post(f"{cluster}/gate_agreements")(self._agree)
        app.get(f"{cluster}/limited_support_reasons")(self._limited_support)
        for path in (f"{cluster}/upgrade_policies", f"{cluster}/control_plane/upgrade_policies"):
            app.get(path)(self._list_cluster_policies)
            app.post(path)(self._create_cluster_policy)
        app.get(f"{cluster}/upgrade_policies/<policy_id>/state")(self._policy_state)
        app.get(pools)(self._list_pools)
        app.post(pools)(self._create_pool)
        app.get(f"{pools}/<name>")(self._get_pool)
        app.patch(f"{pools}/<name>")(self._patch_pool)
        app.delete(f"{pools}/<name>")(self._delete_pool)
        app.get(f"{pools}/<name>/upgrade_policies")(self._list_policies)
        app.post(f"{pools}/<name>/upgrade_policies")(self._create_policy)

    def writes(self) -> list[str]:
        return [write for write in super().writes() if "/aws_inquiries/" not in write]

    def _authenticate(self) -> None:
        if request.path.startswith(ROOT) and (reason := self.sso.refusal(request.headers.get("Authorization"))):
            raise Refusal(401, reason)

    def _clusters(self) -> Response:
        return page("ClusterList", matching(cluster.document() for cluster in self._backend.clusters))

    def _versions(self) -> Response:
        return page("VersionList", matching(releases.documents(self._backend.withdrawn).values()))

    def _version(self, version_id: str) -> Response:
        return reply(self._release(version_id, 404))

    def _release(self, version_id: str, status: int) -> Json:
        listed = releases.documents(self._backend.withdrawn)
        require(version_id in listed, f"Version '{version_id}' not found", status)
        return listed[version_id]

    def _machine_types(self) -> Response:
        body = request.get_json()
        require(body["aws"]["sts"]["role_arn"] == INSTALLER_ROLE, "Failed to assume the role")
        require(body["region"]["id"] == REGION, "The region is not supported")
        offered = rules.machine_types(body.get("availability_zones", []))
        return page("MachineTypeList", [{"kind": "MachineType", "id": name} for name in offered])

    def cluster(self, cluster_id: str, kind: str | None = None) -> RosaCluster:
        cluster = next((each for each in self._backend.clusters if each.id == cluster_id), None)
        if cluster is None:
            raise Refusal(404, f"Cluster '{cluster_id}' not found")
        require(kind in (None, cluster.collection), f"Operation on {kind} is not supported for this cluster")
        require(request.method == "GET" or cluster.state == "ready", f"Cluster '{cluster_id}' is not ready")
        return cluster

    def _pool(self, cluster_id: str, kind: str, name: str) -> tuple[RosaCluster, Pool]:
        cluster = self.cluster(cluster_id, kind)
        require(
            name in cluster.pools, f"{'Node' if cluster.hosted else 'Machine'} pool with id '{name}' not found.", 404
        )
        return cluster, cluster.pools[name]

    def _list_pools(self, cluster_id: str, kind: str) -> Response:
        cluster = self.cluster(cluster_id, kind)
        documents = [cluster.pool_document(cluster.pools[name]) for name in sorted(cluster.pools)]
        return page("NodePoolList" if cluster.hosted else "MachinePoolList", documents)

    def _get_pool(self, cluster_id: str, kind: str, name: str) -> Response:
        cluster, pool = self._pool(cluster_id, kind, name)
        return reply(cluster.pool_document(pool))

    def _create_pool(self, cluster_id: str, kind: str) -> Response:
        cluster, body = self.cluster(cluster_id, kind), request.get_json()
        rules.check_new(body, hosted=cluster.hosted)
        require(body["id"] not in cluster.pools, f"A pool with id '{body['id']}' already exists", 409)
        for subnet in [body.get("subnet")] if cluster.hosted else body.get("subnets", []):
            require(subnet in SUBNETS, f"The subnet ID '{subnet}' does not exist")
        require(set(body.get("availability_zones", [])) <= set(ZONES), "The availability zone is not the cluster's")
        document = self._backend.completed(cluster, body)
        rules.check_offered(document, hosted=cluster.hosted)
        if "version" in body:
            release = self._release(body["version"]["id"], 400)
            require(release["enabled"] and release["rosa_enabled"], f"Version '{release['id']}' is not enabled")
            _require_fit(cluster, release["raw_id"])
        _require_sound(cluster, body["id"], document)
        return reply(cluster.pool_document(self._backend.add_pool(cluster, document)), 201)

    def _patch_pool(self, cluster_id: str, kind: str, name: str) -> Response:
        (cluster, pool), body = self._pool(cluster_id, kind, name), request.get_json()
        rules.check_patch(body, hosted=cluster.hosted)
        sized = {"replicas", "autoscaling"} if body.keys() & {"replicas", "autoscaling"} else set()
        document = {key: value for key, value in pool.document.items() if key not in sized} | body
        _require_sound(cluster, name, document)
        pool.document, pool.changed_at = document, self.context.now()
        return reply(cluster.pool_document(pool))

    def _delete_pool(self, cluster_id: str, kind: str, name: str) -> Response:
        cluster, pool = self._pool(cluster_id, kind, name)
        _require_sound(cluster, name, None)
        pool.deleted = True
        return reply(None, 204)

    def _list_policies(self, cluster_id: str, kind: str, name: str) -> Response:
        policies = self._pool(cluster_id, kind, name)[1].policies
        return page("NodePoolUpgradePolicyList", [policy.document for policy in policies])

    def _create_policy(self, cluster_id: str, kind: str, name: str) -> Response:
        (cluster, pool), body = self._pool(cluster_id, kind, name), request.get_json()
        _require_fit(cluster, body["version"])
        return reply(self._schedule(cluster, pool.policies, pool.version, "NodePoolUpgradePolicy"), 201)

    def _policies_of(self, cluster_id: str) -> RosaCluster:
        cluster = self.cluster(cluster_id)
        require(
            ("/control_plane/" in request.path) == cluster.hosted, "The operation is not supported for this cluster"
        )
        return cluster

    def _list_cluster_policies(self, cluster_id: str) -> Response:
        cluster = self._policies_of(cluster_id)
        return page("UpgradePolicyList", [_shown(cluster, policy.document) for policy in cluster.policies])

    def _create_cluster_policy(self, cluster_id: str) -> Response:
        cluster = self._policies_of(cluster_id)
        kind = "ControlPlaneUpgradePolicy" if cluster.hosted else "UpgradePolicy"
        return reply(_shown(cluster, self._schedule(cluster, cluster.policies, cluster.version, kind)), 201)

    def _policy_state(self, cluster_id: str, policy_id: str) -> Response:
        documents = [
            each.document for each in self._policies_of(cluster_id).policies if each.document["id"] == policy_id
        ]
        require(documents, f"Upgrade policy '{policy_id}' not found", 404)
        return reply({"kind": "UpgradePolicyState", **documents[0]["state"]})

    def _schedule(self, cluster: RosaCluster, policies: list[Policy], current: str, kind: str) -> Json:
        body = request.get_json()
        version, lead = body["version"], (datetime.fromisoformat(body["next_run"]) - datetime.now(UTC)).total_seconds()
        reachable = releases.upgrades(current, cluster.channel_group)
        require(version in reachable, f"Version '{version}' is not an available upgrade")
        require(lead > 300, "'next_run' must be at least 5 minutes from now")
        require(not any(policy.live for policy in policies), "There already is an upgrade policy")
        missing = [gate for gate in releases.gates_of(version) if gate["id"] not in cluster.agreements]
        if missing and numbers(version)[:2] > numbers(current)[:2]:
            raise Refusal(400, "There are missing version gate agreements for this cluster. See details.", missing)
        document = {"kind": kind, "id": str(uuid.uuid4()), **body, "state": {"value": "scheduled"}}
        if request.args.get("dryRun") != "true":
            # A minute until the start passes in a simulated second.
            policies.append(Policy(document, self.context.now() + lead / 60))
        return document

    def _limited_support(self, cluster_id: str) -> Response:
        return page("LimitedSupportReasonList", self.cluster(cluster_id).limited_support)

    def _agree(self, cluster_id: str) -> Response:
        body = request.get_json()
        self.cluster(cluster_id).agreements.add(body["version_gate"]["id"])
        return reply({"kind": "VersionGateAgreement", **body}, 201)


def _shown(cluster: RosaCluster, policy: Json) -> Json:
    """On Classic, the state is a resource of its own."""
    return {key: value for key, value in policy.items() if cluster.hosted or key != "state"}


def _require_fit(cluster: RosaCluster, version: str) -> None:
    wanted, control_plane = numbers(version), numbers(cluster.version)
    require(
        wanted <= control_plane and control_plane[1] - wanted[1] <= 2, f"Version '{version}' does not fit the cluster's"
    )


def _require_sound(cluster: RosaCluster, name: str, document: Json | None) -> None:
    others = [pool.document for key, pool in cluster.pools.items() if key != name and not pool.deleted]
    rules.check_state(others + ([document] if document else []), hosted=cluster.hosted, multi_az=True)


def matching(documents: Iterable[Json]) -> list[Json]:
    """Of OCM's search language: `=` comparisons, joined by AND, with OR in brackets."""

    def equal(document: Json, comparison: str) -> bool:
        match = re.fullmatch(r"([\w.]+) = '([^']*)'", comparison)
        if not match:
            raise Refusal(400, f"Failed to parse search query: {comparison}")
        outer, _, inner = match[1].partition(".")
        value = document[outer][inner] if inner else document[outer]
        return bool(("t" if value is True else value) == match[2])

    clauses = [each.strip("()").split(" OR ") for each in request.args.get("search", "").split(" AND ") if each]
    return [each for each in documents if all(any(equal(each, one) for one in clause) for clause in clauses)]


def page(kind: str, documents: list[Json]) -> Response:
    number, size = request.args.get("page", 1, int), min(request.args.get("size", 100, int), PAGE_CAP)
    items = documents[(number - 1) * size : number * size]
    return reply(
        {
            "kind": kind,
            "page": number,
            "size": len(items),
            "total": len(documents),
            **({"items": items} if items else {}),
        }
    )
