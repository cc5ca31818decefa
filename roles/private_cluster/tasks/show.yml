---
- name: Show the private path
  runbook.openshift.private_link_info:
    fail_on: "{{ openshift_fail_on | default('unknown') | trim | lower }}"
