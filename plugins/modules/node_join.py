#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_join
short_description: Follow hosts into a cluster, and approve their certificates and no others
version_added: 0.1.0
description:
  - Follows all hosts at once. It approves a request only if its signer, requester, subject, usages, names and time
    are all those that the expected host would have, and returns every other pending one with the reason.
  - A host has joined when it is Ready, has lost the cloud provider's taint, and has a serving certificate for all
    the addresses of its Node. It must also have settled in its MachineConfigPool, which may restart it once more.
  - Its labels and taints are set as soon as it registers. Labels that select two custom MachineConfigPools are refused.
  - The wait for a host ends early when its install has failed, or when it can only ask for a certificate that is not
    approved here. One host that fails does not stop the others.
  - C(oc adm node-image monitor) shows the install's progress and failed validations, for hosts with C(ips). No
    request is approved on its word.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  approve_csrs:
    description: Whether to approve the hosts' requests. Otherwise it waits for someone else to.
    type: bool
    default: true
  monitor:
    description: Whether to run the monitor beside the approvals. It needs a cluster-admin.
    type: bool
    default: true
  csr_window_minutes:
    description: How long after its recorded boot a host's first request may come. With no record, how old that
      request may be.
    type: int
    default: 120
  remove_cloud_taint:
    description: Whether to remove the cloud provider's taint, as bare metal in a vSphere cluster needs.
    type: bool
    default: false
  except_hosts:
    description: Hosts not to wait for, such as those that could not be booted.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - runbook.openshift._hosts
  - runbook.openshift._hosts.oc
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Let two hosts in
  runbook.openshift.node_join:
    kubeconfig: ~/.kube/factory
    hosts:
      - {hostname: worker-3, ip: 192.0.2.13}
      - {hostname: worker-4, ip: 192.0.2.14, labels: {example.com/rack: 12}}
"""

RETURN = r"""
hosts:
  description: Each host's C(hostname), whether it has C(joined), a C(timeline), and its C(stage) with a C(detail) in
    words. The stages are V(install), V(client_csr), V(registration), V(serving_csr), V(ready), V(cloud_provider),
    V(machine_config) and V(joined). Also returned when a host fails.
  type: list
  elements: dict
  returned: success
pending_csrs:
  description: Each kubelet's request that was left pending, with its C(name), C(kind), C(node) and the C(reason).
  type: list
  elements: dict
  returned: success
"""

from ..module_utils._add_nodes.host_options import HOST_OPTIONS
from ..module_utils._add_nodes.join import plan_join
from ..module_utils._add_nodes.joiner import OC_OPTIONS
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    "approve_csrs": {"type": "bool", "default": True},
    "monitor": {"type": "bool", "default": True},
    "csr_window_minutes": {"type": "int", "default": 120},
    "remove_cloud_taint": {"type": "bool", "default": False},
    "except_hosts": {"type": "list", "elements": "str", "default": []},
    **HOST_OPTIONS,
    **OC_OPTIONS,
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_join)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
