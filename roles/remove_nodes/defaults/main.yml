---
remove_nodes_replace: false
remove_nodes_hosts: []
remove_nodes_powered_off: []
remove_nodes_destroy_machines: false
remove_nodes_shutdown_timeout: 300
remove_nodes_allow_unmanaged_pods_namespaces: []
remove_nodes_allow_local_data_namespaces: []
remove_nodes_soak_seconds: 60
remove_nodes_settle_timeout: 600
remove_nodes_skip_checks: []
remove_nodes_wait_timeout: 4200
