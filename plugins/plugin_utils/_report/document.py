# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The content of `report.json`, from which the other formats are rendered. docs/report.md describes it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from ...module_utils._core.checks import Rule, Status, worst
from ...module_utils._core.dicts import Json
from ...module_utils._core.text import timestamp
from .._evidence import TaskRecord

FORMAT_VERSION = 1
REPORTED = Rule("reported", "Each cluster that a merged report should have is in one of its parts.")


def build(
    steps: list[TaskRecord],
    *,
    title: str,
    check_mode: bool,
    finished: bool,
    customer: str = "",
    others: Sequence[Json] = (),
    expected: Iterable[str] = (),
) -> Json:
    """`others` are reports to merge with this run's steps."""
    by_host: dict[str, list[Json]] = defaultdict(list)
    for cluster in (cluster for report in others for cluster in report["clusters"]):
        by_host[cluster["name"]] = _after(by_host[cluster["name"]], cluster["steps"])
    for step in steps:
        by_host[step.host].append(_entry(step))
    for host in (host for host in expected if host not in by_host):
        check = REPORTED.unknown("No job reported on this cluster.", "See whether the job that had it ended early.")
        by_host[host].append(
            _entry(TaskRecord("", host, "Merge", None, "", False, "ok", "pass", checks=[asdict(check)]))
        )
    clusters: list[Json] = [
        {"name": host, "verdict": verdict(by_host[host]), "steps": by_host[host]} for host in sorted(by_host)
    ]
    finished = finished and all(report["finished"] for report in others)
    floor: Status = "pass" if finished and clusters else "unknown"
    return {
        "format_version": FORMAT_VERSION,
        "title": title,
        "customer": customer,
        "generated_at": timestamp(datetime.now(UTC)),
        "check_mode": check_mode or bool(others and all(report["check_mode"] for report in others)),
        "finished": finished,
        "verdict": worst([floor, *(cluster["verdict"] for cluster in clusters)]),
        "clusters": clusters,
    }


def verdict(steps: list[Json]) -> Status:
    return worst(status for step in steps for status in (step["severity"], *(c["status"] for c in step["checks"])))


def _entry(step: TaskRecord) -> Json:
    return {key: value for key, value in asdict(step.shown()).items() if key not in ("key", "host", "no_log")}


def _after(earlier: list[Json], later: list[Json]) -> list[Json]:
    """What a later job has looked at or planned again is its to tell. What was changed stays."""
    again = {(step["module"], step["title"]) for step in later}

    def lasts(step: Json) -> bool:
        looked = step["check_mode"] or not (step["changes"] or step["error"])
        return not (looked and (step["module"], step["title"]) in again)

    return [*filter(lasts, earlier), *later]
