# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A report's document, arranged for reading. The templates only lay this out."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from ...module_utils._core.checks import STATUSES, worst
from ...module_utils._core.dicts import Json
from ...module_utils._core.plan import Change
from ...module_utils._core.text import count, listing, show
from .._step import OWN_CHECK, POOL_LISTS
from . import changes, placement, upgrades
from .baseline import Comparison
from .changes import Row
from .document import ChangeEntry, ClusterEntry, Report, StepEntry
from .tables import Table, tables
from .titles import OWN, SUBJECTS, TITLES

MAX_NODES_DRAWN = 12
# The first screen has the worst findings, and the rest are folded.
FINDINGS_SHOWN = 8
# In a larger fleet, the clusters that pass are folded.
ROWS_SHOWN = 25
_SIGNS = dict(zip(STATUSES, "✓…!?✗", strict=True))
_OWNERS = {"red_hat": "Red Hat support"}
_STOPPED = {"title": "The run stopped", "subject": TITLES["task_ended"][0].name, "owner": TITLES["task_ended"][0].owner}
_HEADLINES = {
    "pass": "Everything checked is in order",
    "deferred": "The plan is sound; some checks wait for an earlier step",
    "warn": "Nothing has failed, but there are warnings",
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
    rows: list[Row]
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
    def change_count(self) -> int:
        return sum(row.number for row in self.rows)

    @property
    def tally(self) -> str:
        counts = Counter(check["status"] for check in self.checks)
        return ", ".join(f"{counts[status]} {status}" for status in reversed(STATUSES) if counts[status]) or "none"


def arrange(document: Report) -> Json:
    clusters = [_cluster(cluster, document["check_mode"]) for cluster in document["clusters"]]
    checks, total = sum(len(each.checks) for each in clusters), sum(each.change_count for each in clusters)
    attention, rows = _attention(clusters), [row for each in clusters for row in each.rows]
    findings_by_owner = Counter(each["owner"] for each in attention)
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
        "generated_at": _readable(document["generated_at"]),
        "headline": headline,
        "provenance": _provenance(document),
        "totals": f"{count(len(clusters), 'cluster')}, {count(checks, 'check')}, {count(total, 'change')} {made}.",
        "clusters": clusters,
        "grid": _grid(clusters),
        "upgrades": upgrades.table(document),
        "attention": attention,
        "findings_shown": FINDINGS_SHOWN,
        "health": _health(clusters),
        "change_tally": changes.tally(rows, planned=document["check_mode"]) if rows else "None",
        "destructive": sum(row.number for row in rows if row.warning),
        "owners": [(owner, count(number, "finding")) for owner, number in findings_by_owner.most_common()],
        "plans": _plans(clusters),
        "accepted": _accepted(document),
        "since": _since(document["baseline"]) if "baseline" in document else None,
        "comparisons": placement.comparisons(
            {each.name: each.facts for each in clusters if "daemonsets" in each.facts}
        ),
    }


def _health(clusters: list[ClusterView]) -> str:
    words = {
        "pass": "in order",
        "deferred": "waiting for a step",
        "warn": "with warnings",
        "unknown": "not fully checked",
        "fail": "failing",
    }
    numbers = Counter(each.verdict for each in clusters)
    return (
        ", ".join(
            f"{count(numbers[status], 'cluster')} {words[status]}" for status in reversed(STATUSES) if numbers[status]
        )
        or "No cluster"
    )


def _plans(clusters: list[ClusterView]) -> list[Json]:
    """Clusters with the same changes share an entry, so that a fleet's plan stays short."""
    alike: dict[tuple[Row, ...], list[ClusterView]] = {}
    for cluster in (each for each in clusters if each.rows):
        alike.setdefault(tuple(cluster.rows), []).append(cluster)
    return [
        {
            "names": [each.name for each in group],
            "rows": rows,
            "tally": changes.tally(list(rows), planned=True),
            "waivers": sorted({value for each in group for kind, value in each.scope if kind == "waiver"}),
        }
        for rows, group in alike.items()
    ]


def since_baseline(comparison: Comparison) -> str:
    if comparison["generated_at"] is None:
        return "The baseline report does not exist yet, so nothing was compared."
    unchecked = f", {len(comparison['not_checked'])} could not be checked again" if comparison["not_checked"] else ""
    counts = f"{count(len(comparison['new']), 'new finding')}, {len(comparison['fixed'])} fixed{unchecked}"
    return f"Since the report of {_readable(comparison['generated_at'])}: {counts}."


def _readable(time: str) -> str:
    return time.replace("T", " ").replace("Z", " UTC")


def _since(comparison: Comparison) -> Json:
    groups = {"new": comparison["new"], "fixed": comparison["fixed"], "not checked": comparison["not_checked"]}
    rows = [
        {**finding, "change": change, "objects": listing(finding["objects"]) if finding["objects"] else ""}
        for change, findings in groups.items()
        for finding in findings
    ]
    return {"sentence": since_baseline(comparison), "rows": rows}


def _accepted(document: Report) -> list[Json]:
    rows = {
        (cluster["name"], check["summary"]): check["evidence"]["accepted"]["status"]
        for cluster in document["clusters"]
        for step in cluster["steps"]
        for check in step["checks"]
        if "accepted" in check["evidence"]
    }
    return [{"cluster": cluster, "summary": summary, "status": status} for (cluster, summary), status in rows.items()]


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
    # A plan is what was planned. A credential that it got for itself is not part of that.
    own = [change for step in steps if step["check_mode"] == check_mode for change in step["changes"]]
    return ClusterView(
        name=cluster["name"],
        verdict=cluster["verdict"],
        stops=[_stop(step) | _STOPPED | {"module": step["module"]} for step in steps if step["outcome"] != "ok"],
        sections=_sections(steps),
        changes=[_change(change) for step in steps if step["check_mode"] <= check_mode for change in step["changes"]],
        rows=changes.rows(
            Change(each["action"], each["kind"], each["name"], each["before"], each["after"]) for each in own
        ),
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
        elif step["module"] in POOL_LISTS and not step["check_mode"] and facts.get("nodepools"):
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
    """The checks of each subject, the worst first. One that several steps have made stands once."""
    checks: dict[tuple[str, str], Json] = {}
    for step in steps:
        for check in step["checks"]:
            subject, title = TITLES.get(
                check["id"], (OWN, step["title"] if step["module"] == OWN_CHECK else check["id"])
            )
            owner = _OWNERS.get(str(check["evidence"].get("responsible")), subject.owner)
            about = {"title": title, "subject": subject.name, "owner": owner, "evidence": _pairs(check["evidence"])}
            checks.setdefault((check["id"], check["summary"]), {**check, **about})
    ranked = sorted(checks.values(), key=lambda check: -STATUSES.index(check["status"]))
    by_subject = {subject.name: [check for check in ranked if check["subject"] == subject.name] for subject in SUBJECTS}
    return [{"title": name, "checks": own} for name, own in by_subject.items() if own]


def _change(change: ChangeEntry) -> Json:
    return {
        **change,
        "before": _pairs(change["before"], all_values=True),
        "after": _pairs(change["after"], all_values=True),
        # What stands in place of no values. A pool that is drained, for example, is still there.
        "without_before": "absent" if change["action"] == "create" else "-",
        "without_after": "absent" if change["action"] in changes.DELETING else "-",
    }


def _pairs(values: Json | None, *, all_values: bool = False) -> list[tuple[str, str]]:
    return [(key, show(value)) for key, value in (values or {}).items() if all_values or value not in (None, [], {})]


def _attention(clusters: list[ClusterView]) -> list[Json]:
    findings = []
    for cluster in clusters:
        stops = list({stop["remedy"]: stop for stop in cluster.stops}.values())
        open_checks = [
            check
            for check in cluster.checks
            if check["status"] not in ("pass", "deferred") and not _follows_from(check, stops)
        ]
        if stops or len(open_checks) > 1:
            open_checks = [check for check in open_checks if (check["id"], check["status"]) != ("drift", "unknown")]
        findings += [{**finding, "cluster": cluster.name} for finding in (*stops, *open_checks)]
    return sorted(findings, key=lambda finding: -STATUSES.index(finding["status"]))


def _follows_from(check: Json, stops: list[Json]) -> bool:
    """One cause is listed once."""
    if check["id"] == "cluster_access" and any(stop["module"] == "cluster_kubeconfig" for stop in stops):
        return True
    return any(check["summary"] in stop["remedy"] for stop in stops)


def _grid(clusters: list[ClusterView]) -> Json:
    """A row for each cluster, the worst first, and a column for each subject. What could not be read is unknown."""
    found = [[*cluster.checks, *cluster.stops] for cluster in clusters]
    present = {check["subject"] for checks in found for check in checks}
    columns = [subject.name for subject in SUBJECTS if subject.name in present]
    rows: list[Json] = []
    for number, (cluster, checks) in enumerate(zip(clusters, found, strict=True), 1):
        is_unread = any(
            each["status"] == "unknown" and each.get("id") in (None, "cluster_access", "reported") for each in checks
        )
        statuses = ([each["status"] for each in checks if each["subject"] == column] for column in columns)
        cells = [worst(own) if own else "unknown" if is_unread else "" for own in statuses]
        about = {"number": number, "name": cluster.name, "verdict": cluster.verdict, "changes": cluster.change_count}
        rows.append(about | {"cells": cells})
    rows.sort(key=lambda row: -STATUSES.index(row["verdict"]))
    folded = [row for row in rows if row["verdict"] == "pass"] if len(rows) > ROWS_SHOWN else []
    return {"columns": columns, "rows": rows[: len(rows) - len(folded)], "folded": folded, "signs": _SIGNS}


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
