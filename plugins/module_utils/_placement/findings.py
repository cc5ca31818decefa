# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the audit holds against a cluster. A user's pod that lacks the toleration is the goal, and no finding."""

from __future__ import annotations

import json
from collections.abc import Iterator

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.text import count, listing
from .._kube_objects.nodes import is_ready, name_of, taints_of
from .._kube_objects.taints import distinct, lasting, taint_text, toleration_for, toleration_text
from .._kube_objects.workloads import Workload, is_platform, pod_spec_of
from .infra import Infra
from .pod_summary import PodSummary
from .targets import DNS_PODS

INFRA_NODES = Rule("infra_nodes", "The cluster has infra nodes, and they are Ready.")
INFRA_TAINTED = Rule("infra_tainted", "Every infra node has a taint that keeps other pods off.")
PLATFORM_PLACEMENT = Rule("platform_placement", "The platform's workloads are sent to infra nodes, and run there.")
DAEMONSET_COVERAGE = Rule("daemonset_coverage", "Every DaemonSet that selects the infra nodes runs on them.")
USER_PODS = Rule("user_pods_on_infra", "No application's pod runs on an infra node. DaemonSets do not count.")
TOLERATION_OPERATORS = Rule("toleration_operators", "Tolerations use only Equal and Exists. Others count as no match.")

MAX_DAEMONSET_FINDINGS = 50
_HARMLESS = {
    DNS_PODS: "pods there resolve names through the Service, and the component dns adds it",
    Workload("openshift-insights", "DaemonSet", "insights-runtime-extractor"): "it only reports on workloads",
}


def nodes(infra: Infra) -> Iterator[Check]:
    if not infra.nodes:
        yield INFRA_NODES.warned(
            "There are no infra nodes, so the platform's workloads share the workers with applications.",
            "To add some, set infra_nodes_state: present and run the playbook infra_nodes.",
        )
        return
    if down := [name_of(node) for node in infra.nodes if not is_ready(node)]:
        yield INFRA_NODES.warned(f"Not Ready: infra node {listing(down)}.", "See 'oc describe node'.", nodes=down)
    else:
        yield INFRA_NODES.passed(f"The cluster has {count(len(infra.nodes), 'Ready infra node')}.")
    if bare := [name_of(node) for node in infra.nodes if not lasting(taints_of(node))]:
        remedy = "Give its pool the taint node-role.kubernetes.io/infra:NoSchedule."
        yield INFRA_TAINTED.warned(
            f"Any pod can land on infra node {listing(bare)}, as it has no taint.", remedy, nodes=bare
        )
    else:
        taints = distinct(taint for node in infra.nodes for taint in lasting(taints_of(node)))
        yield INFRA_TAINTED.passed("Every infra node is tainted.", taints=list(map(taint_text, taints)))


def placement(label: str, rows: list[Json], infra: Infra) -> Check:
    """`rows` are one component's workloads. On Classic the registry only prefers infra nodes, which will do."""
    if barred := [row["name"] for row in rows if row["pinned"] and not row["schedulable"]]:
        return PLATFORM_PLACEMENT.failed(
            f"{label}: pinned to infra nodes, but no such node will take a new pod of {listing(barred)}.",
            "Run infra_placement, which fits the tolerations to the taints and checks the nodes.",
            workloads=barred,
        )
    there = [row for row in rows if row["nodes"] and set(row["nodes"]) <= infra.names]
    if loose := [row["name"] for row in rows if not row["pinned"] and not (row["prefers"] and row in there)]:
        remedy = "The playbook infra_nodes moves them."
        return PLATFORM_PLACEMENT.warned(
            f"{label}: not pinned to infra nodes: {listing(loose)}.", remedy, workloads=loose
        )
    if away := [row["name"] for row in rows if row not in there and row["replicas"]]:
        remedy = "A move may be under way. If it lasts, infra_placement names the pod that is stuck."
        return PLATFORM_PLACEMENT.warned(
            f"{label}: pinned, but not running only on infra nodes: {listing(away)}.", remedy
        )
    return PLATFORM_PLACEMENT.passed(f"{label}: {len(there)} of {count(len(rows), 'workload')} on infra nodes.")


def daemon_sets(found: dict[Workload, Json], running: dict[Workload, set[str]] | None, infra: Infra) -> Iterator[Check]:
    """`running` has each workload's nodes. A DaemonSet's own counters lag behind a new taint."""
    findings = []
    for workload, daemon_set in found.items():
        barring = infra.barring(pod_spec_of(daemon_set))
        if taints := distinct(taint for each in barring.values() for taint in each):
            findings.append(_barred(workload, daemon_set, [name for name in barring if barring[name]], taints, infra))
        elif running is not None and (bare := sorted((barring.keys() & infra.names) - running.get(workload, set()))):
            summary = f"DaemonSet {workload} tolerates infra node {listing(bare)}, but has no pod there."
            findings.append(DAEMONSET_COVERAGE.warned(summary, "See its events with 'oc describe daemonset'."))
    problems = [finding for finding in findings if finding.status != "pass"]
    yield from problems[:MAX_DAEMONSET_FINDINGS]
    if more := len(problems[MAX_DAEMONSET_FINDINGS:]):
        yield DAEMONSET_COVERAGE.warned(f"{more} more DaemonSets miss infra nodes.", "See daemonsets in the result.")
    yield from (finding for finding in findings if finding.status == "pass")
    summary = f"{len(found) - len(findings)} of {count(len(found), 'DaemonSet')} need nothing to cover infra nodes."
    yield DAEMONSET_COVERAGE.passed(summary)


def _barred(workload: Workload, daemon_set: Json, names: list[str], taints: list[Json], infra: Infra) -> Check:
    where = f"is kept off {count(len(names), 'infra node')}" if infra.nodes else "would be kept off infra nodes"
    summary = f"DaemonSet {workload} {where} by the taint {listing(map(taint_text, taints))}"
    if workload in _HARMLESS:
        return DAEMONSET_COVERAGE.passed(f"{summary}. That does no harm: {_HARMLESS[workload]}.")
    needed = list({toleration_text(each): each for each in map(toleration_for, taints)}.values())
    owner = next(iter(daemon_set["metadata"].get("ownerReferences") or []), None)
    if owner or is_platform(workload.namespace):
        place = f"through {owner['kind']} {owner['name']}" if owner else "through its operator's settings"
        place += " (a patch to the DaemonSet would be undone)"
    else:
        place = "to its spec.template.spec.tolerations"
    return DAEMONSET_COVERAGE.warned(
        f"{summary}.",
        f"If it belongs on infra nodes, add {', '.join(map(json.dumps, needed))} {place}.",
        daemonset=str(workload),
        tolerations=needed,
    )


def user_pods(on_infra: list[PodSummary]) -> Check:
    strays = [
        pod
        for pod in on_infra
        if not (pod.leaving or pod.workload.kind == "DaemonSet" or is_platform(pod.workload.namespace))
    ]
    if not strays:
        return USER_PODS.passed("No application's pod runs on an infra node.")
    names = sorted({str(pod.workload) for pod in strays})
    return USER_PODS.warned(
        f"Infra nodes run {count(len(strays), 'pod')} of applications: {listing(names)}.",
        "Remove a toleration that is too broad. A pod that came before the taint stays until you delete it.",
        workloads=names[:50],
    )


def operators(unknown: set[str]) -> Iterator[Check]:
    if unknown:
        yield TOLERATION_OPERATORS.warned(
            f"Some tolerations use the operator {listing(sorted(unknown))}, which this audit takes as not matching.",
            "Judge those by hand.",
        )
