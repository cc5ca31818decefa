# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._core.accepted import read_acceptances
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError
from ..module_utils._core.input_values import words
from ..modules.verdict import SPEC
from ..plugin_utils._launcher import failed
from ..plugin_utils._record import RunRecord
from ..plugin_utils._runbooks import narrowed_by_tags
from ..plugin_utils._verdict import Scope, judge, note_accepted, note_drift


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        record = RunRecord.of_this_run().host(variables["inventory_hostname"])
        if options["drift"]:
            note_drift(record, narrowed_by_tags(variables), fails=options["drift_fails"])
        try:
            note_accepted(record, read_acceptances(options["accepted"]))
        except InputError as error:
            return failed(error)
        module = (options["module"] or "").strip().rpartition(".")[2]
        scope = Scope(module, [name.lower() for name in words(options["except_checks"])])
        result = judge(record, scope, options["fail_on"], check_mode=variables["ansible_check_mode"])
        if result.get("failed") and options["msg"]:
            result["msg"] = f"{options['msg']} {result['msg']}"
        return result
