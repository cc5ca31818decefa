#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: infra_nodepools
short_description: Give a cluster a pool of infra nodes in each zone
version_added: 0.2.0
description:
  - Creates, scales and upgrades pools that have the infra label and taint, as M(runbook.openshift.nodepool_set) does.
    Their owner is V(infra_nodes). It deletes no pool.
  - A zone that has an infra pool of another owner gets no second one.
  - On ROSA Classic it changes nothing, because Red Hat runs the infra nodes there.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  zones:
    description: The zones that get a pool. Defaults to the zones that have untainted nodes, or an infra pool.
    type: list
    elements: str
    default: []
  settings:
    description: Options of M(runbook.openshift.nodepool) for each pool. A new pool has one V(m5.xlarge) node, or two
      nodes if there is only one zone. A pool that exists keeps its size.
    type: dict
    default: {}
  declared_pools:
    description: The list that M(runbook.openshift.nodepool_set) is given. If that list has or replaces an infra pool,
      those entries are used in place of O(zones) and O(settings).
    type: list
    elements: dict
    default: []
extends_documentation_fragment:
  - runbook.openshift._nodepool.gates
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
- name: Add an infra pool to each zone
  runbook.openshift.infra_nodepools:
    provider: rosa
    cluster: billing
    kubeconfig: ~/.kube/billing
    settings:
      instance_type: r5.xlarge
"""

RETURN = r"""
nodepools:
  description: The infra pools, as M(runbook.openshift.nodepool) returns one.
  returned: success
  type: list
  elements: dict
rosa_classic:
  description: Always true. The cluster was left alone.
  returned: on ROSA Classic
  type: bool
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.plan import PLANNED_CLUSTER_OPTIONS, PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._nodepools.data_loss_checks import ALLOW_OPTIONS
from ..module_utils._nodepools.health_gate import HEALTH_OPTIONS
from ..module_utils._nodepools.infra import plan_infra
from ..module_utils._providers.base import GATE_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = {
    "zones": {"type": "list", "elements": "str", "default": []},
    "settings": {"type": "dict", "default": {}},
    "declared_pools": {"type": "list", "elements": "dict", "default": []},
    **ALLOW_OPTIONS,
    **HEALTH_OPTIONS,
    **GATE_OPTIONS,
    **provider_options(),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
    **PLANNED_OPTIONS,
    **PLANNED_CLUSTER_OPTIONS,
}
WORK = changing(plan_infra)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
