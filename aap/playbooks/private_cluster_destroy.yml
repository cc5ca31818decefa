---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Destroy private HyperShift clusters
  ansible.builtin.import_playbook: runbook.openshift.private_cluster_destroy
