# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the ARO HCP frontend refuses in a cluster or an external auth, and what it fills in."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterator
from ipaddress import ip_network
from itertools import combinations
from typing import Any

from .. import Json
from .aro_rules import Problem, merged

_DEFAULTS = {
    "version": {"channelGroup": "stable"},
    "dns": {},
    "network": {
        "networkType": "OVNKubernetes",
        "podCidr": "10.128.0.0/14",
        "serviceCidr": "172.30.0.0/16",
        "machineCidr": "10.0.0.0/16",
        "hostPrefix": 23,
    },
    "api": {"visibility": "Public"},
    "ingress": {"type": "Public"},
    "platform": {"outboundType": "LoadBalancer"},
    "autoscaling": {"maxPodGracePeriodSeconds": 600, "maxNodeProvisionTimeSeconds": 900, "podPriorityThreshold": -10},
    "clusterImageRegistry": {"state": "Enabled"},
    "cryptoRestrictions": "None",
}
_KMS = "etcd.dataEncryption.customerManaged.kms"
_NETWORK = ("subnetId", "vnetIntegrationSubnetId", "networkSecurityGroupId")
_IMMUTABLE = ("dns", "network", "api.visibility", "ingress", "platform", "clusterImageRegistry", "cryptoRestrictions")


def at(document: Any, path: str) -> Any:
    for key in path.split("."):
        document = (document or {}).get(key)
    return document


def with_defaults(name: str, properties: Json) -> Json:
    return merged(
        merged(_DEFAULTS, {"platform": {"managedResourceGroup": f"arohcp-{name[:45]}-{uuid.uuid4()}"}}), properties
    )


def problems(name: str, group: str, body: Json, properties: Json, others: list[Json]) -> Iterator[Problem]:
    """It tests neither the operators' names, nor the delegation, nor any role."""
    if not re.fullmatch(r"[a-zA-Z]([-a-zA-Z0-9]{0,52}[a-zA-Z0-9])?", name):
        yield "id", "must be a valid DNS RFC 1035 label"
    required = [f"platform.{key}" for key in _NETWORK] + [
        f"{_KMS}.{key}" for key in ("vaultName", "visibility", "activeKey.version")
    ]
    if missing := [path for path in ("version.id", *required) if not at(properties, path)]:
        yield from ((f"properties.{path}", "Required value") for path in missing)
        return
    if not re.fullmatch(r"4\.[2-9]\d", properties["version"]["id"]):
        yield "properties.version.id", "must be specified as MAJOR.MINOR, and be at least 4.20"
    for one, other in combinations(("machine", "service", "pod"), 2):
        if ip_network(properties["network"][f"{one}Cidr"]).overlaps(ip_network(properties["network"][f"{other}Cidr"])):
            yield "properties.network", f"{one} CIDR and {other} CIDR overlap"
    yield from _platform_problems(group, body, properties["platform"], others)
    yield from value_problems(properties)


def _platform_problems(group: str, body: Json, platform: Json, others: list[Json]) -> Iterator[Problem]:
    if platform["managedResourceGroup"].lower() == group.lower():
        yield "properties.platform.managedResourceGroup", "must not be the same resource group name"
    if platform["subnetId"].lower().rsplit("/", 1)[0] != platform["vnetIntegrationSubnetId"].lower().rsplit("/", 1)[0]:
        yield "properties.platform.vnetIntegrationSubnetId", "must belong to the same VNet as subnetId"
    for key in ("subnetId", "networkSecurityGroupId", "managedResourceGroup"):
        if platform[key].lower() in (each["properties"]["platform"][key].lower() for each in others):
            yield f"properties.platform.{key}", f"'{platform[key]}' is already in use by another cluster"
    used = platform["operatorsAuthentication"]["userAssignedIdentities"]
    wanted = {each.lower() for each in (used["serviceManagedIdentity"], *used["controlPlaneOperators"].values())}
    if wanted != {each.lower() for each in at(body, "identity.userAssignedIdentities") or {}}:
        yield (
            "identity.userAssignedIdentities",
            "identity is not assigned to this resource, or is assigned but not used",
        )


def value_problems(properties: Json) -> Iterator[Problem]:
    if at(properties, "api.authorizedCidrs") == []:
        yield "properties.api.authorizedCidrs", "must have at least 1 items"
    if not 0 <= properties["autoscaling"].get("maxNodesTotal", 0) <= 500:
        yield "properties.autoscaling.maxNodesTotal", "must be less than or equal to 500"


def change_problems(old: Json, new: Json, running: str) -> Iterator[Problem]:
    for path in (*_IMMUTABLE, f"{_KMS}.vaultName", f"{_KMS}.visibility", f"{_KMS}.activeKey.name"):
        if at(old, path) != at(new, path):
            yield f"properties.{path}", "Forbidden: field is immutable"
    if at(old, f"{_KMS}.activeKey.version") != at(new, f"{_KMS}.activeKey.version") and running < "4.22":
        yield (
            f"properties.{_KMS}.activeKey.version",
            "KMS key version rotation requires cluster version 4.22.0 or above",
        )
    yield from value_problems(new)


def auth_problems(name: str, properties: Json, existing: list[str]) -> Iterator[Problem]:
    if set(existing) - {name}:
        yield "name", "Only one external auth is allowed per cluster."
    username = at(properties, "claim.mappings.username") or {}
    if not username.get("claim") or ("prefix" in username) != (username.get("prefixPolicy") == "Prefix"):
        yield "properties.claim.mappings.username", "needs a claim, and a prefix if and only if prefixPolicy is Prefix"
    for client in properties.get("clients", []):
        if client["clientId"] not in (at(properties, "issuer.audiences") or []):
            yield "properties.clients", "must match an audience in issuer audiences"
        if (client["type"] == "Confidential") != (client["component"]["name"] == "console"):
            yield "properties.clients", "confidential client type is only, and always, for the console"
