#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hosted_cluster_iam
short_description: Create or delete a hosted cluster's Azure identities
version_added: 0.1.0
description:
  - Does what C(hypershift create iam azure) does, under the same names. That is 8 managed identities and 13 federated
    credentials, and their resource group if it is absent. What exists is left as it is.
  - The issuer's discovery document is read first, since Azure accepts any address. The management cluster's options
    are needed only to prove, before a deletion, that the cluster is gone.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  cluster:
    description: The cluster's name.
    type: str
    required: true
  infra_id:
    description: What its Azure resources are named after, the same in every step. Defaults to the cluster's name.
    type: str
  location:
    description: The Azure region.
    type: str
  resource_group_tags:
    description: Tags for each resource group that is created.
    type: dict
  resource_group_name:
    description: The identities' resource group. Defaults to the cluster's main one, C(<cluster>-<infra_id>).
    type: str
  oidc_issuer_url:
    description: The cluster's OIDC issuer.
    type: str
  enable_kms:
    description: Whether to add a ninth identity, for etcd encryption with Key Vault.
    type: bool
    default: false
  output_file:
    description: Where to write the workload identities file, as the program does.
    type: path
  state:
    description: V(absent) deletes the identities that have our tag, their role assignments, and their resource group
      if it has our tag and holds nothing else.
    type: str
    choices: [present, absent]
    default: present
  delete_untagged:
    description: Whether V(absent) also deletes identities of the cluster's names that lack our tag, as the program's
      do.
    type: bool
    default: false
extends_documentation_fragment:
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create the identities
  runbook.openshift.hosted_cluster_iam:
    cluster: payments
    location: eastus
    oidc_issuer_url: https://oidc.example.com/payments
    output_file: workload-identities.json
  register: iam
"""

RETURN = r"""
workload_identities:
  description: The content of the identities file. In check mode a new client ID is not known yet, and says so.
  type: dict
  returned: with O(state=present)
infra_id:
  description: The infra ID.
  type: str
  returned: with O(state=present)
resource_group_name:
  description: The identities' resource group.
  type: str
  returned: with O(state=present)
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import MANAGEMENT_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.azure.iam import plan_iam
from ..module_utils._hypershift.azure.options import OUTPUT_OPTIONS, RESOURCE_OPTIONS

SPEC = {
    **RESOURCE_OPTIONS,
    "oidc_issuer_url": {"type": "str"},
    "enable_kms": {"type": "bool", "default": False},
    **OUTPUT_OPTIONS,
    "delete_untagged": {"type": "bool", "default": False},
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_iam)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
