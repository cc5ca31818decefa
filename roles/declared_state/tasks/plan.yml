---
- name: Plan what is declared
  check_mode: true
  vars:
    __runbook_planning: true # noqa: var-naming[no-role-prefix]
  block:
    - name: Take each role's steps in check mode
      ansible.builtin.import_tasks: main.yml
