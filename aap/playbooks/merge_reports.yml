---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Merge the reports of several jobs
  ansible.builtin.import_playbook: runbook.openshift.merge_reports
