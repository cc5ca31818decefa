# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: problems
short_description: Say which checks should stop a run
version_added: 0.1.0
description:
  - Takes the C(checks) of an C(_info) module, and returns the summary and the remedy of each that is bad enough.
author: The runbook.openshift contributors (!UNKNOWN)
positional: fail_on, check_mode
options:
  _input:
    description: The checks.
    type: list
    elements: dict
    required: true
  fail_on:
    description: The best status that counts as a problem.
    type: str
    choices: [warn, unknown, fail, never]
    default: unknown
  check_mode:
    description: Whether the run is in check mode. That issues no credential, so V(unknown) is no problem there.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Stop at a failed check
  ansible.builtin.assert:
    that: problems | length == 0
    fail_msg: "{{ problems | join(' ') }}"
  vars:
    problems: "{{ pools.checks | runbook.openshift.problems('fail') }}"
"""

RETURN = r"""
_value:
  description: One text for each problem.
  type: list
  elements: str
"""

from collections.abc import Callable

from ansible.errors import AnsibleFilterError

from ..module_utils._core.checks import FAIL_ON, Check
from ..module_utils._core.checks import problems as problems_among
from ..module_utils._core.dicts import Json


def problems(checks: list[Json], fail_on: str = "unknown", check_mode: bool = False) -> list[str]:
    level = fail_on.strip().lower()
    for threshold in FAIL_ON:
        if threshold == level:
            return problems_among([Check(**check) for check in checks], threshold, check_mode=check_mode)
    raise AnsibleFilterError(f"fail_on cannot be '{fail_on}'. Use warn, unknown, fail or never.")


class FilterModule:
    def filters(self) -> dict[str, Callable[..., list[str]]]:
        return {"problems": problems}
