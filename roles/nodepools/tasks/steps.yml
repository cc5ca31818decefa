---
- name: Make the pools match the list
  runbook.openshift.nodepool_set:
    pools: "{{ __nodepools_wanted }}"
    prune: "{{ nodepools_prune }}"
    owner: "{{ nodepools_owner }}"
    report_unlisted: "{{ __nodepools_declared | length > 0 }}"
    other_owners: "{{ __nodepools_other_owners }}"
    drain_only: "{{ nodepool_replace_drain_only | default(omit) }}"
    undo: "{{ nodepool_replace_undo | default(omit) }}"
    allow_unmanaged_pods: "{{ nodepool_replace_allow_unmanaged_pods | default(omit) }}"
    allow_unmanaged_pods_namespaces: "{{ nodepool_replace_allow_unmanaged_pods_namespaces | default(omit) }}"
    allow_local_data: "{{ nodepool_replace_allow_local_data | default(omit) }}"
    allow_local_data_namespaces: "{{ nodepool_replace_allow_local_data_namespaces | default(omit) }}"
    upgrade_pools: "{{ nodepool_upgrade_pools | default(omit) }}"
    agree_to_version_gates: "{{ nodepool_upgrade_agree_to_version_gates | default(omit) }}"
    kata_pull_secret: "{{ kata_pull_secret | default(omit, true) }}"
    soak_seconds: "{{ nodepools_soak_seconds }}"
    settle_timeout: "{{ nodepools_settle_timeout }}"
    skip_checks: "{{ nodepools_skip_checks }}"
    wait_timeout: "{{ nodepools_wait_timeout }}"
  when: __nodepools_wanted | length > 0
