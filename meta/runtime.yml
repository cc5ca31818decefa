---
requires_ansible: ">=2.16.0"
action_groups:
  azure:
    - boundary_info
    - cluster_info
    - cluster_kubeconfig
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
  k8s:
    - boundary_info
    - infra_placement
    - infra_placement_info
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
  ocm:
    - boundary_info
    - cluster_info
    - cluster_kubeconfig
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
