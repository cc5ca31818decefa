# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options of `hosted_cluster`, as people type them, turned into the values that the API wants."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId, region
from ..._core.dicts import Json
from ..._core.errors import InputError
from ..._core.input_files import secret_file_options
from ..._core.input_values import about, domain, guid, network, one_of, text, words
from ..._core.text import listing
from ..._kube_objects.label_options import TOLERATIONS_OPTION, read_labels, read_tolerations
from ..azure.encryption import read_key_id
from ..azure.options import InfraOptions
from .issuer import KEY_OPTION, issuer_url
from .render import INFRA_KEYS, MARKETPLACE

Reader = Callable[[Any, str], Any]

NAT_SUBNET = "endpoint_access_private_nat_subnet_id"
SUBSCRIPTIONS = "endpoint_access_private_additional_allowed_subscriptions"
_MEBIBYTE = 2**20
_AVAILABILITY = ("SingleReplica", "HighlyAvailable")
_CAPABILITIES = ("ImageRegistry", "openshift-samples", "Insights", "baremetal", "Console", "NodeTuning", "Ingress")


class HostedClusterOptions(InfraOptions):
    """`read_settings` reads those that go into the HostedCluster, each by its entry in `_READERS`."""

    initial: Json | None
    generate_ssh: bool
    assign_service_principal_roles: bool


def _choice(*choices: str) -> Reader:
    return lambda value, what: one_of(what, *choices)(value)


def _each(read: Reader) -> Reader:
    return lambda values, what: list(dict.fromkeys(read(word, what) for word in words(values)))


def _id(kind: str) -> Reader:
    def read(value: str, what: str) -> str:
        with about(what):
            return str(ResourceId.of(value, kind))

    return read


def _as_is(value: Any, _what: str) -> Any:
    return value


def _quantity(value: str, what: str) -> str:
    """In Kubernetes' canonical form. The operator writes that back, and the API would refuse it as a change."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d{1,9})?) *(?:([kmgt])(i?))?b?", value.lower())
    if match:
        base, units = (1024, ("", "Ki", "Mi", "Gi", "Ti")) if match[3] else (1000, ("", "k", "M", "G", "T"))
        size = Fraction(match[1]) * base ** " kmgt".index(match[2] or " ")
        if size.denominator == 1 and size >= _MEBIBYTE:
            power = max(power for power in range(len(units)) if size % base**power == 0)
            return f"{size // base**power}{units[power]}"
    raise InputError(f"{what} cannot be '{value}'", "Give a whole number and its unit, as in 8Gi.")


def _texts(values: Json, _what: str) -> Json:
    return {key.strip(): text(value, key) for key, value in values.items()}


_STRINGS: dict[str, Reader] = {
    "endpoint_access": _choice("Public", "PublicAndPrivate", "Private"),
    NAT_SUBNET: _id(ids.SUBNET),
    "location": lambda value, _: region(value),
    "vnet_id": _id(ids.VNET),
    "subnet_id": _id(ids.SUBNET),
    "network_security_group_id": _id(ids.SECURITY_GROUP),
    "infra_id": lambda value, _: value.lower(),
    **dict.fromkeys(("base_domain", "external_dns_domain", "kas_dns_name"), domain),
    **dict.fromkeys(("control_plane_availability_policy", "infra_availability_policy"), _choice(*_AVAILABILITY)),
    "oauth_publishing_strategy": _choice("Route", "LoadBalancer"),
    "network_type": _choice("OVNKubernetes", "Calico", "Other"),
    "olm_catalog_placement": _choice("management", "guest"),
    "feature_set": _choice("TechPreviewNoUpgrade", "DevPreviewNoUpgrade"),
    "arch": _choice("amd64", "arm64"),
    "node_upgrade_type": _choice("Replace", "InPlace"),
    "disk_storage_account_type": _choice(
        "Premium_LRS", "PremiumV2_LRS", "Standard_LRS", "StandardSSD_LRS", "UltraSSD_LRS"
    ),
    "diagnostics_storage_account_type": _choice("Disabled", "Managed", "UserManaged"),
    "encryption_at_host": _choice("Enabled", "Disabled"),
    "image_generation": _choice("Gen1", "Gen2"),
    "etcd_storage_size": _quantity,
    "encryption_key_id": read_key_id,
    **dict.fromkeys(("release_image", "resource_group_name", "etcd_storage_class"), _as_is),
    **dict.fromkeys(("instance_type", "disk_encryption_set_id", "diagnostics_storage_account_uri"), _as_is),
    **{f"marketplace_{part}": _as_is for part in MARKETPLACE},
}
_LISTS: dict[str, Reader] = {
    SUBSCRIPTIONS: _each(guid),
    "availability_zones": _each(_choice("1", "2", "3")),
    "disable_cluster_capabilities": _each(_choice(*_CAPABILITIES)),
    **dict.fromkeys(
        ("cluster_cidr", "service_cidr", "machine_cidr"),
        lambda values, what: [{"cidr": str(network(word, what))} for word in words(values)],
    ),
}
_MAPPINGS: dict[str, Reader] = {
    **dict.fromkeys(("labels", "pods_labels", "node_selector"), lambda values, _: read_labels(values)),
    "annotations": _texts,
}
_PLAIN = {
    "node_pool_replicas": "int",
    "root_disk_size": "int",
    "fips": "bool",
    "auto_repair": "bool",
    "enable_ephemeral_disk": "bool",
}
_READERS: dict[str, Reader] = {
    **_STRINGS,
    **_LISTS,
    **_MAPPINGS,
    **dict.fromkeys((*_PLAIN, "image_content_sources"), _as_is),
    "tolerations": lambda values, _: read_tolerations(values),
}
_INITIAL = {
    **{name: {"type": "str"} for name in ("endpoint_access", NAT_SUBNET, "release_image")},
    "node_pool_replicas": {"type": "int"},
}
_MIRRORS = {
    "source": {"type": "str", "required": True},
    "mirrors": {"type": "list", "elements": "str", "required": True},
}

OPTIONS: Json = {
    **{name: {"type": "str"} for name in (*_STRINGS, "oidc_issuer_url")},
    **{name: {"type": "list", "elements": "str"} for name in _LISTS},
    **{name: {"type": "dict"} for name in _MAPPINGS},
    **{name: {"type": kind} for name, kind in _PLAIN.items()},
    **secret_file_options("pull_secret", KEY_OPTION, "ssh_key", "additional_trust_bundle"),
    "tolerations": TOLERATIONS_OPTION,
    "image_content_sources": {"type": "list", "elements": "dict", "options": _MIRRORS},
    "initial": {"type": "dict", "options": _INITIAL},
    "generate_ssh": {"type": "bool", "default": False},
}


def read_settings(params: Json) -> Json:
    """Only what the task states."""
    given = {
        name: value.strip() if isinstance(value, str) else value for name, value in params.items() if name in _READERS
    }
    settings = {name: _READERS[name](value, name) for name, value in given.items() if value not in (None, "")}
    if issuer := issuer_url(params.get("oidc_issuer_url")):
        settings["oidc_issuer_url"] = issuer
    offer = [f"marketplace_{part}" for part in MARKETPLACE]
    if 0 < len(settings.keys() & offer) < len(offer):
        raise InputError(f"{listing(offer)} go together", "Give all of them, or none.")
    return settings


def infra_settings(infra: Json, stated: Json) -> Json:
    """As with the program, the infra file beats the options. But a cluster has only one infra ID."""
    found = {name: text(infra.get(key), key) for key, name in INFRA_KEYS.items()}
    if missing := [
        key for key, name in INFRA_KEYS.items() if not found[name] and key not in ("bootImageID", "publicZoneID")
    ]:
        raise InputError(
            f"The infra file lacks {listing(missing, 9)}", "Give what hosted_cluster_infra wrote or returned."
        )
    if stated.get("infra_id", found["infra_id"]) != found["infra_id"]:
        raise InputError(
            f"infra_id is {stated['infra_id']}, but the infrastructure's is {found['infra_id']}", "Use one throughout."
        )
    return {name: _STRINGS.get(name, _as_is)(value, name) for name, value in found.items() if value}
