---
nodepool_upgrade_pools: []
nodepool_upgrade_agree_to_version_gates: false
nodepool_upgrade_soak_seconds: "{{ nodepools_soak_seconds | default(60) }}"
nodepool_upgrade_settle_timeout: "{{ nodepools_settle_timeout | default(600) }}"
nodepool_upgrade_skip_checks: []
nodepool_upgrade_wait_timeout: 4200
