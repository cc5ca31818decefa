---
- name: Upgrade the pools in turn
  runbook.openshift.nodepool_set:
    pools: "{{ openshift_nodepools | default([], true) }}"
    stages: [upgrade]
    report_unlisted: false
    upgrade_version: "{{ nodepool_upgrade_version | default(omit) }}"
    upgrade_pools: "{{ nodepool_upgrade_pools }}"
    agree_to_version_gates: "{{ nodepool_upgrade_agree_to_version_gates }}"
    allow_unmanaged_pods: "{{ nodepool_replace_allow_unmanaged_pods | default(omit) }}"
    allow_unmanaged_pods_namespaces: "{{ nodepool_replace_allow_unmanaged_pods_namespaces | default(omit) }}"
    allow_local_data: "{{ nodepool_replace_allow_local_data | default(omit) }}"
    allow_local_data_namespaces: "{{ nodepool_replace_allow_local_data_namespaces | default(omit) }}"
    soak_seconds: "{{ nodepool_upgrade_soak_seconds }}"
    settle_timeout: "{{ nodepool_upgrade_settle_timeout }}"
    skip_checks: "{{ nodepool_upgrade_skip_checks }}"
    wait_timeout: "{{ nodepool_upgrade_wait_timeout }}"
