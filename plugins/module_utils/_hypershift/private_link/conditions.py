# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far an AzurePrivateLinkService has come."""

from __future__ import annotations

from datetime import datetime

from ..._core.dicts import Json, condition, dig

BALANCER = "AzureInternalLoadBalancerAvailable"
SERVICE = "AzurePLSCreated"
ENDPOINT = "AzurePrivateEndpointAvailable"
DNS = "AzurePrivateDNSAvailable"
CONDITIONS = (BALANCER, SERVICE, ENDPOINT, DNS, "AzurePrivateLinkServiceAvailable")

ROUTER = "private-router"
OAUTH = "oauth-openshift"
_OPERATOR_FINALIZER = "hypershift.openshift.io/azure-pls-cleanup"


def expected(cluster: Json) -> list[str]:
    """The names of the objects that a private cluster is to have."""
    oauth = next((entry for entry in cluster["spec"]["services"] if entry["service"] == "OAuthServer"), None)
    return [ROUTER, OAUTH] if dig(oauth, "servicePublishingStrategy", "type") == "LoadBalancer" else [ROUTER]


def holds(service: Json, kind: str) -> bool:
    """The DNS condition turns True after the first of its two zones."""
    second_zone = dig(service, "status", "baseDomainDNSZoneID") or not dig(service, "spec", "baseDomain")
    return condition(service, kind).get("status") == "True" and (kind != DNS or bool(second_zone))


def awaited(service: Json) -> str | None:
    """The first condition that does not hold. The last alone says nothing: it turns True with the second."""
    return next((kind for kind in CONDITIONS if not holds(service, kind)), None)


def refusal(service: Json) -> Json:
    """The False condition that it is stuck at, if any. That of the service speaks for the load balancer too."""
    kind = awaited(service) or ""
    found = condition(service, SERVICE if kind == BALANCER else kind)
    return found if found.get("status") == "False" else {}


def unanswered_since(service: Json) -> datetime | None:
    """When it was made, if the HyperShift operator has taken it and has an address, yet has written no condition."""
    taken = _OPERATOR_FINALIZER in (dig(service, "metadata", "finalizers") or [])
    if taken and dig(service, "spec", "loadBalancerIP") and not dig(service, "status", "conditions"):
        return datetime.fromisoformat(service["metadata"]["creationTimestamp"])
    return None


def by_name(cluster: Json, services: list[Json]) -> dict[str, Json]:
    """Each service, and an empty one for each that is yet to come."""
    return {name: {} for name in expected(cluster)} | {each["metadata"]["name"]: each for each in services}


def progress(service: Json) -> str:
    if not service:
        return "not requested yet"
    kind = awaited(service) or ""
    reason = refusal(service).get("reason")
    done = CONDITIONS.index(kind) if kind else len(CONDITIONS)
    return (
        f"{done}/{len(CONDITIONS)} conditions" + (f", next {kind}" if kind else "") + (f" ({reason})" if reason else "")
    )
