#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: bundle
short_description: Pack all that a customer without internet needs into one archive
version_added: 0.1.0
description:
  - Writes a C(.tar.gz) with this collection, its Python wheels, this run's inventory, the chosen playbooks, the AAP
    configuration, checksums, an installer and a guide. Run it on the control node, whose pip has to reach an index.
  - The inventory has each host's groups and the variables of this collection, evaluated. A password, a token, a
    vaulted value or a file's content is replaced by a variable that the customer sets.
  - An archive whose inputs are the same is kept, with its wheels.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  dest:
    description: The archive.
    type: path
    required: true
  playbooks:
    description: The playbooks that the guide offers.
    type: list
    elements: str
    required: true
  title:
    description: The title of the guide and of the customer's reports.
    type: str
  customer:
    description: The customer's name, for both.
    type: str
  logo:
    description: A picture for the reports.
    type: path
  python_version:
    description: The customer's Python, as in V(3.12). Defaults to the one that runs this task.
    type: str
  platforms:
    description: The wheels' platforms, as in V(manylinux_2_28_x86_64) and V(manylinux2014_x86_64). Defaults to this
      machine's.
    type: list
    elements: str
    default: []
  boot_sdks:
    description: Whether to add the packages for booting on vSphere and OCI.
    type: bool
    default: false
  contents:
    description: The action plugin sets this.
    type: dict
extends_documentation_fragment:
  - runbook.openshift._behaviour.change
"""

EXAMPLES = r"""
- name: Pack the hand-over
  runbook.openshift.bundle:
    dest: example-corp.tar.gz
    playbooks: [audit, production]
    customer: Example Corp
  delegate_to: localhost
  run_once: true
"""

RETURN = r"""
dest:
  description: The archive's path.
  type: str
  returned: success
withheld:
  description: For each variable that the customer has to set, the secret that it stands for.
  type: dict
  returned: success
"""

from ..module_utils._bundle.archive import plan_bundle
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    "dest": {"type": "path", "required": True},
    "playbooks": {"type": "list", "elements": "str", "required": True},
    "title": {"type": "str"},
    "customer": {"type": "str"},
    "logo": {"type": "path"},
    "python_version": {"type": "str"},
    "platforms": {"type": "list", "elements": "str", "default": []},
    "boot_sdks": {"type": "bool", "default": False},
    "contents": {"type": "dict"},
    **CHANGE_OPTIONS,
}
WORK = changing(plan_bundle)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
