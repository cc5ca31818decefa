# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Between OCM's documents and our shapes. HCP has node pools, and Classic has machine pools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal

from ..._core.dicts import Json, dig, present, put
from ..._core.errors import ApiError
from ..model import OWNER_TAG, Cluster, Pool, PoolAction, State
from ..settings import Settings, as_settings, bounds, without_none

SYSTEM_TAGS = ("red-hat-", "api.openshift.com/")
_LABEL_TAG = "api.openshift.com/nodepool-hypershift"
_LISTS = ("security_groups", "tuning_configs", "kubelet_configs")
# The fields that a user can set and that we have no option for, each with its default.
OTHER_FIELDS: Json = {
    "image_type": "Default",
    "management_upgrade.type": "Replace",
    "aws_node_pool.capacity_reservation": None,
    "aws_node_pool.root_volume.iops": 3000,
    "root_volume.aws.iops": 3000,
    "security_group_filters": None,
}
_CLUSTER_STATES: dict[str, State] = {
    "ready": "succeeded",
    "error": "failed",
    "uninstalling": "deleting",
    **dict.fromkeys(("installing", "pending", "validating", "waiting"), "creating"),
}


@dataclass(frozen=True)
class Kind:
    """`paths` says where each plain setting lives. `aws` holds tags and spot; `bounds` are autoscaling's names."""

    title: str
    collection: str
    aws: str
    bounds: tuple[str, str]
    paths: dict[str, tuple[str, ...]]
    special: tuple[str, ...]
    mutable: frozenset[str]

    @property
    def settings(self) -> tuple[str, ...]:
        shared = ("replicas", "autoscaling", "zone", "subnet", "labels", "taints", "tags", "spot", "spot_max_price")
        return (*self.paths, *shared, *self.special)


CLASSIC = Kind(
    title="ROSA Classic",
    collection="machine_pools",
    aws="aws",
    bounds=("min_replicas", "max_replicas"),
    paths={
        "instance_type": ("instance_type",),
        "disk_size_gib": ("root_volume", "aws", "size"),
        "security_groups": ("aws", "additional_security_group_ids"),
    },
    special=(),
    mutable=frozenset({"replicas", "autoscaling", "labels", "taints"}),
)
HCP = Kind(
    title="ROSA HCP",
    collection="node_pools",
    aws="aws_node_pool",
    bounds=("min_replica", "max_replica"),
    paths={
        "instance_type": ("aws_node_pool", "instance_type"),
        "disk_size_gib": ("aws_node_pool", "root_volume", "size"),
        "security_groups": ("aws_node_pool", "additional_security_group_ids"),
        "ec2_metadata_http_tokens": ("aws_node_pool", "ec2_metadata_http_tokens"),
        "auto_repair": ("auto_repair",),
        "max_surge": ("management_upgrade", "max_surge"),
        "max_unavailable": ("management_upgrade", "max_unavailable"),
        "tuning_configs": ("tuning_configs",),
        "kubelet_configs": ("kubelet_configs",),
    },
    special=("version", "channel_group", "drain_timeout_minutes"),
    mutable=CLASSIC.mutable
    | {"version", "drain_timeout_minutes", "auto_repair", "max_surge", "max_unavailable"}
    | {"tuning_configs", "kubelet_configs"},
)


def kind_of(cluster: Cluster) -> Kind:
    return HCP if cluster.details["hosted"] else CLASSIC


def version_id(version: str, channel_group: str | None) -> str:
    return f"openshift-v{version}" + ("" if channel_group in (None, "stable") else f"-{channel_group}")


def read_version(identifier: str) -> tuple[str, str]:
    """The release and the channel group."""
    version = identifier.removeprefix("openshift-v")
    match = re.fullmatch(r"(.*)-(fast|candidate|nightly|eus)", version)
    return (match[1], match[2]) if match else (version, "stable")


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn a document that is not as OCM's API describes it into an error that says so."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        fault = f"lacks the field {error}" if isinstance(error, KeyError) else f"has an unexpected value ({error})"
        raise ApiError(
            f"OCM's reply for {what} {fault}",
            "Check that ocm_url is OCM's API. If it is, please report this as a bug in runbook.openshift.",
            code="unexpected_reply",
        ) from None


def read_cluster(document: Json) -> Cluster:
    with reading(f"cluster {document.get('name') or document.get('id')}"):
        return _cluster(document)


def read_pool(document: Json, cluster: Cluster, cluster_tags: dict[str, str]) -> Pool:
    """A pool also carries OCM's tags and the cluster's, which are not its own."""
    with reading(f"pool {document.get('id')} of cluster {cluster.name}"):
        return _pool(document, cluster, cluster_tags)


def _cluster(document: Json) -> Cluster:
    state = document.get("state") or dig(document, "status", "state") or "unknown"
    version, channel_group = read_version(dig(document, "version", "id") or "")
    return Cluster(
        name=document["name"],
        provider="rosa",
        id=document["id"],
        state=_CLUSTER_STATES.get(state, "updating"),
        version=dig(document, "version", "raw_id") or version,
        channel_group=dig(document, "version", "channel_group") or channel_group,
        region=dig(document, "region", "id"),
        api_url=dig(document, "api", "url"),
        console_url=dig(document, "console", "url"),
        private=dig(document, "api", "listening") == "internal",
        details={
            "hosted": bool(dig(document, "hypershift", "enabled")),
            "service_state": state,
            "multi_az": bool(document.get("multi_az")),
            "zones": dig(document, "nodes", "availability_zones") or [],
            "external_id": document.get("external_id"),
            "infra_id": document.get("infra_id"),
            "domain_prefix": document.get("domain_prefix") or document["name"],
        },
    )


def _pool(document: Json, cluster: Cluster, cluster_tags: dict[str, str]) -> Pool:
    kind, name = kind_of(cluster), document["id"]
    tags = dig(document, kind.aws, "tags") or {}
    settings = _read_settings(document, kind)
    own = {key: tag for key, tag in tags.items() if cluster_tags.get(key) != tag and not key.startswith(SYSTEM_TAGS)}
    settings["tags"] = {key: tag for key, tag in own.items() if key != OWNER_TAG}
    identity: Json = {"name": name, "id": document.get("href") or name, "owner": own.get(OWNER_TAG)}
    identity["other_fields"] = _other_fields(document)
    if kind is CLASSIC:
        zones = document.get("availability_zones") or cluster.details["zones"]
        settings |= {"zone": _only(zones), "subnet": _only(document.get("subnets") or [])}
        sets = tuple(f"{cluster.details['infra_id']}-{name}-{zone}" for zone in zones)
        return Pool(**identity, state="succeeded", settings=settings, node_label="", machine_sets=sets)

    version, channel_group = read_version(_required(document, "version", "id"))
    drain = document.get("node_drain_grace_period") or {}
    settings |= {
        "zone": document.get("availability_zone"),
        "subnet": document.get("subnet"),
        "version": version,
        "channel_group": channel_group,
        "drain_timeout_minutes": int(drain.get("value", 0) * (60 if drain.get("unit") in ("hour", "hours") else 1)),
    }
    message = dig(document, "status", "message") or ""
    fewest, most = bounds(settings)
    ready = (
        "status" in document and not message and fewest <= (dig(document, "status", "current_replicas") or 0) <= most
    )
    return Pool(
        **identity,
        state="succeeded" if ready else "updating",
        settings=settings,
        node_label=tags.get(_LABEL_TAG) or f"{cluster.details['domain_prefix']}-{name}",
        active_versions=[version],
        conditions=[{"type": "Available", "status": "False", "reason": "", "message": message}] if message else [],
    )


def _other_fields(document: Json) -> Json:
    found = {path: dig(document, *path.split(".")) for path in OTHER_FIELDS}
    return {path: value for path, value in found.items() if value and value != OTHER_FIELDS[path]}


def _read_settings(document: Json, kind: Kind) -> Settings:
    scaling, spot = document.get("autoscaling"), dig(document, kind.aws, "spot_market_options")
    plain = {setting: dig(document, *path) for setting, path in kind.paths.items()}
    for setting in plain.keys() & _LISTS:
        plain[setting] = sorted(plain[setting] or [])
    price = dig(spot, "max_price")
    return {
        **as_settings(plain),
        "replicas": None if scaling else document.get("replicas", 0),
        "autoscaling": {"min": scaling.get(kind.bounds[0], 0), "max": scaling[kind.bounds[1]]} if scaling else None,
        "labels": dict(sorted((document.get("labels") or {}).items())),
        "taints": [
            {"key": taint["key"], "value": taint.get("value", ""), "effect": taint["effect"]}
            for taint in document.get("taints") or []
        ],
        "spot": spot is not None,
        "spot_max_price": float(price) if price else None,
    }


def _required(document: Json, *path: str) -> str:
    if not (value := dig(document, *path)):
        raise KeyError(".".join(path))
    return str(value)


def _only(values: list[str]) -> str | None:
    return values[0] if len(values) == 1 else None


def create_body(step: PoolAction, cluster: Cluster) -> Json:
    kind = kind_of(cluster)
    fields = as_settings({setting: value for setting, value in step.fields.items() if value not in ([], {})})
    body = {"id": step.name, **update_body(fields, kind)}
    put(body, (kind.aws, "tags"), present({**fields.get("tags", {}), OWNER_TAG: step.owner}))
    if fields.get("spot"):
        put(body, (kind.aws, "spot_market_options"), _spot_options(fields.get("spot_max_price"), kind))
    if kind is HCP:
        if version := fields.get("version"):
            body["version"] = {"id": version_id(version, fields.get("channel_group") or cluster.channel_group)}
        return {"auto_repair": True, **body, **present({"subnet": fields.get("subnet")})}
    if "subnet" in fields:
        body["subnets"] = [fields["subnet"]]
    elif "zone" in fields:
        body["availability_zones"] = [fields["zone"]]
    return body


def _spot_options(price: float | None, kind: Kind) -> Json:
    """A node pool's price is text, and a machine pool's is a number."""
    if price is None:
        return {}
    return {"max_price": format(Decimal(str(price)), "f") if kind is HCP else price}


def patch_body(step: PoolAction, kind: Kind) -> Json:
    """Only what changes, as a fixed field is refused even unchanged. A field that is sent replaces its whole value."""
    fields = step.fields
    if "max_surge" in fields or "max_unavailable" in fields:
        fields = fields | {"max_surge": step.after["max_surge"], "max_unavailable": step.after["max_unavailable"]}
    return update_body(without_none(fields), kind)


def update_body(fields: Settings, kind: Kind) -> Json:
    body: Json = {setting: fields[setting] for setting in ("replicas", "labels", "taints") if setting in fields}
    for setting, path in kind.paths.items():
        if setting in fields:
            put(body, path, fields.get(setting))
    if scaling := fields.get("autoscaling"):
        body["autoscaling"] = dict(zip(kind.bounds, (scaling["min"], scaling["max"]), strict=True))
    if "drain_timeout_minutes" in fields:
        body["node_drain_grace_period"] = {"value": fields["drain_timeout_minutes"], "unit": "minutes"}
    return body
