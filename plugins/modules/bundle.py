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
  - The inventory has each host's groups and its variables, evaluated. A value that is a secret, or may be one, is
    replaced by a variable that the customer sets. C(WITHHELD.md) in the archive lists all that was left out.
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
  own_playbooks:
    description: The files of your own playbooks. Each gets a line in the guide, and a job template for AAP.
    type: list
    elements: str
    default: []
  roles:
    description: The names or the paths of your own roles. Those in C(openshift_extra_checks) and
      C(openshift_extra_steps) are carried anyway.
    type: list
    elements: str
    default: []
  collections:
    description: The names of installed collections to carry, such as V(kubernetes.core). Their Python packages are not
      added.
    type: list
    elements: str
    default: []
  variables:
    description: Your own variables that hold no secret. A name may contain C(*). Those that a carried role's argument
      spec has without C(no_log) count too. A value from a vault or a lookup, or under a name like that of a password,
      is withheld all the same.
    type: list
    elements: str
    default: []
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
left_out:
  description: The variables that nothing in the bundle reads, and the hidden files, links and tests of your own
    content.
  type: list
  elements: str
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
    **{
        name: {"type": "list", "elements": "str", "default": []}
        for name in ("own_playbooks", "roles", "collections", "variables")
    },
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
