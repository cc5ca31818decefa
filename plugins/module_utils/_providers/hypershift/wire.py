# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a HostedCluster says."""

from __future__ import annotations

from dataclasses import dataclass

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._core.dicts import Json, condition, dig
from ..._core.errors import InputError
from ..model import Cluster, State
from .releases import Releases


@dataclass(frozen=True)
class AzureCluster:
    """A hosted cluster's place in Azure."""

    name: str
    infra_id: str
    location: str
    group: ResourceId
    subnet: ResourceId
    security_group: ResourceId
    topology: str
    nat_subnet: ResourceId | None
    base_domain: str
    external_domain: str | None
    public_zone: ResourceId | None
    ingress_zone: ResourceId | None
    issuer: str
    client_ids: dict[str, str]

    @classmethod
    def of(cls, document: Json) -> AzureCluster:
        name, spec = document["metadata"]["name"], document["spec"]
        if not (azure := dig(spec, "platform", "azure")):
            raise InputError(f"Hosted cluster {name} runs on {spec['platform']['type']}", "This works only on Azure.")
        identities = dig(azure, "azureAuthenticationConfig", "workloadIdentities") or {}
        return cls(
            name=name,
            infra_id=spec.get("infraID", ""),
            location=azure["location"],
            group=ResourceId(azure["subscriptionID"].lower(), azure["resourceGroup"]),
            subnet=ResourceId.of(azure["subnetID"]),
            security_group=ResourceId.of(azure["securityGroupID"]),
            topology=azure.get("topology") or "Public",
            nat_subnet=_optional(dig(azure, "private", "privateLink", "natSubnetID")),
            base_domain=dig(spec, "dns", "baseDomain") or "",
            external_domain=external_domain(document),
            public_zone=_optional(dig(spec, "dns", "publicZoneID")),
            ingress_zone=_optional(dig(spec, "dns", "privateZoneID")),
            issuer=spec.get("issuerURL", ""),
            client_ids={key: entry["clientID"].lower() for key, entry in identities.items()},
        )

    @property
    def vnet(self) -> ResourceId:
        return self.subnet.parent

    @property
    def operator_zones(self) -> list[ResourceId]:
        """The private zones that the control plane operator makes."""
        names = (f"{self.name}.hypershift.local", self.external_domain or self.base_domain)
        return [] if self.topology == "Public" else [self.group.child(ids.PRIVATE_ZONE, name) for name in names]

    @property
    def zones(self) -> list[ResourceId]:
        return list(dict.fromkeys(filter(None, [*self.operator_zones, self.ingress_zone])))


def external_domain(document: Json) -> str | None:
    prefix = f"oauth-{document['metadata']['name']}."
    for entry in document["spec"]["services"]:
        for way in ("route", "loadBalancer"):
            hostname: str = dig(entry, "servicePublishingStrategy", way, "hostname") or ""
            if entry["service"] == "OAuthServer" and hostname.startswith(prefix):
                return hostname.removeprefix(prefix)
    return None


def is_available(document: Json) -> bool:
    return condition(document, "Available").get("status") == "True"


def current_conditions(document: Json) -> list[Json]:
    """Those that are about an earlier spec say nothing of this one."""
    generation = document["metadata"].get("generation", 0)
    conditions = dig(document, "status", "conditions") or []
    return [entry for entry in conditions if entry.get("observedGeneration", generation) >= generation]


def current_condition(document: Json, kind: str) -> Json:
    return next((entry for entry in current_conditions(document) if entry["type"] == kind), {})


def has_nodes(pools: list[Json]) -> bool:
    return any(dig(pool, "status", "replicas") for pool in pools)


def read_cluster(document: Json) -> Cluster:
    metadata, spec = document["metadata"], document["spec"]
    azure, endpoint = dig(spec, "platform", "azure") or {}, dig(document, "status", "controlPlaneEndpoint") or {}
    access = azure.get("topology") or dig(spec, "platform", "aws", "endpointAccess") or "Public"
    labels = [dig(spec, "dns", "baseDomainPrefix"), dig(spec, "dns", "baseDomain")]
    domain = ".".join(filter(None, [metadata["name"] if labels[0] is None else labels[0], labels[1]]))
    return Cluster(
        name=metadata["name"],
        provider="hypershift",
        id=f"{metadata['namespace']}/{metadata['name']}",
        state=_state(document),
        version=dig(document, "status", "version", "desired", "version") or "",
        channel_group=(spec.get("channel") or "").partition("-")[0] or None,
        region=azure.get("location") or dig(spec, "platform", "aws", "region") or "",
        api_url=f"https://{endpoint['host']}:{endpoint['port']}" if endpoint.get("host") else None,
        console_url=f"https://console-openshift-console.apps.{domain}" if labels[1] else None,
        private=access == "Private",
        details={
            "namespace": metadata["namespace"],
            "infra_id": spec.get("infraID"),
            "platform": spec["platform"]["type"],
            "endpoint_access": access,
            "release_image": spec["release"]["image"],
            "resource_group": azure.get("resourceGroup"),
            "subnet": azure.get("subnetID"),
            "available": is_available(document),
        },
    )


def _state(document: Json) -> State:
    if document["metadata"].get("deletionTimestamp"):
        return "deleting"
    releases = Releases(document)
    if not is_available(document):
        return "failed" if releases.completed else "creating"
    begun = current_condition(document, "Progressing").get("status") == "True"
    return "updating" if begun or releases.upgrading(has_nodes=True) else "succeeded"


def _optional(text: str | None) -> ResourceId | None:
    return ResourceId.of(text) if text else None
