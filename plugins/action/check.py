# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.checks import problems
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError
from ..module_utils._own.check import own_check
from ..modules.check import SPEC
from ..plugin_utils._launcher import as_text, failed
from ..plugin_utils._record import RunRecord
from ..plugin_utils._report import terminal
from ..plugin_utils._report.titles import TITLES
from ..plugin_utils._step import OWN_CHECK, Step, digest, loop_item


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Any:
        super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        try:
            check = own_check(options, TITLES)
        except InputError as error:
            return as_text(failed(error))
        host, title = variables["inventory_hostname"], self._task.name or check.id
        key = digest(OWN_CHECK, check.id, title, loop_item(self._task, variables))
        step = Step(
            host,
            title,
            OWN_CHECK,
            no_log=bool(self._task.no_log),
            key=key,
            outcome="ok",
            severity="pass",
            checks=[check],
        )
        record = RunRecord.of_this_run().host(host)
        earlier = list(record.steps)
        record.save(step)
        for line in [] if step.no_log else terminal.findings([step], earlier, verbose=Display().verbosity > 0):
            Display().display(f"[{host}] {line}")
        result: Json = {"changed": False, "verdict": check.status}
        if found := problems([check], options["fail_on"], check_mode=variables["ansible_check_mode"]):
            result |= {"failed": True, "failure": {"code": "findings"}, "msg": found[0]}
        return as_text(result)
