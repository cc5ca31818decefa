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
    this collection that has run so far, on any host. Tasks with C(async) are left out, and C(no_log) hides values.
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
  customer:
    description: A name for the report's head.
    type: str
    default: ""
  logo:
    description: A picture of up to 1 MiB for its head.
    type: path
  junit_fail_on:
    description: Also write C(report.xml), as JUnit XML in which a finding of this status or worse is a failure.
    type: str
    choices: [warn, unknown, fail, never]
  merge:
    description: Other runs' reports to take in, the earliest first. Each is the path of a C(report.json), or
      V(artifact:NAME) for what the slices of an earlier AAP job left.
    type: list
    elements: str
    default: []
  merge_if_present:
    description: More reports to take in. One that does not exist is left out, as after a job that did not run.
    type: list
    elements: str
    default: []
  print:
    description: Whether to print the whole report, or a plan's whole summary, so that it can be read in an AAP job's
      output.
    type: bool
    default: false
  baseline:
    description: An earlier report, named as in O(merge). The finished report then has the findings that are new or
      worse since, and those that are fixed. Give it at the start of the run too, if this run writes over that file.
    type: str
    default: ""
  expected:
    description: Hosts that are to show as unknown if the report has nothing of them.
    type: list
    elements: str
    default: []
  expect_clusters:
    description: Whether to expect each host of the play that is in a group of clusters, such as C(rosa).
    type: bool
    default: false
  artifact:
    description: The name under which RV(artifact) holds the whole report.
    type: str
    default: ""
  set_stats:
    description: Whether to hand RV(artifact) to an AAP workflow's later jobs, as M(ansible.builtin.set_stats) does.
    type: bool
    default: false
    version_added: 0.2.0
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
  description: The absolute paths of the files, under C(html), C(md), C(json), and perhaps C(xml) and C(plan).
  returned: unless O(stopped_at) is given
  type: dict
artifact:
  description: For M(ansible.builtin.set_stats), each cluster's verdict and, with O(artifact), the report. Its one key
    differs between the slices of a job.
  returned: unless O(stopped_at) is given
  type: dict
"""

# The work is done by the action plugin of this name.
SPEC = {
    "dest": {"type": "path", "default": "reports"},
    "title": {"type": "str", "default": "OpenShift runbook report"},
    "customer": {"type": "str", "default": ""},
    "logo": {"type": "path"},
    "junit_fail_on": {"type": "str", "choices": ["warn", "unknown", "fail", "never"]},
    "merge": {"type": "list", "elements": "str", "default": []},
    "merge_if_present": {"type": "list", "elements": "str", "default": []},
    "print": {"type": "bool", "default": False},
    "baseline": {"type": "str", "default": ""},
    "expected": {"type": "list", "elements": "str", "default": []},
    "expect_clusters": {"type": "bool", "default": False},
    "artifact": {"type": "str", "default": ""},
    "set_stats": {"type": "bool", "default": False},
    "finished": {"type": "bool", "default": True},
    "stopped_at": {"type": "str"},
    "error": {"type": "str", "default": ""},
}
