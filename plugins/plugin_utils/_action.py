# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The control node's side of every module: live progress, evidence, and host variables in our roles."""

from __future__ import annotations

import json
from importlib import import_module
from typing import Any

from ansible.module_utils.common.validation import check_type_list
from ansible.utils.display import Display

from ..module_utils._core.checks import Check, refusal
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError, RunbookError
from ..module_utils._core.runner import Stream
from ._arguments import from_host_variables, hide_contents
from ._evidence import Evidence, TaskRecord
from ._in_worker import preload
from ._launcher import Launcher, failed
from ._report import files, stored, terminal

COLLECTION = "runbook.openshift"
# The preconditions that are about the account or the machine that makes a change. An audit makes none.
_ABOUT_THE_RUNNER = (
    *(f"{work}_rights" for work in ("approval", "build", "delete", "drain", "kata", "lease", "node", "record", "role")),
    *("write_accepted", "dest_owned", "dest_writable", "oc_program", "hypershift_program", "rsync_program"),
    "operator_image",
)


class ModuleAction(Launcher):
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = task_vars or {}
        host, module = variables["inventory_hostname"], self._task.resolved_action.rpartition(".")[2]
        in_our_role = variables.get("ansible_collection_name") == COLLECTION
        spec = self.module.SPEC
        # Set by the roles that plan a whole host within a real run.
        planning = in_our_role and bool(variables.get("__runbook_planning"))
        auditing = planning and bool(variables.get("__runbook_auditing"))
        try:
            self._task.args = self._arguments(spec, variables, in_our_role, auditing)
        except RunbookError as error:
            return failed(error)
        if self._task.async_val:
            return self.launch(variables, lambda _stream, _line: None)
        evidence, check_mode, no_log = Evidence.of_this_run(), self._task.check_mode, bool(self._task.no_log)
        title = self._task.name or module
        live = _LiveStep(evidence, evidence.begin(host, title, module, self._task.args, check_mode, planning, no_log))
        result = self.launch(variables, live.follow)
        if auditing:
            result = _audited(result)
        elif in_our_role and check_mode and not variables["ansible_check_mode"] and not module.endswith("_info"):
            result = _rehearsed(result)
        step = evidence.end(live.step, result)
        if in_our_role:
            for line in terminal.lines(step, planning or variables["ansible_check_mode"]):
                live.say(line)
            if result.get("failed"):
                # Ansible prints all of a failed result. These are in the report, and would bury the message.
                return {key: value for key, value in result.items() if key not in ("checks", "progress")}
        return result

    def _arguments(self, spec: Json, variables: Json, in_our_role: bool, auditing: bool) -> Json:
        arguments, template = self._task.args, self._templar.template
        if in_our_role:
            arguments = from_host_variables(spec, arguments, variables, template)
            # A role's variable that holds more options. Ansible warns of each task whose `args` is a template.
            more = template(variables.get("__runbook_options")) or {}
            if "state" in more:
                raise InputError(
                    f"A dictionary of options for '{self._task.name}' sets state, which is the role's to set",
                    "Take state out of it. To remove something, use the playbook for that, or call the module itself.",
                )
            arguments |= more
        if auditing and "skip_checks" in spec:
            arguments["skip_checks"] = [*check_type_list(arguments.get("skip_checks") or []), *_ABOUT_THE_RUNNER]
        elif "approved_changes" in spec and (
            plan := str(template(variables.get("openshift_approved_plan")) or "").strip()
        ):
            arguments.setdefault(
                "approved_changes", stored.approved_changes(plan, variables, variables["inventory_hostname"])
            )
        return hide_contents(spec, arguments)


class _LiveStep:
    """Keeps the screen, the evidence and the unfinished report up to date while a module runs."""

    def __init__(self, evidence: Evidence, step: TaskRecord) -> None:
        self._evidence, self.step = evidence, step
        self._reported = files.refresh(evidence)

    def say(self, line: str) -> None:
        if not self.step.no_log:
            Display().display(f"[{self.step.host}] {line}")

    def follow(self, stream: Stream, line: str) -> None:
        if stream == "change":
            self.step = self._evidence.accepted(self.step, json.loads(line))
            self._reported = False
        if not self._reported:
            self._reported = files.refresh(self._evidence)
        if stream == "progress":
            self.say(line)


def action_for(name: str) -> type[ModuleAction]:
    """Ansible loads an action plugin before it forks, so what is imported here is imported once for all tasks."""

    class ActionModule(ModuleAction):
        module = import_module(f"..modules.{name}", __package__)

    preload(name, ActionModule.module.SPEC)
    return ActionModule


def _audited(result: Json) -> Json:
    checks = [check for check in result.get("checks", []) if check["id"] not in _ABOUT_THE_RUNNER]
    return _unchanged(result) | {"checks": checks}


def _unchanged(result: Json) -> Json:
    return {key: value for key, value in result.items() if key not in ("diff", "warnings")} | {"changed": False}


def _rehearsed(result: Json) -> Json:
    """A role's rehearsal within a real run changes nothing, and is stopped by all that would stop the real task."""
    result = _unchanged(result)
    if not result.get("failed") and (
        error := refusal([Check(**each) for each in result.get("checks", [])], check_mode=False)
    ):
        return result | failed(error)
    return result
