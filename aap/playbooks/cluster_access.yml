---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Set up the access to each cluster, or remove it
  ansible.builtin.import_playbook: runbook.openshift.cluster_access
