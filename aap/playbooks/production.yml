---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Check every cluster, then change a canary and batches
  ansible.builtin.import_playbook: runbook.openshift.production
