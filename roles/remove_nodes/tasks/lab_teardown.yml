---
- name: Remove the nodes that the lab installed
  runbook.openshift.node_remove:
    only_installed: true
    host_defaults: "{{ add_nodes_defaults | default({}, true) }}"
    allow_unmanaged_pods_namespaces: "{{ remove_nodes_allow_unmanaged_pods_namespaces }}"
    allow_local_data_namespaces: "{{ remove_nodes_allow_local_data_namespaces }}"
    soak_seconds: "{{ remove_nodes_soak_seconds }}"
    settle_timeout: "{{ remove_nodes_settle_timeout }}"
    skip_checks: "{{ remove_nodes_skip_checks }}"
    wait_timeout: "{{ remove_nodes_wait_timeout }}"
    options: "{{ __remove_nodes_listed }}"
