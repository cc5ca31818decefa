#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: aro_hcp_infra
short_description: Create or delete the network, the key vault and the identities of an ARO HCP cluster
version_added: 0.2.0
description:
  - Creates a resource group, a network security group, a VNet with two subnets, a key vault with the key for etcd,
    13 managed identities and 28 role assignments. It also registers the Azure resource providers that are missing.
  - What exists is left as it is, and what is missing is created again. If the cluster exists on infrastructure that
    another tool made, nothing is created.
  - The Azure identity needs the roles Contributor and User Access Administrator.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  tags:
    description: Tags for each resource that is created.
    type: dict
  vnet_cidr:
    description: The range of a new VNet, of /23 or larger. Defaults to C(10.0.0.0/16). Its first two /24 ranges are the
      subnets.
    type: str
  subnet_id:
    description: An existing subnet for the nodes, in place of a new VNet. It needs a network security group that no
      other cluster uses. The module only assigns roles on this network, and never changes it.
    type: str
  integration_subnet_id:
    description: With O(subnet_id), a second subnet of the same VNet that is delegated to
      C(Microsoft.RedHatOpenShift/hcpOpenShiftClusters).
    type: str
  key_vault_id:
    description: An existing key vault that uses Azure RBAC, in place of a new one. The key C(<cluster>-etcd) is created
      in it, and is never deleted.
    type: str
  vault_visibility:
    description: V(Public), which is the default, or V(Private). A new private vault gets a private endpoint in the
      nodes' subnet, and a private DNS zone.
    type: str
  purge_vault:
    description: Whether O(state=absent) also purges the key vault that it has deleted. Otherwise Azure keeps that for
      seven days, and a new cluster of the same name recovers it.
    type: bool
    default: true
  state:
    description: V(absent) deletes what has our tag and our role assignments, once the cluster has gone. It deletes the
      resource group only if that has our tag and holds nothing else. Give the same O(subnet_id) and O(key_vault_id)
      as before, so that the role assignments there are found.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._aro_hcp
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create the infrastructure
  runbook.openshift.aro_hcp_infra:
    cluster: payments
    location: eastus2
  register: made
"""

RETURN = r"""
infra:
  description: What M(runbook.openshift.aro_hcp_cluster) takes as C(infra). It is null if another tool made the
    cluster's infrastructure. In check mode the version of a new key is not known yet, and says so.
  type: dict
  returned: with O(state=present)
resource_group:
  description: The cluster's resource group.
  type: str
  returned: with O(state=present)
"""

from ..module_utils._aro_hcp.infra import plan_infra
from ..module_utils._aro_hcp.layout import LAYOUT_OPTIONS
from ..module_utils._aro_hcp.place import PLACE_OPTIONS
from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    **PLACE_OPTIONS,
    **LAYOUT_OPTIONS,
    "vnet_cidr": {"type": "str"},
    "vault_visibility": {"type": "str"},
    "purge_vault": {"type": "bool", "default": True},
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_infra)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
