---
- name: List the pools
  runbook.openshift.nodepool_info:

- name: Make the pools match the list
  ansible.builtin.import_tasks: steps.yml

- name: Check the pools' health
  runbook.openshift.nodepool_info:
    fail_on: "{{ nodepools_fail_on }}"
