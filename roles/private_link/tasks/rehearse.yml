---
- name: Check every step before the first write
  ansible.builtin.import_tasks: steps.yml
  check_mode: true
