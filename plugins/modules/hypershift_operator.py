#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hypershift_operator
short_description: Install the HyperShift operator for private clusters on Azure
version_added: 0.1.0
description:
  - Runs C(hypershift install), but only when the installed operator differs from what the task states. The program
    resets each flag that it is not given, so the installed flags, image and external-dns owner ID are read back and
    passed again. A setting that no known flag makes stops the task instead of being dropped.
  - The operator needs exactly one of O(azure_private_creds), O(azure_private_secret) and
    O(azure_pls_managed_identity_client_id). With none, the installed one stays. New credentials restart the
    operator or external-dns.
  - The task signs in to Azure as the operator's service principal, and reads what the operator reads. It needs no
    Azure credentials of its own. If this machine cannot reach Azure, that is only a warning.
  - The program replaces the CRDs with those of its own release, so the operator's image must be of that release.
    With a newer program, and for a first install, give O(hypershift_image).
  - Secrets reach the program as files in a private folder. Concurrent runs take turns through a Lease in
    C(kube-system). An operator that multicluster engine installs is left alone.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  private_platform:
    description: The platform of private clusters. Only V(Azure) is supported.
    type: str
    default: Azure
  azure_pls_resource_group:
    description: Where the operator looks for load balancers. Defaults to the management cluster's resource group.
    type: str
  azure_private_creds:
    description: A credentials file for the operator, in the format of C(azure_creds), or its content. Its
      C(subscriptionId) is that of the management cluster.
    type: path
  azure_private_creds_content:
    description: O(azure_private_creds) as text, for example from Vault.
    type: str
  azure_private_secret:
    description: A Secret in namespace C(hypershift) that holds such a file.
    type: str
  azure_private_secret_key:
    description: Its key. V(credentials) unless set.
    type: str
  azure_pls_managed_identity_client_id:
    description: A managed identity for the operator. You federate it with the service account C(hypershift:operator).
      The management cluster must have been installed with workload identity.
    type: str
  azure_pls_subscription_id:
    description: The management cluster's subscription, in which that identity works.
    type: str
  hypershift_binary:
    description: The program. C(hcp) cannot install.
    type: path
    default: hypershift
  hypershift_image:
    description: The operator's image, of the same release as the program. An installed one stays unless this is set.
    type: str
  pull_secret:
    description: The pull secret's file, or its content.
    type: path
  pull_secret_content:
    description: O(pull_secret) as text, for example from Vault.
    type: str
  additional_trust_bundle:
    description: A file of CA certificates for the operator, or its content.
    type: path
  additional_trust_bundle_content:
    description: O(additional_trust_bundle) as text, for example from Vault.
    type: str
  external_dns_provider:
    description: The provider of external-dns, as in V(azure).
    type: str
  external_dns_domain_filter:
    description: The domain that external-dns may change.
    type: str
  external_dns_credentials:
    description: The credentials file of external-dns, or its content. For Azure it has C(tenantId), C(subscriptionId),
      the zone's C(resourceGroup), C(aadClientId) and C(aadClientSecret).
    type: path
  external_dns_credentials_content:
    description: O(external_dns_credentials) as text, for example from Vault.
    type: str
  external_dns_secret:
    description: A Secret in namespace C(hypershift) that holds that file.
    type: str
  external_dns_txt_owner_id:
    description: The ID by which external-dns knows its own records.
    type: str
  external_dns_interval:
    description: How often it synchronises, as in V(1m).
    type: str
  external_dns_image:
    description: Its image.
    type: str
  limit_crd_install:
    description: The platforms whose CRDs are installed. It must include V(Azure).
    type: list
    elements: str
  metrics_set:
    description: V(Telemetry), V(SRE) or V(All).
    type: str
  platform_monitoring:
    description: V(None), V(OperatorOnly) or V(All).
    type: str
  registry_overrides:
    description: Mirrors, as in V(source=mirror), with commas between them.
    type: str
  tech_preview_no_upgrade:
    description: Whether to install the Technology Preview feature set.
    type: bool
  enable_uwm_telemetry_remote_write:
    description: Whether user workload monitoring sends telemetry.
    type: bool
  enable_size_tagging:
    description: Whether hosted clusters are labelled by their size.
    type: bool
  additional_operator_env_vars:
    description:
      - More variables for the operator. They go on the command line, so put no secret here. An empty value removes one.
      - A variable that a flag writes, such as C(ENABLE_SIZE_TAGGING), sets that flag. C(HTTP_PROXY), C(HTTPS_PROXY) and
        C(NO_PROXY) are ignored, since the operator takes them from the cluster-wide proxy.
    type: dict
    default: {}
  cloud_environment:
    description: Where the operator's credentials are tried. V(AzureCloud), V(AzureUSGovernment), V(AzureChinaCloud), or
      the HTTPS address of another Resource Manager. Or E(AZURE_CLOUD_ENVIRONMENT), then the management cluster's cloud.
    type: str
extends_documentation_fragment:
  - runbook.openshift._connections.azure_endpoints
  - runbook.openshift._connections.management
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.wait
"""

EXAMPLES = r"""
- name: Switch on private clusters, and keep all else as it is installed
  runbook.openshift.hypershift_operator:
    management_kubeconfig: ~/.kube/management
    azure_private_creds: ~/azure-private-credentials.json

- name: Install for the first time, with a managed identity
  runbook.openshift.hypershift_operator:
    management_kubeconfig: ~/.kube/management
    azure_pls_managed_identity_client_id: "{{ operator_client_id }}"
    azure_pls_subscription_id: "{{ subscription }}"
    hypershift_image: registry.example.com/hypershift-operator:4.22.0
    pull_secret: ~/pull-secret.json
    limit_crd_install: [Azure]
"""

RETURN = r"""
flags:
  description: The flags that make the operator as it now is or, in check mode, would be, less those with their
    default.
  type: dict
  returned: success
"""

from ..module_utils._clients.management import MANAGEMENT_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, WAIT_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.operator.install_request import OPTIONS
from ..module_utils._hypershift.operator.reconcile import plan_operator
from ..module_utils._hypershift.operator.sign_in import CLOUD_OPTIONS

SPEC = {
    "hypershift_binary": {"type": "path", "default": "hypershift"},
    **OPTIONS,
    **CLOUD_OPTIONS,
    **MANAGEMENT_OPTIONS,
    **CHANGE_OPTIONS,
    **WAIT_OPTIONS,
}
WORK = changing(plan_operator)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
