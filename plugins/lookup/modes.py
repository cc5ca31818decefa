# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: modes
short_description: List the modes in which a role takes its steps
version_added: 0.2.0
description:
  - A real run takes the steps twice, first as a plan, so that a fault in the last step stops the first write. A run
    in check mode takes them once. The roles of this collection loop over the result.
author: The runbook.openshift contributors (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Plan every step, then take them
  ansible.builtin.include_tasks: steps.yml
  loop: "{{ query('runbook.openshift.modes') }}"
  loop_control:
    loop_var: runbook_openshift_mode
"""

RETURN = r"""
_list:
  description: V(plan) and then V(apply), or V(plan) alone. Only this collection's modules obey the mode.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils._core.dicts import Json
from ..plugin_utils._modes import MODE_VARIABLE, passes


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **_options: Any) -> list[str]:
        return passes(variables.get(MODE_VARIABLE), run_in_check_mode=variables["ansible_check_mode"])
