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
from datetime import datetime
from pathlib import Path
from typing import Any, cast, get_args

from ...module_utils._core.checks import STATUSES
from ...module_utils._core.dicts import Json, dig
from ...module_utils._core.errors import InputError
from ...module_utils._core.shapes import Each, Maybe, Nullable, misfit
from .._step import Outcome
from .document import FORMAT_VERSION, Report

ARTIFACT = "artifact:"
MAX_BYTES = 256 * 1024 * 1024
_PREFIX = "runbook_report"
_STEP = {
    "title": str,
    "module": Nullable(str),
    "started_at": str,
    "check_mode": bool,
    "outcome": get_args(Outcome),
    "severity": STATUSES,
    "error": Nullable(str),
    "checks": [{"id": str, "status": STATUSES, "summary": str, "remedy": str, "evidence": dict}],
    "changes": [{"action": str, "kind": str, "name": str, "before": Nullable(dict), "after": Nullable(dict)}],
    "facts": {"scope": Maybe({"ids": Each([str]), "waivers": [str]})},
}
_SHAPE = {
    "generated_at": str,
    "check_mode": bool,
    "finished": bool,
    "clusters": [{"name": str, "steps": [_STEP]}],
}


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


def exists(source: str, variables: Mapping[str, Any]) -> bool:
    source = source.strip()
    return bool(_parts(source, variables)) if source.startswith(ARTIFACT) else Path(source).expanduser().is_file()


def _parts(source: str, variables: Mapping[str, Any]) -> list[str]:
    pattern = re.compile(rf"{_PREFIX}_{_word(source.removeprefix(ARTIFACT))}_[0-9a-f]{{8}}")
    return [name for name in sorted(variables) if pattern.fullmatch(name)]


def read(source: str, variables: Mapping[str, Any]) -> list[Report]:
    """A file's report, or those of all slices of the job that left an artifact of that name."""
    source = source.strip()
    if not source.startswith(ARTIFACT):
        try:
            with Path(source).expanduser().open("rb") as file:
                return [_parsed(file.read(MAX_BYTES + 1), source)]
        except OSError as error:
            raise InputError(f"{source} cannot be read ({error.strerror})", "Give the path of a report.json.") from None
    try:
        packed = [base64.b64decode(variables[name]["report"]) for name in _parts(source, variables)]
        reports = [_parsed(zlib.decompressobj().decompress(each, MAX_BYTES + 1), source) for each in packed]
    except (ValueError, LookupError, TypeError, zlib.error):
        reports = []
    if not reports:
        remedy = "Run this in the workflow, after a job whose report_artifact has that name."
        raise InputError(f"No earlier job has left {source}", remedy)
    return reports


def _word(name: str) -> str:
    return re.sub(r"\W", "_", name.strip().lower(), flags=re.ASCII)


def _parsed(data: bytes, source: str) -> Report:
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is larger than 256 MiB", "Slice the fleet.")
    remedy = "Give the file as a run wrote it."
    try:
        report = json.loads(data)
    except (ValueError, RecursionError):
        report = None
    if dig(report, "format_version") != FORMAT_VERSION:
        raise InputError(f"{source} is not a report.json of format {FORMAT_VERSION}", remedy)
    times = [key for key in ("generated_at", "expires_at") if report.get(key) is not None and not _is_time(report[key])]
    if where := misfit(report, _SHAPE) or next(iter(times), None):
        raise InputError(f"{source} is damaged: {where} is missing or of the wrong type", remedy)
    return cast(Report, report)


def _is_time(value: Any) -> bool:
    try:
        return datetime.fromisoformat(value).tzinfo is not None
    except (ValueError, TypeError):
        return False
