---
- name: Trace each node to its pool and its VM
  runbook.openshift.node_trace_info:
  register: __node_trace_result

- name: Require the nodes to be traced
  ansible.builtin.assert:
    that: __node_trace_problems | length == 0
    fail_msg: "{{ __node_trace_problems | join(' ') }}"
    quiet: true
  vars:
    __node_trace_problems: "{{ __node_trace_result.checks | runbook.openshift.problems(node_trace_fail_on, ansible_check_mode) }}"
