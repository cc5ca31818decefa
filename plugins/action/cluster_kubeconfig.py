# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from dataclasses import replace
from typing import Any

from ansible.utils.display import Display

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError
from ..module_utils._core.text import one_line
from ..plugin_utils._action import action_for
from ..plugin_utils._launcher import failed
from ..plugin_utils._record import HostRecord
from ..plugin_utils._step import Step
from ..plugin_utils._supplies import Supplies


class ActionModule(action_for("cluster_kubeconfig")):  # type: ignore[misc]
    """Without `dest` the result holds the credential. So the task needs no_log, which would hide its errors too."""

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables, arguments = task_vars or {}, self._task.args
        self._returns_credential = not arguments.get("dest") and arguments.get("state") != "absent"
        if self._returns_credential and not self._task.no_log:
            cause = "Without dest, cluster_kubeconfig returns the credential, and the task has no no_log"
            return failed(InputError(cause, "Give dest, or set no_log: true."))
        result = dict(super().run(tmp, variables))
        if self._returns_credential and result.get("failed") and "failure" in result:
            Display().display(f"[{variables['inventory_hostname']}] {one_line(result['msg'])}")
        return result

    def record_result(self, record: HostRecord, step: Step, result: Json) -> list[Step]:
        return [record.save(step.ended({key: value for key, value in result.items() if key != "kubeconfig"}))]

    def _step(self, variables: Json) -> Step:
        step: Step = super()._step(variables)
        return replace(step, no_log=False) if self._returns_credential else step

    def _why_not_now(self, step: Step, arguments: Json, supplies: Supplies, record: HostRecord) -> str | None:
        if not arguments.get("provider"):
            return "The host has no provider that could issue a credential."
        return super()._why_not_now(step, arguments, supplies, record)  # type: ignore[no-any-return]
