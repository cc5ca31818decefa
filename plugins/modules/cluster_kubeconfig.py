#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_kubeconfig
short_description: Write a cluster's admin kubeconfig
version_added: 0.1.0
description:
  - For ARO HCP it asks the provider for an admin credential and writes a complete kubeconfig, with mode 0600. The
    private key is made here and is never sent or returned.
  - A file that this module wrote is kept until it is about to expire or has been revoked. ARO HCP's credentials last
    24 hours. Any other file at O(dest) is refused. Check mode issues no credential.
  - For HyperShift it copies the admin kubeconfig that the management cluster keeps, whenever the file differs. With
    O(port_forward) a private cluster's server is C(https://localhost:6443), for a C(kubectl port-forward) of your own.
    From a peered VNet, use the file without it.
  - ROSA issues no such credential, and is refused.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  dest:
    description: The file to write. Missing folders are created, the last with mode 0700.
    type: path
    required: true
  min_validity_minutes:
    description: A credential with less time left than this is replaced.
    type: int
    default: 120
requirements:
  - cryptography >= 42.0.0
  - kubernetes >= 29.0.0
extends_documentation_fragment:
  - runbook.openshift._connections.cluster
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Get admin access to the cluster
  runbook.openshift.cluster_kubeconfig:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    dest: ~/.kube/shop

- name: Get a private hosted cluster's, for use behind a port-forward
  runbook.openshift.cluster_kubeconfig:
    provider: hypershift
    management_kubeconfig: ~/.kube/management
    cluster: payments
    port_forward: true
    dest: ~/.kube/payments
"""

RETURN = r"""
dest:
  description: The file's absolute path.
  returned: success
  type: str
server:
  description: The API server's address.
  returned: success
  type: str
expires_at:
  description: When the credential expires; null in check mode if a new one is due.
  returned: success
  type: str
  sample: "2027-01-02T09:30:00Z"
"""

from ..module_utils._clusters.kubeconfig import plan_kubeconfig
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._providers.registry import provider_options

SPEC = {
    "dest": {"type": "path", "required": True},
    "min_validity_minutes": {"type": "int", "default": 120},
    **provider_options(),
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_kubeconfig)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
