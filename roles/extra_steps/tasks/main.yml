---
- name: Plan every step, then take them
  ansible.builtin.include_tasks: steps.yml
  loop: "{{ query('runbook.openshift.modes') }}"
  loop_control:
    loop_var: runbook_openshift_mode
