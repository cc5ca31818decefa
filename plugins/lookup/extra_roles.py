# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: extra_roles
short_description: Find the roles of your own that a host names
version_added: 0.2.0
description:
  - A role is looked for in the folder C(roles) beside your playbook, in the current folder and beside the inventory,
    and then in Ansible's C(roles_path). A path, and the full name of a role in a collection, work too.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  _terms:
    description: V(checks) for C(openshift_extra_checks), or V(steps) for C(openshift_extra_steps).
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Show where the host's own checks are
  ansible.builtin.debug:
    msg: "{{ query('runbook.openshift.extra_roles', 'checks') }}"
"""

RETURN = r"""
_list:
  description: Each role's folder, or its full name.
  type: list
  elements: str
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..plugin_utils._own_roles import collection_of, role_folder, role_names


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **_options: Any) -> list[str]:
        values = [self._templar.template(variables.get(f"openshift_extra_{term}")) for term in terms]
        names = [name for value in values for name in role_names(value)]
        try:
            return [name if collection_of(name) else str(role_folder(name, variables)) for name in names]
        except RunbookError as error:
            raise AnsibleLookupError(str(error)) from None
