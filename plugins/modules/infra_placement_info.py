#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: infra_placement_info
short_description: Audit the infra nodes, and what does and does not run on them
version_added: 0.1.0
description:
  - Judges pods and DaemonSets by the scheduler's rules for taints, selectors and required node affinity. Pods that
    have ended, and static pods, are left out.
  - It works on any OpenShift 4 cluster with read-only rights. What it may not read is null, with an V(unknown) check.
  - O(query) is applied to the whole result.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  list_pods:
    description: Whether to return single pods as well as workloads.
    type: bool
    default: false
extends_documentation_fragment:
  - runbook.openshift._placement
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.tunnel
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Find the DaemonSets that miss the infra nodes
  runbook.openshift.infra_placement_info:
    kubeconfig: ~/.kube/billing
    query: "daemonsets[?toleration == 'none']"

- name: See which pods a NoExecute taint would evict from them
  runbook.openshift.infra_placement_info:
    taints:
      - {key: node-role.kubernetes.io/infra, effect: NoExecute}
    list_pods: true
  register: audit
"""

RETURN = r"""
flavor:
  description: V(hcp) for a hosted control plane, V(classic) for ROSA Classic and OpenShift Dedicated, or V(standalone).
  returned: success
  type: str
version:
  description: The OpenShift release.
  returned: success
  type: str
infra_nodes:
  description: Each infra node's C(name), C(ready), C(cordoned), C(zone), C(instance_type) and C(taints).
  returned: success
  type: list
  elements: dict
taints:
  description: The taints that it judged by.
  returned: success
  type: list
  elements: dict
placement:
  description: The operators' settings, as M(runbook.openshift.infra_placement) returns them. Each also has the
    C(owner) that manages it, such as V(Hive) or V(Argo CD), or null.
  returned: success
  type: list
  elements: dict
platform_workloads:
  description: The workloads that those settings move.
  returned: success
  type: list
  elements: dict
  contains:
    component: {description: Its component., type: str}
    namespace: {description: Its namespace., type: str}
    kind: {description: Its kind., type: str}
    name: {description: Its name., type: str}
    replicas: {description: The pods that it should have., type: int}
    pinned: {description: Whether its pods can go only to infra nodes., type: bool}
    tolerates: {description: Whether they tolerate the taints., type: bool}
    nodes: {description: The nodes that they run on., type: list}
daemonsets:
  description: Each DaemonSet's C(namespace), C(name) and C(toleration). That is V(wildcard) when tolerations without a
    key cover the taints, V(specific) when others do, and otherwise V(none).
  returned: success
  type: list
  elements: dict
workloads_not_tolerating:
  description: The workloads whose pods do not tolerate the taints, each with C(namespace), C(kind), C(name), the number
    of such C(pods), and their C(nodes). For an application that is the goal.
  returned: success
  type: list
  elements: dict
workloads_on_infra:
  description: The workloads with pods on infra nodes, in the same shape.
  returned: success
  type: list
  elements: dict
pods_not_tolerating:
  description: Each such pod's C(namespace), C(name) and C(node), which is null until it is scheduled.
  returned: with O(list_pods)
  type: list
  elements: dict
pods_on_infra:
  description: The pods on infra nodes, in the same shape.
  returned: with O(list_pods)
  type: list
  elements: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._clients.kube_tunnel import TUNNEL_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._kube_objects.label_options import TAINTS_OPTION
from ..module_utils._placement.audit import audit_placement

SPEC = {
    "taints": TAINTS_OPTION,
    "node_selector": {"type": "dict"},
    "list_pods": {"type": "bool", "default": False},
    "cluster": {"type": "str"},
    **KUBE_OPTIONS,
    **TUNNEL_OPTIONS,
    **INFO_OPTIONS,
}
WORK = looking(audit_placement)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
