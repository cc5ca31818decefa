# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options that hold a changing task to `openshift_approved_plan`, and to the other rules of a change window."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..module_utils._core.approval import PLAN_AGAIN
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError
from ..module_utils._core.files import write_atomically
from ._record import RunRecord
from ._report import stored
from ._report.document import ClusterEntry, Report, expiry, plan_digest
from ._step import digest


def window_options(stated: Json, variables: Mapping[str, Any], template: Callable[[Any], Any]) -> Json:
    """Those that the task does not state itself. They hold in a user's own tasks too."""
    values = {name: template(variables.get(f"openshift_{name}")) for name in ("require_plan", "deadline")}
    options = {name: value for name, value in values.items() if value not in (None, "")}
    if "deadline" in options:
        # YAML reads it as a time.
        options["deadline"] = str(options["deadline"])
    source = str(template(variables.get("openshift_approved_plan")) or "").strip()
    if source and "approved_changes" not in stated:
        hours = template(variables.get("openshift_plan_valid_hours"))
        by_host = _read_once(source, variables, hours)
        options |= by_host.get(variables["inventory_hostname"], {"approved_changes": []})
    return options


def approved_by_host(source: str, variables: Mapping[str, Any], valid_hours: Any = None) -> dict[str, Json]:
    """For each host of a plan, the options `approved_changes` and `approved_scope`."""
    by_host = {}
    for report in stored.read(source, variables):
        own_digest = _require_usable(report, source, valid_hours)
        for cluster in report["clusters"]:
            scope = _scope(cluster) if "collection_version" in report else {}
            changes = [change for step in cluster["steps"] if step["check_mode"] for change in step["changes"]]
            by_host[cluster["name"]] = {"approved_changes": changes, "approved_scope": scope | {"digest": own_digest}}
    return by_host


def _read_once(source: str, variables: Mapping[str, Any], valid_hours: Any) -> dict[str, Json]:
    """A fleet's plan is large. And one that is valid when a run begins stays so until that run ends."""
    written = None
    with suppress(OSError):
        written = Path(source).expanduser().stat().st_mtime_ns
    kept = RunRecord.of_this_run().folder / f"plan-{digest(source, written, valid_hours)}.json"
    if not kept.exists():
        write_atomically(kept, json.dumps(approved_by_host(source, variables, valid_hours)))
    return dict(json.loads(kept.read_bytes()))


def _require_usable(report: Report, source: str, valid_hours: Any) -> str:
    """Returns the plan's digest."""
    if not (report["check_mode"] and report["finished"]):
        raise InputError(
            f"{source} is not the report of a finished --check run", "Plan again, and keep that report.json."
        )
    actual = plan_digest(report["clusters"], report.get("expires_at"))
    if report.get("plan_digest") not in (None, actual):
        remedy = f"{PLAN_AGAIN} To use it as it is now, take plan_digest out of it."
        raise InputError(f"{source} was edited after it was written: its plan_digest does not fit", remedy)
    for end in filter(None, [report.get("expires_at"), expiry(report["generated_at"], valid_hours)]):
        if datetime.fromisoformat(end) <= datetime.now(UTC):
            raise InputError(f"The plan {source} expired at {end}", PLAN_AGAIN)
    return actual


def _scope(cluster: ClusterEntry) -> Json:
    ids: dict[str, list[str]] = {}
    waivers = []
    for scope in filter(None, (step["facts"].get("scope") for step in cluster["steps"] if step["check_mode"])):
        waivers += scope["waivers"]
        for kind, values in scope["ids"].items():
            ids[kind] = sorted({*ids.get(kind, []), *values})
    return {"ids": ids, "waivers": sorted(set(waivers))}
