---
- name: Replace the pools
  ansible.builtin.import_tasks: steps.yml
