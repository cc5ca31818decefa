#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hypershift_operator_identity
short_description: Create or delete the managed identity of the HyperShift operator
version_added: 0.2.0
description:
  - Creates a managed identity that trusts the operator's service account. It gets the role Network Contributor on the
    management cluster's resource group and on the NAT subnet, so that the operator needs no client secret.
  - The management cluster must have been installed with Microsoft Entra Workload ID. The module checks that first.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  name:
    description: The identity's name.
    type: str
    default: hypershift-operator
  resource_group_name:
    description: An existing resource group for the identity, in the management cluster's subscription. Defaults to the
      management cluster's group.
    type: str
  nat_subnet_id:
    description: The NAT subnet, as M(runbook.openshift.private_link) returns it.
    type: str
  tags:
    description: Tags for the identity.
    type: dict
  state:
    description: V(absent) deletes the identity and its two role assignments, if it has our tag and the operator no
      longer uses it.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create the operator's identity
  runbook.openshift.hypershift_operator_identity:
    management_kubeconfig: ~/.kube/management
    nat_subnet_id: "{{ nat.nat_subnet_id }}"
  register: identity

- name: Have the operator use it
  runbook.openshift.hypershift_operator:
    management_kubeconfig: ~/.kube/management
    azure_pls_managed_identity_client_id: "{{ identity.client_id }}"
    azure_pls_subscription_id: "{{ identity.subscription_id }}"
"""

RETURN = r"""
client_id:
  description: The identity's client ID. In check mode that of a new identity is not known yet, and says so.
  type: str
  returned: with O(state=present)
subscription_id:
  description: The management cluster's subscription.
  type: str
  returned: with O(state=present)
identity_id:
  description: The identity's Azure resource ID.
  type: str
  returned: with O(state=present)
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import MANAGEMENT_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.operator.identity import plan_identity

SPEC = {
    "name": {"type": "str", "default": "hypershift-operator"},
    "resource_group_name": {"type": "str"},
    "nat_subnet_id": {"type": "str"},
    "tags": {"type": "dict"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_identity)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
