# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Reports of other runs: as files, or as the artifacts that one AAP job hands to the next."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from ...module_utils._core.dicts import Json
from ...module_utils._core.errors import InputError
from .document import FORMAT_VERSION, ChangeEntry, Report

ARTIFACT = "artifact:"
MAX_BYTES = 256 * 1024 * 1024
_PREFIX = "runbook_report"


def artifact(report: Report, name: str) -> Json:
    """For set_stats. Jobs that run side by side overwrite equal keys, so this has a word from the job's own clusters.

    The report is packed: it is large, and an artifact becomes a variable, in which a cluster's text must not stand.
    """
    clusters = report["clusters"]
    own = hashlib.sha256(min((each["name"] for each in clusters), default="").encode()).hexdigest()[:8]
    summary: Json = {
        "verdict": report["verdict"],
        "check_mode": report["check_mode"],
        "clusters": {each["name"]: each["verdict"] for each in clusters},
    }
    if name:
        summary["report"] = base64.b64encode(zlib.compress(json.dumps(report).encode())).decode()
    return {f"{_PREFIX}_{_word(name) or 'summary'}_{own}": summary}


def read(source: str, variables: Mapping[str, Any]) -> list[Report]:
    """A file's report, or those of all slices of the job that left an artifact of that name."""
    source = source.strip()
    if not source.startswith(ARTIFACT):
        try:
            with Path(source).expanduser().open("rb") as file:
                return [_parsed(file.read(MAX_BYTES + 1), source)]
        except OSError as error:
            raise InputError(f"{source} cannot be read ({error.strerror})", "Give the path of a report.json.") from None
    pattern = re.compile(rf"{_PREFIX}_{_word(source.removeprefix(ARTIFACT))}_[0-9a-f]{{8}}")
    try:
        packed = [base64.b64decode(variables[name]["report"]) for name in sorted(variables) if pattern.fullmatch(name)]
        reports = [_parsed(zlib.decompressobj().decompress(each, MAX_BYTES + 1), source) for each in packed]
    except (ValueError, LookupError, TypeError, zlib.error):
        reports = []
    if not reports:
        remedy = "Run this in the workflow, after a job whose report_artifact has that name."
        raise InputError(f"No earlier job has left {source}", remedy)
    return reports


def approved_changes(source: str, variables: Mapping[str, Any], host: str) -> list[ChangeEntry]:
    """None for a host that the plan does not have."""
    reports = read(source, variables)
    if not all(report["check_mode"] and report["finished"] for report in reports):
        raise InputError(
            f"{source} is not the report of a finished --check run", "Plan again, and keep that report.json."
        )
    own = [cluster for report in reports for cluster in report["clusters"] if cluster["name"] == host]
    return [change for cluster in own for step in cluster["steps"] for change in step["changes"]]


def _word(name: str) -> str:
    return re.sub(r"\W", "_", name.strip().lower(), flags=re.ASCII)


def _parsed(data: bytes, source: str) -> Report:
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is larger than 256 MiB", "Slice the fleet.")
    try:
        report = json.loads(data)
        known = report["format_version"] == FORMAT_VERSION and all("steps" in each for each in report["clusters"])
    except (ValueError, LookupError, TypeError, RecursionError):
        known = False
    if not known:
        raise InputError(
            f"{source} is not a report.json of format {FORMAT_VERSION}", "Give the file as a run wrote it."
        )
    return cast(Report, report)
