#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: infra_placement
short_description: Move OpenShift's own workloads to infra nodes, or back
version_added: 0.1.0
description:
  - Sets the selector and tolerations in the operators' own settings. Every other setting, comment and toleration
    stays, also when someone else writes at the same moment. No DaemonSet is patched. A monitoring config that is
    already invalid is named, and never repaired.
  - Before it writes, it checks the nodes' number, room and zones, other selectors and owners, and the cluster's
    health, and it has the API server try each edit.
  - It is done when each workload has the new placement, has rolled out, and is Ready on selected nodes; its operator
    is healthy; and the settings still read as written.
  - On ROSA Classic and OpenShift Dedicated it changes nothing, and warns.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  state:
    description: V(absent) takes back what this module did, from its record on each object. Later edits by others stay.
    type: str
    choices: [present, absent]
    default: present
  components:
    description:
      - What to move. One that is switched off or not installed is left alone.
      - V(dns) gets only tolerations, so that it also runs on infra nodes.
    type: list
    elements: str
    default: [monitoring, user_workload_monitoring, ingress, registry, dns]
  ingress_controllers:
    description: The IngressControllers to move. Defaults to V(default) or, with O(state=absent), to all.
    type: list
    elements: str
  node_selector:
    description: The infra nodes' labels. Defaults to C(node-role.kubernetes.io/infra) with an empty value. It is added
      to a selector that is there already.
    type: dict
  tolerations:
    description:
      - The tolerations to add, at most 50.
      - By default they fit the taints that all selected nodes have, and any whose key is the infra label's or one of
        O(node_selector). With no taint, the standard infra taint is tolerated.
    type: list
    elements: dict
    suboptions:
      key:
        description: The taint's key. Without one, C(Exists) tolerates every taint.
        type: str
      operator:
        description: V(Equal) (the default) or V(Exists).
        type: str
      value:
        description: The taint's value.
        type: raw
      effect:
        description: The taint's effect. Without one, any.
        type: str
      tolerationSeconds:
        description: How long a pod stays after a V(NoExecute) taint has come.
        type: int
        aliases: [toleration_seconds]
  rollback_on_timeout:
    description: Whether a time-out takes back this run's edits. The task then waits up to O(wait_timeout) again for
      the workloads to recover, and fails with the code V(rolled_back).
    type: bool
    default: false
  planned_nodepools:
    description: For check mode, the C(nodepools) that an earlier M(runbook.openshift.nodepool_set) returned. Checks
      that need their future nodes are then V(deferred). A real run ignores it.
    type: list
    elements: dict
    default: []
requirements:
  - ruamel.yaml >= 0.18.0
extends_documentation_fragment:
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.tunnel
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
"""

EXAMPLES = r"""
- name: Move everything to the infra nodes
  runbook.openshift.infra_placement:
    kubeconfig: ~/.kube/billing

- name: Move two routers to nodes of their own, and undo that if it sticks
  runbook.openshift.infra_placement:
    components: [ingress]
    ingress_controllers: [default, internal]
    node_selector:
      example.com/edge: "true"
    wait_timeout: 900
    rollback_on_timeout: true

- name: Put back what was there before
  runbook.openshift.infra_placement:
    state: absent
"""

RETURN = r"""
flavor:
  description: V(hcp), V(classic) or V(standalone).
  returned: success
  type: str
placement:
  description: Each setting as it now is or, in check mode, would be.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: "As in V(monitoring/prometheusK8s), V(ingress/default) or V(registry).", type: str}
    component: {description: Its component., type: str}
    node_selector: {description: Its selector., type: dict}
    tolerations: {description: Its tolerations., type: list}
    pinned: {description: Whether it includes O(node_selector)., type: bool}
platform_workloads:
  description: Each workload's C(component), C(namespace), C(kind) and C(name), and the nodes of its pods as
    C(nodes_before) and C(nodes). Those two differ only after a wait.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._clients.kube_tunnel import TUNNEL_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._kube_objects.label_options import TOLERATIONS_OPTION
from ..module_utils._placement.reconcile import plan_placement
from ..module_utils._placement.targets import COMPONENTS

SPEC = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "components": {"type": "list", "elements": "str", "default": list(COMPONENTS)},
    "ingress_controllers": {"type": "list", "elements": "str"},
    "node_selector": {"type": "dict"},
    "tolerations": TOLERATIONS_OPTION,
    "rollback_on_timeout": {"type": "bool", "default": False},
    "planned_nodepools": {"type": "list", "elements": "dict", "default": []},
    "cluster": {"type": "str"},
    **KUBE_OPTIONS,
    **TUNNEL_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
}
WORK = changing(plan_placement)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
