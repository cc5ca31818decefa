---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Add on-premises nodes from an ISO
  ansible.builtin.import_playbook: runbook.openshift.add_nodes
