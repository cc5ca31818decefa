---
private_cluster_issuer: {}
private_cluster_iam: {}
private_cluster_infra: {}
private_cluster_options: {}
private_cluster_delete_resource_groups: []
private_cluster_remove_nat_subnet: false
private_cluster_skip_checks: []
private_cluster_wait_timeout: 4200
