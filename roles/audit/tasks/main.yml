---
- name: Look at the cluster
  ansible.builtin.import_tasks: look.yml

- name: Compare it with what is declared
  when: audit_drift | bool
  block:
    - name: Plan what is declared
      ansible.builtin.import_role:
        name: runbook.openshift.declared_state
        tasks_from: steps
      check_mode: true
      vars:
        runbook_openshift_mode: look # noqa: var-naming[no-role-prefix]
  rescue:
    - name: Record the failure
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: record

- name: Judge the cluster
  runbook.openshift.verdict:
    drift: true
    fail_on: "{{ audit_fail_on }}"
