#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_drain
short_description: Cordon, drain or uncordon nodes of any OpenShift cluster
version_added: 0.2.0
description:
  - Evicts one pod of each workload at a time, and waits for its successor. It obeys PodDisruptionBudgets, and waits for
    running Jobs. After the drain and after the uncordon comes a health gate.
  - Before the first write it refuses a drain that would lose data, leave a workload without a pod, end etcd's quorum,
    or take the last node that a router can use.
  - It uncordons only the nodes that it has cordoned, once they are Ready. That needs no approved plan, and no deadline
    stops it.
  - With O(provider) it first proves that the kubeconfig is for the named cluster.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  nodes:
    description: The names of the nodes. An unknown name is refused.
    type: list
    elements: str
  node_selector:
    description: Or the labels that the nodes have. A selector that matches no node, or all nodes, is refused.
    type: dict
  state:
    description: V(cordoned) keeps new pods away, V(drained) also evicts the pods, and V(schedulable) uncordons.
    type: str
    choices: [cordoned, drained, schedulable]
    default: drained
  maintenance:
    description: What M(runbook.openshift.node_drain_info) returned under this name. With O(state=schedulable), the
      cluster then records that these nodes are done.
    type: dict
    suboptions:
      reason:
        description: What the maintenance is for.
        type: str
        required: true
      nodes:
        description: All of its nodes.
        type: list
        elements: str
        required: true
  soak_seconds:
    description: How long the health gate lets workloads run before it looks. A node also has to stay Ready for this
      long before it is uncordoned.
    type: int
    default: 60
  settle_timeout:
    description: The seconds for which a drain may be blocked, or the health gate may wait for a recovery.
    type: int
    default: 600
extends_documentation_fragment:
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._nodepool.allow
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Empty a node
  runbook.openshift.node_drain:
    kubeconfig: ~/.kube/plant
    nodes: [worker-3]

- name: Put the nodes of a rack back in service
  runbook.openshift.node_drain:
    kubeconfig: ~/.kube/plant
    node_selector: {example.com/rack: 12}
    state: schedulable
"""

RETURN = r"""
nodes:
  description: The names of the nodes that the task has worked on.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._node_work.choice import CHOICE_OPTIONS
from ..module_utils._node_work.drain import plan_drain
from ..module_utils._nodepools.data_loss_checks import ALLOW_OPTIONS
from ..module_utils._nodepools.health_gate import HEALTH_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = {
    **CHOICE_OPTIONS,
    "state": {"type": "str", "choices": ["cordoned", "drained", "schedulable"], "default": "drained"},
    "maintenance": {
        "type": "dict",
        "options": {
            "reason": {"type": "str", "required": True},
            "nodes": {"type": "list", "elements": "str", "required": True},
        },
    },
    **ALLOW_OPTIONS,
    **HEALTH_OPTIONS,
    **provider_options(required=()),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_drain)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
