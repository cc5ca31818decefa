# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The control node's side of every module: live progress, evidence, and host variables in our roles."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.module_utils.common.validation import check_type_list
from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ..module_utils._core.checks import Check, refusal
from ..module_utils._core.data import Json
from ..module_utils._core.errors import RunbookError
from ..module_utils._core.runner import FOLDER_VARIABLE
from ._arguments import from_host_variables, hide_contents
from ._evidence import Evidence
from ._progress import add_to_environment, following
from ._report import files, stored, terminal

COLLECTION = "runbook.openshift"
_OUR_PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"
# The preconditions that are about the account or the machine that makes a change. An audit makes none.
_ABOUT_THE_RUNNER = (
    *(f"{work}_rights" for work in ("approval", "build", "delete", "drain", "kata", "lease", "node", "record", "role")),
    *("write_accepted", "dest_owned", "dest_writable", "oc_program", "hypershift_program", "rsync_program"),
)


class ActionModule(NormalAction):  # type: ignore[misc]
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = self._with_interpreter(task_vars or {})
        host, module = variables["inventory_hostname"], self._task.resolved_action.rpartition(".")[2]
        in_our_role = variables.get("ansible_collection_name") == COLLECTION
        spec = import_module(f"..modules.{module}", __package__).SPEC
        # Set by the roles that plan a whole host within a real run.
        planning = in_our_role and bool(variables.get("__runbook_planning"))
        auditing = planning and bool(variables.get("__runbook_auditing"))
        try:
            self._task.args = self._arguments(spec, variables, in_our_role, auditing)
        except RunbookError as error:
            return {"failed": True, "msg": str(error), "failure": {"code": error.code}}
        if self._connection.transport == "local" and Path(self._loader.get_basedir()).resolve() == _OUR_PLAYBOOKS:
            # Ansible would take a relative path from the playbook's folder, which is inside this collection.
            add_to_environment(self._task, FOLDER_VARIABLE, os.getcwd())
        if self._task.async_val or self._task.no_log:
            return dict(super().run(tmp, variables))

        def say(line: str) -> None:
            Display().display(f"[{host}] {line}")

        evidence, check_mode = Evidence.of_this_run(), self._task.check_mode
        step = evidence.begin(host, self._task.name or module, module, self._task.args, check_mode, planning)
        files.refresh(evidence)
        with following(self, say) as catch_up:
            result: Json = super().run(tmp, variables)
        catch_up(result.get("progress", []))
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

    def _with_interpreter(self, variables: Json) -> Json:
        """On a local connection, default to the Python that runs Ansible: the SDKs are installed beside it."""
        if self._connection.transport != "local" or not constants.INTERPRETER_PYTHON.startswith("auto"):
            return variables
        default = {"ansible_python_interpreter": sys.executable}
        if not (delegate := self._task.delegate_to):
            return default | variables
        delegated = variables["ansible_delegated_vars"]
        return variables | {"ansible_delegated_vars": {**delegated, delegate: default | dict(delegated[delegate])}}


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
        return result | {"failed": True, "msg": str(error), "failure": {"code": error.code}}
    return result
