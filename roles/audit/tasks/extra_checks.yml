---
- name: Run your own checks
  ansible.builtin.include_role:
    name: "{{ __audit_role }}"
    apply:
      check_mode: true
      vars:
        runbook_openshift_mode: look # noqa: var-naming[no-role-prefix]
  loop: "{{ query('runbook.openshift.extra_roles', 'checks') }}"
  loop_control:
    loop_var: __audit_role
