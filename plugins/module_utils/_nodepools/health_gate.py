# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The health gate: nothing is worse than it was before the nodes were changed.

What was unhealthy at the start is kept in the record. So a workload that was broken anyway stops nothing, and one
that the change broke stops a second run too.
"""

from __future__ import annotations

import time
from typing import NamedTuple, TypedDict

from .._clients.kube import CLUSTER_OPERATORS, DAEMON_SETS, DEPLOYMENTS, NODES, STATEFUL_SETS, Kube
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.errors import RunbookError
from .._core.jobs import in_parallel
from .._core.run import Run
from .._core.text import listing
from .._core.wait import Polled, Waiting, within
from .._kube_objects.nodes import is_ready, name_of
from .._kube_objects.workloads import Workload, full_name

HEALTH_GATE = Rule("health_gate", "After nodes were changed, no node, operator or workload is worse than before.")

HEALTH_OPTIONS: Json = {
    "soak_seconds": {"type": "int", "default": 60},
    "settle_timeout": {"type": "int", "default": 600},
}


class HealthOptions(TypedDict):
    soak_seconds: int
    settle_timeout: int


class HealthProblem(NamedTuple):
    degree: int
    text: str


def workload_key(workload: Workload) -> str:
    return f"{workload.kind} {workload}"


def _node(node: Json) -> Json:
    return {} if is_ready(node) else {f"node {name_of(node)}": HealthProblem(1, "is not Ready")}


def _operator(operator: Json) -> Json:
    down = condition(operator, "Available").get("status") == "False"
    degraded = condition(operator, "Degraded").get("status") == "True"
    problem = HealthProblem(2, "is not Available") if down else HealthProblem(1, "is Degraded")
    return {f"ClusterOperator {name_of(operator)}": problem} if down or degraded else {}


def _workload(kind: str, workload: Json) -> Json:
    status = workload.get("status") or {}
    if kind == "DaemonSet":
        wanted, ready = status.get("desiredNumberScheduled", 0), status.get("numberReady", 0)
    else:
        wanted, ready = dig(workload, "spec", "replicas") or 0, status.get("readyReplicas", 0)
    # A DaemonSet's size follows the node count, so there only "some" and "none" can be compared.
    degree = 1 + (not ready) if kind == "DaemonSet" else wanted - ready
    text = f"has {ready} of {wanted} pods Ready"
    return {f"{kind} {full_name(workload)}": HealthProblem(degree, text)} if ready < wanted else {}


def unhealthy(kube: Kube) -> dict[str, HealthProblem]:
    judges = {
        NODES: _node,
        CLUSTER_OPERATORS: _operator,
        DEPLOYMENTS: lambda each: _workload("Deployment", each),
        STATEFUL_SETS: lambda each: _workload("StatefulSet", each),
        DAEMON_SETS: lambda each: _workload("DaemonSet", each),
    }
    lists = in_parallel(lambda resource: kube.snapshot(resource, judges[resource])[0], judges)
    return {name: problem for found in lists for each in found for name, problem in each.items()}


class Gate:
    def __init__(self, run: Run, kube: Kube | None) -> None:
        self._run, self._kube = run, kube
        # What is unhealthy now, with its degree. `check` reads it.
        self.baseline: dict[str, int] = {}

    def check(self) -> Check:
        if not self._kube:
            return HEALTH_GATE.unknown(
                "Without cluster access there is no telling whether workloads survive the change.",
                "Give kubeconfig (in roles: openshift_kubeconfig).",
            )
        self.baseline = {name: problem.degree for name, problem in unhealthy(self._kube).items()}
        if self.baseline:
            return HEALTH_GATE.warned(
                f"The cluster has faults before any change, in {listing(self.baseline)}.",
                "The health gate waits only for what has got worse since the change began.",
            )
        return HEALTH_GATE.passed("All nodes, operators and workloads are healthy.")

    def passing(self, known: dict[str, int], after: str, consequence: str, *, soak: bool = True) -> Waiting[str]:
        """Whatever is unhealthy after the soak must be seen to recover. What breaks later is not this change's."""
        kube, options = self._kube, self._run.options(HealthOptions)
        if not kube or self._run.overrides(HEALTH_GATE.id):
            return "health gate skipped"
        soaked = time.monotonic() + options["soak_seconds"]
        while soak and time.monotonic() < soaked:
            yield f"soaking for {options['soak_seconds']}s"
        suspects: list[set[str]] = []

        def pending() -> str | None:
            worse = {name: each.text for name, each in unhealthy(kube).items() if each.degree > known.get(name, 0)}
            suspects[:] = [set(worse).intersection(*suspects)]
            return listing(f"{name} {worse[name]}" for name in sorted(suspects[0])) if suspects[0] else None

        def error(state: str) -> RunbookError:
            return RunbookError(
                f"The health gate failed after {after}: {state}. {consequence}".strip(),
                "Repair that and run again. To go on regardless, put health_gate in skip_checks.",
                code="health_gate",
            )

        yield from within(options["settle_timeout"], Polled(pending), error)
        return "health gate passed"
