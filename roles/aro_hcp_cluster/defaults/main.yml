---
aro_hcp_cluster_infra: {}
aro_hcp_cluster_options: {}
aro_hcp_cluster_first_pools:
  - name: workers
    instance_type: Standard_D4s_v5
    replicas: 2
aro_hcp_cluster_skip_checks: []
aro_hcp_cluster_wait_timeout: 4200
