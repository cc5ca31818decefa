---
requires_ansible: ">=2.16.0"
action_groups:
  azure:
    - audit_info
    - boundary_info
    - cluster_info
    - cluster_kubeconfig
    - hosted_cluster
    - hosted_cluster_iam
    - hosted_cluster_infra
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
    - private_link
    - private_link_info
    - private_link_peer
  k8s:
    - audit_info
    - boundary_info
    - infra_placement
    - infra_placement_info
    - node_boot
    - node_image
    - node_join
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
    - sandboxed_containers
  management:
    - audit_info
    - boundary_info
    - cluster_info
    - cluster_kubeconfig
    - hosted_cluster
    - hosted_cluster_iam
    - hosted_cluster_infra
    - hypershift_operator
    - infra_placement
    - infra_placement_info
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
    - private_link
    - private_link_info
    - private_link_peer
    - sandboxed_containers
  ocm:
    - audit_info
    - boundary_info
    - cluster_info
    - cluster_kubeconfig
    - node_trace_info
    - nodepool
    - nodepool_info
    - nodepool_set
