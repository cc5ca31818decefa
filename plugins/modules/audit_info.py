#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: audit_info
short_description: Take every read-only look that applies to one cluster
version_added: 0.2.0
description:
  - Does the work of M(runbook.openshift.cluster_info), M(runbook.openshift.cluster_health_info),
    M(runbook.openshift.boundary_info), M(runbook.openshift.nodepool_info), M(runbook.openshift.node_trace_info),
    M(runbook.openshift.private_link_info) and M(runbook.openshift.infra_placement_info), as far as each applies. It
    signs in once, and its looks share what they read.
  - A look that fails does not stop the others, and is the check C(look_ended). The report shows each look as a step.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  placement:
    description: Whether to audit the placement of the platform's workloads on any cluster. It is always audited on
      ROSA, and on a cluster that has no provider.
    type: bool
    default: false
  expect_infra_nodes:
    description: Whether to warn if a cluster whose placement is audited has no infra nodes.
    type: bool
    default: false
  health:
    description: Whether to run the checks of M(runbook.openshift.cluster_health_info).
    type: bool
    default: true
extends_documentation_fragment:
  - runbook.openshift._health
  - runbook.openshift._behaviour.accepted
  - runbook.openshift._placement
  - runbook.openshift._connections.optional_cluster
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.azure
  - runbook.openshift._connections.ocm
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: Audit a ROSA cluster
  runbook.openshift.audit_info:
    provider: rosa
    cluster: billing
    kubeconfig: ~/.kube/billing
    fail_on: unknown
"""

RETURN = r"""
looks:
  description: For each look, its C(module), its C(title), and all that this module returns. One that failed has
    C(failure) and C(msg).
  type: list
  elements: dict
  returned: success
"""

from ..module_utils._audit.looks import audit_cluster
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.accepted import ACCEPTED_OPTIONS
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._health.look import HEALTH_CHECK_OPTIONS
from ..module_utils._kube_objects.label_options import TAINTS_OPTION
from ..module_utils._providers.registry import provider_options

SPEC = {
    "placement": {"type": "bool", "default": False},
    "expect_infra_nodes": {"type": "bool", "default": False},
    "health": {"type": "bool", "default": True},
    **HEALTH_CHECK_OPTIONS,
    **ACCEPTED_OPTIONS,
    "taints": TAINTS_OPTION,
    "node_selector": {"type": "dict"},
    **provider_options(required=()),
    **KUBE_OPTIONS,
    **INFO_OPTIONS,
}
WORK = looking(audit_cluster)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
