# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whose the resources in a cluster's resource group are. Deleting the group deletes all of them."""

from __future__ import annotations

import re

from ..._azure.removal import GROUP_UNSHARED, title
from ..._azure.tags import owner
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import id_of
from ..._core.checks import Check
from ..._core.dicts import Json
from ..._core.text import listing
from .naming import Naming

# The control plane operator tags none of what it makes for Private Link.
_ENDPOINTS = ("private-router", "oauth-openshift")


def unshared_check(naming: Naming, group: ResourceId, held: list[Json], zones: list[str], *, named: bool) -> Check:
    """`zones` are the names of the private DNS zones that the cluster's operators make."""
    if others := sorted({str(owner(each)) for each in held if owner(each) not in (None, naming.owner)}):
        summary = f"Resource group {group.group} also holds resources of cluster {listing(others)}."
        return GROUP_UNSHARED.failed(summary, "Destroy that first, or move its resources.")
    ours = {id_of(each) for each in held if _is_ours(naming, each, zones)}
    # A VM manages its disks.
    ours |= {id_of(each) for each in held if any(resource == each.get("managedBy") for resource in ours)}
    # A DNS link is listed beside its zone.
    foreign = sorted(title(each) for each in map(id_of, held) if each not in ours and each.parent not in ours)
    if not foreign:
        return GROUP_UNSHARED.passed(f"Resource group {group.group} holds only what is the cluster's.")
    summary = f"Resource group {group.group} also holds what is not known to be the cluster's: {listing(foreign)}."
    if named:
        return GROUP_UNSHARED.passed(f"{summary} It is named in delete_resource_groups.", resources=foreign[:50])
    remedy = "Move that to another group. To delete it with the group, name the group in delete_resource_groups."
    return GROUP_UNSHARED.failed(summary, remedy, resources=foreign[:50])


def is_marked(naming: Naming, resource: Json) -> bool:
    """By the tag of Cluster API or of OpenShift's operators, whose key ends with the infra ID."""
    key_pattern = rf"(kubernetes\.io.cluster.|sigs\.k8s\.io_cluster-api-provider-azure_cluster_){naming.infra_id}"
    tags = resource.get("tags") or {}
    return any(re.fullmatch(key_pattern, key.lower()) and value == "owned" for key, value in tags.items())


def _is_ours(naming: Naming, resource: Json, zones: list[str]) -> bool:
    target, tags = id_of(resource), {key.lower(): value for key, value in (resource.get("tags") or {}).items()}
    name = target.names[0].lower()
    if owner(resource) == naming.owner or is_marked(naming, resource):
        return True
    # The cloud provider's load balancers and addresses, and the disks and shares of the storage drivers.
    if tags.get("k8s-azure-cluster-name") == naming.infra_id or "k8s-azure-created-by" in tags:
        return True
    if target.kind == ids.LOAD_BALANCER:
        return name in (naming.infra_id, f"{naming.infra_id}-internal")
    if target.kind == ids.PRIVATE_ZONE:
        return name in zones
    return target.kind in (ids.ENDPOINT, ids.INTERFACE) and name.startswith(_ENDPOINTS)
