"""The update graph, and what ClusterVersion says of it."""

from __future__ import annotations

import hashlib

from .. import Json
from ..kubernetes.api import timestamp

REPOSITORY = "registry.example/ocp-release"
# Each release, with those that it can upgrade to.
EDGES = {
    "4.20.8": ["4.20.15", "4.20.16", "4.21.5"],
    "4.20.15": ["4.20.16", "4.21.5"],
    "4.20.16": ["4.21.5"],
    "4.21.5": ["4.22.1"],
    "4.22.0": ["4.22.1", "4.22.2"],
    "4.22.1": ["4.22.2", "4.23.0"],
    "4.22.2": ["4.23.0"],
}
# The first risk applies to every cluster, and the second to none.
RISKS = {"4.20.16": ["SlowBondFailover", "OnlyOnAnotherCloud"]}


def image_of(release: str) -> str:
    return f"{REPOSITORY}@sha256:{hashlib.sha256(release.encode()).hexdigest()}"


def minor_of(release: str) -> int:
    """5.0 counts as 4.23."""
    major, minor = map(int, release.split(".")[:2])
    return minor + 23 * (major - 4)


def condition(kind: str, state: bool, reason: str = "AsExpected", message: str = "") -> Json:
    return {"type": kind, "status": str(state), "reason": reason, "message": message, "lastTransitionTime": timestamp()}


def history_entry(release: str, *, completed: bool) -> Json:
    now = timestamp()
    progress = (
        {"state": "Completed", "completionTime": now} if completed else {"state": "Partial", "completionTime": None}
    )
    return {"version": release, "image": image_of(release), "startedTime": now, "verified": True, **progress}


def channels_of(release: str) -> list[str]:
    """A release is in the next minor version's channels only once it leads there."""
    own = minor_of(release)
    leads_on = any(minor_of(each) > own for each in EDGES.get(release, []))
    stable = [own, own + 1] if leads_on else [own]
    extended = [minor for minor in range(own, own + 3 if leads_on else own + 1) if minor % 2 == 0]
    return [*(f"eus-4.{minor}" for minor in extended), *(f"stable-4.{minor}" for minor in stable)]


def offers(release: str, channel: str | None) -> Json:
    """The two lists of ClusterVersion's status. Both are null where nothing is offered."""
    is_known = channel in channels_of(release)
    newest = minor_of(channel.rpartition("-")[2]) if channel and is_known else 0
    targets = [each for each in reversed(EDGES.get(release, [])) if minor_of(each) <= newest]
    return {
        "availableUpdates": [_release(each) for each in targets if each not in RISKS] or None,
        "conditionalUpdates": [_conditional(each) for each in targets if each in RISKS] or None,
    }


def status_of(history: list[Json], channel: str | None, *others: Json) -> Json:
    """ClusterVersion has conditions of its own, and no Degraded. `others` replace those of a cluster at rest."""
    release = history[0]["version"]
    states = {"Available": True, "Failing": False, "Progressing": False, "ReleaseAccepted": True}
    is_known = channel in channels_of(release)
    retrieved = condition(
        "RetrievedUpdates", is_known, "" if is_known else "VersionNotFound" if channel else "NoChannel"
    )
    usual = [*(condition(kind, state) for kind, state in states.items()), retrieved]
    lists = offers(release, channel)
    return {
        "desired": _release(release) | {"channels": channels_of(release) if is_known else []},
        "history": history,
        "availableUpdates": lists["availableUpdates"] or [],
        "conditionalUpdates": lists["conditionalUpdates"] or [],
        "observedGeneration": 1,
        "versionHash": "-",
        "conditions": list({each["type"]: each for each in (*usual, *others)}.values()),
    }


def _release(version: str) -> Json:
    return {"version": version, "image": image_of(version)}


def _conditional(version: str) -> Json:
    risks = [
        {
            "name": name,
            "message": f"Some clusters suffer from {name}.",
            "url": f"https://issues.example/{name}",
            "matchingRules": [{"type": "Always"}],
        }
        for name in RISKS[version]
    ]
    verdict = condition("Recommended", False, RISKS[version][0], "{message} {url}".format(**risks[0]))
    return {"release": _release(version), "risks": risks, "conditions": [verdict]}
