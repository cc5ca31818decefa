"""The releases that OCM lists, in two channel groups, and the gates before an upgrade to the next minor version."""

from __future__ import annotations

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
    "4.19.31": [],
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
    return [target for target in _UPGRADES[version] if target in _GROUPS[group]]


def documents(withdrawn: dict[str, str]) -> dict[str, Json]:
    """By their ids."""
    listed = [
        {
            **link(version, group),
            **{flag: flag != withdrawn.get(version) for flag in _FLAGS},
            "kind": "Version",
            "raw_id": version,
            "channel_group": group,
            **({"available_upgrades": upgrades(version, group)} if upgrades(version, group) else {}),
        }
        for group, versions in _GROUPS.items()
        for version in versions
    ]
    return {document["id"]: document for document in listed}
