---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Remove what the lab created
  ansible.builtin.import_playbook: runbook.openshift.lab_teardown
