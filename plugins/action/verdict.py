# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._core.dicts import Json
from ..modules.verdict import SPEC
from ..plugin_utils._evidence import Evidence
from ..plugin_utils._verdict import judge


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        return judge(Evidence.of_this_run(), variables["inventory_hostname"], options, variables["ansible_check_mode"])
