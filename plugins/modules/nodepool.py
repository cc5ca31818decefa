#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: nodepool
short_description: Create, scale, upgrade, label, taint or delete a node pool
version_added: 0.1.0
description:
  - Makes one pool match the options. An option that is left out stays as it is. One that is fixed at creation is
    refused, with what to do instead.
  - Before it writes, it checks the name, the service's limits, version skew, downgrades, and that the cluster keeps a
    pool. An option that the service lacks is refused.
  - On ARO HCP it also checks the VM size, region and zone restrictions, and quota. It waits for an earlier operation
    on the pool to end, except to delete it, and it repeats an operation that failed.
  - On ROSA it also checks that enough untainted nodes remain. An upgrade is a policy that starts six minutes later.
  - On HyperShift it edits the NodePool, and with an Azure sign-in checks the size and the quota as on ARO HCP.
  - Before it deletes, shrinks or upgrades a pool, it looks at the pods on the pool's nodes, which needs cluster access.
    It stops if a pod or its data would be lost, would find no node, or is held by a PodDisruptionBudget.
    M(runbook.openshift.nodepool_set) adds a health gate.
  - It is done when the service's operation has succeeded and, with cluster access, the nodes are Ready at the wanted
    version.
author: The runbook.openshift contributors (!UNKNOWN)
extends_documentation_fragment:
  - runbook.openshift._nodepool.one
  - runbook.openshift._nodepool.allow
  - runbook.openshift._connections.cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
"""

EXAMPLES = r"""
- name: Add a pool, and wait for its nodes
  runbook.openshift.nodepool:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
    name: batch
    instance_type: Standard_D8s_v5
    replicas: 2
    labels:
      workload: batch
    taints:
      - {key: workload, value: batch, effect: NoSchedule}

- name: Let it scale by itself, and upgrade it
  runbook.openshift.nodepool:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
    name: batch
    autoscaling: {min: 1, max: 5}
    version: 4.21.3

- name: Add a spot pool to a ROSA cluster, HCP or Classic
  runbook.openshift.nodepool:
    provider: rosa
    cluster: billing
    name: spot-a
    instance_type: m5.2xlarge
    zone: us-east-1a
    spot: true
    autoscaling: {min: 1, max: 6}

- name: Delete the first
  runbook.openshift.nodepool:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
    name: batch
    state: absent
"""

RETURN = r"""
nodepool:
  description: The pool, as M(runbook.openshift.nodepool_info) returns it but without C(health); null when it is
    absent. In check mode it has the settings that it would get.
  returned: success
  type: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.input_files import secret_file_options
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._nodepools.data_loss_checks import ALLOW_OPTIONS
from ..module_utils._nodepools.reconcile import plan_pool
from ..module_utils._nodepools.spec import POOL_OPTIONS
from ..module_utils._providers.base import GATE_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = POOL_OPTIONS | GATE_OPTIONS | provider_options() | KUBE_OPTIONS | CHANGE_OPTIONS | WAIT_OPTIONS
SPEC |= secret_file_options("kata_pull_secret") | ALLOW_OPTIONS
WORK = changing(plan_pool)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
