---
- name: Show the cluster
  runbook.openshift.cluster_info:

- name: Get or remove the access
  ansible.builtin.import_tasks: access.yml
