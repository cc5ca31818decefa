---
- name: Look for the control plane
  runbook.openshift.boundary_info:
    fail_on: "{{ boundary_fail_on }}"
