#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: nodepool_set
short_description: Make a cluster's node pools match a list
version_added: 0.1.0
description:
  - Works in one order. It creates, scales and relabels pools side by side, as M(runbook.openshift.nodepool) does;
    drains and deletes those that are replaced; upgrades one pool after another; and deletes or prunes. The
    preconditions of all that are checked before the first write, and quota for all pools together.
  - Replacing and upgrading need cluster access. After the drain and after each upgrade comes a health gate, at which
    no node, ClusterOperator or workload may be worse than before. So the first pool to be upgraded is a canary.
  - Each stage, and each pool's upgrade, has all of O(wait_timeout). A stage waits for the one before it, even with
    O(wait=false).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  prune:
    description: Whether to delete the pools that are not listed and that O(owner) created. Others are never pruned;
      list them with C(state=absent).
    type: bool
    default: false
  owner:
    description: The owner tag for new pools that do not set C(owner), V(runbook.openshift) by default. O(prune) deletes
      only pools with this tag.
    type: str
  report_unlisted:
    description: Whether to warn of pools that are not listed. Switch it off for a list that is partial on purpose.
    type: bool
    default: true
  other_owners:
    description: The owners whose pools are declared elsewhere, and so are not reported as unlisted.
    type: list
    elements: str
    default: []
  stages:
    description: The parts of the work to do. V(create) also scales and relabels, and V(delete) is for the pools that
      are listed as absent.
    type: list
    elements: str
    default: [create, replace, upgrade, delete]
  upgrade_version:
    description: The C(version) for the pools of O(upgrade_pools). It may not contradict one in the list.
    type: raw
  upgrade_pools:
    description: The pools to upgrade, in order, the canary first. Defaults to the list's or, with an empty list, to
      all from the smallest up. Other pools whose C(version) has changed come after them.
    type: list
    elements: str
    default: []
  undo:
    description: Whether to take back the list's unfinished replacements. The old pool's nodes are uncordoned, and the
      new pool is drained and deleted if O(owner) created it.
    type: bool
    default: false
  drain_only:
    description: Whether to stop each replacement after the drain and the health gate, for pools that another tool such
      as Terraform owns. The new pool has to exist. No pool is then created, changed or deleted.
    type: bool
    default: false
    version_added: 0.2.0
extends_documentation_fragment:
  - runbook.openshift._nodepool.many
  - runbook.openshift._nodepool.health_gate
  - runbook.openshift._nodepool.allow
  - runbook.openshift._connections.cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
  - runbook.openshift._behaviour.planned
  - runbook.openshift._behaviour.planned_cluster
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

- name: Move to a larger size, then bring every pool to the control plane's version
  runbook.openshift.nodepool_set:
    provider: rosa
    cluster: billing
    kubeconfig: ~/.kube/billing
    pools:
      - {name: canary, version: control_plane}
      - {name: workers-2x, replaces: workers, instance_type: m5.2xlarge, version: control_plane}
    allow_local_data_namespaces: [build-cache, dev-*]
"""

RETURN = r"""
nodepools:
  description: The listed pools that are present, as M(runbook.openshift.nodepool) returns one.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.input_files import secret_file_options
from ..module_utils._core.plan import PLANNED_CLUSTER_OPTIONS, PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._nodepools.data_loss_checks import ALLOW_OPTIONS
from ..module_utils._nodepools.health_gate import HEALTH_OPTIONS
from ..module_utils._nodepools.reconcile import plan_set
from ..module_utils._nodepools.spec import POOL_OPTIONS
from ..module_utils._nodepools.stages import STAGE_OPTIONS
from ..module_utils._providers.base import GATE_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = {
    "pools": {"type": "list", "elements": "dict", "required": True, "options": POOL_OPTIONS},
    "prune": {"type": "bool", "default": False},
    "owner": {"type": "str"},
    "report_unlisted": {"type": "bool", "default": True},
    "other_owners": {"type": "list", "elements": "str", "default": []},
    **STAGE_OPTIONS,
    **ALLOW_OPTIONS,
    **HEALTH_OPTIONS,
    **GATE_OPTIONS,
    **secret_file_options("kata_pull_secret"),
    **provider_options(),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
    **PLANNED_OPTIONS,
    **PLANNED_CLUSTER_OPTIONS,
}
WORK = changing(plan_set)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
