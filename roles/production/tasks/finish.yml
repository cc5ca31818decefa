---
- name: Note what is still to do
  runbook.openshift.verdict:
    drift: true
  when: not ansible_check_mode

- name: Write the report
  ansible.builtin.import_role:
    name: runbook.openshift.report

- name: Fail the clusters that failed
  runbook.openshift.verdict:
    fail_on: warn
  check_mode: false
  failed_when: true
  when: "'runbook_failed' in group_names"
