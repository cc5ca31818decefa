# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The content of `report.json`, from which the other two formats are rendered. docs/report.md describes it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict
from datetime import UTC, datetime

from ...module_utils._core.checks import Status, worst
from ...module_utils._core.data import Json, timestamp
from .._evidence import Step

FORMAT_VERSION = 1
_OUTCOMES: dict[str, Status] = {"ok": "pass", "unfinished": "unknown", "failed": "fail"}


def build(steps: list[Step], *, title: str, check_mode: bool, finished: bool) -> Json:
    by_host = defaultdict(list)
    for step in steps:
        by_host[step.host].append(step)
    clusters = [_cluster(host, by_host[host]) for host in sorted(by_host)]
    floor: Status = "pass" if finished and clusters else "unknown"
    return {
        "format_version": FORMAT_VERSION,
        "title": title,
        "generated_at": timestamp(datetime.now(UTC)),
        "check_mode": check_mode,
        "finished": finished,
        "verdict": worst([floor, *(cluster["verdict"] for cluster in clusters)]),
        "clusters": clusters,
    }


def _cluster(host: str, steps: list[Step]) -> Json:
    statuses = [_OUTCOMES[step.outcome] for step in steps]
    statuses += [check["status"] for step in steps for check in step.checks]
    return {
        "name": host,
        "verdict": worst(statuses),
        "steps": [{key: value for key, value in asdict(step).items() if key not in ("key", "host")} for step in steps],
    }
