# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The audit of infra nodes, arranged: which workload is on which node, and the clusters side by side."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable

from ...module_utils._core.dicts import Json
from ...module_utils._core.text import count, listing
from ...module_utils._kube_objects.taints import taint_text
from ...module_utils._kube_objects.workloads import is_platform
from .document import StepEntry
from .tables import Table

MAX_NODES_DRAWN = 12
MAX_COLUMNS = 4
_FLAVORS = {"hcp": "Hosted control plane (HCP)", "classic": "Classic", "standalone": "Standalone"}


def pictures(facts: Json, steps: list[StepEntry]) -> list[Json]:
    """The audit's view and, if this run moved something, the view from before that."""
    now, infra = facts.get("platform_workloads"), facts.get("infra_nodes")
    if not now or infra is None or any(workload["nodes"] is None for workload in now):
        return []
    moves = [
        step for step in steps if step["module"] == "infra_placement" and step["changes"] and not step["check_mode"]
    ]
    moved = [each for step in reversed(moves) for each in step["facts"].get("platform_workloads", [])]
    earlier = {(each["namespace"], each["name"]): each["nodes_before"] for each in moved}
    if not earlier:
        return [_picture("Now", now, infra)]
    before = [each | {"nodes": earlier.get((each["namespace"], each["name"]), each["nodes"])} for each in now]
    return [_picture("Before the move", before, infra), _picture("After the move", now, infra)]


def _picture(title: str, workloads: list[Json], infra: list[Json]) -> Json:
    zones, pods = {node["name"]: node["zone"] for node in infra}, defaultdict(list)
    for workload in workloads:
        for node in workload["nodes"]:
            pods[node].append(workload)

    def group(kind: str, names: list[str]) -> Json:
        return {
            "kind": kind,
            "summary": count(sum(len(pods[name]) for name in names), "platform pod"),
            "nodes": [{"name": name, "zone": zones.get(name), "pods": pods[name]} for name in names[:MAX_NODES_DRAWN]],
            "more": len(names[MAX_NODES_DRAWN:]),
        }

    return {
        "title": title,
        "groups": [group("worker", sorted(pods.keys() - zones.keys())), group("infra", list(zones))],
    }


def comparisons(audits: dict[str, Json]) -> list[Table]:
    """A column for each audited cluster."""
    names = list(audits)
    batches = [names[start : start + MAX_COLUMNS] for start in range(0, len(names), MAX_COLUMNS)]
    return [
        Table(
            "Infra nodes, side by side" if len(names) > 1 else "Infra nodes at a glance",
            ["Aspect", *batch],
            [[title, *(_cell(audits[name], *how) for name in batch)] for title, how in _ASPECTS.items()],
        )
        for batch in batches
    ]


def _cell(facts: Json, needs: str, describe: Callable[[Json], str]) -> str:
    return "unknown" if any(facts.get(key) is None for key in needs.split()) else describe(facts)


def _component(name: str) -> tuple[str, Callable[[Json], str]]:
    def describe(facts: Json) -> str:
        workloads = [each for each in facts["platform_workloads"] if each["component"] == name]
        if not workloads:
            return "none seen"
        infra = {node["name"] for node in facts["infra_nodes"]}
        nodes = [node for workload in workloads for node in workload["nodes"]]
        pinned, tolerating = (sum(each[key] for each in workloads) for key in ("pinned", "tolerates"))
        how = "toleration only" if tolerating and not pinned else "partly pinned" if pinned else "not placed"
        how = "selector and toleration" if pinned == tolerating == len(workloads) else how
        owners = {each["owner"] for each in facts["placement"] or [] if each["component"] == name and each["owner"]}
        managed = f", managed by {listing(sorted(owners))}" if owners else ""
        return f"{sum(node in infra for node in nodes)} of {count(len(nodes), 'pod')} on infra nodes ({how}{managed})"

    return "platform_workloads infra_nodes workloads_on_infra", describe


def _daemon_set(name: str) -> tuple[str, Callable[[Json], str]]:
    words = {"wildcard": "tolerates every taint", "specific": "tolerates the infra taint", "none": "not on infra nodes"}
    return "daemonsets", lambda facts: next(
        (words[each["toleration"]] for each in facts["daemonsets"] if each["name"] == name), "absent"
    )


def _tolerations(facts: Json) -> str:
    kinds = Counter(each["toleration"] for each in facts["daemonsets"])
    return ", ".join(f"{kinds[kind]} {kind}" for kind in ("wildcard", "specific", "none"))


def _others(platform: bool) -> tuple[str, Callable[[Json], str]]:
    def describe(facts: Json) -> str:
        known = {(each["namespace"], each["name"]) for each in facts["platform_workloads"] or []}
        return listing(
            each["name"]
            for each in facts["workloads_on_infra"]
            if each["kind"] != "DaemonSet"
            and is_platform(each["namespace"]) == platform
            and (each["namespace"], each["name"]) not in known
        )

    return "workloads_on_infra", describe


def _taints(facts: Json) -> str:
    return listing(sorted({taint_text(taint) for node in facts["infra_nodes"] for taint in node["taints"]}))


# For each row, the facts that it needs, and what it says of them.
_ASPECTS: dict[str, tuple[str, Callable[[Json], str]]] = {
    "Kind": ("flavor", lambda facts: _FLAVORS[facts["flavor"]]),
    "OpenShift": ("version", lambda facts: facts["version"]),
    "Infra nodes": ("infra_nodes", lambda facts: str(len(facts["infra_nodes"]))),
    "Who runs and places them": ("flavor", lambda facts: "Red Hat" if facts["flavor"] == "classic" else "You"),
    "Their taints": ("infra_nodes", _taints),
    "Monitoring": _component("monitoring"),
    "Routers": _component("ingress"),
    "Image registry": _component("registry"),
    "DaemonSets' tolerations": ("daemonsets", _tolerations),
    "dns-default": _daemon_set("dns-default"),
    "machine-config-daemon": _daemon_set("machine-config-daemon"),
    "konnectivity-agent": _daemon_set("konnectivity-agent"),
    "Other platform workloads on infra nodes": _others(platform=True),
    "Applications on infra nodes": _others(platform=False),
}
