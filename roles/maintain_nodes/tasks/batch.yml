---
- name: Drain {{ __maintain_nodes_batch | join(', ') }}
  runbook.openshift.node_drain:
    nodes: "{{ __maintain_nodes_batch }}"
    state: drained
    allow_unmanaged_pods_namespaces: "{{ maintain_nodes_allow_unmanaged_pods_namespaces }}"
    allow_local_data_namespaces: "{{ maintain_nodes_allow_local_data_namespaces }}"
    soak_seconds: "{{ maintain_nodes_soak_seconds }}"
    settle_timeout: "{{ maintain_nodes_settle_timeout }}"
    skip_checks: "{{ maintain_nodes_skip_checks }}"
    wait_timeout: "{{ maintain_nodes_wait_timeout }}"
  register: __maintain_nodes_drained

- name: Run your tasks for each node
  ansible.builtin.include_tasks: "{{ __maintain_nodes_file }}"
  loop: "{{ __maintain_nodes_batch if __maintain_nodes_drained.applied else [] }}"
  loop_control:
    loop_var: maintain_nodes_node

- name: Uncordon {{ __maintain_nodes_batch | join(', ') }}
  runbook.openshift.node_drain:
    nodes: "{{ __maintain_nodes_batch }}"
    state: schedulable
    maintenance: "{{ __maintain_nodes_order.maintenance }}"
    allow_unmanaged_pods_namespaces: "{{ maintain_nodes_allow_unmanaged_pods_namespaces }}"
    allow_local_data_namespaces: "{{ maintain_nodes_allow_local_data_namespaces }}"
    soak_seconds: "{{ maintain_nodes_soak_seconds }}"
    settle_timeout: "{{ maintain_nodes_settle_timeout }}"
    skip_checks: "{{ maintain_nodes_skip_checks }}"
    wait_timeout: "{{ maintain_nodes_wait_timeout }}"
