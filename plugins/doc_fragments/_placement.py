# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  taints:
    description:
      - The taints to judge by, at most 50, as to see the effect of one before it is set.
      - Defaults to the infra nodes' own, of which a pod has to tolerate those of one node. Where they have none, it is
        C(node-role.kubernetes.io/infra:NoSchedule).
    type: list
    elements: dict
    suboptions:
      key:
        description: The taint's key.
        type: str
        required: true
      value:
        description: The taint's value, empty by default.
        type: raw
      effect:
        description: V(NoSchedule), V(PreferNoSchedule) or V(NoExecute).
        type: str
        required: true
  node_selector:
    description: The infra nodes' labels. By default they are the nodes with C(node-role.kubernetes.io/infra).
    type: dict
requirements:
  - ruamel.yaml >= 0.18.0
"""
