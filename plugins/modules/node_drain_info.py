#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_drain_info
short_description: Show which nodes are cordoned, and the batches in which a maintenance takes them
version_added: 0.2.0
description:
  - Nodes that are out of service come first. Each control-plane node has a batch of its own, after the workers.
  - The nodes that an unfinished maintenance has been through are in no batch. So another run goes on where it stopped.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  nodes:
    description: The names of the nodes. An unknown name is refused.
    type: list
    elements: str
  node_selector:
    description: Or the labels that the nodes have. A selector that matches no node, or all nodes, is refused.
    type: dict
  batch_size:
    description: How many workers are out of service at a time.
    type: int
    default: 1
  reason:
    description: What the maintenance is for. One with another reason, or with other nodes, begins anew.
    type: str
    default: maintenance
extends_documentation_fragment:
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Divide a rack into batches of two
  runbook.openshift.node_drain_info:
    kubeconfig: ~/.kube/plant
    node_selector: {example.com/rack: 12}
    batch_size: 2
    reason: BIOS 2.19
"""

RETURN = r"""
cordons:
  description: Each node's C(name), whether it is C(ready) and C(cordoned), and whether that is our C(own_cordon).
  returned: success
  type: list
  elements: dict
batches:
  description: The lists of names that are still to do, in order.
  returned: success
  type: list
  elements: list
maintenance:
  description: The value for the option of this name in M(runbook.openshift.node_drain).
  returned: success
  type: dict
"""

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._node_work.batches import look_at_nodes
from ..module_utils._node_work.choice import CHOICE_OPTIONS
from ..module_utils._providers.registry import provider_options

SPEC = {
    **CHOICE_OPTIONS,
    "batch_size": {"type": "int", "default": 1},
    "reason": {"type": "str", "default": "maintenance"},
    **provider_options(required=()),
    **KUBE_OPTIONS,
    **INFO_OPTIONS,
}
WORK = looking(look_at_nodes)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
