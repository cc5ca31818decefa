# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Carrying out one stage of an upgrade."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from .._clients.kube import MACHINE_CONFIG_POOLS
from .._core.dicts import dig
from .._core.errors import RunbookError
from .._core.plan import Change, Kind
from .._core.run import Run
from .._core.versions import is_release_of
from .._core.wait import Polled, Waiting, until, when_free, within
from .._health import updates
from .._health.cluster import Inspected
from .._health.upgrade import ADMIN_ACKS
from .._kube_objects import machine_config_pools as mcp
from .._nodepools.health_gate import HealthOptions
from .._nodepools.reconcile import plan_upgrade_of
from .._providers.control_plane import VersionGate, refused
from .follow import Rollout, passing_the_gate
from .path import ChannelStage, Hop, PoolStage, Stage, agreement, pause
from .situation import Situation

_CONTROL_PLANE = "control plane"


class Stages:
    """It remembers what was done only to prepare for an upgrade, so that a refusal can take that back."""

    def __init__(self, run: Run) -> None:
        self._run, self._settle_timeout = run, run.options(HealthOptions)["settle_timeout"]
        self._preparations: list[Callable[[], None]] = []

    def carry_out(self, situation: Situation, stage: Stage) -> bool:
        """Whether it has finished. Without `wait`, it may only have begun."""
        if isinstance(stage, ChannelStage):
            self._set_channel(situation, stage)
            return True
        if isinstance(stage, Hop):
            return self._upgrade_control_plane(situation, stage)
        if situation.cluster_state:
            return bool(plan_upgrade_of(situation.cluster_state, stage.name, stage.release).apply()["finished"])
        return self._lift_pause(situation, stage)

    def take_back(self, situation: Situation) -> None:
        """Unless an upgrade has been asked for after all, as when only the answer to the request was lost."""
        with suppress(RunbookError):
            version_status = situation.control_plane.version_status()
            while self._preparations and not (version_status.coming or version_status.asked):
                self._preparations.pop()()

    def _set_channel(self, situation: Situation, stage: ChannelStage) -> None:
        def set_back() -> None:
            situation.control_plane.set_channel(stage.before)
            before, after = {"channel": stage.after}, {"channel": stage.before}
            self._run.record_change(Change("update", Kind.CHANNEL, stage.before or "none", before, after))

        def pending() -> str | None:
            """Nothing says which channel a list is from. The next preflight refuses one that lacks the version."""
            cluster = Inspected(situation.kube, situation.provider)
            offers = updates.offered(cluster)
            is_new = dig(cluster.cluster_version, "spec", "channel") == stage.after and offers is not None
            has_series = any(is_release_of(stage.series, each["version"]) for each in offers or [])
            if (is_new and (has_series or not stage.before)) or time.monotonic() > last_chance:
                return None
            return f"waiting for the updates of {stage.after}"

        situation.control_plane.set_channel(stage.after)
        self._run.record_change(stage.changes()[0])
        self._preparations.append(set_back)
        last_chance = time.monotonic() + self._settle_timeout
        self._finish(_CONTROL_PLANE, until(Polled(pending)))

    def _upgrade_control_plane(self, situation: Situation, hop: Hop) -> bool:
        control_plane = situation.control_plane
        if not hop.resumed:
            self._prepare(situation, hop)
            self._finish(_CONTROL_PLANE, when_free(partial(control_plane.request, hop.release)))
            self._run.record_change(hop.change())
        self._finish(_CONTROL_PLANE, control_plane.acceptance(hop.release))
        self._preparations.clear()
        rollout = Rollout(situation, hop.release, ask_service=True)
        return self._see_through(situation, hop, rollout, _CONTROL_PLANE, f"the upgrade to {hop.release}")

    def _prepare(self, situation: Situation, hop: Hop) -> None:
        for gate in hop.gates or ():
            _agree(situation, gate, hop.release)
            self._run.record_change(agreement(gate))
        if hop.is_minor:
            self._finish(_CONTROL_PLANE, self._agreed(situation, hop))
        _note(situation, release=hop.release)
        self._preparations.append(partial(_note, situation))
        for name in hop.pauses:
            if situation.kube.update(MACHINE_CONFIG_POOLS, name, partial(mcp.pausing, release=situation.release)):
                self._run.record_change(pause(name))
                self._preparations.append(partial(self._unpause, situation, name))

    def _agreed(self, situation: Situation, hop: Hop) -> Waiting[None]:
        """An agreement takes a minute or two to count, also one that an earlier run has given."""

        def pending() -> str | None:
            if gates := situation.control_plane.gates(hop.release):
                return f"the agreement to {gates[0].id} has not arrived"
            return situation.control_plane.objection() or None

        def error(state: str) -> RunbookError:
            return refused(hop.release, state, "Remove that cause, and run again.")

        return within(self._settle_timeout, Polled(pending), error)

    def _unpause(self, situation: Situation, name: str) -> None:
        if situation.kube.update(MACHINE_CONFIG_POOLS, name, mcp.unpausing):
            self._run.record_change(
                Change("unpause", Kind.MACHINE_CONFIG_POOL, name, {"paused": True}, {"paused": False})
            )

    def _lift_pause(self, situation: Situation, stage: PoolStage) -> bool:
        if not stage.resumed:
            _note(situation, pool=stage.name)
            situation.kube.update(MACHINE_CONFIG_POOLS, stage.name, mcp.unpausing)
            self._run.record_change(stage.changes()[0])
        rollout = Rollout(situation, stage.release, ask_service=False)
        return self._see_through(situation, stage, rollout, stage.name, f"the upgrade of pool {stage.name}")

    def _see_through(self, situation: Situation, stage: Stage, rollout: Rollout, name: str, title: str) -> bool:
        if not self._run.waits and (state := rollout.pending()):
            self._run.progress(f"{name}: {state}")
            return False
        content = situation.record.content
        if not content:
            # Somebody else has begun it.
            situation.gate.check()
        ailing = content.get("ailing", {}) if content else situation.gate.baseline
        self._run.waiter().finish({name: rollout.ending()})
        self._run.waiter().finish({name: passing_the_gate(situation, ailing, title)})
        _note(situation)
        self._run.record_change(stage.changes()[-1])
        return True

    def _finish(self, name: str, waiting: Waiting[object]) -> None:
        def procedure() -> Waiting[str]:
            yield from waiting
            return ""

        self._run.waiter().finish({name: procedure()})


def _agree(situation: Situation, gate: VersionGate, release: str) -> None:
    if situation.control_plane.has_gates:
        situation.control_plane.agree(gate, release)
    else:
        situation.kube.update(*ADMIN_ACKS, lambda _: {"data": {gate.id: "true"}})


def _note(situation: Situation, *, release: str | None = None, pool: str | None = None) -> None:
    """The stage that begins, with what is unhealthy before it. With neither, the record goes."""
    ailing = situation.gate.baseline if release or pool else None
    situation.record.edit(lambda _: {"release": release, "pool": pool, "ailing": ailing})
