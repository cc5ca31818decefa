# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""ROSA upgrades a control plane by a policy. On Classic, that policy upgrades every machine pool too."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..._clients.ocm import Ocm
from ..._core.checks import Check, firm
from ..._core.dicts import Json
from ..._core.versions import is_release_of
from ..base import Provider
from ..control_plane import OTHER_UPGRADE, ControlPlane, VersionGate, VersionStatus
from ..rules import CLUSTER_STATE
from .gates import Gates
from .policies import Policy, manual_policy, not_carried_out, policies_at


class RosaControlPlane(ControlPlane):
    has_gates = True

    def __init__(self, ocm: Ocm, provider: Provider) -> None:
        self._ocm, self._provider, self._cluster = ocm, provider, provider.cluster
        self.hosted = self._cluster.details["hosted"]
        self._cluster_path = f"/clusters/{self._cluster.id}"
        self._path = self._cluster_path + ("/control_plane" if self.hosted else "") + "/upgrade_policies"

    def version_status(self) -> VersionStatus:
        due = [policy for policy in self._policies() if policy.due]
        coming = next((policy.version for policy in due if policy.started), None)
        asked = next((policy.version for policy in due if not policy.started), None)
        return VersionStatus(self._cluster.version, coming, asked)

    def knows(self, version: str) -> bool:
        releases = self._provider.versions(self._provider.traits.channel_group)
        return any(is_release_of(version, release) for release in releases)

    def checks(self, release: str) -> Iterator[Check]:
        if self._cluster.state != "succeeded":
            yield CLUSTER_STATE.failed(
                f"ROSA upgrades only a ready cluster, and this one is {self._cluster.details['service_state']}.",
                "Wait until 'rosa describe cluster' shows it ready.",
            )
        if others := [policy for policy in self._policies() if policy.live]:
            summary = f"The cluster already has an upgrade policy ({'; '.join(map(str, others))})."
            remedy = "Leave the upgrade to that policy, or have its owner cancel it with 'rosa delete upgrade'."
            yield firm(OTHER_UPGRADE.failed(summary, remedy))
        else:
            yield OTHER_UPGRADE.passed("No other upgrade is scheduled.")

    def gates(self, release: str) -> list[VersionGate]:
        return self._gates(release).missing()

    def agree(self, gate: VersionGate, release: str) -> None:
        self._gates(release).agree(gate)

    def request(self, release: str) -> None:
        def exists() -> bool:
            return any(policy.due and policy.version == release for policy in self._policies())

        self._ocm.create(self._doing(release), self._path, self._policy(release), exists)

    def pending(self, release: str) -> str | None:
        """A policy may vanish when it is done, so the version is read second. On Classic it may change too early."""
        own = [policy for policy in self._policies() if policy.version == release]
        if due := [policy for policy in own if policy.due]:
            return f"its upgrade policy is {due[-1].progress}"
        if self._provider.read_cluster().version == release:
            return None
        if own and own[-1].state == "completed":
            return "its upgrade policy is completed"
        raise not_carried_out(self._doing(release), own)

    def _policies(self) -> list[Policy]:
        return policies_at(self._ocm, f"cluster {self._cluster.name}", self._path, classic=not self.hosted)

    def _policy(self, release: str) -> Json:
        return manual_policy("ControlPlane" if self.hosted else "OSD", release)

    def _gates(self, release: str) -> Gates:
        rehearse = partial(self._ocm.rehearse, self._doing(release), self._path, self._policy(release))
        return Gates(self._ocm, self._cluster_path, rehearse, self.hosted)

    def _doing(self, release: str) -> str:
        return f"upgrade cluster {self._cluster.name} to {release}"
