# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The updates that a cluster is offered, and the one that the user asks about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, TypedDict

from .._clients.kube import IMAGE_MIRRORS
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.errors import InputError
from .._core.text import count, listing
from .._core.versions import Version, release_order
from .cluster import Inspected, holds
from .faults import quoted

UPDATES_KNOWN = Rule("updates_known", "A cluster that can reach its update service gets a list of updates from it.")
TARGET_OFFERED = Rule("target_offered", "`target_version` is offered to the cluster, and recommended for it.")

LATEST_PATCH = "latest_patch"


class Update(TypedDict):
    version: str
    recommended: bool
    # Of one that is not recommended: all of its known risks, and the cluster's words on those that apply to it.
    risks: list[Json]
    message: str


@dataclass(frozen=True)
class Target:
    """`release` is None for a minor version, or `latest_patch`, of which no release is offered."""

    release: str | None
    version: Version

    def __str__(self) -> str:
        return self.release or self.version.series


def read_target(value: Any, option: str = "target_version") -> str | None:
    if isinstance(value, float):
        raise InputError(f"{option} was read as the number {value}", "Put it in quotes, as in '4.20'.")
    text = str("" if value is None else value).strip().lower().removeprefix("v")
    if re.sub(r"[- ]", "_", text) == LATEST_PATCH:
        return LATEST_PATCH
    if text and not re.fullmatch(r"\d+\.\d+(\.\d+(-[0-9a-z.-]+)?)?", text):
        remedy = f"Give a release such as 4.20.8, a minor version such as '4.20', or {LATEST_PATCH}."
        raise InputError(f"{option} cannot be '{value}'", remedy)
    return text or None


def offered(cluster: Inspected) -> list[Update] | None:
    """The newest first. None if it is not known: an empty list in ClusterVersion does not say that there are none."""
    status = cluster.cluster_version.get("status") or {}
    versions = cluster.provider.offered_updates() if cluster.provider else None
    if versions is None:
        if not holds(cluster.cluster_version, "RetrievedUpdates"):
            return None
        versions = [entry["version"] for entry in status.get("availableUpdates") or []]
        versions += [entry["release"]["version"] for entry in status.get("conditionalUpdates") or []]
    updates = {update["version"]: update for update in all_recommended(versions)}
    for entry in status.get("conditionalUpdates") or []:
        version, verdict = entry["release"]["version"], condition({"status": entry}, "Recommended")
        if version in updates and verdict.get("status") != "True":
            risks = [{key: risk.get(key, "") for key in ("name", "message", "url")} for risk in entry["risks"]]
            updates[version] = Update(
                version=version, recommended=False, risks=risks, message=verdict.get("message", "")
            )
    return list(updates.values())


def all_recommended(versions: list[str]) -> list[Update]:
    newest_first = sorted(versions, key=release_order, reverse=True)
    return [Update(version=version, recommended=True, risks=[], message="") for version in newest_first]


def applying_risks(update: Update) -> list[Json]:
    """The list also has the risks that do not apply to the cluster. The message quotes those that do."""
    return [risk for risk in update["risks"] if risk["url"] in update["message"]] or update["risks"]


def resolve_target(cluster: Inspected, wanted: str) -> Target:
    """A minor version means the newest of its releases that is recommended, or else the newest that is offered."""
    if wanted.count(".") >= 2:
        return Target(wanted, Version.of(wanted))
    series = cluster.version.series if wanted == LATEST_PATCH else wanted
    updates = offered(cluster)
    own = [update for update in updates or [] if Version.of(update["version"]).series == series]
    if chosen := next((update for update in own if update["recommended"]), next(iter(own), None)):
        return Target(chosen["version"], Version.of(chosen["version"]))
    if series == cluster.version.series:
        return Target(None if updates is None else cluster.release, cluster.version)
    return Target(None, Version.of(series))


def updates_known(cluster: Inspected) -> list[Check]:
    channel = dig(cluster.cluster_version, "spec", "channel")
    if (updates := offered(cluster)) is not None:
        return [UPDATES_KNOWN.passed(_offers(cluster, updates, channel))]
    if cluster.hosted and not channel:
        return [
            UPDATES_KNOWN.passed("The cluster has no update channel. The service that hosts it offers the releases.")
        ]
    if _is_disconnected(cluster):
        return [UPDATES_KNOWN.passed("The cluster gets its releases from a mirror, so its updates are not known.")]
    if not channel:
        summary = "The cluster has no update channel, so it learns of no security fix."
        return [UPDATES_KNOWN.warned(summary, "Set one with 'oc adm upgrade channel'.")]
    message = quoted(condition(cluster.cluster_version, "RetrievedUpdates").get("message"))
    remedy = "Check the channel with 'oc adm upgrade', and that the cluster can reach its update service."
    return [UPDATES_KNOWN.warned(f"The cluster gets no updates from channel {channel}{message}", remedy)]


def _offers(cluster: Inspected, updates: list[Update], channel: str | None) -> str:
    source = f"Channel {channel}" if channel else "The service"
    recommended = [update["version"] for update in updates if update["recommended"]]
    patches = [version for version in recommended if Version.of(version).series == cluster.version.series]
    minors = [version for version in recommended if version not in patches]
    offers = [
        f"{count(len(versions), noun)}, up to {versions[0]}"
        for noun, versions in (("patch release", patches), ("later release", minors))
        if versions
    ]
    risky = len(updates) - len(recommended)
    caution = f" It has {count(risky, 'more release')} with a risk for this cluster." if risky else ""
    return f"{source} recommends {', and '.join(offers) or 'no update'}.{caution}"


def _is_disconnected(cluster: Inspected) -> bool:
    """Whether the repository of its release has a mirror."""
    repository = (dig(cluster.cluster_version, "status", "desired", "image") or "").partition("@")[0]
    for resource in filter(cluster.kube.serves, IMAGE_MIRRORS):
        for mirror_set in cluster.kube.items(resource):
            spec = mirror_set["spec"]
            for entry in spec.get("imageDigestMirrors") or spec.get("repositoryDigestMirrors") or []:
                if repository.startswith((entry["source"], *(entry.get("mirrors") or []))):
                    return True
    return False


def target_offered(cluster: Inspected, target: Target) -> list[Check]:
    current, updates = cluster.release, offered(cluster)
    if target.release == current:
        return [TARGET_OFFERED.passed(f"The cluster has {current} already.")]
    if target.version < cluster.version:
        summary = f"{target} is older than {current}, and OpenShift cannot go back."
        return [TARGET_OFFERED.failed(summary, "Give a later version.")]
    if target.version.ordinal > cluster.version.ordinal + 1:
        summary = f"{target} is more than one minor version after {current}."
        return [TARGET_OFFERED.failed(summary, "Upgrade one minor version at a time.")]
    if updates is None:
        remedy = "Ask the service that hosts it." if cluster.hosted else "See the check updates_known."
        return [TARGET_OFFERED.unknown(f"The cluster has no list of updates in which to find {target}.", remedy)]
    update = next((each for each in updates if each["version"] == target.release), None)
    if update is None:
        recommended = listing(each["version"] for each in updates if each["recommended"])
        channels = dig(cluster.cluster_version, "status", "desired", "channels") or []
        others = [name for name in channels if name.endswith(f"-{target.version.series}")]
        others = [name for name in others if name != dig(cluster.cluster_version, "spec", "channel")]
        hint = f" Another channel may have it: {listing(others)}." if others else ""
        return [
            TARGET_OFFERED.failed(f"{target} is not offered to this cluster.", f"Recommended: {recommended}.{hint}")
        ]
    if update["recommended"]:
        return [TARGET_OFFERED.passed(f"{target} is offered, and recommended for this cluster.")]
    risks = applying_risks(update)
    names = [risk["name"] for risk in risks]
    return [
        TARGET_OFFERED.failed(
            f"{target} is not recommended for this cluster, because of {listing(names, 10)}.",
            "Choose a recommended release, or read each risk and decide whether to take it.",
            objects=names,
            risks=[f"{risk['name']}: {risk['message']} {risk['url']}" for risk in risks],
        )
    ]
