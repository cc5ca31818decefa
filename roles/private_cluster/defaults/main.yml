---
private_cluster_endpoint_access: Private
private_cluster_replicas: 2
private_cluster_iam: {}
private_cluster_infra: {}
private_cluster_options: {}
private_cluster_delete_resource_groups: []
private_cluster_skip_checks: []
private_cluster_wait_timeout: 3600
