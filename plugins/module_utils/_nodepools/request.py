# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool as the user asks for it, tidied so that equal wishes compare equal."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._core.data import Json, listing
from .._core.errors import InputError
from .._providers.model import Settings
from .._scheduling.taints import EFFECTS

MAX_POOLS = 200
MAX_TAINTS = 50
MAX_DRAIN_MINUTES = 10080
DEFAULT_OWNER = "runbook.openshift"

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
    "taints": {
        "type": "list",
        "elements": "dict",
        "options": {
            "key": {"type": "str", "required": True, "no_log": False},
            "value": {"type": "raw"},
            "effect": {"type": "str", "required": True},
        },
    },
    "tags": {"type": "dict"},
}
POOL_OPTIONS: Json = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "owner": {"type": "str"},
    "replaces": {"type": "str"},
    **SETTING_OPTIONS,
}

_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_KEY = re.compile(rf"((?=[^/]{{1,253}}/){_DNS_LABEL}(\.{_DNS_LABEL})*/)?{_WORD}")
_VALUE = re.compile(rf"({_WORD})?")


@dataclass(frozen=True)
class Request:
    """`wanted` holds only the settings that were given."""

    name: str
    wanted: Settings
    present: bool = True
    owner: str | None = None
    replaces: str | None = None


def read_requests(pools: list[Json]) -> list[Request]:
    if len(pools) > MAX_POOLS:
        raise InputError(f"{len(pools)} pools were listed", f"The limit is {MAX_POOLS} a cluster.")
    requests = [_read_request(pool) for pool in pools]
    if repeated := [name for name, times in Counter(each.name.lower() for each in requests).items() if times > 1]:
        raise InputError(f"Listed more than once: pool {listing(repeated)}", "List each pool once.")
    return requests


def _read_request(pool: Json) -> Request:
    given = {key: value.strip() if isinstance(value, str) else value for key, value in pool.items()}
    given = {key: value for key, value in given.items() if value not in (None, "")}
    if "name" not in given:
        raise InputError("A pool's name is empty", "Give each pool a name.")
    try:
        wanted = {key: _TIDY.get(key, _same)(given[key]) for key in SETTING_OPTIONS if key in given}
        if "replicas" in wanted and "autoscaling" in wanted:
            raise InputError("replicas and autoscaling were both given", "Give one of them.")
    except InputError as error:
        raise InputError(f"Pool {given['name']}: {error.cause}", error.remedy) from None
    return Request(given["name"], wanted, given.get("state") != "absent", given.get("owner"), given.get("replaces"))


def _same(value: Any) -> Any:
    return value


def _text(value: Any, what: str) -> str:
    """A scalar as it was typed, before YAML took it for a number or a boolean."""
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or isinstance(value, str | int):
        return "" if value is None else str(value).strip()
    raise InputError(f"{what} was read as {value!r}, which is not text", "Put it in quotes.")


def _one_of(what: str, *choices: str) -> Callable[[str], str]:
    def pick(value: str) -> str:
        for choice in choices:
            if choice.lower() == value.strip().lower():
                return choice
        raise InputError(f"{what} cannot be '{value}'", f"Use one of {', '.join(choices)}.")

    return pick


def _version(value: Any) -> str:
    version = str(value).lower().removeprefix("v")
    if not re.fullmatch(r"\d+\.\d+\.\d+(-[0-9a-z.-]+)?", version):
        raise InputError(f"version '{value}' is not a full release number", "Give all three parts, as in 4.20.8.")
    return version


def _replicas(number: int) -> int:
    if number < 0:
        raise InputError(f"replicas is {number}", "Give 0 or more.")
    return number


def _autoscaling(scaling: Json) -> Json:
    if not 0 <= scaling["min"] <= scaling["max"]:
        raise InputError(f"autoscaling is from {scaling['min']} to {scaling['max']}", "Make 0 <= min <= max.")
    return {"min": scaling["min"], "max": scaling["max"]}


def _drain(minutes: int) -> int:
    if not 0 <= minutes <= MAX_DRAIN_MINUTES:
        raise InputError(f"drain_timeout_minutes is {minutes}", f"Give 0 (no limit) to {MAX_DRAIN_MINUTES}.")
    return minutes


def _pair(kind: str, key: Any, value: Any) -> tuple[str, str]:
    name = _text(key, f"a {kind} key")
    text = _text(value, f"the value of {kind} {name}")
    if not _KEY.fullmatch(name) or not _VALUE.fullmatch(text):
        raise InputError(
            f"the {kind} '{name}={text}' is not valid in Kubernetes",
            "Use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end. "
            "A key may have a prefix, as in example.com/team.",
        )
    return name, text


def _labels(labels: Json) -> dict[str, str]:
    return dict(sorted(_pair("label", key, value) for key, value in labels.items()))


def _taints(given: list[Json]) -> list[Json]:
    if len(given) > MAX_TAINTS:
        raise InputError(f"there are {len(given)} taints", f"The limit is {MAX_TAINTS}.")
    taints: dict[tuple[str, str], Json] = {}
    for taint in given:
        key, value = _pair("taint", taint["key"], taint.get("value"))
        effect = _one_of("a taint's effect", *EFFECTS)(taint["effect"])
        if taints.setdefault((key, effect), {"key": key, "value": value, "effect": effect})["value"] != value:
            raise InputError(f"the taint {key}:{effect} has two values", "A node can have only one. Remove the other.")
    return list(taints.values())


def _tags(tags: Json) -> dict[str, str | None]:
    return {str(key).strip(): None if value is None else _text(value, f"tag {key}") for key, value in tags.items()}


_TIDY: dict[str, Callable[[Any], Any]] = {
    "replicas": _replicas,
    "autoscaling": _autoscaling,
    "version": _version,
    "channel_group": _one_of("channel_group", "stable", "fast", "candidate", "nightly"),
    "zone": lambda zone: _text(zone, "zone"),
    "disk_type": _one_of("disk_type", "Managed", "Ephemeral"),
    "disk_storage_type": _one_of("disk_storage_type", "Premium_LRS", "StandardSSD_LRS", "Standard_LRS"),
    "drain_timeout_minutes": _drain,
    "labels": _labels,
    "taints": _taints,
    "tags": _tags,
}
