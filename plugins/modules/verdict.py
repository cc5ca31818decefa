#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: verdict
short_description: Judge a host by all that this run has found
version_added: 0.1.0
description:
  - Looks at the steps that M(runbook.openshift.report) would write for this host, and can fail on them.
  - A host that has no step is V(unknown).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  fail_on:
    description: The status of a finding from which on the task fails. In check mode V(unknown) does not count.
    type: str
    choices: [warn, unknown, fail, never]
    default: never
  drift:
    description: Whether to add the check C(drift), from the plan that the role C(audit) has made.
    type: bool
    default: false
  drift_fails:
    description: Whether that check has the status V(fail), instead of V(warn), when there is drift.
    type: bool
    default: false
  module:
    description: Judge only the last task of this module, such as V(infra_placement).
    type: str
  except_checks:
    description: The ids of checks that do not count.
    type: list
    elements: str
    default: []
  msg:
    description: A sentence to begin the error with.
    type: str
extends_documentation_fragment:
  - runbook.openshift._behaviour.accepted
attributes:
  action:
    description: Runs on the control node.
    support: full
  check_mode:
    description: Changes nothing.
    support: full
"""

EXAMPLES = r"""
- name: Stop at anything that failed or could not be read
  runbook.openshift.verdict:
    fail_on: unknown
"""

RETURN = r"""
verdict:
  description: The worst status.
  type: str
  returned: success
planned:
  description: The number of changes in the plan that a role made last, less those that have been made since.
  type: int
  returned: success
"""

from ..module_utils._core.accepted import ACCEPTED_OPTIONS

# The work is done by the action plugin of this name.
SPEC = {
    "fail_on": {"type": "str", "choices": ["warn", "unknown", "fail", "never"], "default": "never"},
    "drift": {"type": "bool", "default": False},
    "drift_fails": {"type": "bool", "default": False},
    "module": {"type": "str"},
    "except_checks": {"type": "list", "elements": "str", "default": []},
    "msg": {"type": "str"},
    **ACCEPTED_OPTIONS,
}
