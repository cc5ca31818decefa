# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where an ARO HCP cluster is, or will be."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, TypedDict

from .._clients import azure_ids as ids
from .._clients.azure_hcp import HcpApi
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import Resources, id_of
from .._clients.azure_subscriptions import has_no_such_resources
from .._core.dicts import Json
from .._core.errors import ApiError, InputError
from .._core.run import Run
from .._core.text import listing

PLACE_OPTIONS: Json = {
    "cluster": {"type": "str", "required": True},
    "resource_group": {"type": "str"},
    "location": {"type": "str"},
    "tags": {"type": "dict"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
}
NAMESPACE = "Microsoft.RedHatOpenShift"
_NAME = re.compile(r"[a-zA-Z]([-a-zA-Z0-9]{0,52}[a-zA-Z0-9])?")
_GROUP = re.compile(r"[-\w.()]{0,89}[-\w()]")


class PlaceOptions(TypedDict):
    cluster: str
    resource_group: str | None
    location: str | None
    tags: Json | None
    state: Literal["present", "absent"]


def group_name(value: str, option: str) -> str:
    if not _GROUP.fullmatch(value.strip()):
        raise InputError(f"{option} cannot be '{value}'", "Give at most 90 letters, digits, hyphens and underscores.")
    return value.strip()


@dataclass(frozen=True)
class Place:
    """`live` is the cluster if it exists, and `others` are the subscription's other clusters."""

    azure: Resources
    api: HcpApi
    cluster: ResourceId
    live: Json | None
    others: list[Json]

    @classmethod
    def of(cls, run: Run) -> Place:
        """With no group named, a cluster of that name is looked for in all, as the other modules do."""
        options, azure = run.options(PlaceOptions), Resources(run)
        name, api = options["cluster"].strip(), HcpApi(azure.api)
        if not _NAME.fullmatch(name):
            remedy = "Use at most 54 letters, digits and inner hyphens, beginning with a letter."
            raise InputError(f"An ARO HCP cluster cannot be named '{name}'", remedy)
        clusters = _clusters(api)
        groups = [id_of(each).group for each in clusters if each["name"].lower() == name.lower()]
        if given := (options["resource_group"] or "").strip():
            groups = [group_name(given, "resource_group")]
        if len(groups) > 1:
            raise InputError(
                f"Several resource groups have a cluster {name}: {listing(groups)}", "Give resource_group."
            )
        group = ResourceId(azure.subscription, groups[0] if groups else f"{name}-rg")
        cluster = group.child(ids.ARO_CLUSTER, name)
        return cls(azure, api, cluster, _read(api, cluster), [each for each in clusters if cluster != each["id"]])

    @property
    def group(self) -> ResourceId:
        return self.cluster.scope

    @property
    def address(self) -> tuple[str, str]:
        return self.cluster.group, self.cluster.name

    @property
    def owner(self) -> str:
        return f"{self.cluster.name.lower()}/aro_hcp"

    def read(self) -> Json | None:
        return _read(self.api, self.cluster)

    def managed_groups(self) -> list[ResourceId]:
        """The cluster's own resource group outlasts the cluster by some minutes."""
        groups = self.azure.everywhere(self.azure.subscription, ids.GROUP)
        return [id_of(each) for each in groups if self.cluster == each.get("managedBy")]


def _clusters(api: HcpApi) -> list[Json]:
    try:
        return api.clusters(None)
    except ApiError as error:
        if has_no_such_resources(error):
            return []
        raise


def _read(api: HcpApi, cluster: ResourceId) -> Json | None:
    try:
        return api.cluster(cluster.group, cluster.name)
    except ApiError as error:
        if error.code == "ResourceGroupNotFound" or has_no_such_resources(error):
            return None
        raise
