# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan of `cluster_upgrade`. Each stage changes what can be known, so the rest is planned again after it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from .._clients.kube_lease import exclusively
from .._core.approval import APPROVED_PLAN
from .._core.checks import Check, Rule, distinct
from .._core.deadline import DEADLINE
from .._core.dicts import Json
from .._core.errors import ApiError, RunbookError
from .._core.plan import Change, Effect, Plan
from .._core.run import Run
from .._core.runner import objections_to
from .._core.scope import PINNED
from .._core.wait import Polled, Waiting, until
from .._health import support
from .._health.look import HealthCheckOptions
from .._health.updates import LATEST_PATCH
from .._nodepools.cluster_state import POOL_WORK, pool_lease_check
from .._nodepools.health_gate import HealthOptions
from .._providers.control_plane import VERSION_GATES
from . import offers, preflight, restarts
from .goal import Goal
from .path import Hop, Path, Stage, is_known, plain
from .progress import progress_check
from .situation import Situation
from .stages import Stages

UPGRADE_STEPS = Rule("upgrade_steps", "Always. It says through which releases the control plane gets to the target.")

# Waiting does not cure these.
_FINAL = {
    rule.id for rule in (APPROVED_PLAN, DEADLINE, PINNED, VERSION_GATES, offers.UPGRADE_RISKS, preflight.POOL_SKEW)
}


def plan_upgrade(run: Run) -> Plan:
    survey = _Survey(run, Goal.of(run), is_first_look=True)
    result = survey.facts() | {"previous_version": plain(survey.situation.release)}
    plan = replace(survey.plan(survey.path.stages), result=result)
    if not plan.changes:
        return replace(plan, apply=lambda: result)
    lease = pool_lease_check(survey.situation.access.kube)

    @contextmanager
    def exclusive() -> Iterator[bool]:
        """No other run changes the pools meanwhile. Each stage is planned afresh in any case."""
        with exclusively(survey.situation.kube, POOL_WORK, run.waiter()):
            yield True

    return replace(
        plan,
        checks=[*plan.checks, lease] if lease and lease not in plan.checks else plan.checks,
        apply=partial(_carry_out, survey, result),
        exclusive=exclusive if lease and lease.status == "pass" else None,
    )


class _Survey:
    def __init__(self, run: Run, goal: Goal, *, is_first_look: bool = False) -> None:
        self.run, self.goal, self.situation = run, goal, Situation(run)
        self.path = Path(self.situation.start(goal), goal)
        self._refusal = offers.refusal(self.situation, self.path, is_first_look=is_first_look)
        hops = self.path.hops
        # OCM may refuse to rehearse the upgrade until the pools that go before it have been upgraded.
        must_wait = self.situation.control_plane.has_gates and self.path.stages[:1] != hops[:1]
        if hops and not (self._refusal or hops[0].resumed or must_wait):
            gates = offers.missing_gates(self.situation, hops[0])
            self.path.stages[self.path.stages.index(hops[0])] = replace(hops[0], gates=gates)

    def facts(self) -> Json:
        release = plain(self.situation.release)
        return {
            "version": release,
            "target_version": self.path.target,
            "end_of_life": self._end_of_life(release),
            "finished": not self.path.stages,
        }

    def plan(self, stages: list[Stage]) -> Plan:
        """Without `apply`."""
        situation, checks = self.situation, [self._steps_check()]
        if self._refusal:
            return Plan([*checks, self._refusal], [], {}, dict)
        changes = [change for stage in stages for change in stage.changes()]
        is_resumed = bool(stages) and stages[0].resumed
        if situation.access.kube and (is_resumed or not stages):
            checks.append(
                progress_check(situation.cluster, situation.version_status.coming or situation.cluster.release)
            )
        if stages and not is_resumed:
            checks.append(restarts.restarts_check(situation, changes))
            checks += preflight.checks(situation, self.goal, self.path, stages)
        elif not situation.access.kube:
            checks += preflight.access_checks(situation)
        checks += preflight.left_behind_checks(self.goal, self.path)

        def guard(own: list[Change]) -> Iterator[Check]:
            """While nodes are on their way, the pods say nothing of how they will be."""
            return iter(()) if is_resumed else restarts.pod_guard(situation, own, changes)

        return Plan(distinct(checks), changes, {}, dict, {Effect.NODES_GO: guard})

    def _steps_check(self) -> Check:
        release, hops = plain(self.situation.release), self.path.hops
        target, ends = self.path.target, self._end_of_life(release)
        evidence = {"version": release, "target_version": target, "end_of_life": ends}
        if self._refusal:
            return UPGRADE_STEPS.passed(f"The control plane has {release}, and the target is {target}.", **evidence)
        sentences = [f"The control plane has {release}, and needs no upgrade."]
        if hops:
            sentences = [
                f"The control plane goes from {release} to {', then to '.join(plain(each.release) for each in hops)}."
            ]
        if self.situation.control_plane.chooses_patch and self.situation.provider:
            sentences.append(
                f"{self.situation.provider.title} chooses the patch release, and upgrades to it by itself."
            )
        if hops[1:] or not all(is_known(hop.release) for hop in hops):
            sentences.append("What a later step is offered, and its risks and gates, cannot be known before its turn.")
        return UPGRADE_STEPS.passed(" ".join(sentences), **evidence)

    def _end_of_life(self, release: str) -> str | None:
        own_dates = support.read_dates(self.run.options(HealthCheckOptions)["end_of_life"])
        with suppress(ApiError):
            if known := support.known_end(release, self.situation.provider, own_dates):
                return known[0].isoformat()
        return None


def _carry_out(survey: _Survey, result: Json) -> Json:
    run, goal, stages = survey.run, survey.goal, Stages(survey.run)
    done: list[Stage] = []
    try:
        while True:
            survey = _next_survey(run, goal)
            result |= survey.facts()
            if not survey.path.stages:
                return result
            stage = survey.path.stages[0]
            if stage in done:
                cause = f"Something else has undone a step of the upgrade ({stage.changes()[-1].sentence()})"
                raise RunbookError(cause, "If GitOps manages that setting, change it there.", code="conflict")
            if not stages.carry_out(survey.situation, stage):
                return result
            done.append(stage)
            if isinstance(stage, Hop) and goal.version == LATEST_PATCH:
                # The new release may be offered a later one, which was not in the plan.
                goal = replace(goal, version=stage.release)
    except RunbookError as error:
        stages.take_back(survey.situation)
        error.result = result | error.result
        raise


def _next_survey(run: Run, goal: Goal) -> _Survey:
    """Once the next stage may begin. A cluster needs some minutes after a stage to be ready for another."""
    found: list[_Survey] = []
    last_chance = time.monotonic() + run.options(HealthOptions)["settle_timeout"]

    def pending() -> str | None:
        found[:] = [survey := _Survey(run, goal)]
        objections = objections_to(survey.plan(survey.path.stages[:1]), run)
        if not objections:
            return None
        names = [check.id for check in objections]
        if time.monotonic() < last_chance and _FINAL.isdisjoint(names):
            return f"waiting for the checks {', '.join(dict.fromkeys(names))}"
        reasons = " ".join(f"[{check.id}] {check.sentence()}" for check in objections)
        stage = "".join(f" before '{each.changes()[-1].sentence()}'" for each in survey.path.stages[:1])
        code = "deadline" if DEADLINE.id in names else "preflight"
        error = RunbookError(f"The upgrade has stopped{stage}. {reasons}", code=code)
        error.result |= survey.facts()
        raise error

    def procedure() -> Waiting[str]:
        yield from until(Polled(pending))
        return "ready"

    run.waiter().finish({"next step": procedure()})
    return found[0]
