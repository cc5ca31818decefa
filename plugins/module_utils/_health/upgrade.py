# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What would stop an upgrade, apart from the cluster's health. Without a target, the next minor version is meant."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from .._clients.kube import CONFIG_MAPS, Resource
from .._core.checks import Check, Rule, Status, worst
from .._core.dicts import Json, condition, dig
from .._core.text import listing
from .._core.versions import KUBERNETES_OFFSET, Version
from .._kube_objects.nodes import annotations_of, kubelet_of, name_of
from .._kube_objects.workloads import full_name
from .cluster import CONFIG, Inspected, holds, unless_refused
from .faults import Fault, findings, quoted
from .olm import installed_operators
from .updates import Target

UPGRADEABLE = Rule("upgradeable", "No operator, setting or administrator gate blocks the upgrade.")
REMOVED_APIS = Rule("removed_apis", "Nobody has used an API in the last 24 hours that the upgrade removes.")
KUBELET_SKEW = Rule("kubelet_skew", "No node would be too many minor versions behind after the upgrade.")
OLM_COMPATIBLE = Rule("olm_max_version", "No operator from OLM names a last OpenShift version before the target.")
NO_ROLLOUT = Rule("no_rollout", "No other upgrade runs, and no MachineConfigPool updates its nodes.")
UPGRADE_READINESS = Rule("upgrade_readiness", "Nothing that was checked would stop the upgrade to `target_version`.")

ADMIN_ACKS = (CONFIG_MAPS.within("openshift-config"), "admin-acks")
_REQUEST_COUNTS = Resource("apirequestcounts", "apiserver.openshift.io")
_FEATURE_GATES, _NETWORKS = Resource("featuregates", CONFIG), Resource("networks", CONFIG)
# These ask for every API that there is, and stop by themselves when one is removed.
_DISCOVERERS = {
    "system:kube-controller-manager",
    "system:cluster-policy-controller",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
}
# The checks whose warnings hold an upgrade up. Any check that fails does.
_HOLDING = {"alerts", "disruption_budgets", "nodes_schedulable", "operators_available", "webhooks_answer"}


def is_minor(cluster: Inspected, target: Target | None) -> bool:
    return target is None or target.version.ordinal > cluster.version.ordinal


def upgradeable(cluster: Inspected, target: Target | None, *, with_gates: bool = True) -> list[Check]:
    """`with_gates` is false for a caller that judges the administrator's acknowledgements itself."""
    status: Status = "fail" if target else "warn"
    faults = list(_overrides(cluster, status))
    if not is_minor(cluster, target):
        return findings(UPGRADEABLE, faults, "Nothing blocks a patch upgrade.")
    if not target and cluster.activity and not faults:
        # Operators block a minor upgrade for as long as they are at work.
        return []
    faults += _objections(cluster, status)
    if target:
        faults += _settings(cluster, target)
    blocked = condition(cluster.cluster_version, "Upgradeable")
    if blocked.get("status") == "False":
        gates = unless_refused(lambda: _gates(cluster, status))
        faults += gates if gates and with_gates else []
        # The condition lags behind an acknowledgement, which an interrupted upgrade may just have given.
        is_acknowledged = not with_gates and gates == [] and blocked.get("reason") == "AdminAckRequired"
        if not (faults or gates or is_acknowledged):
            sentence = f"ClusterVersion blocks a minor upgrade{quoted(blocked.get('message'))}"
            faults.append(Fault(status, "version", sentence, "Read 'oc adm upgrade'. A patch upgrade is not blocked."))
    return findings(UPGRADEABLE, faults, "Nothing blocks a minor upgrade.")


def _overrides(cluster: Inspected, status: Status) -> Iterator[Fault]:
    for entry in dig(cluster.cluster_version, "spec", "overrides") or []:
        if entry.get("unmanaged"):
            sentence = f"ClusterVersion does not manage {entry['kind']} {entry['name']}, which blocks upgrades."
            yield Fault(status, entry["name"], sentence, "Remove that entry from its spec.overrides.")


def _objections(cluster: Inspected, status: Status) -> Iterator[Fault]:
    for operator in unless_refused(lambda: cluster.operators) or []:
        if (own := condition(operator, "Upgradeable")).get("status") == "False":
            sentence = f"ClusterOperator {name_of(operator)} blocks a minor upgrade{quoted(own.get('message'))}"
            yield Fault(status, name_of(operator), sentence, "Do what the operator asks for.")


def open_gates(cluster: Inspected) -> dict[str, str]:
    """The acknowledgements that the next minor upgrade still needs, each with its text."""
    gates = dig(cluster.kube.get(CONFIG_MAPS.within("openshift-config-managed"), "admin-gates"), "data") or {}
    answers = dig(cluster.kube.get(*ADMIN_ACKS), "data") or {}
    prefix = f"ack-{cluster.version.series}-"
    return {key: text for key, text in gates.items() if key.startswith(prefix) and answers.get(key) != "true"}


def _gates(cluster: Inspected, status: Status) -> list[Fault]:
    remedy = 'Check what it describes. Then set that key to "true" in the ConfigMap openshift-config/admin-acks.'
    return [
        Fault(status, key, f"A minor upgrade needs the administrator's acknowledgement {key}{quoted(text)}", remedy)
        for key, text in open_gates(cluster).items()
    ]


def _settings(cluster: Inspected, target: Target) -> Iterator[Fault]:
    """The operators report these too, but only one minor version ahead."""
    features = unless_refused(lambda: cluster.kube.get(_FEATURE_GATES, "cluster"))
    if (feature_set := dig(features, "spec", "featureSet") or "").endswith("NoUpgrade"):
        remedy = "That cannot be undone. Install a new cluster."
        yield Fault("fail", feature_set, f"The feature set {feature_set} blocks every minor upgrade.", remedy)
    network = unless_refused(lambda: cluster.kube.get(_NETWORKS, "cluster"))
    if dig(network, "status", "networkType") == "OpenShiftSDN" and target.version >= Version.of("4.17"):
        sentence = "The cluster uses OpenShiftSDN, which OpenShift 4.17 has removed."
        yield Fault("fail", "OpenShiftSDN", sentence, "Migrate to OVN-Kubernetes first.")


def removed_apis(cluster: Inspected, target: Target | None) -> list[Check]:
    if not is_minor(cluster, target):
        return []
    now = cluster.version.ordinal + KUBERNETES_OFFSET
    then = target.version.ordinal + KUBERNETES_OFFSET if target else now + 1
    remedy = "Move those clients to the API's newer version. 'oc get apirequestcount NAME -o yaml' has the details."
    faults = []
    for counter in cluster.kube.items(_REQUEST_COUNTS):
        removal = dig(counter, "status", "removedInRelease")
        if now < Version.of(removal).minor <= then and (users := _users(counter)):
            sentence = f"Kubernetes {removal} removes {name_of(counter)}, which is used by {listing(users)}."
            faults.append(Fault("fail" if target else "warn", name_of(counter), sentence, remedy))
    return findings(REMOVED_APIS, faults, f"Nobody has used an API today that is gone in Kubernetes 1.{then}.")


def _users(counter: Json) -> list[str]:
    users = set()
    for hour in dig(counter, "status", "last24h") or []:
        for node in hour.get("byNode") or []:
            for user in node.get("byUser") or []:
                if user.get("username") not in _DISCOVERERS and user.get("requestCount"):
                    users.add(f"{user.get('username')} ({user.get('userAgent') or 'no user agent'})")
    return sorted(users)


def kubelet_skew(cluster: Inspected, target: Target) -> list[Check]:
    """The pools of a hosted cluster have rules of their own. Nodes that are not paused follow each step."""
    if cluster.hosted or not is_minor(cluster, target):
        return []
    following = cluster.version.ordinal + 1
    oldest = following - (1 if following % 2 else 2) + KUBERNETES_OFFSET
    remedy = "Let its MachineConfigPool update it first."
    faults = [
        Fault("fail", name_of(node), f"Node {name_of(node)} has kubelet {kubelet}, and needs 1.{oldest}.", remedy)
        for node in cluster.nodes
        if (kubelet := kubelet_of(node)) and Version.of(kubelet).minor < oldest
    ]
    return findings(KUBELET_SKEW, faults, "Every node is recent enough for the next minor version.")


def olm_max_version(cluster: Inspected, target: Target) -> list[Check]:
    installed = installed_operators(cluster) if is_minor(cluster, target) else None
    if installed is None:
        return []
    remedy = "Upgrade that operator first, or remove it."
    faults = []
    for operator in installed:
        name, limits = full_name(operator), _max_versions(operator)
        if len(limits) > 1 or not all(re.match(r"\d+\.\d+", limit) for limit in limits):
            faults.append(Fault("fail", name, f"Operator {name} has no valid olm.maxOpenShiftVersion.", remedy))
        elif limits and Version.of(limits[0]).ordinal < target.version.ordinal:
            faults.append(Fault("fail", name, f"Operator {name} works only up to OpenShift {limits[0]}.", remedy))
    return findings(OLM_COMPATIBLE, faults, f"No operator from OLM excludes {target} ({len(installed)} checked).")


def _max_versions(operator: Json) -> list[str]:
    text = annotations_of(operator).get("operatorframework.io/properties", "{}")
    try:
        # As a number, 4.20 would become 4.2.
        properties = json.loads(text, parse_float=str).get("properties") or []
        return [str(entry["value"]) for entry in properties if entry["type"] == "olm.maxOpenShiftVersion"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return ["unreadable"]


def no_rollout(cluster: Inspected) -> list[Check]:
    remedy = "Wait until that has finished."
    if cluster.upgrading:
        return [NO_ROLLOUT.failed(f"The upgrade to {cluster.release} is still running.", remedy)]
    if pools := [name_of(pool) for pool in cluster.machine_config_pools if holds(pool, "Updating")]:
        return [NO_ROLLOUT.failed(f"MachineConfigPool {listing(pools)} is updating its nodes.", remedy, objects=pools)]
    return [NO_ROLLOUT.passed("No upgrade runs, and no MachineConfigPool is updating.")]


def blockers(checks: list[Check]) -> list[str]:
    holding = [check for check in checks if check.status == "fail" or (check.status == "warn" and check.id in _HOLDING)]
    return list(dict.fromkeys(check.id for check in holding))


def readiness(target: str, checks: list[Check]) -> Check:
    if found := blockers(checks):
        summary = f"The upgrade to {target} would be stopped by: {listing(found, 30)}."
        return UPGRADE_READINESS.failed(summary, "Each of those checks has its cause and the next step.", objects=found)
    if worst(check.status for check in checks) == "unknown":
        summary = f"Nothing that could be read would stop the upgrade to {target}, but some things could not be read."
        return UPGRADE_READINESS.unknown(summary, "See the findings whose status is unknown.")
    return UPGRADE_READINESS.passed(f"Nothing that was checked would stop the upgrade to {target}.")
