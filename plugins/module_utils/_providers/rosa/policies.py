# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Upgrade policies: OCM's record of an upgrade that is to come, is under way, or has ended."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ..._clients.ocm import Ocm
from ..._core.dicts import Json, dig
from ..._core.errors import RunbookError
from ..._core.text import timestamp
from .wire import reading

# OCM wants the start more than five minutes ahead.
LEAD = timedelta(minutes=6)
# Red Hat's own clients schedule "now" this far ahead. A later start is somebody's maintenance window.
SOON = timedelta(minutes=10)


@dataclass(frozen=True)
class Policy:
    """An automatic one has a version only while a release is waiting."""

    schedule_type: str
    version: str | None
    state: str
    description: str
    next_run: datetime | None

    @property
    def started(self) -> bool:
        return self.state in ("started", "delayed")

    @property
    def live(self) -> bool:
        return self.started or self.state in ("pending", "scheduled")

    @property
    def due(self) -> bool:
        """Whether it is worth waiting for."""
        starts_soon = self.next_run is not None and self.next_run <= datetime.now(UTC) + SOON
        return self.started or (self.live and starts_soon)

    @property
    def progress(self) -> str:
        if self.next_run and not self.started:
            return f"{self.state} for {timestamp(self.next_run)}"
        return f"{self.state} ({self.description})" if self.description else self.state

    def __str__(self) -> str:
        return f"{self.schedule_type}, to {self.version or 'each new patch'}, {self.progress}"


def policies_at(ocm: Ocm, subject: str, path: str, *, classic: bool = False) -> list[Policy]:
    """In the order of their starts. On Classic, add-ons have policies too, and a state is a resource of its own."""
    documents = ocm.items(f"list the upgrade policies of {subject}", path)
    if classic:
        own = [each for each in documents if each.get("upgrade_type") == "OSD"]
        states = [ocm.get(f"read an upgrade policy of {subject}", f"{path}/{each['id']}/state") for each in own]
        documents = [each | {"state": state} for each, state in zip(own, states, strict=True) if state]
    with reading(f"an upgrade policy of {subject}"):
        return [_read(each) for each in sorted(documents, key=lambda each: each.get("next_run") or "")]


def manual_policy(upgrade_type: str, version: str) -> Json:
    start = timestamp(datetime.now(UTC) + LEAD)
    return {"schedule_type": "manual", "upgrade_type": upgrade_type, "version": version, "next_run": start}


def not_carried_out(doing: str, own: list[Policy]) -> RunbookError:
    """`own` are the policies to the wanted version, of which none is due."""
    if not own:
        reason = "its policy was deleted"
    elif own[-1].live:
        reason = f"its policy is now {own[-1].progress}"
    else:
        reason = own[-1].description or f"its policy has the state {own[-1].state}"
    return RunbookError(
        f"ROSA accepted the request to {doing}, but did not carry it out: {reason}",
        "See the cluster's service log at console.redhat.com, remove the cause and run again.",
        code="operation_failed",
    )


def _read(document: Json) -> Policy:
    start = document.get("next_run")
    return Policy(
        schedule_type=document.get("schedule_type") or "manual",
        version=document.get("version"),
        state=dig(document, "state", "value") or "pending",
        description=(dig(document, "state", "description") or "").rstrip("."),
        next_run=datetime.fromisoformat(start).astimezone(UTC) if start else None,
    )
