# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The results of this run's tasks, kept for the report as they arrive."""

from __future__ import annotations

import hashlib
import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from ansible import constants

from ..module_utils._core.checks import Check, Status, worst
from ..module_utils._core.dicts import Json
from ..module_utils._core.files import write_atomically
from ..module_utils._core.plan import Change

_NOT_FACTS = {
    *("ansible_facts", "changed", "deprecations", "diff", "exception", "failed", "invocation", "msg", "warnings"),
    *("changes", "checks", "failure", "progress", "query_result", "verdict"),
}
_PLAN, _REHEARSAL = "plan", "rehearsal"
_HIDDEN = "is hidden by no_log."


@dataclass(frozen=True)
class TaskRecord:
    """One task on one host. Its `outcome` is `unfinished`, `ok` or `failed`, and `severity` is what that counts as."""

    key: str
    host: str
    title: str
    module: str | None
    started_at: str
    check_mode: bool = False
    outcome: str = "unfinished"
    severity: Status = "unknown"
    error: str | None = None
    checks: list[Json] = field(default_factory=list)
    changes: list[Json] = field(default_factory=list)
    facts: Json = field(default_factory=dict)
    no_log: bool = False

    def shown(self) -> TaskRecord:
        """What the output and the report may have. Under no_log that is how it went, and none of its values."""
        if not self.no_log:
            return self
        checks = [
            asdict(Check(each["id"], each["status"], f"The check {each['id']} {_HIDDEN}")) for each in self.checks
        ]
        changes = [asdict(Change(each["action"], each["kind"], "(hidden)", None, None)) for each in self.changes]
        error = f"The error of '{self.title}' {_HIDDEN}" if self.error else None
        return replace(self, error=error, checks=checks, changes=changes, facts={})

    @property
    def planning(self) -> bool:
        """Whether it is part of a plan of the whole host, as an audit or a preflight makes."""
        return f"-{_PLAN}-" in self.key


class Evidence:
    """A file for each step, so that forks need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)

    @classmethod
    def of_this_run(cls) -> Evidence:
        """Ansible makes this private folder anew for each process, shares it with its forks, and removes it."""
        return cls(Path(constants.DEFAULT_LOCAL_TMP) / "runbook-evidence")

    def begin(
        self,
        host: str,
        title: str,
        module: str,
        arguments: Json,
        check_mode: bool,
        planning: bool = False,
        no_log: bool = False,
    ) -> TaskRecord:
        """Looking at the same thing again replaces the earlier look, so that what was repaired is not reported.

        In the same way a plan replaces an earlier one, and a real run of a module its runs in check mode.
        """
        if module.endswith("_info"):
            key = _digest(module, arguments)
        elif check_mode:
            key = f"{module}-{_PLAN}-{_digest(title)}" if planning else f"{module}-{_REHEARSAL}-{uuid.uuid4().hex}"
        else:
            key = uuid.uuid4().hex
            for path in self._folder_of(host).glob(f"{module}-*.json"):
                path.unlink()
        return self._save(TaskRecord(key, host, title, module, _now(), bool(check_mode), no_log=no_log))

    def accepted(self, step: TaskRecord, change: Json) -> TaskRecord:
        """So that the report of a run that is interrupted has the change."""
        return self._save(replace(step, changes=[*step.changes, change]))

    def end(self, step: TaskRecord, result: Json) -> TaskRecord:
        step = replace(step, checks=result.get("checks", []), changes=result.get("changes", step.changes))
        facts = {key: value for key, value in result.items() if key not in _NOT_FACTS and not key.startswith("_")}
        if not result.get("failed"):
            return self._save(replace(step, outcome="ok", severity="pass", facts=facts))
        failure, severity = result.get("failure") or {}, worst(check["status"] for check in step.checks)
        unread = failure.get("unreadable") or (failure.get("code") == "preflight" and severity == "unknown")
        severity = "unknown" if unread and (step.check_mode or not step.changes) else "fail"
        return self._save(replace(step, outcome="failed", severity=severity, error=str(result.get("msg")), facts=facts))

    def note(self, host: str, title: str, check: Check) -> None:
        """A finding of the control node's own. It replaces an earlier one of its kind."""
        self._save(
            TaskRecord(check.id, host, title, None, _now(), outcome="ok", severity="pass", checks=[asdict(check)])
        )

    def stopped(self, host: str, title: str, error: str, no_log: bool = False) -> None:
        """Record a failure, unless one of our modules has. One that only quotes checks is as bad as they are."""
        steps = self.steps(host)
        if steps and steps[-1].outcome == "failed":
            return
        quoted = [check["status"] for step in steps for check in step.checks if check["summary"] in error]
        severity = worst(quoted) if worst(quoted) != "pass" else "fail"
        step = TaskRecord(uuid.uuid4().hex, host, title, None, _now(), outcome="failed", severity=severity, error=error)
        # An error that quotes a hidden check is hidden too.
        quotes_hidden = any(check["summary"] in error for each in steps if each.no_log for check in each.checks)
        self._save(replace(step, no_log=no_log or quotes_hidden))

    def hosts(self) -> int:
        return sum(path.is_dir() for path in self.folder.iterdir())

    def steps(self, host: str | None = None) -> list[TaskRecord]:
        steps = []
        for path in self.folder.glob(f"{'*' if host is None else _digest(host)}/*.json"):
            # Another fork may just have removed a rehearsal.
            with suppress(FileNotFoundError):
                steps.append(TaskRecord(**json.loads(path.read_bytes())))
        return sorted(steps, key=lambda step: step.started_at)

    def _folder_of(self, host: str) -> Path:
        return self.folder / _digest(host)

    def _save(self, step: TaskRecord) -> TaskRecord:
        self._folder_of(step.host).mkdir(exist_ok=True)
        write_atomically(self._folder_of(step.host) / f"{step.key}.json", json.dumps(asdict(step)))
        return step


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
