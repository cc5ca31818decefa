---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Make node pools match their list
  ansible.builtin.import_playbook: runbook.openshift.nodepools
