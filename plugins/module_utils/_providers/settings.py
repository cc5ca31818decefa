# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool's settings, under the names of the `nodepool` module's options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypedDict, cast

from .._core.dicts import Json, present


class Autoscaling(TypedDict):
    min: int
    max: int


class Settings(TypedDict, total=False):
    """A pool has only the keys that its provider knows, and a request only those that the task gives.

    None means that the pool has no such value.
    """

    instance_type: str | None
    replicas: int | None
    autoscaling: Autoscaling | None
    version: str | None
    channel_group: str | None
    zone: str | None
    subnet: str | None
    disk_size_gib: int | None
    disk_type: str | None
    disk_storage_type: str | None
    disk_encryption_set: str | None
    encryption_at_host: bool | None
    auto_repair: bool | None
    drain_timeout_minutes: int | None
    labels: dict[str, str]
    taints: list[Json]
    # In a request, None removes a tag.
    tags: dict[str, str | None]
    security_groups: list[str]
    spot: bool
    spot_max_price: float | None
    ec2_metadata_http_tokens: str | None
    max_surge: str | None
    max_unavailable: str | None
    tuning_configs: list[str]
    kubelet_configs: list[str]


def as_settings(values: Mapping[str, Any]) -> Settings:
    """For code that takes the keys from a table or a loop, where mypy cannot check them."""
    if unknown := values.keys() - Settings.__annotations__.keys():
        raise KeyError(f"not a pool's settings: {sorted(unknown)}")
    return cast(Settings, dict(values))


def without(settings: Settings, name: str) -> Settings:
    return as_settings({key: value for key, value in settings.items() if key != name})


def without_none(settings: Settings) -> Settings:
    return as_settings(present(settings))


def bounds(settings: Settings | Json) -> tuple[int, int]:
    """The fewest and the most nodes that a pool may have."""
    if scaling := settings.get("autoscaling"):
        return scaling["min"], scaling["max"]
    replicas = settings.get("replicas") or 0
    return replicas, replicas
