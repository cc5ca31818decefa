# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""OpenShift release numbers."""

from __future__ import annotations

import re
from typing import NamedTuple

# OpenShift 4.N ships Kubernetes 1.(N + 13).
_KUBERNETES_OFFSET = 13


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

    def ships(self, kubelet: str | None) -> bool:
        """Whether a kubelet can belong to this release. A node tells nothing more about its OpenShift version."""
        return self.major != 4 or not kubelet or Version.of(kubelet).minor == self.minor + _KUBERNETES_OFFSET
