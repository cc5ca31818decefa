---
- name: Upgrade the pools in turn
  ansible.builtin.import_tasks: steps.yml
