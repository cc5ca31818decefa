---
- name: Look at the cluster
  ansible.builtin.import_tasks: look.yml

- name: Compare it with what is declared
  when: audit_drift | bool
  vars:
    __runbook_auditing: true # noqa: var-naming[no-role-prefix]
  block:
    - name: Plan what is declared
      ansible.builtin.import_role:
        name: runbook.openshift.declared_state
        tasks_from: plan
  rescue:
    - name: Record the failure
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: record

- name: Judge the cluster
  runbook.openshift.verdict:
    drift: true
    fail_on: "{{ audit_fail_on }}"
