# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which release an image is, and how far a control plane has come with one."""

from __future__ import annotations

import re

from ..._core.dicts import Json, dig
from ..._core.versions import Version

_TAG = re.compile(r"(?<=:)\d+\.\d+\.\d+(-[er]c\.\d+)?(?=(-\w+)?$)")


def minor_of(version: str) -> int:
    """A number that grows by one with each minor release."""
    return Version.of(version).ordinal


class Releases:
    """The spec names a release as the user did. The status has its digest, perhaps at a mirror, and its version."""

    def __init__(self, cluster: Json) -> None:
        self._image = dig(cluster, "spec", "release", "image") or ""
        self._guest = dig(cluster, "status", "version") or {}
        self._management = dig(cluster, "status", "controlPlaneVersion") or {}
        # Until the cluster's API is up, an entry has no version.
        self.history = [entry for entry in self._guest.get("history") or [] if entry.get("version")]
        self.images = {entry["version"]: entry["image"] for entry in reversed(self.history)}

    @property
    def running(self) -> str | None:
        """The release that the control plane has, or has begun to roll out."""
        sides = (self._management, self._guest)
        return next(filter(None, (dig(side, "desired", "version") for side in sides)), None)

    @property
    def guest_release(self) -> str | None:
        """The cluster's own side follows the management side."""
        return dig(self._guest, "desired", "version") or None

    def before(self, release: str) -> str:
        """The release that the cluster had before one, or that one if it was the first."""
        return next((entry["version"] for entry in self.history if entry["version"] != release), release)

    @property
    def completed(self) -> str | None:
        """The newest release whose rollout has ended. No pool may have a later minor release."""
        return next((entry["version"] for entry in self.history if entry.get("completionTime")), None)

    @property
    def offered(self) -> list[Json]:
        """The recommended updates. A cluster without a channel has none."""
        return list(self._guest.get("availableUpdates") or [])

    def offered_image(self, release: str) -> str | None:
        return next((each["image"] for each in (*self.offered, *self._risky) if each["version"] == release), None)

    @property
    def _risky(self) -> list[Json]:
        return [each["release"] for each in self._guest.get("conditionalUpdates") or []]

    def upgrading(self, *, has_nodes: bool) -> bool:
        """The cluster's own side completes only on nodes. The first release is no upgrade."""
        history = self.history if has_nodes else self._management.get("history") or []
        return len(history) > 1 and history[0]["state"] != "Completed"

    def version_of(self, image: str) -> str | None:
        """None for a digest that the cluster does not know, or a tag such as `latest`."""
        name, _, digest = image.partition("@")
        for entry in (*self.history, *(self._management.get("history") or []), *self.offered, *self._risky):
            if digest and entry["image"].partition("@")[2] == digest:
                return str(entry["version"])
        return match[0] if (match := _TAG.search(name)) else None

    def version(self, pool: Json) -> str | None:
        return self.version_of(pool["spec"]["release"]["image"]) or dig(pool, "status", "version")

    def image(self, version: str) -> str | None:
        """The cluster's own image if it is that release. For one that it never ran, that image under another tag."""
        if self.version_of(self._image) == version:
            return self._image
        return self.images.get(version) or (_TAG.sub(version, self._image) if _TAG.search(self._image) else None)
