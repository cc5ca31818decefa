#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_health_info
short_description: Check the health of an OpenShift cluster, and whether it is ready for an upgrade
version_added: 0.2.0
description:
  - Checks the nodes, MachineConfigPools, ClusterOperators, etcd, certificates, webhooks, operators from OLM,
    PodDisruptionBudgets, the platform's pods, the alerts, the updates and the end of support.
  - It works on any OpenShift 4 cluster, and changes nothing. It leaves out what a hosted cluster does not have. A short
    fault is not reported while an upgrade runs or a node is replaced.
  - With O(provider), it also proves that the kubeconfig is for that cluster. On ROSA it then reads the updates, the
    end of support and limited support from OpenShift Cluster Manager.
  - A finding lists the objects that it is about in C(evidence.objects).
author: The runbook.openshift contributors (!UNKNOWN)
extends_documentation_fragment:
  - runbook.openshift._health
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Stop if the cluster is not healthy
  runbook.openshift.cluster_health_info:
    kubeconfig: ~/.kube/shop
    fail_on: fail

- name: Find out what would stop the next minor upgrade
  runbook.openshift.cluster_health_info:
    provider: rosa
    cluster: billing
    kubeconfig: ~/.kube/billing
    target_version: "4.20"
  register: health
"""

RETURN = r"""
version:
  description: The release that the cluster has, or is being upgraded to. This and the other values are null if they
    could not be read.
  returned: success
  type: str
  sample: 4.20.8
channel:
  description: Its update channel.
  returned: success
  type: str
upgrading:
  description: Whether an upgrade is running.
  returned: success
  type: bool
end_of_life:
  description: The last day on which its minor version is supported.
  returned: success
  type: str
  sample: "2027-04-21"
updates:
  description: The releases that it is offered, the newest first. It is null for a cluster that gets no such list.
  returned: success
  type: list
  elements: dict
  contains:
    version: {description: The release., type: str}
    recommended: {description: Whether it is recommended for this cluster., type: bool}
    risks: {description: "If it is not, the C(name), C(message) and C(url) of each known risk.", type: list}
    message: {description: "If it is not, the cluster's own words on the risks that apply to it.", type: str}
health:
  description: The worst status among the checks of the present state. Unlike C(verdict), it leaves out the checks that
    are only about an upgrade.
  returned: success
  type: str
target_version:
  description: The release that O(target_version) stands for. It is null without that option.
  returned: success
  type: str
blockers:
  description: The ids of the checks that would stop that upgrade. It is null without O(target_version).
  returned: success
  type: list
  elements: str
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._health.look import HEALTH_CHECK_OPTIONS, check_health
from ..module_utils._providers.registry import provider_options

SPEC = {**HEALTH_CHECK_OPTIONS, **provider_options(required=()), **KUBE_OPTIONS, **INFO_OPTIONS}
WORK = looking(check_health)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
