---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Audit every cluster, and change nothing
  ansible.builtin.import_playbook: runbook.openshift.audit
