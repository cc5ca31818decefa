# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The ClusterOperators, and etcd."""

from __future__ import annotations

from .._clients.kube import Resource
from .._core.checks import Check, Rule, Status
from .._core.dicts import Json, condition, dig
from .._core.text import count
from .._kube_objects.nodes import name_of
from .cluster import Inspected, holds
from .faults import Fault, duration, findings, minutes, quoted

OPERATORS_AVAILABLE = Rule(
    "operators_available", "Every ClusterOperator is Available, not Degraded, and at the cluster's release."
)
ETCD_MEMBERS = Rule("etcd_members", "Every member of etcd is available.")

_ETCDS = Resource("etcds", "operator.openshift.io")
# The times are those of `oc adm upgrade status`. The first two count only while pods are being moved.
TIME_TO_NOTICE, TIME_UNAVAILABLE, TIME_DEGRADED = minutes(5), minutes(20), minutes(40)
_REMEDY = "Read 'oc describe clusteroperator', and the logs of that operator's pods."


def operators(cluster: Inspected) -> list[Check]:
    if not cluster.operators:
        remedy = "Check that its installation has finished."
        return [OPERATORS_AVAILABLE.unknown("The cluster lists no ClusterOperator.", remedy)]
    faults = operator_faults(cluster)
    healthy = len(cluster.operators) - len(faults)
    in_order = f"{healthy} of {count(len(cluster.operators), 'ClusterOperator')} are Available and not Degraded."
    return findings(OPERATORS_AVAILABLE, faults, in_order)


def operator_faults(cluster: Inspected) -> list[Fault]:
    return list(filter(None, (_fault(cluster, operator) for operator in cluster.operators)))


def _fault(cluster: Inspected, operator: Json) -> Fault | None:
    name = name_of(operator)
    if name == "console" and cluster.console_awaits_sign_in:
        return Fault("pass", name, "The console cannot work until the cluster has external authentication.")
    status: Status
    if not holds(operator, "Available"):
        kind, state, age = "Available", "not Available", cluster.age_of(operator, "Available")
        status = "warn" if cluster.activity and age < TIME_UNAVAILABLE else "fail"
    elif holds(operator, "Degraded"):
        kind, state, age = "Degraded", "Degraded", cluster.age_of(operator, "Degraded")
        status = "warn" if age < TIME_DEGRADED else "fail"
    else:
        return None if cluster.upgrading else _lagging(cluster, operator)
    if cluster.activity and age < TIME_TO_NOTICE:
        return Fault("pass", name, f"ClusterOperator {name} is {state}, which is normal while {cluster.activity}.")
    message = quoted(condition(operator, kind).get("message"))
    return Fault(status, name, f"ClusterOperator {name} has been {state} for {duration(age)}{message}", _REMEDY)


def _lagging(cluster: Inspected, operator: Json) -> Fault | None:
    name, age = name_of(operator), cluster.age_of(operator, "Progressing")
    if holds(operator, "Progressing") and age > minutes(60) and not cluster.activity:
        message = quoted(condition(operator, "Progressing").get("message"))
        return Fault("warn", name, f"ClusterOperator {name} has been Progressing for {duration(age)}{message}", _REMEDY)
    # An operator that is not part of the release, such as that of ARO, has numbers of its own.
    owners = dig(operator, "metadata", "ownerReferences") or []
    is_in_release = any(owner["kind"] == "ClusterVersion" for owner in owners)
    versions = {entry["name"]: entry["version"] for entry in dig(operator, "status", "versions") or []}
    if is_in_release and "operator" in versions and versions["operator"] != cluster.release:
        sentence = f"ClusterOperator {name} is at {versions['operator']}, and the cluster at {cluster.release}."
        return Fault("warn", name, sentence, _REMEDY)
    return None


def etcd(cluster: Inspected) -> list[Check]:
    if cluster.hosted:
        return []
    found = cluster.kube.get(_ETCDS, "cluster") or {}
    available, degraded = condition(found, "EtcdMembersAvailable"), condition(found, "EtcdMembersDegraded")
    if not available:
        return [ETCD_MEMBERS.unknown("The etcd operator reports no members.", "Read 'oc describe etcd cluster'.")]
    remedy = "Restart no control-plane node until all members are back. Read 'oc get pods -n openshift-etcd'."
    if available["status"] != "True":
        return [ETCD_MEMBERS.failed(f"etcd has no quorum{quoted(available.get('message'))}", remedy)]
    if degraded.get("status") != "True":
        return [ETCD_MEMBERS.passed(f"etcd has all its members{quoted(available.get('message'))}")]
    age = cluster.age_of(found, "EtcdMembersDegraded")
    is_restarting = cluster.activity or holds(found, "NodeInstallerProgressing")
    if is_restarting and age < TIME_UNAVAILABLE:
        return [ETCD_MEMBERS.passed("One member of etcd at a time is restarting for an update.")]
    summary = f"etcd has lacked a member for {duration(age)}{quoted(degraded.get('message'))}"
    return [ETCD_MEMBERS.failed(summary, remedy)]
