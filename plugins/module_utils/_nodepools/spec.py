# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool as the user asks for it, tidied so that two ways to write one pool compare equal."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import about, one_of, text
from .._core.text import listing
from .._kube_objects.label_options import TAINTS_OPTION, read_labels, read_taints
from .._providers.settings import Autoscaling, Settings, as_settings

MAX_POOLS = 200
MAX_DRAIN_MINUTES = 10080
DEFAULT_OWNER = "runbook.openshift"
LATEST_PATCH, CONTROL_PLANE = "latest_patch", "control_plane"

SETTING_OPTIONS: Json = {
    "instance_type": {"type": "str", "aliases": ["vm_size"]},
    "replicas": {"type": "int"},
    "autoscaling": {
        "type": "dict",
        "options": {"min": {"type": "int", "required": True}, "max": {"type": "int", "required": True}},
    },
    "version": {"type": "raw"},
    "channel_group": {"type": "str"},
    "zone": {"type": "raw"},
    "subnet": {"type": "str"},
    "disk_size_gib": {"type": "int"},
    "disk_type": {"type": "str"},
    "disk_storage_type": {"type": "str"},
    "disk_encryption_set": {"type": "str"},
    "encryption_at_host": {"type": "bool"},
    "auto_repair": {"type": "bool"},
    "drain_timeout_minutes": {"type": "int"},
    "labels": {"type": "dict"},
    "taints": TAINTS_OPTION,
    "tags": {"type": "dict"},
    "security_groups": {"type": "list", "elements": "str"},
    "spot": {"type": "bool"},
    "spot_max_price": {"type": "float"},
    "ec2_metadata_http_tokens": {"type": "str", "no_log": False},
    "max_surge": {"type": "raw"},
    "max_unavailable": {"type": "raw"},
    "tuning_configs": {"type": "list", "elements": "str"},
    "kubelet_configs": {"type": "list", "elements": "str"},
}
POOL_OPTIONS: Json = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "owner": {"type": "str"},
    "replaces": {"type": "str"},
    "kata": {"type": "bool"},
    **SETTING_OPTIONS,
}


@dataclass(frozen=True)
class PoolSpec:
    """`wanted` holds only the settings that were given."""

    name: str
    wanted: Settings
    present: bool = True
    owner: str | None = None
    replaces: str | None = None
    kata: bool | None = None

    @property
    def key(self) -> str:
        return self.name.lower()


def read_requests(pools: list[Json]) -> list[PoolSpec]:
    if len(pools) > MAX_POOLS:
        raise InputError(f"{len(pools)} pools were listed", f"The limit is {MAX_POOLS} a cluster.")
    requests = [_read_request(pool) for pool in pools]
    if repeated := [name for name, times in Counter(each.key for each in requests).items() if times > 1]:
        raise InputError(f"Listed more than once: pool {listing(repeated)}", "List each pool once.")
    return requests


def _read_request(pool: Json) -> PoolSpec:
    given = {key: value.strip() if isinstance(value, str) else value for key, value in pool.items()}
    given = {key: value for key, value in given.items() if value not in (None, "")}
    if "name" not in given:
        raise InputError("A pool's name is empty", "Give each pool a name.")
    with about(f"Pool {given['name']}"):
        wanted = {key: _TIDY.get(key, _same)(given[key]) for key in SETTING_OPTIONS if key in given}
        if "replicas" in wanted and "autoscaling" in wanted:
            raise InputError("replicas and autoscaling were both given", "Give one of them.")
    present = given.get("state") != "absent"
    return PoolSpec(
        given["name"], as_settings(wanted), present, given.get("owner"), given.get("replaces"), pool.get("kata")
    )


def _same(value: Any) -> Any:
    return value


def read_version(value: Any) -> str:
    version = str(value).lower().removeprefix("v")
    if (word := re.sub(r"[- ]", "_", version)) in (LATEST_PATCH, CONTROL_PLANE):
        return word
    if not re.fullmatch(r"\d+\.\d+\.\d+(-[0-9a-z.-]+)?", version):
        raise InputError(
            f"version '{value}' is not a full release number",
            f"Give all three parts, as in 4.20.8, or {LATEST_PATCH} or {CONTROL_PLANE}.",
        )
    return version


def _replicas(number: int) -> int:
    if number < 0:
        raise InputError(f"replicas is {number}", "Give 0 or more.")
    return number


def _autoscaling(scaling: Autoscaling) -> Autoscaling:
    if not 0 <= scaling["min"] <= scaling["max"]:
        raise InputError(f"autoscaling is from {scaling['min']} to {scaling['max']}", "Make 0 <= min <= max.")
    return {"min": scaling["min"], "max": scaling["max"]}


def _drain(minutes: int) -> int:
    if not 0 <= minutes <= MAX_DRAIN_MINUTES:
        raise InputError(f"drain_timeout_minutes is {minutes}", f"Give 0 (no limit) to {MAX_DRAIN_MINUTES}.")
    return minutes


def _share(value: Any) -> str:
    share = str(value).replace(" ", "")
    if not re.fullmatch(r"\d+|(\d?\d|100)%", share):
        raise InputError(f"max_surge or max_unavailable is '{value}'", "Give a node count, or a share such as 20%.")
    return share


def _names(names: list[str]) -> list[str]:
    return sorted({name.strip() for name in names} - {""})


def _tags(tags: Json) -> dict[str, str | None]:
    return {str(key).strip(): None if value is None else text(value, f"tag {key}") for key, value in tags.items()}


_TIDY: dict[str, Callable[[Any], Any]] = {
    "replicas": _replicas,
    "autoscaling": _autoscaling,
    "version": read_version,
    "channel_group": one_of("channel_group", "stable", "fast", "candidate", "nightly", "eus"),
    "zone": lambda zone: text(zone, "zone"),
    "disk_type": one_of("disk_type", "Managed", "Ephemeral"),
    "disk_storage_type": one_of("disk_storage_type", "Premium_LRS", "StandardSSD_LRS", "Standard_LRS"),
    "drain_timeout_minutes": _drain,
    "labels": read_labels,
    "taints": read_taints,
    "tags": _tags,
    "ec2_metadata_http_tokens": one_of("ec2_metadata_http_tokens", "optional", "required"),
    **dict.fromkeys(("max_surge", "max_unavailable"), _share),
    **dict.fromkeys(("security_groups", "tuning_configs", "kubelet_configs"), _names),
}
