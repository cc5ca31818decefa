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
from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ..module_utils._core.checks import Check, refusal
from ..module_utils._core.data import Json
from ..module_utils._core.runner import FOLDER_VARIABLE
from ._arguments import from_host_variables, hide_contents
from ._evidence import Evidence
from ._progress import following
from ._report import files, terminal

COLLECTION = "runbook.openshift"
_OUR_PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"


class ActionModule(NormalAction):  # type: ignore[misc]
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = self._with_interpreter(task_vars or {})
        host, module = variables["inventory_hostname"], self._task.resolved_action.rpartition(".")[2]
        in_our_role = variables.get("ansible_collection_name") == COLLECTION
        spec = import_module(f"..modules.{module}", __package__).SPEC
        if in_our_role:
            self._task.args = from_host_variables(spec, self._task.args, variables, self._templar.template)
            # A role's variable that holds more options. Ansible warns of each task whose `args` is a template.
            self._task.args |= self._templar.template(variables.get("__runbook_options")) or {}
        self._task.args = hide_contents(spec, self._task.args)
        if self._connection.transport == "local" and Path(self._loader.get_basedir()).resolve() == _OUR_PLAYBOOKS:
            # Ansible would take a relative path from the playbook's folder, which is inside this collection.
            own = self._task.environment or []
            self._task.environment = [*(own if isinstance(own, list) else [own]), {FOLDER_VARIABLE: os.getcwd()}]
        if self._task.async_val or self._task.no_log:
            return dict(super().run(tmp, variables))

        def say(line: str) -> None:
            Display().display(f"[{host}] {line}")

        evidence = Evidence.of_this_run()
        step = evidence.begin(host, self._task.name or module, module, self._task.args, self._task.check_mode)
        files.refresh(evidence)
        with following(self, say) as catch_up:
            result: Json = super().run(tmp, variables)
        catch_up(result.get("progress", []))
        if in_our_role and self._task.check_mode and not variables["ansible_check_mode"]:
            result = _rehearsed(result)
        step = evidence.end(step, result)
        if in_our_role:
            for line in terminal.lines(step, variables["ansible_check_mode"]):
                say(line)
            if result.get("failed"):
                # Ansible prints all of a failed result. These are in the report, and would bury the message.
                return {key: value for key, value in result.items() if key not in ("checks", "progress")}
        return result

    def _with_interpreter(self, variables: Json) -> Json:
        """On a local connection, default to the Python that runs Ansible: the SDKs are installed beside it."""
        if self._connection.transport != "local" or not constants.INTERPRETER_PYTHON.startswith("auto"):
            return variables
        default = {"ansible_python_interpreter": sys.executable}
        if not (delegate := self._task.delegate_to):
            return default | variables
        delegated = variables["ansible_delegated_vars"]
        return variables | {"ansible_delegated_vars": {**delegated, delegate: default | dict(delegated[delegate])}}


def _rehearsed(result: Json) -> Json:
    """A role's rehearsal within a real run changes nothing, and is stopped by all that would stop the real task."""
    result = {key: value for key, value in result.items() if key not in ("diff", "warnings")} | {"changed": False}
    if not result.get("failed") and (
        error := refusal([Check(**each) for each in result.get("checks", [])], check_mode=False)
    ):
        return result | {"failed": True, "msg": str(error), "failure": {"code": error.code}}
    return result
