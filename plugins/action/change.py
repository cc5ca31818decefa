# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from dataclasses import replace

from ..module_utils._core.dicts import Json
from ..plugin_utils._action import action_for
from ..plugin_utils._step import Step, digest


class ActionModule(action_for("change")):  # type: ignore[misc]
    def _is_in_role(self, variables: Json) -> bool:
        """It is always about the host's cluster, and belongs to the host's plan."""
        return True

    def _step(self, variables: Json) -> Step:
        step: Step = super()._step(variables)
        return replace(step, item=digest(self._task.args.get("kind"), self._task.args.get("name")))
