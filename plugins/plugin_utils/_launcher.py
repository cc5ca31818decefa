# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where a module runs: from Ansible's worker if that makes no difference but time, or else in a Python of its own."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from ansible import constants
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.release import __version__

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..module_utils._core.mode import Mode
from ..module_utils._core.runner import Listener, Stream
from ..module_utils._core.standalone import FOLDER_VARIABLE, MODE_VARIABLE, TRACING_VARIABLE
from . import _in_worker as in_worker
from ._progress import following, with_environment
from ._trace import TraceOutput

SEPARATE_VARIABLE = "openshift_separate_python"

_OUR_PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"


class Launcher(NormalAction):  # type: ignore[misc]
    module: ModuleType

    def launch(self, variables: Json, mode: Mode, follower: Listener) -> Json:
        """The module's result. Its progress and its changes go to `follower` as they come."""
        variables = self._with_interpreter(variables)
        trace = TraceOutput(variables["inventory_hostname"], no_log=bool(self._task.no_log))

        def listener(stream: Stream, line: str) -> None:
            if stream == "trace":
                trace.write(line)
            else:
                follower(stream, line)

        given: Json = {}
        self._compute_environment_string(given)
        environment = {str(name): str(value) for name, value in given.items()}
        if self._may_run_in_worker(variables, environment):
            ActionBase.run(self, None, variables)
            try:
                result = in_worker.run_in_worker(
                    self.module, self._task, mode, self._folder(), environment, listener, trace.wanted
                )
            except RunbookError as error:
                result = failed(error)
            result = as_text(result)
        else:
            self._task.check_mode = not mode.writes
            own = {MODE_VARIABLE: mode.value}
            if self._connection.transport == "local":
                own[FOLDER_VARIABLE] = self._folder()
            if trace.wanted:
                own[TRACING_VARIABLE] = "1"
            with with_environment(self._task, as_text(own)), following(self, listener) as catch_up:
                result = dict(super().run(None, variables))
            catch_up(result)
        result.pop("trace", None)
        return result

    def _folder(self) -> str:
        """Where relative paths begin. That is the playbook's folder, unless it is inside this collection."""
        folder = str(self._loader.get_basedir())
        return os.getcwd() if Path(folder).resolve() == _OUR_PLAYBOOKS else os.path.abspath(folder)

    def _may_run_in_worker(self, variables: Json, environment: dict[str, str]) -> bool:
        if not in_worker.POSSIBLE or self._connection.transport != "local":
            return False
        if self._connection.become or self._task.async_val:
            return False
        if boolean(self._templar.template(variables.get(SEPARATE_VARIABLE)), strict=False):
            return False
        if delegate := self._task.delegate_to:
            variables = variables["ansible_delegated_vars"][delegate]
        interpreter = variables.get("ansible_python_interpreter", constants.INTERPRETER_PYTHON)
        return in_worker.is_own_python(str(self._templar.template(interpreter)).strip(), environment)

    def _with_interpreter(self, variables: Json) -> Json:
        """On a local connection, default to the Python that runs Ansible: the SDKs are installed beside it."""
        if self._connection.transport != "local" or not constants.INTERPRETER_PYTHON.startswith("auto"):
            return variables
        default = {"ansible_python_interpreter": sys.executable}
        if not (delegate := self._task.delegate_to):
            return default | variables
        delegated = variables["ansible_delegated_vars"]
        return variables | {"ansible_delegated_vars": {**delegated, delegate: default | dict(delegated[delegate])}}


def failed(error: RunbookError) -> Json:
    return {"failed": True, "msg": str(error), "failure": {"code": error.code}}


def as_text(value: Json) -> Any:
    """Before 2.19, ansible-core takes any text that is not marked for a template."""
    if tuple(map(int, __version__.split(".")[:2])) >= (2, 19):
        return value
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(value)
