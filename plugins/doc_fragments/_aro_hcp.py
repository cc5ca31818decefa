# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where an ARO HCP cluster is."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  cluster:
    description: The cluster's name.
    type: str
    required: true
  resource_group:
    description: The cluster's resource group. Defaults to the group that has a cluster of this name, or else to
      C(<cluster>-rg).
    type: str
  location:
    description: The Azure region. A new cluster needs it.
    type: str
"""
