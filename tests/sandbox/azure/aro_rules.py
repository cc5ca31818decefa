"""The ARO HCP frontend's defaults and refusals for a node pool."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Iterator
from typing import Any

import json_merge_patch

from .. import Json
from .arm import ArmError
from .compute import SIZES

Problem = tuple[str, str]

# Compute offers two-vCPU sizes and Arm sizes of the older series, but the service does not take them.
SUPPORTED = sorted(
    size
    for size, (_, vcpus) in SIZES.items()
    if (vcpus > 2 and not size.endswith(("ps_v5", "pds_v5"))) or size.endswith("_v6")
)
_KEYS: Json = {
    **dict.fromkeys(("id", "name", "type", "location"), str),
    **dict.fromkeys(("tags", "systemData", "identity"), dict),
    "properties": {
        "provisioningState": str,
        "status": dict,
        "version": {"id": str, "channelGroup": str},
        "platform": {
            **dict.fromkeys(("vmSize", "subnetId", "availabilityZone"), str),
            "enableEncryptionAtHost": bool,
            "osDisk": {"sizeGiB": int, **dict.fromkeys(("diskStorageAccountType", "diskType", "encryptionSetId"), str)},
        },
        "replicas": int,
        "autoScaling": {"min": int, "max": int},
        "autoRepair": bool,
        "labels": [{"key": str, "value": str}],
        "taints": [{"key": str, "value": str, "effect": str}],
        "nodeDrainTimeoutMinutes": int,
    },
}
_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"


def merged(base: Json, patch: Json) -> Json:
    return dict(json_merge_patch.merge(copy.deepcopy(base), copy.deepcopy(patch)))


def decode(value: Any, shape: Any = _KEYS, path: str = "body") -> None:
    """Refuse an unknown key or a wrong type, as Go's strict decoder does."""
    kind = shape if isinstance(shape, type) else type(shape)
    unknown = value.keys() - shape.keys() if isinstance(value, dict) and isinstance(shape, dict) else None
    if unknown or (value is not None and type(value) is not kind):
        detail = f"unknown field {min(unknown)}" if unknown else f"cannot unmarshal {path}"
        raise ArmError(
            400, "InvalidRequestContent", f'The request content was invalid and could not be deserialized: "{detail}"'
        )
    if isinstance(value, dict) and isinstance(shape, dict):
        for key, item in value.items():
            decode(item, shape[key], f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            decode(item, shape[0], path)


def with_defaults(properties: Json, subnet: str) -> Json:
    disk = {"sizeGiB": 64, "diskStorageAccountType": "Premium_LRS", "diskType": "Managed"}
    platform = {"subnetId": subnet, "enableEncryptionAtHost": False, "osDisk": disk}
    defaults = {"version": {"channelGroup": "stable"}, "platform": platform, "replicas": 0, "autoRepair": True}
    return merged(
        defaults, {key: value for key, value in properties.items() if key not in ("status", "provisioningState")}
    )


def refuse(problems: list[Problem]) -> None:
    details = [{"code": "InvalidRequestContent", "message": message, "target": target} for target, message in problems]
    if len(details) > 1:
        raise ArmError(400, "MultipleErrorsOccurred", f"{len(details)} errors occurred", details=details)
    for target, message in problems:
        raise ArmError(400, "InvalidRequestContent", message, target=target)


def name_problems(name: str) -> Iterator[Problem]:
    if len(name) > 15:
        yield "id", "Too long: may not be more than 15 bytes"
    if not re.fullmatch(r"[a-zA-Z]([-a-zA-Z0-9]{0,13}[a-zA-Z0-9])?", name):
        yield "id", _invalid(name, "(must be a valid DNS RFC 1035 label)")


def problems(pool: Json, cluster_subnet: str) -> Iterator[Problem]:
    for rules in (_version(pool["version"]), _platform(pool, cluster_subnet), _counts(pool), _marks(pool)):
        yield from ((f"properties.{target}", message) for target, message in rules)


def change_problems(old: Json, new: Json, control_plane: str) -> Iterator[Problem]:
    immutable = "Forbidden: field is immutable"
    if old["platform"] != new["platform"]:
        yield "properties.platform", immutable
        changed = [
            key for key in old["platform"] | new["platform"] if old["platform"].get(key) != new["platform"].get(key)
        ]
        yield from ((f"properties.platform.{key}", immutable) for key in changed)
    if old["autoRepair"] != new.get("autoRepair", old["autoRepair"]):
        yield "properties.autoRepair", immutable
    text = new["version"].get("id", "")
    if text == old["version"]["id"] or len(_numbers(text)) != 3:
        return
    wanted, current, limit = _numbers(text)[:2], _numbers(old["version"]["id"])[:2], _numbers(control_plane)
    broken = {
        f"cannot exceed control plane version {control_plane}": wanted > limit,
        f"must be within 2 minor versions of control plane version {control_plane}": limit[1] - wanted[1] > 2,
        "major version changes are not supported": wanted[0] != current[0],
        "skipping more than 2 minor versions is not allowed": wanted[1] - current[1] > 2,
    }
    if rule := next((rule for rule, holds in broken.items() if holds), None):
        yield "properties.version.id", _invalid(text, rule)


def upgrade_problems(
    wanted: str, active: str, coming: str, pools: dict[str, list[str]], releases: tuple[str, ...]
) -> Iterator[Problem]:
    if len(_numbers(wanted)) != 2:
        yield "properties.version.id", _invalid(wanted, "must be specified as MAJOR.MINOR")
        return
    minor, following = _numbers(wanted)[1], _numbers(active)[1] + 1
    behind = [name for name, versions in pools.items() if any(minor - _numbers(each)[1] > 2 for each in versions)]
    has_path = any(each.startswith(f"{wanted}.") for each in releases)
    broken = {
        f"may not decrease from {coming or active}": _numbers(wanted) < _numbers(coming or active),
        f"only upgrade to the next minor is allowed: expected 4.{following} after {active}": minor > following,
        f"cluster minor {wanted} must not be more than two minor versions ahead of node pool {behind[:1]}": behind,
        f'no upgrade path to update channel "stable-{wanted}" is currently available for this cluster': not has_path,
    }
    if rule := next((rule for rule, holds in broken.items() if holds), None):
        yield "properties.version.id", _invalid(wanted, rule)


def _invalid(value: Any, rule: str) -> str:
    return f"Invalid value: {json.dumps(value)}: {rule}"


def _unsupported(value: str, choices: list[str]) -> str:
    return f'Unsupported value: "{value}": supported values: {", ".join(map(json.dumps, choices))}'


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split("."))) if re.fullmatch(r"\d+(\.\d+)+", version) else ()


def _version(version: Json) -> Iterator[Problem]:
    if not (text := version.get("id")):
        yield "version.id", "Required value"
    elif len(_numbers(text)) != 3:
        yield "version.id", _invalid(text, "No Major.Minor.Patch elements found")
    elif _numbers(text) < (4, 20, 8):
        yield "version.id", _invalid(text, "must be at least 4.20.8")
    if version["channelGroup"] not in ("stable", "fast"):
        yield "version.channelGroup", _unsupported(version["channelGroup"], ["fast", "stable"])


def _platform(pool: Json, cluster_subnet: str) -> Iterator[Problem]:
    platform, network = pool["platform"], cluster_subnet.rpartition("/subnets/")[0]
    if not (size := platform.get("vmSize")):
        yield "platform.vmSize", "Required value"
    elif size not in SUPPORTED:
        yield "platform.vmSize", _unsupported(size, SUPPORTED)
    if not platform["subnetId"].lower().startswith(f"{network.lower()}/subnets/"):
        rule = f"must belong to the same VNet as the parent cluster VNet '{network}'"
        yield "platform.subnetId", _invalid(platform["subnetId"], rule)
    ephemeral = platform["osDisk"]["diskType"] == "Ephemeral"
    yield from _range("platform.osDisk.sizeGiB", platform["osDisk"]["sizeGiB"], 64, 2040 if ephemeral else 4095)
    if "autoRepair" not in pool:
        yield "autoRepair", "Required value: field cannot be null"
    elif ephemeral and not pool["autoRepair"]:
        yield "autoRepair", _invalid(False, "must be true when the OS disk is Ephemeral")


def _range(target: str, value: int, least: int, most: float) -> Iterator[Problem]:
    if value < least:
        yield target, _invalid(value, f"must be greater than or equal to {least}")
    if value > most:
        yield target, _invalid(value, f"must be less than or equal to {most}")


def _counts(pool: Json) -> Iterator[Problem]:
    cap = float("inf") if pool["platform"].get("availabilityZone") else 200
    yield from _range("replicas", pool.get("replicas", 0), 0, cap)
    if (scaling := pool.get("autoScaling")) is not None:
        yield from _range("autoScaling.min", scaling.get("min", 0), 0, cap)
        yield from _range("autoScaling.max", scaling.get("max", 0), scaling.get("min", 0), cap)
        if pool.get("replicas"):
            yield "replicas", _invalid(pool["replicas"], "cannot specify replicas when autoScaling is enabled")
    yield from _range("nodeDrainTimeoutMinutes", pool.get("nodeDrainTimeoutMinutes", 0), 0, 10080)


def _marks(pool: Json) -> Iterator[Problem]:
    for kind in ("labels", "taints"):
        for index, mark in enumerate(pool.get(kind, [])):
            target, key, value = f"{kind}[{index}]", mark.get("key", ""), mark.get("value", "")
            if not re.fullmatch(rf"([a-z0-9.-]+/)?{_NAME}", key):
                yield f"{target}.key", _invalid(key, "must be a qualified name")
            if value and not re.fullmatch(_NAME, value):
                yield f"{target}.value", _invalid(value, "must be a valid label value")
            if kind == "taints":
                if mark.get("effect") not in (effects := ["NoExecute", "NoSchedule", "PreferNoSchedule"]):
                    yield f"{target}.effect", _unsupported(mark.get("effect", ""), effects)
            elif key in ("node-role.kubernetes.io/master", "node-role.kubernetes.io/worker"):
                yield f"{target}.key", _invalid(key, "label key is not allowed on node pools")
            elif key.startswith("machine.openshift.io/cluster-api-machine-") and value in ("master", "infra"):
                yield f"{target}.value", _invalid(value, "label value is not allowed for this label key")
