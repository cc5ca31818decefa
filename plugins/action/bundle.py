# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

import os
from typing import Any

from ansible.utils.display import Display

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..module_utils._core.input_values import words
from ..module_utils._core.text import listing
from ..plugin_utils._action import action_for
from ..plugin_utils._handover import Handover
from ..plugin_utils._own_content import OwnContent
from ..plugin_utils._own_roles import VARIABLES, role_names
from ..plugin_utils._variables import ROOT


class ActionModule(action_for("bundle")):  # type: ignore[misc]
    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        variables = task_vars or {}

        def template(value: Any, own: Json) -> Any:
            return self._templar.copy_with_new_env(available_variables=own).template(value)

        try:
            own = self._own_content(variables)
            plain = [*words(self._listed("variables")), *own.documented_variables()]
            handover = Handover(variables["hostvars"], variables["groups"], template, plain, own.words())
        except RunbookError as error:
            return {"failed": True, "msg": str(error)}
        self._name_roles_as_bundled(handover.inventory["all"]["hosts"])
        if handover.secrets:
            Display().display(f"Withheld, for the customer to set: {listing(handover.secrets.values(), 20)}.")
        if handover.left_out:
            Display().warning(
                f"Not in the bundle, as nothing in it reads them: {listing(sorted(handover.left_out), 20)}."
            )
        paths = {
            key: os.path.abspath(os.path.expanduser(value))
            for key in ("dest", "logo")
            if (value := self._task.args.get(key))
        }
        contents: Json = {"collection": str(ROOT), "inventory": handover.inventory, "secrets": handover.secrets}
        contents |= {"left_out": sorted(handover.left_out), "own": own.sources}
        self._task.args = self._task.args | paths | {"contents": contents}
        return dict(super().run(tmp, variables))

    def _listed(self, option: str) -> list[str]:
        return role_names(self._task.args.get(option))

    def _own_content(self, variables: Json) -> OwnContent:
        own = OwnContent()
        for playbook in self._listed("own_playbooks"):
            own.add_playbook(playbook)
        for collection in self._listed("collections"):
            own.add_collection(collection)
        for role in self._listed("roles"):
            own.add_role(role, variables)
        for host in (variables["hostvars"][name] for name in variables["groups"]["all"]):
            for role in (role for name in VARIABLES for role in role_names(host.get(name))):
                own.add_role(role, host)
        return own

    @staticmethod
    def _name_roles_as_bundled(hosts: Json) -> None:
        for own in hosts.values():
            for name in (each for each in VARIABLES if isinstance(own.get(each), list | str)):
                own[name] = [os.path.basename(os.path.normpath(role)) for role in role_names(own[name])]
