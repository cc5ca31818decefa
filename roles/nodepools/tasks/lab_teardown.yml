---
- name: Delete the pools that the lab created
  runbook.openshift.nodepool_set:
    pools: "{{ __nodepools_lab_pools | map('combine', {'state': 'absent'}) | list }}"
    report_unlisted: false
    skip_checks: "{{ nodepools_skip_checks }}"
    wait_timeout: "{{ nodepools_wait_timeout }}"
