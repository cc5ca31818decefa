#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hub_access
short_description: Give a cluster on an ACM hub a service account for this collection
version_added: 0.2.0
description:
  - Creates a ManagedServiceAccount on the hub, and a ManifestWork that gives it RBAC roles on the cluster. It waits
    until the token and the roles are there. Other modules then reach the cluster with O(hub_cluster).
  - The token lasts one hour, and the hub renews it. It stays on the hub, and is not returned.
  - Whoever may create a ManifestWork for a cluster is that cluster's administrator.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  state:
    description: V(absent) removes the account and its roles, which ends its tokens.
    type: str
    choices: [present, absent]
    default: present
  cluster_roles:
    description:
      - The ClusterRoles that the account gets, as Kubernetes objects. On the cluster, each name begins with that of
        the account.
      - A role with the annotation C(runbook.openshift/bind-in) holds only in the namespace that this names.
    type: list
    elements: dict
extends_documentation_fragment:
  - runbook.openshift._connections.hub
  - runbook.openshift._behaviour.change
"""

EXAMPLES = r"""
- name: Let the audit into a cluster
  runbook.openshift.hub_access:
    hub_kubeconfig: ~/.kube/hub
    hub_cluster: shop
    cluster_roles:
      - metadata: {name: read-nodes}
        rules:
          - {apiGroups: [""], resources: [nodes], verbs: [get, list]}
"""

RETURN = r"""
service_account:
  description: The name of the ManagedServiceAccount.
  returned: success
  type: str
"""

from ..module_utils._clients.kube_config import HUB_OPTIONS
from ..module_utils._clusters.hub_access import plan_hub_access
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "cluster_roles": {"type": "list", "elements": "dict"},
    **HUB_OPTIONS,
    **CHANGE_OPTIONS,
}
WORK = changing(plan_hub_access)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
