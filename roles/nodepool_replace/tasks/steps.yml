---
- name: Replace the pools
  runbook.openshift.nodepool_set:
    pools: "{{ openshift_nodepools | default([], true) + ([__nodepool_replace_new_pool] if __nodepool_replace_new_pool.replaces else []) }}"
    stages: [replace]
    report_unlisted: false
    owner: "{{ nodepools_owner | default(omit) }}"
    upgrade_version: "{{ nodepool_upgrade_version | default(omit, true) }}"
    upgrade_pools: "{{ nodepool_upgrade_pools | default(omit) if nodepool_upgrade_version | default('') else omit }}"
    drain_only: "{{ nodepool_replace_drain_only }}"
    undo: "{{ nodepool_replace_undo }}"
    allow_unmanaged_pods: "{{ nodepool_replace_allow_unmanaged_pods }}"
    allow_unmanaged_pods_namespaces: "{{ nodepool_replace_allow_unmanaged_pods_namespaces }}"
    allow_local_data: "{{ nodepool_replace_allow_local_data }}"
    allow_local_data_namespaces: "{{ nodepool_replace_allow_local_data_namespaces }}"
    kata_pull_secret: "{{ kata_pull_secret | default(omit, true) }}"
    soak_seconds: "{{ nodepool_replace_soak_seconds }}"
    settle_timeout: "{{ nodepool_replace_settle_timeout }}"
    skip_checks: "{{ nodepool_replace_skip_checks }}"
    wait_timeout: "{{ nodepool_replace_wait_timeout }}"
