#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: private_link_info
short_description: Show a hosted cluster's Private Link, and why it is stuck
version_added: 0.1.0
description:
  - Reads every AzurePrivateLinkService of the cluster. One is ready when all five conditions are True and its second
    DNS zone exists. The last condition alone says nothing, as it turns True with the second.
  - For one that is not ready it looks at the management cluster and at Azure, and names the cause that it finds
    there. A cluster that is ready needs no Azure sign-in, except for the state of its zones.
  - If the HyperShift operator has not found the load balancer, the task also tries the operator's own Azure
    credentials, provided that it may read their Secret.
  - O(query) is applied to the whole result.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  wait:
    description: Whether to follow the conditions until all hold. After O(wait_timeout), or at a cause that waiting
      cannot remove, the task returns what it finds, and does not fail.
    type: bool
    default: false
  wait_timeout:
    description: The seconds to wait.
    type: int
    default: 1800
extends_documentation_fragment:
  - runbook.openshift._connections.hosted
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Find out why the cluster does not come up
  runbook.openshift.private_link_info:
    management_kubeconfig: ~/.kube/management
    cluster: payments
    query: "services[].[name, waiting_for, cause]"
"""

RETURN = r"""
ready:
  description: Whether every service is ready. False for a Public cluster, which has none.
  type: bool
  returned: success
endpoint_access:
  description: V(Public), V(PublicAndPrivate) or V(Private).
  type: str
  returned: success
services:
  description: Each service's C(name), C(ready), the five C(conditions), the one that it is C(waiting_for), the
    C(cause) that was found, C(private_link_service_id), C(private_endpoint_id) and C(private_endpoint_ip).
  type: list
  elements: dict
  returned: success
path:
  description: The way from a worker to the API server. Each C(hop) has a C(name), a C(detail) and a C(status), which
    is V(deferred) while it waits for another.
  type: list
  elements: dict
  returned: success
dns_zones:
  description: Each private zone's C(name), C(id), C(status), C(detail) and C(linked_vnets).
  type: list
  elements: dict
  returned: success
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import HOSTED_OPTIONS, MANAGEMENT_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.private_link.status import look_at_private_link

SPEC = {
    "wait": {"type": "bool", "default": False},
    "wait_timeout": {"type": "int", "default": 1800},
    **HOSTED_OPTIONS,
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **INFO_OPTIONS,
}
WORK = looking(look_at_private_link)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
