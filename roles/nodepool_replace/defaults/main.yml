---
nodepool_replace_settings: {}
nodepool_replace_undo: false
nodepool_replace_drain_only: false
nodepool_replace_allow_unmanaged_pods: false
nodepool_replace_allow_unmanaged_pods_namespaces: []
nodepool_replace_allow_local_data: false
nodepool_replace_allow_local_data_namespaces: []
nodepool_replace_soak_seconds: "{{ nodepools_soak_seconds | default(60) }}"
nodepool_replace_settle_timeout: "{{ nodepools_settle_timeout | default(600) }}"
nodepool_replace_skip_checks: []
nodepool_replace_wait_timeout: 4200
