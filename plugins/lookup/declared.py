# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: declared
short_description: List the roles of the runbooks that a host declares
version_added: 0.2.0
description:
  - The playbooks C(audit) and C(production) take the steps of these roles, in this order.
  - With C(--tags) or C(--skip-tags) that name runbooks, only the chosen runbooks are listed.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  _terms:
    description: The runbooks to ask about, or none for all. They are V(private_cluster), V(aro_hcp_cluster),
      V(nodepools), V(nodepool_replace), V(nodepool_upgrade), V(kata), V(infra_nodes), V(add_nodes),
      V(cluster_upgrade) and V(extra_steps).
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Say so if the host declares Kata
  ansible.builtin.debug:
    msg: This cluster runs Kata.
  when: query('runbook.openshift.declared', 'kata') | length > 0
"""

RETURN = r"""
_list:
  description: For each role, its name as C(role), the task file with its steps as C(tasks_from), its C(runbook), and as
    C(after) the task files that come before it.
  type: list
  elements: dict
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.dicts import Json
from ..module_utils._core.input_values import words
from ..plugin_utils._runbooks import NAMES, chosen_by_tags


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **_options: Any) -> list[Json]:
        asked = [name.lower() for name in words(terms)] or NAMES
        for name in asked:
            if name not in NAMES:
                raise AnsibleLookupError(f"There is no runbook '{name}'. The runbooks are: {', '.join(NAMES)}.")

        def variable(name: str) -> Any:
            return self._templar.template(variables.get(name))

        roles: list[Json] = []
        for runbook in chosen_by_tags(variables):
            if runbook.name in asked and runbook.is_declared(variable):
                for role in runbook.roles:
                    # Ansible includes equal items once for all hosts, in the order in which any host first had them.
                    # With `after` in the item, no host's roles can be put out of order by another's.
                    after = [f"{each['role']}/{each['tasks_from']}" for each in roles]
                    roles.append(
                        {
                            "role": role,
                            "tasks_from": runbook.tasks_from(variable),
                            "runbook": runbook.name,
                            "after": after,
                        }
                    )
        return roles
