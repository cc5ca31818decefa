#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hosted_cluster_infra
short_description: Create or delete a hosted cluster's Azure infrastructure
version_added: 0.1.0
description:
  - Does what C(hypershift create infra azure) does, under the same names. That is three resource groups, a VNet, a
    network security group, a private DNS zone, a public IP, a load balancer and, on request, 18 role assignments.
  - Unlike the program it creates only what is absent, so rules, subnets and peerings that were added later stay. The
    management cluster's options are needed only to prove, before a deletion, that the cluster is gone.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  cluster:
    description: The cluster's name.
    type: str
    required: true
  assign_identity_roles:
    description: Whether to give the identities their roles. That needs the role User Access Administrator.
    type: bool
    default: false
  output_file:
    description: Where to write the infra file, which is YAML whatever its name, as the program's is.
    type: path
  state:
    description: V(absent) deletes the role assignments, each resource group with our tag for this cluster, and from
      any other group only the resources with that tag.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._hosted_cluster
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create the infrastructure, in a range that can be peered
  runbook.openshift.hosted_cluster_infra:
    cluster: payments
    location: eastus
    base_domain: example.com
    vnet_cidr: 10.20.0.0/16
    workload_identities_file: workload-identities.json
    assign_identity_roles: true
    output_file: infra.yaml

- name: Delete what the hypershift program made for a cluster that is gone
  runbook.openshift.hosted_cluster_infra:
    cluster: old
    infra_id: x1
    delete_resource_groups: [old-x1, old-vnet-x1, old-nsg-x1]
    state: absent
"""

RETURN = r"""
infra:
  description: The content of the infra file, with C(infraID), C(resourceGroupName), C(vnetID), C(subnetID),
    C(securityGroupID) and the rest.
  type: dict
  returned: with O(state=present)
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import MANAGEMENT_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.azure.infra import plan_infra
from ..module_utils._hypershift.azure.options import INFRA_OPTIONS, OUTPUT_OPTIONS

SPEC = {
    "assign_identity_roles": {"type": "bool", "default": False},
    **OUTPUT_OPTIONS,
    **INFRA_OPTIONS,
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_infra)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
