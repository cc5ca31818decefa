#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: check
short_description: Record a finding of your own
version_added: 0.2.0
description:
  - The finding counts for the host's verdict, and stands in the report beside those of this collection. It can be
    accepted with C(audit_accepted). If the same task runs again, its later finding replaces the earlier one.
  - Use the status V(unknown) when you could not look. Never report that as V(pass).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  id:
    description: A name for this kind of finding, of letters, digits and underscores. It cannot be the id of one of our
      checks.
    type: str
    required: true
  status:
    description: V(pass), V(warn), V(unknown) or V(fail).
    type: str
    required: true
  summary:
    description: What you found, in a sentence.
    type: str
    required: true
  remedy:
    description: What to do about it. It is not shown for V(pass).
    type: str
    default: ""
  evidence:
    description: The values that you saw, of at most 64 KiB. Its key C(objects) can list the names that are at fault.
    type: dict
    default: {}
  fail_on:
    description: The status from which on this task fails. In check mode V(unknown) does not count.
    type: str
    choices: [warn, unknown, fail, never]
    default: never
attributes:
  action:
    description: Runs on the control node.
    support: full
  check_mode:
    description: Changes nothing.
    support: full
notes:
  - The task's name is the check's title in the report.
"""

EXAMPLES = r"""
- name: The last etcd backup is recent
  runbook.openshift.check:
    id: etcd_backup
    status: "{{ 'pass' if backup_age_hours | int < 24 else 'fail' }}"
    summary: The last etcd backup is {{ backup_age_hours }} hours old.
    remedy: Run the backup job, and read its log.
    evidence:
      hours: "{{ backup_age_hours }}"
"""

RETURN = r"""
verdict:
  description: The finding's status.
  type: str
  returned: always
"""

# The work is done by the action plugin of this name.
SPEC = {
    **{name: {"type": "str", "required": True} for name in ("id", "status", "summary")},
    "remedy": {"type": "str", "default": ""},
    "evidence": {"type": "dict", "default": {}},
    "fail_on": {"type": "str", "choices": ["warn", "unknown", "fail", "never"], "default": "never"},
}
