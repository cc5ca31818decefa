#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_upgrade
short_description: Upgrade an OpenShift cluster's control plane, and then its pools
version_added: 0.2.0
description:
  - Upgrades an ARO HCP, ROSA HCP, ROSA Classic or HyperShift cluster through its O(provider). Without one, it upgrades
    a standalone cluster through its ClusterVersion. It needs cluster access in every case.
  - It never forces an upgrade, never goes back, and takes only a release that the cluster offers. A version that is
    several minor versions away is reached in steps.
  - Each step has the checks of M(runbook.openshift.cluster_health_info) as its preconditions. After it comes a health
    gate, at which no node, ClusterOperator or workload may be worse than before.
  - Running it again resumes an upgrade at any point. With O(wait=false) it starts the next step, and returns.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  version:
    description:
      - A release such as V(4.20.8), a minor version such as V('4.20') in quotes, or V(latest_patch).
      - A minor version means the newest of its releases that is recommended. A cluster that has any release of it
        stays there.
      - ARO HCP chooses the patch release by itself, so there only the minor version counts.
    type: raw
    required: true
  pools:
    description:
      - With V(now), the node pools or MachineConfigPools follow the control plane one after another.
      - With V(later), no worker restarts. MachineConfigPools are paused until a run with V(now).
      - Without it, the pools of a hosted cluster stay as they are, and those of a standalone cluster update themselves.
      - ROSA Classic always upgrades all of its nodes, and so refuses V(later).
    type: str
    choices: [now, later]
  pool_order:
    description: The pools that go first, in order. The others follow from the smallest up, and infra pools last.
    type: list
    elements: str
    default: []
  declared_pools:
    description: The list that M(runbook.openshift.nodepool_set) is given. A pool whose C(version) is a release there is
      not taken beyond it.
    type: list
    elements: dict
    default: []
  accept_risks:
    description: The risks of a conditional update that you accept, by their names. A minor version in quotes accepts
      all risks of its releases.
    type: list
    elements: raw
    default: []
  agree_to_version_gates:
    description: The administrator acknowledgements and ROSA version gates that you agree to, by their IDs. A minor
      version in quotes agrees to all gates of the upgrade to it.
    type: list
    elements: raw
    default: []
  soak_seconds:
    description: How long the health gate lets workloads run before it looks.
    type: int
    default: 60
  settle_timeout:
    description: The seconds for which the task waits for a recovery, at the health gate, before a later step, and when
      a fault has stalled the rollout.
    type: int
    default: 600
  stall_timeout:
    description: The seconds for which no operator and no node may finish, before the rollout counts as stalled.
    type: int
    default: 5400
  wait_timeout:
    description: The seconds that each step may take. Past them the task fails, and running it again resumes the wait.
    type: int
    default: 14400
extends_documentation_fragment:
  - runbook.openshift._health.without_target
  - runbook.openshift._nodepool.allow
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Bring a ROSA cluster and its pools to the newest patch release
  runbook.openshift.cluster_upgrade:
    provider: rosa
    cluster: billing
    kubeconfig: ~/.kube/billing
    version: latest_patch
    pools: now

- name: Upgrade the control plane of a standalone cluster, and leave its workers for another window
  runbook.openshift.cluster_upgrade:
    kubeconfig: ~/.kube/plant
    version: "4.20"
    agree_to_version_gates: [ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20]
    pools: later
"""

RETURN = r"""
version:
  description: The release that the control plane has completed.
  returned: success
  type: str
  sample: 4.20.8
previous_version:
  description: The one that it had when the task began.
  returned: success
  type: str
target_version:
  description: The release that O(version) stands for, or its minor version while the release is not known.
  returned: success
  type: str
end_of_life:
  description: The last day on which RV(version) is supported. It is null if that is not known.
  returned: success
  type: str
  sample: "2027-04-21"
finished:
  description: Whether nothing is left to do. It can be false in check mode, and with O(wait=false).
  returned: success
  type: bool
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._health.look import HEALTH_CHECK_OPTIONS
from ..module_utils._nodepools.data_loss_checks import ALLOW_OPTIONS
from ..module_utils._nodepools.health_gate import HEALTH_OPTIONS
from ..module_utils._providers.registry import provider_options
from ..module_utils._upgrade.plan import plan_upgrade

SPEC = {
    "version": {"type": "raw", "required": True},
    "pools": {"type": "str", "choices": ["now", "later"]},
    "pool_order": {"type": "list", "elements": "str", "default": []},
    "declared_pools": {"type": "list", "elements": "dict", "default": []},
    "accept_risks": {"type": "list", "elements": "raw", "default": []},
    "agree_to_version_gates": {"type": "list", "elements": "raw", "default": []},
    "stall_timeout": {"type": "int", "default": 5400},
    **{name: option for name, option in HEALTH_CHECK_OPTIONS.items() if name != "target_version"},
    **ALLOW_OPTIONS,
    **HEALTH_OPTIONS,
    **provider_options(required=()),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
    **PLANNED_OPTIONS,
    "wait_timeout": {"type": "int", "default": 14400},
}

WORK = changing(plan_upgrade)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
