---
- name: Look for the control plane
  runbook.openshift.boundary_info:
  register: __boundary_proof

- name: Require the boundary to be proven
  ansible.builtin.assert:
    that: __boundary_problems | length == 0
    fail_msg: "{{ __boundary_problems | join(' ') }}"
    quiet: true
  vars:
    __boundary_problems: "{{ __boundary_proof.checks | runbook.openshift.problems(boundary_fail_on, ansible_check_mode) }}"
