#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_kubeconfig
short_description: Get an admin kubeconfig for a cluster
version_added: 0.1.0
description:
  - For ARO HCP it asks the provider for an admin credential, which lasts 24 hours. The private key is made here, and is
    never sent to Azure.
  - For a ROSA cluster with external authentication it asks for a break-glass credential. That lasts two hours longer
    than O(min_validity_minutes), and at most a day.
  - For any other ROSA cluster it signs in as a user, and gets a token that usually lasts 24 hours. That user is the
    one in O(username), or else our own user C(runbook-openshift). Nobody else's password is ever changed.
  - For HyperShift it copies the admin kubeconfig that the management cluster keeps, whenever the file differs. With
    O(port_forward) a private cluster's server is C(https://localhost:6443), for a C(kubectl port-forward) of your own.
    From a peered VNet, use the file without it.
  - A file that this module wrote is kept until it is about to expire or has been revoked. Any other file at O(dest)
    is refused. Check mode issues no credential.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  dest:
    description:
      - The file to write, with mode 0600. Missing folders are created, the last with mode 0700.
      - Without it nothing is written, and each run gets a new credential and returns it as RV(kubeconfig). The task
        must then have C(no_log).
    type: path
  state:
    description: V(absent) deletes the file if this module wrote it, and on ROSA our own user. A certificate that was
      issued stays valid until it expires.
    type: str
    choices: [present, absent]
    default: present
  missing_cluster_ok:
    description: Whether the task does nothing, and does not fail, while the cluster does not exist or is still being
      created.
    type: bool
    default: false
  min_validity_minutes:
    description: A credential with less time left than this is replaced.
    type: int
    default: 120
  create_user:
    description: On ROSA, whether to create the user C(runbook-openshift) if it does not exist. It gets an htpasswd
      identity provider of the same name, which the cluster's login page shows.
    type: bool
    default: false
  user_group:
    description: With O(create_user), the group of that user. V(dedicated-admins) cannot move infra workloads or change
      nodes, and may lack rights for some health checks.
    type: str
    choices: [cluster-admins, dedicated-admins]
    default: cluster-admins
  username:
    description: On ROSA, an existing user to sign in as, with O(password).
    type: str
  password:
    description: That user's password, or the one that our own user is to have. Without it our own user gets a random
      password for each new token, which takes the cluster some minutes.
    type: str
  ca_cert:
    description: For a sign-in as a user, the file of the CAs of the API server and the OAuth server. Defaults to
      E(REQUESTS_CA_BUNDLE), and then to the public roots.
    type: path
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

- name: Get access to a ROSA cluster, and keep it off the disk
  runbook.openshift.cluster_kubeconfig:
    provider: rosa
    cluster: billing
    create_user: true
  no_log: true
  register: access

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
  description: The file's absolute path, or null.
  returned: success
  type: str
kubeconfig:
  description: The kubeconfig as text, for the option C(kubeconfig_content) of other modules.
  returned: without O(dest), unless in check mode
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
from ..module_utils._providers.rosa.credential import ROSA_USER_OPTIONS

SPEC = {
    "dest": {"type": "path"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **ROSA_USER_OPTIONS,
    "min_validity_minutes": {"type": "int", "default": 120},
    "missing_cluster_ok": {"type": "bool", "default": False},
    **provider_options(),
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_kubeconfig)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
