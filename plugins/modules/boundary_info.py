#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: boundary_info
short_description: Prove where a cluster's control plane runs
version_added: 0.1.0
description:
  - The cluster's C(controlPlaneTopology) decides. Its nodes, the control plane's namespaces, its ClusterOperators and
    its APIs are supporting evidence. It works on any OpenShift 4 cluster, with read-only rights.
  - Given O(provider) and O(cluster), it also proves that the kubeconfig is that cluster's, and that every VM in the
    customer's account is a worker.
  - O(query) is applied to the whole result.
author: The runbook.openshift contributors (!UNKNOWN)
extends_documentation_fragment:
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Find out whether the current cluster is hosted
  runbook.openshift.boundary_info:
  register: boundary

- name: Prove it for an ARO HCP cluster, its VMs included
  runbook.openshift.boundary_info:
    provider: aro_hcp
    resource_group: production
    cluster: shop
    kubeconfig: ~/.kube/shop
"""

RETURN = r"""
hosted:
  description: Whether the control plane runs outside the cluster. Null when that could not be read, or when the
    kubeconfig is another cluster's.
  returned: success
  type: bool
topology:
  description: The cluster's C(controlPlaneTopology).
  returned: success
  type: str
  sample: External
platform:
  description: The platform that the nodes run on.
  returned: success
  type: str
  sample: Azure
api_url:
  description: The API server that answered.
  returned: success
  type: str
"""

from ..module_utils._boundary.proof import prove_boundary
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._providers.registry import provider_options

SPEC = provider_options(required=()) | KUBE_OPTIONS | INFO_OPTIONS
WORK = looking(prove_boundary)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
