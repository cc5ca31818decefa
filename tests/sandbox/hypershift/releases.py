"""The registry's releases, and what a HostedCluster's status says while one rolls out."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .. import Json
from ..kubernetes.api import timestamp
from ..openshift.updates import REPOSITORY, image_of, minor_of

VERSIONS = ("4.21.5", "4.22.0", "4.22.1", "4.22.2", "4.23.0", "5.0.0", "5.1.0")


@dataclass(frozen=True)
class Release:
    version: str

    @property
    def tagged(self) -> str:
        return f"{REPOSITORY}:{self.version}-multi"

    @property
    def pinned(self) -> str:
        return image_of(self.version)

    @property
    def minor(self) -> int:
        return minor_of(self.version)


def look_up(image: str) -> Release | None:
    return next((each for each in map(Release, VERSIONS) if image in (each.tagged, each.pinned)), None)


def supported_by(operator: Json) -> list[str]:
    """The minor releases that an operator serves, the newest first. An image with no version is the newest."""
    own = re.search(r":(\d+\.\d+)", operator["spec"]["template"]["spec"]["containers"][0]["image"])
    every = ["5.1", "5.0", *(f"4.{minor}" for minor in range(23, 13, -1))]
    return [each for each in every if not own or minor_of(each) <= minor_of(own[1])]


def before_the_api(cluster: Json) -> Json:
    """Until the guest's API is up, `status.version` has the spec's image and no version."""
    image, status = cluster["spec"]["release"]["image"], cluster.get("status", {}).get("version", {})
    if status.get("desired", {}).get("image") == image:
        return dict(status)
    entry = _entry(image, "") | {"completionTime": None, "verified": False}
    return _guest_status({"image": image, "version": ""}, [entry, *status.get("history", [])])


def next_stage(status: Json, release: Release, *, may_complete: bool) -> Json:
    """The fields that the next stage of a rollout writes. The management side leads, and needs no nodes."""
    desired = {"image": release.pinned, "version": release.version}
    # A control plane operator before 4.22 does not report its own side.
    if release.minor >= 22:
        own = status.get("controlPlaneVersion", {}).get("history", [])
        if (history := _advanced(own, release, {}, may_complete=True)) != own:
            return {"controlPlaneVersion": {"desired": desired, "history": history}}
    guest = [each for each in status["version"]["history"] if each.get("version")]
    history = _advanced(guest, release, {"completionTime": None, "verified": False}, may_complete=may_complete)
    return {"version": _guest_status(desired, history)} if history != guest else {}


def _advanced(history: list[Json], release: Release, more: Json, *, may_complete: bool) -> list[Json]:
    if not history or history[0]["image"] != release.pinned:
        # An entry that is overtaken stays Partial, but gets its end.
        ended = [each | {"completionTime": each.get("completionTime") or timestamp()} for each in history]
        return [_entry(release.pinned, release.version) | more, *ended]
    if may_complete and history[0]["state"] != "Completed":
        return [history[0] | {"state": "Completed", "completionTime": timestamp()}, *history[1:]]
    return history


def _entry(image: str, version: str) -> Json:
    return {"image": image, "version": version, "state": "Partial", "startedTime": timestamp()}


def _guest_status(desired: Json, history: list[Json]) -> Json:
    """A cluster without a channel is offered no updates."""
    return {"desired": desired, "history": history, "availableUpdates": None, "observedGeneration": 1}
