# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The control node's side of every module: live progress, evidence, and host variables in our roles."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from ansible.module_utils.common.validation import check_type_list
from ansible.utils.display import Display

from ..module_utils._core.checks import Check, refusal
from ..module_utils._core.data import Json
from ..module_utils._core.errors import RunbookError
from ._arguments import from_host_variables, hide_contents
from ._evidence import Evidence
from ._in_worker import preload
from ._launcher import Launcher, failed
from ._report import files, stored, terminal

COLLECTION = "runbook.openshift"
# The preconditions that are about the account or the machine that makes a change. An audit makes none.
_ABOUT_THE_RUNNER = (
    *(f"{work}_rights" for work in ("approval", "build", "delete", "drain", "kata", "lease", "node", "record", "role")),
    *("write_accepted", "dest_owned", "dest_writable", "oc_program", "hypershift_program", "rsync_program"),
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
        if self._task.async_val or self._task.no_log:
            return self.launch(variables, lambda _line: None)

        def say(line: str) -> None:
            Display().display(f"[{host}] {line}")

        evidence, check_mode = Evidence.of_this_run(), self._task.check_mode
        step = evidence.begin(host, self._task.name or module, module, self._task.args, check_mode, planning)
        files.refresh(evidence)
        result = self.launch(variables, say)
        if auditing:
            result = _audited(result)
        elif in_our_role and check_mode and not variables["ansible_check_mode"] and not module.endswith("_info"):
            result = _rehearsed(result)
        step = evidence.end(step, result)
        if in_our_role:
            for line in terminal.lines(step, planning or variables["ansible_check_mode"]):
                say(line)
            if result.get("failed"):
                # Ansible prints all of a failed result. These are in the report, and would bury the message.
                return {key: value for key, value in result.items() if key not in ("checks", "progress")}
        return result

    def _arguments(self, spec: Json, variables: Json, in_our_role: bool, auditing: bool) -> Json:
        arguments, template = self._task.args, self._templar.template
        if in_our_role:
            arguments = from_host_variables(spec, arguments, variables, template)
            # A role's variable that holds more options. Ansible warns of each task whose `args` is a template.
            arguments |= template(variables.get("__runbook_options")) or {}
        if auditing and "skip_checks" in spec:
            arguments["skip_checks"] = [*check_type_list(arguments.get("skip_checks") or []), *_ABOUT_THE_RUNNER]
        elif "approved_changes" in spec and (
            plan := str(template(variables.get("openshift_approved_plan")) or "").strip()
        ):
            arguments.setdefault(
                "approved_changes", stored.approved_changes(plan, variables, variables["inventory_hostname"])
            )
        return hide_contents(spec, arguments)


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
