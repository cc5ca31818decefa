# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: tags
short_description: List the runbooks' tags, for tasks that every runbook needs
version_added: 0.2.0
description:
  - A task with these tags runs when C(--tags) names any runbook, and still runs when C(--skip-tags) names some. Unlike
    a task with the tag C(always), it does not run when C(--tags) names something else.
author: The runbook.openshift contributors (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Write the report, whichever runbook was chosen
  ansible.builtin.import_role:
    name: runbook.openshift.report
  tags: "{{ query('runbook.openshift.tags') }}"
"""

RETURN = r"""
_list:
  description: The tags, less those that are skipped.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils._core.dicts import Json
from ..plugin_utils._runbooks import TAGS


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **_options: Any) -> list[str]:
        return [name for name in TAGS if name not in variables.get("ansible_skip_tags", ())]
