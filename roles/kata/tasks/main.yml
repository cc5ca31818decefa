---
- name: Take the steps
  ansible.builtin.import_tasks: steps.yml
