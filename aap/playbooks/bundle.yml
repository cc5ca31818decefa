---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Pack one archive for a customer
  ansible.builtin.import_playbook: runbook.openshift.bundle
