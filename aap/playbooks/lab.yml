---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Run all four runbooks as a lab
  ansible.builtin.import_playbook: runbook.openshift.lab
