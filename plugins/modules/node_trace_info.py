#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_trace_info
short_description: Trace each node to its pool and its cloud VM
version_added: 0.1.0
description:
  - Joins the cluster's nodes, the provider's pools and the cloud's VMs. Without cluster access it still lists the VMs.
  - ROSA's API shows no VMs. There a node's VM is the EC2 instance that it names, with no state, and RV(vms) is empty.
  - O(query) is applied to RV(nodes).
author: The runbook.openshift contributors (!UNKNOWN)
extends_documentation_fragment:
  - runbook.openshift._connections.cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Name the VMs behind one pool
  runbook.openshift.node_trace_info:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
    query: "[?pool == 'kata-nodepool'].vm.name"
"""

RETURN = r"""
nodes:
  description: The nodes, by pool and name.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The node's name., type: str}
    ready: {description: Whether it is Ready., type: bool}
    roles: {description: Its roles., type: list}
    pool: {description: "Its pool, or null.", type: str}
    instance_type: {description: The VM size on its label., type: str}
    region: {description: The region on its label., type: str}
    zone: {description: "Its availability zone, or null.", type: str}
    fault_domain: {description: "On Azure, what the zone label means for a VM that is in no zone.", type: str}
    kubelet_version: {description: Its kubelet's version., type: str}
    created_at: {description: When it joined., type: str}
    provider_id: {description: Its C(spec.providerID)., type: str}
    labels: {description: All its labels., type: dict}
    vm: {description: "Its VM's C(name), C(id), C(instance_type), C(state) and C(zone); or null.", type: dict}
vms:
  description: Every VM, as in RV(nodes[].vm), with its C(pool) and its C(node). That is null until it has joined.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._clusters.node_trace import trace_nodes
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._providers.registry import provider_options

SPEC = provider_options() | KUBE_OPTIONS | INFO_OPTIONS
WORK = looking(trace_nodes, "nodes")


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
