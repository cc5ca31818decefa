# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The fleet's versions before and after an upgrade, and what stands in each cluster's way."""

from __future__ import annotations

import textwrap

from ...module_utils._core.dicts import Json
from ...module_utils._core.text import listing
from .document import ClusterEntry, Report, StepEntry
from .tables import Table

_HEADER = ["Cluster", "Before", "Target", "Now", "Support ends", "State", "Blockers"]
# The whole error is among the findings.
_MOST_CHARACTERS = 160


def table(document: Report) -> Table | None:
    rows = [row for cluster in document["clusters"] if (row := _row(cluster))]
    return Table("Upgrades", _HEADER, rows) if rows else None


def _row(cluster: ClusterEntry) -> list[str] | None:
    steps = [step for step in cluster["steps"] if step["module"] == "cluster_upgrade"]
    if not steps:
        return None
    first, last = _versions(steps[0]), _versions(steps[-1])
    values = [first.get("previous_version") or first.get("version")]
    values += [last.get(key) for key in ("target_version", "version", "end_of_life")]
    return [cluster["name"], *(value or "unknown" for value in values), _state(steps), _blockers(steps[-1])]


def _versions(step: StepEntry) -> Json:
    """A task that its preflight has stopped returns only its checks."""
    said = next((check["evidence"] for check in step["checks"] if check["id"] == "upgrade_steps"), {})
    return said | step["facts"]


def _state(steps: list[StepEntry]) -> str:
    last = steps[-1]
    has_begun = any(step["changes"] and not step["check_mode"] for step in steps)
    if last["outcome"] == "failed":
        is_resumed = any(check["id"] == "upgrade_progress" for check in last["checks"])
        return "stopped" if has_begun or is_resumed else "blocked"
    if last["outcome"] == "unfinished" or any(_is_under_way(step) for step in steps[-2:]):
        return "under way"
    if not last["facts"].get("finished"):
        return "planned"
    if any(check["id"] == "pools_left" for check in last["checks"]):
        return "pools behind"
    return "upgraded" if has_begun else "up to date"


def _is_under_way(step: StepEntry) -> bool:
    return not step["check_mode"] and step["facts"].get("finished") is False


def _blockers(step: StepEntry) -> str:
    names = dict.fromkeys(check["id"] for check in step["checks"] if check["status"] in ("fail", "unknown"))
    if step["error"] and not names:
        return textwrap.shorten(step["error"], _MOST_CHARACTERS, placeholder=" ...")
    return listing(names, 20)
