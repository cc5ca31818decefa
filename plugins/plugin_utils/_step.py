# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One task on one host, as the record of the run holds it."""

from __future__ import annotations

import hashlib
import json
import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal

from ..module_utils._core.checks import Check, Status
from ..module_utils._core.dicts import Json
from ..module_utils._core.mode import Mode
from ..module_utils._core.plan import Change
from ..module_utils._core.runner import severity

Outcome = Literal["unfinished", "ok", "failed"]

_NOT_FACTS = {
    *("ansible_facts", "changed", "deprecations", "diff", "exception", "failed", "invocation", "msg", "warnings"),
    *("changes", "checks", "failure", "progress", "query_result", "verdict"),
}
# The modules with which users record their own findings and changes.
OWN_CHECK, OWN_CHANGE = "check", "change"
# The modules that change a list of pools, and return them as `nodepools`.
POOL_LISTS = ("nodepool_set", "infra_nodepools")
_HIDDEN = "is hidden by no_log."


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Step:
    """`module` is None for a finding of the control node's own, and for the failure of a task that is not ours."""

    host: str
    title: str
    module: str | None = None
    mode: Mode = Mode.APPLY
    no_log: bool = False
    # A step replaces an earlier one that has the same key.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    started_at: str = field(default_factory=_now)
    # Which of the host's plans it belongs to. Only a role's changing step that does not write belongs to one.
    plan: int | None = None
    # It tells the steps of one task apart, as for the items of a loop.
    item: str = ""
    # It was not run, as its cluster is only planned.
    postponed: bool = False
    outcome: Outcome = "unfinished"
    # The status that the outcome counts as.
    severity: Status = "unknown"
    error: str | None = None
    checks: list[Check] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    facts: Json = field(default_factory=dict)

    @classmethod
    def parse(cls, data: bytes) -> Step:
        stored = json.loads(data)
        stored["mode"] = Mode(stored["mode"])
        stored["checks"] = [Check(**check) for check in stored["checks"]]
        stored["changes"] = [Change(**change) for change in stored["changes"]]
        return cls(**stored)

    @property
    def is_look(self) -> bool:
        return self.module == OWN_CHECK or (self.module or "").endswith("_info")

    @property
    def is_changing(self) -> bool:
        return self.module is not None and not self.is_look

    def repeats(self, other: Step) -> bool:
        return (self.module, self.title, self.item) == (other.module, other.title, other.item)

    def ended(self, result: Json) -> Step:
        checks = [Check(**check) for check in result.get("checks", [])]
        changes = [Change(**change) for change in result["changes"]] if "changes" in result else self.changes
        facts = {key: value for key, value in result.items() if key not in _NOT_FACTS and not key.startswith("_")}
        step = replace(self, checks=checks, changes=changes, facts=facts)
        if not result.get("failed") and "failure" not in result:
            return replace(step, outcome="ok", severity="pass")
        status = severity(result, has_written=self.mode.writes and bool(changes))
        return replace(step, outcome="failed", severity=status, error=str(result.get("msg")))

    def shown(self) -> Step:
        """What the output and the report may have. Under no_log that is how it went, and none of its values."""
        if not self.no_log:
            return self
        checks = [Check(check.id, check.status, f"The check {check.id} {_HIDDEN}") for check in self.checks]
        changes = [Change(change.action, change.kind, "(hidden)", None, None) for change in self.changes]
        error = f"The error of '{self.title}' {_HIDDEN}" if self.error else None
        return replace(self, error=error, checks=checks, changes=changes, facts={})


def finding(host: str, title: str, check: Check) -> Step:
    """A check of the control node's own. It replaces an earlier one of its kind."""
    return Step(host, title, key=check.id, outcome="ok", severity="pass", checks=[check])


def loop_item(task: Any, variables: Json) -> str:
    return digest(variables.get(variables["ansible_loop_var"])) if task.loop and "ansible_loop_var" in variables else ""


def look_key(module: str, arguments: Json) -> str:
    """Looking at the same thing again replaces the earlier look, so that what was repaired is not reported."""
    subject = {name: value for name, value in arguments.items() if name != "fail_on"}
    return digest(module, subject)


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]
