# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: survey
short_description: List the answers of an AAP survey that are not blank
version_added: 0.2.0
description:
  - AAP sends every question of a survey as an extra variable, which would beat the inventory even when it is blank. So
    the surveys in the folder C(aap) ask for C(survey_<variable>), and their playbooks set C(<variable>) from this list.
  - An answer that is blank or null is left out, and so the inventory's value stays.
author: The runbook.openshift contributors (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Take the answers that are not blank
  ansible.builtin.set_fact:
    "{{ item.variable }}": "{{ item.answer }}"
  loop: "{{ query('runbook.openshift.survey') }}"
"""

RETURN = r"""
_list:
  description: Each answer's C(variable), which is one that this collection reads, and the C(answer).
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils._core.dicts import Json
from ..plugin_utils._variables import known_names


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **_options: Any) -> list[Json]:
        answers = {name: variables.get(f"survey_{name}") for name in sorted(known_names())}
        texts = {name: str(answer).strip() for name, answer in answers.items() if answer is not None}
        return [{"variable": name, "answer": text} for name, text in texts.items() if text]
