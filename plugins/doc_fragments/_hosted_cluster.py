# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options of a hosted cluster's Azure infrastructure."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  infra_id:
    description: What its Azure resources are named after, the same in every step. Defaults to the cluster's name.
    type: str
  location:
    description: The Azure region.
    type: str
  resource_group_tags:
    description: Tags for each resource group that is created.
    type: dict
  base_domain:
    description: The name of a public DNS zone in the subscription. Even a Private cluster needs one.
    type: str
  dns_zone_rg_name:
    description: That zone's resource group. It is looked up unless set.
    type: str
  resource_group_name:
    description: An existing resource group for everything, in place of three new ones.
    type: str
  vnet_id:
    description: An existing VNet. It needs O(subnet_id).
    type: str
  subnet_id:
    description: An existing subnet for the nodes.
    type: str
  network_security_group_id:
    description: An existing network security group.
    type: str
  peer_vnets:
    description: The resource IDs of VNets that will be peered with the cluster's. Without O(vnet_cidr), a new VNet then
      gets a /20 of C(10.0.0.0/9) that neither they nor their other peers use.
    type: list
    elements: str
  encryption_key_id:
    description: The Key Vault key that encrypts etcd, as in C(https://<vault>.vault.azure.net/keys/<name>/<version>).
      It needs release 4.23 or later, a vault in this subscription that uses Azure RBAC, and the identity of
      C(enable_kms). That identity gets its role on the vault together with the other roles. The key cannot be changed
      through this option, and is never deleted.
    type: str
  vnet_cidr:
    description: The range of a new VNet. V(10.0.0.0/16) unless set. A VNet that is to be peered must not overlap it.
    type: str
  subnet_cidr:
    description: The range of its subnet. Its first /24 unless set.
    type: str
  workload_identities:
    description: What M(runbook.openshift.hosted_cluster_iam) returned under that name.
    type: dict
  workload_identities_file:
    description: Or the file that it, or the program, wrote.
    type: path
  role_definitions:
    description: Other role definitions, by GUID, under the keys of the identities file, as in
      C(controlPlaneOperator).
    type: dict
  disable_cluster_capabilities:
    description: Capabilities that the cluster is not to have. Without V(ImageRegistry), that identity gets no role.
    type: list
    elements: str
  delete_resource_groups:
    description: With C(state=absent), those of the cluster's resource groups that are to be deleted, with all that
      they hold, although they lack our tag. The DNS and management ones are refused.
    type: list
    elements: str
    default: []
"""
