# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from typing import Any

from ..module_utils._core.dicts import Json
from ..plugin_utils._action import COLLECTION, action_for, module_named
from ..plugin_utils._record import HostRecord, RunRecord
from ..plugin_utils._runbooks import note_declared
from ..plugin_utils._step import Step, look_key


class ActionModule(action_for("audit_info")):  # type: ignore[misc]
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = task_vars or {}
        if variables.get("ansible_collection_name") == COLLECTION:
            record = RunRecord.of_this_run().host(variables["inventory_hostname"])
            note_declared(record, lambda name: self._templar.template(variables.get(name)))
        return dict(super().run(tmp, variables))

    def record_result(self, record: HostRecord, step: Step, result: Json) -> list[Step]:
        """Each look is recorded as if its own module had run."""
        if not result.get("looks"):
            return [record.save(step.ended(result))]
        record.remove(step)
        return [record.save(self._look(step, dict(look))) for look in result["looks"]]

    def _look(self, audit: Step, result: Json) -> Step:
        module, title = str(result.pop("module")), result.pop("title")
        arguments = {name: value for name, value in self._task.args.items() if name in module_named(module).SPEC}
        return Step(audit.host, title, module, audit.mode, audit.no_log, look_key(module, arguments)).ended(result)
