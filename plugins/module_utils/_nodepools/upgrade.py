# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Upgrading pools one after another, with the health gate after each. The first is the canary."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._core.checks import Check
from .._core.deadline import require_time
from .._core.dicts import Json, dig
from .._core.plan import Change, Kind
from .._core.text import listing
from .._providers.model import PoolAction
from .._providers.settings import without
from . import drain_checks
from .cluster_state import ClusterState
from .planner import change_of
from .rollout import PoolRollout


def split(step: PoolAction) -> tuple[PoolAction | None, PoolAction | None]:
    """A pool's other changes, and then its upgrade."""
    if not (step.upgrades and step.pool):
        return step, None
    rest = without(step.fields, "version")
    first = PoolAction("update" if rest else "keep", step.name, step.pool, rest)
    upgrade = PoolAction(
        "update", step.name, replace(step.pool, settings=first.after), {"version": step.fields["version"]}
    )
    return first if rest or step.pool.state != "failed" else None, upgrade


def unfinished(cluster_state: ClusterState) -> dict[str, str]:
    """The pool whose upgrade has not passed the gate yet, by its key, with its new version."""
    pools = dig(cluster_state.record.content, "upgrade", "pools") or {}
    return {key: entry["version"] for key, entry in pools.items()}


class Upgrade:
    """`turns` are in order. `others` are the steps of pools that need no upgrade, but may be in the middle of one."""

    def __init__(self, cluster_state: ClusterState, turns: list[PoolAction], others: list[PoolAction]) -> None:
        self._cluster_state, self._turns = cluster_state, turns
        begun = self._state.get("pools", {}) if turns or others else {}
        self._begun = [
            step
            for step in others
            if step.before and begun.get(step.name.lower(), {}).get("version") == step.after.get("version", "")
        ]

    @classmethod
    def of_pool(cls, cluster_state: ClusterState, step: PoolAction) -> Upgrade:
        """If the service has the request already, the rest is to wait, whoever has sent it."""
        upgrade = cls(cluster_state, [step] if step.upgrades else [], [])
        upgrade._begun = [] if step.upgrades else [step]
        return upgrade

    @property
    def _state(self) -> Json:
        return dict(self._cluster_state.record.content.get("upgrade", {}))

    @property
    def active(self) -> bool:
        return bool(self._turns or self._begun)

    @property
    def under_way(self) -> bool:
        return bool(self._begun)

    def changes(self) -> list[Change]:
        return [*filter(None, map(change_of, self._turns)), *([] if self._turns else map(_finish, self._begun))]

    def checks(self) -> Iterator[Check]:
        cluster_state = self._cluster_state
        if cluster_state.kube and self.active:
            yield drain_checks.drain_rights(cluster_state.kube, cluster_state.record)

    def carry_out(self, rollout: PoolRollout, *, wait: bool = True) -> bool:
        """Whether all is done. Without `wait`, it stops at the first pool whose nodes are not."""
        cluster_state, steps = self._cluster_state, self._begun + self._turns
        for index, step in enumerate(steps):
            if step.upgrades:
                require_time(cluster_state.run, f"the upgrade of {step.name}")
            self._note(step, rollout)
            outdated = self._state.get("pools", {}).get(step.name.lower(), {}).get("nodes", [])
            if not rollout.upgrade(step, set(outdated), wait=wait):
                return False
            later = [each.name for each in steps[index + 1 :]]
            consequence = f"Not upgraded: {listing(later)}." if later else ""
            after = f"the upgrade of {'canary ' if later and not index else ''}{step.name}"
            ailing = self._state.get("ailing", cluster_state.gate.baseline)
            cluster_state.finish({step.name: cluster_state.gate.passing(ailing, after, consequence)})
        if self.active:
            cluster_state.record.edit(lambda _: {"upgrade": None})
        for step in [] if self._turns else self._begun:
            cluster_state.run.record_change(_finish(step))
        return True

    def _note(self, step: PoolAction, rollout: PoolRollout) -> None:
        """No node tells its patch release, so the sign of the new one is that the nodes from before are gone."""
        rollout.pools.expire()
        if not step.upgrades:
            return
        entry = {"version": step.after["version"], "nodes": sorted(rollout.outdated(step))}

        def noted(record: Json) -> Json:
            state = record.get("upgrade") or {"ailing": self._cluster_state.gate.baseline}
            # The pools before this one have passed the gate.
            return {"upgrade": state | {"pools": {step.name.lower(): entry}}}

        self._cluster_state.record.edit(noted)


def _finish(step: PoolAction) -> Change:
    """What is left of an upgrade that the service has accepted: the wait, and the gate."""
    return Change("upgrade", Kind.NODEPOOL, step.name, None, {"version": step.after["version"]})
