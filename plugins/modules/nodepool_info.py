#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: nodepool_info
short_description: List node pools, and explain an unhealthy one
version_added: 0.1.0
description:
  - Returns each pool's settings, under the names of M(runbook.openshift.nodepool)'s options, and its health.
  - The service reports only how its last operation ended. Without cluster access, health is therefore unknown.
  - O(query) is applied to RV(nodepools).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  name:
    description: Only this pool. The list is empty if it does not exist.
    type: str
extends_documentation_fragment:
  - runbook.openshift._connections.cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Find the pools that need attention
  runbook.openshift.nodepool_info:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
    query: "[?health.status != 'pass'].{pool: name, why: health.cause, whose: health.responsible}"
"""

RETURN = r"""
nodepools:
  description: The pools, by name. Each also has every setting of a pool; one that is not set, or that its
    provider lacks, is null.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The pool's name., type: str}
    id: {description: Its id at the provider., type: str}
    state:
      description: That of the last operation, V(succeeded), V(creating), V(updating), V(deleting) or V(failed).
        A ROSA HCP pool is V(updating) whenever it lacks nodes.
      type: str
    owner: {description: The owner that created it; null if this collection did not., type: str}
    active_versions: {description: "The releases that its nodes run, where the service says.", type: list}
    conditions: {description: "The service's conditions: type, status, reason and message.", type: list}
    nodes: {description: The names of its nodes; null without cluster access., type: list}
    ready_nodes: {description: How many of them are Ready; null without cluster access., type: int}
    health:
      description: C(status) as for a check, the likely C(cause), a C(remedy), and who is C(responsible), which is
        V(customer), V(red_hat) or null.
      type: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._nodepools.listing import list_pools
from ..module_utils._providers.registry import provider_options

SPEC = {"name": {"type": "str"}} | provider_options() | KUBE_OPTIONS | INFO_OPTIONS
WORK = looking(list_pools, "nodepools")


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
