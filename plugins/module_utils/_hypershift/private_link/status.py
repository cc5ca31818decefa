# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What `private_link_info` returns: each service, and the path from a worker to the API server."""

from __future__ import annotations

from collections.abc import Iterator

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.management import Hosted
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, condition, dig
from ..._core.errors import RunbookError
from ..._core.run import Run
from ..._core.text import listing
from ..._providers.hypershift.wire import AzureCluster, is_available
from . import conditions, rules
from .diagnosis import PRIVATE_LINK, Diagnosis
from .follow import Follower

AVAILABLE = Rule("cluster_available", "The hosted control plane is Available.")


def look_at_private_link(run: Run) -> tuple[Json, list[Check]]:
    hosted = Hosted.of(run)
    cluster = AzureCluster.of(document := hosted.read())
    facts: Json = {"endpoint_access": cluster.topology, "ready": False, "services": [], "path": [], "dns_zones": []}
    if cluster.topology == "Public":
        return facts, [PRIVATE_LINK.warned(f"{hosted} is Public, and has no Private Link.", "That cannot be changed.")]
    if run.waits:
        try:
            run.waiter().finish({"Private Link": Follower(run, hosted).private_link()})
        except RunbookError as error:
            if error.code not in ("timeout", "operation_failed"):
                raise
        document = hosted.read()

    diagnosis = Diagnosis(run, hosted)
    services = conditions.by_name(document, hosted.link_services())
    checks = {name: diagnosis.check(document, name, service) for name, service in services.items()}
    router, stuck = services[conditions.ROUTER], checks[conditions.ROUTER]
    facts |= {
        "ready": not any(map(conditions.awaited, services.values())),
        "services": [_describe(name, service, checks[name]) for name, service in services.items()],
        "path": list(_path(hosted, document, router, stuck)),
        "dns_zones": [
            _zone(diagnosis, cluster, zone, _status(router, conditions.DNS, stuck)) for zone in cluster.zones
        ],
    }
    shadow = rules.shadowing(cluster.name, cluster.base_domain, cluster.external_domain)
    unsaid = shadow.status == "fail" and stuck.evidence.get("cause") != shadow.id
    return facts, [*checks.values(), *([shadow] if unsaid else []), _available(document)]


def _available(document: Json) -> Check:
    if is_available(document):
        return AVAILABLE.passed("The control plane is Available.")
    why = condition(document, "Available").get("message") or "the operator has not said why"
    return AVAILABLE.failed(
        f"The control plane is not Available: {why.rstrip('.')}.", "A new one takes about 15 minutes."
    )


def _describe(name: str, service: Json, check: Check) -> Json:
    states = (
        {"status": "Unknown", "reason": "", "message": ""} | condition(service, kind) for kind in conditions.CONDITIONS
    )
    return {
        "name": name,
        "ready": not conditions.awaited(service),
        "waiting_for": conditions.awaited(service),
        "cause": check.evidence.get("cause"),
        "conditions": [
            {"type": kind, **{key: state[key] for key in ("status", "reason", "message")}}
            for kind, state in zip(conditions.CONDITIONS, states, strict=True)
        ],
        "private_link_service_id": dig(service, "status", "privateLinkServiceID"),
        "private_endpoint_id": dig(service, "status", "privateEndpointID"),
        "private_endpoint_ip": dig(service, "status", "privateEndpointIP"),
    }


def _status(service: Json, kind: str, check: Check) -> str:
    """A hop that waits for an earlier one is `deferred`."""
    if conditions.holds(service, kind):
        return "pass"
    return check.status if kind == conditions.awaited(service) else "deferred"


def _path(hosted: Hosted, document: Json, service: Json, check: Check) -> Iterator[Json]:
    cluster, status = AzureCluster.of(document), service.get("status") or {}

    def hop(title: str, state: str, name: str | None, detail: str | None) -> Json:
        return {"hop": title, "status": state, "name": name and name.rpartition("/")[2], "detail": detail}

    pools = hosted.pools()
    ready = sum(dig(pool, "status", "replicas") or 0 for pool in pools)
    wanted = sum(dig(pool, "spec", "replicas") or dig(pool, "spec", "autoScaling", "min") or 0 for pool in pools)
    waiting = "deferred" if conditions.awaited(service) else "warn"
    yield hop("Workers", "pass" if ready >= wanted else waiting, cluster.vnet.name, f"{ready} of {wanted} nodes")
    yield hop(
        "Private endpoint",
        _status(service, conditions.ENDPOINT, check),
        status.get("privateEndpointID"),
        status.get("privateEndpointIP"),
    )
    nat = f"NAT subnet {cluster.nat_subnet.name}" if cluster.nat_subnet else None
    yield hop(
        "Private Link service", _status(service, conditions.SERVICE, check), status.get("privateLinkServiceID"), nat
    )
    address = dig(service, "spec", "loadBalancerIP")
    yield hop(
        "Load balancer", _status(service, conditions.BALANCER, check), status.get("internalLoadBalancerID"), address
    )
    up = is_available(document)
    host = dig(document, "status", "controlPlaneEndpoint", "host")
    yield hop("API server", "pass" if up else waiting, host, "Available" if up else "not Available")


def _zone(diagnosis: Diagnosis, cluster: AzureCluster, zone: ResourceId, by_operator: str) -> Json:
    row = {"name": zone.name, "id": str(zone)}
    try:
        linked = [rules.linked_vnet(link) for link in diagnosis.azure.within(zone, ids.ZONE_LINK)]
    except RunbookError:
        return row | {"status": "unknown", "linked_vnets": None, "detail": "not read in Azure"}
    missing = by_operator if zone in cluster.operator_zones and by_operator != "pass" else "fail"
    return row | {
        "status": "pass" if cluster.vnet in linked else missing,
        "linked_vnets": list(map(str, linked)),
        "detail": f"linked to {listing(vnet.name for vnet in linked)}" if linked else "not linked",
    }
