#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: sandboxed_containers
short_description: Run Kata Containers on some nodes of a hosted cluster
version_added: 0.1.0
description:
  - Installs the OpenShift sandboxed containers operator and a KataConfig for the selected nodes. It refuses a VM size
    without nested virtualisation, and a taint that would keep the installer away.
  - Once Kata is on a node, it starts a test pod there, and then gives the node the taint C(kata=true:NoSchedule). Run
    it again after a scale-up or an upgrade, for the new nodes.
  - Pods ask for the RuntimeClass C(kata-isolated), which tolerates that taint and selects only nodes that have Kata.
  - It stops as soon as OLM reports that it cannot install the operator. The next run makes the Subscription anew.
  - What somebody else installed is used as it is, and never removed.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  state:
    description: With V(absent) it removes the taints, Kata, the operator and, if it made that, the operator's
      namespace. It refuses while a pod runs under Kata.
    type: str
    choices: [present, absent]
    default: present
  node_selector:
    description: The labels of the nodes. Defaults to the one that the option C(kata) gives a pool.
    type: dict
  isolate:
    description: Whether the nodes get the taint.
    type: bool
    default: true
  channel:
    description: The channel of a new Subscription.
    type: str
    default: stable
  catalog_source:
    description: The CatalogSource of a new Subscription, in C(openshift-marketplace).
    type: str
    default: redhat-operators
  pull_secret:
    description:
      - The file of your Red Hat pull secret. A new ARO HCP cluster has none for C(registry.redhat.io), and so cannot
        install the operator.
      - Its entries are merged into the Secret C(kube-system/additional-pull-secret). An entry that somebody else put
        there stays as it is. Every node's kubelet then restarts, and its pods keep running.
      - V(absent) leaves that Secret, since other operators may use it by then.
    type: path
  pull_secret_content:
    description: O(pull_secret) as text, for example from Vault.
    type: str
  probe_image:
    description: The test pod's image, which has to have C(sleep). Defaults to that of Kata's installer.
    type: str
  planned_nodepools:
    description: For check mode, the C(nodepools) that an earlier M(runbook.openshift.nodepool_set) returned. Their
      future nodes are then counted. A real run ignores it.
    type: list
    elements: dict
    default: []
extends_documentation_fragment:
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.tunnel
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
  - runbook.openshift._behaviour.planned_cluster
"""

EXAMPLES = r"""
- name: Run Kata on the pools that are marked for it
  runbook.openshift.sandboxed_containers:
    kubeconfig: ~/.kube/shop
    pull_secret: ~/pull-secret.json

- name: Remove it again
  runbook.openshift.sandboxed_containers:
    kubeconfig: ~/.kube/shop
    state: absent
"""

RETURN = r"""
kata_nodes:
  description: Each selected node's C(name), and whether Kata is C(installed) there, was C(proven) by a pod, and the
    node is C(isolated).
  type: list
  elements: dict
  returned: success
runtime_class:
  description: The RuntimeClass for pods to ask for. Null with O(state=absent).
  type: str
  returned: success
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._clients.kube_tunnel import TUNNEL_OPTIONS
from ..module_utils._core.input_files import secret_file_options
from ..module_utils._core.plan import PLANNED_CLUSTER_OPTIONS, PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._kata.reconcile import plan_kata

SPEC = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "node_selector": {"type": "dict"},
    "isolate": {"type": "bool", "default": True},
    "channel": {"type": "str", "default": "stable"},
    "catalog_source": {"type": "str", "default": "redhat-operators"},
    **secret_file_options("pull_secret"),
    "probe_image": {"type": "str"},
    "planned_nodepools": {"type": "list", "elements": "dict", "default": []},
    "cluster": {"type": "str"},
    **KUBE_OPTIONS,
    **TUNNEL_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
    **PLANNED_CLUSTER_OPTIONS,
}
WORK = changing(plan_kata)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
