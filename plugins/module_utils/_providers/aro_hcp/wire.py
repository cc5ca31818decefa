# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Between Resource Manager's documents and our shapes."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from ..._core.dicts import Json, condition, dig, present, put
from ..._core.versions import Version
from ..model import OWNER_TAG, Cluster, Machine, Pool, PoolAction, State
from ..settings import Settings, as_settings, without_none

# Where each plain setting lives under `properties`.
_PATHS = {
    "instance_type": ("platform", "vmSize"),
    "version": ("version", "id"),
    "channel_group": ("version", "channelGroup"),
    "zone": ("platform", "availabilityZone"),
    "subnet": ("platform", "subnetId"),
    "disk_size_gib": ("platform", "osDisk", "sizeGiB"),
    "disk_type": ("platform", "osDisk", "diskType"),
    "disk_storage_type": ("platform", "osDisk", "diskStorageAccountType"),
    "disk_encryption_set": ("platform", "osDisk", "encryptionSetId"),
    "encryption_at_host": ("platform", "enableEncryptionAtHost"),
    "auto_repair": ("autoRepair",),
    "drain_timeout_minutes": ("nodeDrainTimeoutMinutes",),
}
SETTINGS = (*_PATHS, "replicas", "autoscaling", "labels", "taints", "tags")
MUTABLE = {"version", "replicas", "autoscaling", "drain_timeout_minutes", "labels", "taints", "tags"}

_STATES: dict[str, State] = {
    "Succeeded": "succeeded",
    "Provisioning": "creating",
    "Deleting": "deleting",
    "Failed": "failed",
    "Canceled": "failed",
}


def unmet_requirements(document: Json) -> list[str]:
    requirements = condition(document["properties"], "RequirementsValid")
    return str(requirements.get("message", "")).splitlines() if requirements.get("status") == "False" else []


def read_cluster(document: Json) -> Cluster:
    properties = document["properties"]
    return Cluster(
        name=document["name"],
        provider="aro_hcp",
        id=document["id"],
        state=_state(document),
        # During an upgrade the lower version is the one that limits the pools.
        version=min(_active_versions(document), key=Version.of, default=properties["version"]["id"]),
        channel_group=dig(properties, "version", "channelGroup"),
        region=document["location"].replace(" ", "").lower(),
        api_url=dig(properties, "api", "url"),
        console_url=dig(properties, "console", "url"),
        private=dig(properties, "api", "visibility") == "Private",
        details={
            "resource_group": document["id"].split("/")[4],
            "managed_resource_group": dig(properties, "platform", "managedResourceGroup"),
            "subnet": dig(properties, "platform", "subnetId"),
            "integration_subnet": dig(properties, "platform", "vnetIntegrationSubnetId"),
            "max_nodes_total": dig(properties, "autoscaling", "maxNodesTotal") or None,
            "unmet_requirements": unmet_requirements(document),
            "domain_prefix": dig(properties, "dns", "baseDomainPrefix"),
            "tags": document.get("tags") or {},
        },
    )


def read_pool(document: Json, cluster: Cluster) -> Pool:
    properties = document["properties"]
    scaling = properties.get("autoScaling")
    tags = dict(document.get("tags") or {})
    owner = tags.pop(OWNER_TAG, None)
    created, modified = _time(document, "createdAt"), _time(document, "lastModifiedAt")
    # Accepted begins an update too. The two times of a create may come from two readings of the clock.
    never_updated = bool(created and modified and modified - created < timedelta(seconds=1))
    queued = never_updated and properties.get("provisioningState") == "Accepted"
    return Pool(
        name=document["name"],
        id=document["id"],
        state="creating" if queued else _state(document),
        requested_at=modified,
        queued=queued,
        settings={
            **as_settings({setting: dig(properties, *path) for setting, path in _PATHS.items()}),
            "replicas": None if scaling else properties.get("replicas", 0),
            "autoscaling": {"min": scaling.get("min", 0), "max": scaling.get("max", 0)} if scaling else None,
            "labels": dict(sorted((label["key"], label.get("value", "")) for label in properties.get("labels") or [])),
            "taints": [
                {"key": taint["key"], "value": taint.get("value", ""), "effect": taint["effect"]}
                for taint in properties.get("taints") or []
            ],
            "tags": tags,
        },
        node_label=f"{cluster.details['domain_prefix']}-{document['name'].lower()}",
        owner=owner,
        active_versions=sorted(_active_versions(document), key=Version.of),
        conditions=[
            {key: entry.get(key, "") for key in ("type", "status", "reason", "message")}
            for entry in dig(properties, "status", "conditions") or []
        ],
    )


def read_machine(document: Json, pools: list[Pool]) -> Machine:
    # Before it has a node, only a VM's name ties it to a pool: the pool's label, then two random words.
    stem = re.sub(r"(-[a-z0-9]{5}){2}$", "", document["name"].lower())
    return Machine(
        name=document["name"],
        id=document["id"],
        provider_id=f"azure://{document['id']}".lower(),
        pool=next((pool.name for pool in pools if pool.node_label == stem), None),
        instance_type=dig(document, "properties", "hardwareProfile", "vmSize"),
        state=dig(document, "properties", "provisioningState"),
        zone=next(iter(document.get("zones") or []), None),
    )


def create_body(step: PoolAction, cluster: Cluster) -> Json:
    tags = present({**step.fields.get("tags", {}), OWNER_TAG: step.owner})
    return {"location": cluster.region, "tags": tags, "properties": present(_properties(without_none(step.fields)))}


def update_patch(step: PoolAction) -> Json:
    """A merge patch. A PUT would reset every field that it leaves out."""
    patch: Json = {"properties": _properties(step.fields)}
    if "tags" in step.fields:
        # Upstream documents tags as replaced and implements them as merged; this is right for both.
        owner = present({OWNER_TAG: step.pool and step.pool.owner})
        patch["tags"] = dict.fromkeys(step.before["tags"]) | step.fields["tags"] | owner
    return patch


def _properties(fields: Settings) -> Json:
    properties: Json = {}
    for setting in fields.keys() & _PATHS.keys():
        put(properties, _PATHS[setting], fields.get(setting))
    # The two go together: a count left beside autoscaling is refused, and none left without it means 0.
    if fields.get("autoscaling"):
        properties |= {"replicas": 0, "autoScaling": fields["autoscaling"]}
    elif "replicas" in fields:
        properties |= {"replicas": fields["replicas"], "autoScaling": None}
    if "labels" in fields:
        properties["labels"] = [{"key": key, "value": value} for key, value in fields["labels"].items()]
    if "taints" in fields:
        properties["taints"] = fields["taints"]
    return properties


def _state(document: Json) -> State:
    return _STATES.get(dig(document, "properties", "provisioningState"), "updating")


def _time(document: Json, name: str) -> datetime | None:
    text = dig(document, "systemData", name)
    return datetime.fromisoformat(text) if text else None


def _active_versions(document: Json) -> list[str]:
    return [entry["version"] for entry in dig(document, "properties", "status", "activeVersions") or []]
