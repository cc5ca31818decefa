---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Infra nodes on ROSA
  ansible.builtin.import_playbook: runbook.openshift.infra_nodes
