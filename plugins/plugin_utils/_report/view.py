# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A report's document, arranged for reading. The templates only lay this out."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from ...module_utils._core.checks import STATUSES, worst
from ...module_utils._core.dicts import Json
from ...module_utils._core.text import count, show
from . import placement
from .document import ChangeEntry, ClusterEntry, Report, StepEntry
from .tables import Table, tables

MAX_NODES_DRAWN = 12
MAX_COLUMNS = 32
_SIGNS = dict(zip(STATUSES, "✓…!?✗", strict=True))
_HEADLINES = {
    "pass": "Everything checked is in order",
    "deferred": "The plan is sound; some checks wait for an earlier step",
    "warn": "In order, with warnings",
    "unknown": "Some things could not be checked",
    "fail": "Something needs attention",
}


@dataclass(frozen=True)
class ClusterView:
    name: str
    verdict: str
    stops: list[Json]
    sections: list[Json]
    changes: list[Json]
    tables: list[Table]
    boundary: Json | None
    placement: list[Json]
    facts: Json
    # The IDs and the waivers of its changes.
    scope: list[tuple[str, str]]

    @property
    def checks(self) -> list[Json]:
        return [check for section in self.sections for check in section["checks"]]

    @property
    def tally(self) -> str:
        counts = Counter(check["status"] for check in self.checks)
        return ", ".join(f"{counts[status]} {status}" for status in reversed(STATUSES) if counts[status]) or "none"


def arrange(document: Report) -> Json:
    clusters = [_cluster(cluster, document["check_mode"]) for cluster in document["clusters"]]
    checks, changes = sum(len(each.checks) for each in clusters), sum(len(each.changes) for each in clusters)
    if not document["finished"]:
        headline = "This run has not finished"
    else:
        headline = _HEADLINES[document["verdict"]] if clusters else "Nothing was checked or changed"
    made = "made"
    if document["check_mode"]:
        steps = [step for cluster in document["clusters"] for step in cluster["steps"] if not step["check_mode"]]
        made = f"planned, {sum(len(step['changes']) for step in steps) or 'none'} made (check mode)"
    return {
        **document,
        "generated_at": document["generated_at"].replace("T", " ").replace("Z", " UTC"),
        "headline": headline,
        "provenance": _provenance(document),
        "totals": f"{count(len(clusters), 'cluster')}, {count(checks, 'check')}, {count(changes, 'change')} {made}.",
        "clusters": clusters,
        "grid": _grid(clusters),
        "attention": _attention(clusters),
        "comparisons": placement.comparisons(
            {each.name: each.facts for each in clusters if "daemonsets" in each.facts}
        ),
    }


def _provenance(document: Report) -> list[tuple[str, str]]:
    values = {
        "Run by": document.get("user"),
        "Ticket": document.get("ticket"),
        "Collection version": document.get("collection_version"),
        "Plan digest": document.get("plan_digest"),
        "Plan expires": document.get("expires_at"),
        "Approved plan": document.get("approved_plan_digests"),
    }
    return [(title, show(value)) for title, value in values.items() if value]


def _scope(steps: list[StepEntry]) -> list[tuple[str, str]]:
    scopes = [step["facts"]["scope"] for step in steps if step["facts"].get("scope")]
    pairs = [(kind, value) for scope in scopes for kind, values in scope["ids"].items() for value in values]
    pairs += [("waiver", waiver) for scope in scopes for waiver in scope["waivers"]]
    return list(dict.fromkeys(pairs))


def _cluster(cluster: ClusterEntry, check_mode: bool) -> ClusterView:
    steps = cluster["steps"]
    facts = _facts(steps)
    return ClusterView(
        name=cluster["name"],
        verdict=cluster["verdict"],
        stops=[_stop(step) for step in steps if step["outcome"] != "ok"],
        sections=_sections(steps),
        changes=[_change(change) for step in steps if step["check_mode"] <= check_mode for change in step["changes"]],
        tables=tables(facts),
        boundary=_boundary(facts) if "hosted" in facts else None,
        placement=placement.pictures(facts, steps),
        facts=facts,
        scope=_scope(steps),
    )


def _facts(steps: list[StepEntry]) -> Json:
    """What was read last. A changing module may return a forecast, so only pools that it really changed count."""
    facts: Json = {}
    for step in steps:
        if str(step["module"]).endswith("_info"):
            facts |= step["facts"]
        elif step["module"] == "node_join" and "hosts" in step["facts"]:
            facts |= {"arrivals": step["facts"]["hosts"], "pending_csrs": step["facts"]["pending_csrs"]}
        elif step["module"] == "nodepool_set" and not step["check_mode"] and facts.get("nodepools"):
            gone = {change["name"] for change in step["changes"] if change["action"] == "delete"}
            pools = {pool["name"]: pool for pool in (*facts["nodepools"], *step["facts"].get("nodepools", []))}
            facts["nodepools"] = [pools[name] for name in sorted(pools.keys() - gone)]
    return facts


def _stop(step: StepEntry) -> Json:
    if step["outcome"] == "failed":
        return {"status": step["severity"], "summary": f"Stopped at '{step['title']}'.", "remedy": step["error"]}
    remedy = "If the run was interrupted, what this task did is unknown. Running it again is safe."
    return {"status": "unknown", "summary": f"'{step['title']}' had not finished.", "remedy": remedy}


def _sections(steps: list[StepEntry]) -> list[Json]:
    """The checks of each step, less those that an earlier step has already shown."""
    shown: set[tuple[str, str]] = set()
    sections = []
    for step in steps:
        new = [check for check in step["checks"] if (check["id"], check["summary"]) not in shown]
        shown.update((check["id"], check["summary"]) for check in new)
        if new:
            sections.append({"title": step["title"], "checks": [{**c, "evidence": _pairs(c["evidence"])} for c in new]})
    return sections


def _change(change: ChangeEntry) -> Json:
    return {
        **change,
        "before": _pairs(change["before"], all_values=True),
        "after": _pairs(change["after"], all_values=True),
    }


def _pairs(values: Json | None, *, all_values: bool = False) -> list[tuple[str, str]]:
    return [(key, show(value)) for key, value in (values or {}).items() if all_values or value not in (None, [], {})]


def _attention(clusters: list[ClusterView]) -> list[Json]:
    findings = []
    for cluster in clusters:
        explained = " ".join(stop["remedy"] for stop in cluster.stops)
        open_checks = [
            c for c in cluster.checks if c["status"] not in ("pass", "deferred") and c["summary"] not in explained
        ]
        findings += [{**finding, "cluster": cluster.name} for finding in (*cluster.stops, *open_checks)]
    return sorted(findings, key=lambda finding: -STATUSES.index(finding["status"]))


def _statuses(cluster: ClusterView) -> Json:
    """By check. A task that did not end well has a column too, or nothing in the row would explain its verdict."""
    every = [*cluster.checks, *({**stop, "id": "task_ended"} for stop in cluster.stops)]
    return {key: worst(each["status"] for each in every if each["id"] == key) for key in {each["id"] for each in every}}


def _grid(clusters: list[ClusterView]) -> Json:
    """The worst first, both ways. Of a cluster that could not be read, all that was not checked is unknown."""
    found = list(map(_statuses, clusters))

    def rank(key: str) -> tuple[int, int, str]:
        statuses = [row[key] for row in found if key in row]
        return -STATUSES.index(worst(statuses)), -len(statuses), key

    columns = sorted({key for row in found for key in row}, key=rank)
    rows: list[Json] = []
    for number, (cluster, row) in enumerate(zip(clusters, found, strict=True), 1):
        unread = any(stop["status"] == "unknown" for stop in cluster.stops) or row.get("cluster_access") == "unknown"
        cells = [row.get(key, "unknown" if unread or "reported" in row else "") for key in columns[:MAX_COLUMNS]]
        about = {"number": number, "name": cluster.name, "verdict": cluster.verdict, "changes": len(cluster.changes)}
        rows.append(about | {"cells": cells})
    rows.sort(key=lambda row: -STATUSES.index(row["verdict"]))
    return {"columns": columns[:MAX_COLUMNS], "more": len(columns[MAX_COLUMNS:]), "rows": rows, "signs": _SIGNS}


def _boundary(facts: Json) -> Json:
    nodes = facts.get("nodes") or []
    pools = [*(facts.get("nodepools") or [])]
    names = {pool["name"] for pool in pools}
    pools += [{"name": name} for name in dict.fromkeys(node["pool"] for node in nodes) if name not in names]

    def drawn(pool: Json) -> Json:
        own = [node for node in nodes if node["pool"] == pool["name"]]
        return {
            "name": pool["name"] or "in no pool",
            "detail": " · ".join(filter(None, [pool.get("instance_type"), pool.get("version")])),
            "nodes": own[:MAX_NODES_DRAWN],
            "more": max(len(own) - MAX_NODES_DRAWN, 0),
        }

    return {
        "hosted": facts["hosted"],
        "topology": facts["topology"],
        "api_url": facts["api_url"],
        "cluster": next(iter(facts.get("clusters") or []), {}),
        "pools": [drawn(pool) for pool in pools],
    }
