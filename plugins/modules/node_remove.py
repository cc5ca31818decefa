#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_remove
short_description: Remove workers from a cluster, or have their pool replace them
version_added: 0.2.0
description:
  - On premises it proves that a machine is the node, drains the node, switches the machine off and reads that back.
    Only then does it delete the Node. Without a BMC or VM, it asks you to switch the machine off, and waits.
  - A node that does not report gets the out-of-service taint, which frees its pods and volumes, once it is proven off.
  - A BareMetalHost is switched off and detached before it is deleted, so its disks are not wiped. The count of a
    MachineSet is lowered, so nothing is installed again.
  - It refuses control-plane nodes, nodes of OpenShift Data Foundation, and nodes that have local volumes.
  - In a HyperShift node pool it drains the node and deletes its Machine, and the pool makes a new node. ARO HCP and
    ROSA have no way to choose one node.
  - B(The disk keeps the cluster's pull secret and the node's certificate.) Erase it before the machine leaves you.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  nodes:
    description: The names of the nodes. O(hosts) then only says where their BMCs or VMs are. Without this option, all
      of the hosts are removed.
    type: list
    elements: str
  replace:
    description: Whether a machine is to be added under the same name. M(runbook.openshift.node_join) then gives it the
      labels and taints that people had set on the old node.
    type: bool
    default: false
  powered_off:
    description: The nodes whose machines you have switched off yourself. B(If one is still running, two pods may write
      to one volume.)
    type: list
    elements: str
    default: []
  destroy_machines:
    description: Whether a node may be removed whose Machine takes its VM and disks with it, as on vSphere.
    type: bool
    default: false
  shutdown_timeout:
    description: The seconds that a system has to shut down, before its power is cut.
    type: int
    default: 300
  only_installed:
    description: Whether to pass over each node that M(runbook.openshift.node_boot) has not installed.
    type: bool
    default: false
extends_documentation_fragment:
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._hosts
  - runbook.openshift._nodepool.health_gate
  - runbook.openshift._nodepool.allow
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Remove a server
  runbook.openshift.node_remove:
    kubeconfig: ~/.kube/plant
    hosts:
      - hostname: worker-3
        redfish: {address: 192.0.2.203, username: admin, password: "{{ bmc_password }}"}

- name: Have a HyperShift pool replace one node
  runbook.openshift.node_remove:
    provider: hypershift
    cluster: shop
    management_kubeconfig: ~/.kube/management
    kubeconfig: ~/.kube/shop
    nodes: [shop-workers-x7k2p-9fj4d]
"""

RETURN = r"""
removed:
  description: Each node's C(name), and C(through) what it goes. That is V(redfish), V(vsphere), V(nutanix), V(oci),
    V(BareMetalHost), V(Machine), V(pool) or V(manual). It is null for a node that was gone already.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._add_nodes.host_options import HOST_OPTIONS
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._node_work.own_node import REMOVAL_OPTIONS
from ..module_utils._node_work.removal import plan_removal
from ..module_utils._nodepools.data_loss_checks import ALLOW_OPTIONS
from ..module_utils._nodepools.health_gate import HEALTH_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = {
    "nodes": {"type": "list", "elements": "str"},
    "only_installed": {"type": "bool", "default": False},
    **REMOVAL_OPTIONS,
    **HOST_OPTIONS,
    **ALLOW_OPTIONS,
    **HEALTH_OPTIONS,
    **provider_options(required=()),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_removal)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
