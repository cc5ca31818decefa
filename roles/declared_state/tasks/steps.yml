---
- name: Take the steps of each runbook that the host declares
  ansible.builtin.include_role:
    name: runbook.openshift.{{ __declared_state_item.role }}
    tasks_from: steps
  loop: "{{ query('runbook.openshift.declared', *declared_state_runbooks) }}"
  loop_control:
    loop_var: __declared_state_item
    label: "{{ __declared_state_item.role }}"
