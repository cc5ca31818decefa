---
- name: Build the private cluster
  ansible.builtin.include_role:
    name: runbook.openshift.{{ __declared_state_role }}
  loop: [private_link, private_cluster, private_access]
  loop_control:
    loop_var: __declared_state_role
  when: private_cluster_base_domain is defined

- name: Make the pools match the list
  ansible.builtin.include_role:
    name: runbook.openshift.nodepools
  vars:
    nodepools_fail_on: never
  when: __declared_state_exists | bool and openshift_nodepools | default([], true) | length > 0

- name: Run Kata
  ansible.builtin.include_role:
    name: runbook.openshift.kata
  when: __declared_state_exists | bool and (__declared_state_kata | length > 0 or kata_state is defined)

- name: Add or remove infra nodes
  ansible.builtin.include_role:
    name: runbook.openshift.infra_nodes
  when: __declared_state_exists | bool and infra_nodes_state is defined

- name: Add on-premises nodes
  ansible.builtin.include_role:
    name: runbook.openshift.add_nodes
  when: (add_nodes_hosts | default([], true)) | length + (add_nodes_csv | default('') ~ add_nodes_config | default('')) | length > 0
