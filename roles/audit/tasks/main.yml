---
- name: Examine the cluster
  ansible.builtin.import_tasks: examine.yml

- name: Judge the cluster
  runbook.openshift.verdict:
    drift: true
    accepted: "{{ audit_accepted }}"
    drift_fails: "{{ audit_drift_fails }}"
    fail_on: "{{ audit_fail_on }}"
