#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_info
short_description: List or show OpenShift clusters
version_added: 0.1.0
description:
  - Lists the clusters at a provider, or shows the one that O(cluster) names. It needs no access to the clusters.
  - For HyperShift it lists all namespaces unless O(namespace) is given. With O(port_forward) it also proves that the
    named cluster answers through the tunnel.
  - O(query) is applied to RV(clusters).
author: The runbook.openshift contributors (!UNKNOWN)
extends_documentation_fragment:
  - runbook.openshift._connections.any_cluster
  - runbook.openshift._behaviour.info
"""

EXAMPLES = r"""
- name: List the ARO HCP clusters of a resource group
  runbook.openshift.cluster_info:
    provider: aro_hcp
    resource_group: production
  register: found

- name: Read one cluster's managed resource group
  runbook.openshift.cluster_info:
    provider: aro_hcp
    cluster: shop
    query: "[0].managed_resource_group"
"""

RETURN = r"""
clusters:
  description: The clusters, by name.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The cluster's name., type: str}
    provider: {description: The service that runs it., type: str}
    id: {description: Its id at the provider., type: str}
    state: {description: "V(succeeded), V(creating), V(updating), V(deleting) or V(failed).", type: str}
    version: {description: The control plane's version. ARO HCP gives no patch level., type: str}
    channel_group: {description: Its update channel group., type: str}
    region: {description: The cloud region., type: str}
    api_url: {description: The API server's address; null until it is installed., type: str}
    console_url: {description: The web console's address., type: str}
    private: {description: Whether the API is private., type: bool}
    resource_group: {description: "On Azure, its resource group.", type: str}
    managed_resource_group: {description: "For ARO HCP, the group that holds its VMs.", type: str}
    subnet: {description: "On Azure, the workers' default subnet.", type: str}
    integration_subnet: {description: "For ARO HCP, the subnet that is delegated to the service.", type: str}
    max_nodes_total: {description: "For ARO HCP, the autoscaler's limit for all pools, or null.", type: int}
    unmet_requirements: {description: "For ARO HCP, what the service misses, such as a role.", type: list}
    domain_prefix: {description: The first label of its domain. Node names begin with it., type: str}
    tags: {description: "For ARO HCP, its cloud tags.", type: dict}
    hosted: {description: "For ROSA, true for HCP and false for Classic.", type: bool}
    service_state: {description: "For ROSA, its state in OCM's words, as in V(ready) or V(hibernating).", type: str}
    multi_az: {description: "For ROSA, whether it spans three zones.", type: bool}
    zones: {description: "For ROSA, its availability zones.", type: list}
    external_id: {description: "For ROSA, the id that the cluster has in its ClusterVersion.", type: str}
    infra_id: {description: "For ROSA and HyperShift, what its cloud resources are named after.", type: str}
    namespace: {description: "For HyperShift, the namespace of its HostedCluster.", type: str}
    platform: {description: "For HyperShift, where its nodes run, as in V(Azure).", type: str}
    endpoint_access: {description: "For HyperShift, V(Public), V(PublicAndPrivate) or V(Private).", type: str}
    release_image: {description: "For HyperShift, the control plane's release image.", type: str}
    available: {description: "For HyperShift, whether the control plane is Available.", type: bool}
"""

from ..module_utils._clusters.listing import list_clusters
from ..module_utils._core.runner import INFO_OPTIONS, looking
from ..module_utils._core.standalone import run_module
from ..module_utils._providers.registry import provider_options

SPEC = provider_options(required=("provider",)) | INFO_OPTIONS
WORK = looking(list_clusters, "clusters")


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
