---
- name: Audit every cluster, and change nothing
  hosts: "{{ openshift_limit | default('', true) | trim or 'all' }}"
  connection: local
  gather_facts: false
  vars:
    report_junit_default: "{{ audit_fail_on }}"
    report_baseline: "{{ audit_baseline | default('', true) }}"
  tasks:
    - name: Audit, and report however it ends
      tags: "{{ query('runbook.openshift.tags') }}"
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Audit the cluster
          ansible.builtin.import_role:
            name: runbook.openshift.audit
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            rolespec_validate: false
