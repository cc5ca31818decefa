---
- name: Include each runbook that the host declares, to {{ runbook_openshift_mode | default('apply') }}
  ansible.builtin.include_role:
    name: runbook.openshift.{{ __declared_state_item.role }}
    tasks_from: "{{ __declared_state_item.tasks_from }}"
    rolespec_validate: "{{ declared_state_validate }}"
  loop: "{{ query('runbook.openshift.declared', *declared_state_runbooks) }}"
  loop_control:
    loop_var: __declared_state_item
    label: "{{ __declared_state_item.role }}"
