"""What the HyperShift operator holds against a HostedCluster that the API server has accepted."""

from __future__ import annotations

from ipaddress import ip_address, ip_network
from itertools import combinations

from .. import Json
from ..openshift.updates import minor_of
from .objects import State, condition
from .releases import Release, look_up

_ADVERTISED = ip_address("172.20.0.1")
_NETWORKS = ("machineNetwork", "serviceNetwork", "clusterNetwork")


def validate(cluster: Json, supported: list[str]) -> dict[str, State]:
    """While `Progressing` has the reason Blocked, the operator applies nothing to the cluster."""
    spec = cluster["spec"]
    paused = f"Reconciliation paused until: {spec['pausedUntil']}" if spec.get("pausedUntil") else ""
    faults = {
        "ValidConfiguration": ("InvalidConfiguration", _network_fault(spec["networking"])),
        "ReconciliationActive": ("ReconciliationPaused", paused),
        "ValidReleaseImage": ("InvalidImage", _release_fault(cluster, supported[0])),
    }
    conditions = {
        kind: ("False", reason, fault) if fault else ("True", "AsExpected", "")
        for kind, (reason, fault) in faults.items()
    }
    blocks = [f"{kind} condition is false: {fault}" for kind, (_, fault) in faults.items() if fault]
    return conditions | {"Progressing": _progressing(cluster, blocks)}


def version_fault(wanted: Release, current: str | None, latest: str) -> str:
    """Only minor releases are compared."""
    if current and minor_of(current) > wanted.minor:
        return f'y-stream downgrade from "{current}" to "{wanted.version}" is not supported'
    if wanted.minor > minor_of(latest):
        series = ".".join(latest.split(".")[:2])
        return f'the latest version supported is: "{series}". Attempting to use: "{wanted.version}"'
    return ""


def not_in_registry(image: str) -> str:
    return f"failed to obtain root manifest for {image}: manifest unknown: manifest unknown"


def _desired(cluster: Json) -> Json:
    return dict(cluster.get("status", {}).get("version", {}).get("desired", {}))


def _progressing(cluster: Json, blocks: list[str]) -> State:
    wanted, desired = look_up(cluster["spec"]["release"]["image"]), _desired(cluster)
    if blocks or not wanted:
        return "False", "Blocked", blocks[0]
    held = condition(cluster, "ClusterVersionUpgradeable").get("status", "True") != "True"
    forced = cluster["metadata"].get("annotations", {}).get("hypershift.openshift.io/force-upgrade-to")
    if held and desired["image"] != cluster["spec"]["release"]["image"]:
        prefix = "ClusterVersionUpgradeable condition is false"
        if forced and forced != cluster["spec"]["release"]["image"]:
            fault = "force upgrade annotation is present but does not match desired release image"
            return "False", "Blocked", f"{prefix}: {fault}"
        if not forced and desired["version"].split(".")[:2] != wanted.version.split(".")[:2]:
            return "False", "Blocked", f"{prefix}: cluster version is not upgradeable"
    if desired.get("image") not in (cluster["spec"]["release"]["image"], wanted.pinned):
        return "True", "Progressing", "HostedCluster is deploying, upgrading, or reconfiguring"
    return "False", "AsExpected", "HostedCluster is at expected version"


def _release_fault(cluster: Json, latest: str) -> str:
    image, current = cluster["spec"]["release"]["image"], _desired(cluster).get("version")
    if not (wanted := look_up(image)):
        return f"failed to lookup release image: {not_in_registry(image)}"
    if cluster["spec"]["networking"].get("networkType") == "OpenShiftSDN":
        return f'cannot use OpenShiftSDN with OCP version "{wanted.version}" > 4.10'
    return version_fault(wanted, current, latest)


def _network_fault(networking: Json) -> str:
    ranges = [
        (f"spec.networking.{field[0].upper()}{field[1:]}", ip_network(each["cidr"]))
        for field in _NETWORKS
        for each in networking.get(field, [])
    ]
    faults = [
        f'{path}: Invalid value: "{one}": {path} and {other_path} overlap: {one} and {other}'
        for (path, one), (other_path, other) in combinations(ranges, 2)
        if one.overlaps(other)
    ]
    faults += [
        f"the field {path} with content {block} overlaps with the defined AdvertiseAddress {_ADVERTISED}"
        for path, block in ranges
        if _ADVERTISED in block
    ]
    return ", ".join(faults)
