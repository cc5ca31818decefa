# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Webhooks and aggregated APIs: the servers without which the API server refuses requests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from .._clients.kube import SERVICES, Kube, Resource
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.jobs import in_parallel
from .._kube_objects.nodes import name_of
from .cluster import Inspected, holds
from .faults import Fault, duration, findings, minutes, quoted

WEBHOOKS_ANSWER = Rule("webhooks_answer", "Every webhook that can block a request has a Service with a ready endpoint.")
API_SERVICES = Rule("api_services", "Every aggregated API is Available.")

_ADMISSION = "admissionregistration.k8s.io"
_CONFIGURATIONS = {
    "ValidatingWebhookConfiguration": Resource("validatingwebhookconfigurations", _ADMISSION),
    "MutatingWebhookConfiguration": Resource("mutatingwebhookconfigurations", _ADMISSION),
}
_CRDS = Resource("customresourcedefinitions", "apiextensions.k8s.io")
_SLICES = Resource("endpointslices", "discovery.k8s.io")
_API_SERVICES = Resource("apiservices", "apiregistration.k8s.io")


class _Name(TypedDict):
    name: str


class _CrdSpec(TypedDict, total=False):
    conversion: Json


class _Crd(TypedDict):
    metadata: _Name
    spec: _CrdSpec


class _Service(NamedTuple):
    namespace: str
    name: str


def webhooks(cluster: Inspected) -> list[Check]:
    """One that has a URL in place of a Service cannot be judged."""
    hooks = list(_blocking_hooks(cluster.kube))
    services = list({service for _, _, service in hooks})
    troubles = dict(zip(services, in_parallel(lambda each: _trouble(cluster.kube, each), services), strict=True))
    remedy = "Repair that Service's pods, or delete the webhook if its operator is gone."
    faults = [
        Fault("warn", name, f"{kind} {name} blocks requests: Service {'/'.join(service)} {troubles[service]}.", remedy)
        for kind, name, service in hooks
        if troubles[service]
    ]
    return findings(WEBHOOKS_ANSWER, faults, f"No webhook lacks its server ({len(hooks)} checked).")


def _blocking_hooks(kube: Kube) -> Iterator[tuple[str, str, _Service]]:
    for kind, resource in _CONFIGURATIONS.items():
        for configuration in kube.items(resource):
            for hook in configuration.get("webhooks") or []:
                if hook.get("failurePolicy") != "Ignore" and (service := dig(hook, "clientConfig", "service")):
                    yield kind, name_of(configuration), _Service(service["namespace"], service["name"])
    crds: list[Json] = kube.list_fields(_CRDS, _Crd, dict)
    for crd in crds:
        if service := dig(crd, "spec", "conversion", "webhook", "clientConfig", "service"):
            yield "The conversion webhook of", name_of(crd), _Service(service["namespace"], service["name"])


def _trouble(kube: Kube, service: _Service) -> str | None:
    slices = kube.items(_SLICES.within(service.namespace), labelSelector=f"kubernetes.io/service-name={service.name}")
    endpoints = [endpoint for each in slices for endpoint in each.get("endpoints") or []]
    if any(dig(endpoint, "conditions", "ready") is not False for endpoint in endpoints):
        return None
    if not (found := kube.get(SERVICES.within(service.namespace), service.name)):
        return "does not exist"
    return None if found["spec"].get("type") == "ExternalName" else "has no ready endpoint"


def api_services(cluster: Inspected) -> list[Check]:
    every = cluster.kube.items(_API_SERVICES)
    remedy = "Repair its server, or delete the APIService. Until then no namespace can be deleted."
    faults = []
    for service in every:
        name, age = name_of(service), cluster.age_of(service, "Available")
        if not holds(service, "Available") and age > minutes(15):
            message = quoted(condition(service, "Available").get("message"))
            sentence = f"APIService {name} has not been Available for {duration(age)}{message}"
            faults.append(Fault("warn", name, sentence, remedy))
    return findings(API_SERVICES, faults, f"No APIService is down ({len(every)} checked).")
