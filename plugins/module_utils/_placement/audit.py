# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The facts and checks behind `infra_placement_info`. What cannot be read is null, with a check that says so."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypedDict

from .._clients.kube import DAEMON_SETS, Kube
from .._clients.kube_tunnel import target_of
from .._clients.kube_watch import View
from .._clusters.access import CLUSTER_ACCESS
from .._core.checks import Check, Rule, distinct
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.input_values import about
from .._core.run import Run
from .._core.versions import Version
from .._kube_objects.fit import meets
from .._kube_objects.label_options import read_labels, read_taints
from .._kube_objects.nodes import name_of
from .._kube_objects.workloads import Workload, pod_spec_of
from . import findings, owners, pod_summary, scope
from .flavor import CLUSTER_FLAVOR, flavor_check, flavor_of, versions_of
from .go_yaml import Unreadable
from .infra import Infra
from .targets import COMPONENTS, Target

_FACTS = (
    *("flavor", "version", "infra_nodes", "taints", "placement", "platform_workloads", "daemonsets"),
    *("workloads_not_tolerating", "workloads_on_infra"),
)
_POD_FACTS = ("pods_not_tolerating", "pods_on_infra")


class InfraPlacementInfoOptions(TypedDict):
    taints: list[Any] | None
    node_selector: Json | None
    list_pods: bool


def audit_placement(run: Run) -> tuple[Json, list[Check]]:
    options = run.options(InfraPlacementInfoOptions)
    with about("node_selector"):
        selector = read_labels(options["node_selector"] or {})
    with about("taints"):
        taints = read_taints(options["taints"]) if options["taints"] else None
    facts: Json = dict.fromkeys(_FACTS + (_POD_FACTS if options["list_pods"] else ()))
    try:
        audit = _Audit(View(Kube(run, target_of(run))), facts)
        audit.look(selector, taints)
    except ApiError as error:
        return facts, [CLUSTER_ACCESS.unreadable(error)]
    return facts, distinct(audit.checks)


class _Audit:
    def __init__(self, view: View, facts: Json) -> None:
        self._view, self._facts = view, facts
        self.checks: list[Check] = []
        self._running: dict[Workload, set[str]] | None = None
        self._operators: set[str] = set()

    def look(self, selector: dict[str, str], taints: list[Json] | None) -> None:
        nodes, versions = None, None
        with self._reading(CLUSTER_FLAVOR):
            self._facts["flavor"] = flavor = flavor_of(self._view)
            self.checks.append(flavor_check(flavor))
        with self._reading(scope.MONITORING_CONFIG):
            versions = versions_of(self._view)
            self._facts["version"] = ".".join(map(str, versions[0]))
        with self._reading(findings.INFRA_NODES):
            nodes = pod_summary.read_nodes(self._view.kube)
        self._infra = infra = Infra(nodes or [], selector, taints)
        self._facts["taints"] = [
            {"value": ""} | {key: each[key] for key in each if key != "timeAdded"} for each in infra.taints
        ]
        self._known = nodes is not None
        if self._known:
            self._facts["infra_nodes"] = infra.rows()
            self.checks += findings.nodes(infra)
        with self._reading(findings.USER_PODS):
            self._pods()
        for component in COMPONENTS:
            with self._reading(findings.PLATFORM_PLACEMENT):
                for target in scope.targets_of(self._view, component):
                    self._target(target, versions)
        with self._reading(findings.DAEMONSET_COVERAGE):
            self._daemon_sets()
        self.checks += findings.operators(self._operators - {"Equal", "Exists"})

    @contextmanager
    def _reading(self, rule: Rule) -> Iterator[None]:
        """A refusal leaves one part unknown. Any other failure would only be repeated, so it ends the audit."""
        try:
            yield
        except ApiError as error:
            if error.status not in (403, 404) and error.code != "not_openshift":
                raise
            self.checks.append(rule.unreadable(error))

    def _tolerates(self, tolerations: list[Json]) -> bool:
        self._operators.update(each.get("operator") or "Equal" for each in tolerations)
        return self._infra.tolerated_by(tolerations)

    def _pods(self) -> None:
        pods = sorted(
            pod_summary.read_pods(self._view.kube, self._tolerates), key=lambda pod: (pod.workload.namespace, pod.name)
        )
        self._running = defaultdict(set)
        for pod in pods:
            if pod.node and not pod.leaving:
                self._running[pod.workload].add(pod.node)
        groups = {"not_tolerating": [pod for pod in pods if not pod.tolerates]}
        if self._known:
            groups["on_infra"] = [pod for pod in pods if pod.node in self._infra.names]
            self.checks += [findings.user_pods(groups["on_infra"])] if self._infra.nodes else []
        for name, group in groups.items():
            self._facts[f"workloads_{name}"] = _by_workload(group)
            if f"pods_{name}" in self._facts:
                rows = [{"namespace": pod.workload.namespace, "name": pod.name, "node": pod.node} for pod in group]
                self._facts[f"pods_{name}"] = rows

    def _target(self, target: Target, versions: list[Version] | None) -> None:
        live = scope.live_of(self._view, target)
        try:
            if scope.idle(self._view, target):
                return
        except Unreadable:
            return
        if target.embedded and versions:
            self.checks.append(scope.config_check(target, live, versions[0]))
        slots = scope.slots_of(target, versions) if versions else list(target.slots)
        try:
            settings, owner = target.settings(live), owners.owner_of(target, live)
        except Unreadable as error:
            self.checks.append(scope.invalid(target, error.cause))
        else:
            for slot in slots:
                found = slot.read(settings)
                extra = {
                    "pinned": bool(found.selector) and self._infra.pins(found.pod_spec),
                    "owner": owner and owner[0],
                }
                self._add("placement", [found.row(slot, target.component) | extra])
        rows = [
            self._workload(target, *each)
            for slot in slots
            if slot.selector
            for each in scope.workloads_of(self._view, slot)
        ]
        self._add(
            "platform_workloads",
            [{key: row[key] for key in row if key not in ("prefers", "schedulable")} for row in rows],
        )
        if (
            rows
            and self._known
            and self._running is not None
            and (self._infra.nodes or any(row["pinned"] for row in rows))
        ):
            self.checks.append(findings.placement(target.label, rows, self._infra))

    def _workload(self, target: Target, workload: Workload, found: Json) -> Json:
        spec, infra = pod_spec_of(found), self._infra
        liked = dig(spec, "affinity", "nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution") or []
        terms = {"nodeSelectorTerms": [each["preference"] for each in liked]}
        return {
            "component": target.component,
            **workload._asdict(),
            "replicas": found["spec"]["replicas"],
            "pinned": infra.pins(spec),
            "tolerates": self._tolerates(spec.get("tolerations") or []),
            "nodes": None if self._running is None else sorted(self._running.get(workload, ())),
            "prefers": any(meets(node, terms) for node in infra.nodes),
            "schedulable": any(name in infra.names and not taints for name, taints in infra.barring(spec).items()),
        }

    def _daemon_sets(self) -> None:
        listed = self._view.kube.items(DAEMON_SETS)
        found = dict(
            sorted(
                ((Workload(each["metadata"]["namespace"], "DaemonSet", name_of(each)), each) for each in listed),
                key=lambda item: item[0],
            )
        )
        self._facts["daemonsets"] = [
            {"namespace": workload.namespace, "name": workload.name, "toleration": self._kind(pod_spec_of(each))}
            for workload, each in found.items()
        ]
        if self._known:
            self.checks += findings.daemon_sets(found, self._running, self._infra)

    def _kind(self, pod_spec: Json) -> str:
        tolerations = pod_spec.get("tolerations") or []
        if not self._tolerates(tolerations):
            return "none"
        return "wildcard" if self._tolerates([each for each in tolerations if not each.get("key")]) else "specific"

    def _add(self, fact: str, rows: list[Json]) -> None:
        self._facts[fact] = (self._facts[fact] or []) + rows


def _by_workload(pods: list[pod_summary.PodSummary]) -> list[Json]:
    grouped = defaultdict(list)
    for pod in pods:
        grouped[pod.workload].append(pod.node)
    return [
        {**workload._asdict(), "pods": len(nodes), "nodes": sorted(set(filter(None, nodes)))}
        for workload, nodes in sorted(grouped.items())
    ]
