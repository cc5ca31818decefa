"""The releases that OCM lists, in two channel groups, and the gates before an upgrade to the next minor version."""

from __future__ import annotations

import json
from datetime import UTC, datetime, timedelta

from .. import Json

ROOT = "/api/clusters_mgmt/v1"
# Each release, with those that it can upgrade to.
_UPGRADES = {
    "4.16.9": [],
    "4.18.20": ["4.19.27", "4.19.28", "4.19.30"],
    "4.19.27": ["4.19.30"],
    "4.19.28": ["4.19.30", "4.19.31"],
    "4.19.29": ["4.19.31"],
    "4.19.30": ["4.19.31"],
    "4.19.31": ["4.20.8"],
    "4.20.8": [],
}
_GROUPS = {"stable": [version for version in _UPGRADES if version != "4.19.27"], "fast": list(_UPGRADES)}
# The flags say whether a new cluster may have the release. Those named here are false.
_FLAGS = ("enabled", "rosa_enabled", "hosted_control_plane_enabled")
WITHDRAWN = {"4.16.9": "enabled", "4.19.28": "hosted_control_plane_enabled"}

API_GATE = {
    "kind": "VersionGate",
    "id": "gate-4-19",
    "label": "api.openshift.com/gate-ocp",
    "version_raw_id_prefix": "4.19",
    "sts_only": False,
    "description": "OpenShift 4.19 removes some Kubernetes APIs",
    "warning_message": "Workloads that still call them will fail",
    "documentation_url": "https://docs.example/4.19",
}
STS_GATE = {
    "kind": "VersionGate",
    "id": "gate-sts-4-19",
    "label": "api.openshift.com/gate-sts",
    "version_raw_id_prefix": "4.19",
    "sts_only": True,
    "description": "OpenShift 4.19 needs current IAM policies",
    "documentation_url": "https://docs.example/sts",
}


def gates_of(version: str) -> list[Json]:
    """Each minor version has gates of its own."""
    minor = str(numbers(version)[1])
    return [json.loads(json.dumps(gate).replace("19", minor)) for gate in (STS_GATE, API_GATE)]


def numbers(version: str) -> list[int]:
    return list(map(int, version.split(".")))


def parse(version_id: str) -> tuple[str, str]:
    """The release and the channel group."""
    version, _, group = version_id.removeprefix("openshift-v").partition("-")
    return version, group or "stable"


def link(version: str, group: str) -> Json:
    version_id = f"openshift-v{version}" + ("" if group == "stable" else f"-{group}")
    return {"kind": "VersionLink", "id": version_id, "href": f"{ROOT}/versions/{version_id}"}


def upgrades(version: str, group: str) -> list[str]:
    return [target for target in _UPGRADES.get(version, []) if target in _GROUPS[group]]


def _end_of_life(version: str) -> str:
    """In the sandbox, 4.19 always has a year left. The minor versions end four months apart."""
    days = 365 - 120 * (19 - numbers(version)[1])
    return (datetime.now(UTC) + timedelta(days=days)).strftime("%Y-%m-%dT00:00:00Z")


def document(version: str, group: str, withdrawn: dict[str, str]) -> Json:
    return {
        **link(version, group),
        **{flag: flag != withdrawn.get(version) for flag in _FLAGS},
        "kind": "Version",
        "raw_id": version,
        "channel_group": group,
        "end_of_life_timestamp": _end_of_life(version),
        **({"available_upgrades": upgrades(version, group)} if upgrades(version, group) else {}),
    }


def documents(withdrawn: dict[str, str]) -> dict[str, Json]:
    """By their ids."""
    listed = [document(version, group, withdrawn) for group, versions in _GROUPS.items() for version in versions]
    return {each["id"]: each for each in listed}
