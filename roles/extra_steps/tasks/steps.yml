---
# The modules of other collections know nothing of our modes, so a plan puts them in check mode.
- name: Plan your own steps
  ansible.builtin.include_role:
    name: "{{ __extra_steps_role }}"
    apply:
      check_mode: true
  loop: "{{ query('runbook.openshift.extra_roles', 'steps') }}"
  loop_control:
    loop_var: __extra_steps_role
  when: runbook_openshift_mode | default('apply') != 'apply'

- name: Take your own steps
  ansible.builtin.include_role:
    name: "{{ __extra_steps_role }}"
  loop: "{{ query('runbook.openshift.extra_roles', 'steps') }}"
  loop_control:
    loop_var: __extra_steps_role
  when: runbook_openshift_mode | default('apply') == 'apply'
