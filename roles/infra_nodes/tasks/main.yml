---
- name: List the pools
  runbook.openshift.nodepool_info:
  when: infra_nodes_create_pools | bool and __infra_nodes_state == 'present'

- name: Plan every step, then take them
  ansible.builtin.include_tasks: "{{ __infra_nodes_state }}.yml"
  loop: "{{ query('runbook.openshift.modes') }}"
  loop_control:
    loop_var: runbook_openshift_mode
