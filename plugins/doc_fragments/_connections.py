# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options that say which cluster is meant, and how to sign in."""

from __future__ import annotations

import json

import yaml

from ..module_utils._providers.registry import PROVIDERS

_CLUSTER = r"""
options:
  provider:
    description: The service that runs the cluster.
    type: str
    choices: {choices}
    required: {provider}
  cluster:
    description: The cluster's name at the provider. For ROSA also its id or external id.
    type: str
    required: {cluster}
  resource_group:
    description: For ARO HCP, the cluster's resource group. Without it the whole subscription is searched.
    type: str
"""
_TUNNEL = r"""
options:
  namespace:
    description: For HyperShift, the namespace of the HostedCluster. V(clusters) unless set.
    type: str
  port_forward:
    description:
      - For HyperShift, reach the cluster through its management cluster, by a tunnel that ends with the task. That
        needs the rights to get and create C(pods/portforward) in the control plane's namespace.
      - Unless the task gives a kubeconfig or a token, it signs in with the admin kubeconfig that is kept there.
    type: bool
"""
_TUNNELLED = r"""
options:
  cluster:
    description: With O(port_forward), the name of the HostedCluster.
    type: str
"""
_MANAGEMENT = r"""
options:
  management_kubeconfig:
    description: The path of a HyperShift management cluster's kubeconfig, or its content. Defaults to the path in
      E(RUNBOOK_MANAGEMENT_KUBECONFIG). No default file stands in for it.
    type: raw
  management_kubeconfig_content:
    description: That kubeconfig as text, for example from Vault.
    type: str
  management_context:
    description: The context to use in it or, if it is not given, in the machine's own kubeconfig.
    type: str
  management_host:
    description: The address of the management cluster's API server.
    type: str
  management_api_key:
    description: A bearer token for it.
    type: str
  management_ca_cert:
    description: The file of the CA that signed its certificate.
    type: path
"""
_AZURE = r"""
options:
  auth_source:
    description:
      - How to sign in to Azure. Or E(ANSIBLE_AZURE_AUTH_SOURCE).
      - V(auto), the default, takes a service principal from the options or the environment, or from the profile
        in E(AZURE_PROFILE), or else an existing C(az login). V(env) allows only a service principal, and V(cli) only
        C(az login). V(msi) is a managed identity.
    type: str
    choices: [auto, env, cli, msi]
  subscription_id:
    description: The subscription. Or E(AZURE_SUBSCRIPTION_ID). With C(az login), its default subscription.
    type: str
  tenant:
    description: The service principal's tenant. Or E(AZURE_TENANT) or E(AZURE_TENANT_ID).
    type: str
  client_id:
    description: The service principal, or a user-assigned managed identity. Or E(AZURE_CLIENT_ID).
    type: str
  secret:
    description: The service principal's secret. Or E(AZURE_SECRET) or E(AZURE_CLIENT_SECRET).
    type: str
  azure_creds:
    description: The C(hypershift) program's credentials file, or its content. It has C(subscriptionId), C(tenantId),
      C(clientId) and C(clientSecret), in JSON or YAML. What C(az ad sp create-for-rbac) prints works too. The options
      above beat it, and it beats the environment.
    type: path
  azure_creds_content:
    description: That file as text, for example from Vault.
    type: str
  x509_certificate_path:
    description: A PEM or PKCS12 file with the service principal's certificate and key.
      Or E(AZURE_X509_CERTIFICATE_PATH) or E(AZURE_CLIENT_CERTIFICATE_PATH).
    type: path
  x509_certificate:
    description: That certificate and key as PEM text.
    type: str
  x509_certificate_password:
    description: The password of the certificate's key. Or E(AZURE_CLIENT_CERTIFICATE_PASSWORD).
    type: str
  oidc_token:
    description: A federated token, for workload identity. Or E(AZURE_FEDERATED_TOKEN).
    type: str
  oidc_token_file_path:
    description: The file of such a token, read again at each renewal. Or E(AZURE_FEDERATED_TOKEN_FILE).
    type: path
  cloud_environment:
    description: V(AzureCloud) (the default), V(AzureUSGovernment), V(AzureChinaCloud), or the HTTPS address of another
      Resource Manager. Or E(AZURE_CLOUD_ENVIRONMENT).
    type: str
  aro_api_version:
    description: The ARO HCP API version, if a region lacks the SDK's. The oldest that works is V(2026-09-01-preview).
    type: str
requirements:
  - azure-identity >= 1.25.2
  - the azure-mgmt packages in the collection's requirements-aro-hcp.txt or requirements-private-cluster.txt
"""
_AZURE_ENDPOINTS = r"""
options:
  authority_host:
    description: Where to sign in, if not where the cloud says. Or E(AZURE_AUTHORITY_HOST).
    type: str
  disable_instance_discovery:
    description: Do not ask Microsoft's public login host about the authority. Or E(AZURE_DISABLE_INSTANCE_DISCOVERY).
      True for a custom authority unless set.
    type: bool
  azure_ca_cert:
    description: A CA bundle for Azure's endpoints, as behind an inspecting proxy. Or E(REQUESTS_CA_BUNDLE).
    type: path
"""
_OCM = r"""
options:
  ocm_client_id:
    description: The client id of a Red Hat service account. Or E(OCM_CLIENT_ID) or E(RHCS_CLIENT_ID).
    type: str
  ocm_client_secret:
    description: That service account's secret. Or E(OCM_CLIENT_SECRET) or E(RHCS_CLIENT_SECRET).
    type: str
  ocm_token:
    description:
      - An offline token, or an access token, which cannot be renewed. Or E(OCM_TOKEN), E(ROSA_TOKEN),
        E(RHCS_REFRESH_TOKEN) or E(RHCS_TOKEN).
      - With neither this nor a service account, the file that C(rosa login) saved is used. E(OCM_CONFIG) names it.
    type: str
  ocm_url:
    description: V(production) (the default), V(govcloud), or the HTTPS address of another OpenShift Cluster Manager.
      Or E(OCM_URL) or E(RHCS_URL).
    type: str
  ocm_token_url:
    description: Where to sign in, if not at that site's own. Or E(OCM_TOKEN_URL) or E(RHCS_TOKEN_URL).
    type: str
  ocm_ca_cert:
    description: A CA bundle for both, as behind an inspecting proxy. Or E(OCM_CA_CERT) or E(REQUESTS_CA_BUNDLE).
    type: path
requirements:
  - requests >= 2.28.0
"""
_KUBERNETES = r"""
options:
  kubeconfig:
    description:
      - The path of the cluster's kubeconfig, or its content as text or a dictionary. At most 4 MiB.
      - Defaults to E(K8S_AUTH_KUBECONFIG), then E(KUBECONFIG), then C(~/.kube/config), then a pod's service account.
        A module that names a cluster uses the last two only if their server is that cluster's.
    type: raw
  kubeconfig_content:
    description: A kubeconfig as text, for example from Vault. Or E(K8S_AUTH_KUBECONFIG_CONTENT).
    type: str
  context:
    description: The kubeconfig's context to use. Or E(K8S_AUTH_CONTEXT).
    type: str
  context_server:
    description: Without O(context), use the kubeconfig's context whose server has this address. The inventory plugin
      sets it. Or E(K8S_AUTH_CONTEXT_SERVER).
    type: str
  host:
    description: The API server's address. Or E(K8S_AUTH_HOST).
    type: str
  api_key:
    description: A bearer token. Or E(K8S_AUTH_API_KEY), which is not used when an option names another cluster.
    type: str
  validate_certs:
    description: Whether to verify the API server's certificate. Or E(K8S_AUTH_VERIFY_SSL). True unless set.
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The file of the CA that signed the API server's certificate. Or E(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The file of a client certificate. Or E(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: The file of that certificate's key. Or E(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  proxy:
    description: An HTTP or SOCKS5 proxy for the API server. Or E(K8S_AUTH_PROXY), then E(HTTPS_PROXY) and E(NO_PROXY).
    type: str
requirements:
  - kubernetes >= 29.0.0
  - msgspec >= 0.18.0
"""
_HUB = r"""
options:
  hub_cluster:
    description: The name of a ManagedCluster on an ACM or multicluster engine hub. The cluster is then reached through
      the hub's cluster-proxy, unless the task gives a kubeconfig, a context or a host of its own.
    type: str
  hub_kubeconfig:
    description: The path of the hub's kubeconfig, or its content. Defaults to the path in E(RUNBOOK_HUB_KUBECONFIG).
    type: raw
  hub_kubeconfig_content:
    description: That kubeconfig as text, for example from Vault.
    type: str
  hub_context:
    description: The context to use in it or, if it is not given, in the machine's own kubeconfig.
    type: str
  hub_service_account:
    description: The ManagedServiceAccount whose token signs in to the cluster. Without this option it is
      V(runbook-openshift). If that does not exist, the token of the hub's user is sent.
    type: str
  hub_proxy_url:
    description: The address of the cluster-proxy. Without it, its Route is looked up on the hub.
    type: str
"""
# These document each provider's `option_spec`.
_PROVIDER_FRAGMENTS = (_TUNNEL, _AZURE, _AZURE_ENDPOINTS, _OCM, _MANAGEMENT)


def _joined(*fragments: str) -> str:
    """Several fragments as one. Ansible does not let a fragment extend another."""
    options, requirements = {}, []
    for fragment in map(yaml.safe_load, fragments):
        options.update(fragment["options"])
        requirements.extend(fragment.get("requirements", []))
    return json.dumps({"options": options, "requirements": requirements})


def _at_a_provider(*, provider_required: bool, cluster_required: bool) -> str:
    naming = _CLUSTER.format(choices=list(PROVIDERS), provider=provider_required, cluster=cluster_required)
    return _joined(naming, *_PROVIDER_FRAGMENTS)


class ModuleDocFragment:
    # A module that takes `provider` extends one of these three, which have every provider's sign-in.
    CLUSTER = _at_a_provider(provider_required=True, cluster_required=True)
    ANY_CLUSTER = _at_a_provider(provider_required=True, cluster_required=False)
    OPTIONAL_CLUSTER = _at_a_provider(provider_required=False, cluster_required=False)

    TUNNEL = _joined(_TUNNELLED, _TUNNEL)
    MANAGEMENT = _MANAGEMENT
    AZURE = _joined(_AZURE, _AZURE_ENDPOINTS)
    AZURE_ENDPOINTS = _AZURE_ENDPOINTS
    OCM = _OCM

    HOSTED = r"""
options:
  cluster:
    description: The name of the HostedCluster.
    type: str
    required: true
  namespace:
    description: Its namespace on the management cluster. V(clusters) unless set.
    type: str
"""

    HUB = _HUB
    KUBERNETES = _joined(_KUBERNETES, _HUB)
