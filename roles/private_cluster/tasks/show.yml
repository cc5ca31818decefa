---
- name: Show the private path
  runbook.openshift.private_link_info:
  register: __private_cluster_path

- name: Require it to be whole
  ansible.builtin.assert:
    that: __private_cluster_problems | length == 0
    fail_msg: "{{ __private_cluster_problems | join(' ') }}"
    quiet: true
  vars:
    __private_cluster_fail_on: "{{ openshift_fail_on | default('unknown') }}"
    __private_cluster_problems: "{{ __private_cluster_path.checks | runbook.openshift.problems(__private_cluster_fail_on, ansible_check_mode) }}"
