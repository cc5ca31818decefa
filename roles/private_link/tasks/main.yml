---
- name: Check every step, unless the playbook has
  ansible.builtin.include_tasks: rehearse.yml
  when: not __runbook_planning | default(ansible_check_mode) and __private_link_operator is not defined

- name: Take the steps
  ansible.builtin.import_tasks: steps.yml
