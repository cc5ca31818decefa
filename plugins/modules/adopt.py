#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: adopt
short_description: Write host variables that describe a cluster as it is
version_added: 0.2.0
description:
  - Writes the cluster's ID, its node pools and its infra placement as the variables that the roles read. With them, an
    audit finds no drift. Nothing is changed on the cluster.
  - A pool's entry has no status, no default values and no version.
  - It never writes over a file. If the file says something else, the difference is shown, with a warning.
  - It warns of pools that seem to be managed by Terraform, a GitOps tool or Hive.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  dest:
    description: An inventory folder. The file goes into its C(host_vars).
    type: path
    required: true
  name:
    description: The host's name in the inventory.
    type: str
    required: true
extends_documentation_fragment:
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.change
"""

EXAMPLES = r"""
- name: Write inventory/host_vars/billing.yml
  runbook.openshift.adopt:
    provider: rosa
    cluster: billing
    kubeconfig: ~/.kube/billing
    dest: inventory
    name: billing
"""

RETURN = r"""
path:
  description: The file's absolute path.
  returned: success
  type: str
variables:
  description: The variables that describe the cluster.
  returned: success
  type: dict
difference:
  description: The lines of a unified diff from an existing file to those variables. It is empty if they agree.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._adopt.plan import plan_adoption
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._providers.registry import provider_options

SPEC = {
    "dest": {"type": "path", "required": True},
    "name": {"type": "str", "required": True},
    **provider_options(required=()),
    **KUBE_OPTIONS,
    **CHANGE_OPTIONS,
}
WORK = changing(plan_adoption)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
