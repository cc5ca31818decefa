#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: private_link_peer
short_description: Peer other VNets with a private cluster's, and link its DNS zones to them
version_added: 0.1.0
description:
  - A machine in a peered VNet can resolve the API, the login and the console only if that VNet is linked to all three
    of the cluster's private zones. A link that exists counts whatever its name, and links to other VNets stay.
  - It creates the VNet peering only with O(create_peering). Otherwise it warns while there is none.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  vnets:
    description: The VNets' resource IDs, in any subscription. At most 100.
    type: list
    elements: str
    required: true
  state:
    description: V(absent) deletes the links to these VNets, if this module made them.
    type: str
    choices: [present, absent]
    default: present
  create_peering:
    description: Whether to peer the VNets too, in both directions. If the Azure identity may not write to a peer VNet,
      the task warns and gives the command for that VNet's owners. With O(state=absent), the halves that this module
      made are deleted.
    type: bool
    default: false
extends_documentation_fragment:
  - runbook.openshift._connections.hosted
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Let the hub resolve the cluster
  runbook.openshift.private_link_peer:
    management_kubeconfig: ~/.kube/management
    cluster: payments
    vnets:
      - /subscriptions/{{ subscription }}/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/hub
"""

RETURN = r"""
links:
  description: Each link's C(zone), C(vnet) and C(name). Empty with O(state=absent).
  type: list
  elements: dict
  returned: success
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import HOSTED_OPTIONS, MANAGEMENT_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.private_link.peer import plan_peers

SPEC = {
    "vnets": {"type": "list", "elements": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "create_peering": {"type": "bool", "default": False},
    **HOSTED_OPTIONS,
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_peers)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
