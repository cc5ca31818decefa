---
- name: Upgrade the pools in turn
  runbook.openshift.nodepool_set:
    pools: "{{ openshift_nodepools | default([], true) }}"
    stages: [upgrade]
    report_unlisted: false
    upgrade_version: "{{ nodepool_upgrade_version | default(omit) }}"
    upgrade_pools: "{{ nodepool_upgrade_pools }}"
    agree_to_version_gates: "{{ nodepool_upgrade_agree_to_version_gates }}"
    soak_seconds: "{{ nodepool_upgrade_soak_seconds }}"
    settle_timeout: "{{ nodepool_upgrade_settle_timeout }}"
    skip_checks: "{{ nodepool_upgrade_skip_checks }}"
    wait_timeout: "{{ nodepool_upgrade_wait_timeout }}"
