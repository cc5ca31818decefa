# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where a task's changes land and which guards it waives. An approved plan, or a pinned ID, holds a task to both."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict

from .approval import APPROVED_PLAN, PLAN_AGAIN
from .checks import Check, Rule
from .dicts import Json
from .input_values import guid, words
from .run import CLUSTER_ID, Run
from .text import listing

PINNED = Rule("cluster_id", "The cluster has the ID in the option `cluster_id`, if that is given.")
PLAN_SCOPE = Rule("plan_scope", "The approved plan says which cluster it is for, and which guards it waives.")

# The options that let a task do what a guard would refuse.
_WAIVERS = (
    *("skip_checks", "agree_to_version_gates", "accept_risks"),
    *("boot_again", "delete_resource_groups", "delete_untagged", "powered_off", "destroy_machines"),
    *("allow_local_data", "allow_local_data_namespaces", "allow_unmanaged_pods", "allow_unmanaged_pods_namespaces"),
)


class Scope(TypedDict):
    """Plans store this. `ids` has a list for each kind of ID, since one host's tasks may work on several clusters."""

    ids: dict[str, list[str]]
    waivers: list[str]


def scope_of(run: Run) -> Scope:
    waivers = []
    for option in _WAIVERS:
        value = run.params.get(option)
        if value is True:
            waivers.append(option)
        elif value:
            waivers += [f"{option}={word.lower()}" for word in words(value)]
    ids: dict[str, list[str]] = {}
    for target in list(run.targets.values()):
        if target.id:
            ids.setdefault(target.kind, [target.id])
    return {"ids": ids, "waivers": sorted(set(waivers))}


def announcement(run: Run) -> str | None:
    """For the first line of a task that writes."""
    targets = list(run.targets.values())
    cluster_id = next((each.id for each in targets if each.kind == CLUSTER_ID and each.id), None)
    titles = [each.title for each in targets if each.is_cluster] or [each.title for each in targets]
    if not titles:
        return None
    return f"working on {titles[0]}" + (f" (cluster ID {cluster_id})" if cluster_id else "")


def pin_checks(run: Run, *, must_know: bool) -> Iterator[Check]:
    """`must_know` is for a task with changes. One that works outside the cluster has no ID to compare."""
    given = (run.params.get("cluster_id") or "").strip()
    if not given:
        return
    pinned = guid(given, "cluster_id, which is spec.clusterID of the cluster's ClusterVersion,")
    targets = [each for each in list(run.targets.values()) if each.kind == CLUSTER_ID]
    known = [each for each in targets if each.id]
    if other := next((each for each in known if each.id != pinned), None):
        yield PINNED.failed(
            f"This is another cluster than was meant: {other.title} has the ID {other.id}, not {pinned}.",
            "Check the kubeconfig, its context and the cluster's name (in roles: openshift_cluster_id).",
        )
    elif known and must_know:
        yield PINNED.passed(f"The cluster has the ID {pinned}.")
    elif must_know and (targets or "kubeconfig" in run.params):
        yield PINNED.unknown(
            f"The cluster's ID could not be read, so it is not known to be {pinned}.",
            "Check that the cluster exists, and give a kubeconfig that may read its ClusterVersion.",
        )


def scope_checks(run: Run, scope: Scope, approved: Json) -> Iterator[Check]:
    if approved.get("ids") is None:
        yield PLAN_SCOPE.warned(
            "The approved plan was written by an earlier release, and does not record the cluster, the waivers, "
            "or a host's disk and network.",
            "A new plan holds those too.",
        )
        return
    theirs = approved["ids"]
    shared = sorted(theirs.keys() & scope["ids"].keys())
    for kind in shared:
        if (own := scope["ids"][kind][0]) not in theirs[kind]:
            summary = f"The approved plan is for another cluster: its {kind} is {listing(theirs[kind])}, not {own}."
            yield APPROVED_PLAN.failed(summary, "Use this cluster's own plan, or check the inventory.")
            return
    if not shared and any(each.kind in theirs for each in run.targets.values()):
        yield APPROVED_PLAN.unknown(
            "The cluster's ID could not be read, so it is not known to be the one of the approved plan.",
            "Give a kubeconfig that may read its ClusterVersion.",
        )
    if added := [each for each in scope["waivers"] if each not in (approved.get("waivers") or [])]:
        yield APPROVED_PLAN.failed(f"The approved plan does not have the waiver {listing(added)}.", PLAN_AGAIN)
