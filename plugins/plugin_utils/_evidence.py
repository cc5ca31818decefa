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

from ..module_utils._core.data import Json
from ..module_utils._core.files import write_atomically

_NOT_FACTS = {
    *("ansible_facts", "changed", "deprecations", "diff", "exception", "failed", "invocation", "msg", "warnings"),
    *("changes", "checks", "failure", "progress", "query_result", "verdict"),
}


@dataclass(frozen=True)
class Step:
    """One task on one host. Its `outcome` is `unfinished`, `ok` or `failed`."""

    key: str
    host: str
    title: str
    module: str | None
    started_at: str
    check_mode: bool = False
    outcome: str = "unfinished"
    error: str | None = None
    checks: list[Json] = field(default_factory=list)
    changes: list[Json] = field(default_factory=list)
    facts: Json = field(default_factory=dict)


class Evidence:
    """A file for each step, so that forks need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)

    @classmethod
    def of_this_run(cls) -> Evidence:
        """Ansible makes this private folder anew for each process, shares it with its forks, and removes it."""
        return cls(Path(constants.DEFAULT_LOCAL_TMP) / "runbook-evidence")

    def begin(self, host: str, title: str, module: str, arguments: Json, check_mode: bool) -> Step:
        """Looking at the same thing again replaces the earlier look, so that what was repaired is not reported.

        In the same way a real run of a module replaces its rehearsal in check mode.
        """
        rehearsal = f"rehearsal-{_digest(host, module)}"
        if not module.endswith("_info") and not check_mode:
            for path in self.folder.glob(f"step-{rehearsal}-*.json"):
                path.unlink()
        if module.endswith("_info"):
            key = _digest(host, module, arguments)
        else:
            key = f"{rehearsal}-{uuid.uuid4().hex}" if check_mode else uuid.uuid4().hex
        return self._save(Step(key, host, title, module, _now(), bool(check_mode)))

    def end(self, step: Step, result: Json) -> Step:
        step = replace(step, checks=result.get("checks", []), changes=result.get("changes", []))
        facts = {key: value for key, value in result.items() if key not in _NOT_FACTS and not key.startswith("_")}
        if result.get("failed"):
            return self._save(replace(step, outcome="failed", error=str(result.get("msg")), facts=facts))
        return self._save(replace(step, outcome="ok", facts=facts))

    def stopped(self, host: str, title: str, error: str) -> None:
        """Record a failure, unless it is that of one of our modules, which has been recorded."""
        outcomes = [step.outcome for step in self.steps() if step.host == host]
        if outcomes[-1:] != ["failed"]:
            self._save(Step(uuid.uuid4().hex, host, title, None, _now(), outcome="failed", error=error))

    def files(self) -> list[Path]:
        return list(self.folder.glob("step-*.json"))

    def steps(self) -> list[Step]:
        steps = []
        for path in self.files():
            # Another fork may just have removed a rehearsal.
            with suppress(FileNotFoundError):
                steps.append(Step(**json.loads(path.read_bytes())))
        return sorted(steps, key=lambda step: step.started_at)

    def _save(self, step: Step) -> Step:
        write_atomically(self.folder / f"step-{step.key}.json", json.dumps(asdict(step)))
        return step


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
