---
cluster_upgrade_pools: now
cluster_upgrade_pool_order: []
cluster_upgrade_accept_risks: []
cluster_upgrade_agree_to_version_gates: []
cluster_upgrade_allow_unmanaged_pods_namespaces: []
cluster_upgrade_allow_local_data_namespaces: []
cluster_upgrade_soak_seconds: 60
cluster_upgrade_settle_timeout: 600
cluster_upgrade_stall_timeout: 5400
cluster_upgrade_skip_checks: []
cluster_upgrade_wait: true
cluster_upgrade_wait_timeout: 14400
