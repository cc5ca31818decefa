# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The preconditions of a move."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import CLUSTER_OPERATORS, CLUSTER_VERSIONS, INFRASTRUCTURES
from .._clients.kube_rights import WRITE_ACCEPTED, how_to_get_rights
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.errors import ApiError
from .._core.text import listing, show
from .._kube_objects.fit import has_labels
from . import capacity, owners, zones
from .desired import DesiredPlacement
from .planner import Outcome
from .targets import REGISTRY
from .verify import operator_trouble

SELECTOR_CONFLICT = Rule("selector_conflict", "No selector contradicts the new one. If overridden, it is replaced.")
CLUSTER_STEADY = Rule("cluster_steady", "The cluster is not in the middle of an upgrade.")
OPERATOR_HEALTH = Rule("operator_health", "The operators that will move the workloads are Available, not Degraded.")
DATA_LOSS = Rule("data_loss", "No pod that moves keeps its metrics, silences or images on its node.")
ROUTER_ENDPOINTS = Rule("router_endpoints", "No load balancer outside the cluster points at the routers' nodes.")


def checks(
    view: View, outcomes: list[Outcome], desired: DesiredPlacement, nodes: list[Json], *, forecast: bool
) -> Iterator[Check]:
    """With `forecast`, some of the nodes are only planned."""
    shifts = [shift for outcome in outcomes for shift in outcome.shifts]
    writing = [outcome for outcome in outcomes if outcome.writes]
    eligible = capacity.eligible_nodes(view, shifts, desired, nodes)
    if forecast and eligible.status == "pass":
        yield capacity.ELIGIBLE_NODES.deferred("The planned pools will supply a node for each replica.")
    else:
        yield eligible
    if not writing:
        return
    moving = capacity.movers(view, shifts, desired)
    if moving and eligible.status == "pass":
        for rule, look in ((capacity.INFRA_CAPACITY, capacity.capacity), (capacity.VOLUME_REACH, capacity.volumes)):
            yield rule.deferred("This is checked once the nodes exist.") if forecast else rule.read(look, view, moving)
    yield _selectors(writing, desired.nodes)
    yield _data(writing, moving)
    yield from _routers(view, writing)
    yield from zones.move_checks(writing, desired, nodes)
    yield CLUSTER_STEADY.read(_steady, view)
    for operator in dict.fromkeys(outcome.target.operator for outcome in writing):
        yield OPERATOR_HEALTH.read(_operator, view, operator)
    yield from (owners.check(outcome.target, outcome.live) for outcome in writing)


def rehearsals(view: View, outcomes: list[Outcome]) -> Iterator[Check]:
    """The monitoring webhook lets everything through while it is down, so this does not replace our own checks."""
    refusals = []
    writing = [outcome for outcome in outcomes if outcome.writes]
    for outcome in writing:
        target = outcome.target
        try:
            view.kube.store(target.resource, target.name, outcome.live, outcome.wanted, dry_run=True)
        except ApiError as error:
            if error.transient:
                refusals.append(WRITE_ACCEPTED.unreadable(error))
            elif error.status == 403 and "denied" not in error.cause:
                refusals.append(WRITE_ACCEPTED.failed(error.cause, how_to_get_rights(view.kube)))
            elif error.status != 409:
                refusals.append(WRITE_ACCEPTED.failed(error.cause, error.remedy or "Correct what it names."))
    yield from refusals
    if writing and not refusals:
        yield WRITE_ACCEPTED.passed("The API server accepted every edit in a dry run.")


def _selectors(writing: list[Outcome], nodes: list[Json]) -> Check:
    found = [
        f"{shift.slot.name} ({show(shift.displaced)})" for each in writing for shift in each.shifts if shift.displaced
    ]
    if found:
        return SELECTOR_CONFLICT.failed(
            f"Already sent to other nodes by a selector: {listing(found)}. With both, too few nodes would match.",
            "Leave that component out or, to replace the selector until state: absent, skip selector_conflict.",
        )
    for outcome in writing:
        terms = dig(outcome.live, "spec", "nodePlacement", "nodeSelector", "matchExpressions") or []
        # The operator turns this one form into a label.
        if any(term["operator"] != "In" or len(term.get("values") or []) != 1 for term in terms):
            return SELECTOR_CONFLICT.failed(
                f"{outcome.target} selects nodes by matchExpressions of a form that its operator does not support.",
                "Remove them, or write them as matchLabels.",
            )
        labels = {term["key"]: term["values"][0] for term in terms}
        if not all(has_labels(node, labels) for node in nodes):
            return SELECTOR_CONFLICT.failed(
                f"{outcome.target} has matchExpressions for {show(labels)}, which not all infra nodes have.",
                "Remove them, or write them as matchLabels.",
            )
    return SELECTOR_CONFLICT.passed("No selector that is already set contradicts the new one.")


def _data(writing: list[Outcome], moving: list[capacity.Mover]) -> Check:
    losing = [
        mover.workload.name
        for mover in moving
        if mover.workload.kind == "StatefulSet" and not mover.found["spec"].get("volumeClaimTemplates")
    ]
    if any(each.target is REGISTRY and dig(each.live, "spec", "storage", "emptyDir") is not None for each in writing):
        losing.append("image-registry")
    if not losing:
        return DATA_LOSS.passed("No pod that moves keeps data on its node.")
    return DATA_LOSS.warned(
        f"Without persistent storage, these lose their metrics, silences or images when they move: {listing(losing)}.",
        "Any restart does the same. To keep such data in future, give each a volumeClaimTemplate or other storage.",
        workloads=losing,
    )


def _routers(view: View, writing: list[Outcome]) -> Iterator[Check]:
    for outcome in (outcome for outcome in writing if outcome.target.component == "ingress"):
        strategies = (dig(outcome.live, part, "endpointPublishingStrategy", "type") for part in ("status", "spec"))
        if (strategy := next(filter(None, strategies), None)) in ("HostNetwork", "NodePortService"):
            platform = dig(view.get(INFRASTRUCTURES, "cluster"), "status", "platformStatus", "type")
            yield ROUTER_ENDPOINTS.warned(
                f"{outcome.target} is published as {strategy}, so a load balancer may point at its present nodes.",
                "Add the infra nodes to that load balancer first.",
                platform=platform,
            )


def _steady(view: View) -> Check:
    progressing = condition(view.get(CLUSTER_VERSIONS, "version") or {}, "Progressing")
    if progressing.get("status") == "True":
        summary = f"The cluster is upgrading: {progressing.get('message') or 'it is Progressing'}".rstrip(".")
        return CLUSTER_STEADY.failed(f"{summary}.", "Wait until that has finished.")
    return CLUSTER_STEADY.passed("The cluster is not upgrading.")


def _operator(view: View, name: str) -> Check:
    operator = view.get(CLUSTER_OPERATORS, name)
    if operator is None:
        remedy = "Check that this part of OpenShift is installed: without its operator nothing moves."
        return OPERATOR_HEALTH.warned(f"There is no ClusterOperator {name}, so its health is not known.", remedy)
    if trouble := operator_trouble(operator):
        return OPERATOR_HEALTH.failed(
            f"Before any change, {trouble}.", "Repair that first, or it would hide the outcome."
        )
    return OPERATOR_HEALTH.passed(f"The {name} operator is Available and not Degraded.")
