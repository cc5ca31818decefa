#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: private_link
short_description: Prepare the NAT subnet in a management cluster's VNet
version_added: 0.1.0
description:
  - Private Link services take their addresses from a subnet in the VNet of the HyperShift management cluster, which
    must be OpenShift on Azure. This finds that VNet, also in another subscription, and creates the subnet or switches
    off its Private Link service network policies. The subnet's other settings stay.
  - All clusters of one management cluster can share the subnet. Concurrent runs take turns through a Lease in
    C(kube-system).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  name:
    description: The subnet's name.
    type: str
    default: pls-nat-subnet
  address_prefix:
    description: Its range. Left out, a new subnet gets the lowest free /24, or else a range down to /27.
    type: str
  grow_address_space:
    description: Whether the range may be added to the VNet's address space, if it lies outside or none is free.
    type: bool
    default: false
  vnet_name:
    description: The VNet, if the management cluster's resource group has several.
    type: str
  state:
    description: V(absent) deletes a subnet that this module made and that nothing uses. An address space stays grown.
    type: str
    choices: [present, absent]
    default: present
  keep_if_used:
    description: With O(state=absent), whether a subnet that is still used, or that this module did not make, simply
      stays. Otherwise the task fails.
    type: bool
    default: false
extends_documentation_fragment:
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Prepare the NAT subnet, wherever there is room
  runbook.openshift.private_link:
    management_kubeconfig: ~/.kube/management
  register: nat

- name: Use a range beside a VNet that is full
  runbook.openshift.private_link:
    management_kubeconfig: ~/.kube/management
    address_prefix: 10.1.64.0/24
    grow_address_space: true
"""

RETURN = r"""
nat_subnet_id:
  description: The subnet's resource ID.
  type: str
  returned: success
address_prefix:
  description: Its range.
  type: str
  returned: with O(state=present)
vnet_id:
  description: The management cluster's VNet.
  type: str
  returned: success
location:
  description: That VNet's region, in which each private cluster must be.
  type: str
  returned: success
management_resource_group:
  description: The management cluster's resource group, in which the Private Link services will be.
  type: str
  returned: success
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import MANAGEMENT_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.private_link.subnet import plan_subnet

SPEC = {
    "name": {"type": "str", "default": "pls-nat-subnet"},
    "address_prefix": {"type": "str"},
    "grow_address_space": {"type": "bool", "default": False},
    "vnet_name": {"type": "str"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "keep_if_used": {"type": "bool", "default": False},
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_subnet)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
