#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: nodepool_set
short_description: Make a cluster's node pools match a list
version_added: 0.1.0
description:
  - Does for each pool what M(runbook.openshift.nodepool) does, side by side. All preconditions are checked before the
    first write, and quota is checked for all pools together.
  - No pool is deleted until all the others are ready, even with O(wait=false).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  prune:
    description: Whether to delete the pools that are not listed and that O(owner) created. Others are never pruned;
      list them with C(state=absent).
    type: bool
    default: false
  owner:
    description: The word that is recorded on new pools that give none themselves, V(runbook.openshift) by default.
    type: str
  report_unlisted:
    description: Whether to warn of pools that are not listed. Switch it off for a list that is partial on purpose.
    type: bool
    default: true
extends_documentation_fragment:
  - runbook.openshift._nodepool.many
  - runbook.openshift._connections.cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.azure
  - runbook.openshift._connections.ocm
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
"""

EXAMPLES = r"""
- name: Scale one pool and add another
  runbook.openshift.nodepool_set:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
    pools:
      - name: workers
        replicas: 3
      - name: kata-nodepool
        instance_type: Standard_D4s_v5
        replicas: 2
"""

RETURN = r"""
nodepools:
  description: The listed pools that are present, as M(runbook.openshift.nodepool) returns one.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, run_change
from ..module_utils._nodepools.reconcile import plan_set
from ..module_utils._nodepools.request import GATE_OPTIONS, POOL_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = {
    "pools": {"type": "list", "elements": "dict", "required": True, "options": POOL_OPTIONS},
    "prune": {"type": "bool", "default": False},
    "owner": {"type": "str"},
    "report_unlisted": {"type": "bool", "default": True},
    **GATE_OPTIONS,
    **provider_options(),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
}


def main() -> None:
    run_change(SPEC, plan_set)


if __name__ == "__main__":
    main()
