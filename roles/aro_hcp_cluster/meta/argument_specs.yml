---
argument_specs:
  main:
    short_description: Create an ARO HCP cluster in an empty subscription, or destroy it
    description:
      - Checks every step, and then creates the infrastructure and the cluster. The cluster is in the resource group
        C(openshift_resource_group), or else in C(<cluster>-rg).
      - The task file C(destroy) removes it all, if C(aro_hcp_cluster_confirm_destroy) is the cluster's name.
    options: &options
      aro_hcp_cluster_location:
        description: The Azure region. The playbooks create a cluster only for hosts that set this.
        type: str
        required: true
      aro_hcp_cluster_version:
        description: The minor version of a new cluster, in quotes, as in C("4.21").
        type: str
      aro_hcp_cluster_pull_secret:
        description: Your Red Hat pull secret, as a file or its content. Red Hat's operators, such as that of Kata, need
          it.
        type: raw
      aro_hcp_cluster_external_auth:
        description: The OIDC provider through which people sign in, as the option C(external_auth) of
          M(runbook.openshift.aro_hcp_cluster).
        type: dict
      aro_hcp_cluster_tags:
        description: Tags for the cluster, and for each resource that is created for it.
        type: dict
      aro_hcp_cluster_infra:
        description: More options of M(runbook.openshift.aro_hcp_infra), such as C(vnet_cidr), C(subnet_id) or
          C(key_vault_id).
        type: dict
        default: {}
      aro_hcp_cluster_options:
        description: More options of M(runbook.openshift.aro_hcp_cluster), such as C(api_visibility) or
          C(authorized_cidrs).
        type: dict
        default: {}
      aro_hcp_cluster_first_pools:
        description: The pools that are created if the cluster has none, and the host does not set
          C(openshift_nodepools).
        type: list
        elements: dict
        default: [{name: workers, instance_type: Standard_D4s_v5, replicas: 2}]
      aro_hcp_cluster_confirm_destroy:
        description: The cluster's name, repeated. Without it nothing is destroyed.
        type: str
      aro_hcp_cluster_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      aro_hcp_cluster_wait_timeout:
        description: The seconds that each step may wait.
        type: int
        default: 4200
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
