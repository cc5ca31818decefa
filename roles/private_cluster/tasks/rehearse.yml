---
- name: Plan every step
  ansible.builtin.import_tasks: steps.yml
  check_mode: true
  vars:
    runbook_openshift_mode: plan # noqa: var-naming[no-role-prefix]
