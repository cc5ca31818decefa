#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hosted_cluster
short_description: Create, change or destroy a hosted cluster on Azure
version_added: 0.1.0
description:
  - Does what C(hypershift create cluster azure) does. It first checks all that only a new cluster could cure, then
    makes the Secrets, the HostedCluster and its NodePools, and follows the Private Link, the control plane and the
    nodes. A Private Link that is stuck is explained as by M(runbook.openshift.private_link_info).
  - The wait shows the operator's own reason. It stops early when the operator refuses the cluster's configuration or
    release, or Azure refuses a VM.
  - Give the infrastructure as O(infra) or O(infra_json), which beat the options of the same meaning. With neither,
    what is absent of it is created from those options, under the same infra ID.
  - Of a cluster that exists, also one that the program made, it changes what the task states and the API allows. That
    is the release, Private and PublicAndPrivate into each other, the allowed subscriptions, the client IDs, the pull
    secret, the control plane's placement and labels, and the replicas. Other differences stop it, or for a pool give
    a warning. No key is ever generated again.
  - V(absent) does what C(hypershift destroy cluster azure) does. It deletes foreign DNS links, waits for the
    operators' finalizers whatever O(wait) says, and then removes the infrastructure as
    M(runbook.openshift.hosted_cluster_infra) does. A new run resumes it.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  state:
    description: Whether the cluster is to exist.
    type: str
    choices: [present, absent]
    default: present
  infra:
    description: What M(runbook.openshift.hosted_cluster_infra) returned under that name.
    type: dict
  infra_json:
    description: Or the file that it, or the program, wrote.
    type: path
  assign_service_principal_roles:
    description: Without O(infra) and O(infra_json), whether to give the identities their roles.
    type: bool
    default: false
  initial:
    description: Defaults for a new cluster, which are never applied to one that exists.
    type: dict
    suboptions:
      endpoint_access:
        description: As O(endpoint_access).
        type: str
      endpoint_access_private_nat_subnet_id:
        description: As O(endpoint_access_private_nat_subnet_id). A Public cluster ignores it.
        type: str
      node_pool_replicas:
        description: As O(node_pool_replicas).
        type: int
      release_image:
        description: As O(release_image), for a cluster that M(runbook.openshift.cluster_upgrade) upgrades afterwards.
        type: str
        version_added: 0.2.0
  release_image:
    description:
      - The OpenShift release, by tag or by digest. A cluster that is not V(Public) needs 4.22 or later.
      - Changing it upgrades the control plane, and not the pools. A downgrade stops at the check
        C(release_downgrade). A jump over a minor release stops at C(upgrade_path), and so does a digest that the
        cluster neither ran nor is offered.
    type: str
  pull_secret:
    description: The pull secret's file, or its content.
    type: path
  pull_secret_content:
    description: O(pull_secret) as text, for example from Vault.
    type: str
  oidc_issuer_url:
    description: The cluster's OIDC issuer.
    type: str
  sa_token_issuer_private_key_path:
    description: The issuer's RSA private key in PEM, as a file or its content.
    type: path
  sa_token_issuer_private_key_content:
    description: O(sa_token_issuer_private_key_path) as text, for example from Vault.
    type: str
  generate_ssh:
    description: Whether a new cluster gets an SSH key pair, in the Secret C(<cluster>-ssh-key).
    type: bool
    default: false
  ssh_key:
    description: Or a public key for its nodes, as a file or its content.
    type: path
  ssh_key_content:
    description: O(ssh_key) as text, for example from Vault.
    type: str
  additional_trust_bundle:
    description: CA certificates that a new cluster is to trust, as a file or its content.
    type: path
  additional_trust_bundle_content:
    description: O(additional_trust_bundle) as text, for example from Vault.
    type: str
  endpoint_access:
    description: V(Public), V(PublicAndPrivate) or V(Private). A new cluster is V(Public) unless set, and a V(Public)
      one stays so for ever.
    type: str
  endpoint_access_private_nat_subnet_id:
    description: The C(nat_subnet_id) that M(runbook.openshift.private_link) returns.
    type: str
  endpoint_access_private_additional_allowed_subscriptions:
    description: More subscriptions whose private endpoints are approved, at most 50. The cluster's own always is.
    type: list
    elements: str
  external_dns_domain:
    description: The domain of C(api-<cluster>) and C(oauth-<cluster>). For a private cluster it must not be
      C(apps.<cluster>.<base_domain>) or any parent of that. Unless the cluster is V(Private), the operator's
      external-dns must serve this domain from a public zone.
    type: str
  oauth_publishing_strategy:
    description: V(Route) (the default) or V(LoadBalancer).
    type: str
  kas_dns_name:
    description: Another DNS name for the API server.
    type: str
  control_plane_availability_policy:
    description: V(SingleReplica) (the default, as with the program) or V(HighlyAvailable).
    type: str
  infra_availability_policy:
    description: The same for the router and registry on the nodes.
    type: str
  network_type:
    description: V(OVNKubernetes) (the default), V(Calico) or V(Other).
    type: str
  cluster_cidr:
    description: The pods' ranges. V(10.132.0.0/14) unless set. They must not overlap the services' ranges, the
      nodes' subnet or the address 172.20.0.1.
    type: list
    elements: str
  service_cidr:
    description: The services' ranges. V(172.31.0.0/16) unless set. The same limits hold for them.
    type: list
    elements: str
  machine_cidr:
    description: The nodes' ranges.
    type: list
    elements: str
  etcd_storage_size:
    description: The size of each etcd volume, with its unit. V(8Gi) unless set.
    type: str
  etcd_storage_class:
    description: Their storage class.
    type: str
  fips:
    description: Whether the nodes run in FIPS mode.
    type: bool
  olm_catalog_placement:
    description: V(management) (the default) or V(guest).
    type: str
  feature_set:
    description: V(TechPreviewNoUpgrade) or V(DevPreviewNoUpgrade).
    type: str
  image_content_sources:
    description: Mirrors of the release's images.
    type: list
    elements: dict
    suboptions:
      source:
        description: A repository.
        type: str
        required: true
      mirrors:
        description: Its mirrors.
        type: list
        elements: str
        required: true
  labels:
    description: Labels of the HostedCluster. Others stay.
    type: dict
  annotations:
    description: Its annotations. Others stay.
    type: dict
  pods_labels:
    description: Labels of the control plane's pods.
    type: dict
  node_selector:
    description: The management cluster's nodes on which they run.
    type: dict
  tolerations:
    description: Their tolerations.
    type: list
    elements: dict
    suboptions:
      key:
        description: The taint's key.
        type: str
      operator:
        description: V(Equal) (the default) or V(Exists).
        type: str
      value:
        description: The taint's value.
        type: raw
      effect:
        description: The taint's effect.
        type: str
      tolerationSeconds:
        description: How long a pod stays after a V(NoExecute) taint has come.
        type: int
        aliases: [toleration_seconds]
  node_pool_replicas:
    description: The nodes in each pool. 0 for a new cluster unless set. A negative number makes no pool.
    type: int
  availability_zones:
    description: Zones from V(1) to V(3). Each gets a pool C(<cluster>-<zone>), in place of the one pool C(<cluster>).
    type: list
    elements: str
  instance_type:
    description: The VM size. V(Standard_D4s_v5) unless set, or V(Standard_D4ps_v5) for arm64.
    type: str
  arch:
    description: V(amd64) (the default) or V(arm64).
    type: str
  node_upgrade_type:
    description: V(Replace) (the default) or V(InPlace).
    type: str
  auto_repair:
    description: Whether a node that fails is replaced.
    type: bool
  root_disk_size:
    description: The OS disk in GiB. 120 unless set.
    type: int
  disk_storage_account_type:
    description: Its kind. V(Premium_LRS) unless set.
    type: str
  disk_encryption_set_id:
    description: Its disk encryption set.
    type: str
  enable_ephemeral_disk:
    description: Whether it is ephemeral.
    type: bool
  encryption_at_host:
    description: V(Enabled) (the default) or V(Disabled). For V(Enabled) the subscription must have registered the
      feature C(Microsoft.Compute/EncryptionAtHost).
    type: str
  diagnostics_storage_account_type:
    description: Boot diagnostics. V(Disabled), V(Managed) or V(UserManaged).
    type: str
  diagnostics_storage_account_uri:
    description: The storage account for V(UserManaged).
    type: str
  marketplace_publisher:
    description: With the other three, a Marketplace image for the nodes, in place of the release's own.
    type: str
  marketplace_offer:
    description: That image's offer.
    type: str
  marketplace_sku:
    description: That image's SKU.
    type: str
  marketplace_version:
    description: That image's version.
    type: str
  image_generation:
    description: V(Gen1) or V(Gen2) (the API's default).
    type: str
extends_documentation_fragment:
  - runbook.openshift._hosted_cluster
  - runbook.openshift._connections.hosted
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create a private cluster
  runbook.openshift.hosted_cluster:
    management_kubeconfig: ~/.kube/management
    cluster: payments
    infra_json: infra.yaml
    release_image: registry.example.com/ocp-release:4.22.0-multi
    pull_secret: ~/pull-secret.json
    oidc_issuer_url: https://oidc.example.com/payments
    sa_token_issuer_private_key_path: ~/serviceaccount-signer.private
    external_dns_domain: hcp.example.com
    endpoint_access: Private
    endpoint_access_private_nat_subnet_id: "{{ nat.nat_subnet_id }}"
    generate_ssh: true
    node_pool_replicas: 2

- name: Give it a public endpoint too
  runbook.openshift.hosted_cluster:
    management_kubeconfig: ~/.kube/management
    cluster: payments
    endpoint_access: PublicAndPrivate

- name: Destroy it, with its resource groups
  runbook.openshift.hosted_cluster:
    management_kubeconfig: ~/.kube/management
    cluster: payments
    state: absent
"""

RETURN = r"""
planned_cluster:
  description: For the option C(planned_cluster) of later tasks. Its keys are private.
  type: dict
  returned: in check mode, until the cluster has been created, if the release image has its version as its tag
exists:
  description: Whether the HostedCluster is there. False in check mode for one that would be created or destroyed.
  type: bool
  returned: success
infra_id:
  description: Its infra ID.
  type: str
  returned: success
available:
  description: Whether its control plane is Available.
  type: bool
  returned: with O(state=present)
endpoint_access:
  description: V(Public), V(PublicAndPrivate) or V(Private).
  type: str
  returned: with O(state=present)
api_url:
  description: The API server's address; null until it has one.
  type: str
  returned: with O(state=present)
console_url:
  description: The web console's address.
  type: str
  returned: with O(state=present)
vnet_id:
  description: The nodes' VNet.
  type: str
  returned: with O(state=present)
dns_zone_ids:
  description: Its private DNS zones.
  type: list
  elements: str
  returned: with O(state=present)
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import HOSTED_OPTIONS, MANAGEMENT_OPTIONS
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.azure.options import INFRA_OPTIONS
from ..module_utils._hypershift.cluster.reconcile import plan_cluster
from ..module_utils._hypershift.cluster.request import OPTIONS

SPEC = {
    "infra": {"type": "dict"},
    "infra_json": {"type": "path"},
    "assign_service_principal_roles": {"type": "bool", "default": False},
    **OPTIONS,
    **INFRA_OPTIONS,
    **HOSTED_OPTIONS,
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_cluster)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
