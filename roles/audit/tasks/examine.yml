---
- name: Get a credential, and go on without one
  when: cluster_access_request_admin | default(false) | bool or cluster_access_create_user | default(false) | bool
  block:
    - name: Get a credential if the host asks for one
      ansible.builtin.include_role:
        name: runbook.openshift.cluster_access
        tasks_from: credential
  rescue:
    - name: Record the failure
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: record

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

- name: Run your own checks, and go on if one breaks
  block:
    - name: Run your own checks
      ansible.builtin.import_tasks: extra_checks.yml
  rescue:
    - name: Record the failure
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: record
