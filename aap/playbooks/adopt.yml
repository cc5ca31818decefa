---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Write host variables that describe each cluster
  ansible.builtin.import_playbook: runbook.openshift.adopt
