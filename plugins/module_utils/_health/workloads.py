# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""PodDisruptionBudgets, the platform's own pods, and volume claims. No check here reads all of a cluster's pods."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import combinations
from typing import TypedDict

from .._clients.kube import BUDGETS, CLAIMS, NAMESPACES, PODS
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.jobs import in_parallel
from .._core.text import count, listing
from .._kube_objects.budgets import covering
from .._kube_objects.nodes import labels_of, name_of
from .._kube_objects.workloads import UNFINISHED, full_name, unschedulable
from .cluster import Inspected
from .faults import Fault, duration, findings, minutes, quoted

BUDGETS_ALLOW = Rule("disruption_budgets", "No PodDisruptionBudget would hold up the drain of a node.")
PLATFORM_PODS = Rule("platform_pods", "No pod of the platform keeps crashing, or has long been waiting to start.")
CLAIMS_BOUND = Rule("claims_bound", "No PersistentVolumeClaim has lost its volume, or keeps a pod waiting for one.")

# Upstream's alerts wait as long before they fire.
PATIENCE = minutes(15)
# The kubelet's back-off takes about that long for so many.
MANY_RESTARTS = 7


class _Metadata(TypedDict, total=False):
    name: str
    namespace: str
    creationTimestamp: str
    deletionTimestamp: str
    labels: dict[str, str]


class _State(TypedDict, total=False):
    waiting: Json
    terminated: Json


class _ContainerStatus(TypedDict, total=False):
    name: str
    restartCount: int
    state: _State
    lastState: _State


class _Condition(TypedDict, total=False):
    type: str
    status: str
    message: str
    lastTransitionTime: str | None


class _PodStatus(TypedDict, total=False):
    phase: str
    conditions: list[_Condition]
    containerStatuses: list[_ContainerStatus]
    initContainerStatuses: list[_ContainerStatus]


class _Pod(TypedDict, total=False):
    metadata: _Metadata
    status: _PodStatus


class _Volume(TypedDict, total=False):
    name: str
    persistentVolumeClaim: Json
    ephemeral: Json


class _PodSpec(TypedDict, total=False):
    volumes: list[_Volume]


class _PodWithVolumes(TypedDict):
    metadata: _Metadata
    spec: _PodSpec


class _Named(TypedDict):
    metadata: _Metadata


def _pods(cluster: Inspected, namespace: str, shape: type = _Named, **selectors: str) -> list[Json]:
    return cluster.kube.list_fields(PODS.within(namespace), shape, dict, fieldSelector=UNFINISHED, **selectors)


def budgets(cluster: Inspected) -> list[Check]:
    """A cluster with one node is never drained."""
    if cluster.topology == "SingleReplica":
        return []
    every = [each for each in cluster.kube.items(BUDGETS) if not cluster.is_excused(each["metadata"]["namespace"])]
    faults = [*filter(None, (_budget_fault(cluster, budget) for budget in every)), *_overlaps(cluster, every)]
    return findings(BUDGETS_ALLOW, faults, f"No PodDisruptionBudget would block a drain ({len(every)} checked).")


def _budget_fault(cluster: Inspected, budget: Json) -> Fault | None:
    name, status = full_name(budget), budget.get("status") or {}
    expected, needed = status.get("expectedPods", 0), status.get("desiredHealthy", 0)
    if status.get("disruptionsAllowed") or not expected or _operator_moves_the_pod(cluster, budget):
        return None
    if needed >= expected:
        sentence = (
            f"PodDisruptionBudget {name} never allows an eviction: it needs {needed} of {count(expected, 'pod')}."
        )
        remedy = "Add a replica, or let the PodDisruptionBudget allow one eviction. Otherwise no upgrade can finish."
        return Fault("warn", name, sentence, remedy)
    age = cluster.age_of(budget, "DisruptionAllowed")
    if age < (minutes(60) if cluster.activity else PATIENCE):
        return None
    healthy = f"{status.get('currentHealthy', 0)} of {count(expected, 'pod')} are healthy"
    sentence = f"PodDisruptionBudget {name} has allowed no eviction for {duration(age)}: {healthy}."
    return Fault("warn", name, sentence, "Repair the pods that are not Ready.")


def _operator_moves_the_pod(cluster: Inspected, budget: Json) -> bool:
    """KubeVirt migrates a VM, and CloudNativePG promotes a replica. KubeVirt has an alert for a VM that cannot move."""
    if name_of(budget).startswith("kubevirt-disruption-budget-"):
        return True
    database = labels_of(budget).get("cnpg.io/cluster")
    if not database or not name_of(budget).endswith("-primary"):
        return False
    selector = f"cnpg.io/cluster={database},cnpg.io/podRole=instance"
    return len(_pods(cluster, budget["metadata"]["namespace"], labelSelector=selector)) > 1


def _overlaps(cluster: Inspected, every: list[Json]) -> Iterator[Fault]:
    """The API server refuses to evict a pod that has two budgets."""
    by_namespace = defaultdict(list)
    for budget in every:
        if dig(budget, "status", "expectedPods"):
            by_namespace[budget["metadata"]["namespace"]].append(budget)
    suspects = [name for name, own in by_namespace.items() if any(_may_overlap(*two) for two in combinations(own, 2))]
    for namespace, pods in zip(suspects, in_parallel(lambda name: _pods(cluster, name), suspects), strict=True):
        groups = {tuple(map(full_name, covering(pod, by_namespace[namespace]))) for pod in pods}
        for names in (group for group in groups if len(group) > 1):
            sentence = f"The PodDisruptionBudgets {listing(names)} select the same pods, which cannot be evicted."
            yield from (Fault("warn", name, sentence, "Keep one PodDisruptionBudget for each pod.") for name in names)


def _may_overlap(one: Json, other: Json) -> bool:
    ours, theirs = (dig(budget, "spec", "selector", "matchLabels") or {} for budget in (one, other))
    return all(ours[key] == theirs[key] for key in ours.keys() & theirs.keys())


def platform_pods(cluster: Inspected) -> list[Check]:
    def faults_in(namespace: str) -> list[Fault | None]:
        def judge(pod: Json) -> Fault | None:
            return _pod_fault(cluster, pod)

        return cluster.kube.list_fields(PODS.within(namespace), _Pod, judge, fieldSelector=UNFINISHED)

    names = cluster.kube.list_fields(NAMESPACES, _Named, name_of)
    own = [name for name in names if name.startswith(("openshift-", "kube-")) and not cluster.is_excused(name)]
    verdicts = [verdict for found in in_parallel(faults_in, own, width=4) for verdict in found]
    if not verdicts:
        return [PLATFORM_PODS.unknown("The platform's namespaces have no pod.", "Check that the cluster has nodes.")]
    in_order = f"No pod of the platform keeps crashing or is stuck ({len(verdicts)} checked)."
    return findings(PLATFORM_PODS, filter(None, verdicts), in_order)


def _pod_fault(cluster: Inspected, pod: Json) -> Fault | None:
    status = pod.get("status") or {}
    if "deletionTimestamp" in pod["metadata"]:
        return None
    name, remedy = full_name(pod), "Read 'oc describe pod', and the pod's log."
    if reason := unschedulable(pod):
        age = cluster.age_of(pod, "PodScheduled")
        sentence = f"Pod {name} has found no node for {duration(age)}{quoted(reason)}"
        return Fault("warn", name, sentence, remedy) if age > 2 * PATIENCE else None
    age = cluster.age(condition(pod, "Ready").get("lastTransitionTime") or pod["metadata"].get("creationTimestamp"))
    for container in (*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])):
        if _keeps_crashing(cluster, container, age):
            restarts = count(container.get("restartCount", 0), "restart")
            return Fault("warn", name, f"Pod {name} keeps crashing: {container['name']} has had {restarts}.", remedy)
        waiting = dig(container, "state", "waiting")
        if waiting and waiting.get("reason") not in ("CrashLoopBackOff", "PodInitializing") and age > PATIENCE:
            cause = quoted(f"{waiting.get('reason')}. {waiting.get('message', '')}")
            return Fault("warn", name, f"Pod {name} has waited for {duration(age)}{cause}", remedy)
    if status.get("phase") == "Pending" and age > PATIENCE:
        return Fault("warn", name, f"Pod {name} has been Pending for {duration(age)}.", remedy)
    return None


def _keeps_crashing(cluster: Inspected, container: Json, not_ready_for: timedelta) -> bool:
    """A container in a loop runs for a part of the time, and may even be Ready. Old restarts mean nothing."""
    restarts, crash = container.get("restartCount", 0), dig(container, "lastState", "terminated") or {}
    if dig(container, "state", "waiting", "reason") == "CrashLoopBackOff":
        return not_ready_for > PATIENCE or restarts >= MANY_RESTARTS
    if restarts < MANY_RESTARTS or not crash.get("exitCode"):
        return False
    return cluster.age(crash.get("startedAt")) < minutes(10)


def claims(cluster: Inspected) -> list[Check]:
    every = cluster.kube.items(CLAIMS)
    faults, pending = [], defaultdict(list)
    for claim in every:
        name, phase = full_name(claim), dig(claim, "status", "phase")
        if phase == "Lost":
            remedy = "Restore the PersistentVolume, or the data from a backup."
            faults.append(Fault("warn", name, f"PersistentVolumeClaim {name} has lost its volume.", remedy))
        elif phase == "Pending" and cluster.age(claim["metadata"]["creationTimestamp"]) > PATIENCE:
            pending[claim["metadata"]["namespace"]].append(claim)
    for namespace, own in pending.items():
        # With WaitForFirstConsumer, a claim that no pod uses is Pending for good reason.
        wanted = {name for pod in _pods(cluster, namespace, _PodWithVolumes) for name in _claims_of(pod)}
        remedy = "Read 'oc describe pvc', and check its StorageClass."
        names = [full_name(claim) for claim in own if name_of(claim) in wanted]
        faults += [Fault("warn", name, f"A pod waits for PersistentVolumeClaim {name}.", remedy) for name in names]
    return findings(CLAIMS_BOUND, faults, f"No PersistentVolumeClaim lacks a volume ({len(every)} checked).")


def _claims_of(pod: Json) -> Iterator[str]:
    for volume in pod["spec"].get("volumes", []):
        if "ephemeral" in volume:
            yield f"{name_of(pod)}-{volume['name']}"
        elif "persistentVolumeClaim" in volume:
            yield volume["persistentVolumeClaim"]["claimName"]
