#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_image
short_description: Build the ISO or PXE files that add nodes to a cluster
version_added: 0.1.0
description:
  - Runs C(oc adm node-image create), after checking here all that the build would refuse minutes later. The proxy,
    mirrors, trust and pull secret come from the cluster. Hosts that have joined are left out, and with none left to
    boot nothing is built.
  - The result is moved into place with mode 0600, as it holds the cluster's pull secret. A record beside it shows
    when it is stale, which is when it is about to expire, is damaged, or the hosts or the cluster's settings have
    changed.
  - A machine that boots the result is installed without a question. That erases the partition table of every local
    disk that has one.
  - The short network settings turn on each IP version that the cluster uses. One without a static address uses DHCP.
  - When C(oc) loses the output of a sound build, the build is started again, twice at most.
  - After a time-out or an interruption the build's namespace is removed.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  dest:
    description: The ISO's file, or a folder for C(node.iso). With O(pxe), the folder for its files.
    type: str
    required: true
  pxe:
    description: Whether to build PXE files. It needs OpenShift 4.18.
    type: bool
    default: false
  boot_artifacts_base_url:
    description: Where the PXE files will be served, for an iPXE script.
    type: str
  cpu_architecture:
    description: V(amd64), V(arm64), V(ppc64le) or V(s390x). Defaults to the control plane's.
    type: str
  ssh_key:
    description: A public key for the nodes, as a file or its content. Defaults to that of the cluster's workers.
    type: path
  ssh_key_content:
    description: O(ssh_key) as text, for example from Vault.
    type: str
  min_validity_minutes:
    description: An image with less time left than this is built again.
    type: int
    default: 180
  boot_again:
    description: Hosts that need an image although they have been booted.
    type: list
    elements: str
    default: []
  state:
    description: V(absent) deletes the image and its record.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._hosts
  - runbook.openshift._hosts.oc
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Build an image for two servers
  runbook.openshift.node_image:
    kubeconfig: ~/.kube/factory
    dest: images/factory.iso
    hosts:
      - {hostname: worker-3, mac: "52:54:00:aa:00:03"}
      - {hostname: worker-4, mac: "52:54:00:aa:00:04", ip: 192.0.2.14/24, gateway: 192.0.2.1, dns: 192.0.2.53}

- name: Build PXE files from the data centre's sheet
  runbook.openshift.node_image:
    hosts_csv: rack-12.csv
    pxe: true
    dest: /srv/pxe/factory
"""

RETURN = r"""
dest:
  description: The ISO's absolute path, or the PXE folder's.
  type: str
  returned: with O(state=present)
needed:
  description: False when every host has been booted or has joined. The rest is then empty.
  type: bool
  returned: with O(state=present)
hostnames:
  description: The hosts that the image is for.
  type: list
  elements: str
  returned: with O(state=present)
files:
  description: Each file's C(path) and C(sha256).
  type: list
  elements: dict
  returned: with O(state=present)
sha256:
  description: The ISO's checksum.
  type: str
  returned: with O(state=present)
expires_at:
  description: When the token in the image expires, 24 to 48 hours after the build.
  type: str
  returned: with O(state=present)
"""

from ..module_utils._add_nodes.host_options import HOST_OPTIONS
from ..module_utils._add_nodes.image import plan_image
from ..module_utils._add_nodes.joiner import OC_OPTIONS
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.input_files import secret_file_options
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    "dest": {"type": "str", "required": True},
    "pxe": {"type": "bool", "default": False},
    "boot_artifacts_base_url": {"type": "str"},
    "cpu_architecture": {"type": "str"},
    "min_validity_minutes": {"type": "int", "default": 180},
    "boot_again": {"type": "list", "elements": "str", "default": []},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **secret_file_options("ssh_key"),
    **HOST_OPTIONS,
    **OC_OPTIONS,
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_image)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
