---
- name: Trace each node to its pool and its VM
  runbook.openshift.node_trace_info:
    fail_on: "{{ node_trace_fail_on }}"
