---
- name: Write the report
  ansible.builtin.import_role:
    name: runbook.openshift.report
    rolespec_validate: false

- name: Fail the clusters that failed
  runbook.openshift.rollout:
    step: end
