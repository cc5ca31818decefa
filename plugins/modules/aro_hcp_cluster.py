#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: aro_hcp_cluster
short_description: Create, change or delete an ARO HCP cluster
version_added: 0.2.0
description:
  - Creates the control plane on the infrastructure of M(runbook.openshift.aro_hcp_infra), and waits until it is ready.
    A new cluster has no node pool. While it waits, the module shows what the condition C(RequirementsValid) lacks.
  - It first checks the rules that ARO HCP would refuse, and those on which ARO HCP would wait for ever, such as a
    missing role. An option that is left out stays as it is. A setting that cannot be changed is refused.
  - The pull secret and the console's secret go into the cluster through its own API. Give a kubeconfig, so that they
    can be compared. Without one, each real run gets an admin credential of its own, and keeps it only in memory.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  version:
    description: The minor version of a new cluster, in quotes, as in V("4.21"). ARO HCP chooses the patch release. To
      upgrade a cluster, use M(runbook.openshift.cluster_upgrade).
    type: str
  infra:
    description: What M(runbook.openshift.aro_hcp_infra) returned. A new cluster needs it. You can also write it
      yourself for infrastructure that another tool made.
    type: dict
    suboptions:
      subnet_id:
        description: The nodes' subnet.
        type: str
        required: true
      integration_subnet_id:
        description: The subnet that is delegated to ARO HCP.
        type: str
        required: true
      network_security_group_id:
        description: The network security group of the nodes' subnet.
        type: str
        required: true
      machine_cidr:
        description: The range of the VNet.
        type: str
        required: true
      key_vault_id:
        description: The key vault.
        type: str
        required: true
      vault_visibility:
        description: V(Public) or V(Private).
        type: str
        required: true
      key_name:
        description: The name of the key for etcd.
        type: str
        required: true
      key_version:
        description: The version of that key with which a new cluster begins.
        type: str
        required: true
      service_identity:
        description: The resource ID of the service's managed identity.
        type: str
        required: true
      control_plane_identities:
        description: The resource ID of the managed identity of each of the nine control plane operators.
        type: dict
        required: true
      data_plane_identities:
        description: The resource ID of the managed identity of each of the three data plane operators.
        type: dict
        required: true
  tags:
    description: Tags of the cluster. Its other tags stay.
    type: dict
  channel_group:
    description: V(stable), which is the default, or V(fast). A change to V(fast) starts a patch upgrade of the control
      plane.
    type: str
  api_visibility:
    description: V(Public), which is the default, or from 4.22 on V(Private).
    type: str
  ingress_visibility:
    description: V(Public), which is the default, or V(Private).
    type: str
  authorized_cidrs:
    description: The IPv4 addresses and ranges from which the API answers. An empty list allows all. It can be changed
      later.
    type: list
    elements: str
  base_domain_prefix:
    description: The first part of the cluster's DNS names, of at most 15 characters. ARO HCP makes one up by default.
    type: str
  managed_resource_group:
    description: The resource group that ARO HCP creates for the nodes. Defaults to C(<cluster>-managed-<6 characters>).
    type: str
  network_type:
    description: V(OVNKubernetes), which is the default, or V(Other). With V(Other) no node is Ready until you install a
      network plugin.
    type: str
  pod_cidr:
    description: The range of the pods. Defaults to C(10.128.0.0/14).
    type: str
  service_cidr:
    description: The range of the services. Defaults to C(172.30.0.0/16).
    type: str
  machine_cidr:
    description: The range of the nodes. Defaults to that of O(infra).
    type: str
  host_prefix:
    description: The prefix length of each node's range of pods, from 23 to 26.
    type: int
  image_registry:
    description: V(Enabled), which is the default, or V(Disabled).
    type: str
  crypto_restrictions:
    description: V(None), which is the default, or V(FIPS).
    type: str
  max_nodes_total:
    description: The most nodes that the autoscaler may run, up to 500. V(0) is no limit. It can be changed later.
    type: int
  max_pod_grace_period_seconds:
    description: How long the autoscaler waits for a pod to stop. It can be changed later.
    type: int
  max_node_provision_time_seconds:
    description: How long the autoscaler waits for a new node. It can be changed later.
    type: int
  pod_priority_threshold:
    description: The autoscaler adds no node for pods of a lower priority. It cannot be V(0). It can be changed later.
    type: int
  node_drain_timeout_minutes:
    description: The drain timeout that each new pool begins with. V(0) is no limit. It can be changed later.
    type: int
  key_version:
    description: A newer version of the key for etcd, from 4.22 on. Keep the old version enabled for an hour, while the
      cluster encrypts its data again.
    type: str
  image_digest_mirrors:
    description: Mirrors for images. A change replaces every node of every pool, so it needs V(pod_checks) in
      O(skip_checks).
    type: list
    elements: dict
    suboptions:
      source:
        description: The repository that pods name.
        type: str
        required: true
      mirrors:
        description: The repositories to pull from.
        type: list
        elements: str
        required: true
  pull_secret:
    description: Your Red Hat pull secret, as a file or its content. Without it the cluster cannot install Red Hat's
      operators. It is merged into the Secret C(kube-system/additional-pull-secret).
    type: path
  pull_secret_content:
    description: O(pull_secret) as text, for example from Vault.
    type: str
  revoke_credentials:
    description: A reason to revoke all admin credentials, such as a ticket's number. They are revoked once for each new
      value, which the cluster's tag C(runbook-openshift-revoked) remembers. Old certificates work for some minutes
      more.
    type: str
  external_auth:
    description: The OIDC provider through which people sign in, since ARO HCP has no OAuth server. Nobody has a right
      until a role binding names them. This module never deletes an external auth.
    type: dict
    suboptions:
      name:
        description: Its name. A cluster can have only one.
        type: str
        default: entra
      issuer_url:
        description: For Microsoft Entra ID, C(https://login.microsoftonline.com/<tenant>/v2.0).
        type: str
      issuer_ca:
        description: The issuer's CA certificate in PEM, if that is private.
        type: str
      audiences:
        description: The tokens' audiences. By default, the two client IDs are added to those that it has.
        type: list
        elements: str
      username_claim:
        description: The claim with the user's name. A new external auth gets C(preferred_username) by default.
        type: str
      username_prefix:
        description: A prefix for user names.
        type: str
      username_prefix_policy:
        description: V(None), V(NoPrefix) or V(Prefix). It is V(Prefix) if a prefix is given.
        type: str
      groups_claim:
        description: The claim with the user's groups.
        type: str
      groups_prefix:
        description: A prefix for group names.
        type: str
      console_client_id:
        description: The client ID of the web console. Its application needs the redirect address
          C(<console_url>/auth/callback).
        type: str
      console_client_secret:
        description: The client secret of the web console.
        type: str
      cli_client_id:
        description: The client ID of C(oc).
        type: str
  state:
    description: V(absent) deletes the cluster with its pools and its disks, and waits until its managed resource group
      has gone. It refuses a cluster that lacks our tag.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._aro_hcp
  - runbook.openshift._connections.kubernetes
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create the cluster
  runbook.openshift.aro_hcp_cluster:
    cluster: payments
    location: eastus2
    version: "4.21"
    infra: "{{ made.infra }}"
    pull_secret: ~/pull-secret.json

- name: Let people sign in with Microsoft Entra ID
  runbook.openshift.aro_hcp_cluster:
    cluster: payments
    kubeconfig: ~/.kube/payments
    external_auth:
      issuer_url: https://login.microsoftonline.com/{{ tenant }}/v2.0
      console_client_id: "{{ application_id }}"
      console_client_secret: "{{ vault_application_secret }}"
      cli_client_id: "{{ application_id }}"
      groups_claim: groups
"""

RETURN = r"""
exists:
  description: Whether the cluster exists. In check mode it is false for a new cluster.
  type: bool
  returned: success
id:
  description: The cluster's Azure resource ID.
  type: str
  returned: success
resource_group:
  description: The cluster's resource group.
  type: str
  returned: success
managed_resource_group:
  description: The resource group of the cluster's nodes.
  type: str
  returned: with O(state=present)
api_url:
  description: The address of the API, once the cluster has one.
  type: str
  returned: with O(state=present)
console_url:
  description: The address of the web console, once the cluster has one.
  type: str
  returned: with O(state=present)
nodepool_names:
  description: The names of the cluster's pools.
  type: list
  elements: str
  returned: with O(state=present)
planned_cluster:
  description: For the option C(planned_cluster) of later tasks. Its keys are private.
  type: dict
  returned: in check mode, until the cluster has been created
"""

from ..module_utils._aro_hcp.cluster import plan_cluster
from ..module_utils._aro_hcp.external_auth import EXTERNAL_AUTH_OPTION
from ..module_utils._aro_hcp.layout import INFRA_OPTION
from ..module_utils._aro_hcp.place import PLACE_OPTIONS
from ..module_utils._aro_hcp.settings import SETTING_OPTIONS
from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.input_files import secret_file_options
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module

SPEC = {
    **SETTING_OPTIONS,
    **PLACE_OPTIONS,
    "infra": INFRA_OPTION,
    "external_auth": EXTERNAL_AUTH_OPTION,
    "revoke_credentials": {"type": "str", "no_log": False},
    **secret_file_options("pull_secret"),
    **KUBE_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_cluster)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
