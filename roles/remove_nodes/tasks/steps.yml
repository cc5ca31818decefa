---
- name: Remove the nodes
  runbook.openshift.node_remove:
    nodes: "{{ remove_nodes_names }}"
    replace: "{{ remove_nodes_replace }}"
    powered_off: "{{ remove_nodes_powered_off }}"
    destroy_machines: "{{ remove_nodes_destroy_machines }}"
    shutdown_timeout: "{{ remove_nodes_shutdown_timeout }}"
    host_defaults: "{{ add_nodes_defaults | default({}, true) }}"
    allow_unmanaged_pods_namespaces: "{{ remove_nodes_allow_unmanaged_pods_namespaces }}"
    allow_local_data_namespaces: "{{ remove_nodes_allow_local_data_namespaces }}"
    soak_seconds: "{{ remove_nodes_soak_seconds }}"
    settle_timeout: "{{ remove_nodes_settle_timeout }}"
    skip_checks: "{{ remove_nodes_skip_checks }}"
    wait_timeout: "{{ remove_nodes_wait_timeout }}"
    options: "{{ {'hosts': remove_nodes_hosts} if remove_nodes_hosts else __remove_nodes_listed }}"
  register: __remove_nodes_gone

- name: Install them again
  ansible.builtin.include_role:
    name: runbook.openshift.add_nodes
    tasks_from: steps
  vars:
    add_nodes_only_hosts: "{{ remove_nodes_names }}"
  when:
    - remove_nodes_replace | bool
    - __remove_nodes_gone.removed | selectattr('through', 'eq', 'pool') | list | length == 0
