---
- name: Upgrade the cluster
  runbook.openshift.cluster_upgrade:
    version: "{{ cluster_upgrade_version }}"
    pools: "{{ cluster_upgrade_pools }}"
    pool_order: "{{ cluster_upgrade_pool_order }}"
    declared_pools: "{{ openshift_nodepools | default([], true) }}"
    accept_risks: "{{ cluster_upgrade_accept_risks }}"
    agree_to_version_gates: "{{ cluster_upgrade_agree_to_version_gates }}"
    allow_unmanaged_pods_namespaces: "{{ cluster_upgrade_allow_unmanaged_pods_namespaces }}"
    allow_local_data_namespaces: "{{ cluster_upgrade_allow_local_data_namespaces }}"
    alerts: "{{ audit_alerts | default(omit) }}"
    end_of_life: "{{ audit_end_of_life | default(omit) }}"
    soak_seconds: "{{ cluster_upgrade_soak_seconds }}"
    settle_timeout: "{{ cluster_upgrade_settle_timeout }}"
    stall_timeout: "{{ cluster_upgrade_stall_timeout }}"
    skip_checks: "{{ cluster_upgrade_skip_checks }}"
    wait: "{{ cluster_upgrade_wait }}"
    wait_timeout: "{{ cluster_upgrade_wait_timeout }}"
