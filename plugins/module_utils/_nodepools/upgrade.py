# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Upgrading pools one after another, with the health gate after each. The first is the canary."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._core.checks import Check
from .._core.data import Json, listing
from .._core.errors import ApiError
from .._core.plan import Change
from .._providers.model import Step
from . import tenants
from .hindrances import DISRUPTION_BUDGETS, hold_checks
from .losses import loss_checks
from .planner import change_of
from .rollout import Rollout
from .site import Site


def split(step: Step) -> tuple[Step | None, Step | None]:
    """A pool's other changes, and then its upgrade."""
    if not (step.upgrades and step.pool):
        return step, None
    rest = {key: value for key, value in step.fields.items() if key != "version"}
    first = Step("update" if rest else "keep", step.name, step.pool, rest)
    upgrade = Step("update", step.name, replace(step.pool, settings=first.after), {"version": step.fields["version"]})
    return first if rest or step.pool.state != "failed" else None, upgrade


def budget_checks(site: Site, steps: list[Step], *, under_way: bool = False) -> Iterator[Check]:
    """The service's drain waits for a budget for ever or, with a drain timeout, overrides it."""
    nodes = [node for step in steps if step.upgrades and step.pool for node in step.pool.own(site.nodes)]
    if site.kube and nodes:
        try:
            moving = tenants.tenants(site.pods, nodes)
            yield from loss_checks(site.kube, moving, nodes, site.run.params, ours=False)
            yield from hold_checks(site.run, site.kube, moving, site.pods, ours=False, under_way=under_way)
        except ApiError as error:
            yield DISRUPTION_BUDGETS.unreadable(error)


class Upgrade:
    """`turns` are in order. `others` are the steps of pools that need no upgrade, but may be in the middle of one."""

    def __init__(self, site: Site, turns: list[Step], others: list[Step]) -> None:
        self._site, self._turns = site, turns
        begun = self._state.get("pools", {}) if turns or others else {}
        self._begun = [
            step
            for step in others
            if step.before and begun.get(step.name.lower(), {}).get("version") == step.after.get("version", "")
        ]

    @property
    def _state(self) -> Json:
        return dict(self._site.record.content.get("upgrade", {}))

    @property
    def active(self) -> bool:
        return bool(self._turns or self._begun)

    def changes(self) -> list[Change]:
        return [*filter(None, map(change_of, self._turns)), *([] if self._turns else map(_finish, self._begun))]

    def checks(self) -> Iterator[Check]:
        site = self._site
        if site.kube and self.active:
            yield tenants.drain_rights(site.kube, site.record)
        yield from budget_checks(site, self._turns, under_way=bool(self._begun))

    def carry_out(self, rollout: Rollout) -> None:
        site, steps = self._site, self._begun + self._turns
        for index, step in enumerate(steps):
            self._note(step, rollout)
            outdated = self._state.get("pools", {}).get(step.name.lower(), {}).get("nodes", [])
            rollout.upgrade(step, set(outdated))
            later = [each.name for each in steps[index + 1 :]]
            consequence = f"Not upgraded: {listing(later)}." if later else ""
            after = f"the upgrade of {'canary ' if later and not index else ''}{step.name}"
            site.finish({step.name: site.gate.passing(self._state.get("ailing", {}), after, consequence)})
        if self.active:
            site.record.edit(lambda _: {"upgrade": None})
        for step in [] if self._turns else self._begun:
            site.run.made(_finish(step))

    def _note(self, step: Step, rollout: Rollout) -> None:
        """No node tells its patch release, so the sign of the new one is that the nodes from before are gone."""
        rollout.pools.expire()
        if not step.upgrades:
            return
        entry = {"version": step.after["version"], "nodes": sorted(rollout.outdated(step))}

        def noted(record: Json) -> Json:
            state = record.get("upgrade") or {"ailing": self._site.gate.baseline}
            # The pools before this one have passed the gate.
            return {"upgrade": state | {"pools": {step.name.lower(): entry}}}

        self._site.record.edit(noted)


def _finish(step: Step) -> Change:
    """What is left of an upgrade that the service has accepted: the wait, and the gate."""
    return Change("upgrade", "nodepool", step.name, None, {"version": step.after["version"]})
