# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The control node's side of every module: its mode, its arguments in our roles, live progress, and the record."""

from __future__ import annotations

import json
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.utils.display import Display

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError, RunbookError
from ..module_utils._core.mode import Mode
from ..module_utils._core.plan import Change
from ..module_utils._core.runner import Stream
from ..module_utils._core.text import one_line
from ._approved_plan import window_options
from ._arguments import from_host_variables, hide_contents
from ._claims import held_apart
from ._in_worker import preload
from ._launcher import Launcher, as_text, failed
from ._modes import MODE_VARIABLE, mode_of
from ._record import HostRecord, RunRecord
from ._report import files, terminal
from ._report.narrator import Narrator
from ._step import Step, look_key, loop_item
from ._supplies import Supplies
from ._variables import known_names, refuse_misspelt_guards

COLLECTION = "runbook.openshift"


class ModuleAction(Launcher):
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = task_vars or {}
        in_role = self._is_in_role(variables)
        record = RunRecord.of_this_run().host(variables["inventory_hostname"])
        try:
            step = self._step(variables)
            arguments = self._arguments(variables, step.mode, in_role)
        except RunbookError as error:
            return failed(error)
        if step.is_look:
            step = replace(step, key=look_key(str(step.module), arguments))
        if in_role:
            supplies = Supplies.before(step, record)
            if reason := self._why_not_now(step, arguments, supplies, record):
                return {"changed": False, "skipped": True, "skip_reason": reason}
            arguments = supplies.complete(self.module.SPEC, arguments)
        self._task.args = arguments
        if self._task.async_val:
            return self.launch(variables, step.mode, lambda _stream, _line: None)

        earlier = list(record.steps)
        live = _LiveStep(record, record.begin(step, in_role=in_role))
        result = held_apart(step, arguments, self._launched(variables, record, live, in_role=in_role))
        ended = self.record_result(record, live.step, result)
        live.end()
        if not in_role:
            return result
        has_summary = files.is_begun(RunRecord.of_this_run())
        for line in terminal.lines(ended, earlier, verbose=Display().verbosity > 0, has_summary=has_summary):
            live.say(line)
        if result.get("failed"):
            # Ansible prints all of a failed result. These are in the report, and would bury the message.
            return {key: value for key, value in result.items() if key not in ("checks", "progress")}
        # For the tasks of a role that are not ours, and so are not held to the mode.
        return result | {"applied": step.mode.writes}

    def record_result(self, record: HostRecord, step: Step, result: Json) -> list[Step]:
        return [record.save(step.ended(result))]

    def _launched(self, variables: Json, record: HostRecord, live: _LiveStep, *, in_role: bool) -> Json:
        """In a role an unreachable host fails, so that `rescue` sees it. Ansible would only drop it from the play."""
        try:
            return self.launch(variables, live.step.mode, live.follow)
        except AnsibleConnectionFailure as error:
            cause = f"The host that runs the modules cannot be reached: {one_line(str(error)).strip()}"
            failure = {"code": "unreachable", "unreadable": True}
            result: Json = as_text({"failed": True, "msg": cause, "failure": failure})
            if in_role:
                return result
            self.record_result(record, live.step, result)
            raise

    def _is_in_role(self, variables: Json) -> bool:
        """In one of ours, or in a user's own that one of ours has included."""
        parents = variables.get("ansible_parent_role_names") or []
        return variables.get("ansible_collection_name") == COLLECTION or any(
            name.startswith(f"{COLLECTION}.") for name in parents
        )

    def _step(self, variables: Json) -> Step:
        module = self._task.resolved_action.rpartition(".")[2]
        mode = mode_of(
            variables.get(MODE_VARIABLE),
            task_in_check_mode=bool(self._task.check_mode),
            run_in_check_mode=variables["ansible_check_mode"],
        )
        host, title, item = variables["inventory_hostname"], self._task.name or module, loop_item(self._task, variables)
        return Step(host, title, module, mode, bool(self._task.no_log), item=item)

    def _arguments(self, variables: Json, mode: Mode, in_role: bool) -> Json:
        spec, arguments, template = self.module.SPEC, dict(self._task.args), self._templar.template
        if in_role:
            # A role's variable that holds more options. Ansible warns of each task whose `args` is a template.
            more = arguments.pop("options", None) or {}
            if "state" in more:
                raise InputError(
                    f"A dictionary of options for '{self._task.name}' sets state, which is the role's to set",
                    "Take state out of it. To remove something, use the playbook for that, or call the module itself.",
                )
            arguments = from_host_variables(spec, arguments, variables, template) | more
        if pinned := template(variables.get("openshift_cluster_id")):
            arguments.setdefault("cluster_id", pinned)
        if "approved_changes" in spec and mode is not Mode.LOOK:
            refuse_misspelt_guards(variables, lambda name: template(variables.get(name)))
            arguments = as_text(window_options(arguments, variables, template)) | arguments
        return hide_contents(spec, arguments)

    def _why_not_now(self, step: Step, arguments: Json, supplies: Supplies, record: HostRecord) -> str | None:
        if step.is_look and step.mode is Mode.PLAN and not self._task.register:
            return "A plan looks only at what its later steps need."
        if check := supplies.missing_cluster(step):
            record.begin(replace(step, postponed=True, outcome="ok", severity="pass", checks=[check]), in_role=True)
            return check.summary
        if supplies.awaited_by(step, arguments):
            return "What it verifies is only planned."
        return None


class _LiveStep:
    """Keeps the screen, the record and the unfinished report up to date while a module runs."""

    def __init__(self, record: HostRecord, step: Step) -> None:
        self._record, self.step = record, step
        self._reported = files.refresh(RunRecord.of_this_run())
        self._narrator = Narrator(self.say, verbose=Display().verbosity > 0)

    def end(self) -> None:
        self._narrator.end()

    def say(self, line: str) -> None:
        if not self.step.no_log:
            Display().display(f"[{self.step.host}] {line}")

    def follow(self, stream: Stream, line: str) -> None:
        if stream == "change":
            # So that the report of a run that is interrupted has the change.
            accepted = Change(**json.loads(line))
            self.step = self._record.save(replace(self.step, changes=[*self.step.changes, accepted]))
            self._reported = False
            self._narrator.change(accepted)
        if not self._reported:
            self._reported = files.refresh(RunRecord.of_this_run())
        if stream == "progress":
            self._narrator.progress(line)


def module_named(name: str) -> ModuleType:
    return import_module(f"..modules.{name}", __package__)


def action_for(name: str) -> type[ModuleAction]:
    """Ansible loads an action plugin before it forks, so what is imported here is imported once for all tasks."""

    class ActionModule(ModuleAction):
        module = module_named(name)

    preload(name, ActionModule.module.SPEC)
    known_names()
    return ActionModule
