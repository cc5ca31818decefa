# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `infra_placement`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._clients.kube import NODES, Kube
from .._clients.kube_tunnel import target_of
from .._clients.kube_watch import View
from .._core.checks import Check, Rule, distinct
from .._core.dicts import Json
from .._core.errors import InputError, RunbookError
from .._core.input_values import about, one_of
from .._core.plan import Plan
from .._core.run import Run
from .._core.text import listing
from .._kube_objects.fit import has_labels
from .._kube_objects.forecast import planned_nodes
from .._kube_objects.workloads import Workload, pod_spec_of
from . import planner, preflight, scope, zones
from .desired import DesiredPlacement, InfraPlacementOptions, read_options
from .fields import Placement
from .flavor import CLUSTER_FLAVOR, WHY_NOT_CLASSIC, flavor_of, versions_of
from .go_yaml import Unreadable
from .planner import Outcome, PlacementEdit
from .record import DamagedRecord, PlacementRecord
from .rollout import PlacementRollout
from .targets import COMPONENTS, MONITORING, USER_WORKLOADS, Target

COMPONENT_IN_USE = Rule("component_in_use", "Always. It says which components are off, and so are left alone.")
PLACEMENT_RECORD = Rule("placement_record", "The record of earlier moves on an object can be read.")
STILL_PINNED = Rule("still_pinned", "After `state: absent`, no setting of anyone else's selects the infra nodes.")


def plan_placement(run: Run) -> Plan:
    options = run.options(InfraPlacementOptions)
    with about("components"):
        pick = one_of("a component", *COMPONENTS)
        given = {pick(name.replace("-", "_")) for name in options["components"] if name.strip()}
    selector, tolerations = read_options(options)
    view = View(Kube(run, target_of(run)))
    flavor = flavor_of(view)
    if flavor == "classic":
        check = CLUSTER_FLAVOR.warned(f"Nothing was changed. {WHY_NOT_CLASSIC}", "infra_placement_info audits it.")
        result = {"flavor": flavor, "placement": [], "platform_workloads": [], "msg": check.summary}
        return Plan([check], [], result, lambda: result)
    with about("planned_nodepools"):
        planned = planned_nodes(options["planned_nodepools"]) if run.check_mode else []
    nodes = view.items(NODES) + planned
    desired = DesiredPlacement(selector, tolerations, [node for node in nodes if has_labels(node, selector)])
    components = [name for name in COMPONENTS if name in given]
    return _Placing(run, view, desired).plan(
        components, flavor, nodes, forecast=any(each in desired.nodes for each in planned)
    )


class _Placing:
    def __init__(self, run: Run, view: View, desired: DesiredPlacement) -> None:
        self._run, self._view, self._desired = run, view, desired
        self._options = run.options(InfraPlacementOptions)
        self._present = self._options["state"] == "present"
        self._action = "update" if self._present else "revert"
        self._versions = versions_of(view)
        self._checks: list[Check] = []

    def plan(self, components: list[str], flavor: str, nodes: list[Json], *, forecast: bool) -> Plan:
        outcomes = [outcome for target in self._targets(components) if (outcome := self._planned(target))]
        if not self._present:
            self._checks.append(self._still_pinned(outcomes))
            self._checks += zones.revert_checks(self._view, outcomes)
        elif outcomes:
            self._checks += preflight.checks(self._view, outcomes, self._desired, nodes, forecast=forecast)
        refused = {check.id for check in self._checks if check.status == "fail" and not self._run.overrides(check.id)}
        # The webhook would only repeat what is wrong with a config.
        if scope.MONITORING_CONFIG.id not in refused:
            self._checks += preflight.rehearsals(self._view, outcomes)
        before = {workload: nodes for _, workload, nodes in _whereabouts(self._view, outcomes)}

        def describe(view: View, done: list[Outcome]) -> Json:
            rows = [
                {"component": component, **workload._asdict(), "nodes_before": before.get(workload, []), "nodes": nodes}
                for component, workload, nodes in _whereabouts(view, done)
            ]
            return {"flavor": flavor, "placement": list(self._placements(done)), "platform_workloads": rows}

        def apply() -> Json:
            rollout = PlacementRollout(self._run, self._view)
            written = [rollout.write(outcome, self._decide, self._action) for outcome in outcomes]
            try:
                if self._run.waits:
                    rollout.wait([each for each in map(self._watched, written) if each[1]])
            except RunbookError as error:
                if error.code == "timeout" and self._present and self._options["rollback_on_timeout"]:
                    raise rollout.roll_back(written, error) from error
                raise
            return describe(rollout.view, written)

        changes = [change for outcome in outcomes for change in outcome.changes(self._action)]
        return Plan(distinct(self._checks), changes, describe(self._view, outcomes), apply)

    def _targets(self, components: list[str]) -> list[Target]:
        given = self._options["ingress_controllers"]
        named = None if given is None else sorted({name.strip().lower() for name in given} - {""})
        if named and "ingress" in components and self._present:
            existing = scope.ingress_controllers(self._view)
            if missing := [name for name in named if name not in existing]:
                remedy = f"Correct ingress_controllers. The cluster has: {listing(existing)}."
                raise InputError(f"There is no IngressController {listing(missing)}", remedy)
        controllers = ["default"] if named is None and self._present else named
        return [target for component in components for target in scope.targets_of(self._view, component, controllers)]

    def _planned(self, target: Target) -> Outcome | None:
        """None for a target that is left alone. A check then says why."""
        live = scope.live_of(self._view, target)
        try:
            if self._present and not self._in_use(target):
                return None
            if self._present and target.embedded:
                self._checks.append(scope.config_check(target, live, self._versions[0]))
            return self._decide(target, live)
        except Unreadable as error:
            if self._present or PlacementRecord.of(live).edits:
                self._checks.append(scope.invalid(target, error.cause))
        except DamagedRecord as error:
            self._checks.append(PLACEMENT_RECORD.failed(f"{target}: {error.cause}", error.remedy))
        return None

    def _in_use(self, target: Target) -> bool:
        if target is USER_WORKLOADS:
            # Whether it is on stands in the other config, and the operator reads neither while that one is invalid.
            check = scope.config_check(MONITORING, scope.live_of(self._view, MONITORING), self._versions[0])
            self._checks.append(check)
        try:
            why = scope.idle(self._view, target)
        except Unreadable:
            return False
        if why:
            self._checks.append(COMPONENT_IN_USE.passed(f"{target.label} is left alone: {why}."))
        return not why

    def _decide(self, target: Target, live: Json | None) -> Outcome:
        if not self._present:
            return planner.undo(target, live, PlacementRecord.of(live), PlacementRecord())
        if live is None and not target.embedded:
            raise RunbookError(f"{target} was deleted meanwhile", "Run again to plan afresh.", code="conflict")
        needs = {slot.name: scope.nodes_needed(self._view, slot) for slot in scope.slots_of(target, self._versions)}
        return planner.move(target, live, self._desired, needs)

    def _watched(self, outcome: Outcome) -> tuple[Target, list[PlacementEdit]]:
        """A revert that was interrupted has no record left. Its workloads show it, as they still select the nodes."""
        if self._present:
            return outcome.target, outcome.shifts
        if not outcome.target.embedded and scope.idle(self._view, outcome.target):
            return outcome.target, []
        pinned = Placement(self._desired.selector, [])
        shifts = [shift for shift in outcome.shifts if shift.moves]
        for shift in (shift for shift in outcome.shifts if not shift.moves and not shift.after.includes(pinned)):
            templates = [Placement.of(pod_spec_of(found)) for _, found in scope.workloads_of(self._view, shift.slot)]
            if any(template.includes(pinned) for template in templates):
                shifts.append(replace(shift, before=pinned))
        return outcome.target, shifts

    def _placements(self, outcomes: list[Outcome]) -> Iterator[Json]:
        for outcome in outcomes:
            usable = scope.slots_of(outcome.target, self._versions)
            for shift in (shift for shift in outcome.shifts if shift.slot in usable):
                pinned = bool(shift.slot.selector) and self._desired.selector.items() <= shift.after.selector.items()
                yield shift.after.row(shift.slot, outcome.target.component) | {"pinned": pinned}

    def _still_pinned(self, outcomes: list[Outcome]) -> Check:
        if names := [row["name"] for row in self._placements(outcomes) if row["pinned"]]:
            return STILL_PINNED.warned(
                f"Sent to the infra nodes by settings that this module did not make: {listing(names)}.",
                "Remove those selectors by hand before you remove the nodes.",
            )
        return STILL_PINNED.passed("No setting is left that selects the infra nodes.")


def _whereabouts(view: View, outcomes: list[Outcome]) -> Iterator[tuple[str, Workload, list[str]]]:
    for outcome in outcomes:
        for shift in outcome.shifts:
            for workload, _ in scope.workloads_of(view, shift.slot):
                nodes = sorted(filter(None, (pod["spec"].get("nodeName") for pod in scope.pods_of(view, workload))))
                yield outcome.target.component, workload, nodes
