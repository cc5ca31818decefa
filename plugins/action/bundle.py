# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

import os
from typing import Any

from ansible.utils.display import Display

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..module_utils._core.text import listing
from ..plugin_utils._action import action_for
from ..plugin_utils._handover import Handover
from ..plugin_utils._variables import ROOT


class ActionModule(action_for("bundle")):  # type: ignore[misc]
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = task_vars or {}

        def template(value: Any, own: Json) -> Any:
            return self._templar.copy_with_new_env(available_variables=own).template(value)

        try:
            handover = Handover(variables["hostvars"], variables["groups"], template)
        except RunbookError as error:
            return {"failed": True, "msg": str(error)}
        if handover.left_out:
            Display().warning(f"Not in the bundle, as no role reads them: {listing(sorted(handover.left_out), 20)}.")
        paths = {
            key: os.path.abspath(os.path.expanduser(value))
            for key in ("dest", "logo")
            if (value := self._task.args.get(key))
        }
        contents = {"collection": str(ROOT), "inventory": handover.inventory, "secrets": handover.secrets}
        self._task.args = self._task.args | paths | {"contents": contents}
        return dict(super().run(tmp, variables))
