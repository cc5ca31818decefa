# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The record of the run: each host's steps. Verdicts, the rollout, later steps and the report all come from it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ansible import constants

from ..module_utils._core.checks import Status
from ..module_utils._core.files import write_atomically
from ..module_utils._core.mode import Mode
from ._step import Step, digest


class RunRecord:
    """A folder for each host and a file for each step, so that Ansible's workers need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._hosts = folder / "hosts"
        self._hosts.mkdir(parents=True, exist_ok=True)

    @classmethod
    def of_this_run(cls) -> RunRecord:
        """Ansible makes this private folder anew for each process, shares it with its workers, and removes it."""
        return cls(Path(constants.DEFAULT_LOCAL_TMP) / "runbook-record")

    def host(self, name: str) -> HostRecord:
        return HostRecord(name, self._hosts / digest(name))

    def count_hosts(self) -> int:
        return len(os.listdir(self._hosts))

    def steps(self) -> list[Step]:
        return _read(self._hosts.glob("*/*.json"))


class HostRecord:
    """A host runs one task at a time, so its steps are read once and kept."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._folder = name, folder
        self.steps = _read(folder.glob("*.json"))

    def save(self, step: Step) -> Step:
        self._folder.mkdir(exist_ok=True)
        # asdict would first copy the facts, which can have thousands of rows.
        write_atomically(self._path(step), json.dumps(step, default=vars))
        others = [each for each in self.steps if each.key != step.key]
        self.steps = sorted([*others, step], key=lambda each: each.started_at)
        return step

    def remove(self, step: Step) -> None:
        self._path(step).unlink()
        self.steps = [each for each in self.steps if each.key != step.key]

    def begin(self, step: Step, *, in_role: bool = False) -> Step:
        """Save a step as unfinished, in place of the earlier ones that it makes out of date."""
        if in_role and step.is_changing and not step.mode.writes:
            step = replace(step, plan=self._plan_number(step))
        for earlier in [each for each in self.steps if _supersedes(step, each)]:
            self.remove(earlier)
        return self.save(step)

    def stopped(self, title: str, error: str, severity: Status = "fail", no_log: bool = False) -> None:
        """Record the failure of a task, unless it is one of our modules and has recorded that itself."""
        recorded = [step for step in self.steps if step.outcome == "failed"]
        if recorded and (recorded[-1] is self.steps[-1] or recorded[-1].title == title):
            return
        self.save(Step(self.name, title, no_log=no_log, outcome="failed", severity=severity, error=error))

    def latest_plan(self) -> list[Step]:
        """The steps of the plan that was made last, less those that have been taken since."""
        number = self._latest_plan_number()
        return [step for step in self.steps if step.plan == number]

    def plan_before(self, step: Step) -> list[Step]:
        """The earlier steps of the plan that a step goes on with. There are none if it begins a new plan."""
        plan = self.latest_plan()
        if not plan or plan[0].mode is not step.mode or any(step.repeats(each) for each in plan):
            return []
        since = self.steps[self.steps.index(plan[0]) :]
        if any(each.is_changing and each.mode.writes for each in since):
            return []
        return plan

    def _plan_number(self, step: Step) -> int:
        return self._latest_plan_number() + (0 if self.plan_before(step) else 1)

    def _latest_plan_number(self) -> int:
        return max((step.plan or 0 for step in self.steps), default=0)

    def _path(self, step: Step) -> Path:
        return self._folder / f"{step.key}.json"


def _supersedes(step: Step, earlier: Step) -> bool:
    if not step.is_changing:
        return False
    if earlier.postponed and step.mode.writes:
        return True
    if not earlier.is_changing:
        return False
    if earlier.mode is Mode.CHECK:
        return step.mode.writes and (step.module, step.item) == (earlier.module, earlier.item)
    if earlier.mode is Mode.PLAN and earlier.outcome == "ok" and step.plan not in (None, earlier.plan):
        return True
    return not earlier.mode.writes and step.repeats(earlier)


def _read(paths: Iterable[Path]) -> list[Step]:
    steps = []
    for path in paths:
        # Another worker may just have replaced a plan.
        with suppress(FileNotFoundError):
            steps.append(Step.parse(path.read_bytes()))
    return sorted(steps, key=lambda step: step.started_at)
