# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options that the modules for a hosted cluster, its identities and its infrastructure share."""

from __future__ import annotations

from typing import Literal, TypedDict

from ..._core.dicts import Json

RESOURCE_OPTIONS: Json = {
    "cluster": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **{name: {"type": "str"} for name in ("infra_id", "location", "resource_group_name")},
    "resource_group_tags": {"type": "dict"},
}
_TEXTS = (
    "base_domain",
    "dns_zone_rg_name",
    "vnet_id",
    "subnet_id",
    "network_security_group_id",
    "vnet_cidr",
    "subnet_cidr",
)
INFRA_OPTIONS: Json = {
    **RESOURCE_OPTIONS,
    **{name: {"type": "str"} for name in _TEXTS},
    **{name: {"type": "dict"} for name in ("workload_identities", "role_definitions")},
    "workload_identities_file": {"type": "path"},
    "encryption_key_id": {"type": "str", "no_log": False},
    **{name: {"type": "list", "elements": "str"} for name in ("disable_cluster_capabilities", "peer_vnets")},
    "delete_resource_groups": {"type": "list", "elements": "str", "default": []},
}
OUTPUT_OPTIONS: Json = {"output_file": {"type": "path"}}


class ResourceOptions(TypedDict):
    cluster: str
    state: Literal["present", "absent"]
    infra_id: str | None
    location: str | None
    resource_group_name: str | None
    resource_group_tags: Json | None


class InfraOptions(ResourceOptions):
    base_domain: str | None
    dns_zone_rg_name: str | None
    vnet_id: str | None
    subnet_id: str | None
    network_security_group_id: str | None
    vnet_cidr: str | None
    subnet_cidr: str | None
    peer_vnets: list[str] | None
    encryption_key_id: str | None
    role_definitions: Json | None
    disable_cluster_capabilities: list[str] | None
    delete_resource_groups: list[str]


class OutputOptions(TypedDict):
    output_file: str | None


class HostedClusterIamOptions(ResourceOptions):
    oidc_issuer_url: str | None
    enable_kms: bool
    delete_untagged: bool


class HostedClusterInfraOptions(InfraOptions):
    assign_identity_roles: bool
