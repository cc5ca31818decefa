# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What ClusterVersion says of the cluster's release, and of an upgrade that runs."""

from __future__ import annotations

from .._core.checks import Check, Rule
from .._core.dicts import condition, dig
from .._core.text import listing
from .._kube_objects.nodes import name_of
from .cluster import Inspected, holds, unless_refused
from .faults import duration, quoted
from .nodes import is_pool_degraded
from .operators import TIME_UNAVAILABLE, operator_faults

RELEASE_APPLIED = Rule("release_applied", "ClusterVersion is not Failing, and an upgrade that runs is not stuck.")
RELEASE_ACCEPTED = Rule("release_accepted", "No upgrade that the cluster has refused is still asked for.")

_REMEDY = "Read 'oc adm upgrade'. The findings on operators and nodes usually have the cause."


def applied(cluster: Inspected) -> list[Check]:
    found, release = cluster.cluster_version, cluster.release
    if cluster.upgrading:
        return [_progress(cluster)]
    if cluster.only_console_is_missing:
        return [RELEASE_APPLIED.passed(f"The cluster runs OpenShift {release}, except for its console.")]
    failing = condition(found, "Failing")
    if failing.get("status") == "True":
        age = cluster.age_of(found, "Failing")
        if cluster.activity and age < TIME_UNAVAILABLE:
            return [RELEASE_APPLIED.passed(f"The cluster runs OpenShift {release}, and {cluster.activity}.")]
        summary = f"ClusterVersion has been Failing for {duration(age)}{quoted(failing.get('message'))}"
        return [RELEASE_APPLIED.failed(summary, _REMEDY)]
    if not holds(found, "Available"):
        message = quoted(condition(found, "Available").get("message"))
        return [RELEASE_APPLIED.failed(f"ClusterVersion is not Available{message}", _REMEDY)]
    if cluster.history and cluster.history[0]["state"] != "Completed":
        return [RELEASE_APPLIED.warned(f"The upgrade to {release} has not finished, and is not running.", _REMEDY)]
    return [RELEASE_APPLIED.passed(f"The cluster runs OpenShift {release}.")]


def _progress(cluster: Inspected) -> Check:
    """Failing comes and goes in a sound upgrade, and can stay False in one that is stuck."""
    found = cluster.cluster_version
    started = cluster.history[0].get("startedTime") if cluster.history else None
    kind = "upgrade to" if len(cluster.history) > 1 else "installation of"
    running = f"The {kind} {cluster.release} has run for {duration(cluster.age(started))}"
    message = quoted(condition(found, "Progressing").get("message"))
    faults = unless_refused(lambda: operator_faults(cluster)) or []
    pools = unless_refused(lambda: cluster.machine_config_pools) or []
    causes = [f"MachineConfigPool {name_of(pool)}" for pool in pools if is_pool_degraded(pool)]
    causes += [f"ClusterOperator {fault.name}" for fault in faults if fault.status == "fail"]
    failing = condition(found, "Failing")
    if causes:
        return RELEASE_APPLIED.failed(f"{running}, and is stuck at {listing(causes)}{message}", _REMEDY)
    if failing.get("status") == "True" and cluster.age_of(found, "Failing") >= TIME_UNAVAILABLE:
        return RELEASE_APPLIED.failed(f"{running}, and is stuck{quoted(failing.get('message'))}", _REMEDY)
    if failing.get("status") == "Unknown":
        return RELEASE_APPLIED.warned(f"{running}, and is slow{quoted(failing.get('message'))}", _REMEDY)
    return RELEASE_APPLIED.passed(f"{running}{message}")


def accepted(cluster: Inspected) -> list[Check]:
    found = cluster.cluster_version
    for kind, bad in (("Invalid", "True"), ("ReleaseAccepted", "False")):
        if (own := condition(found, kind)).get("status") == bad:
            wanted = dig(found, "spec", "desiredUpdate") or {}
            target = wanted.get("version") or wanted.get("image") or "another release"
            return [
                RELEASE_ACCEPTED.warned(
                    f"The cluster has refused the upgrade to {target}{quoted(own.get('message'))}",
                    "The upgrade starts by itself when that cause goes away. 'oc adm upgrade --clear' withdraws it.",
                )
            ]
    return [RELEASE_ACCEPTED.passed("No refused upgrade waits to start.")]
