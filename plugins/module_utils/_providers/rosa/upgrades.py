# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An HCP pool's version changes only through an upgrade policy."""

from __future__ import annotations

from collections.abc import Iterator

from ..._clients.ocm import Ocm
from ..._core.checks import Check, Rule
from ..._core.dicts import dig
from ..._core.errors import ApiError
from ..._core.text import listing
from ..._core.versions import Version
from ..._core.wait import Polled
from ..control_plane import VERSION_GATES, Consent, VersionGate
from ..settings import Settings
from .gates import Gates
from .policies import Policy, manual_policy, not_carried_out, policies_at
from .wire import read_version, version_id

UPGRADE_PATH = Rule("upgrade_path", "On ROSA, the version is one that the pool's version can upgrade to.")
UPGRADE_POLICY = Rule(
    "upgrade_policy",
    "On ROSA, the pool has no other upgrade scheduled or under way. If overridden, a later one to the same version is "
    "left to its schedule.",
)


def pool_policies(ocm: Ocm, cluster_path: str, pool: str) -> list[Policy]:
    return policies_at(ocm, f"pool {pool}", f"{cluster_path}/node_pools/{pool}/upgrade_policies")


def upgrades_from(ocm: Ocm, cluster_path: str, pool: str | None, settings: Settings) -> list[str]:
    """The pool's own list, which follows the cluster's channel. Without one, that of its release."""
    own = pool and ocm.get(f"read pool {pool}", f"{cluster_path}/node_pools/{pool}")
    if targets := dig(own, "version", "available_upgrades"):
        return list(targets)
    current = version_id(settings["version"] or "", settings.get("channel_group"))
    return dig(ocm.get(f"read version {current}", f"/versions/{current}"), "available_upgrades") or []


class Upgrade:
    def __init__(self, ocm: Ocm, cluster_path: str, pool: str, version: str, consent: Consent) -> None:
        self._ocm, self._cluster_path, self._pool, self._version = ocm, cluster_path, pool, version
        self._pool_path = f"{cluster_path}/node_pools/{pool}"
        self._path = f"{self._pool_path}/upgrade_policies"
        self._doing = f"upgrade pool {pool} to {version}"
        self._gates = Gates(ocm, cluster_path, self._rehearse)
        self._consent = consent
        self._pending = Polled(self._read_pending)

    def policy(self) -> Policy | None:
        """The live policy to this version, whenever it starts."""
        return next((each for each in self._policies() if each.live and each.version == self._version), None)

    def checks(self, before: Settings) -> Iterator[Check]:
        found = [UPGRADE_PATH.read(self._reachable, before), UPGRADE_POLICY.read(self._alone, before)]
        yield from found
        if all(check.status == "pass" for check in found):
            yield VERSION_GATES.read(self._accepted)

    def begin(self) -> None:
        for gate in self._gates.missing():
            if self._consent.agrees_to(gate, self._version):
                self._gates.agree(gate)
        self._ocm.create(self._doing, self._path, manual_policy("NodePool", self._version), self.policy)

    def finished(self) -> bool:
        return self.pending() is None

    def pending(self) -> str | None:
        """What OCM says of the upgrade until it is done. It raises once the upgrade can no longer happen."""
        return self._pending()

    def _read_pending(self) -> str | None:
        """A policy may vanish when it is done, so the pool's version decides. That is why it is read second."""
        own = [policy for policy in self._policies() if policy.version == self._version]
        pool = self._ocm.get(f"read pool {self._pool}", self._pool_path)
        if read_version(dig(pool, "version", "id") or "")[0] == self._version:
            return None
        if awaited := [policy for policy in own if policy.due or policy.state == "completed"]:
            return f"its upgrade policy is {awaited[-1].progress}"
        raise not_carried_out(self._doing, own)

    def _policies(self) -> list[Policy]:
        return pool_policies(self._ocm, self._cluster_path, self._pool)

    def _rehearse(self) -> None:
        self._ocm.rehearse(self._doing, self._path, manual_policy("NodePool", self._version))

    def _reachable(self, before: Settings) -> Check:
        targets = upgrades_from(self._ocm, self._cluster_path, self._pool, before)
        if self._version in targets:
            return UPGRADE_PATH.passed(f"{self._pool}: {before['version']} can upgrade to {self._version}.")
        return UPGRADE_PATH.failed(
            f"{self._pool}: {before['version']} cannot upgrade to {self._version}.",
            f"Give a version that it can reach: {listing(sorted(targets, key=Version.of, reverse=True))}.",
        )

    def _alone(self, before: Settings) -> Check:
        others = [policy for policy in self._policies() if policy.live]
        if not others:
            return UPGRADE_POLICY.passed(f"{self._pool}: no other upgrade is scheduled.")
        cancel = f"cancel it with 'rosa delete upgrade --machinepool {self._pool}'"
        if any(policy.started for policy in others):
            remedy = "Let it finish, then run again."
        elif any(policy.version == self._version for policy in others):
            remedy = f"To upgrade now, {cancel}. To leave it to its schedule, put {UPGRADE_POLICY.id} in skip_checks."
        else:
            remedy = f"Let it finish, or {cancel}."
        policies = "; ".join(map(str, others))
        return UPGRADE_POLICY.failed(
            f"{self._pool} runs {before['version']}, and already has an upgrade policy ({policies}).", remedy
        )

    def _accepted(self) -> Check:
        try:
            gates = self._gates.missing()
        except ApiError as error:
            if error.status != 400:
                raise
            return UPGRADE_PATH.failed(error.cause, "That was a dry run. Remove the cause that OCM names.")
        if refused := [gate for gate in gates if not self._consent.agrees_to(gate, self._version)]:
            return VERSION_GATES.failed(
                f"{self._pool}: the upgrade to {self._version} needs your agreement to: {_texts(refused)}.",
                "Read it, then set agree_to_version_gates for this run only: left on, it agrees to later gates unread.",
                gates=[gate.id for gate in refused],
                labels=[gate.label for gate in refused],
            )
        if gates:
            return VERSION_GATES.passed(f"{self._pool}: the upgrade agrees to: {_texts(gates)}.")
        return VERSION_GATES.passed(f"{self._pool}: the upgrade needs no agreement.")


def _texts(gates: list[VersionGate]) -> str:
    return "; ".join(gate.text for gate in gates)
