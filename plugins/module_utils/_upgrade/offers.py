# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the cluster offers the release, and what has to be accepted before it is taken. None can be skipped."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from .._clients.kube import MANAGER
from .._core.checks import Check, Rule, firm
from .._core.dicts import condition, dig
from .._core.text import listing
from .._core.versions import Version, is_release_of
from .._health.faults import quoted
from .._health.updates import LATEST_PATCH, TARGET_OFFERED, applying_risks
from .._health.upgrade import open_gates
from .._providers.control_plane import OTHER_UPGRADE, VERSION_GATES, VersionGate
from .goal import Goal
from .path import ChannelStage, Hop, Path, plain
from .situation import Situation

UPGRADE_RISKS = Rule("upgrade_risks", "`accept_risks` has each known risk that the release has for this cluster.")

_TIME_TO_LIST = timedelta(minutes=10)


def refusal(situation: Situation, path: Path, *, is_first_look: bool) -> Check | None:
    """The one reason for which the path cannot be taken at all. A later look is repeated while it refuses."""
    check = _other_upgrade(situation, path) or _unknown_version(situation, path)
    first = next((stage for stage in path.stages if isinstance(stage, ChannelStage | Hop)), None)
    if not check and isinstance(first, ChannelStage):
        check = _channel_refusal(situation, first)
    if not check and isinstance(first, Hop) and not first.resumed:
        check = None if is_first_look and _awaits_list(situation, first) else _not_offered(situation, first)
    return firm(check) if check else None


def _other_upgrade(situation: Situation, path: Path) -> Check | None:
    coming = situation.version_status.coming
    if not coming or situation.is_ours(coming) or is_release_of(path.wanted, coming):
        return None
    return OTHER_UPGRADE.failed(f"Somebody else's upgrade to {coming} is running.", "Run again when it has ended.")


def _unknown_version(situation: Situation, path: Path) -> Check | None:
    if path.goes_down:
        current = situation.version_status.coming or situation.version_status.completed
        summary = f"{path.wanted} is older than {current}, and OpenShift cannot go back."
        return TARGET_OFFERED.failed(summary, f"Give {current} or a later version.")
    if len(path.hops) > 1 and not situation.control_plane.knows(path.wanted):
        summary = f"{path.wanted} is several minor versions away, and is not known to exist for this cluster."
        return TARGET_OFFERED.failed(summary, f"Check the version, or give {plain(path.hops[0].release)} first.")
    return None


def _channel_refusal(situation: Situation, stage: ChannelStage) -> Check | None:
    """A release that no channel has asked about yet lists none."""
    channels = dig(situation.cluster.cluster_version, "status", "desired", "channels") if situation.access.kube else []
    if not channels or stage.after in channels:
        return None
    summary = f"{stage.series} is not offered to this cluster: its release {situation.release} is not in {stage.after}."
    remedy = f"Upgrade to {LATEST_PATCH} first, or wait until it is. Its channels are: {listing(channels, 10)}."
    return TARGET_OFFERED.failed(summary, remedy)


def _awaits_list(situation: Situation, hop: Hop) -> bool:
    """A run that was interrupted has just set the channel, and the cluster still lists the old channel's updates."""
    series = Version.of(hop.release).series
    if not (hop.is_minor and (situation.channel or "").endswith(f"-{series}")):
        return False
    if any(Version.of(offer["version"]).series == series for offer in situation.offers or []):
        return False
    return any(
        entry.get("manager") == MANAGER
        and dig(entry, "fieldsV1", "f:spec", "f:channel") is not None
        and datetime.now(UTC) - datetime.fromisoformat(entry["time"]) < _TIME_TO_LIST
        for entry in situation.cluster.cluster_version["metadata"].get("managedFields") or []
    )


def _not_offered(situation: Situation, hop: Hop) -> Check | None:
    offers = situation.offers
    if offers is None:
        if not situation.access.kube:
            return None
        said = quoted(condition(situation.cluster.cluster_version, "RetrievedUpdates").get("message"))
        remedy = "Give it a channel, and a way to an update service. No release is taken that it does not offer."
        return TARGET_OFFERED.unknown(f"The cluster has no list of updates{said}", remedy)
    if any(offer["version"] == hop.release for offer in offers):
        return None
    recommended = [offer["version"] for offer in offers if offer["recommended"]]
    remedy = f"It is offered: {listing(recommended, 10)}."
    if hop.is_minor and any(Version.of(each).series == Version.of(situation.release).series for each in recommended):
        remedy += f" A later patch release may lead there, so try {LATEST_PATCH} first."
    return TARGET_OFFERED.failed(f"{hop.release} is not offered to this cluster, which has {hop.before}.", remedy)


def risk_checks(situation: Situation, goal: Goal, hop: Hop) -> Iterator[Check]:
    offer = next((each for each in situation.offers or [] if each["version"] == hop.release), None)
    if not offer:
        yield TARGET_OFFERED.deferred(f"Whether {plain(hop.release)} is offered, and with which risks, shows later.")
    elif offer["recommended"]:
        yield TARGET_OFFERED.passed(f"{hop.release} is offered, and recommended for this cluster.")
    else:
        risks = applying_risks(offer)
        unaccepted = [risk for risk in risks if not goal.risks.covers(risk["name"], hop.release)]
        names = [risk["name"] for risk in unaccepted or risks]
        texts = " ".join(f"{risk['name']}: {risk['message']} ({risk['url']})" for risk in unaccepted or risks)
        if unaccepted:
            remedy = f"Choose a recommended release, or read each risk and put {listing(names, 20)} in accept_risks."
            yield firm(UPGRADE_RISKS.failed(f"{hop.release} is not recommended here. {texts}.", remedy, objects=names))
        else:
            remedy = "Take them out of accept_risks after this upgrade."
            yield UPGRADE_RISKS.warned(f"{hop.release} is taken with accepted risks. {texts}.", remedy, objects=names)


def missing_gates(situation: Situation, hop: Hop) -> tuple[VersionGate, ...] | None:
    """Those of the service or else, before a minor upgrade, those of the cluster. None if they cannot be read yet."""
    if situation.control_plane.has_gates:
        # OCM answers only for an upgrade that could be scheduled.
        is_possible = all(check.status == "pass" for check in situation.control_plane.checks(hop.release))
        return tuple(situation.control_plane.gates(hop.release)) if is_possible else None
    if not hop.is_minor:
        return ()
    if not situation.access.kube:
        return None
    return tuple(VersionGate(key, " ".join(text.split())) for key, text in open_gates(situation.cluster).items())


def gate_check(goal: Goal, hop: Hop) -> Check:
    if hop.gates is None:
        return VERSION_GATES.deferred(f"The gates of {plain(hop.release)} show when its turn comes.")
    unread = [gate for gate in hop.gates if not goal.gates.agrees_to(gate, hop.release)]
    texts = " ".join(f"{gate.id}: {gate.text.rstrip('.')}." for gate in unread or hop.gates)
    if not unread:
        return VERSION_GATES.passed(f"The upgrade agrees to {texts}" if texts else "The upgrade needs no agreement.")
    names = [gate.id for gate in unread]
    remedy = f"Check what it describes. Then put {listing(names, 20)} in agree_to_version_gates."
    summary = f"The upgrade to {plain(hop.release)} needs your agreement to {texts}"
    return firm(VERSION_GATES.failed(summary, remedy, gates=names))
