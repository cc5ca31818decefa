# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Findings that the user has accepted, each for a reason and until a day."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase

from .checks import Check
from .dicts import Json
from .errors import InputError
from .input_values import about, day

ACCEPTED_OPTIONS: Json = {
    "accepted": {
        "type": "list",
        "elements": "dict",
        "default": [],
        "options": {
            "check": {"type": "str", "required": True},
            "objects": {"type": "list", "elements": "str"},
            "reason": {"type": "str", "required": True},
            "until": {"type": "raw", "required": True},
        },
    }
}


@dataclass(frozen=True)
class Acceptance:
    check: str
    # Patterns for the names in a finding's `evidence.objects`. With none, all of the check's findings are meant.
    objects: list[str]
    reason: str
    until: date

    def names(self, name: str) -> bool:
        if not self.objects:
            return True
        return bool(name) and any(fnmatchcase(name.lower(), pattern) for pattern in self.objects)


def read_acceptances(entries: list[Json] | None) -> list[Acceptance]:
    acceptances = []
    for entry in entries or []:
        check, reason = entry["check"].strip().lower(), entry["reason"].strip().rstrip(".")
        with about(f"The accepted finding {check}"):
            if not reason:
                raise InputError("its reason is empty", "Say why it is accepted.")
            objects = [name.strip().lower() for name in entry["objects"] or []]
            if entry["objects"] is not None and not any(objects):
                raise InputError("its objects are empty", "Name them, or leave objects out to accept every one.")
            acceptances.append(Acceptance(check, objects, reason, day(entry["until"], "until")))
    return acceptances


def accept(check: Check, acceptances: list[Acceptance]) -> Check:
    """An accepted finding passes, and keeps its own status in `evidence.accepted`."""
    own = [each for each in acceptances if each.check == check.id]
    if not own or check.status in ("pass", "deferred") or "not_accepted" in check.evidence:
        return check
    today = datetime.now(UTC).date()
    valid = [each for each in own if each.until >= today]
    # A finding that names no object is covered only by an entry that names none.
    objects = check.evidence.get("objects") or [""]
    rest = [name for name in objects if not any(each.names(name) for each in valid)]
    if not rest:
        used = [each for each in valid if any(map(each.names, objects))]
        reason, until = "; ".join(dict.fromkeys(each.reason for each in used)), min(each.until for each in used)
        note = {"status": check.status, "reason": reason, "until": until.isoformat()}
        summary = f"{check.summary} This is accepted until {until}: {reason}."
        return replace(check, status="pass", summary=summary, evidence=check.evidence | {"accepted": note})
    ended = [each.until for each in own if each.until < today and any(map(each.names, rest))]
    summary = f"{check.summary} Its acceptance ended on {max(ended)}." if ended else check.summary
    return replace(check, summary=summary, evidence=check.evidence | {"not_accepted": list(filter(None, rest))})
