#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_boot
short_description: Boot hosts once from a node image
version_added: 0.1.0
description:
  - Boots the hosts side by side, through Redfish, vSphere, Nutanix or OCI. Before any power action each machine must
    show its host's first MAC, must be off, and must not be or have been a node of the cluster.
  - B(The install erases the partition table of every local disk that has one), on whichever machine boots the image
    and whatever C(root_device_hints) says. The plan lists each machine's disks, and a check warns if there are
    several or if they cannot be read.
  - It follows each task, job and work request of a BMC, hypervisor or cloud, and reports that service's own reason.
  - Each boot, and each listed host that is a node, is recorded on the cluster. A host that has been booted, has asked
    for a certificate or is a node is never booted again. For a host with no way to boot, it says what to do.
  - BMCs and Nutanix fetch the image from O(image_url). Without one, it is served from this machine over HTTP at an
    address that cannot be guessed, until O(state=absent) or O(serve_minutes).
author: The runbook.openshift contributors (!UNKNOWN)
options:
  image:
    description: The ISO that M(runbook.openshift.node_image) wrote.
    type: path
  image_url:
    description: Where a web server of yours has that ISO. Keep it secret, as the image holds the cluster's pull
      secret.
    type: str
  serve_address:
    description: The address to serve the image on. Defaults to this machine's on the route to the first BMC.
    type: str
  serve_port:
    description: The port. Any free one unless set.
    type: int
    default: 0
  serve_minutes:
    description: How long it is served at most.
    type: int
    default: 240
  boot_again:
    description: Hosts to install anew, even if they are on or were nodes once. It has no effect on one that is a node.
    type: list
    elements: str
    default: []
  state:
    description: V(absent) ejects our image, deletes its uploaded copies and stops serving it. A host that is still
      installing keeps it.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._hosts
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Boot the servers of a sheet through their BMCs
  runbook.openshift.node_boot:
    kubeconfig: ~/.kube/factory
    image: images/factory.iso
    hosts_csv: rack-12.csv
    host_defaults:
      redfish: {username: admin, password: "{{ bmc_password }}", ca_cert: bmc-ca.pem}

- name: Boot a VM
  runbook.openshift.node_boot:
    image: images/factory.iso
    hosts:
      - hostname: worker-3
        mac: "00:50:56:aa:00:03"
        vsphere: {address: vcenter.example.com, username: ansible, password: "{{ vcenter_password }}"}
"""

RETURN = r"""
hosts:
  description: Each host's C(hostname), C(macs), C(method) and C(state). That is V(booted) by this task, V(failed),
    V(manual), V(installing), V(joining), V(joined) or V(new). Also returned when a boot fails.
  type: list
  elements: dict
  returned: success
instructions:
  description: What to do for the hosts that are V(manual).
  type: list
  elements: str
  returned: success
"""

from ..module_utils._add_nodes.boot import plan_boot
from ..module_utils._add_nodes.host_options import HOST_OPTIONS
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    "image": {"type": "path"},
    "image_url": {"type": "str", "no_log": True},
    "serve_address": {"type": "str"},
    "serve_port": {"type": "int", "default": 0},
    "serve_minutes": {"type": "int", "default": 240},
    "boot_again": {"type": "list", "elements": "str", "default": []},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **HOST_OPTIONS,
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_boot)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
