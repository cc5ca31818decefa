# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""OpenShift release numbers."""

from __future__ import annotations

import re
from typing import NamedTuple

# OpenShift 4.N ships Kubernetes 1.(N + 13).
KUBERNETES_OFFSET = 13
# OpenShift 5.0 follows 4.22.
_FIRST_OF_5 = 23


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    @classmethod
    def of(cls, text: str | None) -> Version:
        """The numbers at the start of `text`; those that it lacks are 0."""
        match = re.match(r"v?(\d+)\.(\d+)(?:\.(\d+))?", text or "")
        return cls(*(int(part or 0) for part in match.groups())) if match else cls(0, 0, 0)

    @property
    def series(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def ordinal(self) -> int:
        """The minor version, counted on from 4 into 5."""
        return self.minor + _FIRST_OF_5 * max(self.major - 4, 0)

    def series_at(self, ordinal: int) -> str:
        """The name of a minor version on the way to this one."""
        return f"5.{ordinal - _FIRST_OF_5}" if self.major > 4 and ordinal >= _FIRST_OF_5 else f"4.{ordinal}"

    def ships(self, kubelet: str | None) -> bool:
        """Whether a kubelet can belong to this release. A node tells nothing more about its OpenShift version."""
        return self.major != 4 or not kubelet or Version.of(kubelet).minor == self.minor + KUBERNETES_OFFSET


def release_order(release: str) -> tuple[int, int, bool, str, int]:
    """An engineering candidate comes before a release candidate, and that before the release."""
    version = Version.of(release)
    stage, _, number = release.partition("-")[2].partition(".")
    return version.ordinal, version.patch, not stage, stage, int(number) if number.isdigit() else 0


def is_release_of(name: str, release: str) -> bool:
    """`name` is a release, or a minor version."""
    return release == name or release.startswith(f"{name}.")
