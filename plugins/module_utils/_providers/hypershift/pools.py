# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Between NodePool objects and our shapes."""

from __future__ import annotations

import re
from copy import deepcopy

from ..._core.dicts import Json, condition, dig, present, put
from ..._core.versions import Version
from ..._kube_objects.owners import managing_tool
from ..model import OWNER_TAG, Pool, PoolAction, State
from ..settings import Settings, as_settings, bounds
from .refusals import is_invalid, pool_complaints, pool_refusal
from .releases import Releases
from .wire import current_conditions

_AZURE = ("platform", "azure")
_ROLLING = ("management", "replace", "rollingUpdate")
# Where each plain setting lives under `spec`.
_PATHS = {
    "instance_type": (*_AZURE, "vmSize"),
    "zone": (*_AZURE, "availabilityZone"),
    "subnet": (*_AZURE, "subnetID"),
    "disk_size_gib": (*_AZURE, "osDisk", "sizeGiB"),
    "disk_storage_type": (*_AZURE, "osDisk", "diskStorageAccountType"),
    "disk_encryption_set": (*_AZURE, "osDisk", "encryptionSetID"),
    "auto_repair": ("management", "autoRepair"),
    "labels": ("nodeLabels",),
}
_SHARES = {"max_surge": "maxSurge", "max_unavailable": "maxUnavailable"}
MUTABLE = ("replicas", "autoscaling", "version", "auto_repair", "drain_timeout_minutes", "labels", "taints", *_SHARES)
# The operator would take most of these at any time, and replace every node without a look at what runs there.
FIXED = (*(name for name, path in _PATHS.items() if path[:2] == _AZURE), "disk_type", "encryption_at_host")

_UPDATING = ("UpdatingVersion", "UpdatingConfig", "UpdatingPlatformMachineTemplate")
_MINUTES = {"h": 60, "m": 1, "s": 1 / 60, "ms": 0}


def read_pool(document: Json, releases: Releases) -> Pool:
    metadata, spec = document["metadata"], document["spec"]
    settings = _settings(spec)
    settings["version"] = releases.version(document)
    in_use = [each["ocpVersion"] for each in dig(document, "status", "nodesInfo", "nodeVersions") or []]
    return Pool(
        name=metadata["name"],
        id=f"{metadata['namespace']}/{metadata['name']}",
        state=_state(document, settings),
        settings=settings,
        node_label=metadata["name"],
        owner=dig(metadata, "annotations", OWNER_TAG),
        active_versions=sorted({*in_use, dig(document, "status", "version")} - {None, ""}, key=Version.of),
        conditions=[
            {key: entry.get(key, "") for key in ("type", "status", "reason", "message")}
            for entry in current_conditions(document)
        ],
        managed_by=managing_tool(document),
        in_place=spec["management"]["upgradeType"] == "InPlace",
        complaints=[f"{each[0].upper()}{each[1:]}." for each in pool_complaints(document)],
        remedy=refusal.remedy if (refusal := pool_refusal(document)) else "",
    )


def _settings(spec: Json) -> Settings:
    azure, scaling = dig(spec, *_AZURE), spec.get("autoScaling")
    rolling = (dig(spec, *_ROLLING) if spec["management"]["upgradeType"] == "Replace" else None) or {}
    timeout = re.findall(r"([\d.]+)(h|ms|m|s)", spec.get("nodeDrainTimeout") or "")
    plain = {setting: dig(spec, *path) for setting, path in _PATHS.items()}
    shares = {setting: str(rolling[key]) if key in rolling else None for setting, key in _SHARES.items()}
    return {
        **as_settings(plain | shares),
        "instance_type": dig(azure, "vmSize") or dig(spec, "platform", "aws", "instanceType"),
        "disk_type": azure and ("Ephemeral" if dig(azure, "osDisk", "persistence") == "Ephemeral" else "Managed"),
        "encryption_at_host": azure and azure.get("encryptionAtHost") != "Disabled",
        "replicas": None if scaling else spec.get("replicas", 0),
        "autoscaling": {"min": scaling.get("min", 0), "max": scaling["max"]} if scaling else None,
        "auto_repair": bool(spec["management"].get("autoRepair")),
        "drain_timeout_minutes": round(sum(float(number) * _MINUTES[unit] for number, unit in timeout)),
        "labels": dict(sorted((spec.get("nodeLabels") or {}).items())),
        "taints": [{"value": "", **taint} for taint in spec.get("taints") or []],
    }


def _state(document: Json, settings: Settings) -> State:
    if document["metadata"].get("deletionTimestamp"):
        return "deleting"
    if is_invalid(document):
        return "failed"
    states = {entry["type"]: entry["status"] for entry in current_conditions(document)}
    fewest, most = bounds(settings)
    there = fewest <= (dig(document, "status", "replicas") or 0) <= most
    ready = not fewest or condition(document, "Ready").get("status") == "True"
    # A pool whose release cannot be read is left as it was, with none of the conditions of an update.
    updating = states.get("ValidReleaseImage") == "False" or any(states.get(kind) == "True" for kind in _UPDATING)
    if states and there and ready and not updating:
        return "succeeded"
    return "updating" if dig(document, "status", "version") else "creating"


def new_pool(step: PoolAction, cluster: Json, others: list[Json], releases: Releases) -> Json:
    """A replacement keeps all of the old pool's spec, also what we have no option for."""
    size = step.fields["instance_type"] or ""
    arch = "arm64" if re.match(r"standard_[a-z]+\d+p", size.lower()) else "amd64"
    model = next((each["spec"] for each in others if each["metadata"]["name"] == step.replaces), None)
    spec = deepcopy(model) if model else _first_spec(cluster)
    spec.pop("pausedUntil", None)
    kin = [each for each in (model, *(other["spec"] for other in others)) if each and each.get("arch", "amd64") == arch]
    # With no offer named, the operator takes the boot image from the release.
    boot_image = dig(kin[0], *_AZURE, "image") if kin else {"type": "AzureMarketplace", "azureMarketplace": {}}
    put(spec, (*_AZURE, "image"), boot_image)
    metadata = {"name": step.name, "annotations": {OWNER_TAG: step.owner}}
    document = {"apiVersion": cluster["apiVersion"], "kind": "NodePool", "metadata": metadata}
    document["spec"] = spec | {"arch": arch}
    return edited(document, step.fields, releases)


def _first_spec(cluster: Json) -> Json:
    azure = {"subnetID": dig(cluster["spec"], *_AZURE, "subnetID"), "osDisk": {"sizeGiB": 120}}
    return {
        "clusterName": cluster["metadata"]["name"],
        "management": {"upgradeType": "Replace", "autoRepair": True},
        "platform": {"type": "Azure", "azure": azure},
    }


def edited(document: Json, fields: Settings, releases: Releases) -> Json:
    spec, given = deepcopy(document["spec"]), present(fields)
    for setting in given.keys() & _PATHS.keys():
        put(spec, _PATHS[setting], given[setting])
    for setting in given.keys() & _SHARES.keys():
        put(spec, (*_ROLLING, _SHARES[setting]), given[setting] if "%" in given[setting] else int(given[setting]))
        spec["management"]["replace"].setdefault("strategy", "RollingUpdate")
    if given.keys() & {"replicas", "autoscaling"}:
        sizes = {"replicas": given.get("replicas"), "autoScaling": given.get("autoscaling")}
        spec = present(spec | sizes)
    if "version" in given:
        spec["release"] = {"image": releases.image(given["version"])}
    if "disk_type" in given:
        put(spec, (*_AZURE, "osDisk", "persistence"), given["disk_type"].replace("Managed", "Persistent"))
    if "encryption_at_host" in given:
        put(spec, (*_AZURE, "encryptionAtHost"), "Enabled" if given["encryption_at_host"] else "Disabled")
    if "drain_timeout_minutes" in given:
        spec["nodeDrainTimeout"] = f"{given['drain_timeout_minutes']}m"
    if "taints" in given:
        spec["taints"] = [{key: value for key, value in taint.items() if value} for taint in given["taints"]]
    return document | {"spec": spec}
