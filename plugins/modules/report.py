#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Write the evidence report of this run
version_added: 0.1.0
description:
  - Writes C(report.html), C(report.md) and C(report.json) on the control node, from the results of every module of
    this collection that has run so far, on any host. Tasks with C(no_log) or C(async) are left out.
  - It also writes in check mode, and never reports a change. The role C(runbook.openshift.report) wraps it.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  dest:
    description: The folder to write to. A relative one is taken from where C(ansible-playbook) was started.
    type: path
    default: reports
  title:
    description: The report's title.
    type: str
    default: OpenShift runbook report
  finished:
    description: False at the start of a run. The report is then marked unfinished and is kept current as tasks
      begin, so that a run that is killed still leaves one.
    type: bool
    default: true
  stopped_at:
    description: In a C(rescue) section, the name of the failed task. It records that this host's run stopped there,
      and writes nothing else.
    type: str
  error:
    description: That task's message.
    type: str
    default: ""
attributes:
  action:
    description: Runs on the control node.
    support: full
  check_mode:
    description: Writes the report in check mode too.
    support: full
"""

EXAMPLES = r"""
- name: Write the report
  runbook.openshift.report:
    dest: reports
    title: Node pools, week 2
  run_once: true
"""

RETURN = r"""
verdict:
  description: The worst status in the report.
  returned: unless O(stopped_at) is given
  type: str
files:
  description: The absolute paths of the files, under C(html), C(md) and C(json).
  returned: unless O(stopped_at) is given
  type: dict
"""

# The work is done by the action plugin of this name.
SPEC = {
    "dest": {"type": "path", "default": "reports"},
    "title": {"type": "str", "default": "OpenShift runbook report"},
    "finished": {"type": "bool", "default": True},
    "stopped_at": {"type": "str"},
    "error": {"type": "str", "default": ""},
}
