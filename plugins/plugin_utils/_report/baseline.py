# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What is new, and what is fixed, since an earlier report."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypedDict

from ...module_utils._core.checks import STATUSES, Status

if TYPE_CHECKING:
    from .document import ClusterEntry, Report


# These checks are absent when all is well. Any other that is absent was not made.
_ONLY_WITH_A_FINDING = {"cluster_access", "cluster_named", "health_rights", "variable_names"}


class Finding(TypedDict):
    """`objects` is empty for a check that names none."""

    cluster: str
    id: str
    status: Status
    summary: str
    objects: list[str]


class Baseline(TypedDict):
    """`generated_at` is None if there is no earlier report yet."""

    generated_at: str | None
    findings: list[Finding]


class Comparison(TypedDict):
    generated_at: str | None
    new: list[Finding]
    fixed: list[Finding]
    # The earlier findings whose check could not be made this time.
    not_checked: list[Finding]


def baseline_of(reports: list[Report]) -> Baseline:
    findings = [finding for report in reports for cluster in report["clusters"] for finding in _findings(cluster)]
    return {"generated_at": min((report["generated_at"] for report in reports), default=None), "findings": findings}


def compare(baseline: Baseline, clusters: list[ClusterEntry]) -> Comparison:
    """A finding that has got worse is new. A cluster that this run left out is not compared."""
    comparison: Comparison = {"generated_at": baseline["generated_at"], "new": [], "fixed": [], "not_checked": []}
    if baseline["generated_at"] is None:
        return comparison
    earlier: dict[str, list[Finding]] = {}
    for finding in baseline["findings"]:
        earlier.setdefault(finding["cluster"], []).append(finding)
    for cluster in clusters:
        then, now = earlier.get(cluster["name"], []), list(_findings(cluster))
        comparison["new"] += _beyond(now, then, or_worse=True)
        for finding in _beyond(then, now, or_worse=False):
            comparison["fixed" if _was_checked(cluster, finding) else "not_checked"].append(finding)
    return comparison


def _findings(cluster: ClusterEntry) -> Iterator[Finding]:
    """One that is accepted is still there."""
    seen = set()
    for step in cluster["steps"]:
        for check in step["checks"]:
            evidence, key = check["evidence"], (check["id"], check["summary"])
            accepted, objects = evidence.get("accepted"), evidence.get("objects")
            status = accepted.get("status") if isinstance(accepted, dict) else check["status"]
            if status in ("warn", "unknown", "fail") and key not in seen:
                seen.add(key)
                names = list(map(str, objects)) if isinstance(objects, list) else []
                yield {"cluster": cluster["name"], "id": key[0], "status": status, "summary": key[1], "objects": names}


def _subjects(finding: Finding) -> list[str]:
    """Without objects, its first sentence tells one finding of a check from another. Counts and times do not."""
    sentence = re.split(r"[.:] ", finding["summary"].rstrip("."))[0]
    return finding["objects"] or [re.sub(r"(?<![\w-])\d[\d.]*|s\b", "", sentence)]


def _beyond(ours: list[Finding], theirs: list[Finding], *, or_worse: bool) -> Iterator[Finding]:
    """The part of each of our findings that theirs do not have."""
    ranks: dict[tuple[str, str], int] = {}
    for finding in theirs:
        for key in ((finding["id"], subject) for subject in _subjects(finding)):
            ranks[key] = max(ranks.get(key, 0), STATUSES.index(finding["status"]))
    for finding in ours:
        least = STATUSES.index(finding["status"]) if or_worse else 0
        if subjects := [each for each in _subjects(finding) if ranks.get((finding["id"], each), -1) < least]:
            yield finding | {"objects": subjects if finding["objects"] else []}


def _was_checked(cluster: ClusterEntry, earlier: Finding) -> bool:
    check_id = earlier["id"]
    statuses = [check["status"] for step in cluster["steps"] for check in step["checks"] if check["id"] == check_id]
    if statuses:
        return "unknown" not in statuses
    all_ended = all(step["outcome"] == "ok" for step in cluster["steps"])
    has_gaps = any(finding["status"] == "unknown" or finding["id"] == "same_cluster" for finding in _findings(cluster))
    return check_id in _ONLY_WITH_A_FINDING and all_ended and not has_gaps
