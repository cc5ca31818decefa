---
argument_specs:
  main:
    short_description: Make a cluster all that its host variables declare
    description:
      - Runs each role whose variables the host sets, in the order private cluster, ARO HCP cluster, pools, a
        replacement, an upgrade, Kata, infra nodes, on-premises nodes, the cluster's upgrade, your own steps. No lab
        default applies. The roles C(audit) and C(production) plan and apply through it.
      - It plans the steps of all those roles before it takes the first.
    options:
      declared_state_runbooks:
        description: The runbooks to run if the host declares them, or none for all. They are V(private_cluster),
          V(aro_hcp_cluster), V(nodepools), V(nodepool_replace), V(nodepool_upgrade), V(kata), V(infra_nodes),
          V(add_nodes), V(cluster_upgrade) and V(extra_steps).
        type: list
        elements: str
        default: []
      declared_state_validate:
        description: Whether Ansible validates the variables of each role. The playbook C(production) does that only in
          its preflight.
        type: bool
        default: true
      private_cluster_base_domain:
        description: With it, the roles C(private_link), C(private_cluster) and C(private_access) run.
        type: str
      aro_hcp_cluster_location:
        description: With it, the role C(aro_hcp_cluster) runs.
        type: str
      openshift_extra_steps:
        description: With it, the role C(extra_steps) runs.
        type: list
        elements: str
      openshift_nodepools:
        description: With it, the role C(nodepools) runs, and C(kata) if a pool asks for it or C(kata_state) is set.
        type: list
        elements: dict
      nodepool_replace_pool:
        description: With it, the role C(nodepool_replace) runs.
        type: str
      nodepool_upgrade_version:
        description: With it, the role C(nodepool_upgrade) runs.
        type: raw
      infra_nodes_state:
        description: With it, the role C(infra_nodes) runs.
        type: str
      add_nodes_hosts:
        description: With it, C(add_nodes_csv) or C(add_nodes_config), the role C(add_nodes) runs.
        type: list
        elements: dict
      cluster_upgrade_version:
        description: With it, the role C(cluster_upgrade) runs.
        type: raw
