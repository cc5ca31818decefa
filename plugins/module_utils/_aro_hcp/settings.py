# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The settings of an ARO HCP cluster: from a task's options to the service's document, and back."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .._azure import ranges
from .._clients.azure_ids import region
from .._core.dicts import Json, dig, put
from .._core.errors import InputError
from .._core.input_values import network, one_of, words
from .layout import Layout
from .place import group_name

Reader = Callable[[Any, str], Any]
_KMS = "etcd.dataEncryption.customerManaged.kms"
# Where each setting lives under `properties`.
MUTABLE = {
    "channel_group": "version.channelGroup",
    "authorized_cidrs": "api.authorizedCidrs",
    "max_nodes_total": "autoscaling.maxNodesTotal",
    "max_pod_grace_period_seconds": "autoscaling.maxPodGracePeriodSeconds",
    "max_node_provision_time_seconds": "autoscaling.maxNodeProvisionTimeSeconds",
    "pod_priority_threshold": "autoscaling.podPriorityThreshold",
    "node_drain_timeout_minutes": "nodeDrainTimeoutMinutes",
    "image_digest_mirrors": "imageDigestMirrors",
    "key_version": f"{_KMS}.activeKey.version",
}
FIXED = {
    "base_domain_prefix": "dns.baseDomainPrefix",
    "network_type": "network.networkType",
    "pod_cidr": "network.podCidr",
    "service_cidr": "network.serviceCidr",
    "machine_cidr": "network.machineCidr",
    "host_prefix": "network.hostPrefix",
    "api_visibility": "api.visibility",
    "ingress_visibility": "ingress.type",
    "managed_resource_group": "platform.managedResourceGroup",
    "image_registry": "clusterImageRegistry.state",
    "crypto_restrictions": "cryptoRestrictions",
}
FROM_INFRA = {
    "subnet_id": "platform.subnetId",
    "integration_subnet_id": "platform.vnetIntegrationSubnetId",
    "network_security_group_id": "platform.networkSecurityGroupId",
    "vault_name": f"{_KMS}.vaultName",
    "vault_visibility": f"{_KMS}.visibility",
    "key_name": f"{_KMS}.activeKey.name",
}
FIELDS = {"version": "version.id", **MUTABLE, **FIXED, **FROM_INFRA}
# The service's own, which a plan shows and the checks need.
DEFAULTS = {
    "channel_group": "stable",
    "pod_cidr": "10.128.0.0/14",
    "service_cidr": "172.30.0.0/16",
    "api_visibility": "Public",
}


def _choice(*choices: str) -> Reader:
    return lambda value, option: one_of(option, *choices)(value)


def _between(least: int, most: int = 2**31 - 1) -> Reader:
    def read(value: int, option: str) -> int:
        if not least <= value <= most:
            raise InputError(f"{option} cannot be {value}", f"Give a number from {least} to {most}.")
        return value

    return read


def _matching(pattern: str, remedy: str) -> Reader:
    def read(value: str, option: str) -> str:
        if not re.fullmatch(pattern, value.lower()):
            raise InputError(f"{option} cannot be '{value}'", remedy)
        return value.lower()

    return read


def _priority(value: int, option: str) -> int:
    if not value:
        raise InputError(f"{option} cannot be 0, which ARO HCP takes for no value", "Give -1 or 1.")
    return value


def _sources(values: list[str], option: str) -> list[str]:
    """An address stays an address, as the service keeps it."""
    entries = words(values)
    versions = {network(each if "/" in each else f"{each}/32", option).version for each in entries}
    if len(entries) > 500 or 6 in versions:
        raise InputError(f"{option} cannot have IPv6, or over 500 entries", "Give fewer and larger IPv4 ranges.")
    return entries


def _mirrors(values: list[Json], option: str) -> list[Json]:
    mirrors = [{"source": each["source"].strip(), "mirrors": words(each["mirrors"])} for each in values]
    if len(mirrors) > 240 or not all(1 <= len(each["mirrors"]) <= 255 for each in mirrors):
        raise InputError(
            f"{option} is beyond ARO HCP's limits", "Give at most 240 sources, each with 1 to 255 mirrors."
        )
    return mirrors


_TEXTS: dict[str, Reader] = {
    "location": lambda value, _: region(value),
    "version": _matching(
        r"4\.[2-9]\d",
        'Give a minor version of 4.20 or later in quotes, as in "4.21". ARO HCP chooses the patch release. '
        "Without quotes, YAML reads 4.20 as 4.2.",
    ),
    "channel_group": _choice("stable", "fast"),
    "key_version": _matching(r"[0-9a-f]{32}", "Give the 32 characters at the end of the key's address."),
    "base_domain_prefix": _matching(
        r"[a-z]([-a-z0-9]{0,13}[a-z0-9])?",
        "Give at most 15 letters, digits and inner hyphens, beginning with a letter.",
    ),
    "network_type": _choice("OVNKubernetes", "Other"),
    **dict.fromkeys(
        ("pod_cidr", "service_cidr", "machine_cidr"), lambda value, option: str(ranges.given_range(value, option, 28))
    ),
    **dict.fromkeys(("api_visibility", "ingress_visibility"), _choice("Public", "Private")),
    "managed_resource_group": group_name,
    "image_registry": _choice("Enabled", "Disabled"),
    "crypto_restrictions": _choice("None", "FIPS"),
}
_NUMBERS: dict[str, Reader] = {
    "host_prefix": _between(23, 26),
    "max_nodes_total": _between(0, 500),
    "max_pod_grace_period_seconds": _between(1),
    "max_node_provision_time_seconds": _between(1),
    "pod_priority_threshold": _priority,
    "node_drain_timeout_minutes": _between(0, 10080),
}
_READERS: dict[str, Reader] = _TEXTS | _NUMBERS | {"authorized_cidrs": _sources, "image_digest_mirrors": _mirrors}
_MIRROR = {
    "source": {"type": "str", "required": True},
    "mirrors": {"type": "list", "elements": "str", "required": True},
}
SETTING_OPTIONS: Json = {
    **{name: {"type": "str", "no_log": False} for name in _TEXTS},
    **{name: {"type": "int"} for name in _NUMBERS},
    "authorized_cidrs": {"type": "list", "elements": "str"},
    "image_digest_mirrors": {"type": "list", "elements": "dict", "options": _MIRROR},
}


def read_settings(given: Json) -> Json:
    return {name: _READERS[name](value, name) for name, value in given.items()}


def infra_settings(infra: Json, layout: Layout) -> Json:
    return {
        "subnet_id": str(layout.subnet),
        "integration_subnet_id": str(layout.integration_subnet),
        "network_security_group_id": str(layout.security_group),
        "vault_name": layout.vault.name,
        "vault_visibility": one_of("infra.vault_visibility", "Public", "Private")(infra["vault_visibility"]),
        "key_name": infra["key_name"].strip(),
    }


def current(cluster: Json, name: str) -> Any:
    if name == "location":
        return region(cluster["location"])
    return dig(cluster["properties"], *FIELDS[name].split("."))


def differences(cluster: Json, settings: Json) -> Json:
    """The new value of each setting that differs."""
    return {name: value for name, value in settings.items() if _plain(value) != _plain(current(cluster, name))}


def properties_of(settings: Json) -> Json:
    """An empty list is refused, and null clears it."""
    properties: Json = {}
    for name, path in FIELDS.items():
        if name in settings:
            put(properties, path.split("."), None if settings[name] == [] else settings[name])
    return properties


def creation_body(settings: Json, layout: Layout, tags: dict[str, str]) -> Json:
    identities = layout.identities
    properties = properties_of({name: value for name, value in settings.items() if value != []})
    properties["platform"]["operatorsAuthentication"] = {
        "userAssignedIdentities": {
            "controlPlaneOperators": {name: str(each) for name, each in identities.control_plane.items()},
            "dataPlaneOperators": {name: str(each) for name, each in identities.data_plane.items()},
            "serviceManagedIdentity": str(identities.service),
        }
    }
    encryption = properties["etcd"]["dataEncryption"]
    encryption["keyManagementMode"], encryption["customerManaged"]["encryptionType"] = "CustomerManaged", "KMS"
    assigned: Json = {str(each): {} for each in (identities.service, *identities.control_plane.values())}
    identity = {"type": "UserAssigned", "userAssignedIdentities": assigned}
    return {"location": settings["location"], "tags": tags, "identity": identity, "properties": properties}


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value.lower()
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return sorted(value) or None
    return value or None
