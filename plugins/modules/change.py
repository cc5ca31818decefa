#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: change
short_description: Declare a change that your own tasks will make
version_added: 0.2.0
description:
  - Put this task before your own, and let those depend on its result RV(apply). In a plan or an audit the change is
    listed, and RV(apply) is false. In a real run the task fails unless the approved plan and the deadline allow the
    change. Otherwise it reports the change, and RV(apply) is true.
  - If O(before) and O(after) are equal, there is no change. The module itself writes nothing. If it is given a
    cluster, it compares that cluster's ID with the pinned one, and with that of the approved plan.
  - The change is reported before your tasks run. If they then fail, the report has both the change and the failure.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  action:
    description: A verb, such as V(create), V(update), V(restart) or V(delete).
    type: str
    required: true
  kind:
    description: What is changed, such as V(CronJob).
    type: str
    required: true
  name:
    description: Which one is changed. An approved plan finds the change by its action, kind and name.
    type: str
    required: true
  before:
    description: The values that it has now, of at most 64 KiB. Leave it out for something that does not exist yet.
    type: dict
  after:
    description: The values that it will have. Leave it out for a deletion.
    type: dict
  cluster:
    description: With O(port_forward), the hosted cluster.
    type: str
extends_documentation_fragment:
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.tunnel
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.change
"""

EXAMPLES = r"""
- name: Declare the new schedule
  runbook.openshift.change:
    action: update
    kind: CronJob
    name: etcd-backup
    before: {schedule: "{{ current_schedule }}"}
    after: {schedule: 0 2 * * *}
  register: schedule

- name: Set it
  ansible.builtin.command:
    argv: [oc, patch, cronjob, etcd-backup, --patch, '{"spec": {"schedule": "0 2 * * *"}}']
  changed_when: true
  when: schedule.apply
"""

RETURN = r"""
apply:
  description: Whether your tasks are to make the change now.
  type: bool
  returned: success
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._clients.kube_tunnel import TUNNEL_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._own.change import plan_change

SPEC = {
    **{name: {"type": "str", "required": True} for name in ("action", "kind", "name")},
    **{name: {"type": "dict"} for name in ("before", "after")},
    "cluster": {"type": "str"},
    **KUBE_OPTIONS,
    **TUNNEL_OPTIONS,
    **CHANGE_OPTIONS,
}
WORK = changing(plan_change)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
