---
- name: Find out what kind of cluster this is
  runbook.openshift.cluster_info:
  register: __infra_nodes_cluster
  when: infra_nodes_create_pools | bool

- name: Leave ROSA Classic alone
  ansible.builtin.debug:
    msg: Nothing to change. On ROSA Classic, Red Hat runs the infra nodes and places the platform's workloads.
  when: __infra_nodes_classic | bool

- name: List the pools
  runbook.openshift.nodepool_info:
  register: __infra_nodes_found
  when: __infra_nodes_manage_pools | bool

- name: Make the cluster match infra_nodes_state
  ansible.builtin.include_tasks:
    file: "{{ infra_nodes_state | default('present') }}.yml"
  when: not __infra_nodes_classic | bool
