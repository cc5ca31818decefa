---
infra_nodes_create_pools: true
infra_nodes_zones: []
infra_nodes_pool: {}
infra_nodes_components: [monitoring, user_workload_monitoring, ingress, registry, dns]
infra_nodes_rollback_on_timeout: false
infra_nodes_skip_checks: []
infra_nodes_wait_timeout: 4200
