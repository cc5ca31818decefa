---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Private HyperShift clusters on Azure
  ansible.builtin.import_playbook: runbook.openshift.private_cluster
