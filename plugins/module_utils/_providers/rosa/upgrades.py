# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An HCP pool's version changes only through an upgrade policy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ..._clients.ocm import Ocm, Refusal
from ..._core.checks import Check, Rule
from ..._core.data import Json, dig, listing, timestamp
from ..._core.errors import RunbookError
from ..._core.versions import Version
from ..model import Settings
from .wire import read_version, version_id

UPGRADE_PATH = Rule("upgrade_path", "On ROSA, the version is one that the pool's version can upgrade to.")
UPGRADE_POLICY = Rule("upgrade_policy", "On ROSA, the pool has no other upgrade scheduled or under way.")
VERSION_GATES = Rule("version_gates", "On ROSA, the upgrade needs no agreement, or `agree_to_version_gates` is set.")

# OCM wants the start more than five minutes ahead.
LEAD = timedelta(minutes=6)
_LIVE = ("pending", "scheduled", "started", "delayed")


def upgrades_from(ocm: Ocm, settings: Settings) -> list[str]:
    current = version_id(settings["version"], settings.get("channel_group"))
    return dig(ocm.get(f"read version {current}", f"/versions/{current}"), "available_upgrades") or []


@dataclass(frozen=True)
class Upgrade:
    ocm: Ocm
    cluster_path: str
    pool: str
    version: str
    agree: bool

    @property
    def _pool_path(self) -> str:
        return f"{self.cluster_path}/node_pools/{self.pool}"

    @property
    def _path(self) -> str:
        return f"{self._pool_path}/upgrade_policies"

    @property
    def _doing(self) -> str:
        return f"upgrade pool {self.pool} to {self.version}"

    def scheduled(self) -> bool:
        return any(policy.get("version") == self.version for policy in self._live())

    def checks(self, before: Settings) -> Iterator[Check]:
        found = [UPGRADE_PATH.read(self._reachable, before), UPGRADE_POLICY.read(self._alone)]
        yield from found
        if all(check.status == "pass" for check in found):
            yield VERSION_GATES.read(self._gates_check)

    def begin(self) -> None:
        for gate in self._gates() if self.agree else []:
            self._agree_to(gate["id"])
        self.ocm.create(self._doing, self._path, self._body(), self.scheduled)

    def finished(self) -> bool:
        """A policy may vanish when it is done, so the pool's version decides."""
        waiting = self.scheduled()
        pool = self.ocm.get(f"read pool {self.pool}", self._pool_path)
        if read_version(dig(pool, "version", "id") or "")[0] == self.version:
            return True
        own = [policy for policy in self._policies() if policy.get("version") == self.version]
        if not waiting and not any(dig(policy, "state", "value") == "completed" for policy in own):
            reason = dig(own[-1], "state", "description") if own else "its policy was deleted"
            raise RunbookError(
                f"ROSA accepted the request to {self._doing}, but did not carry it out: {reason}",
                "See the cluster's service log at console.redhat.com, remove the cause and run again.",
                code="operation_failed",
            )
        return False

    def _policies(self) -> list[Json]:
        return self.ocm.items(f"list the upgrade policies of pool {self.pool}", self._path)

    def _live(self) -> list[Json]:
        return [policy for policy in self._policies() if (dig(policy, "state", "value") or "pending") in _LIVE]

    def _body(self) -> Json:
        start = timestamp(datetime.now(UTC) + LEAD)
        return {"schedule_type": "manual", "upgrade_type": "NodePool", "version": self.version, "next_run": start}

    def _reachable(self, before: Settings) -> Check:
        targets = upgrades_from(self.ocm, before)
        if self.version in targets:
            return UPGRADE_PATH.passed(f"{self.pool}: {before['version']} can upgrade to {self.version}.")
        return UPGRADE_PATH.failed(
            f"{self.pool}: {before['version']} cannot upgrade to {self.version}.",
            f"Give a version that it can reach: {listing(sorted(targets, key=Version.of, reverse=True))}.",
        )

    def _alone(self) -> Check:
        others = [f"{each['schedule_type']}, to {each.get('version') or 'each new patch'}" for each in self._live()]
        if not others:
            return UPGRADE_POLICY.passed(f"{self.pool}: no other upgrade is scheduled.")
        return UPGRADE_POLICY.failed(
            f"{self.pool} already has an upgrade policy ({'; '.join(others)}).",
            f"Let it finish, or cancel it with 'rosa delete upgrade --machinepool {self.pool}'.",
        )

    def _gates(self) -> list[Json]:
        try:
            self.ocm.rehearse(self._doing, self._path, self._body())
        except Refusal as refusal:
            if gates := [entry for entry in refusal.details if entry.get("kind") == "VersionGate"]:
                return gates
            raise
        return []

    def _gates_check(self) -> Check:
        gates = self._gates()
        texts = " ".join(f"{gate.get('description', '')} ({gate.get('documentation_url', '')})" for gate in gates)
        if not gates:
            return VERSION_GATES.passed(f"{self.pool}: the upgrade needs no agreement.")
        if self.agree:
            return VERSION_GATES.passed(f"{self.pool}: agreeing, as asked, to: {texts}.")
        return VERSION_GATES.failed(
            f"{self.pool}: the upgrade to {self.version} needs your agreement to: {texts}.",
            "Read it, then set agree_to_version_gates.",
            gates=[gate["id"] for gate in gates],
        )

    def _agree_to(self, gate: str) -> None:
        self.ocm.create(
            f"agree to version gate {gate}",
            f"{self.cluster_path}/gate_agreements",
            {"version_gate": {"id": gate}},
            lambda: gate not in [each["id"] for each in self._gates()],
        )
